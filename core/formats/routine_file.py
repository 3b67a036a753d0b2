"""The `.routine` file: a zip of `routine.json` and plain NumPy arrays. See docs/formats.md."""

import io
import json
import tokenize
import zipfile
import zlib
from dataclasses import asdict
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from .. import skeleton as sk
from ..errors import EightcountError
from ..files import MAX_FILE_BYTES
from ..motion import MAX_SECONDS, Motion, check_frames
from ..routine import Move, Page, Routine
from ..vec import Array

SUFFIX = ".routine"
VERSION = 2
MOST_MOVES, MOST_PAGES = 5000, 100
_MOST_HEADER_BYTES, _MOST_SWELLING = 16 << 20, 50
_MEDIA = ("music", "video", "avatar")
# What version 1 did without.
_LATER = {"music_start": 0, "bar": 8, "tempo_changes": [], "video_start": 0, "identity": "", "revision": 1}
_ARRAYS = ("times", "positions", "confidence", "rotations", "fingers", "doubt")


def write(routine: Routine, path: Path | BinaryIO) -> None:
    header = {
        "version": VERSION,
        "name": routine.name,
        "tempo": routine.tempo,
        "first_count": routine.first_count,
        "sides_matter": routine.sides_matter,
        **{name: getattr(routine, name) for name in _LATER},
        "introduction": [{"heading": page.heading, "text": page.text} for page in routine.introduction],
        "moves": [asdict(move) for move in routine.moves],
        "joints": sk.JOINTS,
        "segments": sk.SEGMENTS,
    }
    _check_counts(header)
    media = {name: getattr(routine, name) for name in _MEDIA}
    media |= {f"picture {n}": page.picture for n, page in enumerate(routine.introduction, 1)}
    # Measured numbers and media hardly compress, and the bridge writes a routine between two frames.
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("routine.json", json.dumps(header, indent=1))
        for name, content in media.items():
            if content:
                archive.writestr(name, content)
        for name in _ARRAYS:
            if (values := getattr(routine.motion, name)) is not None:
                with archive.open(f"{name}.npy", "w") as file:
                    np.save(file, values if name == "times" else values.astype(np.float32), allow_pickle=False)
        if sum(entry.file_size for entry in archive.infolist()) > MAX_FILE_BYTES - (1 << 20):
            raise EightcountError(f"the routine would be larger than the limit of {MAX_FILE_BYTES >> 30} GB")


def packed(routine: Routine) -> bytes:
    write(routine, file := io.BytesIO())
    return file.getvalue()


def unpacked(content: bytes) -> Routine:
    return read(io.BytesIO(content))


def read(path: Path | BinaryIO) -> Routine:
    try:
        with zipfile.ZipFile(path) as archive:
            _check_sizes(archive)
            header = _LATER | {"introduction": []} | json.loads(_entry(archive, "routine.json"))
            if header["version"] > VERSION:
                raise EightcountError("the routine was saved by a newer Eightcount; update to open it")
            _check_counts(header)
            pages = header["introduction"]
            music, video, avatar, *pictures = (
                _entry(archive, name) if name in archive.NameToInfo else b""
                for name in (*_MEDIA, *(f"picture {n + 1}" for n in range(len(pages))))
            )
            arrays = {
                name: np.lib.format.read_array(archive.open(f"{name}.npy"), allow_pickle=False)
                for name in _ARRAYS
                if f"{name}.npy" in archive.NameToInfo
            }
        check_frames(frames := len(arrays["times"]))
        if any(values.dtype.kind not in "fiub" for values in arrays.values()):
            raise ValueError("an array is not of numbers")
        rotations, fingers, doubt = map(arrays.get, ("rotations", "fingers", "doubt"))
        motion = Motion.of(
            arrays["times"].reshape(frames),
            by_name(arrays["positions"].reshape(frames, -1, 3), header["joints"], sk.JOINTS),
            by_name(arrays["confidence"].reshape(frames, -1), header["joints"], sk.JOINTS),
            None if rotations is None else by_name(rotations.reshape(frames, -1, 4), header["segments"], sk.SEGMENTS),
            None if fingers is None else fingers.reshape(frames, 2, 5, 3, 3).astype(np.float32),
            None if doubt is None else by_name(doubt.reshape(frames, -1, 3), header["joints"], sk.JOINTS),
        )
        return Routine(
            name=words(header["name"]),
            motion=motion,
            moves=tuple(map(_move, header["moves"])),
            tempo=None if header["tempo"] is None else number(header["tempo"], 1, 1000),
            first_count=number(header["first_count"]),
            sides_matter=bool(header["sides_matter"]),
            music=music,
            music_start=number(header["music_start"]),
            bar=int(number(header["bar"], 2, 16)),
            tempo_changes=tuple((number(time), number(tempo, 1, 1000)) for time, tempo in header["tempo_changes"]),
            introduction=tuple(
                Page(words(page["heading"]), words(page["text"]), picture) for page, picture in zip(pages, pictures)
            ),
            video=video,
            video_start=number(header["video_start"], 0),
            avatar=avatar,
            identity=words(header["identity"]),
            revision=int(number(header["revision"], 1, 1e9)),
        )
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        LookupError,
        TypeError,
        ValueError,
        RuntimeError,
        MemoryError,
        OverflowError,
        SyntaxError,
        tokenize.TokenError,
    ) as error:
        raise EightcountError(f"the routine is damaged or cut off ({error})") from error


def _check_counts(header: dict[str, Any]) -> None:
    if max(len(header["moves"]), len(header["tempo_changes"])) > MOST_MOVES or len(header["introduction"]) > MOST_PAGES:
        raise EightcountError(f"the routine has more than the limit of {MOST_MOVES:,} moves or {MOST_PAGES} pages")


def _check_sizes(archive: zipfile.ZipFile) -> None:
    """Ours are not compressed. One that was zipped again may be, in the one way that unpacks a little at a time."""
    entries = archive.infolist()
    if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries):
        raise ValueError("it is compressed in an unusual way")
    held = archive.fp.seek(0, io.SEEK_END) if archive.fp else 0
    if sum(entry.file_size for entry in entries) > min(MAX_FILE_BYTES, _MOST_HEADER_BYTES + _MOST_SWELLING * held):
        raise EightcountError(
            f"the routine unpacks to more than {_MOST_SWELLING} times its size, or more than {MAX_FILE_BYTES >> 30} GB"
        )
    if archive.getinfo("routine.json").file_size > _MOST_HEADER_BYTES:
        raise EightcountError(f"the routine's words are beyond the limit of {_MOST_HEADER_BYTES >> 20} MB")


def _entry(archive: zipfile.ZipFile, name: str) -> bytes:
    # Told no size, zipfile unpacks gigabytes before it compares them with the size that was stated.
    with archive.open(name) as file:
        return file.read(archive.getinfo(name).file_size)


def number(value: Any, low: float = -MAX_SECONDS, high: float = MAX_SECONDS) -> float:
    if not low <= float(value) <= high:
        raise ValueError(f"{value} is out of range")
    return float(value)


def words(value: Any) -> str:
    """JSON can hold half a character, and a null one; Blender and UTF-8 files cannot."""
    return str(value).encode(errors="replace").decode().replace("\0", "")


def _move(entry: dict[str, Any]) -> Move:
    emphasis = {str(joint): number(weight, 0, 100) for joint, weight in dict(entry["emphasis"]).items()}
    start, end, tolerance = number(entry["start"]), number(entry["end"]), number(entry.get("tolerance", 1), 0.2, 5)
    cue = words(entry.get("cue", ""))
    return Move(words(entry["name"]), start, end, bool(entry["freestyle"]), emphasis, cue, tolerance)


def by_name(values: Array, stored: list[str], wanted: tuple[str, ...]) -> Array:
    """Columns are found by name, so that the skeleton can grow without outdating a file."""
    if list(stored) == list(wanted) and values.shape[1] == len(wanted):
        return values.astype(float)
    out = np.full((len(values), len(wanted), *values.shape[2:]), np.nan)
    for column, name in enumerate(stored):
        if name in wanted:
            out[:, wanted.index(name)] = values[:, column]
    return out
