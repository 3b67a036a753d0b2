"""A skeleton's features and a worn sensor's, set side by side and reduced by principal components."""

import zlib
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from ..core.errors import EightcountError
from ..core.vec import Array
from . import descriptors as describe
from . import kernel, poses
from .clips import Clip, stacked
from .recogniser import Cost, Lesson, Recogniser, Run
from .sensors import MOST_CHANNELS
from .storage import State, size_of

_SENSOR_SHARES = (0.25,) * 4


def _codes(clip: Clip) -> list[int]:
    """The names of its channels as numbers, which can be stored."""
    return [zlib.crc32(name.encode(errors="replace")) for name in clip.channels]


def _signals(clips: Sequence[Clip], codes: list[int]) -> Array:
    """`(clips, frames, channels)`. Columns of the same names in another order are put in this one."""
    signals = []
    for clip in clips:
        if clip.sensor is None:
            raise EightcountError("fusion needs a worn sensor's table, NAME.sensor.csv, beside every motion")
        if (count := clip.sensor.shape[1]) != len(codes):
            raise EightcountError(f"the sensors' tables differ in their number of channels: {count} and {len(codes)}")
        own = _codes(clip)
        order = list(map(own.index, codes)) if sorted(own) == sorted(set(codes)) == sorted(codes) else slice(None)
        signals.append(poses.stretched(clip.sensor[:, order], kernel.FRAMES))
    return np.array(signals, np.float32)


def _sensor_views(signals: Array) -> list[Array]:
    changes = describe.velocities(signals)
    both = np.concatenate([signals, 2 * changes], -1)
    return [signals, changes, describe.summary(both), describe.together(both, 0.02)]


def _described(points: Array, signals: Array, state: State) -> list[list[Array]]:
    standard = (signals - state["mean"]) / np.maximum(state["spread"], 1e-6)
    return [kernel.views(points), _sensor_views(standard.clip(-1e4, 1e4))]


def _likenesses(new: list[list[Array]], known: list[list[Array]], state: State) -> list[Array]:
    scales = state["skeleton_scales"], state["sensor_scales"]
    return list(map(kernel.likeness, new, known, (kernel.SHARES, _SENSOR_SHARES), scales))


class Fusion(Recogniser):
    OPTIONS: ClassVar = {"sensor_share": 0.4, "explained": 0.99}
    SHAPES: ClassVar = {
        "points": ("takes", kernel.FRAMES, len(poses.JOINTS), 3),
        "signals": ("takes", kernel.FRAMES, "channels"),
        **dict.fromkeys(("mean", "spread"), ("channels",)),
        "skeleton_scales": (len(kernel.SHARES),),
        "sensor_scales": (len(_SENSOR_SHARES),),
        "weights": ("examples", "moves"),
        "offset": ("moves",),
    }
    LIMITS: ClassVar = kernel.LIMITS | {"channels": MOST_CHANNELS}

    def __init__(self, state: State, classes: int, options: Mapping[str, Any]) -> None:
        super().__init__(state, classes, options)
        self._known = _described(state["points"], state["signals"], state)
        self._codes = state.get("names", np.zeros(len(state["mean"]))).tolist()

    @classmethod
    def learn(cls, lesson: Lesson, run: Run) -> State:
        first = lesson.clips[0]
        codes = _codes(first) or [0] * (0 if first.sensor is None else first.sensor.shape[1])
        points, signals = describe.reframed(lesson.points, kernel.FRAMES), _signals(lesson.clips, codes)
        state = {
            "names": np.array(codes, np.int64),
            "points": points,
            "signals": signals,
            "mean": signals.mean((0, 1)),
            "spread": signals.std((0, 1)) + 1e-6,
        }
        known = _described(points, signals, state)
        state |= dict(zip(("skeleton_scales", "sensor_scales"), map(kernel.scales_of, known)))
        likenesses, share = _likenesses(known, known, state), run.options["sensor_share"]
        maps = [kernel.whitening(rows) * weight**0.5 for rows, weight in zip(likenesses, (1 - share, share))]
        fused = np.hstack([rows @ to_features for rows, to_features in zip(likenesses, maps)])
        centre = fused.mean(0)
        _, sizes, axes = np.linalg.svd(fused - centre, full_matrices=False)
        axes = axes[: np.searchsorted(np.cumsum(sizes**2), run.options["explained"] * (sizes**2).sum()) + 1]
        weights = axes.T @ kernel.ridge((fused - centre) @ axes.T, lesson.targets, len(lesson.labels))
        # Every step is linear, so they are stored as one.
        pieces = np.split(weights, [maps[0].shape[1]])
        return state | {"weights": np.vstack(list(map(np.matmul, maps, pieces))), "offset": -centre @ weights}

    def check(self, clip: Clip) -> None:
        _signals([clip], self._codes)

    def judge(self, clips: Sequence[Clip]) -> tuple[Array, Array]:
        points, state = describe.reframed(stacked(clips), kernel.FRAMES), self.state
        new = _described(points, _signals(clips, self._codes), state)
        return kernel.verdicts(np.hstack(_likenesses(new, self._known, state)) @ state["weights"] + state["offset"])

    def cost(self, clip: Clip) -> Cost:
        return Cost(size_of(self.state), sum(map(kernel.flops, self._known)))
