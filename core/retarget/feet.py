"""Placing the pelvis, and holding planted feet on the floor with two-bone IK."""

import numpy as np

from .. import quat, series
from .. import skeleton as sk
from ..ik import upper_bone
from ..motion import Motion
from ..vec import Array, X, Z, cross, dot, length, otherwise, reject, smoothstep, unit
from .contacts import find_contacts

_RELEASE = 0.25
"""Seconds over which a lifted foot gives up the correction that held it."""


class Legs:
    """A rig's legs at rest. Pairs are left then right; turns are from the rest pose, in the room."""

    def __init__(self, points: Array, rest: Array, origin: Array) -> None:
        self._hips = points[sk.HIPS] - points[sk.PELVIS]
        self._thighs, self._shins = points[sk.KNEES] - points[sk.HIPS], points[sk.ANKLES] - points[sk.KNEES]
        self._size = size = float((length(self._thighs) + length(self._shins)).mean() / sk.LEG_LENGTH)
        feet = rest[sk.ANKLES]
        standard = size * quat.rotate(feet, sk.REST[sk.TOES] - sk.REST[sk.ANKLES])
        self._toes = otherwise(points[sk.TOES] - points[sk.ANKLES], standard)
        self._tips = size * quat.rotate(feet, 0.06 * sk.FORWARD)
        # The heel is taken level with the toe, so that both are at the same height when the foot is flat.
        drop = dot(self._toes, quat.rotate(feet, Z))
        self._heels = quat.rotate(feet, drop[:, None] * Z - 0.045 * size * sk.FORWARD)
        self._hinges = quat.rotate(rest[sk.HIPS], X)
        self._floor = float((points[sk.ANKLES, 2] + self._toes[:, 2]).min())
        self._origin = np.r_[origin[:2], self._floor - drop.mean() - size * sk.REST[sk.ANKLES[0], 2]]

    def place(self, motion: Motion, turns: Array, size: float, hold: bool) -> Array:
        """`(frames, 3)` positions of the pelvis bone. To hold the feet, the legs in `turns` are changed in place."""
        scale = self._size / size
        source = otherwise(sk.centre(motion.positions, sk.HIPS), motion.positions[:, sk.PELVIS])
        source = otherwise(series.fill(source), size * sk.centre(sk.REST, sk.HIPS))
        hips = quat.rotate(turns[:, sk.PELVIS, None], self._hips)
        root = self._origin + scale * source - hips.mean(1)
        if not hold or np.isnan(motion.positions[:, sk.ANKLES]).all():
            return root

        contacts, rate = find_contacts(motion, size), motion.rate
        hips += root[:, None]
        thighs, shins = quat.rotate(turns[:, sk.HIPS], self._thighs), quat.rotate(turns[:, sk.KNEES], self._shins)
        free = hips + thighs + shins
        toes, heels = quat.rotate(turns[:, sk.ANKLES], self._toes), quat.rotate(turns[:, sk.ANKLES], self._heels)
        clearance = np.nan_to_num(series.fill(contacts.clearance), nan=size)
        near = smoothstep(clearance, 0.3 * size, 0.05 * size)
        rise = self._floor + scale * clearance - free[..., 2] - np.minimum(toes[..., 2], heels[..., 2])
        ankles = free + (near * rise)[..., None] * Z
        # The toe comes last, so that it is exact where both are planted.
        ankles += _hold(ankles + heels, contacts.heels, rate)
        balls = ankles + toes
        balls += _hold(balls, contacts.toes, rate)
        balls[..., 2] = np.maximum(balls[..., 2], self._floor)
        turns[:, sk.ANKLES] = self._above_floor(turns[:, sk.ANKLES], balls, self._heels - self._toes)
        turns[:, sk.TOES] = self._above_floor(turns[:, sk.TOES], balls, self._tips)
        ankles = balls - quat.rotate(turns[:, sk.ANKLES], self._toes)

        planted = np.minimum(2 * series.smooth((contacts.toes | contacts.heels).astype(float), 0.05 * rate), 1)
        support = np.maximum(planted, 0.3 * smoothstep(clearance, 0.08 * size, 0.0))
        shift = self._follow(ankles - free, hips, thighs + shins, support, planted, rate)
        # A foot in the air goes along with the body, short of going through the floor.
        carried = (1 - np.maximum(near, planted))[..., None] * shift[:, None]
        self._reach(turns, thighs, shins, ankles + carried - hips - shift[:, None], planted)
        return root + shift

    def _above_floor(self, turns: Array, pivots: Array, arms: Array) -> Array:
        """Tip each turn about its pivot so that the end of the arm is not under the floor."""
        arm = quat.rotate(turns, arms)
        height = np.maximum(arm[..., 2], self._floor - pivots[..., 2])
        level = unit(reject(arm, Z)) * np.sqrt(np.maximum(dot(arms, arms) - height**2, 0))[..., None]
        return quat.multiply(quat.between(arm, level + height[..., None] * Z), turns)

    def _longest(self, spans: Array) -> Array:
        """How far a leg may be stretched. Never to dead straight, where a knee snaps."""
        full = length(self._thighs) + length(self._shins)
        return spans + 0.8 * (full - spans)

    def _follow(self, offsets: Array, hips: Array, legs: Array, support: Array, planted: Array, rate: float) -> Array:
        """Move the pelvis with the feet that bear it, which leaves the legs least changed, and down into reach."""
        weights = support[..., None] + 1e-3
        shift = (weights * offsets).sum(1) / weights.sum(1)
        shift = series.smooth(shift, 0.02 * rate)
        wanted = legs + offsets - shift[:, None]
        level = reject(wanted, Z)
        highest = np.sqrt(np.maximum(self._longest(length(legs)) ** 2 - dot(level, level), 0))
        # Lowering the pelvis helps only a leg that is under it.
        drops = np.maximum(-wanted[..., 2] - highest, 0) * planted * smoothstep(-unit(wanted)[..., 2], 0.2, 0.5)
        return shift - series.envelope(drops.max(1), 0.03 * rate)[:, None] * Z

    def _reach(self, turns: Array, thighs: Array, shins: Array, wanted: Array, planted: Array) -> None:
        """Bend each leg in its own plane to span `wanted`."""
        upper, lower, legs = length(self._thighs), length(self._shins), thighs + shins
        span, asked = length(legs), length(wanted)
        # A nearly straight leg in the air keeps its line: a few millimetres would show as a bent knee.
        straight = smoothstep(span / (upper + lower), 0.97, 0.995) * (1 - planted)
        asked += straight * np.clip(span - asked, -0.01 * self._size, 0.01 * self._size)
        asked = np.clip(asked, np.abs(upper - lower) + 1e-3 * self._size, self._longest(span))
        swing, wanted = quat.between(legs, wanted), asked[..., None] * unit(wanted)
        hinge = quat.rotate(turns[:, sk.HIPS], self._hinges)
        knee = reject(thighs, unit(legs)) + 1e-3 * self._size * cross(unit(legs), hinge)
        thigh = upper_bone(upper, lower, wanted, quat.rotate(swing, knee))
        turns[:, sk.HIPS] = quat.aim(quat.multiply(swing, turns[:, sk.HIPS]), self._thighs, thigh)
        turns[:, sk.KNEES] = quat.aim(quat.multiply(swing, turns[:, sk.KNEES]), self._shins, wanted - thigh)


def _hold(points: Array, planted: Array, rate: float) -> Array:
    """`(frames, 2, 3)` offsets that keep each point on one spot while it is planted, and ease off between."""
    frames, out = np.arange(len(points)), np.zeros(points.shape)
    for side, mask in enumerate(planted.T):
        held = np.zeros((len(points), 3))
        for start, stop in series.runs(mask):
            held[start:stop] = points[start:stop, side].mean(0) - points[start:stop, side]
        never = len(points) + int(rate) + 1
        last = np.maximum.accumulate(np.where(mask, frames, -never))
        coming = np.minimum.accumulate(np.where(mask, frames, 2 * never)[::-1])[::-1]
        fade = np.minimum(np.maximum(coming - last, 1), _RELEASE * rate)
        eased = sum(
            smoothstep(np.abs(frames - edge) / fade, 1, 0)[:, None] * held[np.clip(edge, 0, len(points) - 1)]
            for edge in (last, coming)
        )
        out[:, side] = np.where(mask[:, None], held, eased)
    return out
