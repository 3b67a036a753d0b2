"""Whole clips recognised by the shipped encoder, from as little as one demonstration of each move."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import ClassVar

import numpy as np

from ..core.formats.routine_file import MOST_MOVES
from ..core.vec import Array
from . import encoder, windows
from .clips import Clip
from .recogniser import Cost, Lesson, Recogniser, Run
from .repertoire import ALIKE, SPEEDS, Repertoire, best_of_each, odds_of, on_side
from .storage import State, part, prefixed, size_of


class OneShot(Recogniser):
    """The encoder is stored with the demonstrations, which mean nothing to any other."""

    OPTIONS: ClassVar = {"encoder": ""}
    SHAPES: ClassVar = {
        **prefixed("encoder", encoder.shapes(windows.FRAMES)),
        "embedded": (len(SPEEDS), 2, "places", encoder.FEATURES),
        "targets": ("places",),
    }
    LIMITS: ClassVar = {"moves": MOST_MOVES}
    FEWEST_MOVES: ClassVar = 1

    @classmethod
    def learn(cls, lesson: Lesson, run: Run) -> State:
        weights = encoder.shipped(Path(run.options["encoder"] or encoder.SHIPPED))
        counts = [len(windows.times_of(clip.points)) for clip in lesson.clips]
        total, bodies = sum(counts), (windows.prepared(clip.points) for clip in lesson.clips)
        shown = [Repertoire.of(body, weights, False, total - count).embedded for body, count in zip(bodies, counts)]
        targets = np.repeat(lesson.targets, counts)
        return prefixed("encoder", weights) | {"embedded": np.concatenate(shown, 2), "targets": targets}

    @cached_property
    def _repertoire(self) -> Repertoire:
        return Repertoire(self.state["embedded"])

    def _scores(self, clip: Clip) -> Array:
        """`(2, classes)`: the mean evidence for each move and its mirror image, leaving out any standing about."""
        points, weights = windows.prepared(clip.points), part("encoder", self.state)
        learner, needed = windows.embedded_along(points, weights, False), windows.needed_along(points)
        totals, in_moves, moving = np.zeros((2, self.classes)), np.zeros((2, self.classes)), 0
        for some, places, evidence in self._repertoire.evidence(learner):
            labels, best = best_of_each(evidence, self.state["targets"][places])
            dancing = best.max((1, 2)) >= needed[some]
            totals[:, labels] += best.sum(0)
            in_moves[:, labels] += best[dancing].sum(0)
            moving += dancing.sum()
        return in_moves / moving if moving >= min(8, len(needed) / 2) else 0.1 * totals / len(needed)

    def judge(self, clips: Sequence[Clip]) -> tuple[Array, Array]:
        scores = on_side(np.stack([self._scores(clip) for clip in clips]), mirrored=False)
        odds = odds_of(scores)
        return odds / odds.sum(1, keepdims=True), scores.max(1) >= ALIKE

    def cost(self, clip: Clip) -> Cost:
        weights = part("encoder", self.state)
        each = encoder.flops(weights, windows.FRAMES) + 2 * self.state["embedded"].size
        return Cost(size_of(weights), each * len(windows.times_of(clip.points)))
