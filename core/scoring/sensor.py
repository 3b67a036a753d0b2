"""How much error a sensor makes on its own, told from what no dancer does: shake, and change the length of a bone."""

import numpy as np

from .. import series
from .. import skeleton as sk
from ..motion import Motion
from ..vec import Array, dot, length
from .joints import JUDGED, LOWER, MIDDLE, PARTS, UPPER
from .track import RATE, STEADYING, Track, spans_of

_BONES = np.r_[sk.MIDDLE, sk.LOWER]
_ABOVE, _LENGTHS = sk.PARENTS[_BONES], sk.REST_LENGTHS[_BONES]
# The angle at an elbow or knee rests on three points, the middle one twice.
_POINTS = np.where(np.isin(PARTS, ("elbow", "knee")), 2.0, 1.4)
_LEGS = np.array([0, 0, 1, 1])
_SPANS = length(spans_of(sk.REST[None]))[0]


def _degrees(metres: float | np.floating) -> Array:
    return np.degrees(np.minimum(_POINTS * metres / _SPANS, 0.35))


ONE_CAMERA = _degrees(0.015)
"""A pose model's bones have fixed lengths, which tell nothing; its joints stray about this far in the picture."""


def doubt_of(motion: Motion, track: Track) -> Array:
    """`(JUDGED,)` degrees of error that this recording would show for a perfect dancer."""
    if motion.doubt is not None:
        return ONE_CAMERA
    lengths = series.smooth_seen(limb_lengths(motion.seen), STEADYING * motion.rate)
    return np.maximum(wander(lengths[series.spread(len(lengths), 200)]), _shake(track))


def limb_lengths(points: Array) -> Array:
    """`(frames, 8)`, each against the standard skeleton's."""
    return length(points.take(_BONES, 1) - points.take(_ABOVE, 1)) / _LENGTHS


def wander(lengths: Array) -> Array:
    """`(JUDGED,)` degrees, from steadied `limb_lengths`: a joint strays as far across a bone as along it."""
    usual = np.maximum(series.medians(lengths), 1e-9)
    strays = 1.48 * series.medians(np.abs(lengths / usual - 1)) * _LENGTHS
    # The steadier bones tell of the sensor; the others also of poses that it finds hard, which may be the fault.
    return _degrees(np.nanquantile(strays, 0.25) if np.isfinite(strays).any() else 0.0)


def _shake(track: Track) -> Array:
    if len(track) < RATE:
        return np.zeros(len(JUDGED))
    shake = np.diff(track.directions[np.arange(5)[:, None] + series.spread(len(track) - 4, 200)], 4, axis=0)[0]
    # White noise that gives this fourth difference leaves a third of it in a correction, once that is steadied.
    return 0.4 * np.nan_to_num(np.degrees(series.medians(length(shake))))


def beyond_doubt(corrections: Array, doubt: Array) -> Array:
    """Take out what the sensors alone would have put in. A clear fault keeps nearly all of its size."""
    out = corrections.copy()
    # A limb's twist is read from its bend or its foot, and is as unsure as they are.
    twists = np.maximum(doubt[MIDDLE], doubt[LOWER] * _LEGS)
    out[:, UPPER, 3] *= _share_beyond(out[:, UPPER, 3] ** 2, twists)
    return out * _share_beyond(dot(out, out), doubt)[..., None]


def _share_beyond(squares: Array, doubt: Array) -> Array:
    return np.maximum(1 - doubt**2 / np.maximum(squares, 1e-9), 0)
