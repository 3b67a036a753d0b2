"""A routine: the teacher's motion, with its named moves and its counts."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from . import series
from .motion import Motion

_PART_SECONDS = 4.0
_SHORTEST_MOVE = 0.2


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
    """A sound file, which starts with the routine."""

    @cached_property
    def fingerprint(self) -> str:
        """The same for the same dancing, whatever it is called and wherever it was read."""
        motion = self.motion
        sample = motion.positions[series.spread(len(motion), 200)].astype(np.float32)
        numbers = np.r_[len(motion), motion.duration, np.nan_to_num(sample).ravel()]
        return hashlib.sha256(np.rint(100 * numbers).astype("<i8").tobytes()).hexdigest()[:16]

    @property
    def beat(self) -> float:
        """Seconds to a count; a routine without counts is counted in at a walking pace."""
        return 60 / (self.tempo or 80)

    @property
    def count_in(self) -> float:
        """Seconds: four counts, or eight quick ones."""
        return min(self.beat * (4 if self.beat > 0.5 else 8), 8)

    def excerpt(self, start: float, end: float) -> "Routine":
        """A passage as a routine of its own, with its counts and the names of its moves, but no music."""
        whole, end = self.motion, min(end, self.motion.duration)
        if start <= 0 and end == whole.duration:
            return self
        times = np.arange(max(round((end - start) * whole.rate), 0) + 1) / whole.rate
        moves = tuple(
            replace(move, start=max(move.start - start, 0), end=min(move.end, end) - start)
            for move in self.passages()
            if min(move.end, end) - max(move.start, start) > _SHORTEST_MOVE
        )
        motion = replace(whole.at(whole.times[0] + start + times), times=times)
        return Routine(self.name, motion, moves, self.tempo, self.first_count - start, self.sides_matter)

    def passages(self) -> tuple[Move, ...]:
        """The moves, or even parts of a routine that has none."""
        if self.moves:
            return self.moves
        count = max(1, round(self.motion.duration / _PART_SECONDS))
        edges = np.linspace(0, self.motion.duration, count + 1).tolist()
        return tuple(Move(f"Part {n}", start, end) for n, (start, end) in enumerate(pairwise(edges), 1))

    def move_at(self, time: float) -> Move | None:
        return next((move for move in reversed(self.moves) if move.start <= time <= move.end), None)

    def count_at(self, time: float) -> int | None:
        """1 to 8."""
        if self.tempo is None:
            return None
        return int(np.floor((time - self.first_count) * self.tempo / 60 + 1e-6)) % 8 + 1
