"""A stage's figure as objects in the scene."""

from dataclasses import replace
from typing import Any

from ..core.stage import Figure, Stage
from . import costume
from .armature import read_rig
from .avatar import create_avatar
from .baked_heat import bake_heat
from .keys import write_action


def add_dancer(context: Any, stage: Stage, figure: Figure, first_frame: int) -> Any:
    """Keyed, and if it is the learner with their heat. Returns the armature."""
    if figure.body:
        armature = create_avatar(context, figure.body, figure.name)
    else:
        armature = costume.unpack(stage.assessment.routine.avatar)
    # Keys are in each bone's own axes, which only the armature has.
    own, rig = read_rig(armature), figure.pose.rig
    rig = replace(rig, rotations=own.rotations[[own.names.index(name) for name in rig.names]])
    write_action(armature, replace(figure.pose, rig=rig), figure.name, first_frame)
    if figure is stage.learner:
        errors, skin = (
            stage.assessment.score.timeline.errors[stage.rows],
            figure.skin if figure.body else costume.read_skin(armature),
        )
        bake_heat(costume.meshes_of(armature), skin, errors, first_frame, textured=figure.body is None)
    return armature
