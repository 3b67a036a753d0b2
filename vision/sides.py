"""Undoing a pose model's exchanges of left and right, which it makes for some frames at a time."""

from dataclasses import replace

import numpy as np

from ..core import series
from ..core import skeleton as sk
from ..core.vec import Array, length, zeroed
from .keypoints import Sightings
from .rays import heights_of

_ALL = np.arange(len(sk.JOINTS))
_LEGS = np.where(np.isin(_ALL, np.r_[sk.KNEES, sk.ANKLES, sk.TOES, sk.HEELS]), sk.OPPOSITE, _ALL)
_READINGS = np.array([_ALL, _LEGS, sk.OPPOSITE, sk.OPPOSITE[_LEGS]])
_COMPARED = _READINGS[:, np.r_[sk.UPPER, sk.MIDDLE, sk.LOWER]]
_CONTRADICTION = np.array([0, 0.12, 0.3, 0.3])
"""What it costs each second to overrule the model, against a jump of all the joints by the body's height."""
_CHANGE = 0.005 * (1 - np.eye(len(_READINGS)))


class Sides:
    """Viterbi's search for the readings that jump least."""

    def __init__(self) -> None:
        self._totals, self._last, self._time = np.zeros(len(_READINGS)), np.array(np.nan), -np.inf

    def step(self, time: float, pixels: Array) -> tuple[int, Array]:
        """The best reading of this frame so far, and for each reading the one before that leads to it."""
        ways, passed = pixels[_COMPARED], min(time - self._time, 1)
        jumps = zeroed(series.average(length(ways[:, None] - self._last), 2) / heights_of(pixels)) * (passed < 0.25)
        costs = self._totals + jumps + _CHANGE
        self._totals, self._last, self._time = costs.min(1) + passed * _CONTRADICTION, ways, time
        return int(self._totals.argmin()), costs.argmin(1)


def unswapped(seen: Sightings) -> Sightings:
    """A whole recording, with hindsight."""
    sides = Sides()
    steps = [sides.step(time, pixels) for time, pixels in zip(seen.times, seen.pixels)]
    readings = np.full(len(seen), steps[-1][0])
    for frame in range(len(seen) - 1, 0, -1):
        readings[frame - 1] = steps[frame][1][readings[frame]]
    return read_as(seen, readings)


def read_as(seen: Sightings, readings: Array) -> Sightings:
    if not readings.any():
        return seen
    at = np.arange(len(seen))[:, None], _READINGS[readings]
    # A model that took a back for a front had every depth the wrong way round.
    depth = np.where(readings[:, None, None] >= 2, (1, 1, -1), 1)
    guesses = None if seen.guesses is None else seen.guesses[at] * depth
    return replace(seen, pixels=seen.pixels[at], trust=seen.trust[at], guesses=guesses)
