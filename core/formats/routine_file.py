"""The `.routine` file: a zip of `routine.json` and plain NumPy arrays. See docs/formats.md."""

import json
import zipfile
import zlib
from dataclasses import asdict
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from .. import skeleton as sk
from ..errors import EightcountError
from ..files import MAX_FILE_BYTES
from ..motion import MAX_SECONDS, Motion
from ..routine import Move, Routine
from ..vec import Array

SUFFIX = ".routine"
VERSION = 1
_ARRAYS = ("times", "positions", "confidence", "rotations", "fingers")


def write(routine: Routine, path: Path | BinaryIO) -> None:
    header = {
        "version": VERSION,
        "name": routine.name,
        "tempo": routine.tempo,
        "first_count": routine.first_count,
        "sides_matter": routine.sides_matter,
        "moves": [asdict(move) for move in routine.moves],
        "joints": sk.JOINTS,
        "segments": sk.SEGMENTS,
    }
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("routine.json", json.dumps(header, indent=1))
        if routine.music:
            archive.writestr("music", routine.music)
        for name in _ARRAYS:
            if (values := getattr(routine.motion, name)) is not None:
                with archive.open(f"{name}.npy", "w") as file:
                    np.save(file, values if name == "times" else values.astype(np.float32), allow_pickle=False)


def read(path: Path | BinaryIO) -> Routine:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_FILE_BYTES:
                raise EightcountError(f"the routine unpacks to more than the limit of {MAX_FILE_BYTES >> 30} GB")
            header = json.loads(archive.read("routine.json"))
            if header["version"] > VERSION:
                raise EightcountError("the routine was saved by a newer Eightcount; update to open it")
            music = archive.read("music") if "music" in archive.namelist() else b""
            arrays = {
                name: np.lib.format.read_array(archive.open(f"{name}.npy"), allow_pickle=False).astype(float)
                for name in _ARRAYS
                if f"{name}.npy" in archive.namelist()
            }
        frames = len(arrays["times"])
        rotations, fingers = arrays.get("rotations"), arrays.get("fingers")
        motion = Motion.of(
            arrays["times"].reshape(frames),
            by_name(arrays["positions"].reshape(frames, -1, 3), header["joints"], sk.JOINTS),
            by_name(arrays["confidence"].reshape(frames, -1), header["joints"], sk.JOINTS),
            None if rotations is None else by_name(rotations.reshape(frames, -1, 4), header["segments"], sk.SEGMENTS),
            None if fingers is None else fingers.reshape(frames, 2, 5, 3, 3),
        )
        tempo = None if header["tempo"] is None else number(header["tempo"], 1, 1000)
        moves = tuple(map(_move, header["moves"]))
        first_count = number(header["first_count"])
        return Routine(str(header["name"]), motion, moves, tempo, first_count, bool(header["sides_matter"]), music)
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        LookupError,
        TypeError,
        ValueError,
        RuntimeError,
        MemoryError,
    ) as error:
        raise EightcountError(f"the routine is damaged or cut off ({error})") from error


def number(value: Any, low: float = -MAX_SECONDS, high: float = MAX_SECONDS) -> float:
    if not low <= float(value) <= high:
        raise ValueError(f"{value} is out of range")
    return float(value)


def _move(entry: dict[str, Any]) -> Move:
    emphasis = {str(joint): number(weight, 0, 100) for joint, weight in dict(entry["emphasis"]).items()}
    return Move(str(entry["name"]), number(entry["start"]), number(entry["end"]), bool(entry["freestyle"]), emphasis)


def by_name(values: Array, stored: list[str], wanted: tuple[str, ...]) -> Array:
    """Columns are found by name, so that the skeleton can grow without outdating a file."""
    out = np.full((len(values), len(wanted), *values.shape[2:]), np.nan)
    for column, name in enumerate(stored):
        if name in wanted:
            out[:, wanted.index(name)] = values[:, column]
    return out
