"""A body as seventeen directions, which is all that one camera can tell of it, and as the joints that they place."""

import numpy as np

from ..core import skeleton as sk
from ..core.scoring import joints
from ..core.scoring.track import FACE, HIP_LINE, NECK, SHOULDER_LINE, TRUNK, Track, spans_of
from ..core.vec import Array, length

LENGTHS = length(spans_of(sk.REST[None]))[0]
POINTS = np.r_[sk.HEAD, sk.NOSE, sk.UPPER, sk.MIDDLE, sk.LOWER, sk.HANDS, sk.TOES]
"""The joints that the directions run between."""
_EARS_ABOVE_HEAD = 0.28


def _placing() -> Array:
    out, own = np.zeros((len(sk.JOINTS), len(LENGTHS))), np.eye(len(LENGTHS))
    sides = np.array([[0.5], [-0.5]])
    out[sk.HIPS], out[sk.SHOULDERS] = sides * own[HIP_LINE], own[TRUNK] + sides * own[SHOULDER_LINE]
    out[sk.HEAD] = own[TRUNK] + own[NECK]
    out[sk.NOSE] = out[sk.HEAD] + own[FACE]
    for span, joint in enumerate(np.r_[sk.MIDDLE, sk.LOWER, sk.HANDS, sk.TOES], joints.UPPER.start):
        out[joint] = out[sk.PARENTS[joint]] + own[span]
    return out


_PLACING = _placing()
_OTHERS = ~np.isin(range(len(sk.JOINTS)), POINTS)


def joints_of(spans: Array) -> Array:
    """`(frames, JOINTS, 3)` from the hips, the reverse of `spans_of`."""
    out = _PLACING @ spans
    out[:, _OTHERS] = np.nan
    return out


def mirrored(directions: Array) -> Array:
    return Track(directions, np.zeros((len(directions), 3)), np.zeros(len(directions))).mirrored().directions


def with_head_lowered(points: Array) -> Array:
    """A pose model gives the middle of the ears, and our head turns on the top of the spine."""
    out = points.copy()
    out[:, sk.HEAD] += _EARS_ABOVE_HEAD * (sk.centre(points, sk.SHOULDERS) - points[:, sk.HEAD])
    return out
