"""Finding which moment of a take answers each moment of the routine."""

import itertools
from dataclasses import dataclass

import numpy as np

from .. import series
from ..vec import Array, dot
from .likeness import distances, features
from .path import cheapest_path
from .settings import Clock
from .track import RATE, Track

MOST_LATE = 0.7
"""Seconds either way that are searched on a shared clock."""

_STEP = 3
"""Frames to a step of the path; the last refinement is continuous."""
_CELLS, _CELLS_PER_FRAME = 480**2, 12
"""The size of the first search. A long take gets more, in proportion, or its steps would blur whole phrases."""
_REJOIN_SECONDS = 0.8
_LEAST_TYPICAL = 0.4
"""In a routine that hardly moves, small differences must not become worth warping for."""
_SPEEDS = (0.3, 2.0)
_MIRROR_COST = 0.03
"""So that a dance that is the same on both sides is not called mirrored."""
_OVERHANG = 0.2 * RATE
"""A take that ends a moment early has still danced the ending."""


@dataclass(frozen=True, eq=False)
class Alignment:
    frames: Array
    """For each frame of the routine, the fractional frame of the take; NaN where it was not danced."""
    expected: Array
    """The frame of the take at which it was due."""
    speed: float
    """Of the take against the routine: 0.5 is half speed."""
    mirrored: bool


def align(
    teacher: Track, learner: Track, excluded: Array, mirrored: bool | None, clock: Clock | None, held: bool
) -> Alignment:
    """A routine that is one `held` pose has no pace to find, and no place at which to stop and rejoin."""
    take = features(learner.without(excluded))
    sides = {
        flip: features(teacher.mirrored() if flip else teacher) for flip in (False, True) if mirrored in (None, flip)
    }
    frames = np.arange(len(teacher))
    if clock is not None:
        return _on_clock(sides, take, clock.delay * RATE + frames / clock.speed, clock.speed)
    if held:
        return _held(sides, take)
    cells = max(_CELLS, _CELLS_PER_FRAME * (len(teacher) + len(learner)))
    step = max(_STEP, int(np.ceil(np.sqrt(len(teacher) * len(learner) / cells))))
    tries = {flip: _search(routine, take, step) for flip, routine in sides.items()}
    flip = min(tries, key=lambda flip: tries[flip][1] + _MIRROR_COST * flip)
    path, _, speed = tries[flip]
    if step > _STEP and np.isfinite(path).any():
        path, _ = _warp(sides[flip], take, _STEP, speed, series.fill(path), 2 + 3 * step / RATE)
    path = _refine(sides[flip], take, _extend(path, speed, len(learner)), speed)
    speed = _speed(sides[flip], path, speed)
    due = np.full(len(path), np.nan)
    for start, stop in _stretches(path, speed):
        due[start:stop] = frames[start:stop] / speed + np.median(
            (path - frames / speed)[_telling(sides[flip], start, stop)]
        )
    return Alignment(path, due, speed, flip)


def _held(sides: dict[bool, Array], take: Array) -> Alignment:
    """The stretch of the take, as long as the routine, that is most like its pose."""
    tries = {}
    for flip, routine in sides.items():
        costs = distances(series.medians(routine)[None], take)[0]
        sums, count = np.cumsum(np.r_[0, np.where(costs == costs, costs, series.median(costs, 0.0))]), len(routine)
        means = (sums[min(count, len(take)) :] - sums[: max(len(take) - count, 0) + 1]) / min(count, len(take))
        tries[flip] = means.min() + _MIRROR_COST * flip, means.argmin() + np.arange(count, dtype=float)
    due = tries[flip := min(tries, key=lambda flip: tries[flip][0])][1]
    return Alignment(_within(due, len(take)), due, 1.0, flip)


def _on_clock(sides: dict[bool, Array], take: Array, due: Array, speed: float) -> Alignment:
    """Only the part of the routine that played while the take was being recorded can have been danced."""
    span = slice(*np.searchsorted(due, (-_OVERHANG, len(take) + _OVERHANG)))
    path, flip = np.full(len(due), np.nan), min(sides)
    if span.stop > span.start:
        tries = {flip: _warp(sides[flip][span], take, _STEP, speed, due[span], MOST_LATE, False) for flip in sides}
        flip = min(tries, key=lambda flip: tries[flip][1] + _MIRROR_COST * flip)
        path[span] = series.fill(tries[flip][0])
    return Alignment(_refine(sides[flip], take, path, speed), due, speed, flip)


def _search(routine: Array, take: Array, step: int) -> tuple[Array, float, float]:
    """The path, its cost and the take's speed, with nothing known beforehand."""
    path, cost = _warp(routine, take, step, 1.0)
    speed = 1.0
    # The pace found, and that of a take that is all dancing, are worth a try of their own.
    for guess in np.clip([_speed(routine, path, 1.0), len(routine) / len(take)], *_SPEEDS):
        if abs(np.log(guess / speed)) > 0.15:
            other, other_cost = _warp(routine, take, step, guess)
            if other_cost < cost - 0.02:
                path, cost, speed = other, other_cost, float(guess)
    return path, cost, speed


def _warp(
    routine: Array, take: Array, step: int, speed: float, near: Array | None = None, reach: float = 0, gaps: bool = True
) -> tuple[Array, float]:
    """The cheapest path on a grid of `step` frames: anywhere, or within `reach` seconds of `near`."""
    rows, columns = np.arange(0, len(routine), step), np.arange(0, len(take), step / speed)
    if step > 2 * _STEP:
        routine, take = series.smooth_seen(routine, step / 3), series.smooth_seen(take, step / speed / 3)
    a, b = routine[rows], series.sample(take, columns)
    b[..., 6:] /= speed
    width = len(b) if near is None else min(len(b), 2 * int(np.ceil(reach * RATE / step)) + 1)
    starts = np.zeros(len(a), int)
    if near is not None:
        starts = np.clip(
            np.maximum.accumulate(near[rows] * speed / step).round().astype(int) - width // 2, 0, len(b) - width
        )
    window = starts[:, None] + np.arange(width)
    costs = np.empty(window.shape, np.float32)
    for top in range(0, len(a), 128):
        block = window[top : top + 128]
        nearby = distances(a[top : top + 128], b[block[0, 0] : block[-1, -1] + 1])
        costs[top : top + 128] = np.take_along_axis(nearby, block - block[0, 0], 1)
    unrelated = series.average(distances(a, b[series.spread(len(b), 100)]), 1)
    typical = max(series.median(unrelated, 1.0), _LEAST_TYPICAL)
    skips = np.nan_to_num(unrelated / typical, nan=1.0)
    skips += max(1 - np.median(skips), 0)
    # What was not seen is carried through at the same pace. Between equal repeats, the one on time wins.
    costs = np.where(np.isnan(costs), 0.7 * skips[:, None], costs / typical)
    costs += (1e-4 * step / RATE * np.minimum(np.abs(window - np.arange(len(a))[:, None]), 3000)).astype(np.float32)
    path, cost = cheapest_path(costs, starts, skips if gaps else skips + 10, _REJOIN_SECONDS * RATE / step)

    frames, out = np.arange(len(routine)), np.full(len(routine), np.nan)
    for start, stop in series.runs(path >= 0):
        inside = frames[rows[start] : rows[stop - 1] + step]
        lags = series.smooth(columns[path[start:stop]] - rows[start:stop] / speed, 1.0)
        out[inside] = inside / speed + np.interp(inside, rows[start:stop], lags)
    # Calling a take fast lets it cover more of the routine, which must not pay in itself.
    return out, 1 - (1 - cost / skips.sum()) / np.sqrt(max(speed, 1))


def _extend(path: Array, speed: float, available: int) -> Array:
    """Carry on at the same pace into the gaps while the take has frames to spare: they were danced, if badly."""
    path = path.copy()
    for start, stop in series.runs(np.isnan(path)):
        low = path[start - 1] if start else -1.0
        high = path[stop] if stop < len(path) else available
        steps = np.arange(1, stop - start + 1) / speed
        carried = low + steps if start or stop == len(path) else high - steps[::-1]
        path[start:stop] = np.where((carried > low) & (carried < high), carried, np.nan)
    return path


def _stretches(path: Array, speed: float) -> list[tuple[int, int]]:
    """The runs that were danced without a stop."""
    breaks = np.flatnonzero(np.diff(path) > 1 / speed + 0.5 * RATE) + 1
    out = []
    for start, stop in series.runs(np.isfinite(path)):
        edges = [start, *breaks[(breaks > start) & (breaks < stop)], stop]
        out += itertools.pairwise(edges)
    return out


def _telling(routine: Array, start: int, stop: int) -> Array:
    """Frames drawn in proportion to how fast the teacher moves: a held pose says nothing about time."""
    movement = np.cumsum(np.sqrt(np.nansum(routine[start:stop, :, 6:] ** 2, (1, 2))) + 1e-4)
    return start + np.searchsorted(movement, np.linspace(0, movement[-1], stop - start + 2)[1:-1])


def _speed(routine: Array, path: Array, guess: float) -> float:
    """The steady pace, from slopes over long spans so that rushing and dragging cancel."""
    slopes = []
    for start, stop in _stretches(path, guess):
        frames = _telling(routine, start, stop)
        first, last = frames[: len(frames) // 2], frames[(len(frames) + 1) // 2 :]
        slopes.append(((path[last] - path[first]) / np.maximum(last - first, 1))[last - first >= RATE // 2])
    return float(np.clip(1 / max(series.median(np.concatenate([[], *slopes]), 1 / guess), 1e-3), *_SPEEDS))


def _refine(routine: Array, take: Array, path: Array, speed: float) -> Array:
    """Slide each moment along the take to its best fit between frames, by Gauss-Newton steps."""
    path = path.copy()
    take = take.copy()
    take[..., 6:] /= speed
    slopes = series.rate_of_change(take, 1.0)
    for start, stop in _stretches(path, speed):
        own, here = routine[start:stop], path[start:stop]
        for sigma in (2.0, 0.5, 0.2, 0.2):
            misses, slope = own - series.sample(take, here), series.sample(slopes, here)
            weights = 1 / np.sqrt(dot(misses, misses) + 0.02)
            pull, grip = (np.nansum(weights * dot(slope, other), 1) for other in (misses, slope))
            here += np.clip(
                series.smooth(pull, sigma * RATE) / (series.smooth(grip, sigma * RATE) + 0.1 * grip.mean() + 0.005),
                -2,
                2,
            )
        here[:] = np.maximum.accumulate(here)
    return _within(path, len(take))


def _within(path: Array, frames: int) -> Array:
    return np.where((path > -_OVERHANG) & (path < frames - 1 + _OVERHANG), np.clip(path, 0, frames - 1), np.nan)
