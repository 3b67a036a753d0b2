"""Measuring delays by clapping: first to clicks that are heard, then to a beat that is seen.

Claps to the seen beat are late by the sensor's delay; those to the clicks by the speakers' as well.
"""

import numpy as np

from . import series
from . import skeleton as sk
from .motion import Motion
from .vec import Array, length

PERIOD = 0.8
HEARD = 3 + PERIOD * np.arange(9)
# Off the first beat by half, so that a learner who merely keeps going is found out.
SEEN = HEARD[-1] + PERIOD * (2.5 + np.arange(9))
SECONDS = float(SEEN[-1] + PERIOD)

_FINDING_THE_BEAT = 3
_EARLIEST = 0.15


class Calibrator:
    """Watches a learner clap, and keeps the outcome of the last time."""

    def __init__(self) -> None:
        self.began: float | None = None
        self.count, self.succeeded, self.sensor, self.sound = 0, False, 0.0, 0.0
        self._gaps: list[tuple[float, float]] = []

    def begin(self, now: float) -> None:
        self.began, self._gaps = now, []

    def see(self, body: Motion) -> None:
        if self.began is not None:
            self._gaps.append((body.times[0] - self.began, float(length(sk.across(body.positions[0], sk.WRISTS)))))

    def advance(self, now: float) -> None:
        if self.began is not None and now - self.began > SECONDS:
            sensor, sound = _delays(*np.reshape(self._gaps, (-1, 2)).T)
            self.began, self.count, self.succeeded = None, self.count + 1, sensor >= 0
            if self.succeeded:
                self.sensor, self.sound = sensor, sound


def _delays(times: Array, gaps: Array) -> tuple[float, float]:
    """Seconds for the sensor and for the sound, from the distance between the hands; NaN if no claps were seen."""
    heard, seen = _lateness(times, gaps, HEARD), _lateness(times, gaps, SEEN)
    if np.isnan(heard + seen):
        return float(np.maximum(np.fmin(heard, seen), 0)), 0.0
    sensor = max(min(seen, heard), 0.0)
    return sensor, max(heard - sensor, 0.0)


def _lateness(times: Array, gaps: Array, beats: Array) -> float:
    found = []
    for beat in beats[_FINDING_THE_BEAT:]:
        inside = np.isfinite(gaps) & (np.abs(times - beat + _EARLIEST - PERIOD / 2) < PERIOD / 2)
        when, apart = times[inside], gaps[inside]
        if len(when) < 5 or np.ptp(apart) < 0.15:
            continue
        # Hands may rest together, so a clap is where they come together: the end of the steepest fall.
        steepest = int((np.diff(apart) / np.diff(when)).argmin())
        closed = apart.min() + 0.1 * np.ptp(apart)
        for after in steepest + 1 + np.flatnonzero(apart[steepest + 1 :] <= closed)[:1]:
            speed = (apart[after - 1] - apart[after]) / (when[after] - when[after - 1])
            found.append(when[after - 1] + min((apart[after - 1] - apart.min()) / max(speed, 1e-6), 0.1) - beat)
    late = series.median(np.array(found))
    return late if (np.abs(np.array(found) - late) < 0.07).sum() >= 4 else np.nan
