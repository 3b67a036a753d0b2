"""Which of a routine's moves a learner is dancing, from the teacher's one demonstration. It needs no PyTorch."""

from collections import deque
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from ..core import skeleton as sk
from ..core.motion import SEEN, Motion
from ..core.routine import Routine
from ..core.vec import Array
from . import encoder, poses, windows
from .clips import even
from .recogniser import softmax
from .repertoire import ALIKE, OTHER_SIDE, PLAINLY_ALIKE, Repertoire, carried, embedded_along, needed_along
from .spans import spans

_DOUBT = 0.05
_SHORTEST = 0.45


@dataclass(frozen=True)
class Reading:
    """Of one window."""

    label: str | None
    move: int | None
    """Its index in the routine's passages; None for no move."""
    position: float
    """Seconds into the routine that the window matches best."""
    confidence: float
    """0 to 1, that the label is right, even if that is None."""
    resemblance: float
    """0 to 1, to the teacher at that position."""


@dataclass(frozen=True)
class Sighted:
    start: float
    """In the motion's own seconds, as is the end."""
    end: float
    move: int
    label: str
    confidence: float
    resemblance: float


class _Reader:
    """Turns the evidence for each place in a routine into a move."""

    def __init__(self, routine: Routine, weights: dict[str, Array] | None, trailing: bool) -> None:
        self.weights, self._trailing = weights or encoder.shipped(), trailing
        self._body, self._has_legs = even(routine.motion), _shows_legs(routine.motion)
        self._passages, self._repertoires = routine.passages(), dict[bool, Repertoire]()
        self._times = windows.times_of(self._body)
        self._moves = np.full(len(self._times), -1)
        for index, move in enumerate(self._passages):
            self._moves[(self._times >= move.start - 1e-6) & (self._times <= move.end + 1e-6)] = index
        # A move that comes twice is no cause for doubt. The last name stands for the gaps between moves.
        names = {name: i for i, name in enumerate(dict.fromkeys(move.name for move in self._passages))}
        self._names = np.array([*(names[move.name] for move in self._passages), len(names)])[self._moves]
        self._count = len(names) + 1

    def legs(self, motion: Motion) -> bool:
        return self._has_legs and _shows_legs(motion)

    def repertoire(self, legs: bool) -> Repertoire:
        if legs not in self._repertoires:
            self._repertoires[legs] = Repertoire.of(windows.prepared(self._body, legs), self.weights, self._trailing)
        return self._repertoires[legs]

    def read(self, evidence: Array, mirrored: bool, needed: float, last: Reading | None) -> Reading:
        best = evidence.max(1)
        side = evidence[int(mirrored) ^ int(best[int(not mirrored)] - best[int(mirrored)] > OTHER_SIDE)]
        place, by_name = int(side.argmax()), np.full(self._count, -1.0)
        np.maximum.at(by_name, self._names, side)
        by_name[-1] = max(by_name[-1], needed, PLAINLY_ALIKE if last is None or last.move is None else ALIKE)
        chances, move = softmax(by_name / _DOUBT), int(self._moves[place])
        position, resemblance = float(self._times[place]), float(np.clip(side[place], 0, 1))
        if move < 0 or by_name[-1] > side[place]:
            return Reading(None, None, position, float(chances[-1]), resemblance)
        return Reading(self._passages[move].name, move, position, float(chances[self._names[place]]), resemblance)


def _shows_legs(motion: Motion) -> bool:
    return bool((motion.confidence[:, sk.KNEES].max(1) >= SEEN).mean() > 0.2)


def _in_view(motion: Motion) -> Array:
    return poses.seen(motion)[:, np.r_[poses.ARMS, poses.LEGS]].sum(1) >= 2


def _for_certain(motion: Motion, points: Array, legs: bool) -> Array:
    """The prepared body without the tracker's guesses, which wander so much that they would pass for dancing."""
    guessed = (motion.confidence > 0) & (motion.confidence < SEEN)
    return windows.prepared(even(replace(motion, positions=motion.seen)), legs) if guessed.any() else points


class Follower:
    """Live: `see` each frame, and `read` once a hop."""

    def __init__(self, routine: Routine, mirrored: bool = False, weights: dict[str, Array] | None = None) -> None:
        self._reader, self._mirrored = _Reader(routine, weights, trailing=True), mirrored
        self._reader.repertoire(self._reader.legs(routine.motion))
        self._frames: deque[Motion] = deque()
        self._evidence: Array | None = None
        self._last: Reading | None = None

    def see(self, frame: Motion) -> None:
        if self._frames and not 0 < frame.times[0] - self._frames[-1].times[0] < windows.SECONDS:
            self._frames.clear()
            self._evidence = self._last = None
        self._frames.append(frame)
        while len(self._frames) > 1 and self._frames[1].times[0] <= frame.times[0] - windows.SECONDS:
            self._frames.popleft()

    def read(self) -> Reading:
        """Of the last second. At least one frame must have been seen."""
        parts = ([frame.times, frame.positions, frame.confidence] for frame in self._frames)
        times, positions, confidence = map(np.concatenate, zip(*parts))
        motion, reader = Motion(times, positions, confidence), self._reader
        points = windows.prepared(even(motion), legs := reader.legs(motion))
        window = windows.cut(points, np.array([motion.duration]), trailing=True)
        close = reader.repertoire(legs).closeness(windows.embedded(window, reader.weights))[0]
        self._evidence = evidence = close if self._evidence is None else carried(self._evidence, close)
        sure = windows.cut(_for_certain(motion, points, legs), np.array([motion.duration]), trailing=True)
        unseen = motion.duration < windows.SECONDS / 2 or not _in_view(motion)[-3:].any()
        needed = windows.NEVER if unseen else float(windows.needed(sure)[0])
        self._last = reading = reader.read(evidence, self._mirrored, needed, self._last)
        return reading


def readings(routine: Routine, motion: Motion, weights: dict[str, Array] | None = None) -> tuple[Array, list[Reading]]:
    """A whole recording's times, a hop apart, and what is danced at each. It may be in mirror image."""
    reader = _Reader(routine, weights, trailing=False)
    points = windows.prepared(even(motion), legs := reader.legs(motion))
    learner, times = embedded_along(points, reader.weights, False), motion.times[0] + windows.times_of(points)
    needed = needed_along(_for_certain(motion, points, legs))
    # Nothing is danced while nobody is seen, however the gap was bridged.
    seen = np.r_[-np.inf, motion.times[_in_view(motion)], np.inf]
    after = np.searchsorted(seen, times)
    needed[np.minimum(seen[after] - times, times - seen[after - 1]) > 0.25] = windows.NEVER
    either, totals = ([], []), np.zeros(2)
    for evidence, least in zip(chain.from_iterable(reader.repertoire(legs).evidence(learner)), needed):
        totals += evidence.max(1) * (least < windows.NEVER)
        for side, found in enumerate(either):
            found.append(reader.read(evidence, bool(side), least, found[-1] if found else None))
    return times, either[int(totals[1] > 1.01 * totals[0])]


def recognise_moves(routine: Routine, motion: Motion) -> list[Sighted]:
    """The stretches of a motion in which one of the routine's moves is danced, in order of time."""
    times, found = readings(routine, motion)
    moves, sighted = np.array([-1 if reading.move is None else reading.move for reading in found]), []
    for start, end, move, own in spans(times, moves, _SHORTEST, float(motion.times[-1])):
        confidence, resemblance = np.mean([(found[i].confidence, found[i].resemblance) for i in own], 0).tolist()
        sighted.append(Sighted(start, end, move, routine.passages()[move].name, confidence, resemblance))
    return sighted
