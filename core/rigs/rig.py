"""A hierarchy of bones, free of any file format or of Blender."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .. import quat
from ..errors import EightcountError
from ..vec import Array, length

MAX_BONES, MAX_DEPTH = 5000, 500


Bones = dict[str, int]
"""Joint name to the index of its bone in a rig."""


@dataclass(frozen=True, eq=False)
class Rig:
    """Bones in their rest pose, in the room. Parents come before their children."""

    names: tuple[str, ...]
    parents: tuple[int, ...]
    """-1 for a root."""
    heads: Array
    """`(bones, 3)`."""
    rotations: Array
    """`(bones, 4)`."""
    helpers: frozenset[int] = frozenset()
    """Bones that move no skin, such as controls, and so are not the body's own."""
    automatic: frozenset[int] = frozenset()
    """Bones that the rig moves by itself."""
    connected: frozenset[int] = frozenset()
    """Bones that cannot be moved away from their parent."""
    hinged: frozenset[int] = frozenset()
    """Bones that do not inherit their parent's rotation."""

    def __post_init__(self) -> None:
        check_bones(len(self.parents))
        depths = {-1: 0}
        for bone, parent in enumerate(self.parents):
            depths[bone] = depths[parent] + 1
        if max(depths.values()) > MAX_DEPTH:
            raise EightcountError(f"the skeleton is nested deeper than the limit of {MAX_DEPTH} joints")

    @cached_property
    def children(self) -> list[list[int]]:
        out: list[list[int]] = [[] for _ in self.names]
        for bone, parent in enumerate(self.parents):
            if parent >= 0:
                out[parent].append(bone)
        return out

    def path(self, bone: int) -> list[int]:
        """From the root down to `bone`."""
        out = []
        while bone >= 0:
            out.append(bone)
            bone = self.parents[bone]
        return out[::-1]

    def between(self, top: int, bottom: int) -> list[int]:
        """The bones strictly between the two; none unless `bottom` hangs from `top`."""
        path = self.path(bottom)
        return path[path.index(top) + 1 : -1] if top in path else []

    def below(self, bone: int) -> list[int]:
        """Every descendant, nearest first."""
        out = list(self.children[bone])
        for descendant in out:
            out.extend(self.children[descendant])
        return out

    def fork(self, *bones: int) -> int | None:
        """The lowest bone that all of these hang from."""
        shared = [row[0] for row in zip(*map(self.path, bones)) if len(set(row)) == 1]
        return shared[-1] if shared else None

    def distance(self, a: int, b: int) -> float:
        return float(length(self.heads[a] - self.heads[b]))

    def with_ancestors(self, bones: list[int]) -> list[int]:
        return sorted({ancestor for bone in bones for ancestor in self.path(bone)})


def check_bones(count: int) -> None:
    if count > MAX_BONES:
        raise EightcountError(f"there are more than the limit of {MAX_BONES:,} joints or markers")


def forward_kinematics(
    parents: tuple[int, ...], local: dict[int, tuple[Array, Array]], wanted: list[int], frames: int
) -> tuple[Array, Array]:
    """Positions `(frames, wanted, 3)` and rotations `(frames, wanted, 4)` in the room.

    `local` has the offset and rotation, in its parent's frame, of each wanted bone and its ancestors.
    Either may be constant or vary over the frames.
    """
    world = {-1: (np.zeros(3), quat.IDENTITY)}
    for bone in sorted(local):
        (place, turn), (offset, rotation) = world[parents[bone]], local[bone]
        world[bone] = (
            place + quat.rotate(turn, offset) if offset.any() else place,
            turn if rotation is quat.IDENTITY else quat.multiply(turn, rotation),
        )
    positions, rotations = np.empty((frames, len(wanted), 3)), np.empty((frames, len(wanted), 4))
    for column, bone in enumerate(wanted):
        positions[:, column], rotations[:, column] = world[bone]
    return positions, rotations
