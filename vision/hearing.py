"""Where one sound is heard in another: a routine's music in a video, or one camera's sound in the next one's."""

import io
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.error import FFmpegError  # pyright: ignore[reportMissingModuleSource]
from numpy.lib.stride_tricks import sliding_window_view

from ..core import series
from ..core.errors import EightcountError
from ..core.media import SOUNDS
from ..core.media import opened as opened_sound
from ..core.motion import MAX_SECONDS
from ..core.routine import Routine
from ..core.steps import Steps
from ..core.vec import Array
from .video import opened

RATE = 100
"""Steps a second at which sounds are compared."""
_SAMPLES, _WINDOW = 8000, 512
# A phone's speaker gives nothing below these bands, which are about a semitone wide at the top.
_BANDS = np.unique(np.geomspace(150, 3600, 57) * _WINDOW // _SAMPLES).astype(int)
_LEAST_OVERLAP = 5.0
"""Seconds, unless one of the sounds is hardly that long."""
_LEAST_LIKENESS, _LEAST_CLARITY = 0.08, 9.0
"""The correlation of a match, and how far that is beyond chance, in standard deviations."""


def routine_starts(path: Path, routine: Routine) -> Steps[Array]:
    """The seconds into the video at which the routine may start, the likeliest first; none if it is not heard."""
    heard = yield from video_onsets(path)
    with suppress(EightcountError), opened_sound(routine.music, SOUNDS, "") as container:
        music = np.concatenate(list(onsets(_samples(container, None))))
        starts = matches(heard, music) + routine.music_start
        return starts[(starts < len(heard) / RATE) & (starts > -routine.motion.duration)]
    return np.zeros(0)


def soundtrack(path: Path) -> tuple[bytes, float]:
    """A video's sound as a file of its own, without any picture, and the seconds into the video at which it begins."""
    with suppress(FFmpegError, ValueError), opened(path) as video:
        for source in _tracks(video.container)[:1]:
            late = None
            with av.open(content := io.BytesIO(), "w", "matroska") as copy:
                stream = copy.add_stream_from_template(source)
                for packet in video.container.demux(source):
                    if packet.pts is not None:
                        late = float(packet.pts * packet.time_base) - video.start if late is None else late
                        packet.stream = stream
                        copy.mux(packet)
            # What comes before zero only primes the decoder, which then drops it.
            return (b"", 0.0) if late is None else (content.getvalue(), max(late, 0.0))
    return b"", 0.0


def video_onsets(path: Path) -> Steps[Array]:
    parts = []
    with opened(path) as video:
        for part in onsets(_samples(video.container, video.start)):
            parts.append(part)
            yield 0.99
    return np.concatenate(parts)


def onsets(blocks: Iterable[Array]) -> Iterator[Array]:
    """`(steps, bands)` at a time: how sharply each band grows louder, which a room and a microphone leave alone."""
    hop, waiting, count, before = _SAMPLES // RATE, [np.zeros(_WINDOW // 2)], 0, None
    yield np.zeros((0, len(_BANDS) - 1), np.float32)
    for block in _ending(blocks):
        waiting.append(block)
        if (count := count + len(block)) < 10 * _SAMPLES and len(block):
            continue
        samples = np.concatenate(waiting)
        if len(samples) < _WINDOW:
            return
        windows = sliding_window_view(samples, _WINDOW)[::hop]
        power = np.abs(np.fft.rfft(windows * np.hanning(_WINDOW))) ** 2
        bands = np.add.reduceat(power, _BANDS, 1)[:, :-1]
        levels = (bands + 1e-12) ** 0.2
        levels = np.r_[np.repeat(levels[:1], 2, 0) if before is None else before, levels]
        yield np.maximum(levels[2:] - levels[:-2], 0).astype(np.float32)
        waiting, count, before = [samples[len(windows) * hop :]], 0, levels[-2:]


def matches(heard: Array, known: Array) -> Array:
    """The seconds into `heard` at which `known` begins: the best first, then any that fit nearly as well."""
    least = max(min(_LEAST_OVERLAP * RATE, 0.6 * len(heard), 0.6 * len(known)), RATE / 2)
    if min(len(heard), len(known)) < least:
        return np.zeros(0)
    a, b = _evened(heard), _evened(known)
    lags, size = np.arange(1 - len(b), len(a)), 1 << (len(a) + len(b)).bit_length()
    spectrum = sum(np.fft.rfft(one, size) * np.fft.rfft(other, size).conj() for one, other in zip(a.T, b.T))
    products = np.fft.irfft(spectrum, size)[lags]
    first, last = np.maximum(lags, 0), np.minimum(lags + len(b), len(a))
    energy_a, energy_b = (np.r_[0, np.cumsum((sound**2).sum(1), dtype=float)] for sound in (a, b))
    energies = (energy_a[last] - energy_a[first]) * (energy_b[last - lags] - energy_b[first - lags])
    likeness = products / np.sqrt(energies + 1e-6) * (last - first >= least)
    # Neighbouring steps and bands rise together, so only about one number in eight is fresh evidence.
    clarity = likeness * np.sqrt((last - first) * a.shape[1] / 8)
    peaks = np.flatnonzero((clarity == series.widen(clarity, RATE // 5)) & (clarity > _LEAST_CLARITY))
    peaks = peaks[(likeness[peaks] > _LEAST_LIKENESS) & (clarity[peaks] > 0.85 * clarity.max())]

    def lasts(peak: int) -> bool:
        """Music at another speed agrees only for a moment."""
        start, stop, lag = first[peak], last[peak], lags[peak]
        agreement = (a[start:stop] * b[start - lag : stop - lag]).sum(1)
        return bool(np.median([part.mean() for part in np.array_split(agreement, 5)]) > 0.5 * agreement.mean())

    return lags[list(filter(lasts, peaks[np.argsort(-clarity[peaks])][:50]))] / RATE


def _evened(rises: Array) -> Array:
    """Every band and every second counts alike, and a drum that sounds in all the bands counts little."""
    rises = rises - series.smooth(rises, 0.1 * RATE)
    rises = rises / (rises.std(0) + 0.3 * rises.std() + 1e-9)
    rises = rises - 0.8 * rises.mean(1, keepdims=True)
    return rises / np.sqrt(series.smooth((rises**2).mean(1, keepdims=True), RATE / 2) + 0.05)


def _samples(container: Any, start: float | None) -> Iterator[Array]:
    """Mono. Given the `start` of the file's clock, it keeps to that clock even if the sound begins later."""
    resampler, skip, room = av.AudioResampler("flt", "mono", _SAMPLES, _SAMPLES), None, MAX_SECONDS
    with suppress(FFmpegError, ValueError):
        # The None at the end empties the resampler.
        for frame in chain(*map(container.decode, _tracks(container)[:1]), [None]):
            if skip is None and frame is not None:
                late = (
                    0 if start is None or frame.time is None else round(np.clip(frame.time - start, -60, 60) * _SAMPLES)
                )
                skip = max(-late, 0)
                yield np.zeros(max(late, 0))
            for second in resampler.resample(frame):
                yield np.nan_to_num(second.to_ndarray()[0, skip:]).clip(-10, 10)
                skip = max((skip or 0) - second.samples, 0)
                if not (room := room - 1):
                    return


def _tracks(container: Any) -> list[Any]:
    """A phone may add a track of spatial sound that FFmpeg cannot decode."""
    return [stream for stream in container.streams.audio if stream.codec_context is not None]


def _ending(blocks: Iterable[Array]) -> Iterator[Array]:
    """An empty block at the end, and only there."""
    yield from filter(len, blocks)
    yield np.zeros(0)
