"""The same dancing as another body might do it, before another sensor. Arrays are `(batch, frames, JOINTS, 3)`."""

import numpy as np

from ..core import quat
from ..core.vec import Array, length, unit
from . import poses

# How far each bone's direction differs between dancers and skeletons, in radians about each axis.
_LEEWAY = np.full((len(poses.JOINTS), 1), 0.07, np.float32)
_LEEWAY[[poses.HEAD, *poses.WRISTS]], _LEEWAY[poses.ELBOWS], _LEEWAY[poses.LEGS] = 0.18, 0.13, 0.09


def _normal(random: np.random.Generator, *shape: int) -> Array:
    return random.standard_normal(shape, np.float32)


def wander(random: np.random.Generator, batch: int, frames: int, *shape: int, knots: int = 3) -> Array:
    """`(batch, frames, *shape)` of deviation about one, drifting between a few random values."""
    blend = np.maximum(1 - np.abs(np.linspace(0, knots - 1, frames)[:, None] - np.arange(knots)), 0)
    return (blend.astype(np.float32) @ _normal(random, batch, knots, int(np.prod(shape)))).reshape(
        batch, frames, *shape
    )


def at_frames(points: Array, places: Array) -> Array:
    """Each of the batch at its own fractional frames `(batch, new frames)`."""
    count, frames = points.shape[:2]
    starts = frames * np.arange(count)[:, None]
    return poses.sampled(points.reshape(-1, *points.shape[2:]), starts + places.clip(0, frames - 1))


def retimed(points: Array, frames: int, random: np.random.Generator) -> Array:
    """Cut a little early or late, and danced unevenly."""
    paces = np.exp(0.35 * wander(random, len(points), frames, knots=4)).cumsum(1)
    progress = (paces - paces[:, :1]) / (paces[:, -1:] - paces[:, :1])
    start, end = random.uniform(-0.05, 0.12, (2, len(points), 1))
    return at_frames(points, (start + (1 - start - end) * progress) * (points.shape[1] - 1))


def restyled(points: Array, random: np.random.Generator, strength: float = 1.0) -> Array:
    """With other proportions, larger or smaller movement, and every bone held a little differently."""
    bones, (batch, frames, joints, _) = poses.bones_of(points), points.shape
    mean, amount = (
        bones.mean(1, keepdims=True),
        strength * random.uniform(0.3, 1.5, (batch, 1, 1, 1)).astype(np.float32),
    )
    reach = np.exp(0.15 * amount * (_normal(random, batch, 1, 1, 1) + 0.6 * _normal(random, batch, 1, joints, 1)))
    moved, lengths = mean + reach * (bones - mean), length(bones)[..., None]
    error = 0.8 * _normal(random, batch, 1, joints, 3) + 0.7 * wander(random, batch, frames, joints, 3)
    lengths = lengths * np.exp(0.05 * amount * _normal(random, batch, 1, joints, 1))
    out = unit(unit(moved) + amount * _LEEWAY * error) * lengths
    out[:, :, poses.PELVIS] = moved[:, :, poses.PELVIS]
    return poses.points_of(out)


def sensed(points: Array, random: np.random.Generator, jitter: float = 0.012) -> Array:
    """Under a camera that is not quite level or square on, with jitter of up to twice this many metres."""
    axes = _normal(random, len(points), 3) * (0.06, 0.04, 0.15)
    turns = quat.to_matrix(quat.about(unit(axes), length(axes))).astype(np.float32)
    level = random.uniform(0, 2 * jitter, (len(points), 1, 1, 1)).astype(np.float32)
    return (points.reshape(len(points), -1, 3) @ turns).reshape(points.shape) + level * _normal(random, *points.shape)


def varied(points: Array, sideless: Array, frames: int, random: np.random.Generator, strength: float = 1.0) -> Array:
    """All of the above for whole clips, and half of the sideless ones on the other side."""
    flipped = sideless & (random.random(len(points)) < 0.5)
    points = retimed(points, frames, random)
    points[flipped] = poses.mirrored(points[flipped])
    points = sensed(restyled(points, random, strength), random, 0.005)
    return points - points[:, :, :1].mean(1, keepdims=True)
