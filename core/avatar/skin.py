"""Any skinned body at rest, ready to pose and draw: our mannequin, or a user's avatar."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..retarget import Target
from ..vec import Array, length

_LANDMARKS = 64


@dataclass(frozen=True, eq=False)
class Skin:
    target: Target
    vertices: Array
    normals: Array
    triangles: Array
    bones: Array
    """`(vertices, 4)`, the one that counts most first."""
    weights: Array
    """`(vertices, 4)`, each row summing to one."""
    ink: Array
    """`(vertices,)`: 0 for skin, up to 1 for hair and features."""

    @cached_property
    def landmarks(self) -> tuple[Array, float]:
        """A few vertices spread over the body, and the metres within which one is of every other."""
        chosen, gaps = [0], np.full(len(self.vertices), np.inf)
        for _ in range(_LANDMARKS):
            gaps = np.minimum(gaps, length(self.vertices - self.vertices[chosen[-1]]))
            chosen.append(int(gaps.argmax()))
        return np.array(chosen), float(gaps.max())
