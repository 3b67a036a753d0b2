"""Sound and pictures, through PyAV, which is imported only when one is opened."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..errors import EightcountError

SOUNDS = "wav,w64,aiff,flac,mp3,ogg,aac,mov,matroska,asf,caf,avi"
VIDEOS = "mov,matroska,avi,ogg,asf"
STILLS = "png_pipe,jpeg_pipe,webp_pipe"


@contextmanager
def opened(content: bytes, formats: str, complaint: str) -> Iterator[Any]:
    """Only as one of these formats: a playlist that passes for media would have FFmpeg open files and addresses."""
    import av
    from av.error import FFmpegError  # pyright: ignore[reportMissingModuleSource]

    options = {"format_whitelist": formats, "protocol_whitelist": "none", "max_pixels": str(1 << 27)}
    try:
        with av.open(io.BytesIO(content), "r", options=options) as container:
            yield container
    except (FFmpegError, IndexError, StopIteration) as error:
        raise EightcountError(complaint) from error
