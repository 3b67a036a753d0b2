"""A clip: one move, danced once."""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..core.errors import EightcountError
from ..core.motion import Motion
from ..core.vec import Array
from . import poses

RATE = 30
FRAMES = 64


@dataclass(frozen=True, eq=False)
class Clip:
    points: Array
    """`(frames, poses.JOINTS, 3)`, `RATE` to a second."""
    label: str = ""
    person: str = ""
    """Who danced it; empty if that is not known."""
    sensor: Array | None = None
    """`(samples, channels)` from a worn sensor, spread evenly over the same time."""
    channels: tuple[str, ...] = ()
    """Their names, if they have any."""

    @classmethod
    def of(cls, motion: Motion, label: str = "", person: str = "") -> Self:
        if not poses.seen(motion)[:, np.r_[poses.ARMS, poses.LEGS]].any():
            raise EightcountError("no arm or leg is ever seen, so there is nothing to recognise")
        return cls(even(motion), label, person)

    @property
    def seconds(self) -> float:
        return (len(self.points) - 1) / RATE


@dataclass(frozen=True)
class Listed:
    """A take in a folder, not yet read."""

    label: str
    person: str
    read: Callable[[], Clip | None]
    """None where a data set lists a take that it does not have."""


def composed(name: str) -> str:
    """A Mac may spell an accented letter in a folder's name as two characters, where a keyboard spells it as one."""
    return unicodedata.normalize("NFC", name)


def even(motion: Motion) -> Array:
    """The body at `RATE` frames to a second."""
    times = motion.times[0] + np.arange(round(motion.duration * RATE) + 1) / RATE
    return poses.sampled(poses.body(motion), np.interp(times, motion.times, np.arange(len(motion))))


def stacked(clips: Sequence[Clip], frames: int = FRAMES) -> Array:
    """`(clips, frames, JOINTS, 3)`: each stretched to one length, and facing the front."""
    out, lengths = np.empty((len(clips), frames, len(poses.JOINTS), 3), np.float32), [len(c.points) for c in clips]
    for length in set(lengths):
        alike = np.flatnonzero(np.equal(lengths, length))
        out[alike] = poses.stretched(np.stack([clips[i].points for i in alike], 1), frames).swapaxes(0, 1)
    return poses.faced(out)
