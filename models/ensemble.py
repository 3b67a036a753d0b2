"""Several recognisers that vote."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from ..core.vec import Array
from .architectures import architecture
from .clips import Clip
from .recogniser import Cost, Lesson, Recogniser, Run, State, part, prefixed


class Ensemble(Recogniser):
    OPTIONS: ClassVar = {"votes": {"kernel": 0.5, "ghost-gcn": 0.5}}

    def __init__(self, state: State, classes: int, options: Mapping[str, Any]) -> None:
        super().__init__(state, classes, options)
        kinds = {name: architecture(name) for name in options["votes"]}
        self._members = [kind(part(name, state), classes, kind.OPTIONS) for name, kind in kinds.items()]

    @classmethod
    def learn(cls, lesson: Lesson, run: Run) -> State:
        state: State = {}
        for name in run.options["votes"]:
            kind = architecture(name)
            state |= prefixed(name, kind.learn(lesson, replace(run, options=kind.OPTIONS)))
        return state

    def judge(self, clips: Sequence[Clip]) -> tuple[Array, Array]:
        chances, familiar = zip(*(member.judge(clips) for member in self._members))
        return np.average(chances, 0, list(self.options["votes"].values())), np.all(familiar, 0)

    def cost(self, clip: Clip) -> Cost:
        costs = [member.cost(clip) for member in self._members]
        return Cost(sum(cost.parameters for cost in costs), sum(cost.flops or 0 for cost in costs))
