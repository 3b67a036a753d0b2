"""A source whose calls block, and which therefore has a thread."""

import contextlib
import queue
import socket
import threading
from abc import abstractmethod
from collections.abc import Callable, Iterator

from ..transport import Stretch
from .base import Sighting, Source


class Threaded(Source):
    def __init__(self) -> None:
        super().__init__()
        self._fault = ""
        self._sightings: queue.SimpleQueue[Sighting] = queue.SimpleQueue()
        self.waitable, self._bell = socket.socketpair()
        self.waitable.setblocking(False)
        self._closing, self._thread = threading.Event(), threading.Thread(target=self._run, daemon=True)

    def start(self, clock: Callable[[], float]) -> None:
        super().start(clock)
        self._thread.start()

    def read(self, now: float, playback: Stretch) -> Iterator[Sighting]:
        with contextlib.suppress(BlockingIOError):
            self.waitable.recv(4096)
        for _ in range(self._sightings.qsize()):
            yield self._sightings.get()

    def fault(self, now: float) -> str:
        return self._fault

    def close(self) -> None:
        self._closing.set()
        if self._thread.is_alive():
            self._thread.join(2)
        self._bell.close()
        super().close()

    def _hand_over(self, sighting: Sighting) -> None:
        self._sightings.put(sighting)
        with contextlib.suppress(OSError):
            self._bell.send(b".")

    @abstractmethod
    def _run(self) -> None:
        """Hand over sightings until it is closing."""
