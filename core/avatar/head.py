"""The mannequin's head: a calm face, and hair in a bun, so that its front reads from across a room."""

import numpy as np

from .. import series
from ..vec import Array
from .surface import Cage

_CHIN, _CROWN = 1.497, 1.712
# Height, half width, front, back.
_PROFILE = np.array([
    (1.497, 0.000, -0.058, -0.058),
    (1.503, 0.021, -0.081, -0.026),
    (1.522, 0.043, -0.086, 0.010),
    (1.548, 0.059, -0.089, 0.042),
    (1.580, 0.068, -0.089, 0.068),
    (1.612, 0.072, -0.088, 0.084),
    (1.645, 0.072, -0.087, 0.089),
    (1.676, 0.063, -0.075, 0.079),
    (1.701, 0.038, -0.044, 0.050),
    (1.712, 0.000, 0.003, 0.003),
])  # fmt: skip
# Distance from the midline, height, the two spreads, and how far it stands out.
_RELIEF = (
    (0.000, 1.577, 0.011, 0.011, 0.016),  # nose
    (0.000, 1.598, 0.007, 0.018, 0.008),  # its bridge
    (0.031, 1.612, 0.018, 0.010, -0.006),  # eye sockets
    (0.044, 1.582, 0.020, 0.016, 0.004),  # cheeks
    (0.000, 1.547, 0.019, 0.009, 0.005),  # lips
    (0.000, 1.514, 0.017, 0.011, 0.004),  # chin
)
_HEAD = {"head": 1.0}


def head_cage() -> Cage:
    cage = Cage()
    # Vertices crowd where the face is.
    steps = np.linspace(-1, 1, 32, endpoint=False)
    around = np.pi * (0.3 * steps + 0.7 * steps * np.abs(steps))
    heights = np.r_[1.4972, 1.5, 1.506, np.arange(1.514, 1.635, 0.0085), 1.645, 1.66, 1.675, 1.69, 1.703, 1.711]
    _closed(cage, [_skull(around, np.full(len(around), height)) for height in heights], ink=0.0)

    around = np.linspace(-np.pi, np.pi, 28, endpoint=False)
    hairline = np.interp(np.abs(around), (0, 0.6, 1.1, 1.5, 2.2, np.pi), (1.672, 1.66, 1.628, 1.598, 1.568, 1.556))
    rings = [_skull(around, hairline, -0.003)]
    rings += [
        _skull(around, hairline + share * (1.7118 - hairline), 0.007)
        for share in (0.03, 0.2, 0.4, 0.6, 0.78, 0.92, 0.985, 1)
    ]
    _closed(cage, rings, ink=1.0)
    ball = [np.c_[np.sin(around[::2]) * np.sin(tilt), -np.cos(around[::2]) * np.sin(tilt), np.full(14, -np.cos(tilt))]
            for tilt in np.linspace(0.2, np.pi - 0.2, 8)]  # fmt: skip
    _closed(cage, [(0, 0.098, 1.682) + ring * (0.042, 0.038, 0.040) for ring in ball], ink=1.0)

    for side in (1, -1):
        _stroke(cage, side * 0.031, 1.611, 0.0145, 0.0050, arch=0.001, ink=1.0)
        _stroke(cage, side * 0.033, 1.628, 0.0190, 0.0018, arch=0.004, ink=0.8)
    _stroke(cage, 0.0, 1.548, 0.020, 0.0036, arch=-0.003, ink=0.55)
    return cage


def _closed(cage: Cage, rings: list[Array], ink: float) -> None:
    loops = [cage.add(ring, _HEAD, ink) for ring in rings]
    cage.tube(loops)
    cage.cap(loops[-1])
    cage.cap(loops[0][::-1])


def _section(heights: Array) -> list[Array]:
    """Half width, front and back. Interpolating by latitude, not height, rounds the chin and the crown."""

    def latitude(z: Array) -> Array:
        return np.arccos(np.clip(1 - 2 * (z - _CHIN) / (_CROWN - _CHIN), -1, 1))

    fine = np.linspace(0, np.pi, 200)
    return [
        np.interp(latitude(heights), fine, series.smooth(np.interp(fine, latitude(_PROFILE[:, 0]), column), 5))
        for column in _PROFILE.T[1:]
    ]


def _skull(around: Array, heights: Array, lift: float = 0.0) -> Array:
    """Points on the head, by angle from the nose and by height, `lift` metres off the skin."""
    width, front, back = _section(heights)
    x, y = width * np.sin(around), (front + back) / 2 + (front - back) / 2 * np.cos(around)
    for out, height, spread_x, spread_z, relief in _RELIEF:
        y -= (
            relief
            * (np.cos(around) > 0)
            * np.exp(-(((np.abs(x) - out) / spread_x) ** 2) - ((heights - height) / spread_z) ** 2)
        )
    points = np.c_[x, y, heights]
    return points + lift / 0.085 * (points - (0, 0, 1.62))


def _stroke(cage: Cage, x: float, z: float, half_width: float, half_height: float, arch: float, ink: float) -> None:
    """An almond drawn on the face."""
    along = np.linspace(-1, 1, 7)
    fullness = 1 - 0.92 * along**2
    edges = []
    for edge in (-1, 1):
        heights = z + fullness * (arch + edge * half_height)
        around = np.arcsin((x + half_width * along) / _section(heights)[0])
        edges.append(cage.add(_skull(around, heights, 0.0016), _HEAD, ink))
    cage.bridge(*edges, skip=(len(along) - 1,))
