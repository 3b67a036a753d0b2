"""The one trainer: on a GPU if there is one, on several processes under torchrun, and able to resume."""

import atexit
import math
import os
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, distributed, nn
from torch.utils.data import DataLoader, Dataset

from ..core.errors import EightcountError, naming
from ..core.vec import Array
from .recogniser import Run
from .storage import Shapes, State, part, prefixed, read_arrays, write_arrays

SAVE_EVERY = 10.0
"""Seconds."""


class Learner(nn.Module):
    def loss(self, inputs: Tensor, targets: Tensor) -> Tensor:
        return nn.functional.cross_entropy(self(inputs), targets, label_smoothing=0.1)


@dataclass(frozen=True)
class Course:
    batch: Callable[[np.random.Generator], tuple[Array, Array]]
    """Draws inputs and targets."""
    steps: int
    rate: float
    fingerprint: str
    """Differs whenever the data or the settings do."""
    workers: int = 0


class _Batches(Dataset):
    """A batch depends only on its number, so a resumed training is the one that was stopped."""

    def __init__(self, course: Course, seed: int, rank: int) -> None:
        self._course, self._seed, self._rank = course, seed, rank

    def __getitem__(self, step: int) -> tuple[Array, Array]:
        return self._course.batch(np.random.default_rng([self._seed, self._rank, step]))


class _Objective(nn.Module):
    """The loss as `forward`, which is where DistributedDataParallel listens."""

    def __init__(self, learner: Learner) -> None:
        super().__init__()
        self.learner = learner

    def forward(self, inputs: Tensor, targets: Tensor) -> Tensor:
        return self.learner.loss(inputs, targets)


def device_for(name: str | None) -> torch.device:
    if name is None:
        return torch.device(f"cuda:{os.environ.get('LOCAL_RANK', 0)}" if torch.cuda.is_available() else "cpu")
    try:
        return torch.zeros(1, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise EightcountError(f"the device {name!r} cannot be used: {str(error).splitlines()[0][:120]}") from error


def _team(device: torch.device) -> tuple[int, int]:
    """This process's rank, and how many there are."""
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        return 0, 1
    if not distributed.is_initialized():
        # Left alone, the processes of one machine would listen on whatever address its name has.
        if os.environ.get("LOCAL_WORLD_SIZE") == os.environ["WORLD_SIZE"] and Path("/sys/class/net/lo").exists():
            for name in ("GLOO_SOCKET_IFNAME", "NCCL_SOCKET_IFNAME"):
                os.environ.setdefault(name, "lo")
        if device.type == "cuda":
            torch.cuda.set_device(device)
        distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
        atexit.register(distributed.destroy_process_group)
    return distributed.get_rank(), distributed.get_world_size()


def arrays_of(module: nn.Module) -> State:
    return {name: value.cpu().numpy() for name, value in module.state_dict().items()}


def shapes_of(module: nn.Module) -> Shapes:
    return {name: tuple(value.shape) for name, value in module.state_dict().items()}


def load(module: nn.Module, state: State) -> None:
    module.load_state_dict({name: torch.tensor(value) for name, value in state.items()})


def train(learner: Learner, course: Course, run: Run) -> None:
    """AdamW, with a warm-up and a cosine decay. The learner ends on the CPU, ready to judge."""
    device = device_for(run.device)
    rank, team = _team(device)
    optimiser = torch.optim.AdamW(learner.to(device).parameters(), course.rate, weight_decay=0.05, fused=True)
    fingerprint = f"{course.fingerprint} {course.steps} {run.seed} {team}"
    first = _resume(run.checkpoint, fingerprint, course.steps, learner, optimiser)
    objective = _Objective(learner).train()
    if team > 1:
        # It is said of 1-by-1 kernels, whose strides make no difference.
        warnings.filterwarnings("ignore", "Grad strides do not match")
        objective = nn.parallel.DistributedDataParallel(objective)
    steps, saved = range(first, course.steps), time.monotonic()
    batches = DataLoader(_Batches(course, run.seed, rank), None, sampler=steps, num_workers=course.workers)
    for step, (inputs, targets) in zip(steps, batches):
        # Dropout, too, must depend on the step alone.
        generator = torch.cuda.default_generators[device.index] if device.type == "cuda" else torch.default_generator
        generator.manual_seed(hash((run.seed, rank, step)) % 2**63)
        share = (step + 1) / course.steps
        optimiser.param_groups[0]["lr"] = course.rate * min(10 * share, 0.51 + 0.49 * math.cos(math.pi * share))
        loss = objective(inputs.to(device), targets.to(device))
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(learner.parameters(), 2.0)
        optimiser.step()
        if rank == 0 and run.checkpoint and time.monotonic() - saved >= SAVE_EVERY:
            _save(run.checkpoint, fingerprint, step + 1, learner, optimiser)
            saved = time.monotonic()
        if rank == 0 and (step == first or (step + 1) % 10 == 0 or step + 1 == course.steps):
            run.report(step + 1, course.steps, loss.item())
    if not all(value.isfinite().all() for value in learner.cpu().eval().state_dict().values()):
        raise EightcountError("the training has diverged; delete any .partial file, and try another seed")


def _save(path: Path, fingerprint: str, step: int, learner: Learner, optimiser: torch.optim.Optimizer) -> None:
    arrays = prefixed("learner", arrays_of(learner))
    for number, moments in optimiser.state_dict()["state"].items():
        arrays |= prefixed(str(number), {name: value.cpu().numpy() for name, value in moments.items()})
    write_arrays(path, "checkpoint", arrays, {"fingerprint": fingerprint, "step": step})


def _resume(path: Path | None, fingerprint: str, steps: int, learner: Learner, optimiser: torch.optim.Optimizer) -> int:
    """The number of steps already taken."""
    if path is None or not path.exists():
        return 0
    try:
        arrays, details = read_arrays(path, "checkpoint")
        if details.get("fingerprint") != fingerprint:
            return 0
        with naming(path):
            return _restore(arrays, details.get("step"), steps, learner, optimiser)
    except EightcountError as error:
        raise EightcountError(f"{error} (delete it to start afresh)") from error


def _restore(arrays: State, step: object, steps: int, learner: Learner, optimiser: torch.optim.Optimizer) -> int:
    # The fused optimiser would write past the end of a moment that is too short.
    shapes = prefixed("learner", shapes_of(learner))
    for number, weight in enumerate(learner.parameters()):
        shapes |= prefixed(str(number), {"step": (), "exp_avg": weight.shape, "exp_avg_sq": weight.shape})
    found = {name: value.shape for name, value in arrays.items()}
    if found != shapes or type(step) is not int or not 0 < step <= steps:
        raise EightcountError("the checkpoint is damaged")
    load(learner, part("learner", arrays))
    groups = optimiser.state_dict()["param_groups"]
    moments = {
        n: {name: torch.tensor(value) for name, value in part(str(n), arrays).items()} for n in groups[0]["params"]
    }
    optimiser.load_state_dict({"state": moments, "param_groups": groups})
    return step
