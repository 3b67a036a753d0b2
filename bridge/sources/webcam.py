"""A webcam; or, as a simulated one, a video played in real time. Pictures are held in memory only."""

import base64
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from ...core import skeleton as sk
from ...core import wire
from ...core.conventions import Options
from ...core.errors import EightcountError, naming
from ...core.formats import VIDEO_SUFFIXES
from ...core.motion import SEEN
from ...core.vec import Z
from ...vision import devices, drawing, video
from ...vision.blazepose import PoseModel
from ...vision.keypoints import Sightings
from ...vision.live import LiveBody
from ...vision.monocular import USUAL_LENS, Optics
from ...vision.people import Crowd
from ..placement import HALF_A_BODY, NOBODY, View
from ..transport import Stretch
from .base import Sighting
from .threaded import Threaded

PICTURE = b"picture"
_PICTURE_SIDE, _PICTURE_EVERY = 480, 0.09
_RETRY, _LASTING = 1.0, 2.0
_DARK = "The camera's picture is black: open its cover, or turn on a light"
_LOST = "The camera sends no pictures: it may have been unplugged"


class Webcam(Threaded):
    name, jitter, patience = "Webcam", 0.015, 0.6

    def __init__(
        self, wanted: str, options: Options, show: Callable[[bytes, bytes], object] | None, waits: bool
    ) -> None:
        """`show` publishes pictures. One that `waits` has a client, and keeps trying for a camera."""
        self._wanted, self._options, self._show, self._waits = wanted, options, show, waits
        self._file = Path(wanted) if Path(wanted).suffix.lower() in VIDEO_SUFFIXES else None
        self._stack = ExitStack()
        self._first = self._open() if self._file or not waits else None
        # One core is left for Blender.
        self._model = PoseModel(spare=1)
        super().__init__()
        self.view = View(options.lens or USUAL_LENS, 2.4, 7.0, (2.0, 5.0))
        self.name = f"a simulated webcam playing {self._file.name}" if self._file else self.name
        self._pictures: deque[bytes] = deque(maxlen=1)
        self._playing = self._dancing = False
        self._trouble, self._fine_at = "", 0.0

    def read(self, now: float, playback: Stretch) -> Iterator[Sighting]:
        self._playing, self._dancing = playback.playing, playback.run is not None
        # A socket belongs to one thread, so the picture is sent from here.
        if self._pictures and (picture := self._pictures.pop()) and self._show and not playback.playing:
            self._show(PICTURE, picture)
        return super().read(now, playback)

    def fault(self, now: float) -> str:
        # A client has the guidance, which says the same, except that during a dance it is silent about half a body.
        told = self._waits and (self._trouble == NOBODY or (self._trouble == HALF_A_BODY and not self._playing))
        return self._fault or (self._trouble if now - self._fine_at > _LASTING and not told else "")

    def close(self) -> None:
        super().close()
        if self._first:
            self._stack.close()

    def _open(self) -> video.Video:
        if self._file is None:
            return self._stack.enter_context(devices.webcam(self._wanted))
        with naming(self._file):
            return self._stack.enter_context(video.opened(self._file, self._options.selfie))

    def _run(self) -> None:
        try:
            while not self._closing.is_set():
                try:
                    with self._stack:
                        camera, self._first = self._first or self._open(), None
                        self._watch(camera)
                    self._fault = "" if self._file or self._closing.is_set() else _LOST
                except EightcountError as error:
                    self._fault = str(error)
                if self._file:
                    self.failure = self._fault and f"{self._file}: {self._fault}"
                    break
                self._closing.wait(_RETRY)
        finally:
            self.ended = True

    def _watch(self, camera: video.Video) -> None:
        crowd, shown, body, number = Crowd(self._model), -np.inf, None, 0
        for time, frame in self._latest(camera):
            picture = camera.picture(frame, 1280)
            learner = crowd.learner if crowd.see(time, picture, self._dancing) else None
            pose = learner.pose if learner and learner.seen_at == time else None
            found = {}
            if learner and pose:
                if body is None or (learner.number != number and not self._dancing):
                    body = LiveBody(Optics.of(picture.size, self._options.lens))
                seen = Sightings(np.array([time]), pose.pixels[None], pose.trust[None], pose.clarity[None])
                found[number := learner.number] = body.see(seen, self._dancing)
            whole = pose and (pose.trust[sk.KNEES] >= SEEN).any()
            self._trouble = "" if whole else HALF_A_BODY if pose else _DARK if crowd.movement.dark else NOBODY
            self._fault, self._fine_at = "", time if whole else self._fine_at
            if self._show and not self._playing and time - shown > _PICTURE_EVERY:
                shown, drawn = (
                    time,
                    drawing.with_skeleton(picture, pose and pose.pixels, pose and pose.trust, _PICTURE_SIDE),
                )
                jpeg = base64.b64encode(drawing.as_in_a_mirror(drawn)).decode()
                self._pictures.append(wire.encode({"width": drawn.width, "height": drawn.height, "jpeg": jpeg}))
            self._hand_over(Sighting(time, found, Z, body and body.camera_height))

    def _latest(self, camera: video.Video) -> Iterator[tuple[float, Any]]:
        """Frames on the bridge's clock. Those that come while another is being read are dropped, so none is stale."""
        newest: deque[tuple[float, Any]] = deque(maxlen=1)
        arrived, over, problems = threading.Event(), threading.Event(), []

        def capture() -> None:
            offset = wire.Offset()
            try:
                for stamp, frame in camera.frames():
                    if self._file and offset.seconds < np.inf:
                        over.wait((time := stamp + offset.seconds) - self._clock())
                    else:
                        time = offset.local(stamp, self._clock())
                    if over.is_set():
                        break
                    newest.append((time, frame))
                    arrived.set()
            except EightcountError as error:
                problems.append(error)
            finally:
                over.set()
                arrived.set()

        (thread := threading.Thread(target=capture, daemon=True)).start()
        try:
            while (newest or not over.is_set()) and not self._closing.is_set():
                arrived.wait(0.2)
                arrived.clear()
                if newest:
                    yield newest.pop()
        finally:
            over.set()
            thread.join()
        if problems and self._file:
            raise problems[0]
