"""Which of a routine's moves a learner is dancing, from the teacher's one demonstration. It needs no PyTorch."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import exp

import numpy as np

from ..core import skeleton as sk
from ..core.motion import SEEN, Motion
from ..core.routine import Routine
from ..core.vec import Array
from . import encoder, poses, windows
from .clips import even
from .repertoire import ALIKE, DOUBT, PLAINLY_ALIKE, Repertoire, best_of_each, carried, odds_of, on_side
from .spans import spans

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
    """Turns the evidence for places in a routine into a move."""

    def __init__(self, routine: Routine, trailing: bool) -> None:
        self._trailing, self._body, self._has_legs = trailing, even(routine.motion), _shows_legs(routine.motion)
        self._passages, self._repertoires = routine.passages(), dict[bool, Repertoire]()
        self._times = windows.times_of(self._body)
        self._moves = np.full(len(self._times), -1)
        for index, move in enumerate(self._passages):
            self._moves[slice(*np.searchsorted(self._times, (move.start - 1e-6, move.end + 1e-6)))] = index
        if trailing:
            # A move seldom ends on a hop, and its last second is then in the window that ends just after it.
            self._moves[1:] = np.where(self._moves[1:] < 0, self._moves[:-1], self._moves[1:])
        # A move that comes twice is no cause for doubt. The gaps between moves have the name -1.
        names = {move.name: index for index, move in enumerate(self._passages)}
        self._names = np.array([*(names[move.name] for move in self._passages), -1])[self._moves]

    def legs(self, motion: Motion) -> bool:
        return self._has_legs and _shows_legs(motion)

    def repertoire(self, legs: bool) -> Repertoire:
        if legs not in self._repertoires:
            body = windows.prepared(self._body, legs)
            self._repertoires[legs] = Repertoire.of(body, encoder.shipped(), self._trailing)
        return self._repertoires[legs]

    def read(self, evidence: Array, places: Array, needed: Array, dancing: bool) -> Iterator[Reading]:
        """Of `(windows, places)` in turn. `dancing` is whether the window before them was of a move."""
        names, by_name = best_of_each(evidence, self._names[places])
        gaps = by_name[:, names < 0].max(1, initial=-1)
        rivals = odds_of(by_name[:, names >= 0]).sum(1)
        rows = places[evidence.argmax(1)], evidence.max(1), np.maximum(gaps, needed), rivals
        for place, best, least, odds in zip(*(row.tolist() for row in rows)):
            none, move = max(least, ALIKE if dancing else PLAINLY_ALIKE), int(self._moves[place])
            dancing = move >= 0 and best >= none
            confidence = exp((best if dancing else none) / DOUBT) / (odds + exp(none / DOUBT))
            named = (self._passages[move].name, move) if dancing else (None, None)
            yield Reading(*named, float(self._times[place]), min(confidence, 1.0), min(max(best, 0.0), 1.0))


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

    def __init__(self, routine: Routine, mirrored: bool = False) -> None:
        self._reader, self._mirrored = _Reader(routine, trailing=True), mirrored
        self._reader.repertoire(self._reader.legs(routine.motion))
        self._frames: deque[Motion] = deque()
        self._evidence: Array | None = None
        self._dancing = False

    def see(self, frame: Motion) -> None:
        if self._frames and not 0 < frame.times[0] - self._frames[-1].times[0] < windows.SECONDS:
            self._frames.clear()
            self._evidence, self._dancing = None, False
        self._frames.append(frame)
        while len(self._frames) > 1 and self._frames[1].times[0] <= frame.times[0] - windows.SECONDS:
            self._frames.popleft()

    def read(self) -> Reading:
        """Of the last second. At least one frame must have been seen."""
        parts = ([frame.times, frame.positions, frame.confidence] for frame in self._frames)
        times, positions, confidence = map(np.concatenate, zip(*parts))
        motion, reader = Motion(times, positions, confidence), self._reader
        points, now = windows.prepared(even(motion), legs := reader.legs(motion)), np.array([motion.duration])
        close = reader.repertoire(legs).closeness(windows.embedded(points, now, encoder.shipped(), trailing=True))[0]
        self._evidence = evidence = close if self._evidence is None else carried(self._evidence, close)
        needed = windows.needed(windows.cut(_for_certain(motion, points, legs), now, trailing=True))
        if motion.duration < windows.SECONDS / 2 or not _in_view(motion)[-3:].any():
            needed[0] = windows.NEVER
        places = np.arange(evidence.shape[1])
        (reading,) = reader.read(on_side(evidence[None], self._mirrored), places, needed, self._dancing)
        self._dancing = reading.move is not None
        return reading


def readings(routine: Routine, motion: Motion) -> tuple[Array, list[Reading]]:
    """A whole recording's times, a hop apart, and what is danced at each. It may be in mirror image."""
    reader = _Reader(routine, trailing=False)
    points = windows.prepared(even(motion), legs := reader.legs(motion))
    times = motion.times[0] + windows.times_of(points)
    needed = windows.needed_along(_for_certain(motion, points, legs))
    # Nothing is danced while nobody is seen, however the gap was bridged.
    seen = np.r_[-np.inf, motion.times[_in_view(motion)], np.inf]
    after = np.searchsorted(seen, times)
    needed[np.minimum(seen[after] - times, times - seen[after - 1]) > 0.25] = windows.NEVER
    learner, either, totals = windows.embedded_along(points, encoder.shipped(), False), ([], []), np.zeros(2)
    for some, places, evidence in reader.repertoire(legs).evidence(learner):
        totals += (needed[some] < windows.NEVER) @ evidence.max(2)
        for mirrored, found in zip((False, True), either):
            dancing = bool(found) and found[-1].move is not None
            found.extend(reader.read(on_side(evidence, mirrored), places, needed[some], dancing))
    return times, either[int(totals[1] > 1.01 * totals[0])]


def recognise_moves(routine: Routine, motion: Motion) -> list[Sighted]:
    """The stretches of a motion in which one of the routine's moves is danced, in order of time."""
    (times, found), passages = readings(routine, motion), routine.passages()
    moves, sighted = np.array([-1 if reading.move is None else reading.move for reading in found]), []
    for start, end, move, own in spans(times, moves, _SHORTEST, float(motion.times[-1])):
        confidence, resemblance = np.mean([(found[i].confidence, found[i].resemblance) for i in own], 0).tolist()
        sighted.append(Sighted(start, end, move, passages[move].name, confidence, resemblance))
    return sighted
