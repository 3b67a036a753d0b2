"""Labelled clips from a school's folders, or from a public data set."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

from ..core import formats
from ..core.errors import EightcountError, naming
from ..core.motion import Motion
from . import published, sensors
from .clips import Clip, Listed, composed

Read = Callable[[Path], Motion]
_DEPTH, _MOST_FILES = 4, 500_000
_OPENPOSE_FRAME = re.compile(r"\d+_keypoints\.json$", re.I)


def read_clips(
    folder: Path,
    read: Read = formats.read_motion,
    people: Collection[str] | None = None,
    report: Callable[[float], object] = lambda share: None,
) -> list[Clip]:
    """All that a folder holds, or all by these people, in whichever of the layouts it has."""
    with naming(folder):
        if not folder.is_dir():
            raise EightcountError("this is not a folder")
        if len(files := sorted(islice(_files(folder), _MOST_FILES + 1))) > _MOST_FILES:
            raise EightcountError(f"it holds more than the limit of {_MOST_FILES:,} files")
    listed = published.listed(files) or list(_listed(folder, files, read))
    if people is not None:
        wanted, present = set(map(composed, people)), {take.person for take in listed} - {""}
        if missing := wanted - present:
            hint = f"the people are {', '.join(sorted(present))}" if present else "name them as MOVE/PERSON/take"
            raise EightcountError(f"{folder}: there are no takes by {min(missing)!r}; {hint}")
        listed = [take for take in listed if take.person in wanted]
    clips = []
    for number, take in enumerate(listed, 1):
        if clip := take.read():
            clips.append(replace(clip, label=take.label, person=take.person))
        report(number / len(listed))
    if not clips:
        raise EightcountError(f"{folder}: no motions were found in it; make a subfolder for each move, with its takes")
    return clips


def read_clip(path: Path, read: Read = formats.read_motion) -> Clip:
    """One file, with the table of a worn sensor if that lies beside it."""
    motion = read_any(path, read)
    with naming(path):
        clip = Clip.of(motion)
        beside = [path.with_name(path.stem + case(sensors.SUFFIX)) for case in (str.lower, str.upper)]
        table = next(filter(Path.is_file, beside), None)
    if table is None:
        return clip
    sensor, channels = sensors.read_sensor(table)
    return replace(clip, sensor=sensor, channels=channels)


def read_any(path: Path, read: Read = formats.read_motion) -> Motion:
    return published.read_ntu(path) if path.suffix.lower() == published.NTU_SUFFIX else read(path)


def _files(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    # A link may lead back to a folder above it.
    if len(above) > _DEPTH or (real := folder.resolve()) in above:
        return
    for path in folder.iterdir():
        if not path.name.startswith(".") and path.name != "__MACOSX":
            yield from _files(path, (*above, real)) if path.is_dir() else [path]


def _listed(folder: Path, files: list[Path], read: Read) -> Iterator[Listed]:
    recordings = set[str]()
    for path in files:
        names = path.relative_to(folder).parts[:-1]
        is_motion = path.suffix.lower() in (*formats.SUFFIXES, published.NTU_SUFFIX)
        if not names or not is_motion or path.name.lower().endswith(sensors.SUFFIX):
            continue
        if frame := _OPENPOSE_FRAME.search(str(path)):
            # Any one frame stands for all of its recording, and their folder is the take, not a person.
            if (recording := str(path)[: frame.start()]) in recordings:
                continue
            recordings.add(recording)
            names = names[:-1] or names
        label, person = map(composed, (*names, "")[:2])
        yield Listed(label, person, partial(read_clip, path, read))
