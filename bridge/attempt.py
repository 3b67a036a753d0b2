"""One run as the learner dances it: recorded, scored at each instant, and summed up at the end."""

from concurrent.futures import Executor, Future
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..core import series
from ..core.files import MAX_FILE_BYTES
from ..core.formats import take_file
from ..core.motion import MAX_SECONDS, Motion
from ..core.routine import Routine
from ..core.scoring import Clock, Instant, LiveScorer, Score, Settings, score
from ..core.scoring.live import NOTHING
from ..core.scoring.points import grade
from ..core.scoring.scorer import LEAST_SEEN
from ..core.scoring.track import RATE
from ..core.take import Playback, matched
from ..core.vec import zeroed
from .recorder import Recorder
from .transport import Run


class Attempt:
    def __init__(self, run: Run, routine: Routine | None, settings: Settings, path: Path | None, learner: str) -> None:
        self.run, self.position, self._routine = run, -np.inf, routine
        self.result: Future[Score] | None = None
        playback = routine and Playback.of(routine, run.start, run.end, run.speed, settings)
        self._header, self._last = take_file.header(playback, learner), -np.inf
        self.recorder = path and Recorder(path, self._header)
        self._records, self._size = bytearray(), 0
        edges = np.array([(move.start, move.end) for move in routine.passages()] if routine else [])
        self._spans = np.rint((edges.clip(run.start, run.end) - run.start) * RATE).astype(int)
        self._scorer = routine and LiveScorer(
            routine.excerpt(run.start, run.end), replace(settings, clock=Clock(speed=run.speed))
        )

    @property
    def facing(self) -> float:
        """Degrees that turn the learner to face as the teacher does."""
        turn = self._scorer.turn if self._scorer else np.eye(3)
        return float(np.degrees(np.arctan2(turn[1, 0] - turn[0, 1], turn[0, 0] + turn[1, 1])))

    @property
    def final(self) -> Score | None:
        return self.result.result() if self.result and self.result.done() else None

    @property
    def full(self) -> bool:
        """Whether the take is nearing the longest or largest that can be read."""
        return self._last > 0.9 * MAX_SECONDS or self._size > 0.9 * MAX_FILE_BYTES

    def add(self, position: float, measured: Motion, shown: Motion) -> Instant:
        time = (position - self.run.start) / self.run.speed
        # The count-in after a pause goes over ground that is covered.
        if time <= self._last:
            return NOTHING
        self._last, record = time, take_file.record(time, shown, measured)
        self._size += len(record)
        if self.recorder:
            self.recorder.append(record)
        if self._scorer is None or position > self.run.over:
            return NOTHING
        self._records += record
        doubt = None if measured.doubt is None else measured.doubt[0]
        return self._scorer.add(time, measured.positions[0], measured.confidence[0], doubt)

    def settle(self) -> None:
        if self._scorer:
            self._scorer.settle()

    def conclude(self, worker: Executor) -> None:
        """Score the take as a file of it would be scored, which takes too long to do between frames."""
        if self.result is None and self._routine and self._records:
            routine, data = self._routine, self._header + self._records
            self.result = worker.submit(lambda: score(*matched(routine, take_file.decode(data, ""), Settings())))

    def standing(self) -> tuple[float, tuple[str, ...]]:
        """The total so far, and for each move of the whole routine its grade, or "" until it has been danced."""
        if self._routine is None or self._scorer is None:
            return np.nan, ()
        if final := self.final:
            scores, total = final.timeline.scores, np.nan if final.total is None else final.total
        else:
            scores = self._scorer.scores()
            total = float(series.average(scores))
        (first, last), before = self._spans.T, np.cumsum(np.r_[[(0, 0)], np.c_[zeroed(scores), scores == scores]], 0)
        points, seen = (before.take(last, 0, mode="clip") - before.take(first, 0, mode="clip")).T
        graded = (last <= len(scores)) & (last - first > RATE / 5) & (seen > LEAST_SEEN * (last - first))
        means = (points / np.maximum(seen, 1)).tolist()
        return total, tuple((has_grade and grade(mean)) or "" for mean, has_grade in zip(means, graded.tolist()))
