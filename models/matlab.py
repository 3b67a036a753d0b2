"""A matrix of numbers from a MATLAB file of version 5 to 7.

SciPy's reader is not used: one wrong byte in a file can crash it, and it unpacks without bound.
"""

import struct
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from ..core.errors import EightcountError, naming
from ..core.files import check_readable
from ..core.vec import Array

_MOST_BYTES, _MOST_VARIABLES = 64 << 20, 20
_COMPRESSED = 15
_TYPES = {1: "i1", 2: "u1", 3: "<i2", 4: "<u2", 5: "<i4", 6: "<u4", 7: "<f4", 9: "<f8", 12: "<i8", 13: "<u8"}


def read_matrix(path: Path, name: str) -> Array:
    check_readable(path)
    with naming(path), path.open("rb") as file:
        try:
            for kind, content in islice(_elements(file.read(_MOST_BYTES)[128:]), _MOST_VARIABLES):
                if kind == _COMPRESSED:
                    _, content = next(_elements(zlib.decompressobj().decompress(content, _MOST_BYTES)))
                _, (_, shape), (_, title), *numbers = islice(_elements(content), 4)
                if title == name.encode():
                    values = np.frombuffer(numbers[0][1], _TYPES[numbers[0][0]])
                    return values.reshape(np.frombuffer(shape, "<i4"), order="F")
        except (zlib.error, struct.error, StopIteration, ValueError, LookupError):
            pass
        raise EightcountError(f"this is not a MATLAB file that holds {name}, in at most {_MOST_BYTES >> 20} MB")


def _elements(data: bytes) -> Iterator[tuple[int, bytes]]:
    """Each has a type and a length, and is padded to eight bytes unless it is compressed."""
    start = 0
    while start < len(data):
        kind, size = struct.unpack_from("<II", data, start)
        if kind >> 16:
            # Up to four bytes share one word with their type and length.
            yield kind & 0xFFFF, data[start + 4 : start + 8][: kind >> 16]
            start += 8
        else:
            yield kind, data[start + 8 : start + 8 + size]
            start += 8 + size + (0 if kind == _COMPRESSED else -size % 8)
