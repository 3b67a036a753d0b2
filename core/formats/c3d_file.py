"""C3D files of optical markers, through the `c3d` package."""

import struct
import warnings
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from c3d import c3d

from ..conventions import Options, Raw
from ..errors import EightcountError
from ..motion import check_frames
from ..names import UNITS
from ..vec import Array
from .trackers import from_points

_KEY = 0x50
# All that the package raises for a damaged file.
_DAMAGE = (struct.error, ArithmeticError, AssertionError, AttributeError, LookupError, NameError, TypeError, ValueError)


class _Group(c3d.Group):
    def add_param(self, name: str, **kwargs: Any) -> None:
        if self.get(name.upper()) is None:
            super().add_param(name, **kwargs)


class _Reader(c3d.Reader):
    """Reads the points of files that capture systems really write.

    The package refuses a repeated parameter, and analog settings that disagree with the header.
    Neither bears on the points, whose layout the header gives.
    """

    def __init__(self, handle: BinaryIO) -> None:
        strict, c3d.Group = c3d.Group, _Group
        try:
            super().__init__(handle)
        finally:
            c3d.Group = strict

    def _check_metadata(self) -> None:
        pass

    def points(self, handle: BinaryIO) -> Array:
        """`(frames, points, 3)`, of as many frames as there are. The package would take a call for each."""
        kind = np.dtype(self._dtypes.float32 if self.point_scale < 0 else self._dtypes.int16)
        width = 4 * int(self.point_used)
        size = kind.itemsize * (width + int(self.header.analog_count))
        handle.seek(512 * (int(self.header.data_block) - 1))
        content = np.fromfile(handle, np.uint8)
        check_frames(count := min(len(content) // size, max(int(self.frame_count), 0)))
        content = content[: count * size]
        words = c3d.DEC_to_IEEE_BYTES(content) if self._dtypes.is_dec and self.point_scale < 0 else content.view(kind)
        cells = words.reshape(count, size // kind.itemsize)[:, :width].reshape(count, width // 4, 4)
        places = np.where(cells[..., 3:] > -1, cells[..., :3], np.float32(np.nan))
        return places if self.point_scale < 0 else places * np.float32(self.point_scale)

    def strings(self, name: str) -> list[str]:
        parameter = self.get(f"POINT:{name}")
        return [str(text).strip("\0 ") for text in parameter.string_array] if parameter and parameter.dimensions else []


def read(path: Path, options: Options) -> Raw:
    with path.open("rb") as handle, warnings.catch_warnings(action="ignore"):
        if handle.read(2)[1:] != bytes([_KEY]):
            raise EightcountError("this is not a C3D file")
        try:
            reader = _Reader(handle)
            labels = [label for n in ("", *range(2, 10)) for label in reader.strings(f"LABELS{n}")]
            rate, expected = float(reader.point_rate or reader.header.frame_rate), int(reader.frame_count)
            unit = UNITS.get("".join(reader.strings("UNITS")).lower())
            if not reader.point_used:
                raise EightcountError("the file has no markers")
            frames = reader.points(handle)
        except _DAMAGE as error:
            raise EightcountError(f"the file is damaged or cut off ({error})") from error
    if len(frames) < max(expected - 1, 1):
        raise EightcountError(f"the file is cut off: it has {len(frames)} of its {expected} frames")
    if not 0 < (rate := rate or options.rate or 0) < np.inf:
        raise EightcountError("the file has no frame rate; give it (--rate)")
    points = {}
    for label, track in zip(labels, frames.swapaxes(0, 1)):
        points.setdefault(label, track)
    return from_points(np.arange(len(frames)) / rate, points, {}, options, unit)
