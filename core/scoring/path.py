"""The cheapest way through a table of costs, a row to each step of the routine and a column to each of the take."""

import numpy as np

from ..vec import Array

# Costs are in typical distances between unrelated moments. A row moves on by one to three columns, or stays on its
# column, but never twice running: that bounds the warp, so that a short take cannot be spread over a long routine.
_PACES = ((1, 0.0), (2, 0.35), (3, 0.9))
_STAY = 0.5
_LEAD = len(_PACES)


def cheapest_path(costs: Array, starts: Array, skips: Array, rejoin: float) -> tuple[Array, float]:
    """Viterbi. On each row the learner is dancing at some column, has stopped after one, or has yet to begin.

    Each row of `costs` is a band that begins at its column in `starts`. Not dancing a row costs its `skips`,
    and joining in again `rejoin`. Returns a column per row, -1 where they were not dancing, and the total cost.
    """
    count, width = costs.shape
    dancing, moved, stopped = np.full((3, count, width), np.inf)
    waiting = np.r_[0, np.cumsum(skips)]
    dancing[0] = moved[0] = costs[0]
    before = np.full(_LEAD + width, np.inf)
    for row, shift in enumerate(np.diff(starts).tolist(), 1):
        resting, rested = stopped[row - 1], np.minimum(stopped[row - 1], np.minimum.accumulate(dancing[row - 1]))
        if shift:
            band = np.arange(shift, shift + width)
            resting, rested = resting.take(band, mode="clip"), rested.take(band, mode="clip")
        kept = dancing[row - 1, max(shift - _LEAD, 0) :]
        before[:] = np.inf
        before[max(_LEAD - shift, 0) :][: len(kept)] = kept
        best = (resting + rejoin).clip(0, waiting[row])
        for pace, price in _PACES:
            np.minimum(best, before[_LEAD - pace : _LEAD - pace + width] + price, out=best)
        moved[row] = best + costs[row]
        shared = best[: max(width - shift, 0)]
        np.minimum(shared, moved[row - 1, shift:] + _STAY, out=shared)
        dancing[row], stopped[row] = best + costs[row], rested + skips[row]

    path = np.full(count, -1)
    is_dancing, stayed = dancing[-1].min() <= stopped[-1, -1], False
    column = int(dancing[-1].argmin()) if is_dancing else width - 1
    total = float(min(dancing[-1].min(), stopped[-1, -1]))
    for row in reversed(range(count)):
        if is_dancing:
            path[row] = starts[row] + column
        if not row:
            break
        stayed = is_dancing and not stayed and dancing[row, column] < moved[row, column]
        column += starts[row] - starts[row - 1]
        if stayed:
            continue
        last, rest = dancing[row - 1], stopped[row - 1, min(column, width - 1)]
        if is_dancing:
            steps = [
                (last[column - pace] + price, column - pace) for pace, price in _PACES if 0 <= column - pace < width
            ]
            price, came = min(steps, default=(np.inf, 0))
            if waiting[row] < min(price, rest + rejoin):
                break
            is_dancing = price <= rest + rejoin
        else:
            came = int(last[: column + 1].argmin())
            is_dancing = last[came] <= rest
        column = came if is_dancing else min(column, width - 1)
    return path, total
