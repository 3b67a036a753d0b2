"""GCN-Siamese: one encoder for both clips of a pair, trained so that the same move lies close and others far."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from ..core.vec import Array
from . import encoder, poses
from .clips import Clip, stacked
from .network import Level, Network
from .recogniser import Lesson, Run, State, softmax
from .training import Learner

_MARGIN = 1.2


class Twin(Learner):
    def __init__(self, frames: int, channels: int, temperature: float = 0.15, **sizes: int) -> None:
        super().__init__()
        self.temperature = temperature
        for name, value in encoder.initial(np.random.default_rng(torch.initial_seed()), channels, **sizes).items():
            self.register_parameter(name, nn.Parameter(torch.from_numpy(value)))
        for name, value in encoder.constants(frames).items():
            self.register_buffer(name, torch.from_numpy(value))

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
        return pulled + pushed - ((alike * chances).sum(1) / alike.sum(1).clamp(min=1)).mean()


class _Levelled(Twin):
    def __init__(self, frames: int, channels: int, classes: int, o) -> None:
        super().__init__(frames, channels, o["t"], width=o["width"])
        self.o = o
        self.ideals = nn.Parameter(0.1 * torch.randn(classes, 128))
        self.level = Level(channels * len(poses.JOINTS))

    def forward(self, inputs: Tensor) -> Tensor:
        return super().forward(nn.functional.dropout(self.level(inputs), self.o["drop"], self.training))

    def loss(self, inputs: Tensor, targets: Tensor) -> Tensor:
        embedded = self(inputs)
        close = encoder.closeness(embedded, self.ideals)
        return self.o["c"] * self.contrast(embedded, targets) + self.o["ce"] * nn.functional.cross_entropy(close / self.temperature, targets, label_smoothing=0.1)


class GcnSiamese(Network):
    """A clip is compared with every clip of the lesson, and its nearest few in each move speak for that move."""

    OPTIONS: ClassVar = {"bones": True, "t": 0.15, "width": 24, "drop": 0, "c": 1, "ce": 1}
    RATE: ClassVar = 3e-3

    @classmethod
    def build(cls, classes: int, options: Mapping[str, Any]) -> Learner:
        return _Levelled(cls.FRAMES, 9 if options["bones"] else 6, classes, options)

    @classmethod
    def finish(cls, net: Any, lesson: Lesson, run: Run) -> State:
        points, targets = lesson.both_sides()
        return {"known": cls.outputs(net, points, run.options), "targets": targets}

    def judge(self, clips: Sequence[Clip]) -> tuple[Array, Array]:
        close = encoder.closeness(self.outputs(self.net, stacked(clips), self.options), self.state["known"])
        nearest = [np.sort(close[:, self.state["targets"] == label])[:, -5:].mean(1) for label in range(self.classes)]
        return softmax(np.stack(nearest, 1) / 0.1), close.max(1) > 0.5
