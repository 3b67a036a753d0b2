"""Appending a take to the disk as it is danced."""

import contextlib
import itertools
import os
import re
import threading
import time
from io import FileIO
from pathlib import Path

from ..core.errors import EightcountError, naming
from ..core.files import check_name
from ..core.formats.take_file import SUFFIX

_SYNC_EVERY = 0.25
_MOST_WAITING = 256 << 20


def check_free(path: Path) -> None:
    """Find out before anyone dances whether a take can be written there."""
    check_name(path, (SUFFIX,))
    with naming(path):
        if path.exists():
            raise EightcountError("this exists already, and a take is never written over; choose another name")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(exist_ok=False)
        path.unlink()


def dated(folder: Path, title: str) -> Path:
    words = " ".join(re.findall(r"\w+", title))[:50] or "Take"
    return folder / f"{words} {time.strftime('%Y-%m-%d %H.%M.%S')}{SUFFIX}"


class Recorder:
    """What cannot be written, as on a full disk, waits in memory and is tried again with every frame."""

    def __init__(self, path: Path, header: bytes) -> None:
        """The file is made with the first frame; under a numbered name if `path` is taken by then."""
        self.path, self.fault = path, ""
        self._waiting, self._file = bytearray(header), None
        self._closed = threading.Event()
        self._syncing = threading.Thread(target=self._sync, daemon=True)

    @property
    def started(self) -> bool:
        return self._file is not None

    @property
    def done(self) -> bool:
        return self._closed.is_set() and not self._syncing.is_alive()

    def append(self, record: bytes) -> None:
        if len(self._waiting) < _MOST_WAITING:
            self._waiting += record
        self.flush()

    def flush(self) -> None:
        try:
            if self._file is None:
                self._file = self._create()
                self._syncing.start()
            while self._waiting:
                del self._waiting[: self._file.write(self._waiting)]
            self.fault = ""
        except OSError as error:
            self.fault = f"{self.path}: the take is not being saved ({error.strerror or error})"

    def close(self) -> None:
        self._closed.set()

    def join(self) -> None:
        """Wait until it is closed and on the disk."""
        if self.started:
            self._syncing.join()

    def _create(self) -> FileIO:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        path, numbers = self.path, itertools.count(2)
        while True:
            with contextlib.suppress(FileExistsError):
                file, self.path = FileIO(path, "x"), path
                return file
            path = self.path.with_stem(f"{self.path.stem}-{next(numbers)}")

    def _sync(self) -> None:
        """Against a power cut. It can take longer than a frame, so it has a thread."""
        assert self._file is not None
        with self._file as file:
            closed = False
            while not closed:
                closed = self._closed.wait(_SYNC_EVERY)
                with contextlib.suppress(OSError):
                    os.fsync(file.fileno())
