"""The bridge's sockets, and the loop that serves them."""

import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

import zmq
from zmq.auth.thread import ThreadAuthenticator

from ..core import wire
from ..core.errors import EightcountError, naming
from ..core.names import LOOPBACK
from .requests import carry_out
from .session import Session
from .sources.base import bind

_STATUS_EVERY = 0.1


class Server:
    """Publishes on `port` and takes requests on the next. Beyond loopback it serves only the holder of the key."""

    def __init__(self, port: int, host: str = LOOPBACK, key: Path | None = None) -> None:
        if not 1 <= port <= 65534:
            raise EightcountError(f"port {port} is not between 1 and 65534")
        if host != LOOPBACK and key is None:
            raise EightcountError("a bridge that listens beyond this machine needs --key FILE")
        keys = key and _keys(key)
        self.context, self._guard, self._relays_model = zmq.Context(), None, False
        # Not REP, which after one message without an envelope sends the next reply to the wrong client.
        self._stream, self._requests = self.context.socket(zmq.PUB), self.context.socket(zmq.ROUTER)
        self._stream.setsockopt(zmq.MAXMSGSIZE, 4096)
        self._requests.setsockopt(zmq.MAXMSGSIZE, wire.MAX_ROUTINE_BYTES)
        self._requests.setsockopt(zmq.RCVHWM, 4)
        if keys:
            self._guard = ThreadAuthenticator(self.context)
            self._guard.start()
            self._guard.configure_curve_callback("bridge", _Only(keys["client_public"]))
            for socket in (self._stream, self._requests):
                socket.curve_server, socket.curve_secretkey, socket.zap_domain = True, keys["bridge_secret"], b"bridge"
        try:
            bind(self._stream, port, host)
            bind(self._requests, port + 1, host)
        except EightcountError:
            self.close()
            raise

    def close(self) -> None:
        if self._guard:
            self._guard.stop()
        self.context.destroy(linger=300)

    def publish(self, topic: bytes, payload: bytes) -> None:
        self._relays_model |= topic == wire.MODEL
        self._stream.send_multipart([topic, payload])

    def publish_reading(self, payload: bytes) -> None:
        """Our recogniser's, which gives way to that of a program that publishes its own."""
        if not self._relays_model:
            self._stream.send_multipart([wire.MODEL, payload])

    def serve(self, session: Session, stopped: Callable[[], bool]) -> wire.Status:
        """Until the session ends or is stopped. Returns the closing status."""
        poller, origin = zmq.Poller(), time.perf_counter()
        now = next_status = quiet_until = 0.0
        said = request = ""
        for waitable in filter(None, (self._requests, session.source.waitable)):
            poller.register(waitable, zmq.POLLIN)

        def clock() -> float:
            return time.perf_counter() - origin

        session.source.start(clock)
        try:
            while not (session.ended or request == "stop" or stopped()):
                session.step(now)
                if now >= next_status:
                    status, next_status = session.status(clock()), now + _STATUS_EVERY
                    self.publish(wire.STATUS, wire.encode(status.to_json()))
                    if status.fault != said and now >= quiet_until:
                        said, quiet_until = status.fault, now + 2
                        print(said, end="\n" * bool(said), file=sys.stderr, flush=True)
                wait = min(next_status, session.source.due()) - clock()
                if self._requests in dict(poller.poll(max(int(1000 * wait), 0))):
                    request, next_status = self._answer(session, clock()), 0.0
                elif 0 < wait < 1e-3:
                    time.sleep(wait)
                now = clock()
        finally:
            session.close()
        status = session.status(clock())
        self.publish(wire.END, wire.encode(status.to_json()))
        return status

    def _answer(self, session: Session, now: float) -> str:
        parts = self._requests.recv_multipart()
        start = parts.index(b"") + 1 if b"" in parts[:-1] else 1
        try:
            request, reply = carry_out(session, parts[start:], now), session.status(now).to_json()
        except EightcountError as error:
            request, reply = "", {"error": str(error)}
        self._requests.send_multipart([*parts[:start], wire.encode(reply)])
        return request


class _Only:
    def __init__(self, key: bytes) -> None:
        self._key = key

    def callback(self, domain: str, key: bytes) -> bool:
        return key == self._key


def _keys(path: Path) -> dict[str, bytes]:
    if not path.exists():
        keys = [key.decode() for _ in range(2) for key in zmq.curve_keypair()]
        with naming(path), os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
            json.dump(dict(zip(wire.KEYS, keys)), file, indent=1)
        print(f"Wrote {path}; copy it to the machine that runs Blender, and to no other", file=sys.stderr)
    return wire.read_keys(path)
