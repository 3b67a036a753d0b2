"""Music and clicks, as samples."""

import io
import wave
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

import numpy as np

from ..vec import Array
from . import SOUNDS, opened

RATE = 44100
_LONGEST = 3600


def blocks(music: bytes, speed: float = 1.0, start: float = 0.0) -> Iterator[Array]:
    """`(samples, 2)` at a time, from this many seconds into the music, at this speed and its own pitch."""
    import av.filter

    for wait in range(round(-start / speed * RATE), 0, -RATE):
        yield np.zeros((min(wait, RATE), 2), np.float32)
    # One pass of the filter can do no less than halve the speed.
    passes = int(np.ceil(abs(np.log2(speed))))
    with opened(music, SOUNDS, "The music is not a sound file that can be played") as container:
        graph, stream = av.filter.Graph(), container.streams.audio[0]
        graph.link_nodes(
            graph.add_abuffer(template=stream),
            graph.add("aformat", f"sample_fmts=flt:sample_rates={RATE}:channel_layouts=stereo"),
            graph.add("atrim", f"start_sample={round(max(start, 0) * RATE)}"),
            *(graph.add("atempo", f"{speed ** (1 / passes)}") for _ in range(passes)),
            graph.add("abuffersink"),
        ).configure()
        for frame in chain(container.decode(stream), [None]):
            graph.push(frame)
            with suppress(BlockingIOError, EOFError):
                while True:
                    yield graph.pull().to_ndarray().reshape(-1, 2)


def decode(music: bytes, speed: float, seconds: float, start: float = 0.0) -> Array:
    """`(samples, 2)`: `blocks`, for up to so many seconds of the music."""
    parts, wanted = [np.zeros((0, 2), np.float32)], round(RATE * min(seconds / speed, _LONGEST))
    for block in blocks(music, speed, start):
        parts.append(block[:wanted])
        if (wanted := wanted - len(block)) <= 0:
            break
    return np.concatenate(parts)


def clicks(times: Array, accented: Array | bool = False) -> Array:
    """`(samples, 1)`, silent but for a click at each of these seconds."""
    t = np.arange(RATE // 20) / RATE
    out = np.zeros(round(RATE * min(times.max(initial=0), _LONGEST)) + len(t), np.float32)
    for start, high in np.broadcast(np.rint(RATE * times).astype(int), accented):
        if 0 <= start <= len(out) - len(t):
            out[start : start + len(t)] = 0.6 * np.sin(2 * np.pi * (1560 if high else 1040) * t) * np.exp(-90 * t)
    return out[:, None]


def wav(samples: Array, rate: int = RATE) -> bytes:
    with wave.open(content := io.BytesIO(), "wb") as file:
        file.setparams((samples.shape[1], 2, rate, 0, "NONE", ""))
        file.writeframes((32767 * samples.clip(-1, 1)).astype("<i2").tobytes())
    return content.getvalue()
