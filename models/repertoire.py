"""The teacher's demonstration as embedded windows, and the evidence that a learner is at each of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Self

import numpy as np

from ..core.vec import Array
from . import encoder, poses, windows

ALIKE, PLAINLY_ALIKE = 0.65, 0.75
"""The least closeness at which the learner is doing the teacher's move; and what one window needs to begin saying so,
since any two dances have a second in common."""
OTHER_SIDE = 0.1
"""How much closer the side that is not expected must be, or a step left would pass for a mirrored step right."""
_SPEEDS = (1.0, 0.6)
_MEMORY, _LEAP, _FURTHEST = 0.75, 0.2, 3
_CHUNK, _OVERLAP = 400, 20


@dataclass(frozen=True, eq=False)
class Repertoire:
    embedded: Array
    """`(speeds, 2, places, features)`: a place every hop, as danced and in mirror image."""

    @classmethod
    def of(cls, points: Array, weights: dict[str, Array], trailing: bool) -> Self:
        """From a prepared body."""
        ways = [(side, speed) for speed in _SPEEDS for side in (points, poses.mirrored(points))]
        found = np.stack([embedded_along(side, weights, trailing, speed) for side, speed in ways])
        return cls(found.reshape(len(_SPEEDS), 2, *found.shape[1:]))

    @cached_property
    def _squares(self) -> Array:
        return encoder.squares(self.embedded).ravel()

    def closeness(self, learner: Array) -> Array:
        """`(learner's windows, 2, places)`, at whichever speed fits best."""
        close = encoder.closeness(learner, self.embedded.reshape(-1, self.embedded.shape[-1]), self._squares)
        return close.reshape(len(learner), *self.embedded.shape[:3]).max(1)

    def evidence(self, learner: Array) -> Iterator[Array]:
        """For a whole recording, from what comes before and after alike; in pieces of `(windows, 2, places)`."""
        for start in range(0, len(learner), _CHUNK):
            first = max(start - _OVERLAP, 0)
            close = self.closeness(learner[first : start + _CHUNK + _OVERLAP])
            onward, backward = (np.stack(list(accumulate(rows, carried))) for rows in (close, close[::-1, :, ::-1]))
            yield ((onward + backward[::-1, :, ::-1]) / 2)[start - first :][:_CHUNK]


def carried(evidence: Array, closeness: Array) -> Array:
    """`(2, places)` one hop later: a running mean of closeness along the best path, which goes on or pays to leap."""
    before = np.maximum(evidence, evidence.max(1, keepdims=True) - _LEAP)
    for step in range(1, _FURTHEST + 1):
        np.maximum(before[:, step:], evidence[:, :-step], out=before[:, step:])
    return _MEMORY * before + (1 - _MEMORY) * closeness


def _along(points: Array, trailing: bool = False, speed: float = 1.0) -> Iterator[Array]:
    times = windows.times_of(points)
    return (windows.cut(points, times[i : i + _CHUNK], trailing, speed) for i in range(0, len(times), _CHUNK))


def embedded_along(points: Array, weights: dict[str, Array], trailing: bool, speed: float = 1.0) -> Array:
    """A prepared body's window at every hop."""
    return np.concatenate([windows.embedded(piece, weights) for piece in _along(points, trailing, speed)])


def needed_along(points: Array) -> Array:
    return np.concatenate([windows.needed(piece) for piece in _along(points)])
