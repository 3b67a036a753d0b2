"""Left-to-right hidden Markov models with Gaussian states. Sequences are `(count, steps, features)`."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..core.vec import Array


@dataclass(frozen=True, eq=False)
class Hmm:
    """The arrays may have one more axis in front, to hold a model for each move."""

    means: Array
    """`(states, features)`, as are the variances."""
    variances: Array
    moves: Array
    """`(states, states)` chances of going from one to another. Every sequence starts in the first."""

    @classmethod
    def fitted(cls, sequences: Array, states: int, floor: Array | float, rounds: int = 8) -> Self:
        """By Baum-Welch, from an even division of time. No variance is less than `floor`."""
        count, steps, _ = sequences.shape
        place = np.linspace(0, states - 1, steps)[:, None]
        belief = np.broadcast_to(np.exp(-2 * (place - np.arange(states)) ** 2), (count, steps, states))
        allowed = np.eye(states) + np.eye(states, k=1) + 0.1 * np.eye(states, k=2)
        model = cls._estimated(sequences, belief, allowed, floor)
        for _ in range(rounds):
            forward, emitted, _ = model._forward(sequences)
            backward, passed = np.ones_like(forward), 1e-2 * allowed
            for step in range(steps - 1, 0, -1):
                ahead = emitted[:, step] * backward[:, step]
                passed = passed + model.moves * (forward[:, step - 1].T @ ahead)
                backward[:, step - 1] = ahead @ model.moves.T
            model = cls._estimated(sequences, forward * backward, passed, floor)
        return model

    @classmethod
    def _estimated(cls, sequences: Array, belief: Array, passed: Array, floor: Array | float) -> Self:
        values, shares = sequences.reshape(-1, sequences.shape[-1]), belief.reshape(-1, belief.shape[-1]) + 1e-9
        shares = (shares / shares.sum(0)).T
        means = shares @ values
        return cls(means, np.maximum(shares @ values**2 - means**2, floor), passed / passed.sum(1, keepdims=True))

    def likelihood(self, sequences: Array) -> Array:
        """`([models,] count)`: its logarithm, per step."""
        return self._forward(sequences)[2].mean(-1)

    def _forward(self, sequences: Array) -> tuple[Array, Array, Array]:
        """Each step's belief so far, its emissions on the same scale, and the logarithm of its chance."""
        means, variances = (values[..., None, :, :].swapaxes(-1, -2) for values in (self.means, self.variances))
        offsets = (means**2 / variances + np.log(2 * np.pi * variances)).sum(-2, keepdims=True)
        logs = sequences @ (means / variances) - 0.5 * (sequences**2 @ (1 / variances) + offsets)
        chances = logs.max(-1)
        # The floor keeps a state that cannot be reached yet from taking all the chance away.
        emitted = np.exp(np.maximum(logs - chances[..., None], -30), dtype=float)
        forward, expected = np.empty_like(emitted), np.eye(emitted.shape[-1])[0]
        for step in range(sequences.shape[1]):
            total = (expected * emitted[..., step, :]).sum(-1)
            emitted[..., step, :] /= total[..., None]
            forward[..., step, :] = expected * emitted[..., step, :]
            chances[..., step] += np.log(total)
            expected = forward[..., step, :] @ self.moves
        return forward, emitted, chances
