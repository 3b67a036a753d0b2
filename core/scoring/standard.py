"""What the routine asks at each moment: how much each joint matters, and how much is going on."""

from dataclasses import dataclass

import numpy as np

from .. import series
from ..routine import Routine
from ..vec import Array, dot, length
from . import joints
from .faults import supporting
from .joints import GROUPS, JUDGED, LOWER, MIDDLE, UPPER
from .track import RATE, TRUNK, Track


@dataclass(frozen=True, eq=False)
class Standard:
    weights: Array
    """`(frames, JUDGED)`; zero for a joint that is excluded or that the teacher does not show."""
    scored: Array
    """`(frames,)` False in freestyle."""
    activity: Array
    """`(frames,)` 0 to 1: timing can be told only while the teacher moves."""
    tolerance: Array
    """`(frames,)` the move's own."""


def standard_of(routine: Routine, teacher: Track, mirrored: bool, excluded: Array) -> Standard:
    """`teacher` is already mirrored if the learner dances that way."""
    own = teacher.posture.copy()
    own[:, : TRUNK + 1] = teacher.directions[:, : TRUNK + 1]
    # Hinges have one angle, so their speed is taken along one axis.
    own[:, MIDDLE.start :] = np.arccos(np.clip(dot(own[:, UPPER.start : MIDDLE.stop], own[:, MIDDLE.start :]), -1, 1))[
        ..., None
    ] * (1, 0, 0)
    speeds = series.smooth(np.nan_to_num(length(series.rate_of_change(series.smooth_seen(own, 2.0), RATE))), 0.3 * RATE)
    busiest = speeds[:, joints.PRINCIPAL].max(1, keepdims=True)
    # A joint counts up to three times as much when it carries the movement, or holds a limb up.
    share = np.minimum(speeds / (busiest + 0.2), 1)
    share[:, UPPER] = np.fmax(share[:, UPPER], (1 + own[:, UPPER, 2]) / 2)
    legs = supporting(teacher)
    share[:, joints.SHINS] += 0.5 * legs * (1 - legs[:, ::-1])
    weights = joints.WEIGHT * (1 + 2 * np.minimum(share, 1)) * np.isfinite(own[..., 0]) * ~excluded
    weights[:, LOWER] *= np.isfinite(own[:, MIDDLE, 0])

    times, scored = np.arange(len(teacher)) / RATE, np.ones(len(teacher), bool)
    tolerance = np.ones(len(teacher))
    for move in routine.moves:
        during = slice(*np.searchsorted(times, (move.start - 1e-6, move.end + 1e-6)))
        scored[during], tolerance[during] = not move.freestyle, move.tolerance
        for group, factor in move.emphasis.items():
            for name in GROUPS.get(group, ()):
                joint = JUDGED.index(name)
                weights[during, joints.OPPOSITE[joint] if mirrored else joint] *= factor
    activity = np.minimum(busiest[:, 0] / (busiest.mean() + 1e-9), 1) + 1e-3
    return Standard(weights, scored & weights.any(1), activity, tolerance)
