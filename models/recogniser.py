"""What every recogniser is given, and what it must do."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from ..core.errors import EightcountError
from ..core.vec import Array
from . import poses
from .clips import Clip, stacked
from .descriptors import sideless
from .storage import Shapes, State, sizes_in

_LONGEST_OPTION, _LARGEST_OPTION = 16, 4096


@dataclass(frozen=True, eq=False)
class Lesson:
    """The clips to learn from."""

    clips: Sequence[Clip]
    labels: tuple[str, ...]

    @cached_property
    def targets(self) -> Array:
        index = {label: i for i, label in enumerate(self.labels)}
        return np.array([index[clip.label] for clip in self.clips])

    @cached_property
    def points(self) -> Array:
        return stacked(self.clips)

    @cached_property
    def sideless(self) -> Array:
        """`(clips,)`: whether its move is the same move on the other side, as a wave is and a turn left is not."""
        return sideless(self.points, self.targets)[self.targets]

    def both_sides(self) -> tuple[Array, Array]:
        """Points and targets, with the mirror images that keep their label."""
        return (
            np.concatenate([self.points, poses.mirrored(self.points[self.sideless])]),
            np.r_[self.targets, self.targets[self.sideless]],
        )


@dataclass(frozen=True)
class Run:
    """How one training goes."""

    seed: int = 0
    steps: int | None = None
    """None leaves it to the size of the lesson."""
    device: str | None = None
    """None takes a GPU if there is one."""
    checkpoint: Path | None = None
    """Progress is saved here as it goes, and taken up again if it is of this very training."""
    report: Callable[[int, int, float], None] = lambda step, steps, loss: None
    options: Mapping[str, Any] = field(default_factory=dict)
    """In place of the architecture's own `OPTIONS`."""


@dataclass(frozen=True)
class Cost:
    parameters: int
    flops: int | None
    """To judge one clip, counting a multiplication and an addition as two. None where they are not the work."""


class Recogniser(ABC):
    """It is made from its state, which may have come from a stranger's file, so sizes are checked before any work."""

    OPTIONS: ClassVar[Mapping[str, Any]] = {}
    SHAPES: ClassVar[Shapes] = {}
    """Of the arrays that `learn` gives. "moves" is the number of labels."""
    LIMITS: ClassVar[Mapping[str, int]] = {"moves": 1000}
    """The most that a word in the shapes may stand for."""
    FEWEST_MOVES: ClassVar = 2

    def __init__(self, state: State, classes: int, options: Mapping[str, Any]) -> None:
        self.state, self.classes, self.options = state, classes, self.checked(options)
        self.check_sizes(sizes_in(state, self.SHAPES, moves=classes))
        if "targets" in state and np.unique(state["targets"]).tolist() != list(range(classes)):
            raise ValueError("the takes are not of the moves that are named")

    @classmethod
    def checked(cls, options: Mapping[str, Any]) -> dict[str, Any]:
        """These options, and the usual value of each other."""
        for name, value in options.items():
            if name not in cls.OPTIONS:
                raise EightcountError(f"the architecture has no option {name[:40]!r}")
            if isinstance(cls.OPTIONS[name], str):
                continue
            parts = list(value.values()) if isinstance(value, Mapping) else value
            parts = parts if isinstance(parts, list | tuple) else [parts]
            small = all(isinstance(each, int | float) and 0 <= each <= _LARGEST_OPTION for each in parts)
            if not small or not 0 < len(parts) <= _LONGEST_OPTION:
                raise EightcountError(f"{name} takes up to {_LONGEST_OPTION} numbers from 0 to {_LARGEST_OPTION}")
        return {**cls.OPTIONS, **options}

    @classmethod
    def check_sizes(cls, sizes: Mapping[str, int]) -> None:
        for word, most in cls.LIMITS.items():
            if sizes.get(word, 0) > most:
                raise EightcountError(f"the limit of this architecture is {most:,} {word}, not {sizes[word]:,}")

    @classmethod
    @abstractmethod
    def learn(cls, lesson: Lesson, run: Run) -> State: ...

    def check(self, clip: Clip) -> None:  # noqa: B027
        """Refuse a clip that lacks something which this recogniser needs."""

    @abstractmethod
    def judge(self, clips: Sequence[Clip]) -> tuple[Array, Array]:
        """The chance of each label `(clips, classes)`, and whether each clip seems to be any of them `(clips,)`."""

    @abstractmethod
    def cost(self, clip: Clip) -> Cost: ...


def softmax(scores: Array) -> Array:
    powers = np.exp(scores - scores.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)
