"""scikit-learn's methods, to compare with: an SVM and a random forest."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.svm import SVC

from ..core.vec import Array
from . import descriptors as describe
from . import kernel
from .clips import Clip, stacked
from .recogniser import Cost, Lesson, Recogniser, Run, softmax
from .storage import State


class _Refitted(Recogniser):
    """scikit-learn stores a model only as a pickle. So the clips' features are stored, and it is fitted on loading."""

    SHAPES: ClassVar = {"features": ("examples", describe.OUTLINE), "targets": ("examples",), "seed": ()}
    LIMITS: ClassVar = kernel.LIMITS | {"moves": 128}

    def __init__(self, state: State, classes: int, options: Mapping[str, Any]) -> None:
        super().__init__(state, classes, options)
        self.fitted = self.estimator(int(state["seed"])).fit(state["features"], state["targets"])

    @abstractmethod
    def estimator(self, seed: int) -> Any: ...

    @classmethod
    def learn(cls, lesson: Lesson, run: Run) -> State:
        points, targets = lesson.both_sides()
        return {"features": describe.outline(points), "targets": targets, "seed": np.array(run.seed)}


class Svm(_Refitted):
    def estimator(self, seed: int) -> Any:
        return SVC(C=30)

    def judge(self, clips: Sequence[Clip]) -> tuple[Array, Array]:
        scores = self.fitted.decision_function(describe.outline(stacked(clips)))
        return softmax(2 * (scores if scores.ndim == 2 else np.c_[-scores, scores])), np.ones(len(clips), bool)

    def cost(self, clip: Clip) -> Cost:
        stored = self.fitted.support_vectors_.size + self.fitted.dual_coef_.size
        return Cost(stored, 2 * stored)


class Forest(_Refitted):
    def estimator(self, seed: int) -> Any:
        return RandomForestClassifier(200, random_state=seed)

    def judge(self, clips: Sequence[Clip]) -> tuple[Array, Array]:
        return self.fitted.predict_proba(describe.outline(stacked(clips))), np.ones(len(clips), bool)

    def cost(self, clip: Clip) -> Cost:
        return Cost(sum(tree.tree_.node_count for tree in self.fitted.estimators_), None)
