"""The mannequin, fitted to a dancer and ready to pose."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from .. import quat, series
from .. import skeleton as sk
from ..motion import Motion
from ..retarget import Target
from ..rigs.mapping import MAPPABLE
from ..rigs.rig import Rig
from ..vec import Array, cross, length, unit
from .body import body_cage
from .bones import standard_bones
from .head import head_cage
from .skin import Skin
from .surface import mean_by, subdivide


@dataclass(frozen=True, eq=False)
class Mannequin:
    """In a T-pose on the floor, facing -Y."""

    rig: Rig
    tails: Array
    vertices: Array
    quads: Array
    weights: Array
    """`(vertices, bones)`, each row summing to one."""
    ink: Array
    """`(vertices,)`: 0 for skin, up to 1 for hair and features."""

    @cached_property
    def skin(self) -> Skin:
        target = Target(self.rig, {name: bone for bone, name in enumerate(self.rig.names) if name in MAPPABLE})
        corners = self.vertices[self.quads]
        faces = cross(corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1])
        normals = unit(mean_by(self.quads.ravel(), np.repeat(faces, 4, 0)))
        triangles, bones = self.quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3), np.argsort(-self.weights, 1)[:, :4]
        return Skin(
            target, self.vertices, normals, triangles, bones, np.take_along_axis(self.weights, bones, 1), self.ink
        )


@cache
def _standard() -> tuple[Array, Array]:
    body, body_quads = subdivide(*body_cage().arrays())
    head, head_quads = head_cage().arrays()
    rows = np.r_[body, head]
    # Game engines, and so glTF and FBX, keep four bones for a vertex.
    weights = rows[:, 4:]
    np.put_along_axis(weights, np.argpartition(weights, -4, 1)[:, :-4], 0.0, 1)
    weights /= weights.sum(1, keepdims=True)
    return rows, np.r_[body_quads, head_quads + len(body)]


def mannequin(dancer: Motion | None = None) -> Mannequin:
    """With the dancer's limb lengths and trunk, as far as they were seen; else of standard size."""
    rows, quads = _standard()
    bones, knots = standard_bones(), _knots(dancer)
    parents, heads, tails = zip(*bones.values())

    def fit(points: Array) -> Array:
        # In a T-pose every limb lies along an axis, so stretching the axes piecewise fits them all.
        x, y, z = (np.interp(np.abs(points[:, i]), *knots[i]) * np.sign(points[:, i]) for i in range(3))
        return np.c_[x, y, z]

    names = tuple(bones)
    rig = Rig(
        names,
        tuple(-1 if parent is None else names.index(parent) for parent in parents),
        fit(np.array(heads)),
        np.tile(quat.IDENTITY, (len(names), 1)),
    )
    return Mannequin(rig, fit(np.array(tails)), fit(rows[:, :3]), quads, rows[:, 4:], rows[:, 3])


def _knots(dancer: Motion | None) -> list[tuple[Array, Array]]:
    """For each axis, where the joints are on the standard body and where they are to be."""
    p = sk.REST[None] if dancer is None else dancer.positions[series.spread(len(dancer), 200)]
    size = 1.0 if dancer is None else float(np.nan_to_num(dancer.size(), nan=1.0))

    def ratio(measure: Array, standard: Array, leeway: float) -> float:
        return float(np.clip(series.median(length(measure) / length(standard), size), size / leeway, size * leeway))

    def limb(joints: Array) -> float:
        parents = sk.PARENTS[joints]
        return ratio(p[:, joints] - p[:, parents], sk.REST[joints] - sk.REST[parents], 1.3)

    # Skeletons disagree on where hips and shoulders are by more than people do, so these get less leeway.
    back, standard_back = (sk.centre(q, sk.SHOULDERS) - sk.centre(q, sk.HIPS) for q in (p, sk.REST))
    trunk = ratio(back, standard_back, 1.12)
    girth = (size + trunk) / 2
    shoulders = ratio(sk.across(p, sk.SHOULDERS), sk.across(sk.REST, sk.SHOULDERS), 1.08)
    out = np.r_[0, 0.09, sk.REST[[sk.SHOULDERS[0], sk.ELBOWS[0], sk.WRISTS[0]], 0], 1]
    up = np.r_[0, sk.REST[[sk.ANKLES[0], sk.KNEES[0], sk.HIPS[0], sk.SHOULDERS[0]], 2], 2]
    stretches = (
        (out, (girth, shoulders, limb(sk.ELBOWS), limb(sk.WRISTS), girth)),
        (np.array([0.0, 1.0]), (girth,)),
        (up, (size, limb(sk.ANKLES), limb(sk.KNEES), trunk, girth)),
    )
    return [(knots, np.r_[0, np.cumsum(np.diff(knots) * factors)]) for knots, factors in stretches]
