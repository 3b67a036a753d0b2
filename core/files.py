"""Reading and writing files so that a failure costs nothing."""

import os
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import EightcountError, naming

MAX_FILE_BYTES = 2 * 1024**3


def check_readable(path: Path, most: int | None = MAX_FILE_BYTES) -> None:
    with naming(path), path.open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        if size == 0:
            raise EightcountError("the file is empty")
        if most and size > most:
            raise EightcountError(f"the file is larger than the limit of {size_in_words(most)}")


def check_name(path: Path, suffixes: Collection[str]) -> None:
    if path.suffix.lower() not in suffixes:
        raise EightcountError(f"{path}: the name must end in {' or '.join(suffixes)}")


def size_in_words(size: int) -> str:
    return f"{size >> 30} GB" if size >> 30 else f"{size >> 20} MB"


def read_text(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft to write to, which takes the place of `path` only once it is whole."""
    with naming(path):
        if path.is_dir():
            raise EightcountError("this is a folder, not a file")
        path.parent.mkdir(parents=True, exist_ok=True)
        # A folder of its own also collects the side files that Blender's writers leave.
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".eightcount-") as folder:
            # FFmpeg would take a relative folder with a colon in its name for a protocol.
            draft = Path(Path(folder).resolve(), "draft" + path.suffix.lower())
            yield draft
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
            draft.replace(path)
