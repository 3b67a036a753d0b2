"""Vectors as `(..., 3)` arrays."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]

X, Y, Z = np.eye(3)


def dot(a: Array, b: Array) -> Array:
    return np.einsum("...i,...i->...", a, b)


def length(v: Array) -> Array:
    return np.sqrt(dot(v, v))


def unit(v: Array) -> Array:
    """Scale to length one; a zero vector stays zero."""
    return v / np.maximum(length(v), 1e-12)[..., None]


def cross(a: Array, b: Array) -> Array:
    # Several times quicker than np.cross on the small arrays of a live frame.
    ax, ay, az, bx, by, bz = a[..., 0], a[..., 1], a[..., 2], b[..., 0], b[..., 1], b[..., 2]
    return join(ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx)


def join(*parts: Array) -> Array:
    """Stack components along a new last axis, in the shape of the first."""
    out = np.empty((*parts[0].shape, len(parts)))
    for i, part in enumerate(parts):
        out[..., i] = part
    return out


def reject(v: Array, axis: Array) -> Array:
    """The part of `v` at right angles to the unit vector `axis`."""
    return v - dot(v, axis)[..., None] * axis


def angle(a: Array, b: Array) -> Array:
    """Radians between two vectors of any length."""
    return np.arctan2(length(cross(a, b)), dot(a, b))


def signed_angle(a: Array, b: Array, axis: Array) -> Array:
    """Radians from `a` to `b`, turning about the unit vector `axis`."""
    return np.arctan2(dot(cross(a, b), axis), dot(a, b) - dot(a, axis) * dot(b, axis))


def otherwise(*choices: Array) -> Array:
    """Row by row, the first choice that is not NaN."""
    out = choices[0]
    for choice in choices[1:]:
        out = np.where(np.isnan(out[..., :1]), choice, out)
    return out


def smoothstep(x: ArrayLike, low: float, high: float) -> Array:
    """0 at `low`, 1 at `high` (which may be the smaller), eased between."""
    t = np.clip((np.asarray(x) - low) / (high - low), 0.0, 1.0)
    return t * t * (3 - 2 * t)
