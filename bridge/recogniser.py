"""The child that `Recognition` starts: a routine and then frames come in, and `model` messages go out."""

import contextlib
import os
import sys
from dataclasses import asdict
from typing import IO

import numpy as np

from ..core import wire
from ..core.formats import routine_file
from ..core.motion import Motion
from .recognition import FRAME, receive, send

_PATIENCE = 5
"""Requests without a frame, after which nobody is dancing."""


def serve(requests: IO[bytes], replies: IO[bytes], mirrored: bool) -> None:
    from ..models.following import Follower, Reading

    send(replies, b"")
    follower = Follower(routine_file.unpacked(receive(requests)), mirrored)
    send(replies, b"")
    reading, silence = Reading(None, None, 0.0, 1.0, 0.0), 0
    while True:
        frames = np.frombuffer(receive(requests), FRAME)[:, None]
        for frame in frames:
            follower.see(Motion(frame["time"], frame["positions"], frame["confidence"]))
        silence = 0 if len(frames) else silence + 1
        if len(frames):
            reading = follower.read()
        elif silence >= _PATIENCE:
            reading = Reading(None, None, reading.position, 1.0, 0.0)
        content = {
            name: round(value, 3) if isinstance(value, float) else value for name, value in asdict(reading).items()
        }
        send(replies, wire.encode(content))


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(10)
    with contextlib.suppress(EOFError, BrokenPipeError):
        serve(sys.stdin.buffer, sys.stdout.buffer, "--mirrored" in sys.argv)
