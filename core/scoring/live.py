"""Scoring a stream as it is danced, with the measures that score a file, looking only backward."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from .. import series
from ..motion import SEEN, Motion
from ..routine import Routine
from ..vec import Array, dot, length, zeroed
from . import depth, faults, points, sensor
from .align import MOST_LATE
from .allowances import allow
from .joints import JUDGED
from .likeness import shapes
from .room import room_turn
from .settings import Clock, Settings
from .standard import standard_of
from .track import JUMP_FRAMES, RATE, STEADYING, Track, build_of, sole_heights, steadied, track_from, track_of

_REACH = round(MOST_LATE * RATE)
_OFFSETS = np.arange(-_REACH, _REACH + 1)
_SPAN = round(2.5 * STEADYING * RATE)
"""Frames over which a velocity is taken."""
# Where the last moments cannot tell, as in a slow passage, the learner is as late as they have been, or else on time.
_MEMORIES, _SAY = RATE * np.array([[0.3], [4.0]]), np.array([1, 0.5])
_PUNCTUAL = 0.002 * np.abs(_OFFSETS)
_TRUST = RATE // 2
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


NOTHING = Instant(np.nan, np.nan, np.full(len(JUDGED), np.nan))


def _eased(old: Array, new: Array) -> Array:
    """The backward-looking form of steadying."""
    return np.where(np.isnan(old), new, old + (new - old) / (1.5 * STEADYING * RATE))


class LiveScorer:
    """Feed it frames stamped with the seconds since the routine began to play. Its memory does not grow."""

    def __init__(self, routine: Routine, settings: Settings = _DEFAULTS) -> None:
        self._settings, self._clock = settings, settings.clock or Clock()
        self.mirrored = bool(settings.mirrored) and not routine.sides_matter
        teacher = track_of(routine.motion)
        self._teacher = teacher.mirrored() if self.mirrored else teacher
        self._standard = standard_of(routine, self._teacher, self.mirrored, settings.excluded)
        self._taught = depth.doubts_of(routine.motion, np.arange(len(teacher)), self.mirrored)
        self._unsure: Array | None = None
        self._shapes, self._build = shapes(self._teacher), build_of(routine.motion)
        # For each frame of the routine: the share earned, if the learner was moving along, and the evidence of that.
        self._earned = np.c_[np.where(self._standard.scored, 0.0, np.nan), np.zeros((len(teacher), 2))]
        self.turn = np.eye(3)
        """The matrix that brings the learner's room onto the teacher's, as far as it is known yet."""
        self._frame, self._place, self._instant = -1, -np.inf, NOTHING
        self._raw: deque[Array] = deque(maxlen=3)
        self._times: deque[float] = deque(maxlen=3)
        self._soles: deque[float] = deque(maxlen=JUMP_FRAMES + 1)
        self._recent: deque[tuple[Track, Track]] = deque(maxlen=_SPAN + 1)
        self._history: list[tuple[Track, Track, Array, Array, int, Array | None]] = []
        self._lengths = np.full((1, 8), np.nan)
        self._doubt = self._teacher_doubt = sensor.doubt_of(routine.motion, self._teacher)
        self._stride, self._size, self._unsettled = 1, 1.0, False
        self._bias = np.zeros((3, len(JUDGED), 4))
        self._readings = np.full((1, *self._bias.shape), np.nan)
        self._costs, self._drift = np.zeros((2, len(_OFFSETS))), np.zeros((len(_OFFSETS), 5, 6))
        # Until the teacher has moved enough to tell, the learner is taken to be following.
        moving = teacher.directions[:, points.MOVEMENT]
        moves = (moving[_SPAN:] - moving[:-_SPAN]) * RATE / _SPAN
        self._all_terms = _TRUST * zeroed(series.average(points.movement_terms(moves, moves)))
        self._terms, self._steps = np.zeros(2), 0
        self._held = points.held(self._teacher.without(settings.excluded).directions)

    @property
    def total(self) -> float:
        """The mean score of the routine so far. With hindsight, it gives no benefit of the doubt at the start."""
        return float(series.average(self.scores()))

    def scores(self) -> Array:
        """For each thirtieth of a second of the routine so far."""
        shares, terms = np.split(self._earned[: self._frame + 1], [1], axis=1)
        return 100 * shares[:, 0] * points.following_throughout(terms, np.isfinite(shares[:, 0]), self._held)

    def add(self, time: float, positions: Array, confidence: Array, doubt: Array | None = None) -> Instant:
        """Take one frame of `(JOINTS, 3)` positions. Frames within a thirtieth of a second share a result."""
        self._unsure = self._unsure if doubt is None else doubt[None, depth.TIPS]
        self._raw.append(np.where(confidence[:, None] >= SEEN, positions, np.nan))
        # Steadying looks one frame either way, so the frame that is scored is the one before this.
        self._times.append(time)
        middle = max(len(self._raw) - 2, 0)
        place = (self._times[middle] - self._clock.delay) * self._clock.speed * RATE
        frame = round(place)
        if not 0 <= frame < len(self._teacher):
            return NOTHING
        if place - self._place > 0.8:
            raw = np.array(self._raw)
            self._instant, earned = self._step(frame, place, steadied(raw) if len(raw) == 3 else raw[:1])
            # A slow sensor's frame stands for those between; a long silence was not seen.
            self._earned[self._frame + 1 : frame + 1, 0] = np.nan
            self._earned[max(self._frame + 1, frame - RATE // 4) : frame + 1] = earned
            self._frame, self._place = frame, place
        return self._instant

    def _step(self, frame: int, place: float, body: Array) -> tuple[Instant, tuple[float, ...]]:
        self.settle()
        settings = self._settings
        self._soles.append(float(sole_heights(body, self._size)[0]))
        jump = self._soles[-1] - np.fmin.reduce(self._soles)
        own = track_from(body, self._size, np.array([jump]))
        able = own.without(settings.excluded)
        late = self._lateness(frame, able)
        matched = min(max(frame - late, 0), len(self._teacher) - 1)
        teacher = self._teacher.between(matched)
        if not self._standard.scored[round(matched)]:
            return NOTHING, (np.nan, 0, 0)
        self._calibrate(teacher, able, body, round(matched))
        teacher, learner = allow(teacher, own.turned(self.turn), settings)

        readings = self._corrections(teacher, learner, [round(matched)], self._unsure) - self._bias
        self._readings = np.where(np.abs(readings) > faults.UNMISTAKABLE, readings, _eased(self._readings, readings))
        weights = self._standard.weights[round(matched)]
        errors = np.where(
            weights > 0, length(sensor.beyond_doubt(faults.kindest(self._readings), self._doubt))[0], np.nan
        )

        able = learner.without(settings.excluded)
        self._recent.append((teacher, able))
        teacher_before, learner_before = self._recent[0]
        pace = RATE / max(len(self._recent) - 1, 1)
        shown = pace * (teacher.directions - teacher_before.directions).take(points.MOVEMENT, 1)
        terms = points.movement_terms(
            depth.showing(shown, *self._doubts([round(matched)], self._unsure))[0],
            pace * (able.directions - learner_before.directions)[0].take(points.MOVEMENT, 0),
        )
        self._terms += (terms - self._terms) / (points.FOLLOWING * RATE)
        self._all_terms += terms
        travel = points.travel_share(
            pace * (teacher.places - teacher_before.places)[0],
            pace * (able.places - learner_before.places)[0],
        )
        seconds = (1 - self._held) * (place - frame + late) / RATE / self._clock.speed
        leniency = settings.leniency * self._standard.tolerance[round(matched)]
        share = points.instant_share(
            points.pose_share(errors, weights, leniency),
            points.timing_share(np.array(seconds), leniency),
            travel,
            self._standard.activity[round(matched)],
        )
        following = points.following_share(self._terms, self._all_terms / (self._steps + _TRUST), self._held)
        return Instant(100 * float(share * following), seconds, errors), (float(share), *terms)

    def _corrections(self, teacher: Track, learner: Track, frames: list[int], unsure: Array | None) -> Array:
        return faults.corrections(*depth.excuse(teacher, learner, *self._doubts(frames, unsure)))

    def _doubts(self, frames: list[int], unsure: Array | None) -> tuple[Array | None, Array | None]:
        return None if self._taught is None else self._taught[frames], None if unsure is None else unsure @ self.turn.T

    def _lateness(self, frame: int, learner: Track) -> float:
        """Frames behind the teacher: the shift at which the last half second or so has fitted best."""
        misses = self._shapes.take(frame - _OFFSETS, axis=0, mode="clip") - shapes(learner)
        # A steady fault drifts out of the comparison, so that it cannot pass for lateness.
        self._drift += (zeroed(misses) - self._drift) / RATE
        misses = misses - 0.5 * self._drift
        self._costs += (zeroed(np.sqrt(dot(misses, misses) + 0.01)).sum(1) - self._costs) / _MEMORIES
        costs = _SAY @ self._costs + _PUNCTUAL
        best = min(max(int(costs.argmin()), 1), len(costs) - 2)
        before, at, after = costs[best - 1 : best + 2]
        return float(_OFFSETS[best] + min(max((before - after) / max(2 * (before - 2 * at + after), 1e-9), -1), 1))

    def _calibrate(self, teacher: Track, learner: Track, body: Array, frame: int) -> None:
        """Keep an even sample of the take so far, and settle the room and the build from it, ever more rarely."""
        self._lengths = _eased(self._lengths, sensor.limb_lengths(body))
        if self._steps % self._stride == 0:
            self._history.append((teacher, learner, body, self._lengths, frame, self._unsure))
            if len(self._history) == _KEPT:
                self._history, self._stride = self._history[::2], 2 * self._stride
        self._steps += 1
        self._unsettled = not (self._steps & (self._steps - 1) and self._steps % (4 * RATE))
        if self._steps == 1:
            self.settle()

    def settle(self) -> None:
        """Do now, between frames, the occasional slow work that would otherwise hold up the next."""
        if not self._unsettled:
            return
        self._unsettled = False
        teachers, learners, bodies, lengths, frames, doubts = zip(*self._history)
        unsure = None if any(doubt is None for doubt in doubts) else np.concatenate(doubts)
        own = sensor.wander(np.concatenate(lengths)) if self._unsure is None else sensor.ONE_CAMERA
        self._doubt = np.hypot(self._teacher_doubt, own)
        seen = Motion.of(np.arange(len(bodies)), np.concatenate(bodies))
        size = float(np.nan_to_num(seen.size(), nan=1.0))
        # Heights and places already noted were in the old size.
        if abs(size / self._size - 1) > 0.03:
            self._size = size
            self._soles.clear()
            self._recent.clear()
        pair = Track.join(teachers), Track.join(learners)
        before, self.turn = self.turn, room_turn(*pair)
        for i, (shown, danced) in enumerate(list(self._recent)):
            self._recent[i] = shown, danced.turned(self.turn @ before.T)
        readings = self._corrections(*allow(pair[0], pair[1].turned(self.turn), self._settings), list(frames), unsure)
        self._bias = faults.skeleton_bias(readings, self._build, build_of(seen))
