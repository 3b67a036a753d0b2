"""Kernel ridge regression on several views of a clip at once. It needs only NumPy."""

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any, ClassVar

import numpy as np

from ..core import series
from ..core.vec import Array, length
from . import descriptors as describe
from . import poses
from .clips import Clip, stacked
from .recogniser import Cost, Lesson, Recogniser, Run, softmax
from .storage import State, size_of

LIMITS = {"moves": 1000, "takes": 5000, "examples": 10_000}
"""An example is a take, or its mirror image."""
FRAMES, _WARPED_FRAMES = 32, 20
SHARES = (0.2, 0.2, 0.2, 0.1, 0.1, 0.2)
"""Of each view."""
_RIDGE, _SHARPNESS, _FAMILIAR = 0.03, 16.0, 0.12


def views(points: Array) -> list[Array]:
    """Half tell how the body moves, and half what shapes it passes through."""
    return list(map(np.concatenate, zip(*map(_views, describe.batches(points)))))


def _views(points: Array) -> list[Array]:
    places = describe.places(points)
    speeds = describe.velocities(places)
    # The root keeps the way a joint goes, and plays down how fast.
    ways = speeds / np.sqrt(length(speeds)[..., None] + 0.01)
    path = np.concatenate([0.5 * places, places - places.mean(1, keepdims=True), ways], -1)
    directions = describe.directions(points)
    return [
        describe.reframed(ways, _WARPED_FRAMES),
        describe.reframed(path, _WARPED_FRAMES),
        describe.together(np.concatenate([places, 4 * speeds], -1), 3e-3),
        describe.summary(places),
        describe.summary(directions, (1, 3)),
        describe.reframed(np.log(describe.gaps(points) + 0.1), 16).reshape(len(points), -1),
    ]


def likeness(new: list[Array], known: list[Array], shares: Sequence[float], scales: Array) -> Array:
    """`(new, known)`, 0 to 1, over all the views."""
    kernels = (w * np.exp(-describe.distances(a, b) / scale) for a, b, w, scale in zip(new, known, shares, scales))
    return reduce(np.add, kernels)


def scales_of(described: list[Array]) -> Array:
    """The typical distance between two clips, in each view."""
    samples = [view[series.spread(len(view), 200)] for view in described]
    medians = [np.median(describe.distances(some, some)[np.triu_indices(len(some), 1)]) for some in samples]
    return np.maximum(medians, 1e-3)


def whitening(kernel: Array) -> Array:
    """Turns a row of likenesses into features whose products are the likenesses."""
    values, vectors = np.linalg.eigh(kernel.astype(float))
    # Warped distances make no true kernel, so some eigenvalues are negative.
    return vectors[:, values > 1e-5] / np.sqrt(values[values > 1e-5])


def ridge(features: Array, targets: Array, classes: int) -> Array:
    """`(features, classes)` weights, for features that are at right angles to each other."""
    return features.T @ (np.eye(classes)[targets] - 1 / classes) / ((features**2).sum(0) + _RIDGE)[:, None]


def verdicts(scores: Array) -> tuple[Array, Array]:
    # Far from every clip of the lesson, all scores fall towards zero.
    return softmax(_SHARPNESS * scores), scores.max(1) > _FAMILIAR * (1 - 1 / scores.shape[1])


def flops(known: list[Array]) -> int:
    """Of the distances to every known clip, which outweigh the rest. A warp visits five ninths of its grid."""
    return round(2 * sum(view.size * (1 if view.ndim == 2 else 5 * view.shape[1] / 9) for view in known))


class KernelRidge(Recogniser):
    SHAPES: ClassVar = {
        "points": ("examples", FRAMES, len(poses.JOINTS), 3),
        "scales": (len(SHARES),),
        "weights": ("examples", "moves"),
    }
    LIMITS: ClassVar = LIMITS

    def __init__(self, state: State, classes: int, options: Mapping[str, Any]) -> None:
        super().__init__(state, classes, options)
        self._known = views(state["points"])

    @classmethod
    def learn(cls, lesson: Lesson, run: Run) -> State:
        points, targets = lesson.both_sides()
        known = views(points := describe.reframed(points, FRAMES))
        kernel = likeness(known, known, SHARES, scales := scales_of(known))
        white = whitening(kernel)
        weights = white @ ridge(kernel @ white, targets, len(lesson.labels))
        return {"points": points, "scales": scales, "weights": weights}

    def judge(self, clips: Sequence[Clip]) -> tuple[Array, Array]:
        new = views(describe.reframed(stacked(clips), FRAMES))
        return verdicts(likeness(new, self._known, SHARES, self.state["scales"]) @ self.state["weights"])

    def cost(self, clip: Clip) -> Cost:
        return Cost(size_of(self.state), flops(self._known))
