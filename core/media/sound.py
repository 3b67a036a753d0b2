"""Music and clicks, as samples."""

import io
import wave
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from typing import BinaryIO

import numpy as np

from ..motion import MAX_SECONDS
from ..vec import Array
from . import SOUNDS, opened

RATE = 44100


def blocks(music: bytes, speed: float = 1.0, start: float = 0.0) -> Iterator[Array]:
    """`(samples, 2)` at a time, from this many seconds into the music, at this speed and its own pitch."""
    import av.filter

    yield from silence(round(-start / speed * RATE))
    # One pass of the filter can do no less than halve the speed.
    passes = int(np.ceil(abs(np.log2(speed))))
    with opened(music, SOUNDS, "The music is not a sound file that can be played") as container:
        graph, stream = av.filter.Graph(), container.streams.audio[0]
        graph.link_nodes(
            graph.add_abuffer(template=stream),
            graph.add("aformat", f"sample_fmts=flt:sample_rates={RATE}:channel_layouts=stereo"),
            graph.add("atrim", f"start_sample={round(max(start, 0) * RATE)}"),
            *(graph.add("atempo", f"{speed ** (1 / passes)}") for _ in range(passes)),
            graph.add("asetnsamples", "n=16384:p=0"),
            graph.add("abuffersink"),
        ).configure()
        for frame in chain(container.decode(stream), [None]):
            graph.push(frame)
            with suppress(BlockingIOError, EOFError):
                while True:
                    yield graph.pull().to_ndarray().reshape(-1, 2)


def passage(music: bytes, speed: float, seconds: float, start: float = 0.0) -> Iterator[Array]:
    """`blocks`, for up to so many seconds of the music."""
    wanted = round(RATE * min(seconds / speed, MAX_SECONDS))
    for block in blocks(music, speed, start):
        yield block[:wanted]
        if (wanted := wanted - len(block)) <= 0:
            return


def decode(music: bytes, speed: float, seconds: float, start: float = 0.0) -> Array:
    """`(samples, 2)`: a `passage` that is short enough to hold."""
    return np.concatenate([np.zeros((0, 2), np.float32), *passage(music, speed, seconds, start)])


def check(music: bytes) -> None:
    decode(music, 1, 0.1)


def silence(samples: int) -> Iterator[Array]:
    for left in range(samples, 0, -RATE):
        yield np.zeros((min(left, RATE), 2), np.float32)


def clicks(times: Array, accented: Array | bool = False) -> Iterator[Array]:
    """`(samples, 2)` at a time: silent but for a click at each of these rising seconds."""
    t, done = np.tile(np.arange(RATE // 20)[:, None] / RATE, 2), 0
    tones = [0.6 * np.sin(2 * np.pi * pitch * t) * np.exp(-90 * t) for pitch in (1040, 1560)]
    for start, high in np.broadcast(np.rint(RATE * times).astype(int), accented):
        if done <= start <= RATE * MAX_SECONDS:
            yield from silence(start - done)
            yield tones[int(high)]
            done = start + len(t)
    yield from silence(len(t))


def write_wav(file: BinaryIO, blocks: Iterable[Array], rate: int = RATE, channels: int = 2) -> None:
    with wave.open(file, "wb") as out:
        out.setparams((channels, 2, rate, 0, "NONE", ""))
        for block in blocks:
            out.writeframesraw((32767 * block.clip(-1, 1)).astype("<i2").tobytes())


def wav(blocks: Iterable[Array], rate: int = RATE, channels: int = 2) -> bytes:
    write_wav(content := io.BytesIO(), blocks, rate, channels)
    return content.getvalue()
