"""A score, moment by moment and summed up."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from ..vec import Array
from .points import grade

_LEVELS = {"advanced": 85, "intermediate": 70, "improver": 50, "beginner": 0}


@dataclass(frozen=True, eq=False)
class Timeline:
    """Thirty frames to a second of the routine. NaN is not seen, or not scored."""

    times: Array
    learner_times: Array
    """When in the take each moment was danced; NaN if it was not."""
    due_times: Array
    """When it would have been, at the learner's steady pace or on the playback's clock."""
    scores: Array
    """0 to 100, as are the next two."""
    pose: Array
    timing: Array
    late: Array
    """Seconds; early is negative."""
    errors: Array
    """`(frames, JUDGED)` degrees, on the learner's own sides."""


@dataclass(frozen=True)
class MoveScore:
    name: str
    start: float
    end: float
    total: float | None
    pose: float | None
    timing: float | None
    grade: str | None
    late_ms: float | None
    late_counts: float | None
    overruled: bool = False
    """The grade is the teacher's."""

    @property
    def lateness(self) -> str:
        """In words, if it is enough to mention."""
        late = self.late_ms or 0
        return f"{abs(late):.0f} ms {'late' if late > 0 else 'early'}" if abs(late) >= 50 else ""


@dataclass(frozen=True)
class Correction:
    where: str
    """The move and its counts."""
    words: str
    start: float = 0.0
    """Seconds into the routine, as is the end: where it shows most. Both are 0 if that is nowhere in particular."""
    end: float = 0.0
    joint: int | None = None
    """Among `JUDGED`."""

    def __str__(self) -> str:
        return f"{self.where}: {self.words}" if self.where else self.words


@dataclass(frozen=True, eq=False)
class Score:
    total: float | None
    pose: float | None
    timing: float | None
    joints: dict[str, float | None]
    lag_s: float | None
    speed: float
    mirrored: bool
    seen: float
    size: float | None
    """Of the movement, against the teacher's 1."""
    smoothness: float | None
    moves: tuple[MoveScore, ...]
    corrections: tuple[Correction, ...]
    """Most useful first."""
    praise: str | None
    drill: str | None
    timeline: Timeline
    turn: Array
    """The 3x3 matrix that brings the learner's room onto the teacher's."""
    awarded: str | None = None
    """The teacher's grade."""

    @property
    def grade(self) -> str | None:
        return self.awarded or grade(self.total)

    @property
    def advice(self) -> tuple[str, ...]:
        return tuple(map(str, self.corrections))

    def worst_moments(self) -> list[tuple[float, Correction]]:
        """For each correction that has a time, the moment at which the fault is plainest."""
        line, out = self.timeline, []
        for correction in self.corrections:
            span = np.flatnonzero((line.times >= correction.start) & (line.times <= correction.end))
            if len(span) > 1:
                fault = -line.scores[span] if correction.joint is None else line.errors[span, correction.joint]
                fault = np.nan_to_num(fault, nan=-100)
                # Of the frames that are as good as the worst, the middle one, so that a replay has both its sides.
                near = span[fault >= fault.max() - 0.1 * abs(fault.max())]
                out.append((float(line.times[near[len(near) // 2]]), correction))
        return out

    def to_json(self) -> dict[str, Any]:
        """Plain values, with the timeline at ten frames a second."""
        line = self.timeline
        columns = {"time": line.times, "learner_time": line.learner_times, "score": line.scores, "pose": line.pose,
                   "timing": line.timing, "late_s": line.late}  # fmt: skip
        rows = np.stack(list(columns.values()), 1)[::3].round(3).tolist()
        summary = {
            name: value
            for name, value in vars(self).items()
            if name not in ("timeline", "turn", "corrections", "awarded")
        }
        return summary | {
            "grade": self.grade,
            "overruled": self.awarded is not None,
            "moves": [asdict(move) for move in self.moves],
            "advice": list(self.advice),
            "timeline": [{key: value if value == value else None for key, value in zip(columns, row)} for row in rows],
        }


def rounded(value: Any, digits: int = 1) -> float | None:
    return round(float(value), digits) + 0.0 if np.isfinite(value) else None


def level(takes: Sequence[Score]) -> str | None:
    """A learner's level from their takes, oldest first. Each counts half as much as the one two after it."""
    totals = np.array([take.total * min(take.speed, 1) ** 0.25 for take in takes if take.total is not None])
    if not len(totals):
        return None
    standing = np.average(totals, weights=0.5 ** (np.arange(len(totals))[::-1] / 2))
    return next(name for name, least in _LEVELS.items() if standing >= least)
