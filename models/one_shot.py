"""Whole clips recognised by the shipped encoder, from as little as one demonstration of each move."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

import numpy as np

from ..core.vec import Array
from . import encoder, windows
from .clips import Clip
from .recogniser import Cost, Lesson, Recogniser, Run, State, part, prefixed, size_of, softmax
from .repertoire import ALIKE, OTHER_SIDE, Repertoire, embedded_along, needed_along

_DOUBT = 0.05


class OneShot(Recogniser):
    """The encoder is stored with the demonstrations, which mean nothing to any other."""

    OPTIONS: ClassVar = {"encoder": ""}
    FEWEST_LABELS: ClassVar = 1

    @classmethod
    def learn(cls, lesson: Lesson, run: Run) -> State:
        weights = encoder.shipped(Path(run.options["encoder"] or encoder.SHIPPED))
        shown = [Repertoire.of(windows.prepared(clip.points), weights, False).embedded for clip in lesson.clips]
        targets = np.repeat(lesson.targets, [own.shape[2] for own in shown])
        return prefixed("encoder", weights) | {"embedded": np.concatenate(shown, 2), "targets": targets}

    def scores(self, clip: Clip) -> Array:
        """`(2, classes)`: the mean evidence for each move and its mirror image, leaving out any standing about."""
        points = windows.prepared(clip.points)
        learner, needed = embedded_along(points, part("encoder", self.state), False), needed_along(points)
        members = [self.state["targets"] == label for label in range(self.classes)]
        pieces = Repertoire(self.state["embedded"]).evidence(learner)
        best = np.concatenate([np.stack([piece[..., own].max(-1) for own in members], -1) for piece in pieces])
        idle = best.max((1, 2)) < needed
        return best[~idle].mean(0) if (~idle).sum() >= min(8, len(idle) / 2) else 0.1 * best.mean(0)

    def judge(self, clips: Sequence[Clip]) -> tuple[Array, Array]:
        scores = np.stack([self.scores(clip) for clip in clips])
        best = scores.max(2)
        scores = scores[np.arange(len(clips)), (best[:, 1] - best[:, 0] > OTHER_SIDE).astype(int)]
        return softmax(scores / _DOUBT), scores.max(1) >= ALIKE

    def cost(self, clip: Clip) -> Cost:
        weights = part("encoder", self.state)
        each = encoder.flops(weights, windows.FRAMES) + 2 * self.state["embedded"].size
        return Cost(size_of(weights), each * len(windows.times_of(clip.points)))
