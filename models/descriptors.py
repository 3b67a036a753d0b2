"""Clips `(clips, frames, JOINTS, 3)` described without learning, and the distances between descriptions."""

import numpy as np

from ..core import series
from ..core.vec import Array, length, unit
from . import poses

OUTLINE = 3555
"""The features that `outline` gives."""
_PAIRS = np.triu_indices(len(poses.JOINTS), 1)
_TILE = 64
_MOST_COMPARED = 1500


def batches(values: Array) -> list[Array]:
    """A few at a time, the steps of a description stay in the processor's cache, and need little memory."""
    return np.split(values, range(_TILE, len(values), _TILE))


def reframed(values: Array, frames: int) -> Array:
    return poses.stretched(values.swapaxes(0, 1), frames).swapaxes(0, 1)


def places(points: Array) -> Array:
    """`(clips, frames, features)`, as are the next three."""
    return poses.local(points).reshape(*points.shape[:2], -1)


def directions(points: Array) -> Array:
    return unit(poses.bones_of(points)[:, :, 1:]).reshape(*points.shape[:2], -1)


def gaps(points: Array) -> Array:
    """Between every two joints."""
    return length(points[:, :, _PAIRS[0]] - points[:, :, _PAIRS[1]])


def velocities(values: Array) -> Array:
    return np.gradient(series.smooth(values.swapaxes(0, 1), 1.0), axis=0).swapaxes(0, 1)


def summary(values: Array, splits: tuple[int, ...] = (1, 2, 4)) -> Array:
    """`(clips, features)`: the mean, spread and range in the whole clip, its halves and so on."""
    pieces = [(piece, count**-0.5) for count in splits for piece in np.array_split(values, count, 1)]
    return np.concatenate([w * np.c_[v.mean(1), 2 * v.std(1), v.min(1), v.max(1)] for v, w in pieces], 1)


def together(values: Array, floor: float) -> Array:
    """`(clips, features)`: what moves with what. The logarithm of the covariance gives small movements a say."""
    centred = values - values.mean(1, keepdims=True)
    # There are fewer frames than features, and the frames' products have the same eigenvalues.
    spreads, mixes = np.linalg.eigh(centred @ centred.swapaxes(1, 2) / values.shape[1])
    axes, spreads = centred.swapaxes(1, 2) @ mixes, np.maximum(spreads, 1e-9)
    logarithm = (axes * (np.log1p(spreads / floor) / spreads / values.shape[1])[:, None]) @ axes.swapaxes(1, 2)
    rows, columns = np.triu_indices(values.shape[2])
    return logarithm[:, rows, columns]


def outline(points: Array) -> Array:
    """`(clips, features)`: one vector for the methods that want one."""
    pieces = (places(reframed(some, 32)) for some in batches(points))
    return np.concatenate([np.c_[summary(v), summary(6 * velocities(v)), 0.5 * together(v, 3e-3)] for v in pieces])


def distances(a: Array, b: Array) -> Array:
    """`(len(a), len(b))`: straight between vectors, and along the best warp in time between sequences."""
    if a.ndim == 2:
        return np.sqrt(np.maximum(np.einsum("ij,ij->i", a, a)[:, None] + np.einsum("ij,ij->i", b, b) - 2 * a @ b.T, 0))
    out = np.empty((len(a), len(b)), np.float32)
    # Pairs are taken in tiles that fit the processor's cache.
    step = _TILE * max(_TILE // len(a), 1)
    tiles = [(slice(j, j + step), _by_frame(b[j : j + step], 1, -1)) for j in range(0, len(b), step)]
    for i in range(0, len(a), _TILE):
        rows, mine = slice(i, i + _TILE), _by_frame(a[i : i + _TILE], -2, -2)
        for columns, theirs in tiles:
            known = a is b and columns.stop <= i
            out[rows, columns] = out[columns, rows].T if known else _warped(mine, theirs).T
    return out


def _by_frame(sequences: Array, scale: int, column: int) -> Array:
    """`(frames, clips, features + 2)`, with its squared length and a one, so that one product is a squared distance."""
    values = sequences.swapaxes(0, 1)
    out = np.ones((*values.shape[:2], values.shape[2] + 2), np.float32)
    out[..., :-2], out[..., column] = scale * values, np.einsum("tij,tij->ti", values, values)
    return out


def _warped(mine: Array, theirs: Array) -> Array:
    """Dynamic time warping of every pair at once. A diagonal step counts twice, so that all paths weigh the same."""
    count, others, features = theirs.shape
    reach, totals = count // 3, np.full((count + 1, others, mine.shape[1]), np.inf, np.float32)
    totals[0] = 0
    for i in range(count):
        low, high = max(i - reach, 0), min(i + reach + 1, count)
        costs = (theirs[low:high].reshape(-1, features) @ mine[i].T).reshape(high - low, others, -1)
        np.sqrt(np.abs(costs, out=costs), out=costs)
        row = totals[low + 1 : high + 1]
        np.minimum(row, totals[low:high] + costs, out=row)
        totals[low] = np.inf
        for before, cell, cost in zip(totals[low:high], row, costs):
            np.minimum(cell, before, out=cell)
            cell += cost
    return totals[count] / (2 * count)


def sideless(points: Array, targets: Array) -> Array:
    """`(classes,)`: whether a move's mirror images can be given its label without spoiling another move.

    Each clip is left out in turn, with its mirror image, from a ridge regression with and without mirror images.
    """
    classes = targets.max() + 1
    kept = np.argsort(targets, kind="stable")[series.spread(len(targets), _MOST_COMPARED)]
    points, targets = points[kept], targets[kept]
    plain, wanted = outline(points), np.eye(classes)[targets]
    same, across = distances(plain, plain), distances(plain, outline(poses.mirrored(points)))
    scale = same.mean() + 1e-6
    same, across = np.exp(-same / scale).astype(float), np.exp(-across / scale).astype(float)

    def missed(kernel: Array) -> Array:
        inverse = np.linalg.inv(kernel + 0.03 * np.eye(len(kernel)))
        guesses = wanted - inverse @ wanted / np.diag(inverse)[:, None]
        return np.bincount(targets, guesses.argmax(1) != targets, classes)

    # With every mirror image among the clips, the regression is one on the sum of the two kernels.
    counts = np.bincount(targets, minlength=classes)
    return (counts > 1) & (missed(same + across) - missed(same) <= 0.15 * counts)
