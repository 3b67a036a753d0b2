"""Lines and numbers in text files."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import numpy as np

from ..errors import EightcountError
from ..motion import MAX_FRAMES, check_frames
from ..vec import Array

MAX_NUMBERS = 300_000_000
Lines = list[tuple[int, str]]
"""Each with its number in the file."""

# How R, Excel and others write a cell that has no value.
_MISSING = re.compile(r"(?<![\w.])#?(?:n/?a|null|none)(?![\w.])", re.I)
_CELLS_AT_ONCE = 100_000
_HEADER_LINES = 50_000


def each_line(path: Path, blank: str = " \t") -> Iterator[tuple[int, str]]:
    """With its number, unless it has nothing but these characters."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        yield from ((n, text) for n, line in enumerate(file, 1) if (text := line.rstrip("\n")).strip(blank))


def read_lines(path: Path, blank: str = " \t") -> Lines:
    """Of a file with a line to each frame."""
    lines = list(islice(each_line(path, blank), MAX_FRAMES + _HEADER_LINES + 1))
    check_frames(len(lines) - _HEADER_LINES)
    return lines


def ends_a_line(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(-1, 2)
        return file.read() in b"\r\n"


def number(word: str, line: int) -> float:
    try:
        return float(word.replace(",", "."))
    except ValueError:
        raise EightcountError(f"line {line}: {word[:40]!r} is not a number") from None


def check_size(rows: int, width: int) -> None:
    check_frames(rows)
    if rows * width > MAX_NUMBERS:
        raise EightcountError(f"it has more than the limit of {MAX_NUMBERS:,} numbers")


def read_rows(lines: Lines, width: int, separator: str | None = None, columns: list[int] | None = None) -> Array:
    """Parse lines of `width` cells each. Empty cells are NaN; a comma within a cell is a decimal mark."""
    check_size(len(lines), width)
    out, step = np.empty((len(lines), width if columns is None else len(columns))), 1 + _CELLS_AT_ONCE // (width + 1)
    for start in range(0, len(lines), step):
        out[start : start + step] = _parsed(lines[start : start + step], width, separator, columns, lines[-1][0])
    return out


def _parsed(lines: Lines, width: int, separator: str | None, columns: list[int] | None, last: int) -> Array:
    texts = [text if separator == "," else text.replace(",", ".") for _, text in lines]
    if separator:
        for (line, _), text in zip(lines, texts):
            if (cells := text.count(separator) + 1) < width or (
                cells > width and '"' not in text and "".join(text.split(separator)[width:]).strip()
            ):
                raise _wrong_width(line, cells, width, last)
        gap, filled = separator * 2, f"{separator}nan{separator}"
        texts = [
            f"{separator}{text}{separator}".replace(" ", "")
            .replace('""', "")
            .replace(gap, filled)
            .replace(gap, filled)[1:-1]
            for text in texts
        ]
    try:
        values = np.loadtxt(texts, delimiter=separator, usecols=columns, quotechar='"', comments=None, ndmin=2)  # pyright: ignore[reportArgumentType]
        if values.shape == (len(lines), width if columns is None else len(columns)):
            return values
    except ValueError:
        pass
    # Only a faulty file pays for the slow search for its fault.
    plain = [(line, _MISSING.sub("nan", text).replace("\N{MINUS SIGN}", "-")) for line, text in lines]
    if plain != lines:
        return _parsed(plain, width, separator, columns, last)
    for (line, _), text in zip(lines, texts):
        if separator == "," and (quoted := re.search(r'"-?\d+,\d[\d,.]*"', text)):
            raise EightcountError(f"line {line}: {quoted[0][:40]} has a comma in it; save without thousands marks")
        words = text.split(separator)
        if separator is None and len(words) != width:
            raise _wrong_width(line, len(words), width, last)
        for column in columns or range(width):
            number(words[column].strip('"'), line)
    raise EightcountError(f"the numbers from line {lines[0][0]} on cannot be read")


def _wrong_width(line: int, found: int, width: int, last: int) -> EightcountError:
    cause = "the file is cut off: " if line == last and found < width else ""
    return EightcountError(f"{cause}line {line} has {found} values where {width} are expected")


def write_rows(file: BinaryIO, separator: str, *tables: tuple[Array, int]) -> None:
    """Tables side by side, each to so many decimals. NaN is an empty cell."""
    step = 1 + _CELLS_AT_ONCE // sum(values.shape[1] for values, _ in tables)
    for start in range(0, len(tables[0][0]), step):
        text = np.hstack([_printed(values[start : start + step], decimals, separator) for values, decimals in tables])
        text[:, -1] = ord("\n")
        file.write(text.tobytes().translate(None, b"\0"))


def _printed(values: Array, decimals: int, separator: str) -> Array:
    """A row of characters for each row, with zeros to leave out. A digit at a time is five times as quick as `%f`."""
    known = np.isfinite(values)
    rest = np.minimum(np.rint(np.abs(np.where(known, values, 0)) * 10**decimals), 1e18)
    rest = rest.astype(np.min_scalar_type(int(rest.max(initial=0))))
    digits = max(len(str(rest.max(initial=0))), decimals + 1)
    out = np.empty((digits + 3, *values.shape), np.uint8)
    out[0], out[-2 - decimals] = ord("-") * ((values < 0) & (rest > 0)), ord(".")
    for place in range(digits):
        before, rest = rest, rest // 10
        out[-2 - place - (place >= decimals)] = (before - 10 * rest + ord("0")) * (place <= decimals or before > 0)
    out *= known
    out[-1] = ord(separator)
    return out.transpose(1, 2, 0).reshape(len(values), -1)
