"""What each joint would have to do to match the teacher's, and no joint below it.

A correction is four signed numbers, in degrees, whose length is the joint's error:

    pelvis                 turn left, lift the left hip, jump higher
    spine chest neck head  move the tip left, back, up (for the chest, the tip is the left shoulder)
    shoulder hip           move the limb left, back, up; twist it outward
    elbow knee             bend
    wrist ankle            bend away from the line of the limb

Each is read in three ways: against the learner's own trunk, against the room, and for a standing leg
along the whole leg. A joint is only as wrong as its kindest reading, so that an arm carried along by
a wrong lean, or a leg left in place under one, is not blamed for it.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from .. import quat, series
from ..vec import Array, Z, angle, cross, dot, length, reject, signed_angle, smoothstep, unit
from . import joints
from .joints import JUDGED, LOWER, MIDDLE, UPPER
from .room import facing_differences
from .track import HIP_LINE, TRUNK, Track

UNMISTAKABLE = 60
"""Degrees that no jitter explains, and that are therefore never averaged."""

_LEGS = slice(UPPER.start + 2, UPPER.stop)
_SHINS = slice(MIDDLE.start + 2, MIDDLE.stop)
_FEET = slice(LOWER.start + 2, LOWER.stop)
_OUTWARD = np.array([-1.0, 1.0, -1.0, 1.0])
_DEGREES_PER_LEG = 110
_LEAST_JUMP = 0.05
# The most degrees by which two kinds of skeleton disagree on a joint while the dancers agree.
_SKELETON_BIAS = {"pelvis": 0, "spine": 7, "chest": 4, "neck": 20, "head": 25, "shoulder": 6, "hip": 7, "elbow": 8,
                  "knee": 8, "wrist": 20, "ankle": 25}  # fmt: skip
_MOST_BIAS = np.array([_SKELETON_BIAS[part] for part in joints.PARTS], float)[:, None]
_BIAS_MIRROR = np.ones((len(JUDGED), 4))
_BIAS_MIRROR[UPPER, 0] = -1


def supporting(track: Track) -> Array:
    """`(frames, 2)`, 0 to 1: whether each leg is one that the dancer stands on."""
    depths = (track.directions[:, _LEGS, 2] + track.directions[:, _SHINS, 2]) / -2
    return np.nan_to_num(smoothstep(depths - depths[:, ::-1], -0.2, -0.08) * (depths > 0.3))


def corrections(teacher: Track, learner: Track, limits: Mapping[str, float]) -> Array:
    """`(frames, 3 readings, JUDGED, 4)` between matching frames in one room; NaN where not seen."""
    if limits:
        teacher = _within(teacher, learner, limits)
    want, have = np.empty((2, len(teacher), 3, len(JUDGED), 3))
    want[:] = teacher.posture[:, None]
    have[:] = learner.posture[:, None]
    have[:, 1] = learner.seen_from(teacher.axes)
    turn = facing_differences(teacher, learner)
    leaning = quat.rotate(quat.about(Z, turn), learner.directions[:, TRUNK])
    have[:, ::2, TRUNK] = (teacher.axes[:, 0] @ leaning[..., None])[:, None, :, 0]

    out = np.zeros((*want.shape[:-1], 4))
    both = np.stack([want, have])
    # The pointer shows a limb's twist: its bend, or on a straight leg the foot.
    pointers = reject(both[..., MIDDLE, :], both[..., UPPER, :])
    straight = smoothstep(length(pointers[..., 2:, :]), 0.6, 0.2)[..., None]
    pointers[..., 2:, :] -= 0.7 * straight * np.nan_to_num(reject(both[..., _FEET, :], both[..., _SHINS, :]))
    swung = quat.rotate(quat.between(have[:, :, UPPER], want[:, :, UPPER]), pointers[1])
    reach = np.minimum(*length(pointers))
    twist = signed_angle(swung, pointers[0], want[:, :, UPPER]) * np.minimum(reach, 1) * smoothstep(reach, 0.15, 0.45)
    out[:, :, UPPER, 3] = np.nan_to_num(twist) * _OUTWARD

    bends = np.arccos(np.clip(dot(both[:, :, 0, UPPER.start : MIDDLE.stop], both[:, :, 0, MIDDLE.start :]), -1, 1))
    # In a plie the thigh moves because the knee bends, and the line of the leg stays.
    whole = unit(both[:, :, 2, _LEGS] + both[:, :, 2, _SHINS])
    both[:, :, 2, _LEGS] = np.where(supporting(teacher)[..., None] > 0.5, whole, both[:, :, 2, _LEGS])
    chords = both[0] - both[1]
    half = np.clip(length(chords) / 2, 1e-9, 1)
    out[..., :3] = chords * (np.arcsin(half) / half)[..., None]

    in_room = length(out[:, 1, LOWER, :3])
    out[:, :, MIDDLE.start :, 0] = (bends[0] - bends[1])[:, None]
    out[:, :, MIDDLE.start :, 1:] = 0
    out[:, 1, LOWER, 0] = np.copysign(in_room, out[:, 0, LOWER, 0])
    out[:, :, joints.PELVIS, 1] = chords[:, :, HIP_LINE, 2]
    out[:, :, joints.PELVIS, 0] = turn[:, None]
    higher = np.nan_to_num(teacher.jumps - learner.jumps)
    higher -= np.clip(higher, -_LEAST_JUMP, _LEAST_JUMP)
    out[:, :, joints.PELVIS, 2] = np.radians(_DEGREES_PER_LEG) * higher[:, None]
    return np.degrees(out + 0 * out.sum(-1, keepdims=True))


def skeleton_bias(readings: Array, teacher_build: Array, learner_build: Array) -> Array:
    """`(3, JUDGED, 4)`: the part of the corrections that comes of two skeletons placing their joints differently.

    It is there throughout, it is the same on the left and the right, and it is small. Skeletons of
    one build have none.
    """
    unlike = smoothstep(np.nan_to_num(np.abs(teacher_build - learner_build)).max(), 0.02, 0.06)
    if not len(readings) or not unlike:
        return np.zeros(readings.shape[1:])
    # NaN sorts last, so this is the median of what was seen.
    ordered = np.sort(readings[series.spread(len(readings), 120)], 0)
    usual = np.nan_to_num(np.take_along_axis(ordered, np.isfinite(ordered).sum(0, keepdims=True) // 2, 0)[0])
    other = usual[:, joints.OPPOSITE] * _BIAS_MIRROR
    shared = np.where(usual * other > 0, np.sign(usual) * np.minimum(np.abs(usual), np.abs(other)), 0)
    return unlike * np.clip(shared, -_MOST_BIAS, _MOST_BIAS)


def steadied(readings: Array, sigma: float) -> Array:
    """Average over time, so that jitter cancels. Half a turn left and half a turn right must not."""
    out = series.smooth_seen(readings, sigma)
    return np.where(np.abs(readings) > UNMISTAKABLE, readings, out)


def kindest(readings: Array) -> Array:
    """`(frames, JUDGED, 4)`: of each joint's readings, the smallest."""
    choice = np.nan_to_num(dot(readings, readings), nan=np.inf).argmin(1)
    return np.take_along_axis(readings, choice[:, None, :, None], 1)[:, 0]


def _within(teacher: Track, learner: Track, limits: Mapping[str, float]) -> Track:
    """The teacher, going no further than the learner's limits, or than the learner goes of their own accord."""
    want, have = teacher.directions.copy(), learner.directions
    for name in sorted(limits, key=JUDGED.index):
        joint = JUDGED.index(name)
        if joint == TRUNK:
            zeros, moved = (
                (Z, Z),
                [i for i, part in enumerate(joints.PARTS) if part not in ("pelvis", "hip", "knee", "ankle")],
            )
        elif joint < UPPER.stop:
            zeros, moved = (-want[:, TRUNK], -have[:, TRUNK]), [joint, joint + 4, joint + 8]
        else:
            zeros, moved = (want[:, joint - 4], have[:, joint - 4]), [joint, joint + 4]
        allowed = np.fmax(np.radians(limits[name]), angle(zeros[1], have[:, joint]))
        excess = np.fmax(angle(zeros[0], want[:, joint]) - allowed, 0)
        back = quat.about(np.nan_to_num(unit(cross(want[:, joint], zeros[0]))), excess)
        want[:, moved] = quat.rotate(back[:, None], want[:, moved])
    return replace(teacher, directions=want)
