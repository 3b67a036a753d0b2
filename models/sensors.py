"""The table of a worn sensor's readings, which lies beside a take."""

import re
from pathlib import Path

import numpy as np

from ..core import series
from ..core.errors import EightcountError, naming
from ..core.files import check_readable, read_text
from ..core.formats.text import read_rows
from ..core.vec import Array

SUFFIX = ".sensor.csv"
MOST_CHANNELS, _LARGEST = 128, 1e15
_TIME = re.compile(r"time|date|seconds|t\b")
_NUMBERS = re.compile(r'(^|[\t;,|]) *"?[-+\N{MINUS SIGN}]?[.,]?\d[-+.,\de]*"? *([\t;,|]|$)', re.I)


def numbered_lines(path: Path) -> list[tuple[int, str]]:
    """Those that are not blank."""
    check_readable(path)
    return [(n, line) for n, line in enumerate(read_text(path).splitlines(), 1) if line.strip(' \t,;|"')]


def read_sensor(path: Path) -> tuple[Array, tuple[str, ...]]:
    """`(samples, channels)`, and the channels' names in lower case."""
    with naming(path):
        lines = numbered_lines(path)
        start = next((i for i, (_, line) in enumerate(lines[:50]) if _is_row(line)), 0)
        if not start:
            raise EightcountError("a header such as time,ax,ay,az,gx,gy,gz and then rows of numbers are expected")
        # A title may stand above the header, and a row of units below it.
        header, separator = max((_cells(line) for _, line in lines[:start]), key=lambda found: len(found[0]))
        columns = [i for i, cell in enumerate(header) if not _TIME.match(cell)]
        if not 0 < len(columns) <= MOST_CHANNELS:
            raise EightcountError(f"the table has {len(columns)} channels, where 1 to {MOST_CHANNELS} are expected")
        # Instruments that run at different rates leave each other's cells empty.
        values = series.fill(read_rows(lines[start:], len(header), separator, columns))
        if (faulty := ~(np.abs(values) < _LARGEST).all(0)).any():
            raise EightcountError(f"the column {header[columns[faulty.argmax()]][:40]!r} is empty, or out of range")
        return values, tuple(header[i] for i in columns)


def _is_row(line: str) -> bool:
    return bool(re.match(r'[\s";,|]*[-+.\N{MINUS SIGN}]?\d', line) and _NUMBERS.search(line))


def _cells(line: str) -> tuple[list[str], str]:
    separator = max("\t;|,", key=lambda mark: line.count(mark) * (1 if mark == "," else 3))
    return [cell.strip(" \"'").lower() for cell in line.rstrip(separator + " ").split(separator)], separator
