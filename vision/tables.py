"""The text files of several-camera work: calibrations, control points, and landmarks in pixels."""

import re
import tomllib
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from ..core import quat
from ..core.errors import EightcountError, naming
from ..core.files import check_readable, read_text
from ..core.formats.text import read_rows
from ..core.vec import Array, length, unit
from .lenses import Camera

_COLUMN = re.compile(r"(.*?)[\s_.:(\[-]*([xyzuv]|c|conf|confidence|score|visibility|likelihood)[)\]]?", re.I)
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|nan", re.I)
_AXES = {"x": "x", "u": "x", "y": "y", "v": "y", "z": "z"}


class _Table:
    """Rows of numbers, under a header in lower case if there is one. Only the columns asked for must be numbers."""

    def __init__(self, path: Path) -> None:
        check_readable(path)
        lines = [
            (n, line.strip(" ")) for n, line in enumerate(read_text(path).splitlines(), 1) if line.strip(' \t,;|"`')
        ]
        self._separator = separator = next((mark for mark in "\t;|," if lines and mark in lines[-1][1]), None)
        rows = [
            [cell.strip(" \"'").lower() for cell in line.rstrip(separator).split(separator)] for _, line in lines[:50]
        ]
        numeric = [2 * sum(bool(_NUMBER.fullmatch(cell)) for cell in row) > sum(map(bool, row)) for row in rows]
        if True not in numeric:
            raise EightcountError("no rows of numbers were found")
        start = numeric.index(True)
        # A title has fewer cells than the header, and a row of units has fewer different ones.
        above = [row for row in rows[:start] if len(row) >= len(rows[start]) > 1]
        self.header = max(above, key=lambda row: len(set(row)), default=[])
        self._lines, self.width = lines[start:], len(self.header or rows[start])

    def values(self, columns: Iterable[int] | None = None) -> Array:
        return read_rows(self._lines, self.width, self._separator, list(columns or range(self.width)))

    def column(self, *titles: str) -> Array | None:
        return next((self.values([self.header.index(title)])[:, 0] for title in titles if title in self.header), None)

    def points(self, axes: str) -> dict[str, dict[str, int]]:
        """The columns of each point that has these axes, numbered points in their order."""
        found: dict[str, dict[str, int]] = {}
        for column, cell in enumerate(self.header):
            if title := _COLUMN.fullmatch(cell):
                found.setdefault(title[1], {})[_AXES.get(title[2], "trust")] = column
        names = [name for name in found if set(axes) <= found[name].keys()]
        if all(numbers := [re.fullmatch(r"\D*(\d+)", name) for name in names]):
            names = [name for _, name in sorted((int(number[1]), number[0]) for number in numbers if number)]
        return {name: found[name] for name in names}


def read_cameras(path: Path) -> list[Camera]:
    """Pose2Sim's TOML; or DLT parameters, with a row or a column for each camera."""
    with naming(path):
        if path.suffix.lower() == ".toml":
            check_readable(path)
            return _pose2sim(read_text(path))
        table = _Table(path)
        if named := [(int(cell[1:]), n) for n, cell in enumerate(table.header) if re.fullmatch(r"l\d+", cell)]:
            values = table.values([column for _, column in sorted(named)])
        else:
            values = table.values()
            values = values.T if len(values) == 11 != table.width else values[:, table.width == 12 :]
        if values.shape[1] != 11:
            raise EightcountError(f"a DLT calibration has 11 numbers for each camera, not {values.shape[1]}")
        # A fixed camera is the same on every frame.
        values = values[:1] if "frame" in table.header else values
        names = [path.stem] if len(values) == 1 else [f"{path.stem} {n + 1}" for n in range(len(values))]
        return [Camera.of(name, np.r_[row, 1].reshape(3, 4)) for name, row in zip(names, values)]


def read_control_points(path: Path) -> Array:
    """`(n, 3)`, from a row for each point, which may start with its number, or from one row of them all."""
    with naming(path):
        table = _Table(path)
        if points := table.points("xyz"):
            return table.values([axes[axis] for axes in points.values() for axis in "xyz"])[
                : 1 if len(points) > 1 else None
            ].reshape(-1, 3)
        if table.width not in (3, 4):
            raise EightcountError("control points are rows of x, y and z")
        return table.values(range(table.width - 3, table.width))


def read_landmarks(path: Path) -> tuple[list[str], Array, Array | None, Array | None]:
    """The points' names, `(rows, points, 3)` of x, y and trust, and the rows' frame numbers and times if given."""
    with naming(path):
        table = _Table(path)
        if not table.header:
            pairs = (f"p{n + 1}_{axis}" for n in range(table.width // 2) for axis in "xy")
            table.header = ["frame"] * (table.width % 2) + list(pairs)
        if not (points := table.points("xy")):
            raise EightcountError("no header such as frame,p1_x,p1_y was found")
        values = table.values([axes.get(axis, axes["x"]) for axes in points.values() for axis in ("x", "y", "trust")])
        values = values.reshape(len(values), -1, 3)
        values[:, ["trust" not in axes for axes in points.values()], 2] = 1
        if len(points) == 1:
            return [f"p{n + 1}" for n in range(len(values))], values.swapaxes(0, 1), None, None
        return list(points), values, table.column("frame", "frame_index"), table.column("time")


def _pose2sim(text: str) -> list[Camera]:
    try:
        cameras = [
            _camera(title, entry)
            for title, entry in tomllib.loads(text).items()
            if isinstance(entry, dict) and "matrix" in entry
        ]
    except KeyError as error:
        raise EightcountError(f"a camera has no {error.args[0]}") from error
    except (ValueError, TypeError, RecursionError) as error:
        raise EightcountError(f"the calibration is malformed ({error})") from error
    if not cameras:
        raise EightcountError("this is not a Pose2Sim calibration: no table in it has a matrix")
    return cameras


def _camera(title: str, entry: dict) -> Camera:
    inner = np.array(entry["matrix"], float).reshape(3, 3)
    turn, shift = (np.array(entry[key], float).reshape(3) for key in ("rotation", "translation"))
    distortion = np.r_[np.ravel(entry.get("distortions", ())), np.zeros(8)][:8].astype(float)
    if not np.isfinite(np.r_[inner.ravel(), turn, shift, distortion]).all() or not np.linalg.det(inner) > 0:
        raise EightcountError(f"the numbers of {title} do not describe a camera")
    outer = np.c_[quat.to_matrix(quat.about(unit(turn), length(turn))), shift]
    width, height = map(float, entry.get("size", (0, 0)))
    name, size = str(entry.get("name", title)), (width, height) if width > 0 < height else None
    return Camera(name, inner, outer, distortion, bool(entry.get("fisheye")), size)
