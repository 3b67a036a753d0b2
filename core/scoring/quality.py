"""The size and smoothness of a learner's movement, each against the teacher's 1."""

import numpy as np

from .. import series
from ..vec import Array
from . import joints
from .track import Track, steadied

_LIMBS = slice(joints.UPPER.start, joints.MIDDLE.stop)


def size(teacher: Track, learner: Track) -> float:
    """How far the limbs range, over matching frames."""
    a, b = _seen_in_both(teacher, learner)
    ranges = [np.nansum(series.average((x - series.average(x)) ** 2)) for x in (a, b)]
    return float(np.sqrt(ranges[1] / ranges[0])) if ranges[0] > 1e-4 else np.nan


def smoothness(teacher: Track, learner: Track) -> float:
    """Speed over acceleration, with the learner at their steady pace and each sensor's jitter taken out."""
    impulse = np.zeros((61, 1))
    impulse[30] = 1
    gains = _energies(steadied(impulse)) * 59
    flows = []
    for limbs in _seen_in_both(teacher, learner):
        if len(limbs) < 10:
            return np.nan
        # No dancer moves at the frequencies that the fourth difference keeps, so it measures the jitter.
        measured = _energies(limbs)
        speed, acceleration = (measured - gains * measured[2] / gains[2])[:2]
        flows.append(np.sqrt(speed / acceleration) if min(speed, 100 * acceleration) > 1e-6 else np.nan)
    return float(flows[1] / flows[0])


def _seen_in_both(teacher: Track, learner: Track) -> tuple[Array, Array]:
    a, b = teacher.posture[:, _LIMBS], learner.posture[:, _LIMBS]
    return (a + 0 * b).reshape(len(a), 24), (b + 0 * a).reshape(len(b), 24)


def _energies(values: Array) -> Array:
    calm = series.smooth_seen(values, 1.5)
    changes = (np.diff(calm, 1, 0), np.diff(calm, 2, 0), np.diff(values, 4, 0))
    return np.array([np.nansum(change**2) / len(values) for change in changes])
