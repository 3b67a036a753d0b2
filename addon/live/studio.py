"""The scene that practice happens in, so that the user's own is neither in the way nor changed.

Everything is looked up afresh each time: a reference dies with an undo, and a name with a rename.
"""

from typing import Any

import bpy
import numpy as np

from ...core import heat, quat, series
from ...core.avatar.mannequin import Mannequin
from ...core.routine import Routine
from ...core.vec import X, Z
from ..avatar import create_avatar, show_colours, skin_of
from ..retargeting import retarget

_ROLE = "eightcount_role"
_APART = 2.2
RATE = 30
"""Frames to a second of the routine, at any speed."""
ORIGIN = 1501
"""The routine's first frame. Blender plays no sound before frame 0, and the calibration and count-in come first."""
_RING_OUT = RATE


def scene() -> Any | None:
    return next((found for found in bpy.data.scenes if found.get(_ROLE) == "studio"), None)


def seconds(frame: float) -> float:
    """Into the routine."""
    return (frame - ORIGIN) / RATE


def avatar(role: str) -> Any | None:
    studio = scene()
    return studio and next((found for found in studio.objects if found.get(_ROLE) == role), None)


def enter(context: Any, routine: Routine) -> None:
    """Show the studio, with a new teacher dancing this routine."""
    home, studio = context.scene, scene() or bpy.data.scenes.new("Eightcount studio")
    if context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    if studio != home:
        studio[_ROLE], studio.eightcount.home = "studio", home
        studio.eightcount.copy_from(home.eightcount)
        studio.view_settings.view_transform = "Standard"
        context.window.scene = studio
    studio.render.fps, studio.render.fps_base, studio.frame_start, studio.frame_current = RATE, 1, ORIGIN, ORIGIN
    # Syncing to the sound would, on a machine that has none, play every frame however long that takes.
    studio.sync_mode = "FRAME_DROP"
    _remove("teacher")
    studio.timeline_markers.clear()

    hips = np.nan_to_num(series.fill(routine.motion.joint("pelvis"))) * (1, 1, 0)
    _cast(retarget(context, routine), "teacher")
    studio.frame_end += _RING_OUT
    studio["learner_spot"] = (hips[0] + _APART * X).tolist()
    show_colours([context.screen] if context.screen else [])
    for area in context.screen.areas if context.screen and not bpy.app.background else ():
        if area.ui_type == "TIMELINE":
            with context.temp_override(area=area, region=area.regions[-1]):
                bpy.ops.action.view_all()
    if (view := context.region_data) is not None:
        view.view_perspective, view.view_distance = "PERSP", 4.6 + np.ptp(hips[:, :2], axis=0).max()
        # Off centre, to be clear of the sidebar.
        view.view_location = hips.mean(0) + (_APART / 2 + 0.5) * X + 1.0 * Z
        view.view_rotation = quat.about(X, np.radians(83))


def add_learner(body: Mannequin) -> Any:
    """In place of the last one. The studio must be the scene on show."""
    _remove("learner")
    learner = create_avatar(bpy.context, body, "Learner", heat.UNSEEN)
    learner.location = bpy.context.scene["learner_spot"]
    _cast(learner, "learner")
    return learner


def leave(context: Any) -> None:
    if context.scene == scene() and (home := context.scene.eightcount.home):
        home.eightcount.copy_from(context.scene.eightcount)
        context.window.scene = home


def _cast(armature: Any, role: str) -> None:
    armature[_ROLE] = role
    # Its bones would show through the fingers.
    armature.hide_set(True)
    bpy.context.view_layer.objects.active = None


def _remove(role: str) -> None:
    if old := avatar(role):
        action = old.animation_data and old.animation_data.action
        own = [block for part in filter(None, (old, skin_of(old))) for block in (part, part.data)]
        bpy.data.batch_remove(own + [action] * bool(action and action.users == 1))
