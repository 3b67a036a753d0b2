"""Skeletons, and model results, from another program on this machine. See docs/bridge.md."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import zmq

from ...core import wire
from ...core.errors import EightcountError
from ..transport import Stretch
from .base import MOST_AT_ONCE, Sighting, Source, bind


class Publisher(Source):
    name = "another program"

    def __init__(self, context: zmq.Context, port: int, publish: Callable[[bytes, bytes], object]) -> None:
        super().__init__()
        self.waitable, self._publish = context.socket(zmq.PULL), publish
        self._silence = f"No program is sending skeletons to port {port}"
        # Some room above the limit, so that a message just over it gets an answer and not a closed connection.
        self.waitable.setsockopt(zmq.MAXMSGSIZE, 4 * wire.MAX_MESSAGE_BYTES)
        self.waitable.setsockopt(zmq.RCVHWM, 100)
        bind(self.waitable, port)
        self._offset, self._stamp = wire.Offset(), -np.inf

    def read(self, now: float, playback: Stretch) -> Iterator[Sighting]:
        for _ in range(MOST_AT_ONCE):
            if not self.waitable.getsockopt(zmq.EVENTS) & zmq.POLLIN:
                return
            parts = self.waitable.recv_multipart()
            try:
                if sighting := self._take(parts, self._clock()):
                    yield sighting
            except EightcountError as error:
                self._skip(now, error)

    def _take(self, parts: list[bytes], now: float) -> Sighting | None:
        if len(parts) != 2 or parts[0] not in (wire.FRAME, wire.MODEL):
            raise EightcountError("a message must be the topic frame or model, and then a JSON object")
        content = wire.decode(parts[1])
        if parts[0] == wire.MODEL:
            self._publish(wire.MODEL, parts[1])
            return None
        body = wire.frame_of({"time": now} | content).body
        if np.isnan(body.positions).all():
            raise EightcountError("a frame has none of our joints, such as pelvis or left_knee")
        stamp = float(body.times[0])
        # A sender that starts again, or stands still for long, has a new clock.
        if stamp <= self._stamp or now - self._heard > 1:
            self._offset = wire.Offset()
        self._stamp, self._heard = stamp, now
        return Sighting(self._offset.local(stamp, now), {0: replace(body, rotations=None)})
