"""The pose model: a detector that finds people, and a landmarker that reads one of them. Both run on LiteRT."""

import os
import sys
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from ..core import skeleton as sk
from ..core.vec import Array, length, zeroed
from . import weights
from .extra import Image, Interpreter
from .keypoints import on_joints

_DETECTOR_SIDE, _SIDE, _HEAT_SIDE = 224, 256, 64
_ANCHORS = np.concatenate(
    [
        np.repeat((np.indices((cells, cells))[::-1].reshape(2, -1).T + 0.5) / cells, count, 0)
        for cells, count in ((28, 2), (14, 2), (7, 6))
    ]
)
_HEAT_WINDOW = np.indices((7, 7))[::-1].reshape(2, -1).T - 3
_LANDMARKS = 33


@dataclass(frozen=True, eq=False)
class Region:
    """A square of the picture, turned so that the person in it stands upright."""

    centre: Array
    side: float
    turn: float = 0.0
    """Radians clockwise."""

    @classmethod
    def around(cls, hips: Array, above: Array) -> Self:
        """From the two points by which both models describe a person's circle."""
        x, y = above - hips
        return cls(hips, max(2.5 * float(np.hypot(x, y)), 16.0), float(np.arctan2(x, -y)))

    @cached_property
    def axes(self) -> Array:
        """Rows: its right and its down, in the picture."""
        cos, sin = np.cos(self.turn), np.sin(self.turn)
        return np.array([[cos, sin], [-sin, cos]])

    def pixels(self, shares: Array) -> Array:
        return self.centre + self.side * (shares - 0.5) @ self.axes

    def crop(self, picture: Image.Image, side: int) -> Array:
        """`(side, side, 3)` bytes; black beyond the picture."""
        (a, d), (b, e) = self.axes * self.side / side
        corner, shrink = self.pixels(np.zeros(2)), int(self.side / side + 0.3)
        mapping = np.array([a, b, corner[0], d, e, corner[1]])
        if shrink > 1:
            # Sampling alone would alias.
            reach = np.abs(self.axes[0]).sum() * self.side / 2
            low = np.clip(self.centre - reach, 0, np.array(picture.size) - 1).astype(int)
            high = np.clip(self.centre + reach + 1, low + 1, picture.size).astype(int)
            picture = picture.reduce(shrink, (*low.tolist(), *high.tolist()))
            mapping[2::3] -= low
            mapping /= shrink
        cut = picture.transform((side, side), Image.Transform.AFFINE, mapping.tolist(), Image.Resampling.BILINEAR)
        return np.frombuffer(cut.tobytes("raw", "RGB"), np.uint8).reshape(side, side, 3)


@dataclass(frozen=True, eq=False)
class Pose:
    """One person in one picture, as in `Sightings`."""

    pixels: Array
    trust: Array
    clarity: Array
    sureness: float
    """That this is a person at all."""
    region: Region
    """Where to look for them next."""

    @cached_property
    def height(self) -> float:
        """Pixels that they would measure standing, whatever their pose."""
        p = self.pixels
        trunk = length(sk.centre(p, sk.SHOULDERS) - sk.centre(p, sk.HIPS))
        legs = length(p[sk.KNEES] - p[sk.HIPS]) + length(p[sk.ANKLES] - p[sk.KNEES])
        return float(max(3.4 * trunk, 2 * legs.max(), 1))


class PoseModel:
    def __init__(self, spare: int = 0) -> None:
        """It leaves so many cores to other work."""
        asked = os.environ.get("OMP_NUM_THREADS", "")
        threads = max(int(asked) if asked.isdecimal() else min((os.cpu_count() or 1) - spare, 4), 1)
        self._detector, self._landmarker = (_load(name, threads) for name in (weights.DETECTOR, weights.LANDMARKER))

    def detect(self, picture: Image.Image, region: Region) -> list[Region]:
        """The people in this part of the picture, the surest first."""
        boxes, logits = _run(self._detector, region.crop(picture, _DETECTOR_SIDE) * np.float32(2 / 255) - 1, (0, 1))
        likely = np.flatnonzero(logits[:, 0] > -0.5)
        points = boxes[likely].reshape(-1, 6, 2) / _DETECTOR_SIDE
        faces, widths = points[:, 0] + _ANCHORS[likely], points[:, 1, 0]
        circles, scores, found = points[:, 2:4] + _ANCHORS[likely, None], _sigmoid(logits[likely, 0]), []
        while scores.any():
            best = scores.argmax()
            same = length(faces - faces[best]) <= 0.6 * abs(widths[best])
            found.append(Region.around(*region.pixels(np.average(circles, 0, scores * same))))
            scores[same] = 0
        return found

    def read(self, picture: Image.Image, region: Region) -> Pose:
        marks, flag, heat = _run(self._landmarker, region.crop(picture, _SIDE) * np.float32(1 / 255), (0, 1, 3))
        marks = marks.reshape(-1, 5).astype(float)
        shares, clarity = _refined(marks[:, :2] / _SIDE, heat)
        pixels = region.pixels(shares)
        inside = (np.abs(pixels / picture.size - 0.5) < 0.505).all(1)
        trust = _sigmoid(marks[:, 3:].min(1)) * inside
        joints = on_joints(np.column_stack([pixels, trust, clarity])[:_LANDMARKS], "BlazePose")
        following = Region.around(pixels[_LANDMARKS], pixels[_LANDMARKS + 1])
        return Pose(joints[:, :2], zeroed(joints[:, 2]), joints[:, 3], float(flag[0]), following)


def _refined(shares: Array, heat: Array) -> tuple[Array, Array]:
    """Each point moved to the middle of the heat around it, and how hot it is there.

    The model's own figure for a place is less exact, and its own confidence stays high where it only guesses.
    """
    cells = np.floor(shares * _HEAT_SIDE).astype(int)[:, None] + _HEAT_WINDOW
    x, y = cells.clip(0, _HEAT_SIDE - 1).T
    warmth = _sigmoid(heat[y, x, np.arange(len(shares))].T) * ((cells >= 0) & (cells < _HEAT_SIDE)).all(-1)
    middles = np.einsum("pc,pcx->px", warmth, cells) / (warmth.sum(1, keepdims=True) + 1e-9) / _HEAT_SIDE
    hottest = warmth.max(1)
    return np.where(hottest[:, None] > 0.5, middles, shares), hottest


def _sigmoid(logits: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def _load(name: str, threads: int) -> Any:
    content = weights.load(name)
    # LiteRT announces its CPU delegate on standard error, and has no setting to stop it.
    sys.stderr.flush()
    errors, nowhere = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    try:
        os.dup2(nowhere, 2)
        network = Interpreter(model_content=content, num_threads=threads)
        network.allocate_tensors()
    finally:
        os.dup2(errors, 2)
        os.close(errors)
        os.close(nowhere)
    return network, network.get_input_details()[0]["index"], [out["index"] for out in network.get_output_details()]


def _run(loaded: Any, picture: Array, wanted: tuple[int, ...]) -> list[Array]:
    network, entry, exits = loaded
    network.set_tensor(entry, picture[None])
    network.invoke()
    return [network.get_tensor(exits[output])[0] for output in wanted]
