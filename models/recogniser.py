"""What every recogniser is given, and what it must do."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from ..core.vec import Array
from . import poses
from .clips import Clip, stacked
from .descriptors import sideless

State = dict[str, Array]
"""All that a recogniser has learnt, as it is saved."""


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
    OPTIONS: ClassVar[Mapping[str, Any]] = {}
    FEWEST_LABELS: ClassVar = 2

    def __init__(self, state: State, classes: int, options: Mapping[str, Any]) -> None:
        self.state, self.classes, self.options = state, classes, options

    @classmethod
    @abstractmethod
    def learn(cls, lesson: Lesson, run: Run) -> State: ...

    @abstractmethod
    def judge(self, clips: Sequence[Clip]) -> tuple[Array, Array]:
        """The chance of each label `(clips, classes)`, and whether each clip seems to be any of them `(clips,)`."""

    @abstractmethod
    def cost(self, clip: Clip) -> Cost: ...


def softmax(scores: Array) -> Array:
    powers = np.exp(scores - scores.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def prefixed(prefix: str, state: State) -> State:
    return {f"{prefix}.{name}": value for name, value in state.items()}


def part(prefix: str, state: State) -> State:
    return {name.removeprefix(f"{prefix}."): value for name, value in state.items() if name.startswith(f"{prefix}.")}


def size_of(state: State) -> int:
    return sum(value.size for value in state.values())
