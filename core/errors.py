"""The one exception that users see."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class EightcountError(Exception):
    """A fault that the user can mend. Its message is one line that names the cause."""


def missing_extra(need: str, extra: str, error: ImportError) -> EightcountError:
    """The command holds however Eightcount was installed: pip reads the extras from the copy that it finds there."""
    from importlib.metadata import distributions

    # In the extension there is no such copy, and pip would fetch whatever has our name.
    if not any(distributions(name="eightcount")):
        return EightcountError(f"{need} ({error})")
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    return EightcountError(f'{need} ({error}); add it with: {python} -m pip install "eightcount[{extra}]"')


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
