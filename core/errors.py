"""The one exception that users see."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class EightcountError(Exception):
    """A fault that the user can mend. Its message is one line that names the cause."""


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put the file's name in front of whatever goes wrong while it is read or written."""
    try:
        yield
    except OSError as error:
        raise EightcountError(f"{path}: {error.strerror or error}") from error
    except EightcountError as error:
        if str(error).startswith(f"{path}: "):
            raise
        raise EightcountError(f"{path}: {error}") from error
