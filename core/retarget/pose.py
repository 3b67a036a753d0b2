"""A rig's pose over time, as skinning needs it and as keyframes do."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .. import quat, series
from ..rigs.rig import Rig
from ..vec import Array


@dataclass(frozen=True, eq=False)
class Keys:
    """Values for Blender's pose channels. Locations are in the units of the room."""

    bones: list[int]
    rotations: Array
    """`(frames, bones, 4)`."""
    locations: dict[int, Array]
    """`(frames, 3)` for the few bones that move."""


@dataclass(frozen=True, eq=False)
class Pose:
    rig: Rig
    bones: list[int]
    """The bones that are posed, the pelvis first; any other follows its parent."""
    carriers: list[int]
    """For each, the column of the bone whose end it stays on. It comes earlier; the pelvis has -1."""
    turns: Array
    """`(frames, bones, 4)`: how far each has turned from its rest, in the room."""
    root: Array
    """`(frames, 3)`: where the pelvis is."""

    @cached_property
    def heads(self) -> Array:
        """`(frames, bones, 3)`."""
        rest = self.rig.heads[self.bones]

        def stretch(span: slice) -> tuple[Array]:
            out = quat.rotate(self.turns[span, self.carriers], rest - rest[self.carriers])
            out[:, 0] = self.root[span]
            for column, carrier in enumerate(self.carriers[1:], 1):
                out[:, column] += out[:, carrier]
            return (out,)

        return series.in_blocks(len(self.root), stretch)[0]

    @cached_property
    def _leaders(self) -> list[int]:
        """For every bone of the rig, the column of its nearest posed ancestor or itself, or -1."""
        columns = {bone: column for column, bone in enumerate(self.bones)}
        out: list[int] = []
        for bone, parent in enumerate(self.rig.parents):
            out.append(columns.get(bone, out[parent] if parent >= 0 else -1))
        return out

    def at(self, frames: Array) -> "Pose":
        """Between frames too."""
        before, after = np.floor(frames).astype(int), np.ceil(frames).astype(int)
        turns = quat.blend(self.turns[before], self.turns[after], (frames - before)[:, None])
        return replace(self, turns=turns, root=series.sample(self.root, frames))

    def columns(self, bones: Array) -> Array:
        """Of the posed bones that move the skin on these. What hangs from none of them goes with the pelvis."""
        return np.maximum(np.array(self._leaders), 0)[bones]

    def carried(self, bones: Array, points: Array) -> Array:
        """`(frames, n, 3)`: where points at rest go with these bones."""
        columns = self.columns(bones)
        arms = points - self.rig.heads[self.bones][columns]

        def stretch(span: slice) -> tuple[Array]:
            return ((self.heads[span, columns] + quat.rotate(self.turns[span, columns], arms)).astype(np.float32),)

        return series.in_blocks(len(self.root), stretch)[0]

    def matrices(self, frame: int) -> Array:
        """`(posed bones, 3, 4)` transforms that take points at rest to where they are on this frame."""
        turns = quat.to_matrix(self.turns[frame])
        shifts = self.heads[frame] - np.einsum("bij,bj->bi", turns, self.rig.heads[self.bones])
        return np.concatenate([turns, shifts[..., None]], 2)

    def keys(self) -> Keys:
        rig = self.rig
        above = [self._leaders[parent] if (parent := rig.parents[bone]) >= 0 else -1 for bone in self.bones]
        inherited = [-1 if bone in rig.hinged else column for bone, column in zip(self.bones, above)]
        rest = rig.rotations[self.bones]

        def stretch(span: slice) -> tuple[Array]:
            turns = self.turns[span]
            below = np.where(np.less(inherited, 0)[:, None], turns, quat.relative(turns[:, inherited], turns))
            return (quat.multiply(quat.relative(rest, below), rest),)

        (rotations,) = series.in_blocks(len(self.root), stretch)
        locations = {}
        for column, (bone, parent) in enumerate(zip(self.bones, above)):
            if column and parent == self.carriers[column]:
                continue
            shift = (self.heads[:, column] if column else self.root) - rig.heads[bone]
            if parent >= 0:
                offset = rig.heads[bone] - rig.heads[self.bones[parent]]
                shift = quat.unrotate(self.turns[:, parent], self.heads[:, column] - self.heads[:, parent]) - offset
            # A pelvis that is joined to a root can travel only by moving that root.
            while not column and bone in rig.connected:
                bone = rig.parents[bone]
            locations[bone] = quat.unrotate(rig.rotations[bone], shift)
        return Keys(self.bones, rotations, locations)
