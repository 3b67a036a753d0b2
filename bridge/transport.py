"""The playback's clock: where in the routine it was at any recent moment."""

from collections import deque
from dataclasses import dataclass, replace

import numpy as np

from ..core.scoring.align import MOST_LATE


@dataclass(frozen=True, eq=False)
class Run:
    """One pass through a passage, at one speed. It is scored, and recorded, as one take."""

    number: int
    start: float
    end: float
    speed: float

    @property
    def over(self) -> float:
        """The position by which even a late learner has finished."""
        return self.end + MOST_LATE * self.speed


@dataclass(frozen=True, eq=False)
class Stretch:
    """From `time` on the bridge's clock until the next stretch."""

    time: float
    position: float
    run: Run | None = None
    playing: bool = False
    cue: float = 0.0
    """The position that a count-in leads to."""

    def position_at(self, time: float) -> float:
        return self.position + ((time - self.time) * self.run.speed if self.run and self.playing else 0)


class Transport:
    """Positions are seconds into the routine; during a count-in they are before the run's start."""

    def __init__(self, limit: float | None) -> None:
        """With a `limit` it plays on to there, past the end of the passage, and the recording with it."""
        self._limit, self.runs = limit, 0
        # A frame that the sensor delayed belongs to the stretch in which it was danced.
        self._stretches = deque([Stretch(-np.inf, 0.0)], maxlen=64)
        self.passage, self.repeat, self.speed, self.count_in = (0.0, np.inf), False, 1.0, 0.0

    @property
    def current(self) -> Stretch:
        return self._stretches[-1]

    def at(self, time: float) -> Stretch:
        return next((stretch for stretch in reversed(self._stretches) if stretch.time <= time), self._stretches[0])

    def start(self, now: float, position: float | None = None) -> None:
        """From here, or else from where it was paused, in the same run."""
        current = self.current
        if position is not None or current.run is None:
            self._begin(now, current.position if position is None else position, self.count_in)
        elif not current.playing:
            cue = max(current.position, current.cue)
            self._stretches.append(Stretch(now, cue - self.count_in, current.run, True, cue))

    def pause(self, now: float) -> None:
        self._stretches.append(replace(self.current, time=now, position=self.current.position_at(now), playing=False))

    def nudge(self, now: float, seconds: float) -> None:
        """Fall in with a player that is slightly ahead, within the same run."""
        self._stretches.append(replace(self.current, time=now, position=self.current.position_at(now) + seconds))

    def stop(self, now: float, position: float) -> None:
        self._stretches.append(Stretch(now, position))

    def seek(self, now: float, position: float) -> None:
        if self.current.playing:
            self._begin(now, position, 0.0)
        else:
            self.stop(now, position)

    def set_speed(self, now: float, speed: float) -> None:
        if speed != self.speed:
            self.speed = speed
            self.seek(now, self.current.position_at(now))

    def set_passage(self, now: float, start: float, end: float, repeat: bool) -> None:
        moved, self.passage, self.repeat = (start, end) != self.passage, (start, end), repeat
        if moved and self.current.playing:
            self._begin(now, start, self.count_in)
        elif moved:
            self.stop(now, start)

    def advance(self, now: float) -> bool:
        """Stop or repeat at the end. True if it stopped."""
        current = self.current
        if not (current.run and current.playing):
            return False
        if current.position_at(now) <= (current.run.over if self.repeat or self._limit is None else self._limit):
            return False
        if self.repeat:
            self._begin(now, self.passage[0], self.count_in)
        else:
            self.stop(now, current.run.end if self._limit is None else self._limit)
        return not self.repeat

    def _begin(self, now: float, position: float, count_in: float) -> None:
        start, end = self.passage
        self.runs += 1
        run = Run(self.runs, position if start <= position < end - 0.01 else start, end, self.speed)
        self._stretches.append(Stretch(now, run.start - count_in, run, True, run.start))
