"""An armature's poses straight from its keys, where nothing else moves it. Playing it takes far longer."""

from typing import Any

import numpy as np
from mathutils import Matrix

from ..core import quat
from ..core.rigs.capture import Poses
from ..core.rigs.rig import Rig, forward_kinematics
from ..core.vec import Array, unit
from . import compat
from .keys import LINEAR

_CLOSE = 1e-4
_ROTATIONS = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}
_DELTAS = {"location": 0, "rotation_euler": 0, "rotation_quaternion": quat.IDENTITY, "scale": 1}


def keyed_channels(armature: Any, owners: list[Any], frames: Array) -> list[tuple[Array, Array, Array]] | None:
    """The location, rotation and scale of each pose bone, or of the armature: for each frame, or one for all.

    None if it takes Blender to work them out.
    """
    if not _is_plain(armature):
        return None
    curves = compat.curves_of(armature.animation_data)
    curves = {(c.data_path, c.array_index): c for c in curves if not (c.mute or (c.group and c.group.mute))}
    if any(path.startswith("delta_") for path, _ in curves):
        return None

    def channel(owner: Any, name: str) -> Array:
        path, still = owner.path_from_id(name), getattr(owner, name)
        columns = [_values(curves.get((path, i)), value, frames) for i, value in enumerate(still)]
        return np.stack(np.broadcast_arrays(*columns), 1, dtype=float)

    out = [
        (
            np.zeros((1, 3)) if owner != armature and owner.bone.use_connect else channel(owner, "location"),
            _rotations(channel(owner, _ROTATIONS.get(owner.rotation_mode, "rotation_euler")), owner.rotation_mode),
            channel(owner, "scale"),
        )
        for owner in owners
    ]
    return out if all(owner == armature or _is_near(scale, 1) for owner, (*_, scale) in zip(owners, out)) else None


def keyed_poses(armature: Any, rig: Rig, wanted: list[int], frames: Array) -> Poses | None:
    """None if it takes Blender to work them out."""
    # The object comes first, as the parent of the roots.
    bones = {1 + bone: armature.pose.bones[rig.names[bone]] for bone in rig.with_ancestors(wanted)}
    if (channels := keyed_channels(armature, [armature, *bones.values()], frames)) is None:
        return None
    above, size = np.array(_above(armature)), channels[0][2]
    square = above[:3, :3].T @ above[:3, :3] / np.linalg.det(above[:3, :3]).clip(1e-30) ** (2 / 3)
    # A rotation cannot stand for a mirror or a stretch.
    if not (size[0, 0] > 0 and _is_near(size / size[0, 0], 1) and _is_near(square, np.eye(3))):
        return None
    local = {0: channels[0][:2]}
    for (index, bone), (shifts, turns, _) in zip(bones.items(), channels[1:]):
        rest = np.array(
            (bone.parent.bone.matrix_local.inverted() if bone.parent else Matrix()) @ bone.bone.matrix_local
        )
        turn = quat.from_matrix(rest[:3, :3])
        local[index] = size[0, 0] * (rest[:3, 3] + quat.rotate(turn, shifts)), quat.multiply(turn, turns)

    def poses(wanted: list[int], span: slice | Array) -> tuple[Array, Array]:
        own = {i: (a[span] if len(a) > 1 else a, b[span] if len(b) > 1 else b) for i, (a, b) in local.items()}
        parents = (-1, *(1 + parent for parent in rig.parents))
        heads, turns = forward_kinematics(parents, own, [1 + bone for bone in wanted], len(frames[span]))
        return heads @ above[:3, :3].T + above[:3, 3], quat.multiply(quat.from_matrix(above[:3, :3]), turns)

    return poses


def _is_plain(armature: Any) -> bool:
    animation, holders = armature.animation_data, [armature]
    while holders[-1].parent:
        holders.append(holders[-1].parent)
    return bool(
        animation
        and animation.action
        and (animation.action_influence, animation.action_blend_type) == (1, "REPLACE")
        and not (animation.drivers or animation.use_tweak_mode or armature.data.animation_data)
        and not any(track.strips and not track.mute for track in animation.nla_tracks)
        and not any(owner.constraints for owner in (*holders, *armature.pose.bones))
        and not any(holder.parent_type != "OBJECT" or holder.type == "CURVE" for holder in holders)
        and not any(holder.animation_data for holder in holders[1:])
        and all(_is_near(np.array(getattr(armature, f"delta_{name}")), none) for name, none in _DELTAS.items())
        and all(bone.use_inherit_rotation and bone.use_local_location for bone in armature.data.bones)
    )


def _is_near(values: Array, wanted: Array | float) -> bool:
    return bool(np.abs(values - wanted).max() < _CLOSE)


def _above(placed: Any) -> Matrix:
    """What its parents do to it. Their own `matrix_world` is stale in a scene that was never shown."""
    parent = placed.parent
    return _above(parent) @ parent.matrix_basis @ placed.matrix_parent_inverse if parent else Matrix()


def _values(curve: Any | None, still: float, frames: Array) -> Array:
    if curve is None or curve.is_empty:
        return np.array([still], np.float32)
    points, odd = curve.keyframe_points, np.ones(len(frames), bool)
    values = np.empty(len(frames), np.float32)
    if points and not curve.modifiers:
        points.foreach_get("co", keys := np.empty(2 * len(points), np.float32))
        values[:] = np.interp(frames, keys[::2], keys[1::2])
        before = (np.searchsorted(keys[::2], frames + _CLOSE) - 1).clip(0)
        if (odd := np.abs(frames - keys[::2][before]) > _CLOSE).any():
            points.foreach_get("interpolation", kinds := np.empty(len(points), np.int32))
            inside = (frames > keys[0]) & (frames < keys[-2])
            odd &= np.where(inside, kinds[before] != LINEAR, curve.extrapolation != "CONSTANT")
    values[odd] = [curve.evaluate(frame) for frame in frames[odd].tolist()]
    return values[:1] if np.ptp(values) == 0 else values


def _rotations(values: Array, mode: str) -> Array:
    if mode == "QUATERNION":
        # Blender takes four zeros for half a turn about X.
        return np.where(values.any(1)[:, None], unit(values), (0, 1, 0, 0))
    if mode == "AXIS_ANGLE":
        return quat.about(unit(values[:, 1:]), values[:, 0] * values[:, 1:].any(1))
    order = mode[::-1].lower()
    return quat.from_euler(values[:, ["xyz".index(axis) for axis in order]], order)
