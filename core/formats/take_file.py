"""The `.take` file: a line of JSON, then a record for each frame, so that any beginning of it is a whole take.

See docs/formats.md.
"""

import json
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from .. import skeleton as sk
from ..errors import EightcountError
from ..motion import Motion
from ..scoring import Clock, Settings
from ..take import Playback, Take
from ..vec import zeroed
from .routine_file import by_name, number

SUFFIX = ".take"
VERSION = 1


def _layout(joints: int, segments: int) -> np.dtype:
    return np.dtype(
        [
            ("time", "<f8"),
            ("positions", "<f4", (joints, 3)),
            ("residuals", "<f2", (joints, 3)),
            ("confidence", "<f2", (joints,)),
            ("rotations", "<f2", (segments, 4)),
            ("mark", "u1"),
        ]
    )


_RECORD = _layout(len(sk.JOINTS), len(sk.SEGMENTS))
_MARK = 8


def header(playback: Playback | None) -> bytes:
    content = {"format": "eightcount take", "version": VERSION, "joints": sk.JOINTS, "segments": sk.SEGMENTS}
    played = playback and asdict(replace(playback, settings=replace(playback.settings, clock=None)))
    return json.dumps(content | {"playback": played}).encode() + b"\n"


def record(time: float, shown: Motion, measured: Motion) -> bytes:
    """One frame, `time` seconds after the passage began."""
    residuals = zeroed(measured.positions[0] - shown.positions[0])
    rotations = np.nan if shown.rotations is None else shown.rotations[0]
    return np.array((time, shown.positions[0], residuals, shown.confidence[0], rotations, _MARK), _RECORD).tobytes()


def read(path: Path) -> Take:
    return decode(path.read_bytes(), path.stem)


def decode(data: bytes, name: str) -> Take:
    start = data.find(b"\n") + 1
    try:
        content = json.loads(data[:start])
        if content["version"] > VERSION:
            raise EightcountError("the take was saved by a newer Eightcount; update to open it")
        joints, segments, playback = content["joints"], content["segments"], _playback(content["playback"])
        layout = _layout(len(joints), len(segments))
        records = np.frombuffer(data, layout, (len(data) - start) // layout.itemsize, start)
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError, OverflowError) as error:
        raise EightcountError(f"this is not a take, or its beginning is damaged or cut off ({error})") from error
    # After a power cut a file may hold blocks that were never written.
    records = records[(records["mark"] == _MARK) & np.isfinite(records["time"])]
    times = records["time"]
    records = records[times > np.maximum.accumulate(np.r_[-np.inf, times[:-1]])[: len(times)]]
    if not len(records):
        raise EightcountError("the take is cut off before its first frame")
    times, positions = records["time"] - records["time"][0], by_name(records["positions"], joints, sk.JOINTS)
    confidence = by_name(records["confidence"], joints, sk.JOINTS)
    rotations = by_name(records["rotations"], segments, sk.SEGMENTS)
    rotations /= np.linalg.norm(rotations, axis=-1, keepdims=True) + 1e-12
    return Take(
        name,
        Motion.of(times, positions, confidence, rotations),
        measured=Motion.of(times, positions + by_name(records["residuals"], joints, sk.JOINTS), confidence),
        playback=playback,
        lead=-float(records["time"][0]),
    )


def _playback(entry: dict | None) -> Playback | None:
    if entry is None:
        return None
    start, speed = number(entry["start"], 0), Clock(speed=entry["speed"]).speed
    return Playback(str(entry["routine"]), start, number(entry["end"], start), speed, Settings.of(entry["settings"]))
