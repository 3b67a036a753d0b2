"""ST-GCN, and the Ghost GCN that is built on it. Activations are `(batch, channels, joints, frames)`.

The channels are last in memory, which on a CPU is much the faster.
"""

from collections.abc import Mapping
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from ..core.errors import EightcountError
from ..core.vec import Array
from . import graph, poses
from .network import Level, Network, random_weights
from .training import Learner

PAPER = {"width": 64, "depths": (4, 3, 3), "span": 5, "ghost": True, "attention": True}
"""The Ghost GCN at the paper's depth and width."""
_PLAIN = {"span": 9, "ghost": False, "attention": False}
FULL_ST_GCN = PAPER | _PLAIN
_DEEPEST = 100


def _convolution(inputs: int, outputs: int, span: int = 1, stride: int = 1) -> nn.Module:
    return nn.Conv2d(inputs, outputs, (1, span), (1, stride), (0, span // 2), bias=False)


class Ghost(nn.Module):
    """Half of the maps come from a true convolution, and the rest are cheap transforms of those."""

    def __init__(self, inputs: int, outputs: int, span: int = 1, stride: int = 1) -> None:
        super().__init__()
        half = outputs // 2
        self.intrinsic = _convolution(inputs, half, span, stride)
        self.taps = random_weights(3**-0.5, 3, half)

    def forward(self, x: Tensor) -> Tensor:
        x = self.intrinsic(x)
        # Each map filtered over three frames. As a grouped convolution this trains twenty times slower on a CPU.
        padded = nn.functional.pad(x.permute(0, 2, 3, 1), (0, 0, 1, 1))
        cheap = padded[:, :, :-2] * self.taps[0] + padded[:, :, 1:-1] * self.taps[1] + padded[:, :, 2:] * self.taps[2]
        return torch.cat([x, cheap.permute(0, 3, 1, 2)], 1)


class DataGraph(nn.Module):
    """Links between joints that behave alike in this clip, one set for each subset."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.keys, self.strength = nn.Linear(channels, 2 * 3 * 8), nn.Parameter(torch.zeros(1))

    def forward(self, x: Tensor) -> Tensor:
        asks, offers = self.keys(x.mean(3).mT).unflatten(-1, (2, 3, -1)).permute(2, 0, 3, 1, 4)
        return self.strength * (asks @ offers.mT / 8**0.5).softmax(-1)


class ChannelAttention(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.gate = nn.Sequential(nn.Linear(channels, channels // 4), nn.ReLU(), nn.Linear(channels // 4, channels))

    def forward(self, x: Tensor) -> Tensor:
        return x * (2 * self.gate(x.mean((2, 3))).sigmoid())[..., None, None]


class Block(nn.Module):
    def __init__(self, inputs: int, outputs: int, stride: int, links: Array, options: Mapping[str, Any]) -> None:
        super().__init__()
        convolution, attention = Ghost if options["ghost"] else _convolution, options["attention"]
        self.links = nn.Buffer(torch.tensor(links), persistent=False)
        # ST-GCN learns only how much each bone counts. Global attention may link any two joints.
        self.learnt = nn.Parameter(torch.zeros(links.shape))
        self.data_graph = DataGraph(inputs) if attention else None
        self.layers = nn.Sequential(
            *(convolution(len(links) * inputs, outputs), nn.BatchNorm2d(outputs), nn.ReLU()),
            *(convolution(outputs, outputs, options["span"], stride), nn.BatchNorm2d(outputs)),
            ChannelAttention(outputs) if attention else nn.Identity(),
        )
        self.residual = nn.Identity()
        if inputs != outputs or stride > 1:
            self.residual = nn.Sequential(_convolution(inputs, outputs, 1, stride), nn.BatchNorm2d(outputs))

    def forward(self, x: Tensor) -> Tensor:
        if self.data_graph is None:
            links = (self.links * (1 + self.learnt))[None]
        else:
            links = self.links + self.learnt + self.data_graph(x)
        batch, _, joints, frames = x.shape
        gathered = links.flatten(1, 2).expand(batch, -1, -1) @ x.permute(0, 2, 3, 1).flatten(2)
        gathered = gathered.view(batch, 3, joints, frames, -1).permute(0, 2, 3, 1, 4).flatten(3).permute(0, 3, 1, 2)
        return (self.layers(gathered) + self.residual(x)).relu()


class Backbone(Learner):
    def __init__(self, classes: int, channels: int, parents: Array, options: Mapping[str, Any]) -> None:
        super().__init__()
        self.level, self.blocks = Level(channels * len(parents)), nn.Sequential()
        for stage, depth in enumerate(options["depths"]):
            for layer in range(depth):
                width, stride = options["width"] << stage, 2 if stage and not layer else 1
                self.blocks.append(Block(channels, width, stride, graph.partitions(parents), options))
                channels = width
        self.head = nn.Sequential(nn.Dropout(0.5), nn.Linear(channels, classes))

    def forward(self, inputs: Tensor) -> Tensor:
        x = self.level(inputs).permute(0, 3, 2, 1).contiguous(memory_format=torch.channels_last)
        return self.head(self.blocks(x).mean((2, 3)))


class GhostGcn(Network):
    OPTIONS: ClassVar = PAPER | {"width": 32, "depths": (2, 2, 1), "bones": True}
    RATE: ClassVar = 8e-3

    @classmethod
    def build(cls, classes: int, options: Mapping[str, Any]) -> Learner:
        if sum(options["depths"]) > _DEEPEST:
            raise EightcountError(f"the limit of this architecture is {_DEEPEST} layers")
        return Backbone(classes, 9 if options["bones"] else 6, poses.PARENTS, options)


class StGcn(GhostGcn):
    """As wide and deep as the default Ghost GCN. At its full size it would train for half an hour on a CPU."""

    OPTIONS: ClassVar = {**GhostGcn.OPTIONS, **_PLAIN}
