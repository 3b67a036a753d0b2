"""The recognisers' parameters, FLOPs and time for a take, on one core."""

import os

os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}

import torch
from common import row
from recognition_speed import short_takes

from eightcount.models import ghost, graph
from eightcount.models.architectures import ARCHITECTURES
from eightcount.models.clips import Clip
from eightcount.models.evaluation import Evaluation
from eightcount.models.model import Model
from eightcount.models.network import cost_of
from eightcount.models.recogniser import Run
from support import sample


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


def each_model() -> None:
    clips = [Clip.of(motion, label) for label, motion in short_takes(sample().motion, 100, 9)]
    row("Taught 100 clips of nine moves", "parameters", "MFLOPs", "ms for a clip")
    for name in (name for name in ARCHITECTURES if name != "fusion"):
        model = Model.trained(clips[:9] if name == "one-shot" else clips, name, Run(steps=1, device="cpu"))
        result = Evaluation.of(model, clips[:15], model.recognise(clips[:15]))
        row(name, f"{result.parameters:,}", f"{result.flops / 1e6:.1f}" if result.flops else "", result.latency_ms)


if __name__ == "__main__":
    at_ntu_shape()
    each_model()
