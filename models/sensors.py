"""The table of a worn sensor's readings, which lies beside a take."""

import re
from pathlib import Path

import numpy as np

from ..core import series
from ..core.errors import EightcountError, naming
from ..core.files import check_readable
from ..core.formats.text import read_lines, read_rows
from ..core.vec import Array

SUFFIX = ".sensor.csv"
MOST_CHANNELS, _LARGEST = 128, 1e15
_TIME = re.compile(r"time|date|seconds|t\b")
_SEPARATORS, _BLANK = "\t;|,", ' \t;|,"'
_NUMBER = re.compile(r"[-+\N{MINUS SIGN}]?[.,]?\d[-+.,\de]*")


def read_sensor(path: Path) -> tuple[Array, tuple[str, ...]]:
    """`(samples, channels)`, and the channels' names in lower case."""
    check_readable(path)
    with naming(path):
        lines = read_lines(path, _BLANK)
        header, separator, start = _header([line for _, line in lines[:50]])
        # A column of remarks is no channel.
        samples = (lines[start + row][1].split(separator) for row in series.spread(len(lines) - start, 200))
        numeric = {i for cells in samples for i, cell in enumerate(cells) if _NUMBER.search(cell)}
        columns = [i for i, name in enumerate(header) if i in numeric and not _TIME.match(name)]
        if not 0 < len(columns) <= MOST_CHANNELS:
            raise EightcountError(f"the table has {len(columns)} channels, where 1 to {MOST_CHANNELS} are expected")
        # Instruments that run at different rates leave each other's cells empty.
        values = series.fill(read_rows(lines[start:], len(header), separator, columns))
        if (faulty := ~(np.abs(values) < _LARGEST).all(0)).any():
            raise EightcountError(f"a value of {header[columns[faulty.argmax()]][:40]!r} is out of range")
        return values, tuple(header[i] for i in columns)


def _header(lines: list[str]) -> tuple[list[str], str, int]:
    """Its cells, their separator, and where the numbers begin. A title may stand above it, and units below."""
    rows = list(map(_cells, lines))
    numeric = [i for i, (cells, _) in enumerate(rows) if any(map(_NUMBER.fullmatch, cells))]
    if not (end := next((i for i in numeric if _NUMBER.match(rows[i][0][0] or "0")), 0)):
        raise EightcountError("a header such as time,ax,ay,az,gx,gy,gz and then rows of numbers are expected")
    top = max(range(end), key=lambda i: len(rows[i][0]))
    return *rows[top], next(i for i in numeric if i > top)


def _cells(line: str) -> tuple[list[str], str]:
    separator = max(_SEPARATORS, key=lambda mark: line.count(mark) * (1 if mark == "," else 3))
    return [cell.strip(" \"'").lower() for cell in line.rstrip(separator + " ").split(separator)], separator
