"""The time and memory that scoring takes, for files and live."""

import subprocess
import sys
import time
import tracemalloc
from dataclasses import replace

import numpy as np
from common import DATA, best_of, row

from eightcount.core import simulate
from eightcount.core.formats import read_motion
from eightcount.core.motion import Motion
from eightcount.core.routine import Routine
from eightcount.core.scoring import LiveScorer, score


def medley(minutes: float) -> Motion:
    """CMU's dances end to end at 30 Hz, round again as often as it takes."""
    clips = [read_motion(path).resampled(30) for path in sorted((DATA / "cmu").glob("[04][59]_??.bvh"))]
    count = round(minutes * 1800)
    positions = np.concatenate([clip.positions for clip in clips])
    return Motion.of(np.arange(count) / 30, positions[np.arange(count) % len(positions)])


def learner_of(teacher: Motion) -> Motion:
    random = np.random.default_rng(3)
    take = simulate.retimed(teacher, lambda t: t - 2 + 0.15 * np.sin(t), teacher.duration + 4)
    return simulate.through_depth_camera(simulate.with_body(take, simulate.random_body(random)), random)


def files() -> None:
    row("Minutes", "seconds", "times real time", "peak MB", "total")
    for minutes in (0.1, 3, 10, 30):
        teacher = medley(minutes)
        take = learner_of(teacher)
        seconds = best_of(3, lambda teacher=teacher, take=take: score(teacher, take))
        tracemalloc.start()
        total = score(teacher, take).total
        row(minutes, seconds, round(60 * minutes / seconds), round(tracemalloc.get_traced_memory()[1] / 2**20), total)
        tracemalloc.stop()


def live() -> None:
    teacher = medley(3)
    take = learner_of(teacher)
    take = replace(take, times=take.times - 2)[60:]
    scorer, costs = LiveScorer(Routine("", teacher)), []
    for frame in zip(take.times.tolist(), take.positions, take.confidence):
        start = time.perf_counter()
        scorer.add(*frame)
        costs.append(1000 * (time.perf_counter() - start))
    row("A live frame, ms: mean, 99th centile, longest", np.mean(costs), np.quantile(costs, 0.99), max(costs))


def command() -> None:
    line = [sys.executable, "-m", "eightcount.cli", "score", DATA / "cmu/05_19.bvh", DATA / "cmu/05_20.bvh"]
    row("eightcount score 05_19 05_20, s", best_of(3, lambda: subprocess.run(line, capture_output=True, check=True)))


if __name__ == "__main__":
    files()
    live()
    command()
