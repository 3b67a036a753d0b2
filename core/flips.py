"""Undoing what a tracker does and no dancer can: turn round, or exchange legs, from one frame to the next."""

from dataclasses import replace

import numpy as np

from . import series
from . import skeleton as sk
from .motion import Motion
from .vec import Array, dot, length, unit

_ALL = np.arange(len(sk.JOINTS))
_ARMS, _SHINS = np.r_[sk.SHOULDERS, sk.ELBOWS, sk.WRISTS], np.r_[sk.KNEES, sk.ANKLES]
_FROM_KNEES = np.where(np.isin(_ALL, np.r_[_SHINS, sk.TOES, sk.HEELS]), sk.OPPOSITE, _ALL)
_FROM_HIPS = np.where(np.isin(_ALL, sk.HIPS), sk.OPPOSITE, _FROM_KNEES)
# A tracker that takes a back for a front makes these up.
_POINTERS = np.isin(_ALL, np.r_[sk.NOSE, sk.THUMBS, sk.TOES, sk.HEELS])
_HALF_TURN = np.array([-1, -1, 1])
_FACING_PATIENCE, _SHIN_PATIENCE = 4.0, 1.0
"""The most seconds for which a tracker is contradicted."""
_LONGEST_STEP = 0.12
"""Seconds between frames in which a quick dancer really could have turned round."""


class _Reading:
    """Which of several ways to read some joints carries on from the last frame. The first is the tracker's own."""

    def __init__(self, patience: float) -> None:
        self._patience, self._choice, self._gave_in = patience, 0, False
        self._until = 0.0
        self.steady_since = np.inf
        self._last, self._time = np.array(np.nan), -np.inf

    def choose(self, time: float, ways: Array) -> int:
        misses = length(ways - self._last)
        costs = misses[:, np.isfinite(misses).all(0)].sum(1) / ways.shape[1]
        best, now = int(costs.argmin()), costs[self._choice]
        self.steady_since = min(self.steady_since, time)
        if time - self._time <= _LONGEST_STEP and costs[best] < min(0.4 * now, now - 0.06):
            if self._gave_in:
                self._gave_in, self.steady_since = False, time
            else:
                self._choice, self._until = best, time + min(self._patience, time - self.steady_since)
        # A tracker that insists for longer than it said otherwise is believed, and so is its next change of mind.
        if self._choice and time > self._until:
            self._choice, self._gave_in, self.steady_since = 0, True, time
        self._last, self._time = ways[self._choice], time
        return self._choice


class Unflipper:
    def __init__(self) -> None:
        self._facing, self._shins = _Reading(_FACING_PATIENCE), _Reading(_SHIN_PATIENCE)

    def repair(self, body: Motion) -> Motion:
        """One frame, Z up. It comes back itself if it needs nothing."""
        time, p, confidence = float(body.times[0]), body.positions[0], body.confidence[0]
        pelvis, given = p[sk.PELVIS], p
        arms = p[_ARMS] - pelvis
        facing = self._facing.choose(time, np.array([arms, p[sk.OPPOSITE[_ARMS]] - pelvis, arms * _HALF_TURN]))
        if self._facing.steady_since == time:
            self._shins = _Reading(_SHIN_PATIENCE)
        if facing == 1:
            p, confidence = p[sk.OPPOSITE], confidence[sk.OPPOSITE] * ~_POINTERS
            p[_POINTERS] = np.nan
        elif facing == 2:
            p = pelvis + (p - pelvis) * _HALF_TURN
        if _wrung(p):
            p, confidence = p[_FROM_HIPS], confidence[_FROM_HIPS]
        if self._shins.choose(time, np.array([p[_SHINS], p[sk.OPPOSITE[_SHINS]]]) - pelvis):
            p, confidence = p[_FROM_KNEES], confidence[_FROM_KNEES]
        return body if p is given else Motion(body.times, p[None], confidence[None], doubt=body.doubt)


def unflipped(motion: Motion) -> Motion:
    """A whole recording. One without a sudden jump, as most are, is not gone through frame by frame."""
    p = motion.positions
    lines = np.stack([sk.across(p, sk.SHOULDERS), sk.across(p, sk.KNEES) + sk.across(p, sk.ANKLES)], 1)
    lines = series.fill(unit(lines))
    if not ((dot(lines[1:], lines[:-1]) < -0.5).any() or _wrung(p).any()):
        return motion
    unflipper, positions, confidence = Unflipper(), p.copy(), motion.confidence.copy()
    rotations = None if motion.rotations is None else motion.rotations.copy()
    for frame in range(len(motion)):
        body = motion[frame : frame + 1]
        if (repaired := unflipper.repair(body)) is not body:
            positions[frame], confidence[frame] = repaired.positions, repaired.confidence
            if rotations is not None:
                rotations[frame] = np.nan
    return replace(motion, positions=positions, confidence=confidence, rotations=rotations)


def _wrung(p: Array) -> Array:
    """Whether the hips face away from the shoulders."""
    return dot(unit(sk.across(p, sk.HIPS)), unit(sk.across(p, sk.SHOULDERS))) < -0.8
