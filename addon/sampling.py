"""Reading the motion of an animated armature, as Blender plays it."""

from collections.abc import Mapping
from typing import Any

import bpy
import numpy as np

from ..core import quat, series
from ..core.conventions import Raw
from ..core.errors import EightcountError
from ..core.motion import MAX_SECONDS
from ..core.rigs.capture import Poses, bones_read, capture
from ..core.rigs.mapping import map_bones
from ..core.rigs.rig import Rig
from ..core.steps import Steps, finish
from ..core.vec import Array
from . import compat, rigify
from .armature import chosen_bones, matrices, read_rig
from .curves import keyed_poses

_AT_ONCE = 128


def frame_rate(scene: Any) -> float:
    return scene.render.fps / scene.render.fps_base


def is_animated(armature: Any) -> bool:
    animation = armature.animation_data
    return bool(
        animation and (animation.action or any(track.strips and not track.mute for track in animation.nla_tracks))
    )


def sample_armature(armature: Any, rate: float, names: Mapping[str, str] | None = None) -> Raw:
    """Over the range of its keys. `rate` is that of its scene."""
    return finish(sampling(armature, key_frames(armature, rate), rate, names))


def sampling(armature: Any, frames: Array, rate: float, names: Mapping[str, str] | None = None) -> Steps[Raw]:
    """With its constraints, drivers and strips."""
    rig, chosen = read_rig(armature), chosen_bones(armature)
    if rigify.is_rigify(armature):
        chosen = rigify.moved_bones(armature, chosen)
    chosen |= names or {}
    wanted = bones_read(rig, map_bones(rig, chosen))
    poses = keyed_poses(armature, rig, wanted, frames) or (yield from evaluating(armature, rig, wanted, frames))
    yield 0.99
    return Raw(capture(rig, (frames - frames[0]) / rate, poses, chosen=chosen), unit=1.0)


def evaluating(armature: Any, rig: Rig, wanted: list[int], frames: Array) -> Steps[Poses]:
    """Have Blender pose the armature on each frame."""
    rows = [armature.pose.bones.find(rig.names[bone]) for bone in wanted]
    positions, rotations = np.empty((len(frames), len(rows), 3)), np.empty((len(frames), len(rows), 4))
    # A scene of its own spares evaluating the rest of the user's, meshes and all, on every frame.
    scene, shown = bpy.data.scenes.new("Eightcount"), armature.data.pose_position
    try:
        scene.collection.objects.link(armature)
        if shown == "REST":
            armature.data.pose_position = "POSE"
        for start in range(0, len(frames), _AT_ONCE):
            span = slice(start, start + _AT_ONCE)
            world = np.array([_evaluate(scene, armature, frame)[rows] for frame in frames[span]])
            positions[span], rotations[span] = world[..., :3, 3], quat.from_matrix(world[..., :3, :3])
            yield start / len(frames)
    finally:
        if shown == "REST":
            armature.data.pose_position = shown
        bpy.data.scenes.remove(scene)
        bpy.context.scene.frame_set(bpy.context.scene.frame_current)
    return lambda _, span: (positions[span], rotations[span])


def _evaluate(scene: Any, armature: Any, frame: float) -> Array:
    scene.frame_set(int(np.floor(frame)), subframe=frame % 1)
    posed = armature.evaluated_get(scene.view_layers[0].depsgraph)
    return np.array(posed.matrix_world) @ matrices(posed.pose.bones, "matrix")


def key_frames(armature: Any, rate: float) -> Array:
    if not is_animated(armature):
        raise EightcountError(f"armature {armature.name!r} has no animation")
    animation = armature.animation_data
    spans = [
        (strip.frame_start, strip.frame_end)
        for track in animation.nla_tracks
        if not track.mute
        for strip in track.strips
    ]
    step = 1.0
    if animation.action:
        spans.append(tuple(animation.action.frame_range))
        densest = max((curve.keyframe_points for curve in compat.curves_of(animation)), key=len, default=())
        if len(densest) > 10:
            keys = np.empty(2 * len(densest), np.float32)
            densest.foreach_get("co", keys)
            # Importers put a fast capture's keys between the scene's frames.
            step = float(np.clip(series.median(np.diff(keys[::2]), 1.0), rate / 480, 1))
    first, last = min(map(min, spans)), max(map(max, spans))
    if (last - first) / rate > MAX_SECONDS:
        raise EightcountError(f"the animation is longer than the limit of {MAX_SECONDS // 3600} hours")
    return np.linspace(first, last, round((last - first) / step) + 1)
