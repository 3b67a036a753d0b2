"""A plain backing track, synthesised: drums, a bass, and a chord to every four counts."""

import io
import wave

import numpy as np

from ..core.vec import Array

_RATE = 22050
# Semitones from the A below middle C.
_CHORDS = ((0, 3, 7, 14), (-4, 0, 3, 7), (3, 7, 10, 14), (-2, 2, 5, 12))


def backing(tempo: float, first_count: float, counts: int) -> bytes:
    """A WAV file with count 1 this many seconds in, and a last chord after the counts."""
    beat = 60 / tempo
    out, t = np.zeros(round(_RATE * (first_count + (counts + 5) * beat))), np.arange(round(4 * beat * _RATE)) / _RATE
    kick = np.sin(2 * np.pi * (48 * t - 2.2 * np.exp(-40 * t))) * np.exp(-14 * t)
    hiss = np.diff(np.random.default_rng(0).uniform(-1, 1, len(t) + 1))
    notes: dict[int, Array] = {}

    def note(semitones: int) -> Array:
        if semitones not in notes:
            phase = 2 * np.pi * 220 * 2 ** (semitones / 12) * t
            shape = np.minimum(t / 0.005, 1) * np.exp(-2.2 * t) * (1 - t / t[-1])
            notes[semitones] = np.sin(phase + 1.2 * np.exp(-5 * t) * np.sin(phase)) * shape
        return notes[semitones]

    def play(count: float, sound: Array, level: float) -> None:
        start = round(_RATE * (first_count + count * beat))
        out[start : start + len(t)] += level * sound

    for count in range(counts + 1):
        chord = _CHORDS[count // 4 % len(_CHORDS)]
        play(count, kick, 0.5 if count % 2 == 0 else 0.3)
        if count % 4 == 0:
            play(count, sum(map(note, chord), 2 * note(chord[0] - 24)), 0.1)
        if count < counts:
            play(count, hiss * np.exp(-28 * t), 0.12 * (count % 2))
            play(count + 0.5, hiss * np.exp(-90 * t), 0.05)
            play(count + 0.5, note(chord[(3 * count + 1) % 4] + 12), 0.08)
    with io.BytesIO() as file:
        with wave.open(file, "wb") as sound:
            sound.setparams((1, 2, _RATE, 0, "NONE", ""))
            sound.writeframes((0.8 * 32767 * out / np.abs(out).max()).astype("<i2").tobytes())
        return file.getvalue()
