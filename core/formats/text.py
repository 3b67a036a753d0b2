"""Numbers in text files."""

import re

import numpy as np

from ..errors import EightcountError
from ..vec import Array

# How R, Excel and others write a cell that has no value.
_MISSING = re.compile(r"(?<![\w.])#?(?:n/?a|null|none)(?![\w.])", re.I)


def number(word: str, line: int) -> float:
    try:
        return float(word.replace(",", "."))
    except ValueError:
        raise EightcountError(f"line {line}: {word[:40]!r} is not a number") from None


def read_rows(
    lines: list[tuple[int, str]], width: int, separator: str | None = None, columns: list[int] | None = None
) -> Array:
    """Parse numbered lines of `width` cells each. Empty cells are NaN; a comma within a cell is a decimal mark."""
    texts = [text if separator == "," else text.replace(",", ".") for _, text in lines]
    if separator:
        for (line, _), text in zip(lines, texts):
            if (cells := text.count(separator) + 1) < width or (
                cells > width and '"' not in text and "".join(text.split(separator)[width:]).strip()
            ):
                raise _wrong_width(line, cells, width, last=line == lines[-1][0])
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
        if columns is not None or values.shape[1] == width:
            return values
    except ValueError:
        pass
    # Only a faulty file pays for the slow search for its fault.
    plain = [(line, _MISSING.sub("nan", text).replace("\N{MINUS SIGN}", "-")) for line, text in lines]
    if plain != lines:
        return read_rows(plain, width, separator, columns)
    for (line, _), text in zip(lines, texts):
        words = text.split(separator)
        if separator is None and len(words) != width:
            raise _wrong_width(line, len(words), width, last=line == lines[-1][0])
        for column in columns or range(width):
            number(words[column].strip('"'), line)
    raise EightcountError("the numbers cannot be read")


def _wrong_width(line: int, found: int, width: int, last: bool) -> EightcountError:
    cause = "the file is cut off: " if last and found < width else ""
    return EightcountError(f"{cause}line {line} has {found} values where {width} are expected")
