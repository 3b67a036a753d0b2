"""A recording in the learner's place. It follows the playback, so it pauses, loops and slows with the teacher."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...core import series
from ...core import skeleton as sk
from ...core.orient import rotations_of
from ...core.routine import Routine
from ...core.take import Take
from ..transport import Stretch
from .base import Sighting, Source


class Replay(Source):
    live = False

    def __init__(self, recording: Routine) -> None:
        super().__init__()
        motion = recording.motion
        if isinstance(recording, Take):
            motion = recording.on_routine_clock()
        lengths = sk.bone_lengths(motion.positions[series.spread(len(motion), 300)])[:, np.r_[sk.MIDDLE, sk.LOWER]]
        # Bones that change length are a sensor's raw output; any other motion has been cleaned already.
        self.jitter = 0.01 if series.median(np.abs(lengths - series.medians(lengths)), 0.0) > 0.001 else 0.0
        # With the whole file at hand, twists can be steadied in a way that single frames do not allow.
        self._motion = motion if self.jitter else replace(motion, rotations=rotations_of(motion))
        self.name, self.duration = f"a replay of {recording.name}", max(float(motion.times[-1]), 0.0)
        self._playback: Stretch | None = None
        self._next = 0

    def read(self, now: float, playback: Stretch) -> Iterator[Sighting]:
        if playback is not self._playback:
            # Within a run, a pause or a nudge neither repeats a frame nor drops one.
            if self._playback is None or playback.run is not self._playback.run:
                self._next = int(np.searchsorted(self._motion.times, playback.position - 1e-6))
            self._playback = playback
        while (due := self.due()) <= now:
            self._next += 1
            yield Sighting(due, {0: self._motion[self._next - 1 : self._next]})

    def due(self) -> float:
        playback = self._playback
        if not (playback and playback.run and playback.playing and self._next < len(self._motion)):
            return np.inf
        return playback.time + max(self._motion.times[self._next] - playback.position, 0) / playback.run.speed
