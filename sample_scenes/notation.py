"""A small notation for writing a dance by the count: where the weight is, where the feet land, what the arms do.

Distances are metres and angles degrees, for the standard skeleton. The dancer starts facing the
audience at -Y with their left to +X; a positive turn is to their left.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from ..core import quat, series
from ..core import skeleton as sk
from ..core.counts import Counts
from ..core.ik import upper_bone
from ..core.motion import Motion
from ..core.rigs.rig import forward_kinematics
from ..core.routine import Move, Page, Routine
from ..core.vec import Array, Z, dot, smoothstep

RATE = 60


class Arm(NamedTuple):
    lift: float
    """0 hangs, 90 is level, 180 overhead."""
    forward: float
    """0 is to the side, 90 to the front."""
    elbow: float
    twist: float = 0
    """Positive rolls the elbow up and the forearm down."""
    palm: float = 0
    """Positive turns the palm back."""


class Dance:
    """Each call sets a key on a count; between keys the body eases, and never overshoots a planted foot."""

    def __init__(self, counts: Counts) -> None:
        self.counts = counts
        self._keys: dict[str, dict[float, tuple[float, ...]]] = defaultdict(dict)

    def seconds(self, count: float) -> float:
        return float(self.counts.time_of(count - 1))

    def stand(self, count: float = 0) -> None:
        """With the feet under the hips."""
        self.foot("left", count, 0.09, -0.13, 14)
        self.foot("right", count, -0.09, -0.13, -14)
        self.hips(count, -0.01, -0.02)
        self.chest(count)
        self.head(count)

    def routine(
        self, name: str, motion: Motion, moves: tuple[Move, ...], music: bytes, introduction: tuple[Page, ...]
    ) -> Routine:
        counts = self.counts
        return Routine(
            name,
            motion,
            moves,
            counts.tempo,
            counts.first,
            music=music,
            bar=counts.bar,
            tempo_changes=counts.changes,
            introduction=introduction,
        )

    def hips(
        self, count: float, x: float, y: float = 0, sink: float = 0, turn: float = 0, sway: float = 0, tip: float = 0
    ) -> None:
        """`sway` lifts the left hip; `tip` tilts the pelvis forward."""
        self._keys["hips"][count] = (x, y, sink, turn, sway, tip)

    def chest(self, count: float, bow: float = 0, side: float = 0, twist: float = 0) -> None:
        self._keys["chest"][count] = (bow, side, twist)

    def head(self, count: float, bow: float = 0, side: float = 0, turn: float = 0) -> None:
        self._keys["head"][count] = (bow, side, turn)

    def arms(self, count: float, left: Arm, right: Arm | None = None) -> None:
        self._keys["left_arm"][count], self._keys["right_arm"][count] = left, right or left

    def foot(
        self, side: str, count: float, x: float, y: float, turn: float, heel: float = 0, height: float = 0
    ) -> None:
        """Put the ball of the foot here, with the heel raised by an angle."""
        self._keys[side][count] = (x, y, height, turn, heel)

    def pivot(self, side: str, count: float, turn: float | None = None, heel: float = 0) -> None:
        """Stay on the spot until this count, turning or rising on the ball of the foot."""
        x, y, _, turned, _ = self._latest(side)
        self.foot(side, count, x, y, turned if turn is None else turn, heel)

    def step(
        self, side: str, count: float, x: float, y: float, turn: float, heel: float = 0, takes: float = 0.7
    ) -> None:
        """Peel the foot off the floor, carry it over, and land through the ball on this count."""
        from_x, from_y, _, turned, raised = self._latest(side)
        if count - takes - 0.3 > max(self._keys[side]):
            self.pivot(side, count - takes - 0.3, heel=raised)
        self.pivot(side, count - takes, heel=max(raised, 25))
        self.foot(side, count - takes / 2, (from_x + x) / 2, (from_y + y) / 2, (turned + turn) / 2, 42, 0.045)
        self.foot(side, count, x, y, turn, max(heel, 14))
        self.foot(side, count + 0.2, x, y, turn, heel)

    def motion(self, first: float, last: float) -> Motion:
        """The dance from one count to another."""
        times = np.arange(round((self.seconds(last) - self.seconds(first)) * RATE) + 1) / RATE
        counts = 1 + self.counts.beat_at(self.seconds(first) + times)
        out = np.empty((len(times), len(sk.SEGMENTS), 4))
        hips = self._torso(counts, out)
        for side in range(2):
            self._arm(side, counts, out)
        pelvis = self._legs(counts, hips, out)
        offsets = sk.REST - sk.REST[sk.PARENTS]
        local: dict[int, tuple[Array, Array]] = {j: (offsets[j], quat.IDENTITY) for j in range(len(sk.JOINTS))}
        for joint in range(1, len(sk.SEGMENTS)):
            local[joint] = (offsets[joint], quat.relative(out[:, sk.PARENTS[joint]], out[:, joint]))
        local[sk.PELVIS] = (pelvis, out[:, sk.PELVIS])
        positions, _ = forward_kinematics(tuple(sk.PARENTS.tolist()), local, list(local), len(times))
        return Motion.of(times, positions, rotations=out)

    def _latest(self, channel: str) -> tuple[float, ...]:
        return self._keys[channel][max(self._keys[channel])]

    def _curve(self, channel: str, counts: Array, late: float = 0.0) -> Array:
        """`(values, frames)` by monotone cubics. Reading a part `late` is what makes the action overlap."""
        knots = np.array(sorted(self._keys[channel]))
        values = np.array([self._keys[channel][knot] for knot in knots], float)
        spans = np.diff(knots)[:, None]
        slopes = np.diff(values, axis=0) / spans
        product, tangents = slopes[1:] * slopes[:-1], np.zeros(values.shape)
        np.divide(2 * product, slopes[1:] + slopes[:-1], out=tangents[1:-1], where=product > 0)
        place = np.interp(counts - late, knots, np.arange(len(knots)))
        i = np.minimum(place.astype(int), len(knots) - 2)
        t = (place - i)[:, None]
        eased = values[i] + t * t * (3 - 2 * t) * (values[i + 1] - values[i])
        return (eased + spans[i] * t * (1 - t) * ((1 - t) * tangents[i] - t * tangents[i + 1])).T

    def _torso(self, counts: Array, out: Array) -> Array:
        x, y, sink, turn, sway, tip = self._curve("hips", counts)
        out[:, sk.PELVIS] = _turned(quat.IDENTITY, "zyx", turn, -sway, tip)
        for joint, late, share in ((sk.SPINE, 0.06, 0.5), (sk.CHEST, 0.14, 1.0)):
            bow, side, twist = share * self._curve("chest", counts, late)
            # The ribs stay over the feet while the hips sway under them.
            out[:, joint] = _turned(out[:, sk.PELVIS], "yzx", side + (0.3 + share) * sway, twist, bow)
        bow, side, look = self._curve("head", counts, 0.1)
        out[:, sk.HEAD] = _turned(out[:, sk.CHEST], "zyx", look, side, bow)
        out[:, sk.NECK] = quat.blend(out[:, sk.CHEST], out[:, sk.HEAD], 0.45)
        return np.c_[x, y, sk.REST[sk.HIPS[0], 2] - 0.004 - sink]

    def _arm(self, side: int, counts: Array, out: Array) -> None:
        channel, flip = f"{sk.SIDES[side]}_arm", (1, 1, -1, -1) if side else 1
        lift, forward, _, twist, _ = self._curve(channel, counts, 0.08)
        _, _, elbow, _, palm = self._curve(channel, counts, 0.25)
        # The hand trails: it hangs from a rising arm and floats over a falling one.
        trailing = 32 * np.tanh(series.rate_of_change(self._curve(channel, counts, 0.3)[0], RATE) / 110)
        chest = out[:, sk.CHEST] * flip
        upper = _turned(chest, "zyx", -forward, 90 - lift, twist)
        lower = _turned(upper, "z", -elbow)
        clavicle = _turned(chest, "zy", -0.1 * forward * smoothstep(lift, 20, 80), 3 - 24 * smoothstep(lift, 70, 175))
        joints = [pair[side] for pair in (sk.CLAVICLES, sk.SHOULDERS, sk.ELBOWS, sk.WRISTS)]
        out[:, joints] = np.stack([clavicle, upper, lower, _turned(lower, "xy", palm, 10 + trailing)], 1) * flip

    def _legs(self, counts: Array, hips: Array, out: Array) -> Array:
        """Reach for the feet, lowering the hips wherever a planted one is out of reach. Returns the pelvis."""
        x, y, height, turn, heel = np.stack([self._curve(side, counts) for side in sk.SIDES], -1)
        flat = _turned(quat.IDENTITY, "z", turn)
        out[:, sk.ANKLES] = feet = _turned(flat, "x", heel)
        out[:, sk.TOES] = quat.blend(flat, feet, smoothstep(height, 0.0, 0.07))
        balls = np.stack([x, y, height + sk.REST[sk.TOES, 2]], -1)
        ankles = balls - quat.rotate(feet, sk.REST[sk.TOES] - sk.REST[sk.ANKLES])
        sockets = quat.rotate(out[:, sk.PELVIS, None], sk.REST[sk.HIPS] - sk.centre(sk.REST, sk.HIPS))
        spans, longest = ankles - hips[:, None] - sockets, 0.998 * sk.LEG_LENGTH
        highest = np.sqrt(np.maximum(longest**2 - dot(spans[..., :2], spans[..., :2]), 0))
        drop = series.envelope((np.maximum(-spans[..., 2] - highest, 0) * smoothstep(height, 0.06, 0.0)).max(1), 3.0)
        spans[..., 2] += drop[:, None]
        spans *= np.minimum(1, longest / np.linalg.norm(spans, axis=-1, keepdims=True))
        # Knees go over the toes.
        knees = quat.rotate(quat.aim(flat, -Z, spans), sk.FORWARD)
        thigh, shin = sk.REST_LENGTHS[[sk.KNEES[0], sk.ANKLES[0]]]
        thighs = upper_bone(thigh, shin, spans, knees)
        out[:, sk.HIPS] = quat.frame(-Z, thighs, sk.FORWARD, knees)
        out[:, sk.KNEES] = quat.aim(out[:, sk.HIPS], -Z, spans - thighs)
        return (
            hips - drop[:, None] * Z + quat.rotate(out[:, sk.PELVIS], sk.REST[sk.PELVIS] - sk.centre(sk.REST, sk.HIPS))
        )


def _turned(base: Array, axes: str, *degrees: Array) -> Array:
    return quat.multiply(base, quat.from_euler(np.radians(np.stack(degrees, -1)), axes))
