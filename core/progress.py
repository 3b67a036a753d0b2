"""A learner's takes of one routine, taken together."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from .assessment import Assessment
from .routine import Routine
from .scoring.result import MoveScore


@dataclass(frozen=True, eq=False)
class Progress:
    routine: Routine
    takes: tuple[Assessment, ...]
    """Oldest first."""

    @property
    def learner(self) -> str:
        return self.takes[0].learner

    @cached_property
    def runs(self) -> list[Assessment]:
        """The takes of the whole routine; a drill's total cannot be set beside theirs."""
        return [take for take in self.takes if take.routine.motion.duration > 0.8 * self.routine.motion.duration]

    @property
    def latest(self) -> Assessment:
        """The last run that has a grade, or failing that the last take."""
        return ([take for take in self.runs if take.score.grade] or self.takes)[-1]

    @cached_property
    def moves(self) -> list[list[MoveScore]]:
        """For each of the routine's passages, its graded results, oldest first."""
        found = [by_move(self.routine, take) for take in self.takes]
        return [[own[n] for own in found if n in own and own[n].grade] for n in range(len(self.routine.passages()))]

    @property
    def weakest(self) -> int | None:
        """The passage whose last result is lowest."""
        last = {
            n: (-ord(results[-1].grade or "E"), results[-1].total or 0)
            for n, results in enumerate(self.moves)
            if results
        }
        return min(last, key=last.__getitem__, default=None)


def progress_of(routine: Routine, takes: Iterable[Assessment]) -> list[Progress]:
    """One for each learner, by name. Takes without a date keep their order."""
    own: dict[str, list[Assessment]] = {}
    for take in sorted(takes, key=lambda take: take.date):
        own.setdefault(" ".join(take.learner.casefold().split()), []).append(take)
    return [Progress(routine, tuple(own[name])) for name in sorted(own)]


def by_move(routine: Routine, take: Assessment) -> dict[int, MoveScore]:
    """A take's results by the routine's passage: the nearest of that name, since a revision may move them."""
    named: dict[str, list[tuple[int, float]]] = {}
    for number, move in enumerate(routine.passages()):
        named.setdefault(move.name, []).append((number, (move.start + move.end) / 2))
    return {
        min(named[result.name], key=lambda pair: abs(pair[1] - take.start - (result.start + result.end) / 2))[0]: result
        for result in take.score.moves
        if result.name in named
    }
