"""GCN-Siamese: one encoder for both clips of a pair, trained so that the same move lies close and others far."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from ..core.vec import Array
from . import encoder, poses, windows
from .clips import Clip, stacked
from .network import Network, random_weights
from .recogniser import Lesson, Run, softmax
from .storage import State
from .training import Learner

_MARGIN = 1.2


class Twin(Learner):
    def __init__(self, weights: Mapping[str, Array], temperature: float = 0.1) -> None:
        super().__init__()
        self.temperature, fixed = temperature, encoder.constants(windows.FRAMES)
        for name, value in fixed.items():
            self.register_buffer(name, torch.tensor(value))
        for name in sorted(weights.keys() - fixed.keys()):
            self.register_parameter(name, nn.Parameter(torch.tensor(weights[name])))

    def forward(self, inputs: Tensor) -> Tensor:
        return encoder.embed(torch, dict(self.named_parameters()) | dict(self.named_buffers()), inputs)

    def loss(self, inputs: Tensor, targets: Tensor) -> Tensor:
        return self.contrast(self(inputs), targets)

    def contrast(self, embedded: Tensor, targets: Tensor) -> Tensor:
        """Every two are a pair. The margin sets the scale, and the softmax attends to near misses."""
        close, itself = encoder.closeness(embedded, embedded), torch.eye(len(embedded), device=embedded.device)
        same = (targets[:, None] == targets).float()
        alike, unlike, apart = same - itself, 1 - same, (2 - 2 * close).clamp(min=1e-6).sqrt()
        pulled = (alike * apart**2).sum() / alike.sum()
        pushed = (unlike * (_MARGIN - apart).relu() ** 2).sum() / unlike.sum().clamp(min=1)
        chances = (close / self.temperature - 1e4 * itself).log_softmax(1)
        return pulled + pushed - ((alike * chances).sum(1) / alike.sum(1)).mean()


class _Taught(Twin):
    """A batch holds too few pairs to tell many moves apart, so each clip also meets a learnt ideal of every move."""

    def __init__(self, weights: Mapping[str, Array], classes: int) -> None:
        super().__init__(weights)
        self.ideals = random_weights(0.1, classes, encoder.FEATURES)

    def loss(self, inputs: Tensor, targets: Tensor) -> Tensor:
        embedded = self(inputs)
        scores = encoder.closeness(embedded, self.ideals) / self.temperature
        return self.contrast(embedded, targets) + nn.functional.cross_entropy(scores, targets, label_smoothing=0.1)


class GcnSiamese(Network):
    """Tuned from the shipped encoder. Of the lesson's clips, the nearest few in each move speak for that move."""

    OPTIONS: ClassVar = {"bones": True}
    SHAPES: ClassVar = {"known": ("examples", encoder.FEATURES), "targets": ("examples",)}
    FRAMES: ClassVar = windows.FRAMES
    RATE: ClassVar = 2.4e-3
    ALIKE: ClassVar = 2

    @classmethod
    def build(cls, classes: int, options: Mapping[str, Any]) -> Learner:
        return _Taught(encoder.shipped(), classes)

    @classmethod
    def inputs(cls, points: Array, options: Mapping[str, Any]) -> Array:
        # The shipped encoder has room for the bones, whether or not they are given.
        channels = poses.channels(points)
        channels[..., 6:] *= options["bones"]
        return channels

    @classmethod
    def finish(cls, net: Any, lesson: Lesson, run: Run) -> State:
        points, targets = lesson.both_sides()
        return {"known": cls.outputs(net, points, run.options), "targets": targets}

    def judge(self, clips: Sequence[Clip]) -> tuple[Array, Array]:
        close = encoder.closeness(self.outputs(self.net, stacked(clips), self.options), self.state["known"])
        nearest = [np.sort(close[:, self.state["targets"] == label])[:, -5:].mean(1) for label in range(self.classes)]
        return softmax(np.stack(nearest, 1) / 0.1), close.max(1) > 0.4
