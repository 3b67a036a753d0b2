"""The shipped encoder: moves from one demonstration, as clips and live; and its resemblance as a score on UI-PRMD."""

import argparse
from itertools import permutations
from pathlib import Path

import numpy as np
from common import DATA, row
from recognition_moves import REPORTED, TUNING, Cuts, excerpt, recordings, simulated, strung_together
from scoring_recorded import auc

from eightcount.core.motion import Motion
from eightcount.core.routine import Routine
from eightcount.core.scoring import score
from eightcount.models import following
from eightcount.models.clips import Clip
from eightcount.models.confusion import drawn
from eightcount.models.published import read_ui_prmd
from eightcount.models.evaluation import Evaluation
from eightcount.models.model import Model

SEEDS, LEARNERS = 3, 5
Takes = list[tuple[str | None, Motion]]


def named_live(routine: Routine, takes: Takes) -> tuple[float, float]:
    """The share of readings that are right once a window is full, and the median seconds until the first is."""
    follower, right, waits = following.Follower(routine), [], []
    for label, motion in takes:
        said = []
        for frame in range(len(motion)):
            follower.see(motion[frame : frame + 1])
            if frame % 3 == 0:
                said.append(follower.read().label == label)
        right += said[min(9, len(said) - 1) :]
        waits.append(said.index(True) / 10 if any(said) else np.inf)
    return float(np.mean(right)), float(np.median(waits))


def dance(cuts: Cuts, picture: Path | None) -> None:
    trials = recordings(DATA, cuts)
    shown = {name: excerpt(trials, own[0]) for name, own in cuts.moves.items()}
    real: dict[str, Takes] = {
        "repeats": [(name, excerpt(trials, cut)) for name, own in cuts.moves.items() for cut in own[1:]],
        "unknown movement": [(None, excerpt(trials, cut)) for cut in cuts.unknown],
        "standing": [(None, excerpt(trials, cut)) for cut in cuts.standing],
    }
    sets = {f"Real {kind}": [takes] for kind, takes in real.items() if takes}
    for kind, takes in (real | {"repeats": list(shown.items()) * LEARNERS}).items():
        randoms = map(np.random.default_rng, range(SEEDS))
        sets[f"Simulated {kind}"] = [[(name, simulated(m, random)) for name, m in takes] for random in randoms]
    demonstrations = [Clip.of(motion, name) for name, motion in shown.items()]
    model, dtw = (Model.trained(demonstrations, name) for name in ("one-shot", "dtw"))
    routine = strung_together(shown)
    row(
        "Takes",
        "count",
        "right, %",
        "nearest is right",
        "DTW's nearest is right",
        "live readings right",
        "s to name it",
    )
    for title, seeds in sets.items():
        figures = []
        for takes in seeds:
            clips, labels = [Clip.of(motion) for _, motion in takes], np.array([name for name, _ in takes])
            ours, theirs, (live, wait) = model.recognise(clips), dtw.recognise(clips), named_live(routine, takes)
            guesses = [v.label for v in ours], [v.nearest for v in ours], [v.nearest for v in theirs]
            figures.append([*(100 * np.mean(labels == guess) for guess in guesses), 100 * live, wait])
        cells = [f"{m:.1f}" + f" ± {s:.1f}" * (len(seeds) > 1) for m, s in zip(np.mean(figures, 0), np.std(figures, 0))]
        known = seeds[0][0][0] is not None
        row(title, len(seeds[0]), *(cell if known or i in (0, 3) else "" for i, cell in enumerate(cells)))
    if picture:
        clips = [Clip.of(motion, name or "") for takes in real.values() for name, motion in takes]
        picture.write_text(
            drawn(Evaluation.of(model, clips, model.recognise(clips)), "Real repeats, from one demonstration"), "utf-8"
        )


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
    args = parser.parse_args()
    if args.score:
        ui_prmd((1, 2, 3) if args.tuning else (4, 5, 6, 7))
    else:
        dance(TUNING if args.tuning else REPORTED, args.picture)
