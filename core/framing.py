"""A steady camera that keeps dancers in frame."""

from dataclasses import dataclass

import numpy as np

from . import quat, series
from .vec import Array, X, Z, cross

PITCH = np.radians(9)
LENS = 4.4
"""Distance over half the height of what is in view: a mild telephoto, which keeps limbs in proportion."""
AHEAD = np.array([0, np.cos(PITCH), -np.sin(PITCH)])
UP = cross(X, AHEAD)
_MARGIN = 0.09


@dataclass(frozen=True, eq=False)
class Shot:
    """The camera always looks along `AHEAD`, from the front."""

    centres: Array
    """`(frames, 3)`: the spot on the floor that it follows."""
    halves: Array
    """`(frames,)`: half the height, in metres, of what is in view there."""
    turn: Array
    """3x3: the room is turned by this first, and all else here is in the turned room."""

    def eye(self, frame: int | slice) -> Array:
        half = np.asarray(self.halves[frame])[..., None]
        # The floor under the dancer is kept near the bottom of the picture, whatever the zoom.
        return self.centres[frame] + half * (0.78 * Z - LENS * AHEAD)

    def matrix(self, frame: int, aspect: float) -> Array:
        """4x4, from the room to clip space."""
        view = np.eye(4)
        view[:3, :3] = X, UP, -AHEAD
        view[:3, 3] = -view[:3, :3] @ self.eye(frame)
        near, far = 0.2 * LENS * self.halves[frame], 4 * LENS * self.halves[frame]
        lens = np.diag([LENS / aspect, LENS, (near + far) / (near - far), 0])
        lens[2, 3], lens[3, 2] = 2 * near * far / (near - far), -1
        return lens @ view


def follow(points: Array, aspect: float, rate: float, yaw: float = 0.0) -> Shot:
    """A shot with all of `(frames, n, 3)` points, and the flesh on them, in a picture of this width over height."""
    turn = quat.to_matrix(quat.about(Z, yaw))
    points = points @ turn.T.astype(points.dtype)
    middle = (points.min(1) + points.max(1)) / 2 * (1, 1, 0)
    # Smoothing holds the ends, which would leave the camera behind a dancer who starts on the move.
    course = np.linspace(middle[0], middle[-1], len(middle))
    centres = course + series.smooth(middle - course, 0.6 * rate)
    (needed,) = series.in_blocks(len(points), lambda span: (_needed(points[span] - centres[span, None], aspect),))
    # Zooming is distracting, so the shot stays as wide as most of the dance needs.
    return Shot(centres, series.envelope(np.maximum(needed, np.quantile(needed, 0.92)), 0.8 * rate), turn)


def _needed(offsets: Array, aspect: float) -> Array:
    depth, side, rise = offsets @ AHEAD, np.abs(offsets[..., 0]), offsets @ UP
    aim_depth, aim_rise = 0.78 * AHEAD[2], 0.78 * UP[2]
    # Each edge of the picture gives a least half height, as the camera's place is linear in it.
    spare = 1 - aim_depth / LENS
    return np.max(
        [
            ((side + _MARGIN) / aspect - depth / LENS) / spare,
            (rise + _MARGIN - depth / LENS) / (spare + aim_rise),
            (_MARGIN / 2 - rise - depth / LENS) / (spare - aim_rise),
        ],
        axis=(0, 2),
    )


def side_by_side(left: Array, right: Array) -> float:
    """How far to move the second of two `(frames, n, 3)` dancers along X so that they never meet or hide each other."""
    return float((left[..., 0].max(1) - right[..., 0].min(1)).max() + 0.5)
