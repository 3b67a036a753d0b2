"""From a flat figure to directions in space, by a small network that also says how unsure it is of each one's depth.

It works in the axes of a camera that looks straight at the hips: right, down and away. It has learnt how bodies in
general are built and stand, and knows nothing of any routine. benchmarks/camera_train.py makes it.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from ..core import skeleton as sk
from ..core.scoring import joints
from ..core.scoring.track import spans_of
from ..core.vec import Array, length, unit, zeroed
from .figure import LENGTHS, POINTS, mirrored

WEIGHTS = Path(__file__).with_name("lifting.npz")
SPANS = len(LENGTHS)
_GAUGE = np.r_[1, 5:13]
"""The trunk and limbs, whose lengths in the picture give its scale."""


@dataclass(frozen=True, eq=False)
class Lifted:
    directions: Array
    """`(frames, SPANS, 3)`."""
    doubts: Array
    """`(frames, SPANS)`: the mean error to expect in depth, in radians."""
    up: Array
    """`(frames, 3)`: which way gravity seems to be from, going by how the body stands."""


def features(plane: Array, trust: Array, up: Array, lengths: Array = LENGTHS) -> Array:
    """The network's input, which begins with the spans as the picture shows them.

    `plane` is `(frames, JOINTS, 2)` and `up` is `(frames, 3)`, and either may be NaN. `lengths` are the dancer's own,
    so that a short arm is not taken for one that points at us. The pose model's own guess at depth is left out: a
    network that leans on it does worse on every body but the one that it was trained on.
    """
    spans = spans_of(plane)
    shares = length(spans[:, _GAUGE]) / lengths[_GAUGE]
    known = np.isfinite(shares) * LENGTHS[_GAUGE]
    scale = np.sqrt(np.nansum(known * shares**4, 1) / (known.sum(1) + 1e-9)) ** 0.5 + 1e-9
    spans = (spans / (scale[:, None, None] * lengths[:, None])).clip(-2, 2)
    told = np.isfinite(up[:, :1])
    parts = (spans, length(spans) - 0.8, np.isnan(spans[..., 0]), 1 - trust[:, POINTS], 2 * up[:, ::2], told)
    return zeroed(np.concatenate([part.reshape(len(plane), -1) for part in parts], 1)).astype(np.float32)


def lift(plane: Array, trust: Array, up: Array, lengths: Array) -> Lifted:
    """The mean of what the network makes of the figure and of its mirror image."""
    both = (plane, plane[:, sk.OPPOSITE] * (-1, 1)), (trust, trust[:, sk.OPPOSITE]), (up, up * sk.MIRROR)
    plane, trust, up = map(np.concatenate, both)
    out = _network(given := features(plane, trust, up, lengths), _layers())
    directions = out[:, : 3 * SPANS].reshape(-1, SPANS, 3).astype(float)
    directions[..., :2] += given[:, : 2 * SPANS].reshape(-1, SPANS, 2)
    parts = unit(directions), np.exp(out[:, 3 * SPANS : 4 * SPANS] - 2.0), unit(out[:, -3:] + (0, -1, 0))
    own, other = (Lifted(*half) for half in zip(*(np.split(part, 2) for part in parts)))
    return Lifted(
        unit(own.directions + mirrored(other.directions)),
        (own.doubts + other.doubts[:, joints.OPPOSITE]) / 2,
        unit(own.up + other.up * sk.MIRROR),
    )


def _network(given: Array, layers: list[Array]) -> Array:
    def through(index: int, values: Array) -> Array:
        return values @ layers[index][:-1] + layers[index][-1]

    hidden = through(0, given)
    for index in range(1, len(layers) - 1, 2):
        hidden += through(index + 1, np.maximum(through(index, hidden), 0))
    return through(-1, hidden)


@cache
def _layers() -> list[Array]:
    with np.load(WEIGHTS, allow_pickle=False) as stored:
        return [stored[f"arr_{index}"].astype(np.float32) for index in range(len(stored))]
