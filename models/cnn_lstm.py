"""CNN-LSTM, which sees each frame as an image of the distances between joints; and a plain LSTM to compare with."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from torch import Tensor, nn

from ..core.vec import Array, length
from . import poses
from .network import Network
from .training import Learner

# Weights of the trunk, the arms and the legs. Two joints of different parts get the mean of theirs.
_PARTS = np.full(len(poses.JOINTS), 0.6, np.float32)
_PARTS[poses.ARMS], _PARTS[poses.LEGS] = 1.4, 1.0
_WEIGHTS = (_PARTS[:, None] + _PARTS) / 2


class Recurrent(Learner):
    def __init__(self, classes: int, each_frame: nn.Module, features: int, hidden: int = 96) -> None:
        super().__init__()
        self.each_frame, self.lstm = each_frame, nn.LSTM(features, hidden, batch_first=True, bidirectional=True)
        self.head = nn.Sequential(nn.Dropout(0.5), nn.Linear(2 * hidden, classes))

    def forward(self, inputs: Tensor) -> Tensor:
        frames = self.each_frame(inputs.flatten(0, 1)).unflatten(0, inputs.shape[:2])
        return self.head(self.lstm(frames)[0].mean(1))


class CnnLstm(Network):
    FRAMES: ClassVar = 24
    RATE: ClassVar = 6e-3

    @classmethod
    def inputs(cls, points: Array, options: Mapping[str, Any]) -> Array:
        """`(batch, frames, 3, JOINTS, JOINTS)`: the distances, their change, and how far one joint is above another."""
        between = points[:, :, :, None] - points[:, :, None]
        gaps = length(between)
        return np.stack([gaps, 8 * np.gradient(gaps, axis=1), between[..., 2]], 2) * _WEIGHTS

    @classmethod
    def build(cls, classes: int, options: Mapping[str, Any]) -> Learner:
        layers = nn.Sequential()
        for inputs, outputs, stride in ((3, 16, 2), (16, 32, 2), (32, 32, 1)):
            layers.extend([nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU()])
        return Recurrent(classes, layers.extend([nn.Flatten(), nn.Dropout(0.5)]), 32 * 4 * 4)


class Lstm(Network):
    RATE: ClassVar = 6e-3

    @classmethod
    def build(cls, classes: int, options: Mapping[str, Any]) -> Learner:
        return Recurrent(classes, nn.Flatten(), 9 * len(poses.JOINTS))
