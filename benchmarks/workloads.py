"""Long routines and takes to time commands on. The dances are CMU's, and the learners simulated from them."""

import subprocess
import sys
import time
from functools import reduce
from pathlib import Path

import numpy as np
from common import DATA

from eightcount.core import editing, simulate
from eightcount.core.formats import read_motion, read_routine, write_routine
from eightcount.core.media import sound
from eightcount.core.routine import Move, Routine
from support import take_of


def material(seconds: int, folder: Path, learners: int = 1) -> tuple[Path, list[Path]]:
    """A routine with a move to every eight counts and a click to every second, and takes of it."""
    clips = [read_motion(DATA / f"cmu/{name}.bvh").resampled(30) for name in ("05_18", "49_10", "94_01", "05_02")]
    once = reduce(editing.join, clips)
    motion = editing.trim(reduce(editing.join, [once] * (int(seconds / once.duration) + 1)), 0, seconds)
    moves = tuple(Move(f"Move {start // 4 + 1}", start, start + 4) for start in range(0, seconds, 4))
    routine = Routine("Long", motion, moves, 120, music=sound.wav(sound.clicks(np.arange(1.0, seconds))))
    write_routine(routine, path := folder / f"{seconds}.routine")
    routine, takes = read_routine(path), [folder / f"{seconds}-{number}.take" for number in range(learners)]
    for number, take in enumerate(takes):
        random, danced = np.random.default_rng(number), motion
        for joint in ("left_shoulder", "right_elbow", "left_hip"):
            start = random.uniform(0, seconds - 2)
            danced = simulate.with_fault(danced, simulate.Fault(joint, 40, start, start + 2))
        take.write_bytes(take_of(routine, simulate.with_noise(danced, random, 0.003), f"Learner {number}"))
    return path, takes


def command(*arguments: object) -> tuple[float, float]:
    """Its seconds, and its peak megabytes."""
    start, peak = time.perf_counter(), 0
    with subprocess.Popen(
        [sys.executable, "-m", "eightcount.cli", *map(str, arguments)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    ) as child:
        while child.poll() is None:
            status = Path(f"/proc/{child.pid}/status").read_text()
            peak = max([peak, *(int(line.split()[1]) for line in status.splitlines() if line.startswith("VmHWM"))])
            time.sleep(0.005)
    assert child.returncode == 0
    return time.perf_counter() - start, peak * 1024 / 1e6
