"""Writing H.264 and AAC in an MP4 that phones and browsers play."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain, repeat
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import EightcountError
from ..files import replacing
from ..vec import Array
from . import sound

_BT709 = 1
_FADE = 1.5
_X264 = {"crf": "20", "preset": "superfast"}


@contextmanager
def encoding(
    path: Path, size: tuple[int, int], rate: int, music: bytes, speed: float, start: float, seconds: float
) -> Iterator[Callable[[Array], None]]:
    """Yields a function that takes each `(height, width, 4)` picture. The music fades out after so many seconds."""
    import av
    from av.error import FFmpegError  # pyright: ignore[reportMissingModuleSource]

    try:
        with replacing(path) as draft, av.open(str(draft), "w", "mp4", options={"movflags": "+faststart"}) as container:
            video = container.add_stream("libx264", rate, options=_X264)
            codec = video.codec_context
            codec.width, codec.height, codec.pix_fmt = *size, "yuv420p"
            codec.colorspace = codec.color_primaries = codec.color_trc = _BT709
            codec.thread_type = "FRAME"
            audio: Any = music and container.add_stream("aac", sound.RATE, options={"b": "160k", "aac_coder": "fast"})
            blocks = chain(sound.blocks(music, speed, start), repeat(np.zeros((1024, 2), np.float32)))
            converter = av.video.reformatter.VideoReformatter()  # pyright: ignore[reportAttributeAccessIssue]
            frames, samples, last = 0, 0, (None, None)

            def add(pixels: Array) -> None:
                nonlocal frames, samples, last
                if pixels is not last[0]:
                    picture = av.VideoFrame.from_numpy_buffer(pixels, "rgba")
                    last = pixels, converter.reformat(picture, format="yuv420p", dst_colorspace="ITU709")
                still: Any = last[1]
                still.pts, frames = frames, frames + 1
                container.mux(video.encode(still))
                while audio and samples * rate < frames * sound.RATE:
                    block = next(blocks)
                    left = 1 + (seconds - (samples + np.arange(len(block))) / sound.RATE) / _FADE
                    planes = np.ascontiguousarray(block.T * left.clip(0, 1), np.float32)
                    heard = av.AudioFrame.from_ndarray(planes, "fltp", "stereo")
                    heard.sample_rate, heard.pts, samples = sound.RATE, samples, samples + len(block)
                    container.mux(audio.encode(heard))

            yield add
            for stream in container.streams:
                container.mux(stream.encode())  # pyright: ignore[reportAttributeAccessIssue]
    except FFmpegError as error:
        raise EightcountError(f"{path}: the video cannot be written ({error})") from error
