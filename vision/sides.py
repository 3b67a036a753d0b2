"""Undoing a pose model's exchanges of left and right, which it makes for some frames at a time."""

from dataclasses import replace

import numpy as np

from ..core import series
from ..core import skeleton as sk
from ..core.vec import Array, length, zeroed
from .keypoints import BODY, Sightings
from .rays import heights_of

_ALL = np.arange(len(sk.JOINTS))
_LEGS = np.where(np.isin(_ALL, np.r_[sk.KNEES, sk.ANKLES, sk.TOES, sk.HEELS]), sk.OPPOSITE, _ALL)
_READINGS = np.array([_ALL, _LEGS, sk.OPPOSITE, sk.OPPOSITE[_LEGS]])
_COMPARED = _READINGS[:, BODY]
_CONTRADICTION = np.array([0, 0.12, 0.3, 0.3])
"""What it costs each second to overrule the model, against a jump of all the joints by the body's height."""
_CHANGE = 0.005 * (1 - np.eye(len(_READINGS)))
_CHUNK = 2048


class Sides:
    """Viterbi's search for the readings that jump least."""

    def __init__(self) -> None:
        self._totals, self._time = np.zeros(len(_READINGS)), -np.inf
        self._last = np.full((1, *_COMPARED.shape, 2), np.nan)

    def follow(self, seen: Sightings) -> tuple[int, Array]:
        """The best reading of the last frame; and for each reading of each frame, the one before that leads to it."""
        ways = np.concatenate([self._last, seen.pixels[:, _COMPARED]])
        passed = np.minimum(np.diff(seen.times, prepend=self._time), 1)[:, None, None]
        jumps = series.average(length(ways[1:, :, None] - ways[:-1, None]), 3) / heights_of(seen.pixels)[:, None, None]
        costs = zeroed(jumps) * (passed < 0.25) + _CHANGE + passed * _CONTRADICTION[:, None]
        for cost in costs:
            cost += self._totals
            self._totals = cost.min(1)
        self._last, self._time = ways[-1:], seen.times[-1]
        return int(self._totals.argmin()), costs.argmin(2)


def unswapped(seen: Sightings) -> Sightings:
    """A whole recording, with hindsight."""
    sides = Sides()
    best, back = zip(*(sides.follow(seen[start : start + _CHUNK]) for start in range(0, len(seen), _CHUNK)))
    return read_as(seen, traced(np.concatenate(back), best[-1]))


def traced(back: Array, last: int) -> Array:
    """The path that ends in this state, given for each state of each frame the one before it."""
    path = [last]
    for frame in range(len(back) - 1, 0, -1):
        path.append(back.item(frame, path[-1]))
    return np.array(path[::-1])


def read_as(seen: Sightings, readings: Array) -> Sightings:
    if not readings.any():
        return seen
    at = np.arange(len(seen))[:, None], _READINGS[readings]
    clarity = None if seen.clarity is None else seen.clarity[at]
    return replace(seen, pixels=seen.pixels[at], trust=seen.trust[at], clarity=clarity)
