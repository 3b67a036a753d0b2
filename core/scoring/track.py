"""What is left of a motion once the dancer's build is taken out: directions, thirty times a second."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from .. import series
from .. import skeleton as sk
from ..motion import SEEN, Motion
from ..vec import Array, X, Z, cross, dot, otherwise, reject, unit
from . import joints

RATE = 30
STEADYING = 0.1
"""Seconds over which corrections are averaged. Jitter cancels in that time; a fault does not."""
JUMP_FRAMES = RATE
"""A jump is measured from the lowest that the feet were in this many frames before."""

# A direction has the place in the list of the joint that it mostly tells about.
HIP_LINE, TRUNK, SHOULDER_LINE, NECK, FACE = range(5)
_SPANS = [
    (sk.HIPS[1:], sk.HIPS[:1]),
    (sk.HIPS, sk.SHOULDERS),
    (sk.SHOULDERS[1:], sk.SHOULDERS[:1]),
    (sk.SHOULDERS, [sk.HEAD]),
    ([sk.HEAD], [sk.NOSE]),
    *(([a], [b]) for a, b in zip(np.r_[sk.UPPER, sk.MIDDLE, sk.LOWER], np.r_[sk.MIDDLE, sk.LOWER, sk.HANDS, sk.TOES])),
]
_ENDS = np.array([(end[0], end[-1], start[0], start[-1]) for start, end in _SPANS]).T
ON_CHEST = np.isin(joints.PARTS, ("neck", "head", "shoulder", "elbow", "wrist"))
_READINGS = np.arange(len(_SPANS)) + len(_SPANS) * ON_CHEST
_MIRROR = np.where(np.isin(range(len(_SPANS)), (HIP_LINE, SHOULDER_LINE))[:, None], -sk.MIRROR, sk.MIRROR)
_MOST_FLEXED, _SQUATTING = np.radians(98), np.cos(np.radians(81))
_FEET = np.r_[sk.ANKLES, sk.TOES]
_FOOT_HEIGHTS = sk.REST[_FEET, 2]


@dataclass(frozen=True, eq=False)
class Track:
    """NaN where not seen. Lengths are in the dancer's own legs."""

    directions: Array
    """`(frames, JUDGED, 3)` in the room."""
    places: Array
    """`(frames, 3)` of the hips."""
    jumps: Array
    """`(frames,)` height of the lower foot off the floor."""

    def __len__(self) -> int:
        return len(self.directions)

    def __getitem__(self, frames: slice | Array) -> "Track":
        out = Track(self.directions[frames], self.places[frames], self.jumps[frames])
        if "posture" in vars(self):
            vars(out).update(posture=self.posture[frames], axes=self.axes[frames])
        return out

    @staticmethod
    def join(tracks: "Sequence[Track]") -> "Track":
        return Track(*(np.concatenate(parts) for parts in zip(*((t.directions, t.places, t.jumps) for t in tracks))))

    def at(self, frames: Array) -> "Track":
        directions, places, jumps = (series.sample(part, frames) for part in (self.directions, self.places, self.jumps))
        return Track(unit(directions), places, jumps)

    def between(self, place: float) -> "Track":
        """`at`, for one frame and with the posture that is known already, in far fewer steps."""
        first = int(place)
        share = np.array([1 - place + first, place - first])[: 1 + (place > first)]

        def mix(values: Array) -> Array:
            pair = values[first : first + len(share)]
            return (share @ pair.reshape(len(share), -1)).reshape(1, *values.shape[1:])

        out = Track(unit(mix(self.directions)), mix(self.places), mix(self.jumps))
        vars(out).update(posture=unit(mix(self.posture)), axes=unit(mix(self.axes)))
        return out

    def turned(self, matrix: Array) -> "Track":
        directions = (self.directions.reshape(-1, 3) @ matrix.T).reshape(self.directions.shape)
        out = Track(directions, self.places @ matrix.T, self.jumps)
        # A turn leaves the posture as it was, provided that the trunk was seen.
        if "posture" in vars(self) and not np.isnan(self.directions[:, :NECK]).any():
            vars(out).update(posture=self.posture, axes=self.axes @ matrix.T)
        return out

    def mirrored(self) -> "Track":
        return Track(self.directions.take(joints.OPPOSITE, 1) * _MIRROR, self.places * sk.MIRROR, self.jumps)

    def without(self, excluded: Array) -> Self:
        """As if the limb segments that these joints move had not been seen."""
        if not np.count_nonzero(excluded):
            return self
        hidden = excluded.copy()
        hidden[: joints.NECK] = False
        hidden[joints.MIDDLE] |= hidden[joints.UPPER]
        return replace(self, directions=np.where(hidden[:, None], np.nan, self.directions))

    @cached_property
    def axes(self) -> Array:
        """`(frames, 2, 3, 3)`: for hips and chest, the body's own left, back and up as rows."""
        d = self.directions
        up = otherwise(d[:, TRUNK], Z)[:, None]
        lines = d.take((HIP_LINE, SHOULDER_LINE), 1)
        left = unit(reject(otherwise(lines, lines[:, ::-1], X), up))
        out = np.empty((len(d), 2, 3, 3))
        out[:, :, 0], out[:, :, 1], out[:, :, 2] = left, cross(up, left), up
        return out

    def seen_from(self, axes: Array) -> Array:
        """The directions in those axes: the arms and head in the chest's, the rest in the hips'."""
        both = self.directions[:, None] @ axes.swapaxes(-1, -2).copy()
        return both.reshape(len(self), 2 * len(_SPANS), 3).take(_READINGS, 1)

    @cached_property
    def posture(self) -> Array:
        """The directions in the dancer's own axes."""
        return self.seen_from(self.axes)


def track_of(motion: Motion) -> Track:
    # The frames of a fast sensor are averaged, not dropped, which quiets its noise.
    taps, size = int(np.clip(round(motion.rate / RATE), 1, 4)), np.nan_to_num(motion.size(), nan=1.0)
    bare, offsets = Motion(motion.times, motion.positions, motion.confidence), np.arange(0.5, taps) / taps - 0.5

    def stretch(span: slice) -> tuple[Array, Array, Array]:
        times = motion.times[0] + (np.arange(span.start, span.stop) + offsets[:, None]) / RATE
        first, last = np.searchsorted(bare.times, times.flat[[0, -1]])
        near = bare[max(first - 1, 0) : last + 1]
        points = np.asarray(sum(near.at(tap).seen for tap in times)) / taps
        points = steadied(np.concatenate([points[:1], points, points[-1:]]))
        soles = sole_heights(points, size)
        depths = np.nan_to_num(np.r_[np.full(JUMP_FRAMES // 2, -np.inf), -soles], nan=-np.inf)
        found = track_from(points, size, soles + series.widen(depths, JUMP_FRAMES // 2)[: len(soles)])
        return found.directions, found.places, found.jumps

    track = Track(*series.in_blocks(round(motion.duration * RATE) + 1, stretch, JUMP_FRAMES + 2))
    # A tracker that keeps the hips in one spot can tell neither jumps nor travel.
    wander = np.nan_to_num(series.average(np.abs(track.places - series.average(track.places))))
    return track if wander.max() > 1e-4 else replace(track, places=track.places * np.nan, jumps=track.jumps * np.nan)


def steadied(points: Array) -> Array:
    """Average each frame with its neighbours, where they were seen. The first and last frame are used up."""
    middle = points[1:-1]
    return otherwise((points[:-2] + points[2:]) / 4 + middle / 2, middle)


def sole_heights(points: Array, size: float) -> Array:
    """Of the lower foot. It takes both to tell: the one that is not seen may be the one on the floor."""
    heights = points[..., 2].take(_FEET, 1) / size - _FOOT_HEIGHTS
    return np.fmin(heights[:, :2], heights[:, 2:]).min(1) / sk.LEG_LENGTH


def spans_of(points: Array) -> Array:
    """`(frames, JUDGED, 3)`: the line that each direction is taken along."""
    ends = points.take(_ENDS, 1)
    return (ends[:, 0] + ends[:, 1] - ends[:, 2] - ends[:, 3]) / 2


def track_from(points: Array, size: float, jumps: Array) -> Track:
    directions = unit(spans_of(points))
    # A foot folded further up than an ankle can go, which is further with the knee bent, is the capture's error.
    thighs, shins, feet = (directions[:, part] for part in (joints.THIGHS, joints.SHINS, joints.FEET))
    knees = np.arccos(dot(shins, thighs).clip(_SQUATTING, 1))
    feet[dot(shins, feet) < np.cos(_MOST_FLEXED + knees / 3)] = np.nan
    return Track(directions, sk.centre(points, sk.HIPS) / (size * sk.LEG_LENGTH), jumps)


def build_of(motion: Motion) -> Array:
    """Proportions of the trunk, which tell one kind of skeleton from another whatever the dance."""
    p = motion.positions[series.spread(len(motion), 60)]
    p = np.where(motion.confidence[series.spread(len(motion), 60), :, None] >= SEEN, p, np.nan)
    hips, shoulders = sk.centre(p, sk.HIPS), sk.centre(p, sk.SHOULDERS)
    spans = np.stack(
        [p[:, sk.PELVIS] - hips, sk.across(p, sk.HIPS), p[:, sk.CHEST] - hips, p[:, sk.HEAD] - shoulders], 1
    )
    return series.average(
        np.linalg.norm(spans, axis=-1) / np.maximum(np.linalg.norm(shoulders - hips, axis=-1), 1e-9)[:, None]
    )
