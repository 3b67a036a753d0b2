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

    Also returns each one's variance for a miss of one pixel. A point with fewer than two weighted views is NaN.
    """
    shape, outer = plane.shape[:-2], np.array([camera.outer for camera in cameras])
    # With the points along the last axis, every step is a few long loops instead of many tiny matrices.
    weights = (weights * np.isfinite(plane[..., 0])).reshape(-1, len(cameras)).T.copy()
    plane, count = zeroed(plane).reshape(-1, len(cameras), 2).transpose(1, 2, 0).copy(), (weights > 0).sum(0)
    weights /= np.sqrt((weights**2).sum(0) / np.maximum(count, 1)) + 1e-12
    scale = np.array([np.diag(camera.inner)[:2] for camera in cameras])[..., None] * weights[:, None]

    def slopes(places: Array, scale: Array) -> Array:
        return (outer[:, :2, :3, None] - places[:, :, None] * outer[:, 2:, :3, None]) * scale[:, :, None]

    points, variance = _least_squares(slopes(plane, scale), (plane * outer[:, 2:, 3:] - outer[:, :2, 3:]) * scale)
    for _ in range(steps):
        seen = outer[..., :3] @ points + outer[..., 3:]
        depth = np.where(np.abs(seen[:, 2:]) < 1e-9, 1e-9, seen[:, 2:])
        now = seen[:, :2] / depth
        step, variance = _least_squares(slopes(now, scale / depth), (plane - now) * scale)
        points = points + step
    return np.where(count > 1, points, np.nan).T.reshape(*shape, 3), variance.reshape(shape)


def _least_squares(rows: Array, wanted: Array) -> tuple[Array, Array]:
    """By Cramer's rule, for `(cameras, 2, 3, points)`; with the trace of the normal matrix's inverse."""
    normal = np.einsum("cain,cajn->ijn", rows, rows)
    normal += 1e-12 * (np.trace(normal) + 1) * np.eye(3)[..., None]
    after, last = [1, 2, 0], [2, 0, 1]
    adjugate = normal[after][:, after] * normal[last][:, last] - normal[after][:, last] * normal[last][:, after]
    inverse = adjugate / np.maximum((normal[0] * adjugate[0]).sum(0), 1e-100)
    return (inverse * np.einsum("cain,can->in", rows, wanted)).sum(1), np.abs(np.trace(inverse))


def planes_of(cameras: list[Camera], pixels: Array) -> Array:
    return np.stack([camera.plane(pixels[..., c, :2]) for c, camera in enumerate(cameras)], -2)


def misses_of(cameras: list[Camera], points: Array, pixels: Array) -> Array:
    return length(np.stack([camera.pixels(points) for camera in cameras], -2) - pixels[..., :2])


def heights_of(bodies: Array) -> Array:
    """Of `(..., JOINTS, n)` people, if they stood. A picture shortens their limbs by a sixth, on average."""
    bones = length(bodies[..., _BONES, :] - bodies[..., sk.PARENTS[_BONES], :])
    return 1.2 * _HEIGHT * series.average(bones, -1) + 1e-9
