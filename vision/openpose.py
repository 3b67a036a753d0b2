"""OpenPose's JSON: a file for each frame, or one file with a list of the same."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..core import series
from ..core import skeleton as sk
from ..core.errors import EightcountError, naming
from ..core.files import check_readable, read_text
from ..core.vec import Array, length
from .keypoints import choose_subject, layout_of, on_joints

MOST_FRAMES = 1_000_000
_MOST_PEOPLE = 6
_NUMBERED = re.compile(r"(.*?)(\d+)(\D*)")
_BODY = np.r_[sk.UPPER, sk.MIDDLE, sk.LOWER]
SURE = 0.6
"""OpenPose's score for a point that is plainly in view."""


@dataclass(frozen=True, eq=False)
class Detections:
    """Everyone whom one camera saw, in no order."""

    frames: Array
    """Their numbers, rising."""
    points: Array
    """`(frames, people, JOINTS, 3)`: pixels, and trust from 0 to 1; NaN where not seen."""
    layout: str
    times: Array | None = None


def read(path: Path) -> Detections:
    """A folder, any one of the numbered files in it, or a file that lists the frames."""
    numbered = _numbered(path)
    frames: dict[int, list[Array]] = {}
    for number, file in numbered.items():
        check_readable(file)
        with naming(file):
            try:
                content = json.loads(read_text(file))
                listed = enumerate(content) if isinstance(content, list) else [(number, content)]
                frames |= {index: _people(entry) for index, entry in listed}
            except (ValueError, RecursionError) as error:
                raise EightcountError(f"the JSON is damaged or cut off ({error})") from error
            except (LookupError, TypeError, AttributeError) as error:
                raise EightcountError("this is not OpenPose's JSON: it has no people with pose_keypoints_2d") from error
    everyone = [person for people in frames.values() for person in people]
    if not everyone:
        raise EightcountError("nobody is in view")
    if len({person.shape for person in everyone}) > 1:
        raise EightcountError("the people do not all have the same number of points")
    if max(frames) - min(frames) > MOST_FRAMES:
        raise EightcountError(f"the frame numbers span more than the limit of {MOST_FRAMES:,}")
    points = np.full((len(frames), max(map(len, frames.values())), *everyone[0].shape), np.nan)
    for row, people in zip(points, frames.values()):
        row[: len(people)] = np.reshape(people, (-1, *everyone[0].shape))
    points[~(np.isfinite(points).all(-1) & (points[..., 2] > 0))] = np.nan
    layout = layout_of(points[series.spread(len(points), 200), 0, :, :2])
    points[..., 2] = np.minimum(points[..., 2] / SURE, 1)
    return Detections(np.array(list(frames)), on_joints(points, layout), layout)


def dancer(detections: Detections, subject: str | None) -> Array:
    """`(frames, JOINTS, 3)` of the largest and liveliest person, or of the one asked for, counting from the left."""
    points = detections.points
    sizes = np.nan_to_num(length(np.fmax.reduce(points[..., :2], 2) - np.fmin.reduce(points[..., :2], 2)))
    # Each track is a list of (row, person).
    tracks: list[list[tuple[int, int]]] = []
    alive: list[list[tuple[int, int]]] = []
    for row, frame in enumerate(detections.frames):
        alive = [track for track in alive if frame - detections.frames[track[-1][0]] < 120]
        present = np.flatnonzero(sizes[row] > 0)
        last = np.array([points[track[-1]][_BODY, :2] for track in alive]).reshape(-1, 1, len(_BODY), 2)
        waits = np.array([frame - detections.frames[track[-1][0]] for track in alive])[:, None]
        apart = series.average(length(last - points[row, present][:, _BODY, :2]), 2) / sizes[row, present]
        costs = np.where(apart < 0.35 + 0.015 * waits, apart + 0.003 * waits, np.inf)
        free = set(present.tolist())
        while costs.size and costs.min() < np.inf:
            track, person = np.unravel_index(costs.argmin(), costs.shape)
            alive[track].append((row, present[person]))
            free.remove(present[person])
            costs[track], costs[:, person] = np.inf, np.inf
        new = [[(row, person)] for person in free]
        tracks += new
        alive += new
    picks = [tuple(np.array(track).T) for track in tracks]

    def merit(pick: tuple[Array, ...]) -> float:
        limbs = points[pick][:, _BODY, :2]
        lively = np.nan_to_num(series.average(length(np.diff(limbs - series.average(limbs, 1)[:, None], axis=0)), 1))
        return float(sizes[pick] @ np.nan_to_num(points[pick][:, _BODY, 2]).mean(1) + 30 * lively.sum())

    picks.sort(key=merit, reverse=True)
    main = [pick for pick in picks if len(pick[0]) >= 0.2 * len(picks[0][0])]
    chosen = main[choose_subject([series.median(points[pick][..., 0]) for pick in main], subject)]
    out = np.full((len(points), *points.shape[2:]), np.nan)
    out[chosen[0]], taken = points[chosen], np.isin(range(len(points)), chosen[0])
    # Someone of the same size who is there only while the dancer is not is the dancer, lost and found.
    for pick in picks:
        if not taken[pick[0]].any() and 0.7 < np.median(sizes[pick]) / np.median(sizes[chosen]) < 1.4:
            out[pick[0]], taken[pick[0]] = points[pick], True
    return out


def _people(frame: dict) -> list[Array]:
    people = [
        np.array(person.get("pose_keypoints_2d", person.get("pose_keypoints")), float) for person in frame["people"]
    ]
    people = [person.reshape(-1, 3) for person in people if person.size]
    return sorted(people, key=lambda person: -np.nansum(person[:, 2]))[:_MOST_PEOPLE]


def _numbered(path: Path) -> dict[int, Path]:
    """The files of one camera by frame number, in order."""
    if not path.is_dir():
        check_readable(path)
        if not _NUMBERED.fullmatch(path.stem) or read_text(path).lstrip().startswith("["):
            return {0: path}
    groups: dict[tuple[str, str], dict[int, Path]] = {}
    for file in (path if path.is_dir() else path.parent).iterdir():
        if (
            file.suffix.lower() == ".json"
            and not file.name.startswith(".")
            and (name := _NUMBERED.fullmatch(file.stem))
        ):
            groups.setdefault((name[1], name[3]), {})[int(name[2])] = file
    found = [group for group in groups.values() if path.is_dir() or path in group.values()]
    if not found:
        raise EightcountError("this folder holds none of OpenPose's numbered .json files")
    if len(found) > 1:
        first, second = (min(group.values()).name for group in found[:2])
        raise EightcountError(f"this folder holds several recordings, such as {first} and {second}; name a file of one")
    return dict(sorted(found[0].items()))
