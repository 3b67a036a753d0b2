"""What every source is."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import zmq

from ...core import wire
from ...core.errors import EightcountError
from ...core.motion import Motion
from ...core.names import LOOPBACK
from ...core.vec import Array
from ..placement import View
from ..transport import Stretch

MOST_AT_ONCE = 200
"""Messages that a source reads before requests get their turn."""


@dataclass(frozen=True, eq=False)
class Sighting:
    time: float
    """On the bridge's clock."""
    bodies: Mapping[int, Motion]
    """A frame of each person, by the sensor's id: in metres, Z about up, a camera looking along Y."""
    up: Array | None = None
    """Against gravity, where the sensor feels it."""
    height: float | None = None
    """Of the sensor, where it has already stood the bodies on a floor at zero."""


class Source(ABC):
    name = ""
    live = True
    """A person is dancing now, so the playback has no say in which frames come."""
    jitter = 0.003
    """Metres; 0 for motion that is clean already."""
    view: View | None = None
    duration = np.inf
    patience = 0.3
    """Seconds of silence after which the playback is taken to have gone on without it."""
    waitable: Any = None
    """A socket that becomes readable when there is something to read."""
    ended = False
    failure = ""
    """Why it ended, if it did so badly."""

    def __init__(self) -> None:
        self._clock: Callable[[], float] = time.perf_counter
        self._complaint, self._heard = ("", -np.inf), -np.inf
        self._silence = ""
        """What to say while nothing is heard."""

    def start(self, clock: Callable[[], float]) -> None:
        self._clock = clock

    @abstractmethod
    def read(self, now: float, playback: Stretch) -> Iterator[Sighting]:
        """Whatever has come, without waiting."""

    def due(self) -> float:
        """When it next needs reading, even if nothing arrives."""
        return np.inf

    def fault(self, now: float) -> str:
        if now - self._complaint[1] < 3:
            return self._complaint[0]
        return self._silence if now - max(self._heard, 0) > 2 else ""

    def close(self) -> None:
        if self.waitable is not None:
            self.waitable.close()

    def _skip(self, now: float, reason: object) -> None:
        self._complaint = (f"Skipped a message from {self.name}: {reason}", now)


def bind(socket: zmq.Socket, port: int, host: str = LOOPBACK) -> None:
    try:
        socket.bind(wire.address(port, host))
    except zmq.ZMQError as error:
        raise EightcountError(
            f"port {port} of {host} cannot be used ({zmq.strerror(error.errno or 0)}); choose another with --port"
        ) from error
