"""The add-on's end of the wire. Nothing here waits."""

import base64
import time
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import zmq

from ...core import wire
from ...core.errors import EightcountError
from ...core.film import sighting
from ...core.media import pictures
from ...core.names import LOOPBACK
from ...core.vec import Array

_MOST_PER_POLL = 10_000
_SILENCE = 1.0


class Link:
    def __init__(self, port: int, host: str = LOOPBACK, key: Path | None = None) -> None:
        if host != LOOPBACK and key is None:
            raise EightcountError("A bridge on another machine needs its key file")
        keys = key and wire.read_keys(key)
        self.status = wire.Status()
        self._model: tuple[dict[str, Any], float] = ({}, -np.inf)
        self._picture: tuple[Array | None, float] = (None, -np.inf)
        self._offset, self._heard, self._trouble = wire.Offset(), -np.inf, ("", -np.inf)
        self._outbox: deque[list[bytes]] = deque()
        self._unanswered, self._polled = 0, 0.0
        """Silence is counted up to the last poll, or a slow redraw would pass for it."""
        self.skipped: list[bytes] = []
        """The frames that the last poll passed over, still encoded."""
        self._context = context = zmq.Context()
        for option, value in (
            (zmq.MAXMSGSIZE, 4 * wire.MAX_MESSAGE_BYTES),
            (zmq.RECONNECT_IVL, 20),
            (zmq.LINGER, 0),
            # A machine that loses power closes no connection.
            (zmq.HEARTBEAT_IVL, 500),
            (zmq.HEARTBEAT_TIMEOUT, 1500),
        ):
            context.setsockopt(option, value)
        self._stream, self._requests = context.socket(zmq.SUB), context.socket(zmq.DEALER)
        self._stream.subscribe(b"")
        # Requests for a bridge that has died must not reach the next.
        self._requests.setsockopt(zmq.IMMEDIATE, 1)
        try:
            for socket, number in ((self._stream, port), (self._requests, port + 1)):
                if keys:
                    socket.curve_serverkey = keys["bridge_public"]
                    socket.curve_publickey, socket.curve_secretkey = keys["client_public"], keys["client_secret"]
                socket.connect(wire.address(number, host))
        except zmq.ZMQError as error:
            self.close()
            raise EightcountError(f"{host!r} is not an address, or the key is damaged") from error

    @property
    def connected(self) -> bool:
        return self._polled - self._heard < _SILENCE

    @property
    def settled(self) -> bool:
        """Whether the status shows all that was asked."""
        return not (self._outbox or self._unanswered)

    @property
    def trouble(self) -> str:
        return self._trouble[0] if time.perf_counter() - self._trouble[1] < 3 else ""

    @property
    def recognises(self) -> bool:
        return self._polled - self._model[1] < _SILENCE

    @property
    def recognised(self) -> tuple[int, float, float]:
        """The number of the move being danced, or -1; the seconds into the routine; and the confidence."""
        return round(self._told("move", -1)), self._told("position", 0), self._told("confidence", 0)

    @property
    def sighted(self) -> str:
        """What the recogniser makes of the dancing, in words."""
        if not self.recognises:
            return ""
        label = str(self._model[0].get("label") or "")
        return " · ".join(sighting(label, self._told("confidence", np.nan), self._told("resemblance", np.nan)))

    def picture(self) -> Array | None:
        """The camera's, while it is sending any."""
        return self._picture[0] if self._polled - self._picture[1] < _SILENCE else None

    def position(self) -> float:
        """Of the bridge's playback, or calibration, right now. It runs on while the bridge is away."""
        status = self.status
        pace = {"playing": status.speed, "calibrating": 1.0}.get(status.state)
        return status.position + (pace * (time.perf_counter() - self._offset.seconds - status.time) if pace else 0)

    def ask(self, request: str, *parts: bytes, **details: Any) -> None:
        self._outbox.append([b"", wire.encode({"request": request} | details), *parts])

    def poll(self) -> wire.Frame | None:
        """The newest frame, if there is a new one. The rest would be stale by the time they were drawn."""
        self._polled = time.perf_counter()
        messages = [parts for parts in _drain(self._stream) if len(parts) == 2]
        newest = {parts[0]: parts[1] for parts in messages}
        self.skipped = [payload for topic, payload in messages if topic == wire.FRAME][:-1]
        frame = None
        for topic, payload in (*newest.items(), *((b"", parts[-1]) for parts in _drain(self._requests))):
            try:
                if topic == wire.FRAME:
                    frame = wire.frame_of(wire.decode(payload))
                elif topic == wire.MODEL:
                    self._model = wire.decode(payload), time.perf_counter()
                elif topic == wire.PICTURE:
                    self._picture = _picture_of(wire.decode(payload)), time.perf_counter()
                elif topic in (wire.STATUS, wire.END):
                    self._note(wire.decode_status(payload))
                elif not topic:
                    self._note_reply(payload)
            except EightcountError as error:
                self._trouble = (f"Skipped a message: {error}", time.perf_counter())
        while self._outbox and self._requests.poll(0, zmq.POLLOUT):
            self._requests.send_multipart(self._outbox.popleft(), zmq.NOBLOCK)
            self._unanswered += 1
        return frame

    def close(self) -> None:
        self._context.destroy(linger=0)

    def _told(self, key: str, otherwise: float) -> float:
        value = self._model[0].get(key)
        return value if self.recognises and isinstance(value, int | float) and abs(value) < 1e6 else otherwise

    def _note_reply(self, payload: bytes) -> None:
        self._unanswered = max(self._unanswered - 1, 0)
        if error := wire.decode(payload).get("error"):
            self._trouble = (f"The bridge refused: {error}", time.perf_counter())
        else:
            self._note(wire.decode_status(payload))

    def _note(self, status: wire.Status) -> None:
        if status.bridge != self.status.bridge:
            self._offset, self._unanswered = wire.Offset(), 0
            self._outbox.clear()
        elif status.time < self.status.time:
            return
        self.status, self._heard = status, time.perf_counter()
        self._offset.local(status.time, self._heard)


def _picture_of(content: dict[str, Any]) -> Array:
    try:
        return pictures.still(base64.b64decode(content["jpeg"]))
    except (KeyError, TypeError, ValueError) as error:
        raise EightcountError("a picture is malformed") from error


def _drain(socket: zmq.Socket) -> Iterator[list[bytes]]:
    for _ in range(_MOST_PER_POLL):
        try:
            yield socket.recv_multipart(zmq.NOBLOCK)
        except zmq.Again:
            return
