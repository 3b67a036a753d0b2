"""Finding the counts in music: its tempo, where that changes, and the first count 1."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from . import series
from .counts import Counts
from .errors import EightcountError
from .media.sound import RATE
from .vec import Array

_WINDOW, _HOP = 1024, 256
_FRAMES = RATE / _HOP
_TEMPOS = np.geomspace(50, 220, 300)
_USUAL = 115
"""Of a tempo and its half or double, dancers count the one nearest to this."""
_OFF_GRID = 0.045
"""Seconds by which the beat may stray from one tempo before it is given a new one."""


def find_counts(samples: Array, bar: int = 8) -> Counts:
    """From `(samples, channels)` at `sound.RATE`. Times are seconds into the music."""
    rises = _rises(samples.mean(1)) if len(samples) > 3 * RATE else np.zeros((1, 1))
    onsets = rises.mean(1)
    onsets = np.maximum(series.smooth(onsets, 1.5) - series.smooth(onsets, 0.3 * _FRAMES), 0)
    beats = _track(onsets / onsets.std(), _periods(onsets)) if onsets.std() > 1e-3 else np.zeros(0, int)
    if len(beats) < 6 or _echo(onsets, beats) < 0.2:
        raise EightcountError("No steady beat was heard in the music; type the tempo in")
    times = (beats * _HOP + _WINDOW / 4) / RATE
    stretches = _stretches(times)
    (first, _, tempo), later = stretches[0], stretches[1:]
    changes = []
    for _, number, next_tempo in later:
        # On the grid so far, so that the errors of rounding do not add up.
        changes.append((float(Counts(tempo, first, bar, tuple(changes)).time_of(number)), next_tempo))
    counts = Counts(tempo, first, bar, tuple(changes))
    return Counts(tempo, float(counts.time_of(_pickup(rises, beats, bar))), bar, counts.changes)


def _echo(onsets: Array, beats: Array) -> float:
    """How well the sound repeats at the usual gap between the beats. Noise has loud moments too, but does not."""
    gaps = np.rint(np.quantile(beats[2:] - beats[:-2], (0.25, 0.5, 0.75))).astype(int)
    return max(np.corrcoef(onsets[gap:], onsets[:-gap])[0, 1] for gap in gaps)


def _rises(samples: Array) -> Array:
    """`(frames, bands)`: how much louder each band has just become."""
    frames = sliding_window_view(np.pad(samples / (samples.std() + 1e-4), (_WINDOW // 2, 0)), _WINDOW)[::_HOP]
    edges, taper = np.unique(np.geomspace(1, _WINDOW / 4, 40).astype(int)), np.hanning(_WINDOW)
    bands = [
        np.add.reduceat(np.abs(np.fft.rfft(frames[start : start + 2048] * taper)), edges, 1)[:, :-1] / np.diff(edges)
        for start in range(0, len(frames), 2048)
    ]
    loudness = np.log1p(np.concatenate([np.zeros((2, len(edges) - 1)), *bands]))
    return np.maximum(loudness[2:] - loudness[:-2], 0)


def _periods(onsets: Array) -> Array:
    """Frames to a beat, for each frame: the steadiest course through the tempos that each few seconds repeat at."""
    size, lags = round(7 * _FRAMES), 60 * _FRAMES / _TEMPOS
    windows = sliding_window_view(np.pad(onsets - onsets.mean(), size // 2 + 1), size)[:: round(_FRAMES)]
    echoes = np.fft.irfft(np.abs(np.fft.rfft(windows * np.hanning(size) ** 0.5, 2 * size)) ** 2).T
    echoes /= echoes[0] + 0.1 * echoes[0].mean()
    fits = sum(series.sample(echoes, times * lags) for times in (1, 2, 3, 4)).T  # pyright: ignore[reportAttributeAccessIssue]
    fits = np.maximum(fits, 0) * np.exp(-0.5 * (np.log2(_TEMPOS / _USUAL) / 0.7) ** 2)
    apart = np.abs(np.log2(_TEMPOS[:, None] / _TEMPOS))
    changing, best, before = np.minimum(25 * apart, 1.5) + 8 * apart, fits[0], []
    for fit in fits[1:]:
        before.append((options := best - changing).argmax(1))
        best = options.max(1) + fit
    course = [best.argmax()]
    for step in reversed(before):
        course.append(step[course[-1]])
    return np.repeat(lags[course[::-1]], round(_FRAMES))[: len(onsets)]


def _track(onsets: Array, periods: Array) -> Array:
    """The frames of the beats: the loudest onsets that are each about a period after the last."""
    merit, before = onsets.copy(), np.full(len(onsets), -1)
    for frame, period in enumerate(periods.tolist()):
        if (gaps := np.arange(round(0.6 * period), min(round(1.6 * period), frame + 1))).size:
            options = merit[frame - gaps] - 150 * np.log(gaps / period) ** 2
            if options[best := options.argmax()] > 0:
                merit[frame], before[frame] = merit[frame] + options[best], frame - gaps[best]
    beats = [int(merit.argmax())]
    while before[beats[-1]] >= 0:
        beats.append(before[beats[-1]])
    found = np.array(beats[::-1])
    heard = np.flatnonzero(onsets[found] > 0.3 * np.median(onsets[found]))
    return found[heard[0] : heard[-1] + 1]


def _stretches(times: Array) -> list[tuple[float, int, float]]:
    """Of steady tempo: the time and number of each one's first beat, and the tempo."""
    numbers, knots = np.arange(len(times)), [0, len(times) - 1]

    def fit(knots: list[int]) -> tuple[Array, Array]:
        shares = np.stack([np.interp(numbers, knots, row) for row in np.eye(len(knots))], 1)
        at = np.linalg.lstsq(shares, times, rcond=None)[0]
        return at, np.abs(series.smooth(times - shares @ at, 1.5))

    at, strays = fit(knots)
    while strays.max() > _OFF_GRID and len(knots) < len(times) / 4:
        # A change of tempo is where the beats are furthest from the straight line between its neighbours.
        bends = np.abs(series.smooth(times - np.interp(numbers, knots, at), 0.7))
        bends[[n for knot in knots for n in range(max(knot - 3, 0), min(knot + 4, len(times)))]] = 0
        if not bends.any():
            break
        knots = sorted([*knots, int(bends.argmax())])
        at, strays = fit(knots)
    return list(zip(at[:-1].tolist(), knots, (60 * np.diff(knots) / np.diff(at)).tolist()))


def _pickup(rises: Array, beats: Array, bar: int) -> int:
    """Beats before the first bar line, which is where bass and chords come in most. In doubt there are none."""
    metre = 4 if bar % 3 else 3
    accents = series.widen(rises[:, : rises.shape[1] // 2].mean(1), 3)[beats]
    return int(np.argmax([accents[phase::metre].mean() * (1 if phase else 1.15) for phase in range(metre)]))
