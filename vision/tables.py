"""The tables of several-camera work: DLT parameters, control points, and landmarks in pixels."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from ..core import series
from ..core import skeleton as sk
from ..core.errors import EightcountError, naming
from ..core.files import check_readable
from ..core.formats.text import each_line, read_rows
from ..core.vec import Array
from .detections import MOST_FRAMES, Detections, check_frames, check_times, mark_unseen
from .lenses import MOST_CAMERAS, Camera

_MOST_COLUMNS, _MOST_POINTS, _TITLE_LINES = 5000, 1000, 50
_COLUMN = re.compile(
    r"(.*?)([\s_.:(\[-]*)([xyzuv]|c|conf|confidence|score|visibility|likelihood)[)\]]?(?: ?[(\[]\w+.)?"
)
_FRAME, _TIME = r"frames?[ _]?(#|id|idx|index|no\.?|number)?", r"time([ _(\[]+(m?s|sec|seconds)[)\]]?)?"
_WORD = re.compile(r"[^\W\d_e]|^\D*$|^e")
_SUMS = re.compile(r"\W*(totals?|sum|mean|average)\b", re.I)
_AXES = {"x": "x", "u": "x", "y": "y", "v": "y", "z": "z"}
_PARTS = {"foot_index": "toe", "big_toe": "toe", "small_toe": "toe", "index": "hand", "pinky": "hand"}
_ALSO_CALLED = {f"{side}_{theirs}": f"{side}_{ours}" for theirs, ours in _PARTS.items() for side in sk.SIDES}
_ALSO_CALLED |= {"left_ear": "head", "right_ear": "head"}


class _Table:
    """Rows of numbers, under a header in lower case if there is one. Only the columns asked for must be numbers."""

    def __init__(self, path: Path, most_rows: int = MOST_FRAMES) -> None:
        check_readable(path)
        lines = list(islice(each_line(path, ' \t,;|"`'), most_rows + _TITLE_LINES + 2))
        top = [line.strip(" ") for _, line in lines[:_TITLE_LINES]]
        if max(map(len, top), default=0) > 100 * _MOST_COLUMNS:
            raise EightcountError(f"a row is longer than the limit of {_MOST_COLUMNS:,} columns allows")
        self._separator = separator = _separator_of(top)
        top = [re.sub(r'"[^"]*"', lambda quoted: quoted[0].replace(separator or " ", "_"), line) for line in top]
        rows = [[cell.strip(" \"'")[:100].lower() for cell in line.rstrip(separator).split(separator)] for line in top]
        numbers = [sum(not _WORD.search(cell) for cell in row) for row in rows]
        if not any(numbers):
            raise EightcountError("no rows of numbers were found")
        # A title has fewer cells than the header, and a row of units has fewer different ones.
        fullest = int(np.argmax(numbers))
        above = [n for n in range(fullest) if not numbers[n] and len(rows[n]) >= numbers[fullest] > 1]
        head = max(above, key=lambda n: len(set(rows[n])), default=-1)
        self.header = rows[head] if above else []
        self.width = len(self.header or rows[fullest])
        # A faulty first row must not pass for a title, and be left out unsaid.
        cells = [len(line.split(separator)) for line in top]
        start = next(
            n
            for n in range(head + 1, fullest + 1)
            if numbers[n] and (above or cells[n] == cells[fullest] or numbers[n] == sum(map(bool, rows[n])) > 1)
        )
        self._lines = lines[start : -1 if len(lines) > start + 1 and _SUMS.match(lines[-1][1]) else None]
        if len(self._lines) > most_rows or self.width > _MOST_COLUMNS:
            raise EightcountError(f"the table is beyond the limit of {most_rows:,} rows and {_MOST_COLUMNS:,} columns")

    def values(self, columns: Iterable[int] | None = None) -> Array:
        return read_rows(self._lines, self.width, self._separator, list(columns or range(self.width)))

    def titled(self, pattern: str) -> list[int]:
        return [column for column, cell in enumerate(self.header) if re.fullmatch(pattern, cell)]

    def check(self, right: Array, complaint: str) -> None:
        if not right.all():
            raise EightcountError(f"line {self._lines[right.argmin()][0]}: {complaint}")

    def points(self, axes: str) -> dict[str, dict[str, int]]:
        """The columns of each point that has these axes, numbered points in their order."""
        found: dict[str, dict[str, int]] = {}
        plain = set()
        for column, cell in enumerate(self.header):
            if title := _COLUMN.fullmatch(cell):
                axis = _AXES.get(title[3], "trust")
                if found.setdefault(title[1], {}).setdefault(axis, column) != column and axis in axes:
                    raise EightcountError(f"the column {cell!r} appears twice")
                # "index" is not the x of anything.
                plain |= {title[1]} if axis in axes and (title[2] or not title[1]) else set()
        for name in sorted(plain):
            if missing := [axis for axis in axes if axis not in found[name]]:
                raise EightcountError(f"{name or 'the table'} has no {missing[0]} column")
        names = [name for name in found if set(axes) <= found[name].keys()]
        if all(numbers := [re.fullmatch(r"\D*(\d+)", name) for name in names]):
            names = [name for _, name in sorted((int(number[1]), number[0]) for number in numbers if number)]
        return {name: found[name] for name in names}

    def pixels(self) -> tuple[list[str], Array]:
        """The points' names, and `(rows, points, 3)` of x, y and trust."""
        if not self.header:
            pairs = (f"p{n + 1}_{axis}" for n in range(self.width // 2) for axis in "xy")
            self.header = ["frame"] * (self.width % 2) + list(pairs)
        if not (points := self.points("xy")):
            raise EightcountError("no header such as frame,p1_x,p1_y was found")
        values = self.values([axes.get(axis, axes["x"]) for axes in points.values() for axis in ("x", "y", "trust")])
        values = values.reshape(len(values), -1, 3)
        values[:, ["trust" not in axes for axes in points.values()], 2] = 1
        mark_unseen(values)
        values[..., 2] = np.minimum(values[..., 2], 1)
        given = values[..., :2]
        broken = given % 1 > 0
        if broken.any() and given[broken].max() < 10 and (given > 100).any():
            first = given[broken][0]
            self.check(~broken.any((1, 2)), f"{first:.3f} may mean {1000 * first:.0f}; save without thousands marks")
        return list(points), values


def _separator_of(lines: list[str]) -> str | None:
    line = max(lines, key=lambda line: sum(map(str.isdigit, line)), default="")
    words = line.split()
    spaced = len(words) > 1 and all(re.fullmatch(r"[^,]+(,\d[^,]*)?", word) for word in words)
    return next((mark for mark in "\t;|," if mark in line and not (spaced and mark == ",")), None)


def read_dlt(path: Path) -> list[Camera]:
    """With a row or a column for each camera."""
    with naming(path):
        table = _Table(path)
        if named := [(int(table.header[column][1:]), column) for column in table.titled(r"l\d+")]:
            values = table.values([column for _, column in sorted(named)])
        else:
            values = table.values()
            values = values.T if len(values) == 11 != table.width else values[:, table.width == 12 :]
        if values.shape[1] != 11:
            raise EightcountError(f"a DLT calibration has 11 numbers for each camera, not {values.shape[1]}")
        # A fixed camera is the same on every frame.
        values = values[:1] if table.titled(_FRAME) else values
        if len(values) > MOST_CAMERAS:
            raise EightcountError(f"there are more cameras than the limit of {MOST_CAMERAS}")
        if len(empty := np.argwhere(np.isnan(values))):
            raise EightcountError(f"camera {empty[0, 0] + 1} has no value for parameter {empty[0, 1] + 1}")
        names = [path.stem] if len(values) == 1 else [f"{path.stem} {n + 1}" for n in range(len(values))]
        return [Camera.of(name, np.r_[row, 1].reshape(3, 4)) for name, row in zip(names, values)]


def read_control_points(path: Path) -> Array:
    """`(n, 3)`, from a row for each point, which may start with its number, or from one row of them all."""
    with naming(path):
        table = _Table(path, _MOST_POINTS)
        if points := table.points("xyz"):
            values = table.values([axes[axis] for axes in points.values() for axis in "xyz"])
            return (values[0] if len(points) > 1 else values).reshape(-1, 3)
        if table.width not in (3, 4):
            raise EightcountError(f"control points are rows of x, y and z, and these have {table.width} values")
        return table.values(range(table.width - 3, table.width))


def read_marked(path: Path) -> Array:
    """`(n, 2)`: where a camera saw the control points, from a row for each or from a landmark table."""
    with naming(path):
        names, values = _Table(path).pixels()
        return (values[:, 0] if len(names) == 1 else series.medians(values))[:, :2]


def read_landmarks(path: Path) -> Detections:
    with naming(path):
        table = _Table(path)
        names, values = table.pixels()
        frames, times = np.arange(len(values)), None
        for column in table.titled(_FRAME)[:1]:
            frames = table.values([column])[:, 0]
            table.check(np.abs(frames) < 1e15, "there is no frame number")
            table.check(np.diff(frames, prepend=-np.inf) >= 1, "the frame number does not rise")
            check_frames(frames.tolist())
        for column in table.titled(_TIME)[:1]:
            times = table.values([column])[:, 0] / (1000 if "ms" in table.header[column] else 1)
            table.check(np.abs(times) < 1e15, "there is no time")
            table.check(np.diff(times, prepend=-np.inf) > 0, "the time does not rise")
            check_times(times)
        names = [re.sub(r"[\s.-]+", "_", name) for name in names]
        joints = [_ALSO_CALLED.get(name, name) for name in names] if len({*names} & {*sk.JOINTS}) >= 4 else []
        return replace(Detections.of(frames.astype(int), values, np.ones(len(values), int), joints), times=times)
