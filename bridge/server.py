"""Publishing a source's frames in real time, and answering requests meanwhile."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
import zmq

from ..core import wire
from ..core.errors import EightcountError
from ..core.scoring import LiveScorer
from .sources import Source

_LONGEST_WAIT = 0.1


class Server:
    """Publishes on `port` and takes requests on the next, on loopback only."""

    def __init__(self, port: int, scorer: LiveScorer | None, abandoned: Callable[[], bool] = lambda: False) -> None:
        if not 1 <= port <= 65534:
            raise EightcountError(f"port {port} is not between 1 and 65534")
        self._scorer, self._abandoned = scorer, abandoned
        self._frames, self._time, self._stopping = 0, 0.0, False
        self._context = zmq.Context()
        self._context.setsockopt(zmq.MAXMSGSIZE, wire.MAX_MESSAGE_BYTES)
        self._stream, self._requests = self._context.socket(zmq.PUB), self._context.socket(zmq.REP)
        for socket, number in ((self._stream, port), (self._requests, port + 1)):
            try:
                socket.bind(wire.address(number))
            except zmq.ZMQError as error:
                self.close()
                raise EightcountError(
                    f"port {number} cannot be used ({zmq.strerror(error.errno or 0)}); choose another with --port"
                ) from error

    def close(self) -> None:
        self._context.destroy(linger=300)

    def status(self) -> dict[str, Any]:
        total = None if self._scorer is None else wire.number(self._scorer.total, 1)
        return {"frames": self._frames, "time": round(self._time, 3), "total": total}

    def play(self, source: Source) -> None:
        """Until the source ends or a client asks to stop."""
        start = time.monotonic()
        for body in source:
            self._time = float(body.times[0])
            if not self._wait(start + self._time):
                break
            frame = wire.Frame(body)
            if self._scorer is not None:
                instant = self._scorer.add(self._time, body.positions[0], body.confidence[0])
                turn = self._scorer.turn
                frame = wire.Frame(
                    body, instant, np.degrees(np.arctan2(turn[1, 0] - turn[0, 1], turn[0, 0] + turn[1, 1]))
                )
            self._stream.send_multipart([wire.FRAME, wire.encode_frame(frame)])
            self._frames += 1
        self._stream.send_multipart([wire.END, wire.encode(self.status())])

    def _wait(self, until: float) -> bool:
        """Answer requests until this time. False if the stream is to stop."""
        while not (self._stopping or self._abandoned()):
            left = min(until - time.monotonic(), _LONGEST_WAIT)
            if self._requests.poll(max(int(1000 * left), 0)):
                self._requests.send(wire.encode(self._answer(self._requests.recv_multipart())))
            elif 0 < left < 1e-3:
                time.sleep(left)
            if left < 1e-3:
                return True
        return False

    def _answer(self, parts: list[bytes]) -> dict[str, Any]:
        try:
            request = wire.decode(parts[-1]).get("request")
        except EightcountError as error:
            return {"error": str(error)}
        if request not in ("status", "stop"):
            return {"error": "the request must be status or stop"}
        self._stopping |= request == "stop"
        return self.status()
