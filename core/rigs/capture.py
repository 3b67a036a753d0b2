"""Turning any animated rig into a `Motion`, still in the rig's own units and axes."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from .. import quat, series
from .. import skeleton as sk
from ..motion import Motion
from ..names import FINGER_JOINTS
from ..vec import Array, angle, length, otherwise, unit
from .calibrate import calibrate, gather, point_bones
from .fingers import finger_axes
from .mapping import map_bones
from .rig import Bones, Rig

Poses = Callable[[list[int], slice | Array], tuple[Array, Array]]
"""Given bones and frames, their positions `(frames, bones, 3)` and rotations `(frames, bones, 4)` in the room."""


def bones_read(rig: Rig, bones: Bones) -> list[int]:
    """Those whose poses `capture` asks for."""
    return sorted(
        {*point_bones(rig, bones).tolist(), *(bones[joint] for joint in FINGER_JOINTS if joint in bones)} - {-1}
    )


def capture(
    rig: Rig, times: Array, poses: Poses, first_pose: Array | None = None, chosen: Mapping[str, str] | None = None
) -> Motion:
    """`first_pose` gives the bones' positions in a human pose, for a rig whose rest pose may be a heap."""
    posed = rig if first_pose is None else replace(rig, heads=first_pose)
    bones = map_bones(posed, chosen)
    marks, axes, wanted = point_bones(posed, bones), finger_axes(rig, bones), bones_read(posed, bones)
    columns = np.where(marks >= 0, np.searchsorted(wanted, marks), -1)
    segments = slice(len(sk.SEGMENTS))
    heads, turns = poses(wanted, series.spread(len(times), 120))
    points, turned = gather(heads, columns), gather(turns, columns[segments])
    # Some writers end every chain along one fixed axis, whichever way the bone points.
    for tip in (sk.HEAD_TOP, *sk.HANDS):
        joint = sk.PARENTS[tip]
        above, at, end = points[:, [sk.CHEST if tip == sk.HEAD_TOP else sk.PARENTS[joint], joint, tip]].swapaxes(0, 1)
        own = (series.average(quat.unrotate(turned[:, joint], unit(span))) for span in (at - above, end - at))
        if angle(*own) > np.radians(60 if tip == sk.HEAD_TOP else 75):
            points[:, tip], columns[tip] = np.nan, -1
    offsets = calibrate(gather(rig.heads, marks), gather(rig.rotations, marks[segments]), points, turned)
    # Some converters move the joints and leave the rotations at zero.
    upper = unit(points[:, sk.MIDDLE] - points[:, sk.UPPER])
    unturned = (length(series.average(quat.unrotate(quat.multiply(turned, offsets)[:, sk.UPPER], upper))) < 0.95).any()
    fingers = {FINGER_JOINTS.index(joint): (wanted.index(bones[joint]), axis) for joint, axis in axes.items()}

    def stretch(span: slice) -> Motion:
        heads, turns = poses(wanted, span)
        points = gather(heads, columns[: len(sk.JOINTS)])
        if unturned:
            return Motion.of(times[span], points)
        rotations = _aimed(quat.multiply(gather(turns, columns[segments]), offsets), points)
        return Motion.of(times[span], points, None, rotations, _fingers(fingers, turns, rotations[:, sk.WRISTS]))

    return Motion.in_blocks(len(times), stretch)


def _aimed(rotations: Array, points: Array) -> Array:
    upper, lower = points[:, sk.MIDDLE] - points[:, sk.UPPER], points[:, sk.LOWER] - points[:, sk.MIDDLE]
    rotations[:, sk.UPPER] = quat.aim(rotations[:, sk.UPPER], sk.LIMB_AXIS, upper)
    # Elbows and knees are kept as pure hinges, so a forearm's twist always shows at the wrist.
    rotations[:, sk.MIDDLE] = quat.aim(rotations[:, sk.UPPER], sk.LIMB_AXIS, lower)
    hands, along = rotations[:, sk.WRISTS], points[:, sk.HANDS] - points[:, sk.WRISTS]
    rotations[:, sk.WRISTS] = otherwise(quat.aim(hands, sk.LIMB_AXIS[:2], along), hands)
    return rotations


def _fingers(bones: dict[int, tuple[int, Array]], turns: Array, hands: Array) -> Array | None:
    """`bones` has, for each of `FINGER_JOINTS` that the rig has, its column in `turns` and its own direction."""
    if not bones:
        return None
    out = np.full((len(turns), len(FINGER_JOINTS), 3), np.nan, np.float32)
    for slot, (column, axis) in bones.items():
        out[:, slot] = quat.rotate(quat.relative(hands[:, slot // 15], turns[:, column]), axis)
    return out.reshape(-1, 2, 5, 3, 3)
