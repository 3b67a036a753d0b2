"""A calibrated camera, and calibrating one from control points."""

from dataclasses import dataclass, field

import numpy as np

from ..core.errors import EightcountError
from ..core.vec import Array, length

MOST_CAMERAS = 24
LARGEST = 1e9
"""No number in a real calibration comes near this."""
_LEAST_POINTS, _POINTS_FOR_LENS = 6, 14


@dataclass(frozen=True, eq=False)
class Camera:
    name: str
    inner: Array
    """3x3: from the plane one unit ahead of the lens to pixels."""
    outer: Array
    """3x4: from the room to the camera's right, down and ahead."""
    distortion: Array = field(default_factory=lambda: np.zeros(8))
    """OpenCV's k1, k2, p1, p2, k3, k4, k5, k6; or for a fisheye k1 to k4."""
    fisheye: bool = False
    size: tuple[float, float] | None = None

    @classmethod
    def of(cls, name: str, projection: Array) -> "Camera":
        """From a 3x4 matrix, such as the eleven DLT parameters and a one."""
        if (
            not np.isfinite(projection).all()
            or np.abs(projection).max() > LARGEST**2
            or np.linalg.matrix_rank(projection[:, :3]) < 3
        ):
            raise EightcountError("these numbers do not describe a camera")
        projection = projection * np.sign(np.linalg.det(projection[:, :3]))
        # RQ, by way of QR.
        inner = np.linalg.qr(projection[::-1, :3].T)[1].T[::-1, ::-1]
        inner = inner * np.sign(np.diag(inner))
        return cls(name, inner / inner[2, 2], np.linalg.solve(inner, projection))

    def pixels(self, points: Array) -> Array:
        # With the points along the last axis, each step is one long loop.
        x, y, depth = self.outer[:, :3] @ points.reshape(-1, 3).T + self.outer[:, 3:]
        plane = np.array([x, y]) / np.where(np.abs(depth) < 1e-9, 1e-9, depth)
        return (self.inner[:2, :2] @ self._distorted(plane) + self.inner[:2, 2:]).T.reshape(*points.shape[:-1], 2)

    def plane(self, pixels: Array) -> Array:
        """Where a perfect lens would have put them, on the plane one unit ahead."""
        out = wanted = np.linalg.inv(self.inner[:2, :2]) @ (pixels.reshape(-1, 2).T - self.inner[:2, 2:])
        for _ in range(30 if self.fisheye or self.distortion.any() else 0):
            miss = wanted - self._distorted(out)
            if not (np.abs(miss) > 1e-7).any():
                break
            # A fisheye squeezes the edge of the plane, so there it takes longer steps.
            out = (out + miss * (np.sqrt(1 + (out**2).sum(0)) if self.fisheye else 1)).clip(-20, 20)
        return out.T.reshape(pixels.shape)

    def _distorted(self, plane: Array) -> Array:
        """Of `(2, points)`."""
        if not (self.fisheye or self.distortion.any()):
            return plane
        (k1, k2, p1, p2, k3, k4, k5, k6), (x, y) = self.distortion, plane
        square = np.minimum(x * x + y * y, 1e4)
        if self.fisheye:
            radius = np.sqrt(square) + 1e-12
            turn = np.arctan(radius)
            return plane * (turn * np.polyval([p2, p1, k2, k1, 1], turn**2) / radius)
        radial = 1 + square * (k1 + square * (k2 + square * k3))
        if k4 or k5 or k6:
            radial /= np.maximum(1 + square * (k4 + square * (k5 + square * k6)), 1e-9)
        return plane * (radial + 2 * p2 * x + 2 * p1 * y) + square * np.array([[p2], [p1]])


def calibrated(name: str, points: Array, pixels: Array) -> tuple[Camera, float]:
    """From `(n, 3)` control points and where the camera saw them; with the root mean square miss, in pixels."""
    seen = (np.abs(np.c_[pixels, points]) < LARGEST).all(1)
    points, pixels = points[seen], pixels[seen]
    if len(points) < _LEAST_POINTS:
        raise EightcountError(f"{len(points)} control points were seen, and calibration takes {_LEAST_POINTS}")
    extents = np.linalg.svd(points - points.mean(0), compute_uv=False)
    if extents[2] <= 0.01 * extents[0] or not np.ptp(pixels, axis=0).all():
        raise EightcountError("the control points lie in one plane; add some at another height")
    (room, to_room), (picture, to_picture) = _centred(points), _centred(pixels)
    rows = np.concatenate([np.c_[room * (axis == 0), room * axis, -picture[:, axis, None] * room] for axis in (0, 1)])
    linear = np.linalg.svd(rows, full_matrices=False)[2][-1].reshape(3, 4)
    plain = Camera.of(name, np.linalg.solve(to_picture, linear @ to_room))
    camera, miss = _adjusted(plain, points, pixels, lens=False)
    if len(points) >= _POINTS_FOR_LENS:
        bent, less = _adjusted(camera, points, pixels, lens=True)
        # One more number always fits a little better, so it has to earn its place.
        if less < 0.8 * miss:
            return bent, less
    return camera, miss


def _centred(points: Array) -> tuple[Array, Array]:
    """With a one appended, about zero and of size one, which keeps the equations well conditioned; and that move."""
    move = np.eye(points.shape[1] + 1)
    move[:-1, -1] = -points.mean(0)
    move[:-1] /= length(points - points.mean(0)).mean()
    return np.c_[points, np.ones(len(points))] @ move.T, move


def _adjusted(start: Camera, points: Array, pixels: Array, lens: bool) -> tuple[Camera, float]:
    """Levenberg-Marquardt on the misses in the picture, which the linear solution only approximates."""
    to_room = _centred(points)[1]
    scale = np.abs(start.outer @ np.linalg.inv(to_room)).max()

    def camera(changes: Array) -> Camera:
        found = Camera.of(start.name, start.inner @ (start.outer + scale * changes[:12].reshape(3, 4) @ to_room))
        return Camera(found.name, found.inner, found.outer, np.r_[changes[12] * lens, np.zeros(7)])

    def misses(changes: Array) -> Array:
        return (camera(changes).pixels(points) - pixels).ravel()

    best, damping = np.zeros(13), 1e-4
    for _ in range(30):
        now = misses(best)
        slopes = np.array([misses(best + 1e-7 * step) - now for step in np.eye(13)]) / 1e-7
        normal = slopes @ slopes.T
        tried = best - np.linalg.solve(normal + damping * np.diag(np.diag(normal) + 1), slopes @ now)
        best, damping = (tried, damping / 5) if length(misses(tried)) < length(now) else (best, damping * 10)
        damping = max(damping, 1e-9)
    return camera(best), float(length(misses(best)) / np.sqrt(len(points)))
