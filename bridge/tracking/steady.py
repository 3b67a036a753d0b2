"""A body that is fit to show: little jitter, bones of one length, and no limb missing for a moment."""

import numpy as np

from ...core import skeleton as sk
from ...core.motion import SEEN
from ...core.vec import Array, length, otherwise, zeroed

GUESSED = 0.25
"""The confidence of a joint that was predicted."""
LONGEST_GUESS = 0.6
"""Seconds for which a joint that is not reported is predicted."""

_AGILITY = 1.0
"""How freely a joint's velocity wanders, in m²/s³."""
_COASTING = 0.2
"""Seconds in which a hidden joint's velocity dies away."""
_LIMBS = (sk.MIDDLE, sk.LOWER, np.r_[sk.HANDS, sk.THUMBS, sk.TOES, sk.HEELS])


class Kalman:
    """Each joint at a steady velocity. They are taken from the pelvis, so a hidden one goes along with the body."""

    def __init__(self, jitter: float) -> None:
        """`jitter` is the sensor's, in metres."""
        count, self._noise, self._time = len(sk.JOINTS), jitter**2, -np.inf
        self._place, self._velocity = np.full((count, 3), np.nan), np.zeros((count, 3))
        self._pp, self._pv, self._vv = np.zeros((3, count))
        self._before = self._place.copy()
        self._seen_at = np.full(count, -np.inf)

    def update(self, time: float, positions: Array, confidence: Array) -> tuple[Array, Array]:
        """`(JOINTS, 3)` and `(JOINTS,)`, in and out."""
        step, self._time = min(time - self._time, LONGEST_GUESS), time
        self._place += step * self._velocity
        self._pp += step * (2 * self._pv + step * (self._vv + _AGILITY * step / 3))
        self._pv += step * (self._vv + _AGILITY * step / 2)
        self._vv += _AGILITY * step

        root = self._place[sk.PELVIS] if np.isnan(positions[sk.PELVIS, 0]) else positions[sk.PELVIS]
        measured = positions - zeroed(root)
        measured[sk.PELVIS] = positions[sk.PELVIS]
        present = np.isfinite(measured[:, 0])
        if (fresh := present & (time - self._seen_at >= LONGEST_GUESS)).any():
            self._place[fresh], self._velocity[fresh] = measured[fresh], 0
            self._pp[fresh], self._pv[fresh], self._vv[fresh] = self._noise, 0, 1
        self._seen_at[present] = time

        miss = zeroed(measured - self._place)
        noise = self._noise * np.where(confidence >= SEEN, 1, 4)
        weight = present / (self._pp + noise + 1e-12)
        gain, pull = self._pp * weight, self._pv * weight
        self._place += gain[:, None] * miss
        self._velocity += pull[:, None] * miss
        self._velocity[~present] *= np.exp(-step / _COASTING)
        self._vv -= pull * self._pv
        self._pv *= 1 - gain
        self._pp *= 1 - gain

        out = self._place + zeroed(self._place[sk.PELVIS])
        out[sk.PELVIS] = self._place[sk.PELVIS]
        alive = time - self._seen_at < LONGEST_GUESS
        out[~alive] = np.nan
        # The mean of two frames lags by half of one, and spares the filter a gain so low that it would overshoot.
        before, self._before = self._before, out
        out = otherwise((before + out) / 2, out) if step < _COASTING else out
        return out, np.where(present, confidence, GUESSED * alive)


def with_lengths(positions: Array, lengths: Array) -> Array:
    """Keep each limb's directions, and give its bones these `(JOINTS,)` lengths where they are known."""
    bones = positions - positions[sk.PARENTS]
    extra = zeroed(bones * (lengths / np.maximum(length(bones), 1e-6) - 1)[:, None])
    shift = np.zeros(positions.shape)
    for joints in _LIMBS:
        shift[joints] = shift[sk.PARENTS[joints]] + extra[joints]
    return positions + shift
