"""Writing poses to an armature in bulk: as a new action, or straight onto the bones."""

from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ..core import quat
from ..core.retarget import Keys, Pose
from ..core.vec import Array, length, unit
from . import compat, rigify

LINEAR = 1
_AT_REST = {"location": np.zeros((1, 3)), "scale": np.ones((1, 3))}
# Constraints that reach up a chain, and so move bones other than their own.
_CHAINS = ("IK", "SPLINE_IK")


class ActionWriter:
    """Gives a data-block a new action. The one it had stays in the file."""

    def __init__(self, owner: Any, name: str, frames: Array) -> None:
        animation = owner.animation_data
        if animation and (old := animation.action) and old.users == 1 and not old.library:
            old.use_fake_user = True
        self._owner, self._frames = owner, frames
        self._curves = compat.assign_action(owner, name)

    def write(self, path: str, values: Array, group: str) -> None:
        """`(frames, components)`, or one row for a constant."""
        points = np.empty((len(values), 2), np.float32)
        points[:, 0] = self._frames[: len(values)]
        linear = np.full(len(values), LINEAR, np.int32)
        for index, column in enumerate(values.T):
            points[:, 1] = column
            curve = compat.new_curve(self._curves, self._owner, path, index, group)
            # Smoothing handles that straight lines never use would take as long as all the rest.
            curve.auto_smoothing = "NONE"
            curve.keyframe_points.add(len(values))
            curve.keyframe_points.foreach_set("co", points.ravel())
            curve.keyframe_points.foreach_set("interpolation", linear)
            curve.update()


def write_action(armature: Any, pose: Pose, name: str, first_frame: int) -> None:
    """A key on every frame, and whatever else it takes for the rig to follow them."""
    keys = pose.keys()
    channels = list(_channels(armature, pose, keys, armature.matrix_world))
    writer = ActionWriter(armature, name, first_frame + np.arange(len(pose.root)))
    for bone, attribute, values in (*channels, *_neutral(armature, pose, keys, channels)):
        writer.write(bone.path_from_id(attribute), values, bone.name)
    for bone, path, value in _switches(armature, pose):
        writer.write(path, np.array([[value]]), bone)
    # Blender copies every key to evaluate them, so that is left until the motion has been let go.
    armature.update_tag(refresh={"TIME"})


def key_location(placed: Any, places: Array, first_frame: int) -> None:
    ActionWriter(placed, placed.name, first_frame + np.arange(len(places))).write(
        "location", places, "Object Transforms"
    )


def set_pose(armature: Any, pose: Pose) -> None:
    """Pose the bones as on the first frame, without keys. The rig was read before its object was moved or mirrored."""
    for bone, attribute, values in _channels(armature, pose, pose.keys(), Matrix()):
        setattr(bone, attribute, values[0].tolist())


def _channels(armature: Any, pose: Pose, keys: Keys, placement: Any) -> Iterator[tuple[Any, str, Array]]:
    bones, names = armature.pose.bones, pose.rig.names
    # A negatively scaled object has left-handed bones, which the rig's rotations cannot express.
    flip = -1 if placement.is_negative else 1
    rotations = quat.continuous(keys.rotations * (1, flip, flip, 1))
    for column, bone in enumerate(keys.bones):
        yield _rotation(bones[names[bone]], rotations[:, column])
    for index, values in keys.locations.items():
        bone, values = bones[names[index]], values * (1, 1, flip) / placement.median_scale
        if not bone.bone.use_local_location:
            values = values @ np.array(bone.bone.matrix).T
        yield bone, "location", values


def _rotation(bone: Any, rotations: Array) -> tuple[Any, str, Array]:
    """In the bone's own rotation mode, which is the user's to choose."""
    mode = bone.rotation_mode
    if mode == "QUATERNION":
        return bone, "rotation_quaternion", rotations
    if mode == "AXIS_ANGLE":
        axes = rotations[:, 1:]
        return bone, "rotation_axis_angle", np.c_[2 * np.arctan2(length(axes), rotations[:, 0]), unit(axes)]
    order = mode[::-1].lower()
    return (
        bone,
        "rotation_euler",
        _steady_eulers(quat.to_euler(rotations, order))[:, [order.index(axis) for axis in "xyz"]],
    )


def _steady_eulers(angles: Array) -> Array:
    """Each rotation has two sets of angles; change from one to the other wherever that is the smaller step."""
    other = angles * (1, -1, 1) + np.pi
    stay, change = (np.abs(np.angle(np.exp(1j * (option[1:] - angles[:-1])))).sum(1) for option in (angles, other))
    return np.unwrap(np.where(np.r_[0, np.cumsum(change < stay)][:, None] % 2, other, angles), axis=0)


def _neutral(
    armature: Any, pose: Pose, keys: Keys, keyed: list[tuple[Any, str, Array]]
) -> Iterator[tuple[Any, str, Array]]:
    """Rest keys for what the posed bones hang from, since another action may have left it anywhere."""
    rig, generated = pose.rig, rigify.is_rigify(armature)
    names = [rig.names[bone] for bone in rig.with_ancestors(keys.bones)]
    if generated:
        names = [
            name for name in dict.fromkeys(names + rigify.idle_controls(armature)) if not rigify.is_mechanism(name)
        ]
    done, posed = {(bone.name, attribute) for bone, attribute, _ in keyed}, {rig.names[bone] for bone in keys.bones}
    for name in names:
        bone = armature.pose.bones[name]
        for _, attribute, values in (
            _rotation(bone, quat.IDENTITY[None]),
            *((bone, *item) for item in _AT_REST.items()),
        ):
            astray = np.abs(np.array(getattr(bone, attribute)) - values).max() > 1e-6
            if (name, attribute) not in done and (astray or (name not in posed and "tweak" not in name)):
                yield bone, attribute, values


def _switches(armature: Any, pose: Pose) -> Iterator[tuple[str, str, float]]:
    """Bone, path and value of each setting that would otherwise overrule the keys."""
    bones = armature.pose.bones
    if rigify.is_rigify(armature):
        for (name, key), value in rigify.switches(armature).items():
            yield name, f'{bones[name].path_from_id()}["{bpy.utils.escape_identifier(key)}"]', value
        return
    driven = {pose.rig.names[bone] for bone in pose.rig.with_ancestors(pose.bones)}
    for bone in bones:
        for constraint in bone.constraints:
            reached = (
                bone.parent_recursive[: constraint.chain_count - 1 if constraint.chain_count else None]
                if constraint.type in _CHAINS
                else []
            )
            if driven & {bone.name, *(parent.name for parent in reached)}:
                # Not its influence, on which a rig often has a driver that would win over a key.
                yield bone.name, constraint.path_from_id("mute"), 1.0
