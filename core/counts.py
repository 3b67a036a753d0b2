"""The counts of a routine, through its changes of tempo."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from .vec import Array

_FAR = 1e5


@dataclass(frozen=True)
class Counts:
    """Beats are numbered from 0 at the first count 1. Those before it, the pickup, end a bar of their own."""

    tempo: float
    """Counts per minute."""
    first: float = 0.0
    """Seconds at which the first count 1 falls."""
    bar: int = 8
    changes: tuple[tuple[float, float], ...] = ()
    """Seconds, and the tempo from then on."""

    @cached_property
    def _knots(self) -> tuple[Array, Array]:
        times, tempos = np.array([(-_FAR, self.tempo), *sorted(self.changes), (_FAR, 0)]).T
        beats = np.r_[0, np.cumsum(np.diff(times) * tempos[:-1] / 60)]
        return times, beats - np.interp(self.first, times, beats)

    def beat_at(self, time: ArrayLike) -> Array:
        times, beats = self._knots
        return np.interp(np.asarray(time), times, beats)

    def time_of(self, beat: ArrayLike) -> Array:
        times, beats = self._knots
        return np.interp(np.asarray(beat), beats, times)

    def count_at(self, time: float) -> int:
        """1 to `bar`."""
        return int(np.floor(self.beat_at(time) + 1e-6)) % self.bar + 1

    def seconds_at(self, time: float) -> float:
        """The length of a count at this moment."""
        return float(self.time_of(self.beat_at(time) + 1e-3) - time) * 1e3

    def beats_within(self, start: float, end: float) -> Array:
        """From `start` up to, and not including, `end`."""
        first, last = self.beat_at([start, end]) - 1e-3
        return np.arange(np.ceil(first), last)

    def nearest(self, time: ArrayLike) -> Array:
        return self.time_of(np.rint(self.beat_at(time)))
