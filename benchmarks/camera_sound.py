"""Synchronising by sound: music in a simulated room, against itself, other music and itself slowed."""

from itertools import product

import numpy as np
from common import DATA, row

from eightcount import sample_scenes
from eightcount.core.media import sound
from eightcount.vision import hearing

MUSIC = {key: sample_scenes.lesson(key).music for key in sample_scenes.LESSONS}
MUSIC["Vibe Ace"] = (DATA / "media/Kevin_MacLeod_-_Vibe_Ace.ogg").read_bytes()
RATE = 8000


def samples(music: bytes, speed: float = 1.0) -> np.ndarray:
    played = sound.decode(music, speed, 60).mean(1)
    return np.fft.irfft(np.fft.rfft(played), round(len(played) * RATE / sound.RATE))


def onsets(played: np.ndarray) -> np.ndarray:
    return np.concatenate(list(hearing.onsets([played])))


def in_a_room(played: np.ndarray, decibels: float, random: np.random.Generator) -> np.ndarray:
    """No bass, as much echo as direct sound, and noise this far below the music."""
    echo = random.normal(0, 1, RATE // 2) * np.exp(-np.arange(RATE // 2) / (0.08 * RATE))
    echo = np.r_[1, echo / np.linalg.norm(echo)]
    hertz = np.fft.rfftfreq(size := len(played) + len(echo), 1 / RATE)
    heard = np.fft.irfft(np.fft.rfft(played, size) * np.fft.rfft(echo, size) * hertz**2 / (hertz**2 + 300**2))
    return heard + random.normal(0, heard.std() * 10 ** (-decibels / 20), len(heard))


if __name__ == "__main__":
    random, played = np.random.default_rng(0), {name: samples(music) for name, music in MUSIC.items()}
    known, slowed = {name: onsets(one) for name, one in played.items()}, {n: samples(m, 0.9) for n, m in MUSIC.items()}
    row("Seconds", "Music over noise, dB", "Found within 30 ms", "Worst, ms", "Wrong music matched", "Slowed matched")
    for seconds, decibels in product((4, 12), (15, 0)):
        misses, wrong, slow = [], [], []
        for name, _ in product(MUSIC, range(5)):
            start = random.integers(len(played[name]) - seconds * RATE)
            heard, slower = (
                onsets(in_a_room(one[name][start:][: seconds * RATE], decibels, random)) for one in (played, slowed)
            )
            misses.append(np.abs(hearing.matches(heard, known[name]) + start / RATE).min(initial=np.inf))
            wrong += [len(hearing.matches(heard, known[other])) > 0 for other in MUSIC if other != name]
            slow.append(len(hearing.matches(slower, known[name])) > 0)
        found = [miss for miss in misses if miss < 0.03]
        shares = (f"{sum(cases)} of {len(cases)}" for cases in (wrong, slow))
        row(seconds, decibels, f"{len(found)} of {len(misses)}", 1000 * float(max(found, default=0)), *shares)
