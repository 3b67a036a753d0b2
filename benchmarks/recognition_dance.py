"""The shipped encoder: moves from one demonstration, as clips and live; and its resemblance as a score on UI-PRMD."""

import argparse
from itertools import permutations
from pathlib import Path

import numpy as np
from common import DATA, row
from recognition_moves import (
    REPORTED,
    TAUGHT,
    TUNING,
    UNTAUGHT,
    Cuts,
    excerpt,
    gestures,
    recordings,
    simulated,
    strung_together,
)
from scoring_recorded import auc

from eightcount.core.formats import read_motion
from eightcount.core.motion import Motion
from eightcount.core.routine import Routine
from eightcount.core.scoring import score
from eightcount.models import following
from eightcount.models.clips import Clip
from eightcount.models.confusion import drawn
from eightcount.models.evaluation import Evaluation
from eightcount.models.model import Model
from eightcount.models.published import read_ui_prmd

SEEDS, LEARNERS = 3, 5
Takes = list[tuple[str | None, Motion]]


def named_live(routine: Routine, takes: Takes) -> tuple[float, float, float]:
    """Percent of readings once a window is full that are right, and of a wrong move; and seconds until the first."""
    follower, counted, waits = following.Follower(routine), [], []
    for label, motion in takes:
        said = []
        for frame in range(len(motion)):
            follower.see(motion[frame : frame + 1])
            if frame % 3 == 0:
                said.append(follower.read().label)
        counted += [(name == label, name not in (label, None)) for name in said[min(9, len(said) - 1) :]]
        waits.append(said.index(label) / 10 if label in said else np.inf)
    return *(100 * np.mean(counted, 0)), float(np.median(waits))


def measured(shown: dict[str, Motion], takes: Takes) -> list[float]:
    """Percent right, and so with no rejection, and so by DTW; and then the live figures."""
    demonstrations = [Clip.of(motion, name) for name, motion in shown.items()]
    clips, labels = [Clip.of(motion) for _, motion in takes], np.array([name for name, _ in takes])
    ours, theirs = (Model.trained(demonstrations, name).recognise(clips) for name in ("one-shot", "dtw"))
    guesses = [v.label for v in ours], [v.nearest for v in ours], [v.nearest for v in theirs]
    return [*(100 * np.mean(labels == guess) for guess in guesses), *named_live(strung_together(shown), takes)]


def report(title: str, runs: list[tuple[dict[str, Motion], Takes]]) -> None:
    figures, takes = [measured(*run) for run in runs], runs[0][1]
    cells = [f"{m:.1f}" + f" ± {s:.1f}" * (len(runs) > 1) for m, s in zip(np.mean(figures, 0), np.std(figures, 0))]
    row(title, len(takes), *(cell if takes[0][0] or i in (0, 3) else "" for i, cell in enumerate(cells)))


def both_ways(kind: str, shown: dict[str, Motion], real: Takes, imitated: Takes) -> None:
    if real:
        report(f"Real {kind}", [(shown, real)])
    randoms = map(np.random.default_rng, range(SEEDS))
    report(f"Simulated {kind}", [(shown, [(name, simulated(m, random)) for name, m in imitated]) for random in randoms])


def dance(cuts: Cuts, picture: Path | None) -> None:
    trials = recordings(DATA, cuts)
    shown = {name: excerpt(trials, own[0]) for name, own in cuts.moves.items()}
    repeats: Takes = [(name, excerpt(trials, cut)) for name, own in cuts.moves.items() for cut in own[1:]]
    unknown, standing = ([(None, excerpt(trials, cut)) for cut in own] for own in (cuts.unknown, cuts.standing))
    both_ways("repeats", shown, repeats, list(shown.items()) * LEARNERS)
    both_ways("unknown movement", shown, unknown, unknown)
    both_ways("standing", shown, standing, standing)
    if picture:
        model = Model.trained([Clip.of(motion, name) for name, motion in shown.items()], "one-shot")
        clips = [Clip.of(motion, name or "") for name, motion in repeats + unknown + standing]
        evaluation = Evaluation.of(model, clips, model.recognise(clips))
        picture.write_text(drawn(evaluation, "Real repeats, from one demonstration"), "utf-8")


def others(tuning: bool) -> None:
    """Another performer's standing against the CMU moves; and UTD-MHAD's gestures, with each person as the teacher."""
    trials, performer = recordings(DATA, REPORTED), {"": read_motion(DATA / "bvh/mocapconverter_calibration1.bvh")}
    shown = {name: excerpt(trials, own[0]) for name, own in REPORTED.moves.items()}
    if not tuning:
        standing: Takes = [(None, excerpt(performer, ("", start, start + 2))) for start in (0, 2, 4, 6, 8, 73, 75)]
        both_ways("standing by another performer", shown, standing, standing * LEARNERS)
    people = tuple("1357" if tuning else "2468")
    takes = gestures(DATA, people)
    teachers = {person: {name: takes[name, person][0] for name in TAUGHT} for person in people}
    for title, chosen in {
        "Gestures, repeated": lambda own: [(name, m) for name in TAUGHT for m in takes[name, own][1:3]],
        "Gestures, by others": lambda own: [
            (n, takes[n, other][1]) for n in TAUGHT for other in people if other != own
        ],
        "Untaught gestures": lambda own: [(None, m) for name in UNTAUGHT for m in takes[name, own][1:3]],
    }.items():
        report(title, [(teachers[person], chosen(person)) for person in people])


def ui_prmd(people: tuple[int, ...]) -> None:
    """As in scoring_recorded.py: another person's fifth repetition is the teacher of the second to the ninth."""
    takes = {person: read_ui_prmd(DATA / f"labelled/ui-prmd/s{person:02}.npz") for person in people}
    areas = []
    for exercise in range(1, 11):
        for teacher, learner in permutations(people, 2):
            routine = Routine("", takes[teacher][f"m{exercise:02}_e05_correct"])
            danced = [
                takes[learner][f"m{exercise:02}_e{n:02}_{kind}"]
                for kind in ("correct", "incorrect")
                for n in range(2, 10)
            ]
            totals = np.array([score(routine, motion).total or 0 for motion in danced])
            alike = np.array(
                [100 * np.mean([r.resemblance for r in following.readings(routine, m)[1]]) for m in danced]
            )
            areas.append([auc(tuple(v[:8]), tuple(v[8:])) for v in (totals, alike, totals + alike)])
    areas = np.reshape(areas, (10, -1, 3)).mean(1)
    row(f"UI-PRMD, people {people}: AUC of the score, of the resemblance, of their sum", *areas.mean(0))
    gains = areas[:, 2] - areas[:, 0]
    row(
        "The sum's gain over the score: mean and standard error over exercises",
        gains.mean(),
        gains.std(ddof=1) / 10**0.5,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true", help="use the trials that settings may be chosen on")
    parser.add_argument("--picture", type=Path, metavar="OUT.svg", help="draw the real takes' confusion matrix")
    parser.add_argument("--score", action="store_true", help="try the resemblance as a score instead; some minutes")
    parser.add_argument("--others", action="store_true", help="other performers, before real depth cameras")
    args = parser.parse_args()
    if args.score:
        ui_prmd((1, 2, 3) if args.tuning else (4, 5, 6, 7))
    else:
        row(
            "Takes",
            "count",
            "right, %",
            "with no rejection",
            "DTW",
            "live readings right",
            "wrong move",
            "s to name it",
        )
        if args.others:
            others(args.tuning)
        else:
            dance(TUNING if args.tuning else REPORTED, args.picture)
