"""Everyone whom one camera saw, before it is known who is who."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..core import series
from ..core.errors import EightcountError
from ..core.motion import MAX_SECONDS
from ..core.vec import Array
from . import WARNING
from .keypoints import layout_of, on_joints

MOST_FRAMES, _MOST_RATE = 500_000, 1000
_USUAL_RATE = 30.0
_FURTHEST = 1e6
"""Pixels."""


@dataclass(frozen=True, eq=False)
class Detections:
    """Indexed by frames, it gives `(frames, people, JOINTS, 3)`: pixels, and trust from 0 to 1; NaN where not seen."""

    frames: Array
    """Their numbers, rising."""
    bodies: Array
    """`(bodies, JOINTS, 3)`, in the order of their frames. The last is nobody's, and all NaN."""
    people: Array
    """`(frames, people)`: which bodies are in each frame, the clearest first, and then -1."""
    layout: str
    times: Array | None = None

    @classmethod
    def of(cls, frames: Array, points: Array, counts: Array, names: Sequence[str] = ()) -> Self:
        """From `(bodies, points, 3)`, which it spoils, and how many are in each frame; named, or in a known layout."""
        mark_unseen(points)
        layout = "" if names else layout_of(points[series.spread(len(points), 400), :, :2])
        bodies = on_joints(np.concatenate([points, np.nan * points[:1]], dtype=np.float32), names or layout)
        people = np.full((len(frames), counts.max()), -1)
        people[np.arange(counts.max()) < counts[:, None]] = np.arange(len(points))
        order = np.argsort(-np.r_[np.nansum(points[..., 2], 1), -1][people], kind="stable")
        return cls(frames, bodies, np.take_along_axis(people, order, 1), layout or "named joints")

    def __len__(self) -> int:
        return len(self.frames)

    def __getitem__(self, frames: slice | Array) -> Array:
        people = self.people[frames]
        return self.bodies[people[:, : max((people >= 0).sum(1).max(), 1)]].astype(float)

    def in_pixels(self, size: tuple[float, float] | None) -> Self:
        """Some trackers write shares of the picture, which say nothing of angles unless its size is known."""
        sample = self.bodies[series.spread(len(self.bodies), 400), :, :2]
        if not 0 < np.nanquantile(np.r_[0, sample.ravel()], 0.95) < 2:
            return self
        if size is None:
            raise EightcountError("the points are shares of the picture, and must be in pixels")
        return replace(self, bodies=self.bodies * np.array([*size, 1], np.float32))


def mark_unseen(points: Array) -> None:
    """With NaN, in `(..., 3)` of x, y and trust. Trackers write zeros for what they did not see."""
    x, y, trust = np.moveaxis(points, -1, 0)
    points[~((np.abs(x) < _FURTHEST) & (np.abs(y) < _FURTHEST) & (trust > 0) & ((x != 0) | (y != 0)))] = np.nan


def check_frames(numbers: Sequence[float]) -> None:
    """They are in order."""
    if not 0 <= numbers[0] <= numbers[-1] < 1e15 or numbers[-1] - numbers[0] >= MOST_FRAMES:
        raise EightcountError(
            f"the frames are numbered from {numbers[0]:.15g} to {numbers[-1]:.15g}: "
            f"that is below zero, or spans more than the limit of {MOST_FRAMES:,}"
        )


def check_times(times: Array) -> None:
    """Before any work that grows with the length or the rate."""
    if times[-1] - times[0] > MAX_SECONDS:
        raise EightcountError(f"the recording is longer than the limit of {MAX_SECONDS // 3600} hours (--rate)")
    if series.median(np.diff(times), 1.0) < 0.999 / _MOST_RATE:
        raise EightcountError(f"the rate is above the limit of {_MOST_RATE:,} frames a second")


def times_of(frames: Array, rate: float | None) -> tuple[Array, list[str]]:
    """From frame numbers, with a warning if the rate had to be guessed."""
    check_times(times := (frames - frames[0]) / max(rate or _USUAL_RATE, 1e-9))
    return times, [f"{WARNING}taken as {_USUAL_RATE:g} frames a second (--rate)"] * (rate is None)
