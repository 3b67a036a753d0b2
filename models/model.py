"""A trained recogniser with its labels: what `train` writes and the other commands read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from ..core.errors import EightcountError, naming
from ..core.routine import Routine
from ..core.vec import Array
from . import architectures, poses
from .clips import RATE, Clip, stacked
from .recogniser import Lesson, Recogniser, Run
from .storage import read_arrays, write_arrays

_BATCH = 256
_STANDING = 0.03
"""Metres of liveliness that swaying and a sensor's drift explain."""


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
    stillest: float
    """A clip with less liveliness than this is no move."""

    @classmethod
    def trained(cls, clips: Sequence[Clip], name: str | None = None, run: Run = Run()) -> Self:  # noqa: B008
        usual = architectures.DEFAULT if len(clips) <= architectures.MANY_CLIPS else architectures.DEFAULT_FOR_MANY
        name = architectures.canonical(name or usual)
        kind, lesson = architectures.architecture(name), Lesson(clips, tuple(sorted({clip.label for clip in clips})))
        if len(lesson.labels) < kind.FEWEST_LABELS:
            raise EightcountError("takes of at least two moves are needed, each move in a subfolder of its own")
        if unknown := run.options.keys() - kind.OPTIONS.keys():
            raise EightcountError(f"{name} has no option {min(unknown)!r}")
        options = {**kind.OPTIONS, **run.options}
        recogniser = kind(kind.learn(lesson, replace(run, options=options)), len(lesson.labels), options)
        seconds = np.quantile([clip.seconds for clip in clips], (0.15, 0.5, 0.85))
        stillest = min(0.5 * float(poses.liveliness(lesson.points).min()), _STANDING)
        # A lesson with a held pose in it teaches that stillness can be a move.
        return cls(name, lesson.labels, recogniser, tuple(seconds.tolist()), stillest * (stillest > _STANDING / 2))

    @classmethod
    def demonstrated(cls, routine: Routine) -> Self:
        """Knows a routine's moves from the teacher's one demonstration, with no training."""
        points = Clip.of(routine.motion).points
        cuts = [
            (min(round(move.start * RATE), len(points) - 1), round(move.end * RATE), move)
            for move in routine.passages()
        ]
        return cls.trained(
            [Clip(points[first : max(first, last) + 1], move.name) for first, last, move in cuts], "one-shot"
        )

    def judge(self, clips: Sequence[Clip]) -> tuple[Array, Array]:
        """As `Recogniser.judge`, for any number of clips."""
        chances, known = [], []
        for start in range(0, len(clips), _BATCH):
            some = clips[start : start + _BATCH]
            likely, familiar = self.recogniser.judge(some)
            chances.append(likely)
            known.append(familiar & (poses.liveliness(stacked(some)) >= self.stillest))
        return np.concatenate(chances), np.concatenate(known)

    def recognise(self, clips: Sequence[Clip]) -> list[Verdict]:
        chances, known = self.judge(clips)
        nearest = [self.labels[index] for index in chances.argmax(1)]
        return [
            Verdict(name if ok else None, top, name) for name, ok, top in zip(nearest, known, chances.max(1).tolist())
        ]

    def save(self, path: Path) -> None:
        details = {name: value for name, value in vars(self).items() if name != "recogniser"}
        write_arrays(path, "model", self.recogniser.state, details | {"options": self.recogniser.options})

    @classmethod
    def load(cls, path: Path) -> Self:
        state, details = read_arrays(path, "model")
        with naming(path):
            try:
                name, labels = details["architecture"], tuple(map(str, details["labels"]))
                recogniser = architectures.architecture(name)(state, len(labels), details["options"])
                return cls(name, labels, recogniser, tuple(map(float, details["seconds"])), float(details["stillest"]))
            except (LookupError, TypeError, ValueError, AttributeError, RuntimeError) as error:
                raise EightcountError("the model is damaged") from error
