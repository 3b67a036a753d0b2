"""Putting a routine onto an armature in the scene."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import bpy

from ..core.avatar.mannequin import mannequin
from ..core.errors import EightcountError, naming
from ..core.routine import Routine
from . import files
from .armature import chosen_bones, target_of
from .avatar import create_avatar
from .bone_map import save_bones
from .keys import write_action
from .sampling import frame_rate


def retarget(
    context: Any,
    routine: Routine,
    armature: Any | None = None,
    hold_feet: bool = True,
    chosen: Mapping[str, str] | None = None,
) -> Any:
    """Key every frame, at the scene's rate and from its first frame, on this armature or a new teacher. Returns it."""
    scene = context.scene
    motion = routine.motion.resampled(frame_rate(scene))
    if armature is None:
        armature = create_avatar(context, mannequin(motion), "Teacher")
    elif armature.library:
        raise EightcountError(f"armature {armature.name!r} is linked; make a library override of it first")
    elif armature.mode == "EDIT" or (armature.animation_data and armature.animation_data.use_tweak_mode):
        raise EightcountError(f"armature {armature.name!r} is being edited; leave edit or tweak mode first")
    context.view_layer.update()
    target = target_of(armature, chosen_bones(armature) | dict(chosen or {}))
    write_action(armature, target.pose(motion, hold_feet), routine.name, scene.frame_start)
    save_bones(armature, target.names)
    scene.frame_end = scene.frame_start + len(motion) - 1
    mark_moves(scene, routine)
    return armature


def mark_moves(scene: Any, routine: Routine, speed: float = 1.0) -> None:
    marked = {(marker.name, marker.frame) for marker in scene.timeline_markers}
    for move in routine.moves:
        frame = scene.frame_start + round(move.start / speed * frame_rate(scene))
        if (move.name, frame) not in marked:
            scene.timeline_markers.new(move.name, frame=frame)


def retarget_to_file(
    routine: Routine, avatar: Path | None, output: Path, rate: float, hold_feet: bool, chosen: Mapping[str, str]
) -> None:
    """In place of whatever is open. The scene's frame range is the motion."""
    armature = files.start_afresh() if avatar is None else files.open_avatar(avatar)
    scene = bpy.context.scene
    scene.render.fps, scene.render.fps_base, scene.frame_start = round(rate), round(rate) / rate, 1
    with naming(avatar or output):
        armature = retarget(bpy.context, routine, armature, hold_feet, chosen)
    files.save(output, armature)
