"""Not blaming a dancer for what one camera cannot tell: how far each limb points towards it or away.

The dancer's motion is settled before it comes here, and stays as it is. Only the difference from the other dancer's is
discounted, along the line of sight alone, and only as far as the picture leaves it in doubt.
"""

from dataclasses import replace

import numpy as np

from .. import skeleton as sk
from ..motion import Motion
from ..vec import Array, dot, length, reject, unit, zeroed
from .joints import PARTS
from .points import MOVEMENT
from .track import RATE, Track

TIPS = np.r_[sk.HIPS[0], sk.CHEST, sk.SHOULDERS[0], sk.HEAD, sk.NOSE, sk.MIDDLE, sk.LOWER, sk.HANDS, sk.TOES]
"""The joint that carries the doubt of each of a track's directions."""
_BENEFIT = 2.0
"""A doubt is a mean error, and most errors are less than twice that."""
_ARMS = np.isin(PARTS, ("shoulder", "elbow", "wrist"))
"""An arm that points away looks the same as one that points as far towards the camera. Legs have the floor to tell."""


def doubts_of(motion: Motion, frames: Array, mirrored: bool = False) -> Array | None:
    """`(len(frames), JUDGED, 3)` at these frames of the motion's track."""
    if motion.doubt is None:
        return None
    nearest = np.interp(motion.times[0] + frames / RATE, motion.times, np.arange(len(motion))).round().astype(int)
    return (motion[nearest].mirrored() if mirrored else motion[nearest]).doubt[:, TIPS]  # pyright: ignore[reportOptionalSubscript]


def excuse(teacher: Track, learner: Track, taught: Array | None, danced: Array | None) -> tuple[Track, Track]:
    """Matching frames in one room, to take the difference of, with each one's doubts in that room too."""
    if danced is not None:
        learner = _tilted(learner, teacher, danced)
    return teacher if taught is None else _tilted(teacher, learner, taught), learner


def showing(velocities: Array, taught: Array | None, danced: Array | None) -> Array:
    """Of the teacher's `MOVEMENT` directions, as far as a learner could be seen to move along with them.

    One camera shows a movement in depth faintly, and often the wrong way round. To ask for none of it would let other
    dances pass for this one.
    """
    for doubts in (taught, danced):
        if doubts is not None:
            velocities = (velocities + reject(velocities, unit(doubts[:, MOVEMENT]))) / 2
    return velocities


def _tilted(track: Track, other: Track, doubts: Array) -> Track:
    sight, most = unit(doubts), _BENEFIT * length(doubts)
    own, theirs = (np.arcsin(dot(directions, sight).clip(-1, 1)) for directions in (track.directions, other.directions))
    own = np.where(_ARMS & (own * theirs < 0) & (most > 0), -own, own)
    tilt = (own + zeroed(theirs - own).clip(-most, most))[..., None]
    # A limb that looks short hardly shows which way it points. Drawn out, it is no further aside than it was seen.
    flat, line = reject(track.directions, sight), zeroed(unit(reject(other.directions, sight)))
    along, gained = dot(flat, line)[..., None], np.maximum(np.cos(tilt) ** 2 - dot(flat, flat)[..., None], 0)
    flat = flat + line * (np.copysign(np.sqrt(along**2 + gained), along) - along)
    return replace(track, directions=unit(flat) * np.cos(tilt) + sight * np.sin(tilt))
