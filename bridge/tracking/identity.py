"""Staying with one learner among passers-by and reflections, whatever ids the sensor hands out."""

from collections.abc import Mapping

import numpy as np

from ...core import series
from ...core.vec import Array, length
from ..placement import BEST_SPOT

_PATIENCE = 5.0
"""Seconds for which the learner's place is kept for them."""
_LEAP, _PACE = 0.45, 1.5
"""A body may be the learner's within this many metres, and this many more for each second that they were hidden."""


class Follower:
    def __init__(self) -> None:
        self._id: int | None = None
        self._last, self._time = np.array(np.nan), -np.inf
        self._others: set[int] = set()

    def choose(self, time: float, bodies: Mapping[int, Array], dancing: bool) -> tuple[int | None, bool]:
        """The learner's id among bodies of `(JOINTS, 3)`, and whether this is someone new."""
        if not bodies:
            return None, False
        hidden = time - self._time
        if bodies.keys() == {self._id} and hidden < _PATIENCE:
            chosen, is_new = self._id, False
        else:
            chosen, is_new = self._among(bodies, hidden, dancing)
        if chosen is not None:
            self._id, self._last, self._time, self._others = chosen, bodies[chosen], time, bodies.keys() - {chosen}
        return chosen, is_new

    def _among(self, bodies: Mapping[int, Array], hidden: float, dancing: bool) -> tuple[int | None, bool]:
        # A reflection is always further off than the one who casts it.
        astray = {name: series.median(length(body[:, :2] - BEST_SPOT), 1e9) for name, body in bodies.items()}
        best = min(astray, key=astray.__getitem__)
        if hidden >= _PATIENCE:
            return best, True
        # Ids are believed until the bodies say otherwise: two who cross may come out with each other's.
        costs = {}
        for name, body in bodies.items():
            moved = float(series.average(length(body - self._last)))
            if name in self._others:
                costs[name] = moved + 0.15 if hidden < 0.2 and moved < 0.2 else np.inf
            elif moved < _LEAP + _PACE * hidden:
                costs[name] = moved + 0.1 * (name != self._id)
        nearest = min(costs, key=costs.__getitem__, default=None)
        if nearest is not None and costs[nearest] == np.inf:
            nearest = None
        if nearest is None and self._id in bodies and hidden > 0.5:
            nearest = self._id
        # Before the dance, the learner is whoever takes the floor.
        if not dancing and nearest is not None and astray[best] < astray[nearest] - 0.6:
            return best, True
        return nearest, False
