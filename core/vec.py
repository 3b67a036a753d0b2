"""Vectors as `(..., 3)` arrays."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]

X, Y, Z = np.eye(3)
_NEXT, _LAST = np.array([(1, 2, 0), (2, 0, 1)])
_SMALL = 2000


def dot(a: Array, b: Array) -> Array:
    return np.einsum("...i,...i->...", a, b)


def length(v: Array) -> Array:
    return np.sqrt(dot(v, v))


def unit(v: Array) -> Array:
    """Scale to length one; a zero vector stays zero."""
    return v / np.maximum(length(v), 1e-12)[..., None]


def cross(a: Array, b: Array) -> Array:
    # A live frame's time goes on the number of calls, and a recording's on the copying that fewer calls take.
    if a.size + b.size < _SMALL:
        return a.take(_NEXT, -1) * b.take(_LAST, -1) - a.take(_LAST, -1) * b.take(_NEXT, -1)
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
    """Row by row, the first choice that is not NaN. The result may be the first itself, not a copy."""
    out = choices[0]
    for choice in choices[1:]:
        missing = np.isnan(out[..., :1])
        if choice.size > out.size or np.count_nonzero(missing):
            out = np.where(missing, choice, out)
    return out


def zeroed(values: Array) -> Array:
    """With zero for NaN, in a quarter of the time that `np.nan_to_num` takes."""
    return np.where(values == values, values, 0)


def smoothstep(x: ArrayLike, low: float, high: float) -> Array:
    """0 at `low`, 1 at `high` (which may be the smaller), eased between."""
    t = ((np.asarray(x) - low) / (high - low)).clip(0.0, 1.0)
    return t * t * (3 - 2 * t)
