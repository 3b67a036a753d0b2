"""The recognition commands and functions on five seconds, thirty minutes and many takes: seconds, and peak megabytes.

A command's memory is its whole process's, and a function's what it adds. Arguments choose among the parts.
"""

import argparse
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial, reduce
from pathlib import Path

import numpy as np
from common import DATA, best_of, row
from workloads import OTHERS, call, command

from eightcount.core import editing, quat, simulate
from eightcount.core import skeleton as sk
from eightcount.core.formats import read_motion, read_routine, take_file, write_routine
from eightcount.core.motion import Motion
from eightcount.core.routine import Move, Routine
from eightcount.models import recognise_moves
from eightcount.models.clips import Clip
from eightcount.models.datasets import read_clips
from eightcount.models.following import Follower
from eightcount.models.model import Model
from eightcount.models.segmenting import segments

Rows = Iterator[tuple[str, tuple[float, float]]]
LENGTHS, COUNTS, MOVES = (5, 1800), (100, 500), 10


def unrepeating(seconds: int) -> Motion:
    """CMU's dances over and over, with each arm going through them at a pace of its own."""
    once = reduce(editing.join, [read_motion(DATA / f"cmu/{name}.bvh").resampled(30) for name in OTHERS])
    body, *arms = (
        simulate.retimed(once, lambda t, k=k: k * t % once.duration, seconds) for k in (1, 0.6**0.5, 0.7**0.5)
    )
    positions = body.positions.copy()
    for shoulder, other, joints in zip(sk.SHOULDERS, arms, np.c_[sk.ELBOWS, sk.WRISTS, sk.HANDS, sk.THUMBS]):
        turn = quat.multiply(body.rotations[:, sk.CHEST], quat.inverse(other.rotations[:, sk.CHEST]))
        arm = quat.rotate(turn[:, None], other.positions[:, joints] - other.positions[:, [shoulder]])
        positions[:, joints] = positions[:, [shoulder]] + arm
    return replace(body, positions=positions, rotations=None)


def learner(motion: Motion, random: np.random.Generator) -> Motion:
    return simulate.through_depth_camera(simulate.with_body(motion, simulate.random_body(random)), random)


def short_takes(motion: Motion, count: int, moves: int) -> list[tuple[str, Motion]]:
    """Simulated learners of two-second passages, each at a speed of their own."""
    random, takes = np.random.default_rng(0), []
    for number, speed in enumerate(random.uniform(0.8, 1.2, count)):
        passage = simulate.retimed(motion, partial(np.polyval, (speed, 1 + number % moves * 2)), 2 / speed)
        takes.append((f"passage {number % moves}", learner(passage, random)))
    return takes


def prepare(folder: Path) -> None:
    """For each length a routine, and a take that is also in a school of two; and schools of short takes."""
    for seconds in LENGTHS:
        moves = tuple(Move(f"Move {start // 4 + 1}", start, start + 4) for start in range(0, seconds, 4))
        write_routine(routine := Routine("", unrepeating(seconds), moves), folder / f"{seconds}.routine")
        take = take_file.encode(routine, Routine("", learner(routine.motion, np.random.default_rng(0))), "")
        (folder / f"{seconds}.take").write_bytes(take)
        for label in "ab":
            (folder / f"{seconds} s" / label).mkdir(parents=True)
            (folder / f"{seconds} s" / label / "one.take").hardlink_to(folder / f"{seconds}.take")
    for number, (label, motion) in enumerate(short_takes(unrepeating(30), max(COUNTS), MOVES)):
        for count in (count for count in COUNTS if number < count):
            (path := folder / f"{count} takes" / label / f"{number}.take").parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(take_file.encode(Routine("", motion), Routine("", motion), ""))
    command("train", folder / f"{COUNTS[0]} takes", "-o", folder / "model")


def commands(seconds: int, folder: Path) -> Rows:
    take, routine, model = folder / f"{seconds}.take", folder / f"{seconds}.routine", folder / "model"
    for title, line in {
        "`recognize --segment`, a routine as long": ("recognize", take, "--model", routine, "--segment"),
        "`recognize`, a routine as long": ("recognize", take, "--model", routine),
        "`recognize --segment`, a model of 100 takes": ("recognize", take, "--model", model, "--segment"),
        "`recognize`, that model": ("recognize", take, "--model", model),
        "`train`, two takes": ("train", folder / f"{seconds} s", "-o", folder / "out"),
        "`evaluate --model`, two takes": ("evaluate", folder / f"{seconds} s", "--model", model),
    }.items():
        yield title, command(*line)


def functions(seconds: int, folder: Path) -> Rows:
    routine, motion = read_routine(folder / f"{seconds}.routine"), read_motion(folder / f"{seconds}.take")
    model, clip, followers = Model.load(folder / "model"), Clip.of(motion), []
    yield "`recognise_moves`", call(recognise_moves, routine, motion)
    yield "`segments`", call(segments, model, clip)
    yield "`Model.recognise`", call(model.recognise, [clip])
    yield "Live: studying the routine", call(lambda: followers.append(Follower(routine)))
    times = []
    for frame in range(150):
        followers[0].see(motion[frame : frame + 1])
        times.append(best_of(1, followers[0].read))
    yield "Live: a window, at the 99th percentile", (float(np.quantile(times, 0.99)), 0)


def many(count: int, folder: Path) -> Rows:
    school, model = folder / f"{count} takes", folder / "out"
    yield "`train`", command("train", school, "-o", model)
    yield "`recognize`", command("recognize", *school.glob("*/*"), "--model", model)
    yield "`evaluate --model`", command("evaluate", school, "--model", model)
    yield "`evaluate`, five folds", command("evaluate", school)
    clips = []
    yield "`read_clips`", call(lambda: clips.extend(read_clips(school)))
    yield "`Model.trained`", call(Model.trained, clips)
    yield "`Model.load`", call(Model.load, model)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (commands, functions, many)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help=f"of {', '.join(parts)}")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="for the inputs, to be used again")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if not ((inputs := Path(args.keep or scratch)) / "model").exists():
            prepare(inputs)
        for name in args.parts:
            small, large = COUNTS if name == "many" else LENGTHS
            row(name, *(f"{size:,} {'takes' if name == 'many' else 's'}" for size in (small, large)))
            first = dict(parts[name](small, inputs))
            for title, figures in parts[name](large, inputs):
                row(title, *(f"{time:.3g} s, {peak:,.0f} MB" for time, peak in (first[title], figures)))
