"""Proposing where one move ends and the next begins, by clustering pose and velocity.

A move is a cluster of neighbouring moments. Hierarchical clustering (Ward's) says how many there are, unless the
choreographer does. K-means, solved exactly because the clusters lie in order, then says where they meet.
"""

import heapq
from itertools import pairwise

import numpy as np

from . import series
from .errors import EightcountError
from .routine import Move, Routine
from .scoring.track import HIP_LINE, RATE, TRUNK, track_of
from .vec import Array, dot, length

_STEP = 3
_SHORTEST = 1.5
_WORTH = 10.0
"""The scatter that a further move must take away."""
_WAVES = 768
_MOST_CUTS, _MOST_MOVES = 1500, 1000


def propose_moves(routine: Routine, number: int | None = None) -> tuple[Move, ...]:
    """They start on a count, if the routine has counts."""
    track, duration = track_of(routine.motion), routine.motion.duration
    times = np.arange(0, len(track), _STEP) / RATE - _STEP / RATE / 2
    if routine.tempo:
        times = routine.counts.time_of(routine.counts.beats_within(0, duration))
    times = np.r_[0, times[(times > 0.2) & (times < duration - 0.2)], duration]
    if number is not None and not 1 <= number <= (most := min(len(times) - 1, _MOST_MOVES)):
        raise EightcountError(f"this routine can be split into 1 to {most} moves, not {number}")

    pose = track.posture.copy()
    # Hips and trunk are the body's own axes, so their places hold its lean and its height instead.
    pose[:, HIP_LINE], pose[:, TRUNK] = 1.5 * track.axes[:, 0, :, 2], track.places * (0, 0, 2)
    pose = np.nan_to_num(series.fill(pose))
    points = _lifted(_slowed(_described(pose, np.nan_to_num(series.fill(track.places)))))
    places = np.r_[np.rint(times[:-1] * RATE / _STEP + 0.5 - 1e-6).astype(int), len(points)]
    sums = np.cumsum(points, 0, out=points)[np.maximum(places - 1, 0)] * (places > 0)[:, None]
    del points
    merits = 4 * _suddenness(pose)[np.minimum(np.rint(times * RATE).astype(int), len(pose) - 1)]
    if routine.tempo:
        merits += 2 * (np.rint(routine.counts.beat_at(times)) % routine.bar == 0)

    order, costs = _ward(sums, places, merits)
    number = number or min(1 + int((costs > _WORTH).sum()), _MOST_MOVES, max(int(duration / _SHORTEST), 1))
    kept = np.sort(np.r_[0, order[-_MOST_CUTS:], len(times) - 1])
    edges = times[kept[_k_means(sums[kept].astype(float), places[kept], merits[kept], number)]].tolist()
    return tuple(Move(f"Move {n}", start, end) for n, (start, end) in enumerate(pairwise(edges), 1))


def _described(pose: Array, places: Array) -> Array:
    """`(moments, n)`: the pose, its velocity, and how fast and how sharply each part moves."""
    velocity = series.rate_of_change(series.smooth(pose, 1.5), RATE)
    speeds = length(velocity)
    speeds[:, TRUNK] = length(series.rate_of_change(series.smooth(places, 2.0), RATE))
    sharpness = series.smooth(length(series.rate_of_change(velocity, RATE)), 4.0)
    parts = []
    for values, weight in (
        (pose, 1),
        (velocity, 0.15),
        (series.smooth(np.log(speeds + 0.15), 3.0), 0.4),
        (np.log1p(sharpness), 0.2),
    ):
        values = values.reshape(len(values), -1)[::_STEP]
        values = (values - values.mean(0)) / (values.std(0) + 0.02) ** 0.7
        parts.append(weight * values / (np.sqrt(dot(values, values).mean()) + 1e-3))
    return np.concatenate(parts, 1)


def _slowed(points: Array) -> Array:
    """With less weight on whatever changes from one moment to the next, since that happens within a move."""
    steps = points[3:] - points[:-3]
    sizes, axes = np.linalg.eigh(steps.T @ steps)
    out = points @ axes / np.sqrt(np.abs(sizes) + 3 * sizes.mean() + 1e-9)
    return out * np.sqrt(dot(points, points).mean() / (dot(out, out).mean() + 1e-30))


def _lifted(points: Array) -> Array:
    """Into random Fourier features, where a move that swings between two poses has one centre of its own."""
    waves = np.random.default_rng(0).normal(0, 0.95, (points.shape[1], _WAVES))

    def stretch(span: slice) -> tuple[Array]:
        phases = (points[span] @ waves).astype(np.float32)
        return (np.c_[np.cos(phases), np.sin(phases)] / _WAVES**0.5,)

    return series.in_blocks(len(points), stretch)[0]


def _suddenness(pose: Array) -> Array:
    """For each frame, how much more the whole body changes across it than it does before and after."""
    flat, frames = pose.reshape(len(pose), -1), np.arange(len(pose))

    def shifted(values: Array, by: int) -> Array:
        return values.take(frames + by, 0, mode="clip")

    change = np.log(np.abs(shifted(flat, 4) - shifted(flat, -4)) + 0.01).mean(1)
    around = series.smooth(change, 5.0)
    return change - (shifted(around, 13) + shifted(around, -13)) / 2


def _ward(sums: Array, places: Array, merits: Array) -> tuple[Array, Array]:
    """Merge neighbours until one cluster is left. Returns the cuts in the order that they went, and the cost so far."""
    before, after = list(range(-1, len(places) - 1)), list(range(1, len(places) + 1))

    def entry(cut: int) -> tuple[float, int, int, int]:
        low, high = before[cut], after[cut]
        left, right = max(places[cut] - places[low], 1), max(places[high] - places[cut], 1)
        gap = (sums[cut] - sums[low]) / left - (sums[high] - sums[cut]) / right
        return left * right / (left + right) * float(gap @ gap) + merits[cut], cut, low, high

    heapq.heapify(waiting := [entry(cut) for cut in range(1, len(places) - 1)])
    order, costs = [], []
    while waiting:
        cost, cut, low, high = heapq.heappop(waiting)
        if (before[cut], after[cut]) == (low, high):
            order.append(cut)
            costs.append(cost)
            after[low], before[high], before[cut] = high, low, -1
            for neighbour in {low, high} - {0, len(places) - 1}:
                heapq.heappush(waiting, entry(neighbour))
    return np.array(order, int), np.maximum.accumulate(np.array(costs))


def _k_means(sums: Array, places: Array, merits: Array, number: int) -> list[int]:
    """The cuts, both ends among them, that leave this many clusters with the least scatter about their centres."""
    products, sizes = sums @ sums.T, places[:, None] - places
    squares = np.diag(products)
    gains = (squares[:, None] + squares - 2 * products) / np.maximum(sizes, 1) + merits[:, None]
    gains -= 100 * np.maximum(min(_SHORTEST * RATE / _STEP, places[-1] / number / 2) - sizes, 0)
    gains[np.triu_indices(len(gains))] = -np.inf
    best, starts = gains[:, 0], []
    for _ in range(number - 1):
        starts.append((options := gains + best).argmax(1))
        best = options[np.arange(len(gains)), starts[-1]]
    cuts = [len(gains) - 1]
    for start in reversed(starts):
        cuts.append(int(start[cuts[-1]]))
    return [0, *cuts[::-1]]
