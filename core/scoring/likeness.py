"""How alike two moments look, whichever way the dancers face: the measure that alignment goes by."""

import numpy as np

from .. import series
from ..vec import Array, cross, dot, zeroed
from . import joints
from .track import RATE, SHOULDER_LINE, Track

_MOVEMENT = 0.12
"""Seconds: a speed counts as much as the distance that it covers in this time."""


def shapes(track: Track) -> Array:
    """`(frames, 5, 6)` for each limb and the torso; NaN throughout for one that was not seen."""
    posture = track.posture
    out = np.empty((len(track), 5, 6), np.float32)
    out[:, :4, :3], out[:, :4, 3:] = posture[:, joints.UPPER], posture[:, joints.MIDDLE]
    out[:, 4, :3], out[:, 4, 3:] = 1.5 * track.axes[:, 0, :, 2], posture[:, SHOULDER_LINE]
    out[np.isnan(dot(out, out))] = np.nan
    return out


def features(track: Track) -> Array:
    """`(frames, 5, 12)`: the shapes and how they are changing. The torso's change includes its turning."""
    still = shapes(track)
    moving = series.rate_of_change(series.smooth_seen(still, 0.05 * RATE), RATE)
    left = series.smooth(track.axes[:, 0, 0], 0.05 * RATE)
    moving[:, 4, 3] = dot(cross(left, series.rate_of_change(left, RATE)), track.axes[:, 0, 2])
    return np.concatenate([still, _MOVEMENT * zeroed(moving)], -1).astype(np.float32)


def distances(a: Array, b: Array) -> Array:
    """`(len(a), len(b))`: summed part by part, so that one wrong limb cannot outvote the rest. NaN if none is seen."""
    total, count = np.zeros((2, len(a), len(b)), np.float32)
    for part_a, part_b in zip(a.swapaxes(0, 1), b.swapaxes(0, 1)):
        squares = (-2 * zeroed(part_a)) @ zeroed(part_b).T
        squares += dot(part_a, part_a)[:, None]
        squares += dot(part_b, part_b)
        count += (seen := squares == squares)
        np.add(total, np.sqrt(np.abs(squares)), out=total, where=seen)
    return total / np.where(count > 0, count, np.float32(np.nan))
