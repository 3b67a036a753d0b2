"""The nearest neighbour by dynamic time warping on the limbs' directions, to compare with."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from ..core.vec import Array
from . import descriptors as describe
from . import kernel, poses
from .clips import Clip, stacked
from .recogniser import Cost, Lesson, Recogniser, Run, softmax
from .repertoire import best_of_each
from .storage import State

_FRAMES, _BONES = 32, np.r_[poses.NECK, poses.ARMS, poses.LEGS] - 1


def _limbs(points: Array) -> Array:
    directions = describe.directions(describe.reframed(points, _FRAMES)).reshape(len(points), _FRAMES, -1, 3)
    return directions[:, :, _BONES].reshape(len(points), _FRAMES, -1)


class NearestDtw(Recogniser):
    SHAPES: ClassVar = {"limbs": ("examples", _FRAMES, 3 * len(_BONES)), "targets": ("examples",)}

    @classmethod
    def learn(cls, lesson: Lesson, run: Run) -> State:
        points, targets = lesson.both_sides()
        return {"limbs": _limbs(points), "targets": targets}

    def judge(self, clips: Sequence[Clip]) -> tuple[Array, Array]:
        distances = describe.distances(_limbs(stacked(clips)), self.state["limbs"]) + 1e-6
        return softmax(best_of_each(-10 * np.log(distances), self.state["targets"])[1]), np.ones(len(clips), bool)

    def cost(self, clip: Clip) -> Cost:
        return Cost(self.state["limbs"].size, kernel.flops([self.state["limbs"]]))
