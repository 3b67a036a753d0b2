"""Following one person through a whole video."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..core import skeleton as sk
from ..core.errors import EightcountError
from ..core.steps import Steps
from ..core.vec import Array, zeroed
from . import WARNING
from .blazepose import Pose, PoseModel, Region
from .keypoints import Sightings, choose_subject
from .people import Crowd, Person, unlikeness
from .video import MOST_RATE, opened

_NEAR = 0.3
"""Seconds from a sighting within which a frame that was passed over can be read from it."""
_RECORD = np.dtype([("frame", "i4"), ("height", "f4"), ("region", "f4", 4), ("joints", "f4", (len(sk.JOINTS), 4))])
"""A pose, packed: hours of them are kept until the end."""


@dataclass(frozen=True, eq=False)
class Watched:
    seen: Sightings
    """A row for every frame that was read."""
    size: tuple[int, int]
    shrinkage: float
    """The file's pixels to one of these."""
    notes: tuple[str, ...]


def watching(
    path: Path, subject: str | None = None, selfie: bool | None = None, rate: float = MOST_RATE
) -> Steps[Watched]:
    """Who the dancer is can be told only at the end, so some frames may be read again."""
    stamps: list[float] = []
    everyone: dict[Person, bytearray] = defaultdict(bytearray)
    with opened(path, selfie) as video:
        model, size = PoseModel(), (1, 1)
        crowd = Crowd(model)
        for time, frame in video.frames(rate):
            picture = video.picture(frame)
            for person in crowd.see(time, picture):
                everyone[person] += _packed(len(stamps), person.pose)
            stamps.append(time)
            size = picture.size
            yield 0.95 * min(max(time, 0) / max(video.duration, 1e-3), 1)
    times = np.array(stamps)
    dancers = _dancers({person: np.frombuffer(packed, _RECORD) for person, packed in everyone.items()}, times)
    if not dancers:
        raise EightcountError("nobody is in view")
    chosen, notes = choose_subject([float(np.median(poses["region"][:, 0])) for poses in dancers], subject)
    points = np.full((len(times), *_RECORD["joints"].shape), np.nan)
    points[dancers[chosen]["frame"]] = dancers[chosen]["joints"]
    if missed := _missed(dancers[chosen], times):
        with opened(path, selfie) as again:
            following = None
            for index, (_, frame) in zip(range(max(missed) + 1), again.frames(rate)):
                pose = model.read(again.picture(frame), following or missed[index]) if index in missed else None
                following = None
                if pose and pose.sureness > 0.5:
                    points[index], following = _joints(pose), pose.region
                yield 0.95 + 0.04 * index / len(times)
    notes += ["a selfie, turned back from its mirror image"] * bool(video.selfie)
    if times[-1] < min(0.9 * video.duration, video.duration - 1):
        notes.append(f"{WARNING}the video is cut off after {times[-1]:.1f} s")
    elif video.damaged:
        notes.append(f"{WARNING}the video is damaged, and some of its pictures were left out")
    seen = Sightings(times, points[..., :2], zeroed(points[..., 2]), points[..., 3])
    return Watched(seen, size, video.shrinkage, tuple(notes))


def _joints(pose: Pose) -> Array:
    return np.column_stack([pose.pixels, pose.trust, pose.clarity])


def _packed(frame: int, pose: Pose) -> bytes:
    region = (*pose.region.centre, pose.region.side, pose.region.turn)
    return np.array((frame, pose.height, region, _joints(pose)), _RECORD).tobytes()


def _dancers(everyone: dict[Person, Array], times: Array) -> list[Array]:
    """The liveliest first. Someone who was lost and found again is one person, and a passing glimpse is nobody."""
    heights = {person: np.median(poses["height"]) for person, poses in everyone.items()}
    # Each is known by their liveliest stretch.
    stretches: dict[Person, list[Array]] = {}
    frames: dict[Person, set[int]] = {}
    spans: dict[Person, tuple[float, float]] = {}
    for person in sorted(everyone, key=lambda person: -person.danced):
        poses, known = everyone[person], person
        own, (start, end) = set(poses["frame"].tolist()), times[poses["frame"][[0, -1]]]
        for other, (first, last) in spans.items():
            alike = 0.6 < heights[person] / heights[other] < 1.6 and unlikeness(other.clothes, person.clothes) < 0.7
            # Someone who walks up to the camera to start or stop it changes in size and looks, but not in a moment.
            joins = min(abs(start - last), abs(end - first)) < _NEAR
            if (alike or joins) and len(own & frames[other]) <= 0.1 * len(own):
                known, start, end = other, min(start, first), max(end, last)
                break
        stretches.setdefault(known, []).append(poses)
        frames.setdefault(known, set()).update(own)
        spans[known] = start, end
    joined = (np.concatenate(parts) for parts in stretches.values())
    dancers = [poses[np.unique(poses["frame"], return_index=True)[1]] for poses in joined]
    stays = [len(np.unique(times[poses["frame"]] // _NEAR)) * _NEAR for poses in dancers]
    # In a long video, glimpses add up.
    least = max(min(1.0, np.ptp(times) / 3), 0.02 * max(stays[:1], default=0))
    return [poses for poses, stay in zip(dancers, stays) if stay >= least]


def _missed(poses: Array, times: Array) -> dict[int, Region]:
    """The frames that lack this person, though they were seen just before or after, and where to look."""
    known = times[poses["frame"]]
    nearest = np.interp(times, known, np.arange(len(known))).round().astype(int)
    wanted = np.flatnonzero((np.abs(times - known[nearest]) <= _NEAR) & (times != known[nearest]))
    # For a stray frame or two it does not pay to decode the video again.
    if len(wanted) <= 0.01 * wanted.max(initial=0):
        return {}
    regions = zip(wanted.tolist(), poses["region"][nearest[wanted]].tolist())
    return {index: Region(np.array([x, y]), side, turn) for index, (x, y, side, turn) in regions}
