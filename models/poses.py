"""The body as every recogniser sees it: the few joints that all trackers give, with size, place and facing taken out.

Arrays are `(..., frames, JOINTS, 3)`, in metres of the standard skeleton.
"""

import numpy as np

from ..core import series
from ..core import skeleton as sk
from ..core.motion import Motion
from ..core.vec import Array, length, unit

_LIMBS = ("shoulder", "elbow", "wrist", "hip", "knee", "ankle")
JOINTS = ("pelvis", "neck", "head", *(f"{side}_{part}" for part in _LIMBS for side in sk.SIDES))
PELVIS, NECK, HEAD = range(3)
SHOULDERS, ELBOWS, WRISTS, HIPS, KNEES, ANKLES = np.arange(3, len(JOINTS)).reshape(-1, 2)
ARMS, LEGS = np.r_[ELBOWS, WRISTS], np.r_[KNEES, ANKLES]
PARENTS = np.r_[PELVIS, PELVIS, NECK, NECK, NECK, SHOULDERS, ELBOWS, PELVIS, PELVIS, HIPS, KNEES]
"""The pelvis is its own parent."""
OPPOSITE = np.array([JOINTS.index(sk.other_side(name)) for name in JOINTS])
_SOURCE = np.array([sk.INDEX[name] for name in JOINTS])
_MIRROR = sk.MIRROR.astype(np.float32)
_FURTHEST = 1e5
"""Metres. Beyond it, a faulty file's numbers would overflow when they are squared."""
# Row j marks the bones between the pelvis and joint j.
_CHAINS = np.linalg.inv(np.eye(len(JOINTS)) - np.eye(len(JOINTS))[PARENTS] * (np.arange(len(JOINTS)) > 0)[:, None])
_CHAINS = _CHAINS.round().astype(np.float32)


def bones_of(points: Array) -> Array:
    """Each joint from its parent; the pelvis keeps its place."""
    bones = points - points[..., PARENTS, :]
    bones[..., PELVIS, :] = points[..., PELVIS, :]
    return bones


def points_of(bones: Array) -> Array:
    return _CHAINS @ bones


def _picked(positions: Array) -> Array:
    # Skeletons disagree about where a pelvis or a neck is far more than about hips and shoulders.
    points = positions[..., _SOURCE, :].clip(-_FURTHEST, _FURTHEST).astype(np.float32)
    for joint, pair in ((PELVIS, HIPS), (NECK, SHOULDERS)):
        middle = points[..., pair, :].mean(-2)
        points[..., joint, :] = np.where(np.isnan(middle), points[..., joint, :], middle)
    return points


STANDING = bones_of(_picked(sk.REST))
STANDING[ARMS] = length(STANDING[ARMS])[:, None] * unit(np.array([(0.1, 0, -1), (-0.1, 0, -1)] * 2))
"""Bones, with the arms hanging."""
LENGTHS = length(STANDING)


def body(motion: Motion) -> Array:
    """The motion's frames at the standard size. Gaps are bridged, and a bone that is never seen is as in standing."""
    points = _picked(motion.positions)
    points[..., PELVIS, :] = series.fill(points[..., PELVIS, :])
    bones = series.fill(bones_of(points))
    lengths = series.medians(length(bones[series.spread(len(bones), 200)]))
    known = np.isfinite(lengths) & (np.arange(len(JOINTS)) > HEAD) | (np.arange(len(JOINTS)) == NECK) & (lengths > 0)
    size = lengths[known].sum() / LENGTHS[known].sum() if known.any() else 1.0
    sized = (bones / np.float32(max(size, 1e-6))).clip(-_FURTHEST, _FURTHEST)
    return points_of(np.where(np.isnan(bones), STANDING, sized))


def seen(motion: Motion) -> Array:
    """`(frames, JOINTS)`: where a joint has a place at all. A tracker's guess is better than none."""
    return np.isfinite(motion.positions[:, _SOURCE, 0])


def in_proportion(points: Array) -> Array:
    """The same directions of the bones, on the standard skeleton."""
    bones = bones_of(points)
    bones[..., 1:, :] = unit(bones[..., 1:, :]) * LENGTHS[1:, None]
    return points_of(bones)


def mirrored(points: Array) -> Array:
    return points[..., OPPOSITE, :] * _MIRROR


def leftward(points: Array) -> Array:
    return sk.across(points, HIPS) + sk.across(points, SHOULDERS)


def faced(points: Array, focus: float = np.inf) -> Array:
    """Turned to face the front, with the pelvis's mean place as the origin.

    The facing is the mean over the frames, or over about this share of them around the middle.
    """
    weights = np.exp(-2 * (np.linspace(-0.5, 0.5, points.shape[-3]) / focus) ** 2)
    x, y = np.moveaxis(unit(weights @ leftward(points)[..., :2] + (1e-6, 0)), -1, 0)
    turn = np.zeros((*x.shape, 3, 3), np.float32)
    turn[..., 0, 0], turn[..., 0, 1], turn[..., 1, 0], turn[..., 1, 1], turn[..., 2, 2] = x, -y, y, x, 1
    centred = points - points[..., :1, :].mean(-3, keepdims=True)
    return (centred.reshape(*x.shape, -1, 3) @ turn).reshape(points.shape)


def sampled(points: Array, places: Array) -> Array:
    """One body `(frames, JOINTS, 3)` at fractional frames of any shape; the ends are held."""
    return series.sample(points, places.ravel()).reshape(*places.shape, *points.shape[1:])


def stretched(values: Array, frames: int) -> Array:
    """To this many frames along the first axis, averaging those that are dropped."""
    # Blurring all of a long recording at once would take the square of its length.
    while len(values) > 64 * frames:
        values = (values[:-1:2] + values[1::2]) / 2
    step = len(values) / frames
    return series.sample(series.smooth(values, 0.4 * step * (step > 1)), np.linspace(0, len(values) - 1, frames))


def local(points: Array) -> Array:
    """The joints as seen from the pelvis. That keeps its travel, softly limited so that it cannot drown the rest."""
    out = points - points[..., :1, :]
    out[..., PELVIS, :] = np.tanh(points[..., PELVIS, :] / 0.7) * 0.7
    return out


def channels(points: Array, bones: bool = True) -> Array:
    """`(..., frames, JOINTS, 9 or 6)` of order one: the joints, their velocities, and the bones' directions."""
    joints = local(points)
    parts = [2 * joints, np.gradient(joints, axis=-3) * 12]
    if bones:
        parts.append(unit(points - points[..., PARENTS, :]))
    return np.concatenate(parts, -1, dtype=np.float32)


def liveliness(points: Array) -> Array:
    """`(...)` metres: the deviation over the frames of the three joints that move most."""
    deviations = np.sqrt(local(points - points[..., :1, :].mean(-3, keepdims=True)).var(-3).sum(-1))
    return np.sort(deviations)[..., -3:].mean(-1)
