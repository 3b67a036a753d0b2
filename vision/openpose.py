"""OpenPose's JSON: a file for each frame, or one file with a list of the same."""

import json
import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from ..core.errors import EightcountError, naming
from ..core.files import check_readable
from ..core.steps import Steps
from ..core.vec import Array
from .detections import MOST_FRAMES, Detections, check_frames

_MOST_PEOPLE = 6
_MOST_CHARACTERS, _BLOCK = 1_000_000, 1 << 16
"""Of one frame, which is room for 250 people with their hands and faces; and of what is read at a time."""
_NUMBERED = re.compile(r"(.*?)(\d+)(\D*)\.json", re.I)
_BETWEEN = re.compile(r"[\s,\[\]]*")
_DECODER = json.JSONDecoder()
_SURE = 0.6
"""OpenPose's score for a point that is plainly in view."""


def reading(path: Path) -> Steps[Detections]:
    """A folder, any one of the numbered files in it, or a file that lists the frames."""
    files = _files_of(path)
    check_frames(list(files))
    numbers, counts, shapes, packed = [], [], set(), bytearray()
    for done, (number, file) in enumerate(files.items()):
        with naming(file):
            for index, (people, share) in enumerate(_frames_in(file)):
                if index and len(files) > 1:
                    raise EightcountError("this is a whole recording, among other numbered files; name it by itself")
                if index == MOST_FRAMES:
                    raise EightcountError(f"there are more frames than the limit of {MOST_FRAMES:,}")
                for person in people:
                    shapes.add(person.shape)
                    packed += person.data
                if len(shapes) > 1:
                    raise EightcountError("the people do not all have the same number of points")
                numbers.append(number + index)
                counts.append(len(people))
                if len(numbers) % 500 == 0:
                    yield (done + share) / len(files)
    if not shapes:
        raise EightcountError("nobody is in view")
    points = np.frombuffer(packed).reshape(-1, *shapes.pop())
    points[..., 2] = points[..., 2].clip(0, _SURE) / _SURE
    return Detections.of(np.array(numbers), points, np.array(counts))


def is_one_of_many(path: Path) -> bool:
    """Whether this file is numbered, and holds a single frame."""
    return bool(_NUMBERED.fullmatch(path.name)) and len(list(islice(_frames_in(path), 2))) == 1


def _frames_in(path: Path) -> Iterator[tuple[list[Array], float]]:
    """Each frame's people, and the share of the file that has been read. They need not be in a list."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        if not (size := os.fstat(file.fileno()).st_size):
            raise EightcountError("the file is empty")
        text, place, count, taken = "", 0, 0, 0
        while more := file.read(_BLOCK):
            text, place, taken = text[place:] + more, 0, taken + len(more)
            while (place := _BETWEEN.match(text, place).end()) < len(text):  # pyright: ignore[reportOptionalMemberAccess]
                try:
                    frame, place = _DECODER.raw_decode(text, place)
                except (ValueError, RecursionError) as error:
                    if len(more) == _BLOCK and len(text) - place <= _MOST_CHARACTERS:
                        break
                    cause = f"{getattr(error, 'msg', 'it is too long or too deeply nested')} in frame {count + 1}"
                    if len(more) == _BLOCK:
                        cause += f", or that is longer than the limit of {_MOST_CHARACTERS:,} characters"
                    raise EightcountError(f"the JSON is damaged or cut off ({cause})") from error
                count += 1
                yield _people(frame, count), taken / size
        if place < len(text):
            raise EightcountError(f"the JSON is damaged or cut off in frame {count + 1}")


def _people(frame: Any, count: int) -> list[Array]:
    """`(points, 3)` of each; of a crowd, the clearest few."""
    try:
        lists = [person.get("pose_keypoints_2d") or person.get("pose_keypoints") for person in frame["people"]]
        people = [np.array(numbers, float).reshape(-1, 3) for numbers in lists if numbers]
        people = [person for person in people if person.size]
    except (LookupError, TypeError, AttributeError) as error:
        raise EightcountError("this is not OpenPose's JSON: it has no people with pose_keypoints_2d") from error
    except (ValueError, OverflowError) as error:
        raise EightcountError(f"in frame {count} the points are not numbers in threes ({error!s:.80})") from error
    if len(people) > _MOST_PEOPLE:
        people.sort(key=lambda person: -np.nansum(person[:, 2].clip(0, 1)))
    return people[:_MOST_PEOPLE]


def _files_of(path: Path) -> dict[int, Path]:
    """The files of one camera by frame number, in order."""
    if not (whole := path.is_dir()):
        check_readable(path, None)
        if not is_one_of_many(path):
            return {0: path}
    folder = path if whole else path.parent
    with os.scandir(folder) as entries:
        names = [e.name for e in entries if e.name.lower().endswith(".json") and e.name[0] != "." and e.is_file()]
    if len(names) == 1:
        return {0: folder / names[0]}
    groups: dict[tuple[str, str], dict[int, str]] = {}
    for name in sorted(names):
        if parts := _NUMBERED.fullmatch(name):
            groups.setdefault((parts[1], parts[3]), {})[int(parts[2])] = name
    found = [group for group in groups.values() if whole or path.name in group.values()]
    if not found:
        raise EightcountError("this folder holds none of OpenPose's numbered .json files")
    if len(found) > 1:
        first, second = (min(group.values()) for group in found[:2])
        raise EightcountError(f"this folder holds several recordings, such as {first} and {second}; name a file of one")
    return {number: folder / name for number, name in sorted(found[0].items())}
