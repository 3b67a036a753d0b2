"""A trained recogniser with its labels: what `train` writes and the other commands read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from ..core.errors import EightcountError, naming
from ..core.formats.routine_file import number, words
from ..core.routine import Routine
from ..core.vec import Array
from . import architectures, novelty, poses
from .clips import RATE, Clip, stacked
from .recogniser import Lesson, Recogniser, Run
from .storage import State, part, prefixed, read_arrays, sizes_in, write_arrays

_BATCH, _MOST_OVERLAP = 64, 4


@dataclass(frozen=True)
class Verdict:
    label: str | None
    """None for no move, or one that the model does not know."""
    confidence: float
    """0 to 1, in the nearest."""
    nearest: str


@dataclass(frozen=True, eq=False)
class Model:
    architecture: str
    labels: tuple[str, ...]
    recogniser: Recogniser
    seconds: tuple[float, ...]
    """How long a short, a usual and a long clip of the lesson lasted."""
    gate: State
    """For `novelty`."""

    @classmethod
    def trained(cls, clips: Sequence[Clip], name: str | None = None, run: Run = Run()) -> Self:  # noqa: B008
        usual = architectures.DEFAULT if len(clips) <= architectures.MANY_CLIPS else architectures.DEFAULT_FOR_MANY
        name = architectures.canonical(name or usual)
        kind, lesson = architectures.architecture(name), Lesson(clips, tuple(sorted({clip.label for clip in clips})))
        if len(lesson.labels) < kind.FEWEST_MOVES:
            raise EightcountError("takes of at least two moves are needed, each move in a subfolder of its own")
        kind.check_sizes({"moves": len(lesson.labels), "takes": len(clips)})
        options = kind.checked(run.options)
        recogniser = kind(kind.learn(lesson, replace(run, options=options)), len(lesson.labels), options)
        seconds = np.quantile([clip.seconds for clip in clips], (0.15, 0.5, 0.85))
        return cls(name, lesson.labels, recogniser, tuple(seconds.tolist()), novelty.learn(lesson))

    @classmethod
    def demonstrated(cls, routine: Routine) -> Self:
        """Knows a routine's moves from the teacher's one demonstration, with no training."""
        points, clips = Clip.of(routine.motion).points, []
        for move in routine.passages():
            first, last = np.rint(RATE * np.array([move.start, move.end])).astype(int).clip(0, len(points) - 1)
            clips.append(Clip(points[first : max(first, last) + 1], move.name))
        if sum(len(clip.points) - 1 for clip in clips) > _MOST_OVERLAP * len(points):
            raise EightcountError(f"the routine's moves overlap more than {_MOST_OVERLAP} deep")
        return cls.trained(clips, "one-shot")

    def judge(self, clips: Sequence[Clip]) -> tuple[Array, Array]:
        """As `Recogniser.judge`, for any number of clips."""
        chances, known = np.empty((len(clips), len(self.labels))), np.empty(len(clips), bool)
        with np.errstate(all="ignore"):
            for some in (slice(start, start + _BATCH) for start in range(0, len(clips), _BATCH)):
                chances[some], known[some] = self.recogniser.judge(clips[some])
                known[some] &= novelty.familiar(stacked(clips[some]), self.gate)
        if not (chances >= 0).all():
            raise EightcountError("the model is damaged")
        return chances, known

    def recognise(self, clips: Sequence[Clip]) -> list[Verdict]:
        chances, known = self.judge(clips)
        nearest = [self.labels[index] for index in chances.argmax(1)]
        return [
            Verdict(name if ok else None, top, name) for name, ok, top in zip(nearest, known, chances.max(1).tolist())
        ]

    def save(self, path: Path) -> None:
        details = {name: getattr(self, name) for name in ("architecture", "labels", "seconds")}
        arrays = prefixed("recogniser", self.recogniser.state) | prefixed("gate", self.gate)
        write_arrays(path, "model", arrays, details | {"options": self.recogniser.options})

    @classmethod
    def load(cls, path: Path) -> Self:
        state, details = read_arrays(path, "model")
        with naming(path), np.errstate(all="ignore"):
            try:
                name, labels = architectures.canonical(details["architecture"]), tuple(map(words, details["labels"]))
                short, usual, long = sorted(number(seconds, 0) for seconds in details["seconds"])
                sizes_in(gate := part("gate", state), novelty.SHAPES)
                kind = architectures.architecture(name)
                recogniser = kind(part("recogniser", state), len(labels), details["options"])
                model = cls(name, labels, recogniser, (short, usual, long), gate)
                # Whatever else does not fit shows here, and not half way through someone's takes.
                sensor = np.zeros((2, len(state.get("recogniser.mean", ()))))
                model.recognise([Clip(poses.points_of(poses.STANDING)[None], sensor=sensor)])
                return model
            except (LookupError, TypeError, ValueError, AttributeError, RuntimeError, ArithmeticError) as error:
                raise EightcountError("the model is damaged") from error
