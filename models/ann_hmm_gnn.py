"""ANN-HMM-GNN: a perceptron reads short windows, an HMM for each move their order, and a graph network the body."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from ..core import series
from ..core.vec import Array
from . import graph, poses
from .clips import Clip, stacked
from .hmm import Hmm
from .network import Level, Network
from .recogniser import Cost, Lesson, Run, softmax
from .storage import State, part, prefixed, size_of
from .training import Learner
from .variation import varied

WINDOW, STEP = 10, 5
_OBSERVED, _SEQUENCES, _WIDTH = 20, 120, 32
_HMM_WEIGHT = 0.3


class Branches(Learner):
    def __init__(self, classes: int, layers: Sequence[int]) -> None:
        super().__init__()
        joints, channels = len(poses.JOINTS), 9
        self.level = Level(joints * channels)
        self.perceptron = nn.Sequential()
        for inputs, outputs in pairwise((WINDOW * joints * channels, *layers)):
            self.perceptron.extend([nn.Linear(inputs, outputs), nn.LayerNorm(outputs), nn.ReLU(), nn.Dropout(0.1)])
        self.window_head = nn.Linear(layers[-1], classes)
        self.links = nn.Buffer(torch.tensor(graph.normalised(graph.hops(poses.PARENTS) <= 1)), persistent=False)
        self.graph_layers = nn.ModuleList(nn.Linear(size, 2 * _WIDTH) for size in (WINDOW * channels, _WIDTH))
        self.body = nn.Sequential(nn.Linear(joints * _WIDTH, 128), nn.LayerNorm(128), nn.ReLU())
        self.graph_head = nn.Sequential(nn.Dropout(0.3), nn.Linear(3 * 128, classes))

    def forward(self, inputs: Tensor) -> Tensor:
        """`(batch, windows, features + classes)`: the perceptron's last layer, then both branches' votes summed."""
        features, by_window, by_graph = self._branches(inputs)
        votes = by_window.log_softmax(1) + by_graph.log_softmax(1)
        return torch.cat([features, votes[:, None].expand(-1, features.shape[1], -1)], -1)

    def loss(self, inputs: Tensor, targets: Tensor) -> Tensor:
        votes = torch.cat(self._branches(inputs)[1:])
        return nn.functional.cross_entropy(votes, targets.repeat(2), label_smoothing=0.1)

    def _branches(self, inputs: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        windows = self.level(inputs).unfold(1, WINDOW, STEP).flatten(3)
        features, x = self.perceptron(windows.flatten(2)), windows
        for layer in self.graph_layers:
            own, passed = layer(x).chunk(2, -1)
            x = (own + self.links @ passed).relu()
        thirds = nn.functional.adaptive_avg_pool1d(self.body(x.flatten(2)).mT, 3)
        return features, self.window_head(features.mean(1)), self.graph_head(thirds.flatten(1))


class AnnHmmGnn(Network):
    OPTIONS: ClassVar = {"layers": (256, 128, 64), "states": 5}
    SHAPES: ClassVar = {
        **dict.fromkeys(("hmm.means", "hmm.variances"), ("moves", "states", "observed")),
        "hmm.moves": ("moves", "states", "states"),
        "axes": ("features", "observed"),
        "least": (),
    }
    LIMITS: ClassVar = {**Network.LIMITS, "states": 32, "observed": _OBSERVED}
    FRAMES: ClassVar = 50

    @classmethod
    def build(cls, classes: int, options: Mapping[str, Any]) -> Learner:
        return Branches(classes, options["layers"])

    @classmethod
    def finish(cls, net: Any, lesson: Lesson, run: Run) -> State:
        random, classes = np.random.default_rng(run.seed), len(lesson.labels)
        members = [np.flatnonzero(lesson.targets == label) for label in range(classes)]
        chosen = np.concatenate([np.resize(own[series.spread(len(own), _SEQUENCES)], _SEQUENCES) for own in members])
        points = varied(lesson.points[chosen], lesson.sideless[chosen], cls.FRAMES, random, 1.5)
        features = cls.outputs(net, points, run.options)[..., :-classes].astype(float)
        spreads, axes = np.linalg.eigh(np.cov(features.reshape(-1, features.shape[-1]).T))
        axes = axes[:, -_OBSERVED:] / np.sqrt(spreads[-_OBSERVED:] + 1e-6)
        by_move = np.split(features @ axes, classes)
        models = [Hmm.fitted(own, run.options["states"], 0.2) for own in by_move]
        arrays = {field.name: np.stack([getattr(model, field.name) for model in models]) for field in fields(Hmm)}
        # A clip is of no known move if it is less likely than almost any of these variations.
        least = np.quantile([model.likelihood(own) for model, own in zip(models, by_move)], 0.002)
        return prefixed("hmm", arrays) | {"axes": axes, "least": np.array(least)}

    def judge(self, clips: Sequence[Clip]) -> tuple[Array, Array]:
        features, votes = np.split(self.outputs(self.net, stacked(clips), self.options), [-self.classes], -1)
        likelihoods = Hmm(**part("hmm", self.state)).likelihood(features @ self.state["axes"]).T
        return softmax((votes[:, 0] + _HMM_WEIGHT * likelihoods) / 2), likelihoods.max(1) >= self.state["least"]

    def cost(self, clip: Clip) -> Cost:
        net, own = super().cost(clip), size_of(part("hmm", self.state)) + self.state["axes"].size
        return Cost(net.parameters + own, (net.flops or 0) + 2 * own * ((self.FRAMES - WINDOW) // STEP + 1))
