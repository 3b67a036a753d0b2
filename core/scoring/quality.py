"""The size and smoothness of a learner's movement, each against the teacher's 1."""

import numpy as np

from .. import series
from ..vec import Array
from . import joints
from .track import Track, steadied

_LIMBS = slice(joints.UPPER.start, joints.MIDDLE.stop)


def limbs(track: Track) -> Array:
    """`(frames, 24)`: what both are measured on."""
    return track.posture[:, _LIMBS].astype(np.float32).reshape(len(track), 24)


def size(teacher: Array, learner: Array) -> float:
    """How far the limbs range, over matching frames."""
    a, b = _seen_in_both(teacher, learner)
    ranges = [np.nansum(series.average((x - series.average(x)) ** 2)) for x in (a, b)]
    return float(np.sqrt(ranges[1] / ranges[0])) if ranges[0] > 1e-4 else np.nan


def smoothness(teacher: Array, learner: Array) -> float:
    """Speed over acceleration, with the learner at their steady pace and each sensor's jitter taken out."""
    impulse = np.zeros((61, 1))
    impulse[30] = 1
    gains = _energies(steadied(impulse)) * 59
    if len(teacher) < 10:
        return np.nan
    measured = np.array([_energies(values) for values in _seen_in_both(teacher, learner)])
    # No dancer moves at the frequencies that the fourth difference keeps, so it measures the jitter.
    jitter = gains * measured[:, 2:] / gains[2]
    speeds, accelerations, _ = (measured - jitter).T
    # In a dance so calm that a sensor's shake drowns it, smoothness cannot be told.
    if min(*speeds, *(100 * accelerations)) < 1e-6 or accelerations[0] < 3 * jitter[:, 1].max():
        return np.nan
    flows = np.sqrt(speeds / accelerations)
    return float(flows[1] / flows[0])


def _seen_in_both(a: Array, b: Array) -> tuple[Array, Array]:
    return a + 0 * b, b + 0 * a


def _energies(values: Array) -> Array:
    calm = series.smooth_seen(values, 1.5)
    changes = (np.diff(calm, 1, 0), np.diff(calm, 2, 0), np.diff(values, 4, 0))
    return np.array([np.nansum(change**2, dtype=float) / len(values) for change in changes])
