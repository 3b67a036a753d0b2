"""A second of dancing, as the shipped encoder takes it."""

import numpy as np

from ..core import series
from ..core.vec import Array, length, unit
from . import encoder, poses
from .clips import RATE
from .descriptors import batches
from .storage import State

FRAMES, SECONDS = 16, 1.0
HOP = 0.1
"""Seconds from one window to the next."""
NEVER = 2.0
"""A closeness that nothing reaches."""
MANY = 1200
"""Two minutes of windows. With more, not every one is embedded, nor compared with every other."""
_STEADY = 0.8


def times_of(points: Array) -> Array:
    """The seconds at which windows are taken from a body `(frames, JOINTS, 3)`."""
    return np.arange(int((len(points) - 1) / RATE / HOP + 1e-6) + 1) * HOP


def prepared(points: Array, legs: bool = True) -> Array:
    """A body ready to cut windows from. Without `legs` they are put as in standing, to compare the rest alone."""
    bones = poses.bones_of(poses.in_proportion(series.smooth(points, 0.8)))
    if not legs:
        bones[:, poses.LEGS] = poses.STANDING[poses.LEGS]
    return poses.points_of(bones)


def cut(points: Array, times: Array, trailing: bool, speed: float = 1.0) -> Array:
    """`(times, FRAMES, JOINTS, 3)`: windows around these seconds, or ending at them, as if danced at this speed."""
    offsets = np.linspace(-0.5, 0.5, FRAMES) - 0.5 * trailing
    return poses.sampled(points, RATE * (times[:, None] + speed * SECONDS * offsets))


def channels(windows: Array) -> Array:
    return poses.channels(poses.faced(windows, focus=0.5))


def embedded(points: Array, times: Array, weights: State, trailing: bool, speed: float = 1.0) -> Array:
    """`(times, features)`, of the windows that `cut` gives."""
    pieces = (channels(cut(points, some, trailing, speed)) for some in batches(times))
    return np.concatenate([encoder.embed(np, weights, piece) for piece in pieces])


def embedded_along(points: Array, weights: State, trailing: bool, speed: float = 1.0, others: int = 0) -> Array:
    """A prepared body's window at every hop. `others` is how many more windows the same job has."""
    times = times_of(points)
    if len(times) + others <= MANY:
        return embedded(points, times, weights, trailing, speed)
    # Windows overlap so much that a curve through every other one misses the rest by a closeness of under 0.01.
    # Where the dancing is slow, so does a curve through every fourth.
    fourths = embedded(points, np.arange(0, len(times) + 3, 4) * HOP, weights, trailing, speed)
    halves, sizes = _doubled(fourths), encoder.squares(fourths)
    quick = 1 + 2 * np.flatnonzero(encoder.squares(np.diff(fourths, axis=0)) > (1 - _STEADY) * (sizes[1:] + sizes[:-1]))
    if len(quick):
        halves[quick] = embedded(points, 2 * HOP * quick, weights, trailing, speed)
    return _doubled(halves)[: len(times)]


def _doubled(values: Array) -> Array:
    """With a row on a cubic curve between each two."""
    out, padded = values.repeat(2, 0)[:-1], np.r_[values[:1], values, values[-1:]]
    out[1::2] = (9 * (padded[1:-2] + padded[2:-1]) - padded[:-3] - padded[3:]) / 16
    return out


def needed(windows: Array) -> Array:
    """`(windows,)`: the closeness that makes each a move, if it is upright on both feet with the elbows down.

    Nearly still, none is enough. Shifting about a little, or with a foot or an elbow a little raised, it may be a
    gentle step, but must then be very like it.
    """
    pose = windows.mean(1)
    ways, ankles = unit(poses.bones_of(pose))[..., 2], pose[:, poses.ANKLES]
    straightest = length(pose[:, poses.HIPS] - ankles).max(1) / poses.LENGTHS[poses.LEGS[::2]].sum()
    raised, elbows = np.abs(ankles[:, 0, 2] - ankles[:, 1, 2]), ways[:, poses.ELBOWS].max(1)
    upright, liveliness = ways[:, poses.NECK] > 0.9, poses.liveliness(windows)
    standing = (straightest > 0.89) & (raised < 0.18) & (elbows < -0.65) & (liveliness < 0.055)
    at_ease = (straightest > 0.8) & (raised < 0.35) & (elbows < -0.5) & (liveliness < 0.13)
    return upright * np.select([standing, at_ease], [NEVER, 0.87])


def needed_along(points: Array) -> Array:
    return np.concatenate([needed(cut(points, some, False)) for some in batches(times_of(points))])
