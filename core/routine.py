"""A routine: the teacher's motion, with its named moves, its counts and what introduces it."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from . import series
from .counts import Counts
from .motion import Motion

_PART_SECONDS = 4.0
_SHORTEST_MOVE = 0.2
_WALKING_PACE = 80


@dataclass(frozen=True)
class Move:
    name: str
    start: float
    """Seconds into the routine."""
    end: float
    freestyle: bool = False
    """The learner may do as they like; nothing is scored."""
    emphasis: Mapping[str, float] = field(default_factory=dict)
    """How many times its usual weight a joint has in this move."""
    cue: str = ""
    """What the learner reads while dancing it."""
    tolerance: float = 1.0
    """How many times the usual leeway it gives, in angle and in time."""


@dataclass(frozen=True)
class Page:
    """Of the introduction."""

    heading: str
    text: str = ""
    picture: bytes = b""
    """A PNG, JPEG or WebP file."""


@dataclass(frozen=True, eq=False)
class Routine:
    name: str
    motion: Motion
    moves: tuple[Move, ...] = ()
    tempo: float | None = None
    """Counts per minute; None for a routine without counts."""
    first_count: float = 0.0
    """Seconds into the routine at which count 1 falls."""
    sides_matter: bool = False
    """Dancing it in mirror image is a mistake."""
    music: bytes = b""
    """A sound file."""
    music_start: float = 0.0
    """Seconds into the music at which the routine starts."""
    bar: int = 8
    """It is counted in eights, sixes, threes and so on."""
    tempo_changes: tuple[tuple[float, float], ...] = ()
    """Seconds into the routine, and the tempo from then on."""
    introduction: tuple[Page, ...] = ()
    video: bytes = b""
    """A video file of the demonstration."""
    video_start: float = 0.0
    """Seconds into the video at which the routine starts."""
    avatar: bytes = b""
    """The teacher as binary glTF; empty for our mannequin."""
    identity: str = ""
    """Shared by all its revisions."""
    revision: int = 1

    @cached_property
    def fingerprint(self) -> str:
        """The same for the same dancing, whatever it is called and wherever it was read."""
        motion = self.motion
        sample = motion.positions[series.spread(len(motion), 200)].astype(np.float32)
        numbers = np.r_[len(motion), motion.duration, np.nan_to_num(sample).ravel()]
        return hashlib.sha256(np.rint(100 * numbers).astype("<i8").tobytes()).hexdigest()[:16]

    @property
    def lineage(self) -> str:
        return self.identity or self.fingerprint

    @cached_property
    def digest(self) -> str:
        """Of all that a score depends on. Names, words and music may change without it."""
        terms = [
            [f"{value + 0:.3f}" for value in (move.start, move.end, move.tolerance, move.freestyle)]
            + [f"{joint} {weight:.3f}" for joint, weight in sorted(move.emphasis.items())]
            for move in self.moves
        ]
        digest = hashlib.sha256(repr((terms, bool(self.sides_matter))).encode())
        for values in (self.motion.times, self.motion.seen):
            digest.update(np.nan_to_num(values.astype("<f4")).tobytes())
        return digest.hexdigest()[:16]

    @cached_property
    def counts(self) -> Counts:
        """A routine without counts is counted in at a walking pace."""
        return Counts(self.tempo or _WALKING_PACE, self.first_count, self.bar, self.tempo_changes)

    @property
    def count_in(self) -> float:
        """Seconds: half an eight or a three, or twice that of quick counts."""
        beat, counts = self.counts.seconds_at(0), 4 if self.bar % 3 else 3
        return round(min(beat * counts * (1 if beat * counts > 2.001 else 2), 8), 6)

    def bare(self) -> "Routine":
        """With only what scoring needs."""
        motion = replace(self.motion, rotations=None, fingers=None)
        return replace(self, motion=motion, music=b"", introduction=(), video=b"", avatar=b"")

    def excerpt(self, start: float, end: float) -> "Routine":
        """A passage as a routine of its own."""
        whole, end = self.motion, min(end, self.motion.duration)
        if start <= 0 and end == whole.duration:
            return self
        times = np.arange(max(round((end - start) * whole.rate), 0) + 1) / whole.rate
        moves = tuple(
            replace(move, start=max(move.start - start, 0), end=min(move.end, end) - start)
            for move in self.passages()
            if min(move.end, end) - max(move.start, start) > _SHORTEST_MOVE
        )
        return replace(
            self,
            motion=replace(whole.at(whole.times[0] + start + times), times=times),
            moves=moves,
            first_count=self.first_count - start,
            tempo_changes=tuple((time - start, tempo) for time, tempo in self.tempo_changes),
            music_start=self.music_start + start,
            video_start=self.video_start + start,
            identity=self.lineage,
        )

    def passages(self) -> tuple[Move, ...]:
        """The moves, or even parts of a routine that has none."""
        return self.moves or self._parts

    @cached_property
    def _parts(self) -> tuple[Move, ...]:
        count = max(1, round(self.motion.duration / _PART_SECONDS))
        edges = np.linspace(0, self.motion.duration, count + 1).tolist()
        return tuple(Move(f"Part {n}", start, end) for n, (start, end) in enumerate(pairwise(edges), 1))

    def move_at(self, time: float) -> Move | None:
        return next((move for move in reversed(self.moves) if move.start <= time <= move.end), None)

    def count_at(self, time: float) -> int | None:
        return None if self.tempo is None else self.counts.count_at(time)
