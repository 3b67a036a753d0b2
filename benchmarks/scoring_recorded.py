"""The score on real recordings: one trial in two formats, repeated phrases, and labelled exercises."""

import argparse
from itertools import permutations

import numpy as np
from common import DATA, row

from eightcount.core import skeleton as sk
from eightcount.core import vec
from eightcount.core.conventions import Options, Raw, normalise
from eightcount.core.formats import read_motion
from eightcount.core.motion import Motion
from eightcount.core.scoring import score

PHRASES = (
    ("05_09", "05_10"),
    ("05_18", "05_19", "05_20"),
    ("49_10", "49_11", "49_13", "49_16"),
    ("49_18", "49_19", "49_20"),
)
PARTIAL = ("49_13", "49_16")
# The scorer's constants were chosen on the first three people. The figure in the docs comes from the others.
TUNING, REPORTED = (1, 2, 3), (4, 5, 6, 7)


def two_formats() -> None:
    for names in (("05_13.bvh", "05_13.c3d"), ("05_20.bvh", "05_20-daz.bvh")):
        a, b = (read_motion(DATA / "cmu" / name) for name in names)
        row(f"{' against '.join(names)}, and the other way", score(a, b).total, score(b, a).total)


def repeats() -> None:
    motions = {name: read_motion(DATA / f"cmu/{name}.bvh") for phrase in PHRASES for name in phrase}
    row("Teacher", "lowest pose of a repeat", "highest of another phrase", "margin")
    for phrase in PHRASES:
        for teacher in phrase:
            poses = {
                name: score(motions[teacher], take).pose or 0.0 for name, take in motions.items() if name != teacher
            }
            same = min(pose for name, pose in poses.items() if name in phrase)
            other = max(pose for name, pose in poses.items() if name not in phrase)
            row(teacher + " (partial)" * (teacher in PARTIAL), same, other, same - other)


def exercises(person: int) -> dict[str, Motion]:
    with np.load(DATA / f"labelled/ui-prmd/s{person:02}.npz") as stored:
        names = [name.replace("collar", "clavicle").replace("head_tip", "head_top") for name in stored["joints"]]
        out = {}
        for key in set(stored.files) - {"joints"}:
            points = stored[key]
            positions = np.full((len(points), len(sk.JOINTS), 3), np.nan)
            positions[:, [sk.INDEX[name] for name in names]] = points
            out[key] = normalise(Raw(Motion.of(np.arange(len(points)) / 30, positions), 0.001), Options())
        return out


def plain_dtw(teacher: Motion, learner: Motion) -> float:
    """For comparison: minus the mean distance between the bones' directions along an unbounded warp."""
    bones = np.r_[sk.NECK, sk.MIDDLE, sk.LOWER]
    a, b = (vec.unit(m.positions[:, bones] - m.positions[:, sk.PARENTS[bones]]) for m in (teacher, learner))
    totals = np.r_[0, np.full(len(b), np.inf)]
    for costs in vec.length(a[:, None] - b).mean(-1):
        along = np.cumsum(costs)
        totals = np.r_[np.inf, along + np.minimum.accumulate(np.minimum(totals[:-1], totals[1:]) + costs - along)]
    return -totals[-1] / (len(a) + len(b))


def auc(correct: tuple[float, ...], incorrect: tuple[float, ...]) -> float:
    return float((np.sign(np.subtract.outer(correct, incorrect)).mean() + 1) / 2)


def ratings(teacher: Motion, learner: Motion) -> tuple[float, float, float]:
    result = score(teacher, learner)
    return result.total or 0, result.pose or 0, plain_dtw(teacher, learner)


def ui_prmd(people: tuple[int, ...]) -> None:
    """The teacher is another person's fifth repetition; the learner's are the second to the ninth."""
    takes = {person: exercises(person) for person in people}
    areas = np.zeros((10, len(people) * (len(people) - 1), 3))
    for exercise in range(1, 11):
        for pair, (teacher, learner) in enumerate(permutations(people, 2)):
            shown = takes[teacher][f"m{exercise:02}_e05_correct"]
            correct, incorrect = (
                zip(*(ratings(shown, takes[learner][f"m{exercise:02}_e{n:02}_{kind}"]) for n in range(2, 10)))
                for kind in ("correct", "incorrect")
            )
            areas[exercise - 1, pair] = list(map(auc, correct, incorrect))
    row(f"UI-PRMD, people {', '.join(map(str, people))}: AUC of total, of pose, of plain DTW", *areas.mean((0, 1)))
    row("AUC of total by exercise", *areas.mean(1)[:, 0])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true", help="use the people that constants may be chosen on")
    people = TUNING if parser.parse_args().tuning else REPORTED
    two_formats()
    repeats()
    ui_prmd(people)
