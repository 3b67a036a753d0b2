"""A plain backing track, synthesised: drums, a bass and chords."""

from functools import cache
from typing import NamedTuple

import numpy as np

from ..core.counts import Counts
from ..core.media.sound import wav
from ..core.vec import Array

_RATE = 22050


class Style(NamedTuple):
    chords: tuple[tuple[int, ...], ...]
    """One to a bar, in semitones from the A below middle C."""
    bar: str
    """For each count: b for the bass, c for the chord, k for the kick drum, s for the snare."""
    offbeat: float
    """How far into a count the tune and the cymbal fall."""
    ring: float
    """Seconds in which a note dies away."""


BALLAD = Style(((0, 3, 7, 14), (-4, 0, 3, 7), (3, 7, 10, 14), (-2, 2, 5, 12)), "bck ks k ks", 0.5, 0.45)
WALTZ = Style(((3, 7, 10, 15), (0, 3, 7, 12), (-4, 0, 3, 8), (-2, 2, 5, 8)), "bk c c", 0.0, 0.4)
STOMP = Style(((1, 5, 8, 10), (5, 9, 12, 15), (-2, 2, 5, 8), (3, 7, 10, 13)), "bk cs bk cs", 0.66, 0.13)


def backing(counts: Counts, length: int, style: Style) -> bytes:
    """A WAV file of any pickup, then so many counts, then a last chord."""
    out, t = np.zeros(round(_RATE * (float(counts.time_of(length + 1)) + 2.5))), np.arange(2 * _RATE) / _RATE
    kick = np.sin(2 * np.pi * (48 * t - 2.2 * np.exp(-40 * t))) * np.exp(-14 * t)
    hiss = np.diff(np.random.default_rng(0).uniform(-1, 1, len(t) + 1))
    snare, cymbal, bar = hiss * np.exp(-28 * t), hiss * np.exp(-90 * t), style.bar.split()

    @cache
    def note(semitones: int) -> Array:
        phase = 2 * np.pi * 220 * 2 ** (semitones / 12) * t
        shape = np.minimum(t / 0.005, 1) * np.exp(-t / style.ring) * (1 - t / t[-1])
        return np.sin(phase + 1.2 * np.exp(-5 * t) * np.sin(phase)) * shape

    def play(count: float, sound: Array) -> None:
        start = max(round(_RATE * float(counts.time_of(count))), 0)
        out[start : start + len(t)] += sound

    for count in range(int(np.ceil(counts.beat_at(0) - 1e-3)), length + 1):
        chord = style.chords[count // len(bar) % len(style.chords)]
        sounds = {
            "b": 0.25 * note(chord[0] - 24),
            "c": 0.09 * np.sum([*map(note, chord)], 0),
            "k": 0.4 * kick,
            "s": 0.12 * snare,
        }
        for part in bar[count % len(bar)] if count < length else "bck":
            play(count, sounds[part])
        if count < length:
            play(count + style.offbeat, 0.05 * cymbal + 0.08 * note(chord[(3 * count + 1) % 4] + 12))
    return wav([0.8 * out / np.abs(out).max()], _RATE, channels=1)
