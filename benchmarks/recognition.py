"""Every recogniser on UTKinect and UTD-MHAD, with ablations. It is hundreds of trainings: give it a GPU and --jobs.

Each result is added to --results as it comes, so it can be stopped and started again.
"""

import argparse
import json
import multiprocessing
import tarfile
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from common import DATA, row

from eightcount.models import poses
from eightcount.models.clips import Clip
from eightcount.models.datasets import read_clips
from eightcount.models.ensemble import Ensemble, voted
from eightcount.models.model import Model
from eightcount.models.recogniser import Run

SEEDLESS = ("kernel", "fusion", "svm", "dtw")
MODELS = (*SEEDLESS, "forest", "lstm", "ann-hmm-gnn", "cnn-lstm", "gcn-siamese", "ghost-gcn", "st-gcn")
ABLATIONS = {
    "gcn-siamese, joints only": {"bones": False},
    "ghost-gcn, joints only": {"bones": False},
    "ghost-gcn, no Ghost modules": {"ghost": False},
    "ghost-gcn, no attention": {"attention": False},
    "ghost-gcn, neither": {"ghost": False, "attention": False},
    "ann-hmm-gnn, 128-64 and 7 states": {"layers": (128, 64), "states": 7},
}
PROTOCOLS = {"split": "UTKinect 7:3", "people": "UTKinect by person", "odd": "UTD-MHAD", "wrist": "its wrist actions"}
ON_THE_THIGH = ("jog", "walk", "sit to stand", "stand to sit", "lunge", "squat")
SPLITS, SEEDS = 5, 3
Job = tuple[str, str, int, int]
_unpacked = Path()


def unpack(folder: Path) -> None:
    for name in ("utkinect", "utd-mhad"):
        with tarfile.open(DATA / "labelled" / f"{name}.tar.xz") as archive:
            archive.extractall(folder, filter="data")


def use(folder: Path) -> None:
    global _unpacked
    _unpacked = folder


@cache
def clips_of(name: str) -> list[Clip]:
    return read_clips(_unpacked / name)


def divided(protocol: str, seed: int, fold: int) -> tuple[list[Clip], list[Clip]]:
    clips = clips_of("utkinect" if protocol in ("split", "people") else "utd-mhad")
    if protocol in ("wrist", "tuning"):
        clips = [c for c in clips if (c.label not in ON_THE_THIGH if protocol == "wrist" else int(c.person) % 2)]
    people = np.array([int(clip.person) for clip in clips])
    tested = {
        "split": np.random.default_rng(seed).permutation(len(clips)) < round(0.3 * len(clips)),
        "people": people == fold + 1,
        "tuning": np.isin(people, ((1, 5), (3, 7))[fold % 2]),
    }.get(protocol, people % 2 == 0)
    return [clip for clip, out in zip(clips, tested) if not out], [clip for clip, out in zip(clips, tested) if out]


def noisy(clip: Clip, random: np.random.Generator) -> Clip:
    """White noise of a tenth of the root mean square of the joints' coordinates about the pelvis: some 3 cm."""
    level = 0.1 * np.sqrt(((clip.points - clip.points[:, [poses.PELVIS]]) ** 2).mean())
    return replace(clip, points=clip.points + level * random.standard_normal(clip.points.shape, np.float32))


def measure(job: Job) -> dict:
    name, protocol, seed, fold = job
    taught, tested = divided(protocol, seed, fold)
    model = Model.trained(taught, name.split(",")[0], Run(seed, options=ABLATIONS.get(name, {})))
    result, random = (
        {"job": job, "truth": [model.labels.index(clip.label) for clip in tested]},
        np.random.default_rng(0),
    )
    for key, clips in (("clean", tested), ("noisy", [noisy(clip, random) for clip in tested] * (protocol == "odd"))):
        if clips:
            chances, known = model.judge(clips)
            result[key] = chances.astype(float).round(3).tolist(), known.tolist()
    return result


def jobs(tuning: bool) -> Iterator[Job]:
    """The first seed of everything comes first."""
    for seed in range(SPLITS):
        for name in (*MODELS, *ABLATIONS):
            repeated = seed < (1 if name in SEEDLESS else SEEDS)
            folds = {"odd": repeated, "wrist": repeated and name in ("kernel", "fusion")}
            if name in MODELS and name != "fusion":
                folds |= {"split": 1, "people": 10 * repeated}
            for protocol, count in ({"tuning": 2 * repeated} if tuning else folds).items():
                yield from ((name, protocol, seed, fold) for fold in range(count))


def with_ensemble(results: dict[Job, dict]) -> dict[Job, dict]:
    """The ensemble's members are trained just as they are alone, so their votes are counted from those results."""
    votes, out = Ensemble.OPTIONS["votes"], dict(results)
    for protocol, seed, fold in {job[1:] for job in results if job[0] in votes}:
        seeds = {name: 0 if name in SEEDLESS and protocol != "split" else seed for name in votes}
        members = [results.get((name, protocol, seeds[name], fold), {}) for name in votes]
        if all(members):
            out["ensemble", protocol, seed, fold] = together = {"truth": members[0]["truth"]}
            for key in members[0].keys() & {"clean", "noisy"}:
                chances, known = zip(*(member[key] for member in members))
                together[key] = voted(chances, known, list(votes.values()))
    return out


def cell(results: dict[Job, dict], name: str, protocol: str, key: str = "clean") -> str:
    """Percent right, a rejection being wrong: the mean and deviation over the seeds whose folds are all done."""
    folds, shares = {"people": 10, "tuning": 2}.get(protocol, 1), []
    for seed in range(SPLITS):
        found = [results.get((name, protocol, seed, fold), {}) for fold in range(folds)]
        if all(key in result for result in found):
            right = [(np.argmax(r[key][0], 1) == r["truth"]) & r[key][1] for r in found]
            shares.append(100 * np.concatenate(right).mean())
    if len(shares) < 2:
        return f"{shares[0]:.1f}" if shares else ""
    return f"{np.mean(shares):.1f} ± {np.std(shares, ddof=1):.1f} ({len(shares)})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--results", type=Path, default=Path("build/recognition.jsonl"))
    parser.add_argument("--jobs", type=int, default=1, help="trainings at once; 0 only prints what is done")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="these architectures")
    parser.add_argument("--protocols", nargs="+", choices=PROTOCOLS, help="only these")
    parser.add_argument("--seeds", type=int, default=SPLITS, help="at most this many")
    parser.add_argument("--tuning", action="store_true", help="use the people that settings may be chosen on")
    args = parser.parse_args()
    args.results.parent.mkdir(parents=True, exist_ok=True)
    with args.results.open("a+") as file, tempfile.TemporaryDirectory() as folder:
        file.seek(0)
        results = {tuple(result["job"]): result for result in map(json.loads, file)}
        waiting = [job for job in jobs(args.tuning) if job not in results and job[0] in (args.only or job)]
        waiting = [job for job in waiting if job[1] in (args.protocols or job) and job[2] < args.seeds]
        if waiting and args.jobs:
            unpack(Path(folder))
            with multiprocessing.get_context("spawn").Pool(args.jobs, use, (Path(folder),)) as pool:
                for result in pool.imap_unordered(measure, waiting):
                    results[result["job"]] = result
                    print(json.dumps(result, separators=(",", ":")), file=file, flush=True)
    results, protocols = with_ensemble(results), {"tuning": "UTD-MHAD's odd people"} if args.tuning else PROTOCOLS
    row("Model", *protocols.values(), "UTD-MHAD with 10% noise")
    for name in ("ensemble", *MODELS, *ABLATIONS):
        row(name, *(cell(results, name, protocol) for protocol in protocols), cell(results, name, "odd", "noisy"))


if __name__ == "__main__":
    main()
