"""Bytes kept in the .blend. An image is the one data-block that packs any, and undo does not copy them."""

from typing import Any

import bpy


def keep(owner: Any, field: str, content: bytes) -> None:
    """In place of what that pointer property held."""
    old, new = getattr(owner, field), None
    if content:
        new = bpy.data.images.new(f".Eightcount {field}", 1, 1)
        new.pack(data=content, data_len=len(content))
    setattr(owner, field, new)
    if old and not old.users:
        bpy.data.images.remove(old)


def content(block: Any | None) -> bytes:
    return block.packed_file.data if block and block.packed_file else b""
