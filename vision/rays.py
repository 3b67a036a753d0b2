"""Where several cameras' lines of sight meet."""

import numpy as np

from ..core import series
from ..core import skeleton as sk
from ..core.vec import Array, length, zeroed
from .lenses import Camera

_BONES = np.r_[sk.MIDDLE, sk.LOWER]
_HEIGHT = sk.REST[sk.HEAD_TOP, 2] / sk.REST_LENGTHS[_BONES].mean()


def intersect(cameras: list[Camera], plane: Array, weights: Array, steps: int = 0) -> tuple[Array, Array]:
    """The points nearest to `(..., cameras, 2)` rays, refined by `steps` of Gauss-Newton on the misses in pixels.

    Also returns the normal equations. A point with fewer than two weighted views is NaN.
    """
    outer = np.array([camera.outer for camera in cameras])
    focal = np.array([np.diag(camera.inner)[:2] for camera in cameras])[..., None]
    weights, plane = weights * np.isfinite(plane[..., 0]), zeroed(plane)
    rows = (outer[:, :2] - plane[..., None] * outer[:, 2:]) * focal * weights[..., None, None]
    flat = (*rows.shape[:-3], 2 * len(cameras), 4)
    points, normal = _least_squares(rows.reshape(flat))
    for _ in range(steps):
        seen = np.einsum("cij,...j->...ci", outer[..., :3], points) + outer[..., 3]
        depth = np.where(np.abs(seen[..., 2:]) < 1e-9, 1e-9, seen[..., 2:])
        now = seen[..., :2] / depth
        slopes = (outer[:, :2, :3] - now[..., None] * outer[:, 2:, :3]) / depth[..., None]
        rows = np.concatenate([slopes, (now - plane)[..., None]], -1) * focal * weights[..., None, None]
        step, normal = _least_squares(rows.reshape(flat))
        points = points + step
    return np.where((weights > 0).sum(-1, keepdims=True) > 1, points, np.nan), normal


def _least_squares(rows: Array) -> tuple[Array, Array]:
    normal = rows.swapaxes(-1, -2) @ rows
    square = normal[..., :3, :3] + (1e-12 * np.trace(normal[..., :3, :3], 0, -1, -2) + 1e-12)[..., None, None] * np.eye(
        3
    )
    return -np.linalg.solve(square, normal[..., :3, 3:])[..., 0], square


def planes_of(cameras: list[Camera], pixels: Array) -> Array:
    return np.stack([camera.plane(pixels[..., c, :2]) for c, camera in enumerate(cameras)], -2)


def misses_of(cameras: list[Camera], points: Array, pixels: Array) -> Array:
    return length(np.stack([camera.pixels(points) for camera in cameras], -2) - pixels[..., :2])


def heights_of(bodies: Array) -> Array:
    """Of `(..., JOINTS, n)` people, if they stood. A picture shortens their limbs by a sixth, on average."""
    bones = length(bodies[..., _BONES, :] - bodies[..., sk.PARENTS[_BONES], :])
    return 1.2 * _HEIGHT * series.average(bones, -1) + 1e-9
