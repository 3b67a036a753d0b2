"""Following one person through a whole video."""

from collections.abc import Generator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..core import skeleton as sk
from ..core.errors import EightcountError
from . import WARNING
from .blazepose import Pose, PoseModel, Region
from .keypoints import Sightings, choose_subject
from .people import Crowd, Person, unlikeness
from .video import MOST_RATE, opened

_NEAR = 0.3
"""Seconds from a sighting within which a frame that was passed over can be read from it."""

_Poses = dict[int, Pose]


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
) -> Generator[float, None, Watched]:
    """Yields the share done. Who the dancer is can be told only at the end, so some frames may be read again."""
    times: list[float] = []
    everyone: dict[Person, _Poses] = {}
    with opened(path, selfie) as video:
        model, size, shrinkage = PoseModel(), (1, 1), 1.0
        crowd = Crowd(model)
        for time, frame in video.frames(rate):
            picture = video.picture(frame)
            for person in crowd.see(time, picture):
                everyone.setdefault(person, {})[len(times)] = person.pose
            times.append(time)
            size, shrinkage = picture.size, video.shrinkage(frame)
            yield 0.95 * min(max(time, 0) / max(video.duration, 1e-3), 1)
    dancers = _dancers(everyone, np.array(times))
    if not dancers:
        raise EightcountError("nobody is in view")
    places = [float(np.median([pose.region.centre[0] for pose in poses.values()])) for poses in dancers]
    chosen = choose_subject(places, subject)
    poses = dancers[chosen]
    if missed := _missed(poses, np.array(times)):
        with opened(path, selfie) as again:
            for index, (_, frame) in zip(range(max(missed) + 1), again.frames(rate)):
                if index in missed:
                    region = poses[index - 1].region if index - 1 in poses else missed[index]
                    if (pose := model.read(again.picture(frame), region)).sureness > 0.5:
                        poses[index] = pose
                yield 0.95 + 0.04 * index / len(times)
    points = np.full((len(times), len(sk.JOINTS), 6), np.nan)
    for index, pose in poses.items():
        points[index] = np.c_[pose.pixels, pose.trust, pose.guess]
    notes = ["a selfie, turned back from its mirror image"] * bool(video.selfie)
    if len(dancers) > 1:
        number = 1 + sum(place < places[chosen] for place in places)
        notes.append(
            WARNING * (subject is None) + f"followed person {number} of {len(dancers)}, from the left (--subject)"
        )
    if times[-1] < min(0.9 * video.duration, video.duration - 1):
        notes.append(f"{WARNING}the video is cut off after {times[-1]:.1f} s")
    elif video.damaged:
        notes.append(f"{WARNING}the video is damaged, and some of its pictures were left out")
    seen = Sightings(np.array(times), points[..., :2], np.nan_to_num(points[..., 2]), points[..., 3:])
    return Watched(seen, size, shrinkage, tuple(notes))


def _dancers(everyone: dict[Person, _Poses], times: np.ndarray) -> list[_Poses]:
    """The liveliest first. Someone who was lost and found again is one person, and a passing glimpse is nobody."""
    out: list[tuple[Person, _Poses]] = []
    heights = {person: np.median([pose.height for pose in poses.values()]) for person, poses in everyone.items()}
    for person in sorted(everyone, key=lambda person: -person.danced):
        poses = everyone[person]
        for first, known in out:
            alike = unlikeness(first.clothes, person.clothes) < 0.7 and 0.6 < heights[person] / heights[first] < 1.6
            # Someone who walks up to the camera to start or stop it changes in size and looks, but not in a moment.
            joins = min(abs(times[min(poses)] - times[max(known)]), abs(times[max(poses)] - times[min(known)])) < _NEAR
            if (alike or joins) and len(poses.keys() & known.keys()) <= 0.1 * len(poses):
                known.update(poses | known)
                break
        else:
            out.append((person, dict(poses)))
    least = min(1.0, np.ptp(times) / 3)
    return [poses for _, poses in out if len(np.unique(times[list(poses)] // _NEAR)) * _NEAR >= least]


def _missed(poses: _Poses, times: np.ndarray) -> dict[int, Region]:
    """The frames that lack this person, though they were seen just before or after, and where to look."""
    known = np.array(sorted(poses))
    nearest = known[np.interp(times, times[known], np.arange(len(known))).round().astype(int)]
    wanted = np.flatnonzero((np.abs(times - times[nearest]) <= _NEAR) & ~np.isin(range(len(times)), known))
    # For a stray frame or two it does not pay to decode the video again.
    worth = len(wanted) > 0.01 * wanted.max(initial=0)
    return {int(index): poses[int(nearest[index])].region for index in wanted} if worth else {}
