"""What the recognisers that are neural networks share: how they are fed, trained, run and measured."""

import hashlib
import warnings
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.flop_counter import FlopCounterMode

from ..core.vec import Array
from . import poses
from .clips import Clip, stacked
from .descriptors import batches
from .recogniser import Cost, Lesson, Recogniser, Run, softmax
from .storage import State, part, prefixed, sizes_in
from .training import Course, Learner, arrays_of, load, shapes_of, train
from .variation import at_frames, varied

_BATCH, _PASSES, _FEWEST_STEPS = 32, 45, 400


def random_weights(deviation: float, *shape: int) -> nn.Parameter:
    # To draw them on the meta device, PyTorch would spend two seconds importing its compiler.
    weights = torch.empty(shape)
    return nn.Parameter(weights if weights.is_meta else deviation * weights.normal_())


class Level(nn.Module):
    """Standardises `(batch, frames, ...)`, without blowing up the jitter of a joint that hardly moves."""

    def __init__(self, features: int) -> None:
        super().__init__()
        self.mean, self.spread = nn.Buffer(torch.zeros(features)), nn.Buffer(torch.ones(features))

    def fit(self, inputs: Array) -> None:
        values = torch.from_numpy(inputs).reshape(-1, len(self.mean))
        self.mean.copy_(values.mean(0))
        self.spread.copy_((values.var(0) + 0.05).sqrt())

    def forward(self, inputs: Tensor) -> Tensor:
        return ((inputs.flatten(2) - self.mean) / self.spread).view(inputs.shape)


class Network(Recogniser):
    FRAMES: ClassVar = 16
    RATE: ClassVar = 4e-3
    ALIKE: ClassVar = 1
    """Clips of one move that are drawn together."""

    def __init__(self, state: State, classes: int, options: Mapping[str, Any]) -> None:
        super().__init__(state, classes, options)
        # On this device nothing is allocated, so options cannot ask for more memory than their weights fill.
        with torch.device("meta"), warnings.catch_warnings(action="ignore"):
            sizes_in(part("net", state), shapes_of(self.build(classes, self.options)))
        self.net = self.build(classes, self.options).eval()
        load(self.net, part("net", state))

    @classmethod
    @abstractmethod
    def build(cls, classes: int, options: Mapping[str, Any]) -> Learner: ...

    @classmethod
    def inputs(cls, points: Array, options: Mapping[str, Any]) -> Array:
        return poses.channels(points, options.get("bones", True))

    @classmethod
    def finish(cls, net: Any, lesson: Lesson, run: Run) -> State:
        """Whatever is fitted once the network is trained."""
        return {}

    @classmethod
    def learn(cls, lesson: Lesson, run: Run) -> State:
        torch.manual_seed(run.seed)
        net = cls.build(len(lesson.labels), run.options)
        points, targets, sideless = lesson.points, lesson.targets, lesson.sideless
        order, counts = np.argsort(targets, kind="stable"), np.bincount(targets)

        def batch(random: np.random.Generator) -> tuple[Array, Array]:
            # Every move is drawn equally often.
            labels = np.resize(random.permutation(len(counts)), _BATCH // cls.ALIKE).repeat(cls.ALIKE)
            chosen = order[(counts.cumsum() - counts)[labels] + random.integers(counts[labels])]
            return cls.inputs(varied(points[chosen], sideless[chosen], cls.FRAMES, random), run.options), labels

        for level in (layer for layer in net.modules() if isinstance(layer, Level)):
            level.fit(np.concatenate([batch(np.random.default_rng(seed))[0] for seed in range(8)]))
        content = f"{cls.__name__} {lesson.labels} {sorted(run.options.items())}".encode() + targets.tobytes()
        steps = run.steps or max(_FEWEST_STEPS, _PASSES * len(points) // _BATCH)
        train(net, Course(batch, steps, cls.RATE, hashlib.sha256(content + points.tobytes()).hexdigest()), run)
        return prefixed("net", arrays_of(net)) | cls.finish(net, lesson, run)

    @classmethod
    def outputs(cls, forward: Callable[[Tensor], Tensor], points: Array, options: Mapping[str, Any]) -> Array:
        # Picked out and not averaged, as in training.
        points = at_frames(points, np.linspace(0, points.shape[1] - 1, cls.FRAMES)[None])
        with torch.inference_mode():
            inputs = (cls.inputs(some, options) for some in batches(points))
            return np.concatenate([forward(torch.from_numpy(batch)).numpy() for batch in inputs])

    def judge(self, clips: Sequence[Clip]) -> tuple[Array, Array]:
        return softmax(self.outputs(self.net, stacked(clips), self.options)), np.ones(len(clips), bool)

    def cost(self, clip: Clip) -> Cost:
        return cost_of(self.net, torch.from_numpy(self.inputs(stacked([clip], self.FRAMES), self.options)))


def cost_of(net: nn.Module, inputs: Tensor) -> Cost:
    with FlopCounterMode(display=False) as counter, torch.no_grad():
        net(inputs)
    # The counter does not see inside an LSTM, which uses each weight once a frame.
    recurrent = [weight for layer in net.modules() if isinstance(layer, nn.LSTM) for weight in layer.parameters()]
    unseen = 2 * inputs.shape[0] * inputs.shape[1] * sum(weight.numel() for weight in recurrent)
    return Cost(sum(weight.numel() for weight in net.parameters()), counter.get_total_flops() + unseen)
