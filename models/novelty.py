"""Whether a clip is far from everything that was taught. It is coarse, and the same for every recogniser."""

import numpy as np

from ..core import series
from ..core.vec import Array
from . import descriptors as describe
from . import poses
from .recogniser import Lesson
from .storage import State

SHAPES = {"examples": ("examples", 720), "reaches": ("examples",), "stillest": ()}
_EXAMPLES = 30
_MARGIN = 2.0
"""Beyond a move's own spread. People who were not in the lesson come within two thirds of it."""
_STANDING = 0.03
"""Metres of liveliness that swaying and a sensor's drift explain."""


def _described(points: Array) -> Array:
    return describe.summary(describe.places(points), (1, 3))


def learn(lesson: Lesson) -> State:
    examples, reaches = [], []
    for label in range(len(lesson.labels)):
        points = lesson.points[lesson.targets == label]
        points = points[series.spread(len(points), _EXAMPLES)]
        plain, mirrored = _described(points), _described(poses.mirrored(points))
        apart = np.minimum(describe.distances(plain, plain), describe.distances(plain, mirrored))
        # One demonstration says nothing of a move's spread, and gets a generous one.
        spread = apart[np.triu_indices(len(points), 1)].mean() if len(points) > 1 else _MARGIN
        examples += [plain, mirrored]
        reaches += [spread + _MARGIN] * 2 * len(points)
    stillest = min(0.5 * poses.liveliness(lesson.points).min(), _STANDING)
    return {
        "examples": np.concatenate(examples),
        "reaches": np.array(reaches),
        # A held pose in the lesson teaches that stillness can be a move.
        "stillest": np.array(stillest * (stillest > _STANDING / 2)),
    }


def familiar(points: Array, state: State) -> Array:
    """`(clips,)`, from stacked clips."""
    near = describe.distances(_described(points), state["examples"]) <= state["reaches"]
    return near.any(1) & (poses.liveliness(points) >= state["stillest"])
