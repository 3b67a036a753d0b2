"""A video's pictures, upright and at their true times, however the phone stored them."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from time import sleep
from typing import Any

import av
import numpy as np
from av.error import FFmpegError, InvalidDataError  # pyright: ignore[reportMissingModuleSource]
from av.video.reformatter import VideoReformatter  # pyright: ignore[reportMissingModuleSource]

from ..core.errors import EightcountError
from ..core.files import check_readable
from ..core.motion import MAX_SECONDS
from .extra import Image

MOST_RATE = 30
"""Pictures a second that are read; the score looks at no more."""
_LONGEST_SIDE, _MOST_PIXELS = 1920, 8192 * 4352
_TOO_LONG = f"the video is longer than the limit of {MAX_SECONDS // 3600} hours"
_WAIT, _PATIENCE = 0.003, 3.0
# By its content a file could also be a playlist, which FFmpeg would follow to other files and hosts.
_OPENING = {"format_whitelist": "mov,matroska,avi,mpegts,mpeg,asf,ogg", "protocol_whitelist": "none"}
# A stream can change its size after the header has been checked. The decoder counts its own padding too.
_DECODING = {"max_pixels": str(_MOST_PIXELS + _MOST_PIXELS // 8)}
_TURNS = (None, Image.Transpose.ROTATE_90, Image.Transpose.ROTATE_180, Image.Transpose.ROTATE_270)


class Video:
    def __init__(self, container: Any, selfie: bool | None, live: bool = False) -> None:
        self.container, self.selfie = container, selfie
        """Whether it shows a mirror image; None until the first picture has said."""
        if not container.streams.video or container.streams.video[0].codec_context is None:
            raise EightcountError("the file holds no video that can be read")
        self._stream, self._live = container.streams.best("video"), live
        decoder = self._stream.codec_context
        # Decoding several frames at once is quicker, but holds each of them back.
        decoder.thread_type, decoder.options = "SLICE" if live else "AUTO", dict(_DECODING)
        self.start, self.duration = (
            (ticks or 0) / av.time_base for ticks in (container.start_time, container.duration)
        )
        if self.duration > MAX_SECONDS:
            raise EightcountError(_TOO_LONG)
        if decoder.width * decoder.height > _MOST_PIXELS:
            raise EightcountError("the video is larger than the limit of 8K")
        self.damaged = False
        self._converter, self._stored = VideoReformatter(), (0, 0)

    @property
    def shrinkage(self) -> float:
        """The file's pixels to one of a picture's."""
        return max(max(self._stored) / _LONGEST_SIDE, 1)

    def frames(self, most_rate: float = MOST_RATE) -> Iterator[tuple[float, Any]]:
        """Seconds from the start of the file, and a frame to give to `picture`."""
        last, zero, step = -np.inf, self.start, 1 / float(self._stream.guessed_rate or MOST_RATE)
        try:
            for index, frame in enumerate(self._decoded()):
                time = index * step if frame.time is None else frame.time - zero
                if time < last - 1 and frame.time is not None:
                    # A camcorder's files, joined end to end, each start the clock again.
                    zero, time = frame.time - last - step, last + step
                if time > MAX_SECONDS and not self._live:
                    raise EightcountError(_TOO_LONG)
                width, height = self._stored = self._stored if all(self._stored) else (frame.width, frame.height)
                if abs(frame.width * height / (frame.height * width) - 1) > 0.03:
                    self.damaged = True
                elif time - last > 0.8 / most_rate:
                    yield (last := time), frame
        except FFmpegError:
            self.damaged = True
        if last == -np.inf:
            raise EightcountError("none of its pictures can be read: they are damaged, or beyond the limit of 8K")

    def _decoded(self) -> Iterator[Any]:
        """A damaged picture is passed over, and a camera that has none ready is waited for."""
        waited = 0.0
        while waited < _PATIENCE:
            try:
                for packet in self.container.demux(self._stream):
                    waited = 0.0
                    try:
                        yield from packet.decode()
                    except InvalidDataError:
                        self.damaged = True
                return
            except BlockingIOError:
                sleep(_WAIT)
                waited += _WAIT

    def picture(self, frame: Any, longest: int = _LONGEST_SIDE) -> Image.Image:
        """The room as it really was: upright, and not in mirror image."""
        quarters, flipped = _orientation(frame)
        if self.selfie is None:
            self.selfie = flipped
        # A recorded call changes its size as it goes, so every picture is brought to that of the first.
        width, height = self._stored[0] * float(self._stream.sample_aspect_ratio or 1), self._stored[1]
        scale = min(longest / max(width, height), 1)
        size = max(round(width * scale), 1), max(round(height * scale), 1)
        try:
            plane: Any = self._converter.reformat(frame, *size, "rgb0", threads=1).planes[0]
        except FFmpegError as error:
            raise EightcountError("the video's colours are stored in a way that cannot be read") from error
        # Four bytes to a pixel is Pillow's own layout, so nothing is copied.
        picture = Image.frombuffer("RGBX", size, plane, "raw", "RGBX", plane.line_size, 1)
        if (turn := _TURNS[quarters]) is not None:
            picture = picture.transpose(turn)
        return picture.transpose(Image.Transpose.FLIP_LEFT_RIGHT) if flipped != self.selfie else picture


@contextmanager
def opened(path: Path, selfie: bool | None = None) -> Iterator[Video]:
    check_readable(path, None)
    with ExitStack() as stack:
        try:
            file = stack.enter_context(path.open("rb"))
            container = stack.enter_context(av.open(file, "r", options=_DECODING, container_options=_OPENING))
        except (FFmpegError, ValueError) as error:
            raise EightcountError("this is not a video, or it is damaged or cut off") from error
        yield Video(container, selfie)


def _orientation(frame: Any) -> tuple[int, bool]:
    """How a player shows the frame: after so many quarter turns anticlockwise, and then perhaps in mirror image."""
    stored = frame.side_data.get("DISPLAYMATRIX")
    if stored is None:
        return 0, False
    (a, b), (c, d) = np.frombuffer(stored, np.int32)[:9].reshape(3, 3)[:2, :2].astype(float)
    flipped = bool(a * d < b * c)
    return round(np.arctan2(-b, -a if flipped else a) / (np.pi / 2)) % 4, flipped
