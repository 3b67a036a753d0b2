"""The scene that a lesson happens in, so that the user's own is neither in the way nor changed.

Everything is looked up afresh each time: a reference dies with an undo, and a name with a rename.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy

from . import ROLE

RATE = 30
"""Frames to a second of the routine, at any speed."""
ORIGIN = 1501
"""The routine's first frame. Blender plays no sound before frame 0, and the calibration and count-in come first."""


def scene() -> Any | None:
    return next((found for found in bpy.data.scenes if found.get(ROLE) == "studio"), None)


def seconds(frame: float) -> float:
    """Into the routine."""
    return (frame - ORIGIN) / RATE


def frame_at(seconds: float) -> int:
    return ORIGIN + round(seconds * RATE)


def avatar(role: str) -> Any | None:
    studio = scene()
    return studio and next((found for found in studio.objects if found.get(ROLE) == role), None)


def window() -> Any | None:
    """One that shows the studio."""
    return next((found for found in bpy.context.window_manager.windows if found.scene == scene()), None)


def is_playing() -> bool:
    return bool((shown := window()) and shown.screen.is_animation_playing and not shown.screen.is_scrubbing)


def play(on: bool) -> None:
    """Where there is a window to play in."""
    if not bpy.app.background and (shown := window()) and on != shown.screen.is_animation_playing:
        with bpy.context.temp_override(window=shown, screen=shown.screen):
            bpy.ops.screen.animation_play() if on else bpy.ops.screen.animation_cancel(restore_frame=False)


def enter(context: Any) -> Any:
    home, studio = context.scene, scene() or bpy.data.scenes.new("Eightcount studio")
    if context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    if studio != home:
        if context.screen and context.screen.is_animation_playing:
            bpy.ops.screen.animation_cancel(restore_frame=False)
        studio[ROLE], studio.eightcount.home = "studio", home
        studio.eightcount.copy_from(home.eightcount)
        studio.view_settings.view_transform = "Standard"
        context.window.scene = studio
    # Syncing to the sound would, on a machine that has none, play every frame however long that takes.
    studio.render.fps, studio.sync_mode = RATE, "FRAME_DROP"
    return studio


def leave(context: Any) -> None:
    """The studio goes, and with it the last learner's body and dancing. What the user added to it goes home."""
    if (studio := scene()) is None:
        return
    home = studio.eightcount.home or next((other for other in bpy.data.scenes if other != studio), None)
    home = home or bpy.data.scenes.new("Scene")
    home.eightcount.copy_from(studio.eightcount)
    for shown in context.window_manager.windows:
        if shown.scene == studio:
            shown.scene = home
    for role in ("teacher", "learner", "focus"):
        remove(role)
    for stray in [found for found in studio.objects if len(found.users_scene) == 1]:
        home.collection.objects.link(stray)
    bpy.data.batch_remove([block for block in (studio.eightcount.kept, studio) if block])


@contextmanager
def casting(role: str) -> Iterator[None]:
    """All that is made meanwhile belongs to this role, in place of what did."""
    from .. import files

    remove(role)
    with bpy.context.temp_override(window=window()), files.borrowed(keep=True) as new:
        yield
        for block in new():
            block[f"{ROLE}_of"] = role
            if isinstance(block, bpy.types.Object):
                block.hide_select = True
                if block.name in bpy.context.view_layer.objects:
                    block.select_set(False)
    bpy.context.view_layer.objects.active = None


def remove(role: str) -> None:
    from .. import files

    # Someone may have taken a material or an action for their own scene; only what the studio alone uses goes.
    own = {block for block in files.blocks() if block.get(f"{ROLE}_of") == role}
    if own:
        users = bpy.data.user_map(subset=own)
        bpy.data.batch_remove(
            [
                block
                for block in own
                if all(
                    user in own
                    or user.get(ROLE)
                    or user.get(f"{ROLE}_of")
                    or isinstance(user, bpy.types.Screen | bpy.types.Collection)
                    for user in users[block]
                )
            ]
        )
