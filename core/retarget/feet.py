"""Placing the pelvis, and holding planted feet on the floor with two-bone IK."""

import numpy as np

from .. import quat, series
from .. import skeleton as sk
from ..ik import upper_bone
from ..motion import Motion
from ..vec import Array, X, Z, cross, dot, length, otherwise, reject, smoothstep, unit
from .contacts import Contacts, find_contacts

_STANDING = sk.centre(sk.REST, sk.HIPS)
_FOOT_GIVE = 4
"""How many times further a foot may turn than a leg, for the same harm; half as far with its heel down."""
_CALM = 0.07
"""Seconds over which a knee takes up a correction."""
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
        # A foot is about as long as any other, wherever along it the rig has its toe joint.
        ahead = quat.rotate(feet, sk.FORWARD)
        self._tips = np.maximum(0.06 * size, 0.19 * size - dot(self._toes, ahead))[:, None] * ahead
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
        source = otherwise(series.fill(source), size * _STANDING)
        hips = quat.rotate(turns[:, sk.PELVIS, None], self._hips)
        root = self._origin + scale * source - hips.mean(1)
        if not hold or np.isnan(motion.positions[:, sk.ANKLES]).all():
            return root
        return root + self._stand(find_contacts(motion, size), turns, root[:, None] + hips, motion.rate)

    def _stand(self, contacts: Contacts, turns: Array, hips: Array, rate: float) -> Array:
        """Turn the legs to keep the contacts, and return how far the pelvis moves for it."""
        thighs, shins = quat.rotate(turns[:, sk.HIPS], self._thighs), quat.rotate(turns[:, sk.KNEES], self._shins)
        clearance = np.nan_to_num(series.fill(contacts.clearance), nan=1.0)
        planted = np.minimum(2 * series.smooth((contacts.toes | contacts.heels).astype(float), 0.04 * rate), 1)
        # Nobody stands on their heel for long: toes that point up under an upright shin are the capture's error.
        flat = self._above_floor(turns[:, sk.ANKLES], self._floor * Z, self._heels - self._toes)
        turns[:, sk.ANKLES] = quat.blend(
            turns[:, sk.ANKLES], flat, planted * smoothstep(-unit(shins)[..., 2], 0.8, 0.92)
        )
        feet, heels = (quat.rotate(turns[:, sk.ANKLES], arm) for arm in (self._toes, self._heels - self._toes))
        legs = thighs + shins
        free = hips + legs + feet
        grounded = np.maximum(planted, series.smooth(smoothstep(clearance, 0.05, 0.0), 0.03 * rate))
        height = self._floor + self._size * clearance - np.minimum(heels[..., 2], 0)
        # A foot that is pointed beside a flatter one touches with its tip, and its toes can give.
        steep = unit(heels)[..., 2]
        pointed = series.smooth(smoothstep(steep - steep[:, ::-1], 0.15, 0.5) * grounded[:, ::-1], 0.04 * rate)
        slack = pointed * np.maximum(steep, 0) * length(self._tips)

        def misses(balls: Array) -> Array:
            """How far the ball of each foot is from where it should be."""
            held = balls + (grounded * (np.clip(balls[..., 2], height, height + slack) - balls[..., 2]))[..., None] * Z
            # The toe comes last, so that it is exact where both are planted.
            held += _hold(held + heels, contacts.heels, rate)
            held += _hold(held, contacts.toes, rate)
            held[..., 2] += series.envelope(np.maximum(self._floor - held[..., 2], 0), 0.02 * rate) * ~contacts.toes
            return held - balls

        # Leg and foot are springs in a row, and the pelvis settles where the two sides' springs balance.
        foot_give = _give(
            feet,
            _FOOT_GIVE * length(self._toes) * (1 - 0.5 * series.smooth(contacts.heels.astype(float), 0.06 * rate)),
            0.0,
        )
        full = length(self._thighs) + length(self._shins)
        stiffness = np.linalg.inv(
            foot_give + _give(legs, full, np.sqrt(np.maximum(full**2 - dot(legs, legs), 0)) + 0.06 * full)
        )
        bearing = stiffness * (0.8 * planted + 0.2 * grounded)[..., None, None] ** 2
        balance = np.linalg.inv(bearing.sum(1) + 1e-6 * np.eye(3) / self._size**2)
        shift = np.zeros((len(hips), 3))
        for _ in range(3):
            step = _times(balance, _times(bearing, misses(free + shift[:, None])).sum(1))
            step[grounded.max(1) < 0.3] = np.nan
            shift += series.smooth(np.nan_to_num(series.fill(step)), 0.015 * rate)

        miss = misses(free + shift[:, None])
        # The leg takes its share smoothly. Whatever jitter is left goes to the foot, where it does not show.
        share = series.smooth(miss - _times(foot_give, _times(stiffness, miss)), 0.04 * rate)
        bent = quat.between(feet, feet + miss - share)
        miss += (1 - planted)[..., None] * (share + quat.rotate(bent, feet) - feet - miss)
        balls = free + shift[:, None] + miss
        turns[:, sk.ANKLES] = self._above_floor(
            quat.multiply(bent, turns[:, sk.ANKLES]), balls, self._heels - self._toes
        )
        turns[:, sk.TOES] = self._above_floor(
            quat.blend(turns[:, sk.TOES], turns[:, sk.ANKLES], pointed), balls, self._tips
        )
        wanted = legs + feet + miss - quat.rotate(turns[:, sk.ANKLES], self._toes)
        drop = self._drop(wanted, legs, planted, rate)[:, None] * Z
        wanted, give = self._calmed(wanted + grounded[..., None] * drop[:, None], legs, planted, rate)
        drop += (further := self._drop(wanted, legs, planted, rate)[:, None] * Z)
        self._reach(turns, thighs, shins, wanted + grounded[..., None] * further[:, None], planted)
        return shift + give - drop

    def _calmed(self, wanted: Array, legs: Array, planted: Array, rate: float) -> tuple[Array, Array]:
        """Have the knees take their correction gradually. Returns the legs' spans, and how far the pelvis moves for it.

        On short legs, the few millimetres by which a foot is caught or let go would otherwise jerk the knee.
        """
        upper, lower = length(self._thighs), length(self._shins)

        def bend(spans: Array) -> Array:
            return np.arccos(((dot(spans, spans) - upper**2 - lower**2) / (2 * upper * lower)).clip(-1, 1))

        calm = (bend(legs) + series.smooth(bend(wanted) - bend(legs), _CALM * rate)).clip(0)
        spans = np.sqrt(upper**2 + lower**2 + 2 * upper * lower * np.cos(calm))
        # The pelvis gives way along the legs that stand; two side by side must agree on how far.
        along = unit(wanted) * planted[..., None]
        excess = (length(wanted) - spans) * planted
        pull = (excess[..., None] * along).sum(1)[..., None]
        give = np.linalg.solve(along.swapaxes(1, 2) @ along + 0.02 * np.eye(3), pull)[..., 0]
        wanted = wanted - planted[..., None] * give[:, None]
        return wanted + ((1 - planted) * (spans - length(wanted)))[..., None] * unit(wanted), give

    def _above_floor(self, turns: Array, pivots: Array, arms: Array) -> Array:
        """Tip each turn about its pivot so that the end of the arm is not under the floor."""
        arm = quat.rotate(turns, arms)
        height = np.maximum(arm[..., 2], np.minimum(self._floor - pivots[..., 2], 0))
        level = unit(reject(arm, Z)) * np.sqrt(np.maximum(dot(arms, arms) - height**2, 0))[..., None]
        return quat.multiply(quat.between(arm, level + height[..., None] * Z), turns)

    def _longest(self, spans: Array) -> Array:
        """How far a leg may be stretched. Never to dead straight, where a knee snaps."""
        full = length(self._thighs) + length(self._shins)
        return spans + 0.8 * (full - spans)

    def _drop(self, wanted: Array, legs: Array, planted: Array, rate: float) -> Array:
        """How far the pelvis must come down for the planted feet to be in reach."""
        level = reject(wanted, Z)
        highest = np.sqrt(np.maximum(self._longest(length(legs)) ** 2 - dot(level, level), 0))
        # It helps only a leg that is under the pelvis.
        drops = np.maximum(-wanted[..., 2] - highest, 0) * planted * smoothstep(-unit(wanted)[..., 2], 0.2, 0.5)
        return series.envelope(drops.max(1), 0.03 * rate)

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


def _give(bones: Array, sideways: Array, lengthways: Array | float) -> Array:
    """`(..., 3, 3)` compliance of a bone whose end moves this far each way for one radian of error."""
    along = unit(bones)[..., :, None] * unit(bones)[..., None, :]
    return (sideways**2)[..., None, None] * (np.eye(3) - along) + np.square(lengthways)[..., None, None] * along


def _times(matrices: Array, vectors: Array) -> Array:
    return np.einsum("...ij,...j->...i", matrices, vectors)


def _hold(points: Array, planted: Array, rate: float) -> Array:
    """`(frames, 2, 3)` offsets that keep each point on one spot while it is planted, and ease off between."""
    frames, out = np.arange(len(points)), np.zeros(points.shape)
    for side, mask in enumerate(planted.T):
        held, own, spans = np.zeros((len(points), 3)), points[mask, side], np.diff(series.runs(mask))[:, 0]
        held[mask] = np.repeat(np.add.reduceat(own, spans.cumsum() - spans) / spans[:, None], spans, 0) - own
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
