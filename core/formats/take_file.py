"""The `.take` file: a line of JSON, then a record for each frame, so that any beginning of it is a whole take.

See docs/formats.md.
"""

import base64
import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from .. import skeleton as sk
from ..errors import EightcountError, naming
from ..files import check_readable, replacing
from ..motion import Motion, check_frames
from ..names import GRADES
from ..rigs.rig import check_bones
from ..routine import Routine
from ..scoring import Clock, Settings
from ..take import Marks, Playback, Take, playback_of
from ..vec import Array, length, unit, zeroed
from .routine_file import by_name, number, packed, unpacked, words

SUFFIX = ".take"
VERSION = 2


def _layout(joints: int, segments: int, version: int = VERSION) -> np.dtype:
    return np.dtype(
        [
            ("time", "<f8"),
            ("positions", "<f4", (joints, 3)),
            ("residuals", "<f2", (joints, 3)),
            ("confidence", "<f2", (joints,)),
            ("rotations", "<f2", (segments, 4)),
            *([("sight", "<f2", (3,)), ("doubt", "<f2", (joints,))] if version > 1 else []),
            ("mark", "u1"),
        ]
    )


_RECORD = _layout(len(sk.JOINTS), len(sk.SEGMENTS))
_MARK = 8


def header(playback: Playback | None, learner: str = "") -> bytes:
    content = {"format": "eightcount take", "version": VERSION, "joints": sk.JOINTS, "segments": sk.SEGMENTS}
    played = playback and asdict(replace(playback, settings=replace(playback.settings, clock=None), passage=None))
    content |= {"learner": learner, "date": time.strftime("%Y-%m-%dT%H:%M:%S")}
    if played and playback and (passage := playback.passage):
        content |= {"routine": passage.name, "revision": passage.revision}
        played["passage"] = base64.b64encode(packed(passage)).decode()
    return json.dumps(content | {"playback": played}).encode() + b"\n"


def record(time: float, shown: Motion, measured: Motion) -> bytes:
    """One frame, `time` seconds after the passage began."""
    return _records(np.array([time]), shown, measured)


def _records(times: Array, shown: Motion, measured: Motion) -> bytes:
    out = np.zeros(len(times), _RECORD)
    out["time"], out["positions"], out["confidence"], out["mark"] = times, shown.positions, shown.confidence, _MARK
    out["residuals"] = zeroed(measured.positions - shown.positions)
    out["rotations"] = np.nan if shown.rotations is None else shown.rotations
    if measured.doubt is not None:
        out["sight"], out["doubt"] = unit(measured.doubt.sum(1)), length(measured.doubt)
    return out.tobytes()


def encode(routine: Routine, recording: Routine, learner: str) -> bytes:
    """Any recording as this learner's take of this routine."""
    shown, played = recording.motion, playback_of(routine, recording)
    measured, lead = (recording.measured, recording.lead) if isinstance(recording, Take) else (shown, 0.0)
    if played is None:
        played = replace(Playback.of(routine, 0, routine.motion.duration, 1, Settings()), timed=False)
    elif played.passage is None:
        played = replace(
            Playback.of(routine, played.start, played.end, played.speed, played.settings), timed=played.timed
        )
    return header(played, learner) + _records(shown.times - shown.times[0] - lead, shown, measured)


def amend(source: Path, path: Path, learner: str | None = None, marks: Marks | None = None) -> None:
    """Write the take again under a learner's name or with a teacher's marks. Its frames stay byte for byte."""
    changes = {"learner": learner, "marks": marks and asdict(marks)}
    with naming(source), source.open("rb") as file, _damage():
        content, records = _content(file.readline()), file.read()
    with replacing(path) as draft, draft.open("wb") as file:
        content |= {key: value for key, value in changes.items() if value is not None}
        file.writelines([json.dumps(content).encode(), b"\n", records])


def about(path: Path) -> tuple[str, Playback | None]:
    """Whose it is and what it was danced to, without reading the dancing."""
    check_readable(path)
    with naming(path), path.open("rb") as file, _damage():
        content = _content(file.readline())
        return words(content.get("learner", "")), _playback(content["playback"])


def read(path: Path) -> Take:
    return decode(path.read_bytes(), words(path.stem))


def decode(data: bytes, name: str) -> Take:
    start = data.find(b"\n") + 1
    with _damage():
        content = _content(data[:start])
        joints, segments, playback = content["joints"], content["segments"], _playback(content.pop("playback"))
        check_bones(len(joints) + len(segments))
        learner, date = words(content.get("learner", "")), words(content.get("date", ""))
        layout, marks = _layout(len(joints), len(segments), content["version"]), _marks(content.get("marks", {}))
        records = np.frombuffer(data, layout, (len(data) - start) // layout.itemsize, start)
    check_frames(len(records))
    # After a power cut a file may hold blocks that were never written.
    times = np.where((records["mark"] == _MARK) & np.isfinite(records["time"]), records["time"], -np.inf)
    if not (rising := times > np.maximum.accumulate(np.r_[-np.inf, times])[:-1]).all():
        records = records[rising]
    if not len(records):
        raise EightcountError("the take is cut off before its first frame")
    times, positions = records["time"] - records["time"][0], by_name(records["positions"], joints, sk.JOINTS)
    confidence = by_name(records["confidence"], joints, sk.JOINTS)
    rotations = by_name(records["rotations"], segments, sk.SEGMENTS)
    rotations /= length(rotations)[..., None] + 1e-12
    measured = by_name(records["residuals"], joints, sk.JOINTS)
    measured += positions
    doubt = None
    if content["version"] > 1 and records["doubt"].any():
        doubt = by_name(records["doubt"], joints, sk.JOINTS)[..., None] * records["sight"][:, None]
    return Take(
        name,
        Motion.of(times, positions, confidence, rotations, doubt=doubt),
        measured=Motion.of(times, measured, confidence, doubt=doubt),
        playback=playback,
        lead=-float(records["time"][0]),
        learner=learner,
        date=date,
        marks=marks,
    )


@contextmanager
def _damage() -> Iterator[None]:
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError, OverflowError) as error:
        raise EightcountError(f"this is not a take, or its beginning is damaged or cut off ({error})") from error


def _content(line: bytes) -> dict[str, Any]:
    if (content := json.loads(line))["version"] > VERSION:
        raise EightcountError("the take was saved by a newer Eightcount; update to open it")
    return content


def _marks(entry: dict) -> Marks:
    comments = tuple((number(time), words(text)) for time, text in entry.get("comments", ()))
    return Marks(comments, {key: letter for key, letter in entry.get("grades", {}).items() if letter in GRADES})


def _playback(entry: dict | None) -> Playback | None:
    if entry is None:
        return None
    start, speed = number(entry["start"], 0), Clock(speed=entry["speed"]).speed
    return Playback(
        str(entry["routine"]),
        start,
        number(entry["end"], start),
        speed,
        Settings.of(entry["settings"]),
        bool(entry.get("timed", True)),
        str(entry.get("digest", "")),
        unpacked(base64.b64decode(entry["passage"])) if entry.get("passage") else None,
    )
