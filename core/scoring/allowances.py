"""Meeting a learner where they are: range limits, and parts of the body that are not judged."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from .. import quat
from ..vec import Z, angle, cross, unit
from . import joints
from .joints import JUDGED, UPPER
from .room import facing_differences
from .settings import Settings
from .track import TRUNK, Track

_ABOVE_WAIST = [i for i, part in enumerate(joints.PARTS) if part not in ("pelvis", "hip", "knee", "ankle")]


def allow(teacher: Track, learner: Track, settings: Settings) -> tuple[Track, Track]:
    """Matching frames in one room, with every difference taken out that the learner is excused."""
    if settings.excluded[joints.PELVIS]:
        turn = quat.about(Z, facing_differences(teacher, learner))[:, None]
        learner = replace(learner, directions=quat.rotate(turn, learner.directions))
    # A learner whose legs are not judged is not asked to jump or travel either.
    if settings.excluded[joints.THIGHS].all():
        learner = replace(learner, places=learner.places * np.nan, jumps=learner.jumps * np.nan)
    return _within(teacher, learner, settings.limits) if settings.limits else teacher, learner


def _within(teacher: Track, learner: Track, limits: Mapping[str, float]) -> Track:
    """The teacher, going no further than the learner's limits, or than the learner goes of their own accord."""
    want, have = teacher.directions.copy(), learner.directions
    for name in sorted(limits, key=JUDGED.index):
        joint = JUDGED.index(name)
        if joint == TRUNK:
            zeros, moved = (Z, Z), _ABOVE_WAIST
        elif joint < UPPER.stop:
            zeros, moved = (-want[:, TRUNK], -have[:, TRUNK]), [joint, joint + 4, joint + 8]
        else:
            zeros, moved = (want[:, joint - 4], have[:, joint - 4]), [joint, joint + 4]
        allowed = np.fmax(np.radians(limits[name]), angle(zeros[1], have[:, joint]))
        excess = np.fmax(angle(zeros[0], want[:, joint]) - allowed, 0)
        back = quat.about(np.nan_to_num(unit(cross(want[:, joint], zeros[0]))), excess)
        want[:, moved] = quat.rotate(back[:, None], want[:, moved])
    return replace(teacher, directions=want)
