"""Naming the move that is being danced, in a child process, so that it can never hold up a frame."""

import contextlib
import os
import struct
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable
from subprocess import DEVNULL, PIPE
from typing import IO

import numpy as np

from ..core import skeleton as sk
from ..core.errors import EightcountError
from ..core.formats import routine_file
from ..core.motion import Motion
from ..core.routine import Routine

EVERY = 0.1
FRAME = np.dtype([("time", "f8"), ("positions", "f4", (len(sk.JOINTS), 3)), ("confidence", "f4", (len(sk.JOINTS),))])
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
_WINDOWS_FLAGS = getattr(subprocess, "CREATE_NO_WINDOW", 0) | getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0)
_LENGTH = struct.Struct("<Q")


def send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(_LENGTH.pack(len(message)) + message)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes:
    if len(length := pipe.read(_LENGTH.size)) < _LENGTH.size:
        raise EOFError
    return pipe.read(*_LENGTH.unpack(length))


class Recognition:
    """For one routine. Where the child cannot run, as without the models package, it says nothing."""

    def __init__(self, publish: Callable[[bytes], object], routine: Routine, mirrored: bool) -> None:
        self._publish, self._due, self._closed = publish, 0.0, False
        # While the child is busy the oldest frames are dropped: it needs only the last second.
        self._frames: deque[Motion] = deque(maxlen=256)
        self._readings: deque[bytes] = deque()
        self._asked = threading.Event()
        self._child: subprocess.Popen[bytes] | None = None
        threading.Thread(target=self._converse, args=(routine, mirrored), daemon=True).start()

    def see(self, frame: Motion) -> None:
        self._frames.append(frame)

    def step(self, now: float) -> None:
        while self._readings:
            self._publish(self._readings.popleft())
        if now >= self._due:
            self._due = max(self._due + EVERY, now + EVERY / 2)
            self._asked.set()

    def close(self) -> None:
        self._closed = True
        self._asked.set()
        if self._child:
            self._child.kill()

    def _converse(self, routine: Routine, mirrored: bool) -> None:
        """Every wait for the child is on this thread."""
        command = [sys.executable, "-B", "-P", "-m", f"{__package__}.recogniser", *["--mirrored"] * mirrored]
        environment = os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        with (
            contextlib.suppress(OSError, EOFError, EightcountError),
            subprocess.Popen(
                command, env=environment, creationflags=_WINDOWS_FLAGS, stdin=PIPE, stdout=PIPE, stderr=DEVNULL
            ) as child,
        ):
            assert child.stdin and child.stdout
            self._child = child
            # It says when it has started, and when it has studied the routine.
            receive(child.stdout)
            if self._closed:
                return
            send(child.stdin, routine_file.packed(routine.bare()))
            receive(child.stdout)
            while self._asked.wait() and not self._closed:
                self._asked.clear()
                frames = [self._frames.popleft() for _ in range(len(self._frames))]
                rows = [(frame.times[0], frame.positions[0], frame.confidence[0]) for frame in frames]
                send(child.stdin, np.array(rows, FRAME).tobytes())
                self._readings.append(receive(child.stdout))
