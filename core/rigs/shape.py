"""Finding the limbs of a rig whose names say nothing, from its proportions in any one pose."""

from itertools import combinations

import numpy as np

from .. import skeleton as sk
from ..vec import Array, cross, dot, length, reject, unit
from .rig import Bones, Rig

_LONGEST_CHAIN = 14
# In lengths of the limb: half the gap between the two sides, and the most that a hand or foot adds.
_PROPORTIONS = {"arm": (0.31, 0.45), "leg": (0.11, 0.33)}

_Pair = tuple[list[int], list[int]]


def limbs_by_shape(rig: Rig) -> Bones:
    """The shoulders, elbows, wrists, hips, knees and ankles; nothing if the rig is not humanoid."""
    pairs: list[_Pair] = []
    for pair in _twin_chains(rig):
        # Fingers hang from a limb, and the limbs from whatever a false pair higher up would hold.
        if not any(set(rig.path(a[0])) & {b[0]} or set(rig.path(b[0])) & {a[0]}
                   for taken in pairs for a in taken for b in pair):  # fmt: skip
            pairs.append(pair)
        if len(pairs) == 2:
            break
    else:
        return {}
    leg_chains, arm_chains = sorted(pairs, key=lambda pair: _along(rig, rig.path(rig.parents[pair[0][0]]))[-1])
    legs, arms = _fit(rig, leg_chains, "leg"), _fit(rig, arm_chains, "arm")
    heads = rig.heads
    up = unit(heads[arms[:, 0]].mean(0) - heads[legs[:, 0]].mean(0))
    hips, knees, ankles = heads[legs.T]
    toes = heads[[chain[-1] for chain in leg_chains]]
    size = length(hips - ankles).mean()
    # Toes point, and knees bend, to the front. With neither to go by, the rig faces as Blender's do.
    front = (reject(toes - ankles, up) + reject(knees - hips, unit(ankles - hips))).sum(0) + 0.01 * size * sk.FORWARD
    left = cross(up, front)
    out: Bones = {}
    for limb, parts in ((arms, ("shoulder", "elbow", "wrist")), (legs, ("hip", "knee", "ankle"))):
        ordered = limb if dot(heads[limb[0, 0]] - heads[limb[1, 0]], left) > 0 else limb[::-1]
        out |= {f"{side}_{part}": int(bone) for side, row in zip(sk.SIDES, ordered) for part, bone in zip(parts, row)}
    return out


def longest_chains(rig: Rig) -> list[list[int]]:
    """For each bone, its longest way down to a tip, past any helpers."""
    reach, chains = np.zeros(len(rig.names)), [[bone] for bone in range(len(rig.names))]
    for bone in reversed(range(len(rig.names))):
        for child in rig.children[bone]:
            way = reach[child] + rig.distance(bone, child)
            if way > reach[bone] and (child not in rig.helpers or len(chains[child]) > 1):
                reach[bone], chains[bone] = way, [bone, *chains[child][: _LONGEST_CHAIN - 1]]
    return chains


def _along(rig: Rig, chain: list[int]) -> Array:
    return np.r_[0, np.cumsum(length(np.diff(rig.heads[chain], axis=0)))]


def _twin_chains(rig: Rig) -> list[_Pair]:
    """Sibling chains with the same run of lengths, longest first."""
    chains, found = longest_chains(rig), []
    for parent, children in enumerate(rig.children):
        runs = {child: _along(rig, [parent, *chains[child]]) for child in children if len(chains[child]) >= 3}
        for a, b in combinations(sorted(runs, key=lambda child: runs[child][1] - runs[child][-1])[:12], 2):
            count = min(len(runs[a]), len(runs[b]))
            reach = min(runs[a][-1] - runs[a][1], runs[b][-1] - runs[b][1])
            unlike = max(np.abs(runs[a][:count] - runs[b][:count]).max(), abs(runs[a][-1] - runs[b][-1]))
            if unlike < 0.12 * reach:
                found.append((reach - 4 * unlike, chains[a][: count - 1], chains[b][: count - 1]))
    return [(a, b) for _, a, b in sorted(found, reverse=True)]


def _fit(rig: Rig, pair: _Pair, kind: str) -> Array:
    """`(2, 3)` bones: the three on each chain that are best proportioned as a limb's joints."""
    points, along = rig.heads[pair[0]], _along(rig, pair[0])
    gaps = length(points - rig.heads[pair[1]]) / 2
    half_gap, end = _PROPORTIONS[kind]

    def cost(joints: tuple[int, int, int]) -> float:
        a, b, c = joints
        upper, lower = float(length(points[b] - points[a])), float(length(points[c] - points[b]))
        if min(upper, lower) < 1e-3 * along[-1]:
            return np.inf
        limb = upper + lower
        return (
            abs(np.log(upper / lower / 1.05))
            + 6 * ((along[c] - along[a]) / limb - 1)
            + 2 * max(0.0, 1 - gaps[a] / limb / (0.6 * half_gap))
            + 2 * max(0.0, gaps[a] / limb - 1.6 * half_gap)
            + 3 * max(0.0, (along[-1] - along[c]) / limb - end)
            # Where a chain goes on, its last bone is more likely a toe or a finger than the limb's end.
            + (0.25 if c == len(points) - 1 else 0.0)
            - (0.3 if len(rig.children[pair[0][c]]) >= 3 else 0.0)
            # Of bones in one place, the lowest moves the limb.
            - 1e-4 * a + 1e-4 * (b + c)
        )  # fmt: skip

    return np.array(pair)[:, list(min(combinations(range(len(points)), 3), key=cost))]
