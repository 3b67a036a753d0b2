"""From degrees and seconds to points. All shares here run from 0 to 1."""

import numpy as np

from .. import series
from ..names import GRADES
from ..vec import Array, angle, dot, join, length, smoothstep, zeroed
from . import joints
from .track import RATE, STEADYING

MOVEMENT = np.r_[: joints.NECK, joints.UPPER.start : joints.MIDDLE.stop]
"""The directions whose movement shows that a learner is dancing along."""
FOLLOWING = 0.6
"""Seconds over which that is told."""
_ON_TIME, _HALF_LATE = 0.05, 0.25
_TIMING_SHARE, _TRAVEL_SHARE = 0.3, 0.04
_LEAST_SEEN = 0.2


def _loss(excess: Array) -> Array:
    # It never quite levels off, so a larger fault always costs more.
    squared = np.maximum(excess, 0) ** 2
    return squared / (1 + squared)


def joint_losses(errors: Array, leniency: float | Array) -> Array:
    excess = (errors / leniency - joints.FREE) / joints.HALF
    # A limb that is somewhere else altogether is worse than one that is well off.
    return _loss(excess) + 0.1 * (excess - 1).clip(0, 3)


def pose_share(errors: Array, weights: Array, leniency: float | Array) -> Array:
    """Per frame; NaN where too little is seen. A root mean square, so that one wrong limb is not averaged away."""
    seen = weights * np.isfinite(errors)
    total = seen.sum(-1)
    loss = np.sqrt(dot(seen, zeroed(joint_losses(errors, leniency)) ** 2) / np.maximum(total, 1e-9))
    # With much of the body wrong it is another shape, and the joints that happen to agree earn less and less.
    return np.where(total > _LEAST_SEEN * weights.sum(-1), np.abs(1 - loss) * smoothstep(loss, 0.85, 0.3), np.nan)


def timing_share(late: Array, leniency: float | Array) -> Array:
    return 1 - _loss((np.abs(late) / leniency - _ON_TIME) / _HALF_LATE)


def movement_terms(teacher: Array, learner: Array) -> Array:
    """`(..., 2)` from the directions' velocities: the learner's movement along the teacher's, and the teacher's own."""
    along = dot(teacher, learner)
    return zeroed(join(along, dot(teacher, teacher) + 0 * along)).sum(-2)


def held(directions: Array) -> float:
    """How far a whole passage is one pose. Its sway is the teacher's own: nobody can follow it, or be late for it."""
    calm = series.smooth_seen(directions[:, MOVEMENT], STEADYING * RATE)[series.spread(len(directions), 500)]
    strays = np.quantile(zeroed(angle(calm, series.medians(calm))), 0.98, axis=0)
    return float(smoothstep(np.degrees(strays.max()), 20, 10))


def following_share(recent: Array, overall: Array, held: float) -> Array:
    """Whether the learner moves with the teacher at all. While the teacher holds still, the take as a whole decides."""
    usual = (overall[0] + 1e-3) / (overall[1] + 1e-3)
    doubt = 0.2 * overall[1] + 1e-3
    return held + (1 - held) * smoothstep((recent[..., 0] + doubt * usual) / (recent[..., 1] + doubt), 0.12, 0.5)


def following_throughout(terms: Array, judged: Array, held: float) -> Array:
    """`following_share` for each of `(frames, 2)` movement terms."""
    return following_share(series.smooth(terms, FOLLOWING * RATE), terms[judged].sum(0) / max(judged.sum(), 1), held)


def travel_share(teacher: Array, learner: Array) -> Array:
    """From velocities over the floor, in legs a second."""
    apart, shown, danced = length(np.array([teacher - learner, teacher, learner])[..., :2])
    miss = apart / (shown + danced + 0.3)
    return 1 - zeroed(smoothstep(miss, 0.25, 0.8))


def instant_share(pose: Array, timing: Array, travel: Array, activity: Array) -> Array:
    """Before `following_share`. Nobody is late for a held pose, so timing counts by the teacher's activity."""
    return pose * (1 - _TIMING_SHARE * np.minimum(2 * activity, 1) * (1 - timing)) * (1 - _TRAVEL_SHARE * (1 - travel))


def grade(total: float | None) -> str | None:
    return None if total is None else next(letter for letter, least in GRADES.items() if total >= least)
