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


def scene() -> Any | None:
    return next((found for found in bpy.data.scenes if found.get(_ROLE) == "studio"), None)


def avatar(role: str) -> Any | None:
    studio = scene()
    return studio and next((found for found in studio.objects if found.get(_ROLE) == role), None)


def enter(context: Any, routine: Routine, body: Mannequin) -> None:
    """Show the studio, with a new teacher dancing this routine and a new learner of this build."""
    home, studio = context.scene, scene() or bpy.data.scenes.new("Eightcount studio")
    if context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    if studio != home:
        studio[_ROLE], studio.eightcount.home = "studio", home
        studio.eightcount.copy_from(home.eightcount)
        studio.render.fps, studio.view_settings.view_transform = 30, "Standard"
        context.window.scene = studio
    for old in filter(None, map(avatar, ("teacher", "learner"))):
        action = old.animation_data and old.animation_data.action
        own = [block for part in filter(None, (old, skin_of(old))) for block in (part, part.data)]
        bpy.data.batch_remove(own + [action] * bool(action and action.users == 1))
    studio.timeline_markers.clear()

    hips = np.nan_to_num(series.fill(routine.motion.joint("pelvis"))) * (1, 1, 0)
    teacher, learner = retarget(context, routine), create_avatar(context, body, "Learner", heat.UNSEEN)
    learner.location = hips[0] + _APART * X
    for role, armature in (("teacher", teacher), ("learner", learner)):
        armature[_ROLE] = role
        armature.hide_set(True)
    context.view_layer.objects.active = None
    show_colours([context.screen] if context.screen else [])
    if (view := context.region_data) is not None:
        view.view_perspective, view.view_distance = "PERSP", 5.6 + np.ptp(hips[:, :2], axis=0).max()
        view.view_location = hips.mean(0) + _APART / 2 * X + 0.85 * Z
        view.view_rotation = quat.about(X, np.radians(83))


def leave(context: Any) -> None:
    if context.scene == scene() and (home := context.scene.eightcount.home):
        context.window.scene = home
