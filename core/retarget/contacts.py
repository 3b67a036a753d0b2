"""When a dancer's feet are planted, and how far each is from the floor."""

from dataclasses import dataclass

import numpy as np

from .. import series
from .. import skeleton as sk
from ..motion import Motion
from ..vec import Array, length, otherwise, smoothstep, unit

_STILL = 0.07
"""m/s. Anything faster is a slide, and stays one."""
_SHORTEST = 0.1
_GLITCH = 0.15


@dataclass(frozen=True, eq=False)
class Contacts:
    """Each `(frames, 2)`. A pivot plants the toe or the heel alone."""

    toes: Array
    heels: Array
    clearance: Array
    """Metres between the sole and the floor, for a body of standard size; NaN where the foot was not seen."""


def find_contacts(motion: Motion, size: float) -> Contacts:
    p, rate = motion.positions, motion.rate
    ankles = p[:, sk.ANKLES]
    toes, heels = otherwise(p[:, sk.TOES], ankles), otherwise(p[:, sk.HEELS], ankles)
    heights = np.stack([p[:, sk.TOES, 2] - size * sk.REST[sk.TOES, 2], ankles[..., 2] - size * sk.REST[sk.ANKLES, 2]])
    # Skeletons differ in how high the ankle and toe sit; where each rests tells, if it ever does.
    for height in heights:
        if np.isfinite(height).any() and abs(level := series.low_level(height, 0.03 * size)) < 0.05 * size:
            height -= level
    sole = np.fmin(*heights)
    supporting = (sole < 0.25 * size) | (sole < sole[:, ::-1] + 0.02)
    toes_planted, heels_planted = (_still(points, rate) & supporting for points in (toes, heels))
    planted = toes_planted | heels_planted

    # Capture floors are rarely level, so the floor is wherever the lower planted foot is, if that is near zero.
    on_pointe = unit(toes - ankles)[..., 2] < -0.96
    standing = np.fmin.reduce(np.where(planted & ~on_pointe & (sole < 0.1 * size), sole, np.nan), axis=1)
    floor = series.smooth(np.nan_to_num(series.fill(standing)), 0.05 * rate)
    clearance = np.maximum(series.smooth_seen(sole, 0.015 * rate) - floor[:, None], 0) / size
    settled = np.minimum(2 * series.smooth(planted.astype(float), 0.04 * rate), 1)
    return Contacts(toes_planted, heels_planted, clearance * (1 - settled * smoothstep(clearance, 0.05, 0.02)))


def _still(points: Array, rate: float) -> Array:
    known = np.isfinite(points[..., 0])
    speed = length(series.rate_of_change(series.smooth(np.nan_to_num(series.fill(points)), 0.05 * rate), rate))
    out = np.zeros(speed.shape, bool)
    for side in range(2):
        for start, stop in series.runs((speed[:, side] < _STILL) & known[:, side]):
            out[start:stop, side] = stop - start >= _SHORTEST * rate
    # The smoothing that steadies the speed also eats into each contact; give that back.
    quick = length(series.rate_of_change(np.nan_to_num(points), rate))
    out |= series.widen(out, round(0.06 * rate)) & (np.minimum(speed, quick) < 2 * _STILL) & known
    # A glitch that leaves the foot where it was is not a step.
    for side in range(2):
        for start, stop in series.runs(~out[:, side]):
            if start > 0 and stop < len(out) and stop - start < _GLITCH * rate:
                out[start:stop, side] = length(points[stop, side] - points[start - 1, side]) < 0.015
    return out
