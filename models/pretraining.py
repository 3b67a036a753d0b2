"""Rebuild the shipped encoder: `python -m eightcount.models.pretraining DATA`. See docs/model-card.md."""

import argparse
import hashlib
import os
import sys
import tarfile
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from ..core.errors import EightcountError, naming
from ..core.formats import read_motion
from ..core.motion import Motion
from . import encoder
from .clips import Clip
from .inventing import Inventor
from .published import read_ui_prmd
from .recogniser import Run
from .siamese import Twin
from .storage import write_arrays
from .training import Course, arrays_of, train

# Nothing by CMU's dancers 05, 49 or 131, nor by UI-PRMD's people 4 to 7: the encoder is measured on those.
TRIALS = (
    *(f"{partner}_{trial:02}_scaled" for partner in (60, 61) for trial in (1, 2, 3, 4, 5, 6, 7, 11)),
    *(f"indian_{trial:02}" for trial in (4, 6, 7, 8, 13, 14)),
    *("02_01", "02_04", "07_01", "35_18"),
)
PEOPLE = (1, 2, 3)
SETTINGS = {"steps": 2000, "pairs": 128, "strength": 1.5, "temperature": 0.1}
_EXERCISES_SHARE = 0.2


def cmu_trials(data: Path, names: Sequence[str]) -> list[Motion]:
    """From the folder of public recordings, where they lie loose or in its archive."""
    packed, paths = data / "cmu" / "more-dances.tar.xz", {name: data / "cmu" / f"{name}.bvh" for name in names}
    with naming(packed), tarfile.open(packed) as archive, tempfile.TemporaryDirectory() as folder:
        for member in () if all(map(Path.exists, paths.values())) else archive:
            if (name := Path(member.name).stem) in paths and (file := archive.extractfile(member)):
                paths[name] = Path(folder, f"{name}.bvh")
                paths[name].write_bytes(file.read())
        return [read_motion(path) for path in paths.values()]


def corpus(data: Path) -> list[Clip]:
    dances = [Clip.of(motion, "dance") for motion in cmu_trials(data, TRIALS)]
    exercises = (read_ui_prmd(data / "labelled" / "ui-prmd" / f"s{person:02}.npz") for person in PEOPLE)
    return dances + [Clip.of(motion, "exercise") for takes in exercises for motion in takes.values()]


def pretrain(clips: Sequence[Clip], output: Path, run: Run, workers: int = 0) -> None:
    settings = SETTINGS | dict(run.options) | {"steps": run.steps or SETTINGS["steps"]}
    lengths, dance = np.array([len(clip.points) for clip in clips]), np.array([clip.label == "dance" for clip in clips])
    shares = np.where(dance, (1 - _EXERCISES_SHARE) / lengths[dance].sum(), _EXERCISES_SHARE / lengths[~dance].sum())
    inventor = Inventor([clip.points for clip in clips], (lengths * shares).tolist(), settings["strength"])
    net = Twin(encoder.initial(np.random.default_rng(run.seed)), settings["temperature"])
    fingerprint = hashlib.sha256(f"{settings} {lengths.tolist()}".encode()).hexdigest()
    batch = partial(inventor.batch, pairs=settings["pairs"])
    train(net, Course(batch, settings["steps"], 3e-3, fingerprint, workers), run)
    if int(os.environ.get("RANK", 0)) == 0:
        weights = {name: value.astype(np.float16) for name, value in arrays_of(net).items()}
        write_arrays(
            output, "encoder", weights, {"settings": settings, "seed": run.seed, "trials": TRIALS, "people": PEOPLE}
        )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m eightcount.models.pretraining", description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA", help="the folder of public recordings")
    parser.add_argument("-o", "--output", type=Path, default=encoder.SHIPPED, help="default: the shipped weights")
    parser.add_argument("--steps", type=int, help=f"default: {SETTINGS['steps']}")
    parser.add_argument("--workers", type=int, default=0, help="processes that invent batches")
    args = parser.parse_args()
    checkpoint = args.output.with_name(args.output.name + ".partial")
    run = Run(
        steps=args.steps,
        checkpoint=checkpoint,
        report=lambda *now: print("step {} of {}, loss {:.3f}".format(*now), file=sys.stderr),
    )
    try:
        pretrain(corpus(args.data), args.output, run, args.workers)
    except EightcountError as error:
        sys.exit(str(error))
    checkpoint.unlink(missing_ok=True)


if __name__ == "__main__":
    main()
