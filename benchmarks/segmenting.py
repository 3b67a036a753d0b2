"""How well the proposed moves find the joins between clips of different CMU trials. `--tuning` uses other trials."""

import sys
import tarfile
import tempfile
from functools import partial
from itertools import accumulate
from pathlib import Path

import numpy as np
from common import DATA, best_of, row

from eightcount.core.editing import join, trim
from eightcount.core.formats import read_motion
from eightcount.core.motion import Motion
from eightcount.core.routine import Routine
from eightcount.core.segment import propose_moves

WITHIN, ROUTINES = 0.3, 60


def trials(tuning: bool) -> list[Motion]:
    """Every other trial, by name. Two salsa partners' files count as one trial."""
    with tempfile.TemporaryDirectory() as folder, tarfile.open(DATA / "cmu/more-dances.tar.xz") as archive:
        archive.extractall(folder, filter="data")
        paths = [path for path in (DATA / "cmu").glob("*.bvh") if "-" not in path.name] + list(Path(folder).iterdir())
        paths = sorted((path for path in paths if not path.name.startswith("61_")), key=lambda path: path.name)
        motions = [read_motion(path).resampled(30) for path in paths[tuning::2]]
    return [motion for motion in motions if motion.duration > 3]


def joined(motions: list[Motion], random: np.random.Generator) -> tuple[Routine, list[float]]:
    """Four to eight stretches of 3 to 7 s, cut anywhere, each turned to go on from the last, on one body."""
    clips = []
    for index in random.choice(len(motions), random.integers(4, 9), replace=False):
        seconds = min(random.uniform(3, 7), motions[index].duration)
        start = random.uniform(0, motions[index].duration - seconds)
        clips.append(trim(motions[index], start, start + seconds))
    out = clips[0]
    for clip in clips[1:]:
        out = join(out, clip, random.uniform(0.3, 0.7), turn=True)
    return Routine("Joined", out), list(accumulate(clip.duration for clip in clips[:-1]))


def f1(found: list[list[float]], true: list[list[float]]) -> float:
    hits = sum(any(abs(time - edge) <= WITHIN for time in ours) for ours, edges in zip(found, true) for edge in edges)
    return 2 * hits / (sum(map(len, found)) + sum(map(len, true)))


if __name__ == "__main__":
    motions, random = trials("--tuning" in sys.argv), np.random.default_rng(0)
    routines, true = zip(*(joined(motions, random) for _ in range(ROUTINES)))
    counts = [len(edges) + 1 for edges in true]
    for name, numbers in (("K-means, the number given", counts), ("Hierarchical", [None] * ROUTINES)):
        found = [[move.start for move in propose_moves(routine, n)[1:]] for routine, n in zip(routines, numbers)]
        row(name, f1(found, true))
    even = [list(np.linspace(0, routine.motion.duration, n + 1)[1:-1]) for routine, n in zip(routines, counts)]
    row("An even split, the number given", f1(even, true))
    for minutes in (3, 30):
        long = routines[0].motion[np.arange(1800 * minutes) % len(routines[0].motion)]
        routine = Routine("Long", Motion.of(np.arange(len(long)) / 30, long.positions))
        row(
            f"Seconds for {minutes} minutes",
            *(best_of(1, partial(propose_moves, routine, n)) for n in (12 * minutes, None)),
        )
