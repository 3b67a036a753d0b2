"""Signals sampled along the first axis."""

import numpy as np

from .vec import Array


def smooth(values: Array, sigma: float) -> Array:
    """A near-Gaussian blur, `sigma` samples wide, in time linear in the length. The ends are held."""
    out = values
    # Three boxes of this radius have the variance of the Gaussian.
    radius = (np.sqrt(4 * sigma**2 + 1) - 1) / 2
    whole = int(radius)
    part = radius - whole
    if len(values) < 2 or sigma <= 0:
        return out
    for _ in range(3):
        padded = np.concatenate([np.repeat(out[:1], whole + 1, 0), out, np.repeat(out[-1:], whole + 1, 0)])
        sums = np.cumsum(padded, axis=0, dtype=np.result_type(padded, float))
        count, far = len(out), 2 * whole + 2
        out = (sums[far - 1 : far - 1 + count] - sums[:count] + part * (padded[:count] + padded[far:])) / (
            2 * radius + 1
        )
    return out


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
    places = np.clip(places, 0, len(values) - 1)
    before, after = np.floor(places + 1e-6).astype(int), np.ceil(places - 1e-6).astype(int)
    share = (places - before).reshape(-1, *[1] * (values.ndim - 1)).astype(values.dtype)
    return values[before] + share * (values[after] - values[before])


def fill(values: Array) -> Array:
    """Bridge NaN gaps with straight lines and hold the ends. A column with no value stays NaN."""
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
