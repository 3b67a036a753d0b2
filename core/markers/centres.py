"""Finding joint centres from how the segments move about them."""

import numpy as np

from .. import quat, series
from ..vec import Array, dot


def pivot(tracks: Array, guess: Array, doubt: float) -> Array:
    """The point from which each of `(frames, n, 3)` tracks keeps its own distance.

    In directions that the movement does not reveal, by less than `doubt` of travel, it stays at `guess`.
    """
    tracks = tracks[series.spread(len(tracks), 1000)] - guess
    squares = dot(tracks, tracks) / 2
    offsets = np.nan_to_num(tracks - series.average(tracks)).reshape(-1, 3)
    excess = np.nan_to_num(squares - series.average(squares)).ravel()
    count = max(np.isfinite(squares).sum(), 1)
    return guess + np.linalg.solve(offsets.T @ offsets / count + doubt**2 * np.eye(3), offsets.T @ excess / count)


def shared_point(a: tuple[Array, Array], b: tuple[Array, Array], guess: Array, doubt: float = 0.15) -> Array:
    """`(frames, 3)`: the point that is fixed in two moving frames, each an origin and a rotation, near `guess`.

    `doubt` is the turn between them, in radians, below which the guess counts for more than the movement.
    """
    known = np.flatnonzero(np.isfinite(a[1][:, 0] + b[1][:, 0] + guess[:, 0]))
    if not len(known):
        return guess * np.nan
    known = known[series.spread(len(known), 1000)]
    start = np.concatenate([quat.unrotate(turn, guess - origin)[known].mean(0) for origin, turn in (a, b)])
    matrix = np.concatenate([quat.to_matrix(a[1][known]), -quat.to_matrix(b[1][known])], -1).reshape(-1, 6)
    miss = (b[0] - a[0])[known].ravel() - matrix @ start
    local = start + np.linalg.solve(matrix.T @ matrix / len(known) + doubt**2 * np.eye(6), matrix.T @ miss / len(known))
    return series.average(np.stack([a[0] + quat.rotate(a[1], local[:3]), b[0] + quat.rotate(b[1], local[3:])]))
