"""A routine: the teacher's motion, with its named moves and its counts."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from .motion import Motion

_PART_SECONDS = 4.0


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
