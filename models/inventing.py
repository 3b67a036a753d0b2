"""Endless dancing to pretrain on, invented from a few minutes of the real thing."""

from collections.abc import Sequence

import numpy as np

from ..core import quat
from ..core.vec import Array, X, Z, cross, reject, unit
from . import poses, variation, windows
from .clips import RATE

_STRIP = 32
"""Frames, at the windows' own pace: room to cut a faster window."""
_ARMS, _LEGS = poses.ARMS.reshape(2, 2).T, poses.LEGS.reshape(2, 2).T
_PACE = RATE * windows.SECONDS / (windows.FRAMES - 1)


class Inventor:
    def __init__(self, bodies: Sequence[Array], shares: Sequence[float], strength: float) -> None:
        """Each of the bodies is drawn on in proportion to its share. `strength` is how much two dancers differ."""
        points = np.concatenate([windows.prepared(body) for body in bodies])
        bones, self._strength = poses.bones_of(points), strength
        up = unit(bones[:, poses.NECK])
        left = unit(reject(poses.leftward(points), up))
        axes = np.stack([left, cross(up, left), up], 1).astype(np.float32)
        own = bones @ axes.swapaxes(1, 2)
        own[:, poses.PELVIS] = bones[:, poses.PELVIS]
        # With the bones in the trunk's own axes, one dancer's arms can go on another.
        self._frames = np.concatenate([own, axes], 1)
        self._counts = np.array([len(body) for body in bodies])
        self._starts, self._shares = self._counts.cumsum() - self._counts, np.divide(shares, np.sum(shares))

    def batch(self, random: np.random.Generator, pairs: int) -> tuple[Array, Array]:
        """The channels of windows, and a number that is the same for the two dancers of each invention."""
        points = self._invented(random, pairs)
        views = np.concatenate([self._danced(points, random) for _ in range(2)])
        legless = np.tile(random.random(pairs) < 0.05, 2)
        bones = poses.bones_of(poses.in_proportion(views))
        bones[np.ix_(legless, np.arange(windows.FRAMES), poses.LEGS)] = poses.STANDING[poses.LEGS]
        return windows.channels(poses.points_of(bones)), np.tile(np.arange(pairs), 2)

    def _strips(self, random: np.random.Generator, count: int) -> Array:
        body = random.choice(len(self._counts), (count, 1), p=self._shares)
        speed = np.exp(random.normal(0, 0.35, (count, 1))) * random.choice(
            [1, -1, 0.15], (count, 1), p=(0.6, 0.28, 0.12)
        )
        last = self._counts[body] - 1
        places = random.random((count, 1)) * last + _PACE * speed * (np.arange(_STRIP) - _STRIP / 2)
        return poses.sampled(self._frames, self._starts[body] + places.clip(0, last))

    def _invented(self, random: np.random.Generator, count: int) -> Array:
        def some(share: float) -> Array:
            return np.flatnonzero(random.random(count) < share)

        def drift(rows: Array, *shape: int, knots: int = 4) -> Array:
            held = variation.wander(random, len(rows), 1, *shape)
            pace = random.uniform(0, 1.2, (len(rows), 1, *[1] * len(shape)))
            return held + pace * variation.wander(random, len(rows), _STRIP, *shape, knots=knots)

        bones, axes = np.split(self._strips(random, count), [len(poses.JOINTS)], 2)
        others, frames = self._strips(random, count), np.arange(_STRIP)
        for limbs, share in ((poses.ARMS, 0.35), (poses.LEGS, 0.1), (_ARMS[0], 0.1)):
            borrowed = np.ix_(some(share), frames, limbs)
            bones[borrowed] = others[borrowed]
        for limb, share, size in (
            (_ARMS[0], 0.35, 0.9),
            (_ARMS[1], 0.35, 0.9),
            (_LEGS[0], 0.25, 0.7),
            (_LEGS[1], 0.1, 0.5),
        ):
            where = np.ix_(rows := some(share), frames, limb)
            bones[where] = unit(bones[where]) + size * (drift(rows, 1, 3) + 0.4 * drift(rows, 2, 3))
        rows = some(0.12)
        bones[np.ix_(rows, frames, _ARMS[1])] = bones[np.ix_(rows, frames, _ARMS[0])] * (-1, 1, 1)
        rows = some(0.15)
        bones[rows, :, poses.PELVIS] += drift(rows, 3, knots=8) * (0.2, 0.2, 0.15)
        for axis, share, radians in ((X, 0.12, 0.5), (cross(Z, X), 0.1, 0.8), (Z, 0.12, 3.0)):
            rows = some(share)
            axes[rows] = quat.to_matrix(quat.about(axis, radians * drift(rows, knots=3))) @ axes[rows]
        bones[:, :, 1:] = bones[:, :, 1:] @ axes
        points = poses.in_proportion(poses.points_of(bones))
        rows = some(0.5)
        points[rows] = poses.mirrored(points[rows])
        return points - points[:, :, :1].mean(1, keepdims=True)

    def _danced(self, points: Array, random: np.random.Generator) -> Array:
        count, bones = len(points), poses.bones_of(points)
        steps = np.exp(random.normal(0, 0.15, (count, 1))) * (np.arange(windows.FRAMES) - (windows.FRAMES - 1) / 2)
        places = (_STRIP - 1) / 2 + steps + 0.7 * variation.wander(random, count, windows.FRAMES)
        window = variation.at_frames(bones, places)
        # Arms run ahead of the legs or behind them, and now and then one limb is plainly wrong.
        lag = random.normal(0, 0.6 * self._strength, (count, 1))
        window[:, :, poses.ARMS] = variation.at_frames(bones[:, :, poses.ARMS], places + lag)
        wrong = (random.random((count, 1, 4, 1)) < 0.08) * random.normal(0, 0.1, (count, 1, 4, 3))
        window[:, :, poses.ARMS] += wrong[:, :, [0, 1, 0, 1]]
        window[:, :, poses.LEGS] += wrong[:, :, [2, 3, 2, 3]]
        return variation.sensed(variation.restyled(poses.points_of(window), random, self._strength), random, 0.008)
