"""Finding a hand's fingers, and which way their bones point."""

import numpy as np

from .. import quat
from .. import skeleton as sk
from ..names import FINGER_JOINTS
from ..vec import Array, unit
from .names import parse
from .rig import Bones, Rig


def find_fingers(rig: Rig, bones: Bones, side: str) -> Bones:
    if (wrist := bones.get(f"{side}_wrist")) is None:
        return {}
    below = rig.below(wrist)
    named: dict[str, list[int]] = {}
    for bone in below:
        finger = parse(rig.names[bone]).part
        if finger in sk.FINGERS and (finger not in named or rig.parents[bone] == named[finger][-1]):
            named.setdefault(finger, []).append(bone)
    chains = named or _by_shape(rig, wrist, below)
    out: Bones = {}
    for finger, chain in chains.items():
        if finger != "thumb" and len(chain) > 3 and _is_in_palm(rig, wrist, chain):
            chain = chain[1:]
        # A lone bone is a stand-in for the whole hand, not a finger.
        if len(chain) >= 2:
            out |= {f"{side}_{finger}_{n}": bone for n, bone in enumerate(chain[:3], 1)}
    return out


def _is_in_palm(rig: Rig, wrist: int, chain: list[int]) -> bool:
    return rig.distance(wrist, chain[0]) < 1.2 * rig.distance(chain[0], chain[1])


def _by_shape(rig: Rig, wrist: int, below: list[int]) -> dict[str, list[int]]:
    chains = []
    for tip in below:
        chain = [tip]
        while not rig.children[tip] and (up := rig.parents[chain[0]]) != wrist and len(rig.children[up]) == 1:
            chain.insert(0, up)
        if len(chain) >= 3:
            chains.append(chain)
    if len(chains) != 5:
        return {}
    # The thumb ends furthest from the other four, and they follow in order of distance from it.
    thumb = max(chains, key=lambda chain: sorted(rig.distance(chain[-1], other[-1]) for other in chains)[1])
    others = sorted((chain for chain in chains if chain is not thumb), key=lambda c: rig.distance(c[1], thumb[-1]))
    return dict(zip(sk.FINGERS, [thumb, *others]))


def finger_axes(rig: Rig, bones: Bones) -> dict[str, Array]:
    """For each mapped finger joint, the direction of its bone in the bone's own frame."""
    out = {}
    for joint in FINGER_JOINTS:
        if (bone := bones.get(joint)) is None:
            continue
        following = bones.get(f"{joint[:-1]}{int(joint[-1]) + 1}", next(iter(rig.children[bone]), None))
        if following is not None and rig.distance(bone, following) > 0:
            out[joint] = quat.unrotate(rig.rotations[bone], unit(rig.heads[following] - rig.heads[bone]))
        elif (previous := f"{joint[:-1]}{int(joint[-1]) - 1}") in out and np.isfinite(out[previous]).all():
            out[joint] = quat.unrotate(rig.rotations[bone], quat.rotate(rig.rotations[bones[previous]], out[previous]))
    return out
