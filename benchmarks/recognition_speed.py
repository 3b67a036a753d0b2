"""The size and speed of the recognisers, on one core. Under a minute; --commands times the command line instead."""

import os
import sys

if "--commands" not in sys.argv:
    os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}

import argparse
import subprocess
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from common import best_of, row

from eightcount.core import simulate
from eightcount.core.formats import write_motion
from eightcount.core.motion import Motion
from eightcount.core.routine import Routine
from eightcount.models import encoder, ghost, graph, recognise_moves, windows
from eightcount.models.architectures import ARCHITECTURES
from eightcount.models.clips import Clip
from eightcount.models.evaluation import Evaluation
from eightcount.models.following import Follower
from eightcount.models.model import Model
from eightcount.models.network import cost_of
from eightcount.models.recogniser import Run
from eightcount.sample_scenes import first_steps


def at_ntu_shape() -> None:
    """Papers on NTU count a multiplication with its addition as one, for 300 frames of two bodies, and 60 classes."""
    row("At NTU's shape", "million parameters", "GFLOPs as the paper counts")
    for name, options in (
        ("ST-GCN", ghost.FULL_ST_GCN),
        ("Ghost GCN, the paper's", ghost.PAPER),
        ("Ghost GCN, default", ghost.GhostGcn.OPTIONS),
    ):
        cost = cost_of(ghost.Backbone(60, 3, graph.NTU_PARENTS, options).eval(), torch.zeros(2, 300, 25, 3))
        row(name, cost.parameters / 1e6, (cost.flops or 0) / 2e9)


def takes(count: int, seed: int) -> list[tuple[str, Motion]]:
    """Simulated learners of nine two-second passages of the sample routine."""
    motion, random = first_steps.routine().motion, np.random.default_rng(seed)
    passages = [simulate.retimed(motion, partial(np.add, 1 + 2 * n), 2) for n in range(9)]
    learners = (simulate.with_body(passages[n % 9], simulate.random_body(random)) for n in range(count))
    return [(f"passage {n % 9}", simulate.through_depth_camera(learner, random)) for n, learner in enumerate(learners)]


def each_model() -> None:
    clips = [Clip.of(motion, label) for label, motion in takes(100, 0)]
    row("Taught 100 clips of nine moves", "parameters", "MFLOPs", "ms for a clip")
    for name in (name for name in ARCHITECTURES if name != "fusion"):
        model = Model.trained(clips[:9] if name == "one-shot" else clips, name, Run(steps=1, device="cpu"))
        result = Evaluation.of(model, clips[:15], model.recognise(clips[:15]))
        row(name, f"{result.parameters:,}", f"{result.flops / 1e6:.1f}" if result.flops else "", result.latency_ms)


def live() -> None:
    sample = first_steps.routine()
    learner = first_steps.simulated_learner(sample.motion).resampled(30)
    row("Routine", "s to study it", "ms for a live window: median", "99th percentile", "s for a take as long")
    for seconds in (sample.motion.duration, 300):
        motion = simulate.retimed(sample.motion, lambda t: t % sample.motion.duration, seconds)
        routine, start, times = Routine("", replace(motion, rotations=None)), time.perf_counter(), []
        follower, study = Follower(routine), time.perf_counter() - start
        for frame in range(len(learner)):
            follower.see(learner[frame : frame + 1])
            times += [1000 * best_of(1, follower.read)] if frame % 3 == 0 else []
        whole = best_of(1, partial(recognise_moves, routine, motion))
        row(f"{seconds:.0f} s", study, *np.quantile(times, (0.5, 0.99)), whole)
    window, weights = np.zeros((1, windows.FRAMES, 15, 9), np.float32), encoder.shipped()
    tensors = {name: torch.tensor(value) for name, value in weights.items()}
    with torch.inference_mode():
        calls = (
            partial(encoder.embed, np, weights, window),
            partial(encoder.embed, torch, tensors, torch.tensor(window)),
        )
        row("The encoder alone, ms in NumPy and in PyTorch", *(1000 * best_of(200, call) for call in calls))


def commands(names: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for seed, part in enumerate(("taught", "tested")):
            for n, (label, motion) in enumerate(takes(100, seed)):
                write_motion(motion, Path(folder, part, label, f"{n}.csv"))
        run = partial(subprocess.run, cwd=folder, check=True, capture_output=True)
        row("100 takes each", "s to train", "to recognize", "to evaluate")
        for name in names:
            lines = (
                ["train", "taught", "-o", "model", "--arch", name],
                ["recognize", *Path(folder).glob("tested/*/*"), "--model", "model"],
                ["evaluate", "tested", "--model", "model"],
            )
            row(name, *(best_of(1, partial(run, [sys.executable, "-m", "eightcount.cli", *line])) for line in lines))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--commands", nargs="+", metavar="ARCH")
    if names := parser.parse_args().commands:
        commands(names)
    else:
        live()
        at_ntu_shape()
        each_model()
