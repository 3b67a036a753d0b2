"""What each joint would have to do to match the teacher's, and no joint below it.

A correction is four signed numbers, in degrees, whose length is the joint's error:

    pelvis                 turn left, lift the left hip, jump higher
    spine chest neck head  move the tip left, back, up (for the chest, the tip is the left shoulder)
    shoulder hip           move the limb left, back, up; twist it outward
    elbow knee             bend
    wrist ankle            bend away from the line of the limb

Each is read in three ways: against the learner's own trunk; against the room; and with the back taken
to be curved, or for a standing leg along the whole leg. A joint is only as wrong as its kindest reading,
so that an arm carried along by a wrong lean, or a leg left in place under one, is not blamed for it.
"""

import numpy as np

from .. import series
from ..vec import Array, Z, cross, dot, length, reject, smoothstep, unit, zeroed
from . import joints
from .joints import FEET, JUDGED, LOWER, MIDDLE, SHINS, THIGHS, UPPER
from .room import facing_differences
from .track import HIP_LINE, ON_CHEST, TRUNK, Track

UNMISTAKABLE = 60
"""Degrees that no jitter explains, and that are therefore never averaged."""

_JOINTS = np.arange(len(JUDGED))
_OUTWARD = np.array([-1.0, 1.0, -1.0, 1.0])
_DEGREES_PER_LEG = 110
_LEAST_JUMP = 0.05
_CURVE = 0.55
"""A back that bends at the waist tips the shoulders this much further than the line from the hips leans."""
# The most degrees by which two kinds of skeleton disagree on a joint while the dancers agree.
_SKELETON_BIAS = {"pelvis": 0, "spine": 7, "chest": 4, "neck": 20, "head": 25, "shoulder": 6, "hip": 7, "elbow": 8,
                  "knee": 8, "wrist": 20, "ankle": 25}  # fmt: skip
_MOST_BIAS = np.array([_SKELETON_BIAS[part] for part in joints.PARTS], float)[:, None]
_PERSON_TO_PERSON = np.array([0.02, 0.07, 0.1, 0.11])
"""How much each number of a build can differ within one kind of skeleton."""
_BIAS_MIRROR = np.ones((len(JUDGED), 4))
_BIAS_MIRROR[UPPER, 0] = -1


def supporting(track: Track) -> Array:
    """`(frames, 2)`, 0 to 1: whether each leg is one that the dancer stands on."""
    depths = (track.directions[:, THIGHS, 2] + track.directions[:, SHINS, 2]) / -2
    return zeroed(smoothstep(depths - depths[:, ::-1], -0.2, -0.08) * (depths > 0.3))


def corrections(teacher: Track, learner: Track) -> Array:
    """`(frames, 3 readings, JUDGED, 4)` between matching frames in one room; NaN where not seen."""
    want, have = both = np.empty((2, len(teacher), 3, len(JUDGED), 3))
    want[:] = teacher.posture[:, None]
    have[:] = learner.posture[:, None]
    have[:, 1] = learner.seen_from(teacher.axes)
    turn = facing_differences(teacher, learner)
    # A turn about Z is one product of complex numbers.
    leaning = learner.directions[:, TRUNK].copy()
    leaning[:, :2].view(complex)[:, 0] *= np.exp(1j * turn)
    have[:, ::2, TRUNK] = (teacher.axes[:, 0] @ leaning[..., None])[:, None, :, 0]

    curve = cross(zeroed(have[:, 0, TRUNK]), _CURVE * Z)[:, None] * ON_CHEST[:, None]
    have[:, 2] = unit(have[:, 2] + cross(curve, have[:, 2]))

    out = np.zeros((*want.shape[:-1], 4))
    # The pointer shows a limb's twist: its bend, or on a straight leg the foot.
    pointers = reject(both[..., MIDDLE, :], both[..., UPPER, :])
    straight = smoothstep(length(pointers[..., 2:, :]), 0.6, 0.2)[..., None]
    feet = reject(both[..., FEET, :], both[..., SHINS, :])
    pointers[..., 2:, :] -= 0.7 * straight * np.where(np.isnan(feet[0] + feet[1]), 0, feet)
    # The learner's pointer, carried along as their limb swings onto the teacher's.
    midway = want[:, :, UPPER] + have[:, :, UPPER]
    swung = pointers[1] - midway * (2 * dot(pointers[1], midway) / (dot(midway, midway) + 1e-12))[..., None]
    reach = np.minimum(*length(pointers))
    # Both are square to the limb already, which `signed_angle` would spend time on.
    twist = np.arctan2(dot(cross(swung, pointers[0]), want[:, :, UPPER]), dot(swung, pointers[0]))
    twist *= np.minimum(reach, 1) * smoothstep(reach, 0.15, 0.45)
    out[:, :, UPPER, 3] = zeroed(twist) * _OUTWARD

    bends = np.arccos(dot(both[:, :, 0, UPPER.start : MIDDLE.stop], both[:, :, 0, MIDDLE.start :]).clip(-1, 1))
    # In a plie the thigh moves because the knee bends, and the line of the leg stays.
    whole = unit(both[:, :, 2, THIGHS] + both[:, :, 2, SHINS])
    both[:, :, 2, THIGHS] = np.where(supporting(teacher)[..., None] > 0.5, whole, both[:, :, 2, THIGHS])
    chords = both[0] - both[1]
    half = (length(chords) / 2).clip(1e-9, 1)
    out[..., :3] = chords * (np.arcsin(half) / half)[..., None]

    in_room = length(out[:, 1, LOWER, :3])
    out[:, :, MIDDLE.start :, 0] = (bends[0] - bends[1])[:, None]
    out[:, :, MIDDLE.start :, 1:] = 0
    out[:, 1, LOWER, 0] = np.copysign(in_room, out[:, 0, LOWER, 0])
    out[:, :, joints.PELVIS, 1] = chords[:, :, HIP_LINE, 2]
    out[:, :, joints.PELVIS, 0] = turn[:, None]
    higher = zeroed(teacher.jumps - learner.jumps)
    higher -= higher.clip(-_LEAST_JUMP, _LEAST_JUMP)
    out[:, :, joints.PELVIS, 2] = np.radians(_DEGREES_PER_LEG) * higher[:, None]
    # A joint with any of its numbers unknown is unknown altogether.
    return np.degrees(out) + (out @ np.zeros(4))[..., None]


def skeleton_bias(readings: Array, teacher_build: Array, learner_build: Array) -> Array:
    """`(3, JUDGED, 4)`: the part of the corrections that comes of two skeletons placing their joints differently.

    It is there throughout, it is the same on the left and the right, and it is small. Skeletons of
    one build have none.
    """
    difference = zeroed(np.abs(teacher_build - learner_build) / _PERSON_TO_PERSON).max()
    # Two people in one kind of skeleton still hold their heads, hands and feet a little differently.
    unlike = np.where(joints.PRINCIPAL, smoothstep(difference, 1, 2), smoothstep(difference, 0.2, 0.6))[:, None]
    if not len(readings) or not unlike.any():
        return np.zeros(readings.shape[1:])
    readings = readings[series.spread(len(readings), 120)]
    # The trunk has no other side to vouch for it, so there a fault must not pass for a bias by lasting long.
    small = np.abs(readings) < np.where(np.isin(JUDGED, ("spine", "chest"))[:, None], 1.6 * _MOST_BIAS, np.inf)
    share = small.sum(0) / np.maximum(np.isfinite(readings).sum(0), 1)
    usual = zeroed(series.medians(np.where(small, readings, np.nan))) * smoothstep(share, 0.1, 0.4)
    other = usual[:, joints.OPPOSITE] * _BIAS_MIRROR
    shared = np.where(usual * other > 0, np.sign(usual) * np.minimum(np.abs(usual), np.abs(other)), 0)
    return unlike * np.clip(shared, -_MOST_BIAS, _MOST_BIAS)


def steadied(readings: Array, sigma: float) -> Array:
    """Average over time, so that jitter cancels. Half a turn left and half a turn right must not."""
    out = series.smooth_seen(readings, sigma)
    return np.where(np.abs(readings) > UNMISTAKABLE, readings, out)


def kindest(readings: Array) -> Array:
    """`(frames, JUDGED, 4)`: of each joint's readings, the smallest."""
    choice = np.fmin(dot(readings, readings), np.inf).argmin(1)
    return readings[np.arange(len(readings))[:, None], choice, _JOINTS]
