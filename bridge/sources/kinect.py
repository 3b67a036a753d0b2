"""The Azure Kinect, live or from its own recordings."""

import contextlib
from pathlib import Path

import numpy as np

from ...core import wire
from ...core.errors import EightcountError, missing_extra
from ...core.files import check_readable
from ...core.formats.trackers import azure
from ..placement import View
from .base import Sighting
from .threaded import Threaded

try:
    from . import k4a
except ImportError as error:
    raise missing_extra("the Kinect needs pykinect-azure", "kinect", error) from error

# From the camera's X right, Y down and Z ahead.
_TO_ROOM = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])
_RETRY, _SILENCE = 0.5, 2.0


class Kinect(Threaded):
    name, jitter = "Azure Kinect", 0.01
    # The narrow field of view, unbinned.
    view = View(75, 0.5, 3.86)

    def __init__(self, recording: Path | None, sensor_library: str | None, tracker_library: str | None) -> None:
        super().__init__()
        if recording:
            check_readable(recording, None)
            # Tracking may be slower than the recording, which then waits for it.
            self.patience = np.inf
        k4a.load_libraries(sensor_library, tracker_library, recording is not None)
        self._recording = recording

    def _run(self) -> None:
        while not self._closing.is_set():
            try:
                with contextlib.ExitStack() as stack:
                    self._stream(stack)
            except EOFError:
                break
            except AttributeError as error:
                self._fault = self.failure = f"this is not the Kinect's library, or too old a one ({error})"
                break
            except EightcountError as error:
                self._fault = str(error)
                if self._recording:
                    self.failure = f"{self._recording}: {error}"
                    break
            self._closing.wait(_RETRY)
        self.ended = True

    def _stream(self, stack: contextlib.ExitStack) -> None:
        captures = k4a.Recording(stack, self._recording) if self._recording else k4a.Device(stack)
        offset, heard = wire.Offset(), None
        for bodies in k4a.track(captures, stack):
            now = self._clock()
            heard = now if bodies or heard is None else heard
            if self._closing.is_set():
                return
            if bodies is None:
                if now - heard > _SILENCE and not self._recording:
                    raise EightcountError("The Kinect sends no pictures")
                continue
            if self._recording and offset.seconds < np.inf:
                time = bodies.seconds + offset.seconds
                self._closing.wait(time - now)
            else:
                time = offset.local(bodies.seconds, now)
            self._fault = ""
            points = bodies.points @ _TO_ROOM / 1000
            found = {
                name: azure(np.zeros(1), points[i : i + 1], bodies.levels[i : i + 1])
                for i, name in enumerate(bodies.ids)
            }
            self._hand_over(Sighting(time, found, None if bodies.up is None else bodies.up @ _TO_ROOM))
