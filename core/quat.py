"""Unit quaternions as `(..., 4)` arrays in Blender's order, w x y z. Angles are radians."""

import numpy as np
from numpy.typing import ArrayLike

from .vec import Array, X, Y, cross, dot, join, length, reject, unit

IDENTITY = np.array([1.0, 0.0, 0.0, 0.0])
_AXES = np.eye(3)
_CONJUGATE = np.array([1.0, -1.0, -1.0, -1.0])


def inverse(q: Array) -> Array:
    return q * _CONJUGATE


def multiply(a: Array, b: Array) -> Array:
    """The rotation `b` followed by `a`."""
    # As pairs of complex numbers a product takes four multiplications, not sixteen.
    p = np.ascontiguousarray(a, np.float64).view(np.complex128)
    q = np.ascontiguousarray(b, np.float64).view(np.complex128)
    p0, p1, q0, q1 = p[..., 0], p[..., 1], q[..., 0], q[..., 1]
    first = p0 * q0 - p1 * q1.conj()
    out = np.empty((*first.shape, 2), np.complex128)
    out[..., 0] = first
    out[..., 1] = p0 * q1 + p1 * q0.conj()
    return out.view(np.float64)


def relative(parent: Array, child: Array) -> Array:
    """`child` as seen from `parent`."""
    return multiply(inverse(parent), child)


def rotate(q: Array, v: Array) -> Array:
    axis = q[..., 1:]
    t = 2 * cross(axis, v)
    return v + q[..., :1] * t + cross(axis, t)


def unrotate(q: Array, v: Array) -> Array:
    return rotate(inverse(q), v)


def about(axis: Array, radians: ArrayLike) -> Array:
    """A turn about the unit vector `axis`."""
    half = np.asarray(radians) / 2
    v = axis * np.sin(half)[..., None]
    out = np.empty((*v.shape[:-1], 4))
    out[..., 0] = np.cos(half)
    out[..., 1:] = v
    return out


def angle(q: Array) -> Array:
    """How far `q` turns, from 0 to pi."""
    return 2 * np.arctan2(length(q[..., 1:]), np.abs(q[..., 0]))


def twist(q: Array, axis: Array) -> Array:
    """How far `q` turns about the unit vector `axis`, from -pi to pi."""
    sign = np.where(q[..., 0] < 0, -1.0, 1.0)
    return 2 * np.arctan2(sign * dot(q[..., 1:], axis), sign * q[..., 0])


def between(a: Array, b: Array) -> Array:
    """The shortest rotation from direction `a` to direction `b`; none if either is zero."""
    scale = np.maximum(np.sqrt(dot(a, a) * dot(b, b)), 1e-24)
    axis, w = cross(a, b) / scale[..., None], 1 + dot(a, b) / scale
    opposite = (w < 1e-12)[..., None]
    if opposite.any():
        a = unit(a)
        axis = np.where(opposite, cross(a, np.where(np.abs(a[..., :1]) < 0.9, X, Y)), axis)
    return unit(np.concatenate([w[..., None], axis], -1))


def aim(q: Array, axis: Array, direction: Array) -> Array:
    """Swing `q` by as little as makes its own `axis` point along `direction`."""
    return multiply(between(rotate(q, axis), direction), q)


def frame(axis: Array, direction: Array, side: Array, towards: Array) -> Array:
    """The rotation that takes `axis` to `direction`, and `side` as near to `towards` as it then can."""
    direction = unit(direction)
    swing = between(axis, direction)
    have, want = reject(rotate(swing, side), direction), reject(towards, direction)
    return multiply(about(direction, np.arctan2(dot(cross(have, want), direction), dot(have, want))), swing)


def blend(a: Array, b: Array, share: ArrayLike) -> Array:
    """Spherical interpolation along the shorter arc: `a` at share 0, `b` at share 1."""
    share, cosine = np.asarray(share), dot(a, b)
    arc = np.maximum(np.arccos(np.minimum(np.abs(cosine), 1.0)), 1e-6)
    return unit(
        np.sin((1 - share) * arc)[..., None] * a + (np.sign(cosine + 1e-30) * np.sin(share * arc))[..., None] * b
    )


def mean(q: Array) -> Array:
    """The average over the first axis, whatever the signs."""
    return np.linalg.eigh(np.einsum("t...i,t...j->...ij", q, q))[1][..., -1]


def continuous(q: Array) -> Array:
    """Choose signs along the first axis so that keys interpolate the short way round."""
    signs = np.where(dot(q, np.concatenate([np.broadcast_to(IDENTITY, q[:1].shape), q[:-1]])) < 0, -1.0, 1.0)
    return q * np.cumprod(signs, axis=0)[..., None]


def from_euler(radians: Array, order: str) -> Array:
    """Compose turns about the axes in `order` as BVH does: "zxy" is Rz Rx Ry, angles in that order."""
    cos, sin = np.cos(radians / 2), np.sin(radians / 2)
    out = np.broadcast_to(IDENTITY, (*radians.shape[:-1], 4))
    for i, axis in enumerate(order):
        turn = np.zeros(out.shape)
        turn[..., 0], turn[..., 1 + "xyz".index(axis)] = cos[..., i], sin[..., i]
        out = multiply(out, turn) if i else turn
    return out


def to_euler(q: Array, order: str) -> Array:
    """The inverse of `from_euler`, for three different axes."""
    i, j, k = ("xyz".index(axis) for axis in order)
    sign = 1.0 if (j - i) % 3 == 1 else -1.0
    w, a, b, c = q[..., 0], q[..., 1 + i], sign * q[..., 1 + j], q[..., 1 + k]
    # Half sums and differences stay well defined in gimbal lock, where matrix entries do not.
    plus, minus = np.arctan2(a + c, w + b), np.arctan2(a - c, w - b)
    middle = 2 * np.arctan2(np.hypot(a + c, w + b), np.hypot(a - c, w - b)) - np.pi / 2
    return (join(plus + minus, sign * middle, plus - minus) + np.pi) % (2 * np.pi) - np.pi


def to_matrix(q: Array) -> Array:
    return np.swapaxes(rotate(q[..., None, :], _AXES), -1, -2)


def from_matrix(matrix: Array) -> Array:
    """The rotation in `(..., 3, 3)` matrices, whatever their scale."""
    return frame(Y, matrix[..., 1], X, matrix[..., 0])
