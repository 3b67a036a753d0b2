"""`Motion`, the value that flows through everything."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from . import quat, series
from . import skeleton as sk
from .errors import EightcountError
from .vec import Array, unit

SEEN = 0.5
"""A joint with less confidence than this is a guess: it may be drawn but is not judged."""
MAX_SECONDS = 4 * 3600
MAX_RATE, MAX_FRAMES = 5000, 4_000_000
_ARRAYS = attrgetter("times", "positions", "confidence", "rotations", "fingers", "doubt")
_BURST = 12
_LONGEST_BRIDGE = 0.5


@dataclass(frozen=True, eq=False)
class Motion:
    """One body over time, in metres and seconds, Z up, the floor at zero. NaN stands for unknown."""

    times: Array
    """`(frames,)`, rising."""
    positions: Array
    """`(frames, JOINTS, 3)`."""
    confidence: Array
    """`(frames, JOINTS)`, 0 to 1."""
    rotations: Array | None = None
    """`(frames, SEGMENTS, 4)`: each segment's turn from the skeleton's T-pose, in the room."""
    fingers: Array | None = None
    """`(frames, 2 hands, 5 fingers, 3 bones, 3)`: directions in the frame of the hand."""
    notes: tuple[str, ...] = ()
    """What was decided while reading it."""
    doubt: Array | None = None
    """`(frames, JOINTS, 3)`, from a single camera: its line of sight, as long as the radians by which the bone that
    ends at the joint is likely to be tilted wrongly along it."""

    @classmethod
    def of(
        cls,
        times: ArrayLike,
        positions: Array,
        confidence: Array | None = None,
        rotations: Array | None = None,
        fingers: Array | None = None,
        doubt: Array | None = None,
    ) -> Self:
        """Check raw arrays on their way in. Joints without a position get no confidence."""
        times = np.asarray(times, float)
        if not len(times):
            raise EightcountError("there are no frames")
        if not np.isfinite(times).all() or (np.diff(times) <= 0).any():
            raise EightcountError("the times of the frames do not rise")
        if times[-1] - times[0] > MAX_SECONDS:
            raise EightcountError(f"the motion is longer than the limit of {MAX_SECONDS // 3600} hours")
        # Evened out at its usual pace, a few frames very close together would make more than any memory holds.
        if (rate := _rate(times)) > MAX_RATE or rate * (times[-1] - times[0]) > MAX_FRAMES:
            limits = f"{MAX_RATE:,} a second, or {MAX_FRAMES:,} in all"
            raise EightcountError(f"at {rate:.4g} frames a second the motion is beyond the limit of {limits}")
        known = np.isfinite(positions @ np.ones(3))
        # A long motion is copied only if some joint is partly known.
        clean = np.isnan(positions[~known]).all()
        return cls(
            times,
            positions if clean else np.where(known[..., None], positions, np.nan),
            known * (1.0 if confidence is None else np.nan_to_num(confidence)),
            rotations,
            fingers,
            doubt=None if doubt is None else np.where(np.abs(doubt) < 10, doubt, 0),
        )

    @staticmethod
    def in_blocks(count: int, make: Callable[[slice], "Motion"]) -> "Motion":
        """So many frames, made a stretch at a time; see `series.in_blocks`."""
        parts = series.in_blocks(count, lambda span: _ARRAYS(make(span)))
        return Motion(*parts[:-1], doubt=parts[-1])

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, frames: slice | Array) -> Self:
        return replace(
            self,
            times=self.times[frames],
            positions=self.positions[frames],
            confidence=self.confidence[frames],
            rotations=None if self.rotations is None else self.rotations[frames],
            fingers=None if self.fingers is None else self.fingers[frames],
            doubt=None if self.doubt is None else self.doubt[frames],
        )

    @property
    def duration(self) -> float:
        return float(self.times[-1] - self.times[0])

    @property
    def rate(self) -> float:
        """Frames per second; a lone frame counts as 30."""
        return _rate(self.times)

    @property
    def seen(self) -> Array:
        """The positions, with guesses as NaN."""
        return self.positions * np.where(self.confidence >= SEEN, 1, np.nan)[..., None]

    def joint(self, name: str) -> Array:
        return self.positions[:, sk.INDEX[name]]

    def lengths(self) -> Array:
        """`(JOINTS,)` typical distance of each joint from its parent; NaN where never seen."""
        return series.medians(sk.bone_lengths(self.positions[series.spread(len(self), 200)]))

    def size(self) -> float:
        """Of this body against the standard skeleton: by the legs, or by the arms if no leg was seen."""
        ratios = self.lengths()
        for first, second in ((sk.KNEES, sk.ANKLES), (sk.ELBOWS, sk.WRISTS)):
            ratio = series.median((ratios[first] + ratios[second]) / (sk.REST_LENGTHS[first] + sk.REST_LENGTHS[second]))
            if ratio > 0:
                return ratio
        return np.nan

    def at(self, times: Array) -> "Motion":
        """Interpolate. The ends are held; the middle of a long break in the recording is a guess."""
        place = np.interp(times, self.times, np.arange(len(self)))
        place = np.where(np.abs(place - place.round()) < 1e-4, place.round(), place)
        before, after = np.floor(place).astype(int), np.ceil(place).astype(int)
        if (before == after).all():
            return replace(self if np.array_equal(before, np.arange(len(self))) else self[before], times=times)
        found = Motion.in_blocks(len(times), lambda span: self[before[span]]._towards(self[after[span]], place[span]))
        return replace(found, times=times, notes=self.notes)

    def _towards(self, other: "Motion", places: Array) -> "Motion":
        a, b, share = self, other, places % 1
        return Motion(
            a.times,
            a.positions + (b.positions - a.positions) * share[:, None, None],
            np.minimum(a.confidence, b.confidence) * (b.times - a.times <= _LONGEST_BRIDGE)[:, None],
            rotations=None
            if a.rotations is None or b.rotations is None
            else quat.blend(a.rotations, b.rotations, share[:, None]),
            fingers=None
            if a.fingers is None or b.fingers is None
            else unit(a.fingers + (b.fingers - a.fingers) * share[:, None, None, None, None]),
            doubt=None
            if a.doubt is None or b.doubt is None
            else np.where(share[:, None, None] < 0.5, a.doubt, b.doubt),
        )

    def resampled(self, rate: float) -> "Motion":
        """Evenly spaced frames that last as long, to within half a frame."""
        return self.at(self.times[0] + np.arange(round(self.duration * rate) + 1) / rate)

    def moved(self, turn: Array = quat.IDENTITY, shift: ArrayLike = 0.0, scale: float = 1.0) -> Self:
        """Turned and scaled about the origin, then shifted."""
        positions = _times(self.positions, scale * quat.to_matrix(turn).T)
        positions += shift
        return replace(
            self,
            positions=positions,
            rotations=None if self.rotations is None else _times(self.rotations, quat.multiply(turn, np.eye(4))),
            doubt=None if self.doubt is None else self.doubt @ quat.to_matrix(turn).T,
        )

    def mirrored(self) -> Self:
        """The same dance on the other side: reflected in X, with left and right exchanged."""
        segments = sk.OPPOSITE[: len(sk.SEGMENTS)]
        return replace(
            self,
            positions=self.positions[:, sk.OPPOSITE] * sk.MIRROR,
            confidence=self.confidence[:, sk.OPPOSITE],
            rotations=None if self.rotations is None else self.rotations[:, segments] * (1, 1, -1, -1),
            fingers=None if self.fingers is None else self.fingers[:, ::-1] * sk.MIRROR,
            doubt=None if self.doubt is None else self.doubt[:, sk.OPPOSITE] * sk.MIRROR,
        )

    def noting(self, *notes: str) -> Self:
        return replace(self, notes=self.notes + notes)


def _times(vectors: Array, matrix: Array) -> Array:
    return (vectors.reshape(-1, len(matrix)) @ matrix).reshape(vectors.shape)


def check_frames(count: int) -> None:
    """For a reader, before it makes room for them."""
    if count > MAX_FRAMES:
        raise EightcountError(f"there are more than the limit of {MAX_FRAMES:,} frames")


def _rate(times: Array) -> float:
    """Over a few frames at a time, since a sensor's may arrive in bursts."""
    span = min(_BURST, len(times) // 3 or 1)
    return span / series.median(times[span:] - times[:-span]) if len(times) > 1 else 30.0
