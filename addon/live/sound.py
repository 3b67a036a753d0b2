"""Music and clicks, kept to the bridge's clock."""

import contextlib
import io
from typing import Any

import aud
import numpy as np

from ...core import calibration
from ...core.errors import EightcountError
from ...core.routine import Routine
from ...core.vec import Array

RATE = 44100
# A playlist that passes for music would have FFmpeg open other files and addresses.
_SAFE = {"format_whitelist": "wav,w64,aiff,flac,mp3,ogg,aac,mov,matroska,asf,caf", "protocol_whitelist": "none"}
_LONGEST = 3600
_DRIFT = 0.12


def decode(music: bytes, speed: float, seconds: float) -> Array:
    """`(samples, 2)`: the first `seconds` of the music, at this speed and its own pitch."""
    import av
    import av.error
    import av.filter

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
                except av.error.BlockingIOError:
                    if wanted <= 0:
                        break
    except (av.error.FFmpegError, IndexError) as error:
        raise EightcountError("The music is not a sound file that can be played") from error
    return np.concatenate(parts).reshape(-1, 2)


def clicks(times: Array, accented: Array | bool = False) -> Array:
    """`(samples, 1)`, silent but for a click at each of these seconds."""
    t = np.arange(RATE // 20) / RATE
    out = np.zeros(round(RATE * times.max(initial=0)) + len(t), np.float32)
    for start, high in np.broadcast(np.rint(RATE * times).astype(int), accented):
        out[start : start + len(t)] = 0.6 * np.sin(2 * np.pi * (1560 if high else 1040) * t) * np.exp(-90 * t)
    return out[:, None]


class Voice:
    def __init__(self, samples: Array, device: Any) -> None:
        self._seconds, self._device, self._handle = len(samples) / RATE, device, None
        self._sound = aud.Sound.buffer(samples, RATE) if len(samples) else None

    def follow(self, seconds: float | None) -> None:
        """Be at this point of the sound; silent for None."""
        handle = self._handle
        if seconds is None or not 0 <= seconds < self._seconds - _DRIFT:
            # The very end is left to ring out.
            if handle and (seconds is None or seconds < 0):
                handle.stop()
                self._handle = None
        elif handle is None or handle.status != aud.STATUS_PLAYING:
            self._device.lock()
            self._handle = self._device.play(self._sound)
            _seek(self._handle, seconds)
            self._device.unlock()
        elif abs(handle.position - seconds) > _DRIFT:
            _seek(handle, seconds)


def _seek(handle: Any, seconds: float) -> None:
    # On a machine without sound, every handle is dead from the start.
    with contextlib.suppress(aud.error):
        handle.position = seconds


class Band:
    """The routine's music, or its counts if it has none; the count-in; and the calibration's clicks."""

    def __init__(self, routine: Routine, speed: float) -> None:
        self.speed, self._routine, device = speed, routine, aud.Device()
        seconds = routine.motion.duration + 1
        self._music = Voice(decode(routine.music, speed, seconds), device) if routine.music else None
        first, last = ((edge - routine.first_count) / routine.beat for edge in (-routine.count_in, seconds - 1))
        counts = np.arange(np.ceil(first - 1e-6), last)
        times = (routine.first_count + counts * routine.beat + routine.count_in).clip(0) / speed
        self._counts = Voice(clicks(times[times < _LONGEST], counts[times < _LONGEST] % 8 == 0), device)
        self._claps = Voice(clicks(calibration.HEARD), device)

    def follow(self, state: str, position: float, start: float, delay: float) -> None:
        """It plays early by the speakers' `delay`, so that it is heard on time."""
        routine, playing, ahead = self._routine, state == "playing", position / self.speed + delay
        counting = ahead * self.speed < start - 0.05 or (routine.tempo is not None and self._music is None)
        self._counts.follow(ahead + routine.count_in / self.speed if playing and counting else None)
        self._claps.follow(position if state == "calibrating" else None)
        if self._music:
            self._music.follow(ahead if playing else None)

    def hush(self) -> None:
        self.follow("", 0, 0, 0)
