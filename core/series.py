"""Signals sampled along the first axis."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .vec import Array

_BLOCK, _STRETCH = 32, 1024


def in_blocks(count: int, compute: Callable[[slice], tuple], margin: int = 0) -> tuple:
    """The arrays that `compute` gives for so many samples, worked out a stretch at a time.

    What lies between input and output is then small, and stays in the processor's cache. Each stretch is asked for
    with a `margin` on either side, which is thrown away.
    """
    if count <= _STRETCH:
        return compute(slice(0, count))
    out: list[Any] = []
    for start in range(0, count, _STRETCH):
        first = max(start - margin, 0)
        parts = compute(slice(first, min(start + _STRETCH + margin, count)))
        out = out or [None if part is None else np.empty((count, *part.shape[1:]), part.dtype) for part in parts]
        for whole, part in zip(out, parts):
            if whole is not None:
                whole[start : start + _STRETCH] = part[start - first :][:_STRETCH]
    return tuple(out)


def smooth(values: Array, sigma: float) -> Array:
    """A Gaussian blur, `sigma` samples wide. The ends are held."""
    if len(values) < 2 or sigma <= 0:
        return values
    # As one small matrix product for each block of samples, this is several times quicker than running sums.
    radius, blocks = int(np.ceil(3 * sigma)), -(-len(values) // _BLOCK)
    kind = np.result_type(values, np.float32) if values.dtype.kind in "fc" else float
    offsets = np.arange(_BLOCK + 2 * radius) - radius - np.arange(_BLOCK)[:, None]
    kernel = np.exp(-0.5 * (offsets / sigma) ** 2) * (np.abs(offsets) <= radius)
    padded = values.reshape(len(values), -1).take(np.arange(-radius, blocks * _BLOCK + radius), 0, mode="clip")
    windows = sliding_window_view(padded.astype(kind, copy=False), offsets.shape[1], 0)[::_BLOCK].swapaxes(1, 2)
    out = (kernel / kernel[0].sum()).astype(kind) @ windows
    return out.reshape(-1, *values.shape[1:])[: len(values)]


def smooth_seen(values: Array, sigma: float) -> Array:
    """`smooth`, with NaN left out of its neighbours' averages, and left NaN."""
    missing = np.isnan(values)
    if not missing.any():
        return smooth(values, sigma)
    out = smooth(np.where(missing, 0, values), sigma)
    if (missing != missing[:1]).any():
        out = out / np.maximum(smooth(~missing, sigma), 1e-6)
    return np.where(missing, np.nan, out)


def sample(values: Array, places: Array) -> Array:
    """Interpolate at fractional indices; the ends are held."""
    places = places.clip(0, len(values) - 1)
    before, after = np.floor(places + 1e-6).astype(int), np.ceil(places - 1e-6).astype(int)
    share, low = (places - before).reshape(-1, *[1] * (values.ndim - 1)), values[before]
    return low + share.astype(values.dtype) * (values[after] - low)


def fill(values: Array) -> Array:
    """Bridge NaN gaps with straight lines and hold the ends. A column with no value stays NaN."""
    if len(values) < 2:
        return values
    missing = np.isnan(values).reshape(len(values), -1)
    columns = np.flatnonzero(missing.any(0) & ~missing.all(0))
    if not len(columns):
        return values
    out = values.reshape(len(values), -1).copy()
    for column in columns:
        gaps, known = np.flatnonzero(missing[:, column]), np.flatnonzero(~missing[:, column])
        out[gaps, column] = np.interp(gaps, known, out[known, column])
    return out.reshape(values.shape)


def runs(mask: Array) -> Array:
    """`(n, 2)` start and stop indices of each stretch of True."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def widen(values: Array, radius: int) -> Array:
    """The maximum within `radius` samples either way."""
    out, reach = values.copy(), 0
    while reach < min(radius, len(values)):
        step = min(reach + 1, radius - reach)
        before = out.copy()
        out[step:] = np.maximum(out[step:], before[:-step])
        out[:-step] = np.maximum(out[:-step], before[step:])
        reach += step
    return out


def envelope(values: Array, sigma: float) -> Array:
    """A smooth curve that never dips below `values`."""
    return np.maximum(smooth(widen(values, int(np.ceil(2 * sigma))), sigma), values)


def rate_of_change(values: Array, rate: float) -> Array:
    return np.gradient(values, axis=0) * rate if len(values) > 1 else np.zeros_like(values)


def median(values: Array, default: float = np.nan) -> float:
    """The median of the values that are not NaN."""
    known = values[np.isfinite(values)]
    return float(np.median(known)) if known.size else default


def medians(values: Array) -> Array:
    """Along the first axis, of the values that are not NaN; NaN, without a warning, where there are none."""
    # NaN sorts last.
    ordered = np.sort(values, 0)
    return np.take_along_axis(ordered, np.isfinite(ordered).sum(0, keepdims=True) // 2, 0)[0]


def low_level(values: Array, band: float) -> float:
    """The middle of the lowest `band` in which the values dwell; brief dips below it do not count."""
    known = values[np.isfinite(values)]
    return float(np.median(known[known <= np.quantile(known, 0.04) + band]))


def average(values: Array, axis: int = 0) -> Array:
    """The mean of the values that are not NaN; NaN, without a warning, where there are none."""
    count = np.isfinite(values).sum(axis)
    return np.nansum(values, axis) / np.where(count, count, np.nan)


def spread(count: int, most: int) -> Array:
    """Up to `most` indices spread evenly over `count` samples."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)
