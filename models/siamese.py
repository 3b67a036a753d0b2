"""GCN-Siamese: one encoder for both clips of a pair, trained so that the same move lies close and others far."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from ..core.vec import Array
from . import encoder
from .clips import Clip, stacked
from .network import Network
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
        """Every two of the batch are a pair. The margin sets the scale, and the softmax attends to near misses."""
        embedded = self(inputs)
        close, itself = encoder.closeness(embedded, embedded), torch.eye(len(inputs), device=inputs.device)
        same = (targets[:, None] == targets).float()
        alike, unlike, apart = same - itself, 1 - same, (2 - 2 * close).clamp(min=1e-6).sqrt()
        pulled = (alike * apart**2).sum() / alike.sum()
        pushed = (unlike * (_MARGIN - apart).relu() ** 2).sum() / unlike.sum().clamp(min=1)
        chances = (close / self.temperature - 1e4 * itself).log_softmax(1)
        return pulled + pushed - ((alike * chances).sum(1) / alike.sum(1)).mean()


class GcnSiamese(Network):
    """A clip is compared with every clip of the lesson, and its nearest few in each move speak for that move."""

    OPTIONS: ClassVar = {"bones": True}
    RATE: ClassVar = 3e-3

    @classmethod
    def build(cls, classes: int, options: Mapping[str, Any]) -> Learner:
        return Twin(cls.FRAMES, 9 if options["bones"] else 6)

    @classmethod
    def finish(cls, net: Any, lesson: Lesson, run: Run) -> State:
        points, targets = lesson.both_sides()
        return {"known": cls.outputs(net, points, run.options), "targets": targets}

    def judge(self, clips: Sequence[Clip]) -> tuple[Array, Array]:
        close = encoder.closeness(self.outputs(self.net, stacked(clips), self.options), self.state["known"])
        nearest = [np.sort(close[:, self.state["targets"] == label])[:, -5:].mean(1) for label in range(self.classes)]
        return softmax(np.stack(nearest, 1) / 0.1), close.max(1) > 0.5
