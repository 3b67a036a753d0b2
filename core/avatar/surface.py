"""Quad surfaces whose vertices carry skin weights, and the few operations that modelling them takes."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..vec import Array
from .bones import standard_bones

Weights = Mapping[str, float]
Loop = Sequence[int]


@dataclass
class Cage:
    """A vertex is a row: x, y, z, its ink (0 for skin, 1 for hair and features), then a weight per bone."""

    rows: list[Array] = field(default_factory=list)
    quads: list[tuple[int, int, int, int]] = field(default_factory=list)

    def add(self, points: Array, weights: Weights, ink: float = 0.0) -> list[int]:
        shares = np.array([weights.get(name, 0.0) for name in standard_bones()]) / sum(weights.values())
        self.rows.extend(np.c_[points, np.tile(np.r_[ink, shares], (len(points), 1))])
        return list(range(len(self.rows) - len(points), len(self.rows)))

    def bridge(self, a: Loop, b: Loop, skip: Sequence[int] = ()) -> None:
        """Join two loops that run anticlockwise seen from `b`'s side, leaving holes at the steps in `skip`."""
        self.quads += [(a[i], a[(i + 1) % len(a)], b[(i + 1) % len(a)], b[i]) for i in range(len(a)) if i not in skip]

    def tube(self, loops: Sequence[Loop]) -> None:
        for a, b in itertools.pairwise(loops):
            self.bridge(a, b)

    def cap(self, loop: Loop) -> None:
        """Close the far end of a tube with a ladder of quads."""
        self.quads += [(loop[i], loop[i + 1], loop[-2 - i], loop[-1 - i]) for i in range(len(loop) // 2 - 1)]

    def arrays(self) -> tuple[Array, Array]:
        """Rows and quads, without the vertices that holes left unused."""
        used, quads = np.unique(self.quads, return_inverse=True)
        return np.array(self.rows)[used], quads.reshape(-1, 4)


def mean_by(groups: Array, values: Array) -> Array:
    """The mean of the `values` rows in each group; groups are numbered from 0, none empty."""
    order, counts = np.argsort(groups, kind="stable"), np.bincount(groups)
    return np.add.reduceat(values[order], np.cumsum(counts) - counts) / counts[:, None]


def subdivide(rows: Array, quads: Array) -> tuple[Array, Array]:
    """One level of Catmull-Clark on a closed surface."""
    start, end = quads.ravel(), np.roll(quads, -1, 1).ravel()
    edge = np.unique(np.minimum(start, end) * len(rows) + np.maximum(start, end), return_inverse=True)[1]
    faces = rows[quads].mean(1)
    beside, middles = np.repeat(faces, 4, 0), (rows[start] + rows[end]) / 2
    valence = np.bincount(start)[:, None]
    corners = (mean_by(start, beside + 2 * middles) + (valence - 3) * rows) / valence
    edges = mean_by(edge, (middles + beside) / 2)
    edge = len(rows) + edge.reshape(-1, 4)
    face = np.repeat(len(rows) + len(edges) + np.arange(len(quads)), 4).reshape(-1, 4)
    return np.r_[corners, edges, faces], np.stack([quads, edge, face, np.roll(edge, 1, 1)], -1).reshape(-1, 4)
