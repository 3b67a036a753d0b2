"""Music and clicks, as samples."""

import io
import wave
from pathlib import Path

import numpy as np

from ...core.errors import EightcountError
from ...core.vec import Array

RATE = 44100
# A playlist that passes for music would have FFmpeg open other files and addresses.
_SAFE = {"format_whitelist": "wav,w64,aiff,flac,mp3,ogg,aac,mov,matroska,asf,caf", "protocol_whitelist": "none"}
_LONGEST = 3600


def decode(music: bytes, speed: float, seconds: float) -> Array:
    """`(samples, 2)`: the first `seconds` of the music, at this speed and its own pitch."""
    import av
    import av.filter
    from av.error import FFmpegError  # pyright: ignore[reportMissingModuleSource]

    parts: list[Array] = [np.zeros(0, np.float32)]
    wanted = 2 * round(RATE * min(seconds / speed, _LONGEST))
    # One pass of the filter can do no less than halve the speed.
    passes = int(np.ceil(abs(np.log2(speed))))
    try:
        with av.open(io.BytesIO(music), "r", options=_SAFE) as container:
            graph, stream = av.filter.Graph(), container.streams.audio[0]
            graph.link_nodes(
                graph.add_abuffer(template=stream),
                *(graph.add("atempo", f"{speed ** (1 / passes)}") for _ in range(passes)),
                graph.add("aformat", f"sample_fmts=flt:sample_rates={RATE}:channel_layouts=stereo"),
                graph.add("abuffersink"),
            ).configure()
            for frame in container.decode(stream):
                graph.push(frame)
                try:
                    while True:
                        parts.append(graph.pull().to_ndarray().ravel())
                        wanted -= len(parts[-1])
                except BlockingIOError:
                    if wanted <= 0:
                        break
    except (FFmpegError, IndexError) as error:
        raise EightcountError("The music is not a sound file that can be played") from error
    return np.concatenate(parts).reshape(-1, 2)


def clicks(times: Array, accented: Array | bool = False) -> Array:
    """`(samples, 1)`, silent but for a click at each of these seconds."""
    t = np.arange(RATE // 20) / RATE
    out = np.zeros(round(RATE * min(times.max(initial=0), _LONGEST)) + len(t), np.float32)
    for start, high in np.broadcast(np.rint(RATE * times).astype(int), accented):
        if 0 <= start <= len(out) - len(t):
            out[start : start + len(t)] = 0.6 * np.sin(2 * np.pi * (1560 if high else 1040) * t) * np.exp(-90 * t)
    return out[:, None]


def write(samples: Array, path: Path) -> None:
    """As a WAV file."""
    with wave.open(str(path), "wb") as file:
        file.setparams((samples.shape[1], 2, RATE, 0, "NONE", ""))
        file.writeframes((32767 * samples.clip(-1, 1)).astype("<i2").tobytes())
