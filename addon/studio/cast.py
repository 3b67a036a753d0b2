"""Who stands where in the studio, and from where they are seen."""

from dataclasses import dataclass, replace
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...core import heat, quat, series
from ...core.assessment import Assessment
from ...core.avatar.mannequin import Mannequin, mannequin
from ...core.routine import Routine
from ...core.stage import set_stage
from ...core.vec import Array, X, Z
from .. import costume
from ..avatar import COLOUR, create_avatar, skin_of
from ..dancers import add_dancer
from ..keys import key_location
from ..retargeting import retarget
from . import ROLE, scene
from .scene import ORIGIN, RATE

_APART = 1.9
_YAWS = {"FRONT": 0.0, "MIRROR": 0.0, "BACK": np.pi, "SIDE": np.pi / 2}
_GHOST = (0.9, 0.95, 1.0, 0.16)


@dataclass(frozen=True)
class Arrangement:
    view: str
    apart: bool
    """The two stand side by side."""
    mirrored: bool
    """The learner is shown in mirror image, so as to match a teacher whom they follow that way."""


def cast_teacher(routine: Routine, ghost: bool) -> Array:
    """Returns where the hips are on each frame."""
    scene.remove("learner")
    with scene.casting("teacher"):
        bpy.context.scene.render.fps_base, bpy.context.scene.frame_start = 1, ORIGIN
        if routine.avatar and not ghost:
            armature = costume.unpack(routine.avatar)
        else:
            armature = create_avatar(bpy.context, mannequin(routine.motion), "Teacher")
        retarget(bpy.context, replace(routine, moves=()), armature)
        _name(armature, "teacher", ghost)
    return np.nan_to_num(series.fill(routine.motion.resampled(RATE).joint("pelvis"))) * (1, 1, 0)


def cast_take(assessment: Assessment, ghost: bool) -> Array:
    """Both dancers, keyed in step. Returns where the teacher's hips are on each frame."""
    stage = set_stage(assessment, ghost)
    for role, figure in (("teacher", stage.teacher), ("learner", stage.learner)):
        if figure is stage.learner and not ghost:
            # Whoever strays far from the teacher's path is drawn along, to stay in view.
            astray = figure.pose.root - stage.teacher.pose.root * (-1 if assessment.score.mirrored else 1, 1, 1)
            root = figure.pose.root - series.smooth(astray, RATE) * (1, 1, 0)
            stage = replace(stage, learner=(figure := replace(figure, pose=replace(figure.pose, root=root))))
        with scene.casting(role):
            _name(add_dancer(bpy.context, stage, figure, ORIGIN), role, ghost and role == "teacher")
    return stage.teacher.pose.root * (1, 1, 0)


def cast_learner(body: Mannequin) -> Any:
    """To be posed live."""
    with scene.casting("learner"):
        _name(armature := create_avatar(bpy.context, body, "Learner", heat.UNSEEN), "learner", False)
    return armature


def arrange(arrangement: Arrangement, hips: Array) -> Array:
    """Place the dancers, and a focus that follows them. Returns the rotation of the view."""
    yaw, flip = quat.about(Z, _YAWS[arrangement.view]), -1 if arrangement.view == "MIRROR" else 1
    for role, side, sign in (("teacher", -1, flip), ("learner", 1, -flip if arrangement.mirrored else flip)):
        if armature := scene.avatar(role):
            # An avatar's own axes may be any, so the mirror is the room's.
            if armature.get("eightcount_flip", 1) != sign:
                armature.matrix_world = Matrix.Diagonal((-1, 1, 1, 1)) @ armature.matrix_basis
                armature["eightcount_flip"] = sign
            armature.location = quat.rotate(yaw, side * arrangement.apart * _APART / 2 * X)
    with scene.casting("focus"):
        bpy.context.collection.objects.link(focus := bpy.data.objects.new("Focus", None))
        focus[ROLE] = "focus"
        key_location(focus, series.smooth(hips, 1.2 * RATE) * (flip, 1, 1) + 1.0 * Z, ORIGIN)
    return quat.multiply(yaw, quat.about(X, np.radians(84)))


def _name(armature: Any, role: str, ghost: bool) -> None:
    armature[ROLE] = role
    for part in costume.meshes_of(armature):
        part.color = (*heat.linear(heat.TEACHER), 1)
    if ghost and (skin := skin_of(armature)):
        # The solid view takes an object's own colour, which can be clear, only where there is no other.
        skin.data.attributes.remove(skin.data.attributes[COLOUR])
        # In front, or two skins in one place would flicker through each other.
        skin.color, skin.show_in_front = _GHOST, True
