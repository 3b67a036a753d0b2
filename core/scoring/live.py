"""Scoring a stream as it is danced, with the measures that score a file, looking only backward."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from .. import series
from ..motion import SEEN, Motion
from ..routine import Routine
from ..vec import Array, dot, length
from . import faults, points
from .align import MOST_LATE
from .joints import JUDGED
from .likeness import shapes
from .room import room_turn
from .scorer import STEADYING, seated
from .settings import Clock, Settings
from .standard import standard_of
from .track import JUMP_FRAMES, RATE, Track, build_of, sole_heights, steadied, track_from, track_of

_REACH = round(MOST_LATE * RATE)
_OFFSETS = np.arange(-_REACH, _REACH + 1)
_SPAN = round(2.5 * STEADYING * RATE)
"""Frames over which a velocity is taken."""
_KEPT = 128
_DEFAULTS = Settings()


@dataclass(frozen=True, eq=False)
class Instant:
    """NaN is not seen, or not scored."""

    score: float
    late: float
    """Seconds; early is negative."""
    errors: Array
    """`(JUDGED,)` degrees."""


_NOTHING = Instant(np.nan, np.nan, np.full(len(JUDGED), np.nan))


class LiveScorer:
    """Feed it frames stamped with the seconds since the routine began to play. Its memory does not grow."""

    def __init__(self, routine: Routine, settings: Settings = _DEFAULTS) -> None:
        self._settings, self._clock = settings, settings.clock or Clock()
        self.mirrored = bool(settings.mirrored) and not routine.sides_matter
        teacher = track_of(routine.motion)
        self._teacher = teacher.mirrored() if self.mirrored else teacher
        self._standard = standard_of(routine, self._teacher, self.mirrored, settings.excluded)
        self._shapes, self._build = shapes(self._teacher), build_of(routine.motion)
        self._scores = np.where(self._standard.scored, 0.0, np.nan)
        self.turn = np.eye(3)
        """The matrix that brings the learner's room onto the teacher's, as far as it is known yet."""
        self._frame, self._instant = -1, _NOTHING
        self._raw: deque[Array] = deque(maxlen=3)
        self._times: deque[float] = deque(maxlen=3)
        self._soles: deque[float] = deque(maxlen=JUMP_FRAMES + 1)
        self._recent: deque[tuple[Track, Track]] = deque(maxlen=_SPAN + 1)
        self._history: list[tuple[Track, Track, Array]] = []
        self._stride, self._size = 1, 1.0
        self._bias = np.zeros((3, len(JUDGED), 4))
        self._readings = np.full((1, *self._bias.shape), np.nan)
        self._costs, self._drift = np.zeros(len(_OFFSETS)), np.zeros((len(_OFFSETS), 5, 6))
        self._terms, self._all_terms, self._steps = np.zeros(2), np.zeros(2), 0

    @property
    def total(self) -> float:
        """The mean score of the routine so far; what was skipped counts as nothing."""
        return float(series.average(self._scores[: self._frame + 1]))

    def add(self, time: float, positions: Array, confidence: Array) -> Instant:
        """Take one frame of `(JOINTS, 3)` positions. Frames within a thirtieth of a second share a result."""
        self._raw.append(np.where(confidence[:, None] >= SEEN, positions, np.nan))
        # Steadying looks one frame either way, so the frame that is scored is the one before this.
        self._times.append(time)
        middle = max(len(self._raw) - 2, 0)
        place = (self._times[middle] - self._clock.delay) * self._clock.speed * RATE
        frame = round(place)
        if not 0 <= frame < len(self._teacher):
            return _NOTHING
        if frame > self._frame:
            raw = np.array(self._raw)
            self._instant = self._step(frame, place, steadied(raw) if len(raw) == 3 else raw[:1])
            # A slow sensor's frame stands for those between; a long silence was not seen.
            self._scores[self._frame + 1 : frame + 1] = np.nan
            self._scores[max(self._frame + 1, frame - RATE // 4) : frame + 1] = self._instant.score
            self._frame = frame
        return self._instant

    def _step(self, frame: int, place: float, body: Array) -> Instant:
        settings = self._settings
        self._soles.append(float(sole_heights(body, self._size)[0]))
        jump = np.nan if seated(settings) else self._soles[-1] - np.fmin.reduce(self._soles)
        own = track_from(body, self._size, np.array([jump]))
        able = own.without(settings.excluded)
        late = self._lateness(frame, able)
        matched = min(max(frame - late, 0), len(self._teacher) - 1)
        teacher = self._teacher.at(np.array([matched]))
        if not self._standard.scored[round(matched)]:
            return _NOTHING
        self._calibrate(teacher, able, body)
        learner = own.turned(self.turn)

        readings = faults.corrections(teacher, learner, settings.limits) - self._bias
        steady = self._readings + (readings - self._readings) / (1.5 * STEADYING * RATE)
        self._readings = np.where(np.isnan(steady) | (np.abs(readings) > faults.UNMISTAKABLE), readings, steady)
        weights = self._standard.weights[round(matched)]
        errors = np.where(weights > 0, length(faults.kindest(self._readings))[0], np.nan)

        self._recent.append((teacher, able))
        teacher_before, learner_before = self._recent[0]
        pace = RATE / max(len(self._recent) - 1, 1)
        terms = points.movement_terms(
            pace * (teacher.directions - teacher_before.directions)[0, points.MOVEMENT],
            pace * (able.directions - learner_before.directions)[0, points.MOVEMENT] @ self.turn.T,
        )
        self._terms += (terms - self._terms) / (0.6 * RATE)
        self._all_terms += terms
        travel = points.travel_share(
            pace * (teacher.places - teacher_before.places)[0],
            pace * (able.places - learner_before.places)[0] @ self.turn.T,
        )
        seconds = (place - frame + late) / RATE / self._clock.speed
        share = points.instant_share(
            points.pose_share(errors, weights, settings.leniency),
            points.timing_share(np.array(seconds), settings.leniency),
            points.following_share(self._terms, self._all_terms / self._steps),
            np.array(1.0) if seated(settings) else travel,
        )
        return Instant(100 * float(share), seconds, errors)

    def _lateness(self, frame: int, learner: Track) -> float:
        """Frames behind the teacher: the shift at which the last half second or so has fitted best."""
        misses = self._shapes.take(frame - _OFFSETS, axis=0, mode="clip") - shapes(learner)
        # A steady fault drifts out of the comparison, so that it cannot pass for lateness.
        self._drift += (np.nan_to_num(misses) - self._drift) / RATE
        misses = misses - 0.5 * self._drift
        self._costs += (np.nansum(np.sqrt(dot(misses, misses) + 0.01), 1) - self._costs) / (0.3 * RATE)
        costs = self._costs + 0.002 * np.abs(_OFFSETS)
        best = min(max(int(costs.argmin()), 1), len(costs) - 2)
        before, at, after = costs[best - 1 : best + 2]
        return float(_OFFSETS[best] + min(max((before - after) / max(2 * (before - 2 * at + after), 1e-9), -1), 1))

    def _calibrate(self, teacher: Track, learner: Track, body: Array) -> None:
        """Keep an even sample of the take so far, and settle the room and the build from it, ever more rarely."""
        if self._steps % self._stride == 0:
            self._history.append((teacher, learner, body))
            if len(self._history) == _KEPT:
                self._history, self._stride = self._history[::2], 2 * self._stride
        self._steps += 1
        if self._steps & (self._steps - 1) and self._steps % (4 * RATE):
            return
        teachers, learners, bodies = zip(*self._history)
        seen = Motion.of(np.arange(len(bodies)), np.concatenate(bodies))
        size = float(np.nan_to_num(seen.size(), nan=1.0))
        # Heights and places already noted were in the old size.
        if abs(size / self._size - 1) > 0.03:
            self._size = size
            self._soles.clear()
            self._recent.clear()
        pair = Track.join(teachers), Track.join(learners)
        self.turn = room_turn(*pair)
        readings = faults.corrections(pair[0], pair[1].turned(self.turn), self._settings.limits)
        self._bias = faults.skeleton_bias(readings, self._build, build_of(seen))
