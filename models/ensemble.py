"""Several recognisers that vote."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from ..core.vec import Array
from . import kernel
from .architectures import architecture
from .clips import Clip
from .recogniser import Cost, Lesson, Recogniser, Run
from .storage import State, part, prefixed


def voted(chances: Sequence[Array], familiar: Sequence[Array], votes: list[float]) -> tuple[Array, Array]:
    return np.average(chances, 0, votes), np.average(familiar, 0, votes) > 0.5


class Ensemble(Recogniser):
    OPTIONS: ClassVar = {"votes": {"kernel": 0.5, "ghost-gcn": 0.25, "gcn-siamese": 0.25}}
    LIMITS: ClassVar = kernel.LIMITS

    def __init__(self, state: State, classes: int, options: Mapping[str, Any]) -> None:
        super().__init__(state, classes, options)
        kinds = {name: architecture(name) for name in self.options["votes"]}
        self._members = [kind(part(name, state), classes, {}) for name, kind in kinds.items()]

    @classmethod
    def learn(cls, lesson: Lesson, run: Run) -> State:
        state: State = {}
        kinds = {name: architecture(name) for name in run.options["votes"]}
        saved = [run.checkpoint and run.checkpoint.with_suffix(f".{name}.partial") for name in kinds]
        for (name, kind), checkpoint in zip(kinds.items(), saved):
            state |= prefixed(name, kind.learn(lesson, replace(run, checkpoint=checkpoint, options=kind.OPTIONS)))
        for checkpoint in filter(None, saved):
            checkpoint.unlink(missing_ok=True)
        return state

    def judge(self, clips: Sequence[Clip]) -> tuple[Array, Array]:
        chances, familiar = zip(*(member.judge(clips) for member in self._members))
        return voted(chances, familiar, list(self.options["votes"].values()))

    def cost(self, clip: Clip) -> Cost:
        costs = [member.cost(clip) for member in self._members]
        return Cost(sum(cost.parameters for cost in costs), sum(cost.flops or 0 for cost in costs))
