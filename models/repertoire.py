"""The teacher's demonstration as embedded windows, and the evidence that a learner is at each of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Self

import numpy as np

from ..core import series
from ..core.vec import Array
from . import encoder, poses, windows
from .storage import State

ALIKE, PLAINLY_ALIKE = 0.65, 0.75
"""The least closeness at which the learner is doing the teacher's move; and what one window needs to begin saying so,
since any two dances have a second in common."""
OTHER_SIDE = 0.1
"""How much closer the side that is not expected must be, or a step left would pass for a mirrored step right."""
DOUBT = 0.05
"""A move that is closer by this much is e times as likely."""
SPEEDS = (1.0, 0.6)
_MEMORY, _LEAP, _FURTHEST = 0.75, 0.2, 3
_CHUNK, _OVERLAP = 400, 20
_STRETCH, _GLANCE, _CONTENDERS = 10, 5, 4


@dataclass(frozen=True, eq=False)
class Repertoire:
    embedded: Array
    """`(speeds, 2, places, features)`: a place every hop, as danced and in mirror image."""

    @classmethod
    def of(cls, points: Array, weights: State, trailing: bool, others: int = 0) -> Self:
        """From a prepared body; `others` as in `embedded_along`."""
        ways = [(side, speed) for speed in SPEEDS for side in (points, poses.mirrored(points))]
        found = np.stack([windows.embedded_along(side, weights, trailing, speed, others) for side, speed in ways])
        return cls(found.reshape(len(SPEEDS), 2, *found.shape[1:]))

    @cached_property
    def _squares(self) -> Array:
        return encoder.squares(self.embedded).ravel()

    def closeness(self, learner: Array) -> Array:
        """`(learner's windows, 2, places)`, at whichever speed fits best."""
        close = encoder.closeness(learner, self.embedded.reshape(-1, self.embedded.shape[-1]), self._squares)
        return close.reshape(len(learner), *self.embedded.shape[:3]).max(1)

    def evidence(self, learner: Array) -> Iterator[tuple[slice, Array, Array]]:
        """For a whole recording, from what comes before and after alike.

        It comes in pieces: some of the learner's windows, the places worth comparing, and `(windows, 2, places)`.
        """
        for start in range(0, len(learner), _CHUNK):
            first = max(start - _OVERLAP, 0)
            places = self._likely(some := learner[first : start + _CHUNK + _OVERLAP])
            close = Repertoire(self.embedded.take(places, 2)).closeness(some)
            onward, backward = (np.stack(list(accumulate(rows, carried))) for rows in (close, close[::-1, :, ::-1]))
            both = (onward + backward[::-1, :, ::-1]) / 2
            yield slice(start, start + _CHUNK), places, both[start - first :][:_CHUNK]

    @cached_property
    def _outline(self) -> Array:
        """`(ways and offsets, stretches, features)`: every other place, at unit length."""
        count, features = self.embedded.shape[2:]
        some = self.embedded.take(np.arange(0, _STRETCH, 2)[:, None] + np.arange(0, count, _STRETCH), 2, mode="clip")
        return (some * encoder.squares(some)[..., None] ** -0.5).reshape(-1, some.shape[-2], features)

    def _likely(self, learner: Array) -> Array:
        """Every place of a short routine. Of a long one, the stretches that are most like any part of the learner."""
        places = np.arange(self.embedded.shape[2])
        if len(places) <= windows.MANY:
            return places
        glances = learner[::_GLANCE] * encoder.squares(learner[::_GLANCE])[:, None] ** -0.5
        alike = (glances @ self._outline.swapaxes(1, 2)).max(0)
        merit = (alike - alike.max(1, keepdims=True)).max(0)
        # A path needs the stretches on either side, too.
        merit = np.maximum(merit, series.widen(merit, 1) - 1e-5)
        best = np.argsort(-merit, kind="stable")[: windows.MANY // _STRETCH]
        return places[np.isin(places // _STRETCH, best)]


def carried(evidence: Array, closeness: Array) -> Array:
    """`(2, places)` one hop later: a running mean of closeness along the best path, which goes on or pays to leap."""
    before = np.maximum(evidence, evidence.max(1, keepdims=True) - _LEAP)
    for step in range(1, _FURTHEST + 1):
        np.maximum(before[:, step:], evidence[:, :-step], out=before[:, step:])
    return _MEMORY * before + (1 - _MEMORY) * closeness


def on_side(evidence: Array, mirrored: bool) -> Array:
    """`(n, 2, m)` to `(n, m)`: on the side that is expected, unless the other is plainly closer."""
    best = evidence.max(2)
    other = best[:, int(not mirrored)] - best[:, int(mirrored)] > OTHER_SIDE
    return evidence[np.arange(len(evidence)), (other ^ mirrored).astype(int)]


def best_of_each(evidence: Array, labels: Array) -> tuple[Array, Array]:
    """The labels that the places have, rising, and the best evidence `(..., those labels)` for each."""
    order = np.argsort(labels, kind="stable")
    present, starts = np.unique(labels[order], return_index=True)
    return present, np.maximum.reduceat(evidence[..., order], starts, -1)


def odds_of(by_move: Array) -> Array:
    """`(n, moves)`. Only the nearest few have any, or hundreds of faint likenesses would outweigh a plain one."""
    least = np.sort(by_move)[:, -_CONTENDERS:][:, :1]
    return np.exp(by_move.astype(float) / DOUBT) * ~(by_move < least)
