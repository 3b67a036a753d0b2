"""Cameras from a calibration file, or from control points and where each camera saw them."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..core import quat
from ..core.errors import EightcountError, naming
from ..core.files import check_readable, read_text
from ..core.vec import length, unit
from . import tables
from .lenses import LARGEST, Camera, calibrated

_MOST_BYTES, _LONGEST_LINE = 100_000, 1000
"""Of TOML, whose parser takes the square of a dotted key's length in memory. A camera takes 500 bytes."""


def read_cameras(path: Path) -> list[Camera]:
    """Pose2Sim's TOML, or DLT parameters."""
    if path.suffix.lower() != ".toml":
        return tables.read_dlt(path)
    check_readable(path)
    with naming(path):
        if path.stat().st_size > _MOST_BYTES or max(map(len, (text := read_text(path)).split("\n"))) > _LONGEST_LINE:
            raise EightcountError(f"this is beyond the limit of {_MOST_BYTES:,} bytes, {_LONGEST_LINE:,} to a line")
        try:
            entries = tomllib.loads(text.replace("\N{NO-BREAK SPACE}", " "))
            entries = {
                title: {key.lower(): value for key, value in entry.items()}
                for title, entry in entries.items()
                if isinstance(entry, dict)
            }
            cameras = [_camera(title, entry) for title, entry in entries.items() if {"matrix", "rotation"} & {*entry}]
        except KeyError as error:
            raise EightcountError(f"a camera has no {error.args[0]}") from error
        except (ValueError, TypeError, OverflowError, RecursionError) as error:
            raise EightcountError(f"the calibration is malformed ({error})") from error
        if not cameras:
            raise EightcountError("this is not a Pose2Sim calibration: no table in it has a matrix")
        return cameras


def calibrate(control: Path, marked: Sequence[Path]) -> list[tuple[Camera, float]]:
    """Each camera, with its miss in pixels."""
    points, out = tables.read_control_points(control), []
    for path in marked:
        pixels = tables.read_marked(path)
        with naming(path):
            if len(pixels) != len(points):
                raise EightcountError(f"it marks {len(pixels)} points, and {control.name} has {len(points)}")
            out.append(calibrated(path.stem, points, pixels))
    return out


def _camera(title: str, entry: dict[str, Any]) -> Camera:
    inner = np.array(entry["matrix"], float).reshape(3, 3)
    turn, shift = (np.array(entry[key], float).reshape(3) for key in ("rotation", "translation"))
    distortion = np.r_[np.array(entry.get("distortions", ()), float).ravel(), np.zeros(8)][:8]
    width, height = map(float, entry.get("size", (0, 0)))
    if not (np.abs(np.r_[inner.ravel(), turn, shift, distortion, width, height]) < LARGEST).all():
        raise EightcountError(f"the numbers of {title} do not describe a camera")
    if inner[2].tolist() != [0, 0, 1] or inner[1, 0] or min(inner[0, 0], inner[1, 1]) < 1e-3:
        raise EightcountError(f"the matrix of {title} is not of the form [[fx, s, cx], [0, fy, cy], [0, 0, 1]]")
    outer = np.c_[quat.to_matrix(quat.about(unit(turn), length(turn))), shift]
    name, size = str(entry.get("name", title)), (width, height) if width > 0 < height else None
    return Camera(name, inner, outer, distortion, str(entry.get("fisheye")).lower() in ("true", "1", "yes"), size)
