"""How often Find the Counts is right, on arranged music whose bars are known.

Give it a General MIDI sound font and folders of MIDI files; it needs `fluidsynth` and the package `mido`. Forty seconds
of each piece are played, starting on each beat of a bar in turn.
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import mido
import numpy as np
from common import row

from eightcount.core.beats import find_counts
from eightcount.core.errors import EightcountError
from eightcount.core.media import sound

SECONDS = 40


def pieces(font: str, folders: list[str]) -> Iterator[tuple[bytes, float, int]]:
    """Those in one tempo, in threes or fours, whose notes keep to the file's own beats: sound, beat and metre."""
    for path in sorted(path for folder in folders for path in Path(folder).rglob("*.mid")):
        try:
            file = mido.MidiFile(path, clip=True)
        except (OSError, EOFError, mido.KeySignatureError):
            continue
        events = list(file)
        heard = [(time, event) for time, event in zip(np.cumsum([e.time for e in events]), events) if time < 60]
        tempos = {event.tempo / 1e6 for _, event in heard if event.type == "set_tempo"}
        metres = {(e.numerator, e.denominator) for _, e in heard if e.type == "time_signature"} or {(4, 4)}
        if len(tempos) != 1 or metres not in ({(4, 4)}, {(3, 4)}) or file.length < 60:
            continue
        beats = np.array([time for time, event in heard if event.type == "note_on" and event.velocity]) / max(tempos)
        if (np.abs(beats - beats.round()) < 0.06).mean() > 0.25:
            with tempfile.TemporaryDirectory() as folder:
                line = f"fluidsynth -qni -F - -T raw -O s16 -r {sound.RATE}".split()
                with subprocess.Popen(
                    [*line, font, path], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, cwd=folder
                ) as synth:
                    samples = np.frombuffer(synth.stdout.read(4 * 60 * sound.RATE), "<i2").reshape(-1, 2)
                    synth.kill()
            yield sound.wav([samples / 32768]), max(tempos), max(metres)[0]


def outcomes(music: bytes, beat: float, metre: int) -> Iterator[tuple[bool, bool, bool]]:
    """Whether the counts are on the beat at some level, at the written level, and with count 1 on a bar line."""
    for skipped in range(2 * metre, 3 * metre):
        start = skipped * beat - 0.02
        try:
            counts = find_counts(sound.passage(music, 1, SECONDS, start), 8 if metre == 4 else 3)
        except EightcountError:
            yield False, False, False
            continue
        numbers = counts.beats_within(5, SECONDS - 5)
        found = (counts.time_of(numbers) + start) / beat
        step = np.median(np.diff(found))
        level = min((0.5, 1, 2), key=lambda level: abs(np.log(step / level)))
        grid = min(level, 1)
        on_beat = (
            abs(step / level - 1) < 0.02 and np.median(np.abs(found - grid * (found / grid).round())) * beat < 0.07
        )
        yield on_beat, on_beat and level == 1, np.median(found[numbers % metre == 0].round() % metre) == 0


if __name__ == "__main__":
    found = [list(outcomes(*piece)) for piece in pieces(sys.argv[1], sys.argv[2:])]
    on_beat, written, one = np.concatenate(found).T
    row("Pieces, and excerpts", len(found), len(one))
    row("On the beat, or at half or double its tempo, %", 100 * on_beat.mean())
    row("At the written tempo, %", 100 * written.mean())
    row("Of those, with count 1 on a bar line, %", 100 * one[written].mean())
