"""Sound strips whose sound is packed in the .blend."""

import tempfile
from pathlib import Path
from typing import Any

import bpy

from . import compat


def add_sound(scene: Any, name: str, content: bytes, frame: int) -> Any:
    """In place of any of that name."""
    remove_sound(scene, name)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        (path := Path(folder, name)).write_bytes(content)
        strips = compat.strips(scene)
        strip = strips.new_sound(name, str(path), 1 + max((other.channel for other in strips), default=0), frame)
        strip.sound.pack()
    return strip


def remove_sound(scene: Any, name: str) -> None:
    if strip := compat.strips(scene).get(name):
        data = strip.sound
        compat.strips(scene).remove(strip)
        if data and not data.users:
            bpy.data.sounds.remove(data)
