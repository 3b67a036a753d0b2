"""Finding the counts in music: its tempo, where that changes, and the first count 1."""

from collections.abc import Iterable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from . import series
from .counts import Counts
from .errors import EightcountError
from .media.sound import RATE
from .vec import Array, dot, unit

_RATE, _WINDOW, _HOP, _CHORD = RATE // 2, 512, 128, 4096
_FRAMES = _RATE / _HOP
_TEMPOS = np.geomspace(50, 220, 300)
_USUAL = 115
"""Of a tempo and its half or double, dancers count the one nearest to this."""
_MULTIPLES = {4: (0.5, 1, 2, 4), 3: (0.5, 1, 3, 6)}
"""Of a beat, at which music repeats. Without the half, a syncopation of three quavers passes for the beat."""
_NO_BEAT = "No steady beat was heard in the music; type the tempo in"
_FIRST = 0.2
"""Most music starts on count 1, so its first beat has this much in its favour."""
_OFF_GRID = 0.045
"""Seconds by which the beat may stray from one tempo before it is given a new one."""


def find_counts(music: Iterable[Array], bar: int = 8) -> Counts:
    """From blocks of `(samples, 2)` at `sound.RATE`. Times are seconds into the music."""
    samples, metre = _halved(music), 4 if bar % 3 else 3
    rises = _rises(samples) if len(samples) > 3 * _RATE else np.zeros((1, 1))
    onsets = rises.mean(1)
    onsets = np.maximum(series.smooth(onsets, 1.5) - series.smooth(onsets, 0.3 * _FRAMES), 0)
    if onsets.std() < 1e-3:
        raise EightcountError(_NO_BEAT)
    beats = _track(onsets / onsets.std(), _periods(onsets, metre))
    if _echo(onsets, beats) < 0.2:
        raise EightcountError(_NO_BEAT)
    pickup = np.argmax(_bar_lines(samples, rises, beats, metre) + _FIRST * (np.arange(metre) == 0))
    times = (beats * _HOP + _WINDOW / 4) / _RATE
    stretches = _stretches(times)
    (first, _, tempo), later = stretches[0], stretches[1:]
    changes = []
    for _, number, next_tempo in later:
        # On the grid so far, so that the errors of rounding do not add up.
        changes.append((float(Counts(tempo, first, bar, tuple(changes)).time_of(number)), next_tempo))
    counts = Counts(tempo, first, bar, tuple(changes))
    return Counts(tempo, float(counts.time_of(pickup)), bar, counts.changes)


def _echo(onsets: Array, beats: Array) -> float:
    """How well the sound repeats at the usual gap between the beats. Noise has loud moments too, but does not."""
    gaps = np.rint(np.quantile(beats[2:] - beats[:-2], (0.25, 0.5, 0.75))).astype(int)
    return max(np.corrcoef(onsets[gap:], onsets[:-gap])[0, 1] for gap in gaps)


def _halved(music: Iterable[Array]) -> Array:
    """One channel at half the rate and a deviation of one, after half a window of silence."""
    held, odd = bytearray(4 * (_WINDOW // 2)), np.zeros(0, np.float32)
    for block in music:
        both = np.concatenate([odd, block[:, 0] + block[:, 1]], dtype=np.float32)
        held += (both[:-1:2] + both[1::2]).tobytes()
        odd = both[len(both) // 2 * 2 :]
    samples = np.frombuffer(held, np.float32)
    samples /= np.sqrt(samples @ samples / len(samples)) + 4e-4
    return samples


def _rises(samples: Array) -> Array:
    """`(frames, bands)`: how much louder each band has just become."""
    frames, taper = sliding_window_view(samples, _WINDOW)[::_HOP], 2 * np.hanning(_WINDOW)
    edges = np.unique(np.geomspace(1, _WINDOW / 2, 40).astype(int))

    def stretch(span: slice) -> tuple[Array]:
        bands = np.add.reduceat(np.abs(np.fft.rfft(frames[span] * taper)), edges, 1)[:, :-1] / np.diff(edges)
        loudness = np.pad(np.log1p(bands, dtype=np.float32), ((2, 0), (0, 0)))
        return (np.maximum(loudness[2:] - loudness[:-2], 0),)

    return series.in_blocks(len(frames), stretch, 2)[0]


def _periods(onsets: Array, metre: int) -> Array:
    """Frames to a beat, for each frame: the steadiest course through the tempos that each few seconds repeat at."""
    size, lags = round(7 * _FRAMES), 60 * _FRAMES / _TEMPOS
    windows = sliding_window_view(np.pad(onsets - onsets.mean(), size // 2 + 1), size)[:: round(_FRAMES)]
    echoes = np.fft.irfft(np.abs(np.fft.rfft(windows * np.hanning(size) ** 0.5, 2 * size)) ** 2).T
    echoes /= echoes[0] + 0.1 * echoes[0].mean()
    fits = sum(series.sample(echoes, times * lags) for times in _MULTIPLES[metre]).T  # pyright: ignore[reportAttributeAccessIssue]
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
    # Frames that are closer than the shortest gap cannot follow one another, and so are worked out together.
    for frames in np.array_split(np.arange(len(onsets)), int(len(onsets) / (0.5 * periods.min())) + 1):
        gaps = np.arange(round(0.6 * (period := float(periods[frames[0]]))), round(1.6 * period))
        earlier = frames[:, None] - gaps
        options = np.where(earlier < 0, 0, merit.take(earlier, mode="clip") - 150 * np.log(gaps / period) ** 2)
        merit[frames] += (gain := options.max(1).clip(0))
        before[frames] = np.where(gain > 0, frames - gaps[options.argmax(1)], -1)
    beats = [int(merit.argmax())]
    while before[beats[-1]] >= 0:
        beats.append(before[beats[-1]])
    found = np.array(beats[::-1])
    heard = np.flatnonzero(onsets[found] > 0.3 * np.median(onsets[found]))
    if len(heard) < 6:
        raise EightcountError(_NO_BEAT)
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


def _bar_lines(samples: Array, rises: Array, beats: Array, metre: int) -> Array:
    """For each beat of a bar, from the first beat on: how much chords and bass change there, and come in."""
    halves = np.interp(np.arange(0, len(beats) - 1, 0.5), np.arange(len(beats)), beats).round().astype(int)
    starts, taper = halves * _HOP + _WINDOW // 2, np.hanning(_CHORD)
    hertz = np.fft.rfftfreq(_CHORD, 1 / _RATE)[1:400]
    notes = np.rint(12 * np.log2(hertz / 440))[:, None] % 12 == np.arange(12)
    chord, bass = (notes * ((low <= hertz) & (hertz <= high))[:, None] for low, high in ((55, 2000), (40, 220)))

    def stretch(span: slice) -> tuple[Array, Array]:
        heard = samples.take(starts[span, None] + np.arange(_CHORD), mode="clip")
        spectra = np.abs(np.fft.rfft(heard * taper))[:, 1:400]
        return unit(spectra @ chord), unit(spectra**2 @ bass)

    chords, basses = series.in_blocks(len(halves), stretch)
    accents = series.widen(rises[:, : rises.shape[1] // 2].mean(1), 3)[halves]
    signs = np.array([_change(chords, 2 * metre), _change(basses, 2), accents])
    evidence = (1.5, 1, 0.3) @ ((signs - signs.mean(1, keepdims=True)) / (signs.std(1, keepdims=True) + 1e-6))
    return np.array([evidence[2 * beat :: 2 * metre].mean() for beat in range(metre)])


def _change(notes: Array, reach: int) -> Array:
    """How unlike the notes from each moment on are to those before it."""
    sums = np.cumsum(np.pad(notes, ((reach + 1, reach - 1), (0, 0)), "edge"), 0)
    spans = unit(sums[reach:] - sums[:-reach])
    return 1 - dot(spans[:-reach], spans[reach:])
