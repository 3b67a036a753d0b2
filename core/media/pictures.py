"""Stills and videos as `(height, width, 4)` bytes, top row first and the right way up."""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import numpy as np

from ..errors import EightcountError
from ..vec import Array
from . import STILLS, VIDEOS, opened

_NOT_A_STILL = "A picture must be a PNG, JPEG or WebP file of up to 134 million pixels"
_NOT_A_VIDEO = "The video is not one that can be played"
_SEEK_BEYOND = 1.0


def still(content: bytes, longest: int = 1400) -> Array:
    with opened(content, STILLS, _NOT_A_STILL) as container:
        return _pixels(next(container.decode(video=0)), longest)


def pixels(content: bytes) -> int:
    with opened(content, STILLS, _NOT_A_STILL) as container:
        picture = container.streams.video[0].codec_context
        if not picture.width:
            raise EightcountError(_NOT_A_STILL)
        return picture.width * picture.height


class Player:
    """Gives the frame that is on show at any time. Going forward is quickest."""

    def __init__(self, content: bytes, longest: int = 960) -> None:
        with opened(content, VIDEOS, _NOT_A_VIDEO) as container:
            first = next(container.decode(video=0))
            self._origin, self.has_sound = first.time or 0.0, bool(container.streams.audio)
            self.duration = min((container.duration or 0) / 1e6, 3600)
        self._longest, self._files = longest, ExitStack()
        self._container = self._files.enter_context(opened(content, VIDEOS, _NOT_A_VIDEO))
        self._frames: Iterator[Any] = iter(())
        self._shown, self._next = (first, _pixels(first, longest)), None
        self._time = np.inf

    def at(self, seconds: float) -> Array:
        """The same array for as long as it is the same frame."""
        from av.error import FFmpegError  # pyright: ignore[reportMissingModuleSource]

        frame, time = self._shown[0], self._origin + seconds + 1e-3
        try:
            if not 0 <= time - self._time < _SEEK_BEYOND:
                self._container.seek(max(round(time * 1e6), 0))
                self._frames = self._container.decode(video=0)
                frame = self._next = next(self._frames, frame)
            while self._next is not None and (self._next.time or 0) <= time:
                frame, self._next = self._next, next(self._frames, None)
        except FFmpegError:
            # As in any player, a damaged stretch holds the last good picture.
            self._next = None
        self._time = time
        if frame is not self._shown[0]:
            self._shown = frame, _pixels(frame, self._longest)
        return self._shown[1]

    def close(self) -> None:
        self._files.close()


def _pixels(frame: Any, longest: int) -> Array:
    scale = min(longest / max(frame.width, frame.height), 1)
    width, height = (max(round(scale * side), 1) for side in (frame.width, frame.height))
    pixels = frame.reformat(width, height, "rgba", interpolation="AREA").to_ndarray()
    return np.rot90(pixels, round(frame.rotation / 90))
