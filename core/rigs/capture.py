"""Turning any animated rig into a `Motion`, still in the rig's own units and axes."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from .. import quat, series
from .. import skeleton as sk
from ..motion import Motion
from ..vec import Array, angle, length, otherwise, unit
from .calibrate import calibrate, gather, point_bones
from .fingers import finger_axes
from .mapping import map_bones
from .rig import FINGER_JOINTS, Bones, Rig

Poses = Callable[[list[int]], tuple[Array, Array]]
"""Given bones, their positions `(frames, bones, 3)` and rotations `(frames, bones, 4)` in the room."""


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
    heads, turns = poses(wanted)
    columns = np.where(marks >= 0, np.searchsorted(wanted, marks), -1)
    segments = slice(len(sk.SEGMENTS))
    points, turned = gather(heads, columns), gather(turns, columns[segments])
    samples = series.spread(len(times), 120)
    # Some writers end every chain along one fixed axis, whichever way the bone points.
    for tip in (sk.HEAD_TOP, *sk.HANDS):
        joint = sk.PARENTS[tip]
        above, at, end = points[samples][
            :, [sk.CHEST if tip == sk.HEAD_TOP else sk.PARENTS[joint], joint, tip]
        ].swapaxes(0, 1)
        own = (series.average(quat.unrotate(turned[samples, joint], unit(span))) for span in (at - above, end - at))
        if angle(*own) > np.radians(60 if tip == sk.HEAD_TOP else 75):
            points[:, tip] = np.nan
    offsets = calibrate(
        gather(rig.heads, marks), gather(rig.rotations, marks[segments]), points[samples], turned[samples]
    )
    rotations = quat.multiply(turned, offsets)

    upper, lower = points[:, sk.MIDDLE] - points[:, sk.UPPER], points[:, sk.LOWER] - points[:, sk.MIDDLE]
    # Some converters move the joints and leave the rotations at zero.
    follows = series.average(quat.unrotate(rotations[samples][:, sk.UPPER], unit(upper[samples])))
    if (length(follows) < 0.95).any():
        return Motion.of(times, points[:, : len(sk.JOINTS)])
    rotations[:, sk.UPPER] = quat.aim(rotations[:, sk.UPPER], sk.LIMB_AXIS, upper)
    # Elbows and knees are kept as pure hinges, so a forearm's twist always shows at the wrist.
    rotations[:, sk.MIDDLE] = quat.aim(rotations[:, sk.UPPER], sk.LIMB_AXIS, lower)
    hands = rotations[:, sk.WRISTS]
    hands = otherwise(quat.aim(hands, sk.LIMB_AXIS[:2], points[:, sk.HANDS] - points[:, sk.WRISTS]), hands)
    rotations[:, sk.WRISTS] = hands

    fingers = None
    if axes:
        slots = np.array([FINGER_JOINTS.index(joint) for joint in axes])
        fingers = np.full((len(times), len(FINGER_JOINTS), 3), np.nan, np.float32)
        for slot, (joint, axis) in zip(slots, axes.items()):
            fingers[:, slot] = quat.rotate(
                quat.relative(hands[:, slot // 15], turns[:, wanted.index(bones[joint])]), axis
            )
        fingers = fingers.reshape(-1, 2, 5, 3, 3)
    return Motion.of(times, points[:, : len(sk.JOINTS)], rotations=rotations, fingers=fingers)
