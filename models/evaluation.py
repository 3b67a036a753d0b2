"""How well a model does on labelled clips."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ..core import series
from ..core.errors import EightcountError
from ..core.vec import Array
from .clips import Clip, composed
from .model import Model, Verdict

_FOLDS = 5


@dataclass(frozen=True, eq=False)
class Evaluation:
    labels: tuple[str, ...]
    confusion: Array
    """Counts by true label and given label. The last row is of moves that the model was not taught, and the last
    column of clips that it rejected."""
    parameters: int
    flops: int | None
    latency_ms: float

    @classmethod
    def of(cls, model: Model, clips: Sequence[Clip], verdicts: Sequence[Verdict]) -> Self:
        labels = model.labels
        index, confusion = {composed(label): i for i, label in enumerate(labels)}, np.zeros((len(labels) + 1,) * 2, int)
        for clip, verdict in zip(clips, verdicts, strict=True):
            given = -1 if verdict.label is None else index[composed(verdict.label)]
            confusion[index.get(composed(clip.label), -1), given] += 1
        sample, times = [clips[i] for i in series.spread(len(clips), 15)], []
        for clip in sample:
            start = time.perf_counter()
            model.recognise([clip])
            times.append(time.perf_counter() - start)
        cost = model.recogniser.cost(sorted(sample, key=lambda clip: clip.seconds)[len(sample) // 2])
        return cls(labels, confusion, cost.parameters, cost.flops, 1000 * float(np.median(times)))

    def to_json(self) -> dict[str, Any]:
        """A rejected clip is right only if its move was not taught. The means are over the moves that were danced."""
        counts = self.confusion
        right, danced, given = np.diag(counts)[:-1], counts.sum(1)[:-1], counts.sum(0)[:-1]
        each = {
            "precision": right / np.maximum(given, 1),
            "recall": right / np.maximum(danced, 1),
            "f1": 2 * right / np.maximum(danced + given, 1),
        }
        return {
            "clips": int(counts.sum()),
            "accuracy": _share(np.trace(counts), counts.sum()),
            **{name: _share(values[danced > 0].sum(), (danced > 0).sum()) for name, values in each.items()},
            "rejection_rate": _share(counts[:-1, -1].sum(), danced.sum()),
            "unknown_rejected": _share(counts[-1, -1], counts[-1].sum()),
            "parameters": self.parameters,
            "flops": self.flops,
            "latency_ms": round(self.latency_ms, 2),
            "labels": list(self.labels),
            "confusion": counts.tolist(),
            "moves": {
                label: {"clips": int(danced[i])}
                | {name: _share(values[i], danced[i] > 0) for name, values in each.items()}
                for i, label in enumerate(self.labels)
            },
        }


def _share(part: Any, whole: Any) -> float | None:
    return round(float(part / whole), 4) if whole else None


def folds(clips: Sequence[Clip], seed: int = 0) -> tuple[list[Array], bool]:
    """Up to five masks of the clips to test on; and whether they keep people apart, as they do if all are known."""
    people, labels = np.array([clip.person for clip in clips]), np.array([clip.label for clip in clips])
    by_person = "" not in people and len(set(people)) > 1
    if by_person:
        groups = np.unique(people, return_inverse=True)[1] % _FOLDS
    else:
        order = np.lexsort((np.random.default_rng(seed).random(len(clips)), labels))
        groups = np.argsort(order) % _FOLDS
    if any(len(set(groups[labels == label])) < 2 for label in set(labels)):
        lacking = "two people" if by_person else "two takes"
        raise EightcountError(f"to train and test on one folder, every move needs {lacking}; or give a --model")
    return [groups == group for group in np.unique(groups)], by_person
