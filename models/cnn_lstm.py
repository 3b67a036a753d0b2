"""CNN-LSTM, which sees each frame as an image of the distances between joints; and a plain LSTM to compare with."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from torch import Tensor, nn

from ..core.vec import Array
from . import poses
from .network import Level, Network
from .training import Learner

# Weights of the trunk, the arms and the legs. Two joints of different parts get the mean of theirs.
_PARTS = np.full(len(poses.JOINTS), 0.6, np.float32)
_PARTS[poses.ARMS], _PARTS[poses.LEGS] = 1.4, 1.0
_WEIGHTS = (_PARTS[:, None] + _PARTS) / 2


class Recurrent(Learner):
    def __init__(self, classes: int, inputs: int, each_frame: nn.Module, features: int, hidden: int = 64) -> None:
        super().__init__()
        self.level, self.each_frame = Level(inputs), each_frame
        self.lstm = nn.LSTM(features, hidden, batch_first=True, bidirectional=True)
        self.head = nn.Sequential(nn.Dropout(0.5), nn.Linear(2 * hidden, classes))

    def forward(self, inputs: Tensor) -> Tensor:
        frames = self.each_frame(self.level(inputs).flatten(0, 1)).unflatten(0, inputs.shape[:2])
        return self.head(self.lstm(frames)[0].mean(1))


class CnnLstm(Network):
    RATE: ClassVar = 6e-3

    @classmethod
    def inputs(cls, points: Array, options: Mapping[str, Any]) -> Array:
        """`(batch, frames, 7, JOINTS, JOINTS)`: the distances, their parts along each axis, and how those change."""
        axes = np.moveaxis(points, -1, 2)
        parts = axes[..., None] - axes[..., None, :]
        gaps = np.sqrt((parts**2).sum(2, keepdims=True))
        return np.concatenate([gaps, parts, 4 * np.gradient(parts, axis=1)], 2) * (2 * _WEIGHTS)

    @classmethod
    def build(cls, classes: int, options: Mapping[str, Any]) -> Learner:
        layers = nn.Sequential()
        for inputs, outputs, stride in ((7, 16, 2), (16, 32, 2), (32, 24, 1)):
            layers.extend([nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU()])
        return Recurrent(classes, 7 * _WEIGHTS.size, layers.extend([nn.Flatten(), nn.Dropout(0.5)]), 24 * 4 * 4)


class Lstm(Network):
    RATE: ClassVar = 6e-3

    @classmethod
    def build(cls, classes: int, options: Mapping[str, Any]) -> Learner:
        return Recurrent(classes, features := 9 * len(poses.JOINTS), nn.Flatten(), features)
