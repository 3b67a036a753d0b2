"""Which bone of a rig is which joint: limbs by name or else by shape, the rest by where it hangs."""

from collections.abc import Mapping

import numpy as np

from .. import skeleton as sk
from ..errors import EightcountError
from ..names import FINGER_JOINTS
from ..vec import dot, length, unit
from .fingers import find_fingers
from .names import parse
from .rig import Bones, Rig
from .shape import limbs_by_shape, longest_chains

MAPPABLE = sk.SEGMENTS + FINGER_JOINTS

# For each joint of a limb: the part that names it plainly, then those that may.
_LIMBS = (
    {"shoulder": ("upper_arm", "shoulder"), "elbow": ("elbow",), "wrist": ("wrist",)},
    {"hip": ("thigh", "leg", "hip"), "knee": ("knee", "leg"), "ankle": ("ankle",)},
)


def map_bones(rig: Rig, chosen: Mapping[str, str] | None = None) -> Bones:
    """Map joints to bones. `chosen` names bones for some joints, or "" for none, and has the last word."""
    fixed = _indices(rig, chosen or {})
    named: Bones = {}
    for limb in _LIMBS:
        left, right = (_limb_by_name(rig, side, limb) for side in sk.SIDES)
        if left and right:
            named |= left | right
    named |= fixed
    complete = all(sk.JOINTS[joint] in named for joint in (*sk.UPPER, *sk.MIDDLE, *sk.LOWER))
    bones = named if complete else limbs_by_shape(rig) | named
    for limb in _LIMBS:
        joints = [f"{side}_{part}" for side in sk.SIDES for part in limb]
        if (missing := [joint for joint in joints if joint not in bones]) and len(missing) < len(joints):
            raise EightcountError(f"no bone was found for {', '.join(missing)}")
    if "left_hip" not in bones and "left_shoulder" not in bones:
        raise EightcountError("the skeleton is not humanoid: it has no pair of arms or legs")
    bones = _torso(rig, bones) | bones
    for side in sk.SIDES:
        bones = _toe(rig, bones, side) | find_fingers(rig, bones, side) | bones
    taken = set(fixed.values())
    out: Bones = {}
    for joint in MAPPABLE:
        if joint in fixed:
            out[joint] = fixed[joint]
        elif joint in bones and joint not in (chosen or {}) and bones[joint] not in taken:
            out[joint] = bones[joint]
            taken.add(bones[joint])
    check_limbs(rig, out)
    return out


def check_limbs(rig: Rig, bones: Bones) -> None:
    for joints in zip(sk.UPPER, sk.MIDDLE, sk.LOWER):
        names = [sk.JOINTS[joint] for joint in joints]
        if (missing := [name for name in names if name not in bones]) and len(missing) < 3:
            raise EightcountError(f"a limb needs all of its joints: choose a bone for {', '.join(missing)}")
        for a, b in () if missing else (names[:2], names[1:]):
            if not rig.distance(bones[a], bones[b]) > 0:
                raise EightcountError(f"the bones for {a} and {b} are in the same place")


def _indices(rig: Rig, chosen: Mapping[str, str]) -> Bones:
    for joint, name in chosen.items():
        if joint not in MAPPABLE:
            raise EightcountError(f"there is no joint {joint!r}; the joints are {', '.join(sk.SEGMENTS)}")
        if name and name not in rig.names:
            raise EightcountError(f"there is no bone {name!r} to be the {joint}")
    return {joint: rig.names.index(name) for joint, name in chosen.items() if name}


def _limb_by_name(rig: Rig, side: str, limb: dict[str, tuple[str, ...]]) -> Bones:
    parts = [name.part if name.side == side else None for name in map(parse, rig.names)]
    upper_parts, middle_parts, end_parts = limb.values()

    def pick(path: list[int], choices: tuple[str, ...]) -> int | None:
        # A plain name is repeated by the twist bones below it; a vague one by the girdle above.
        plain = [bone for bone in path if parts[bone] == choices[0]]
        vague = [bone for bone in path if parts[bone] in choices[1:]]
        return plain[0] if plain else vague[-1] if vague else None

    def candidates(choices: tuple[str, ...]) -> list[int]:
        return sorted((b for b, part in enumerate(parts) if part in choices), key=lambda b: b in rig.helpers)

    ends = candidates(end_parts)
    # Some rigs hang the hand or foot from the root, for IK, and not from its limb.
    for end, lowest in [(end, end) for end in ends] + [(e, m) for e in ends[:1] for m in candidates(middle_parts)]:
        path = [bone for bone in rig.path(lowest) if bone != end]
        middle = pick(path, middle_parts)
        upper = None if middle is None else pick(path[: path.index(middle)], upper_parts)
        if middle is not None and upper is not None:
            return {f"{side}_{part}": bone for part, bone in zip(limb, (upper, middle, end))}
    return {}


def _torso(rig: Rig, limbs: Bones) -> Bones:
    hips, shoulders = ([limbs[name] for side in sk.SIDES if (name := f"{side}_{part}") in limbs]
                       for part in ("hip", "shoulder"))  # fmt: skip
    chest = limbs.get("chest", rig.fork(*shoulders) if shoulders else None)
    if chest is not None and parse(rig.names[chest]).words[-1:] == ("neck",) and rig.parents[chest] >= 0:
        chest = rig.parents[chest]
    pelvis = limbs.get("pelvis", _pelvis(rig, hips, chest))
    out = {} if pelvis is None else {"pelvis": pelvis}
    if chest is None or pelvis is None:
        return out
    out["chest"] = chest
    middle = (rig.heads[pelvis] + rig.heads[chest]) / 2
    if spine := rig.between(pelvis, chest):
        out["spine"] = min(spine, key=lambda bone: (length(rig.heads[bone] - middle), -bone))
    for side, shoulder in zip(sk.SIDES, shoulders):
        girdle = [bone for bone in rig.between(chest, shoulder) if bone not in rig.path(shoulders[side == "left"])]
        if girdle:
            named = [bone for bone in girdle if parse(rig.names[bone]).part in ("clavicle", "shoulder")]
            out[f"{side}_clavicle"] = (named or girdle)[0]
    head = limbs.get("head", _head(rig, pelvis, chest, shoulders) if shoulders else None)
    if head is not None:
        out["head"] = head
        tiny = 0.02 * rig.distance(pelvis, head)
        if neck := [bone for bone in rig.between(chest, head) if rig.distance(bone, chest) > tiny]:
            out["neck"] = neck[0]
    return out


def _pelvis(rig: Rig, hips: list[int], chest: int | None) -> int | None:
    if not hips:
        path = [] if chest is None else rig.path(chest)
        return next(
            (bone for bone in path if parse(rig.names[bone]).part in ("pelvis", "hip")), path[0] if path else None
        )
    over_legs = rig.fork(*hips)
    over_all = None if chest is None else rig.fork(chest, *hips)
    if over_all is None or over_legs is None:
        return over_legs
    # A fork down on the floor is a root from which the legs and the spine hang separately.
    centre = rig.heads[hips].mean(0)
    near = length(rig.heads[over_all] - centre) < length(rig.heads[over_legs] - centre) + 2 * rig.distance(*hips)
    return over_all if near else over_legs


def _head(rig: Rig, pelvis: int, chest: int, shoulders: list[int]) -> int | None:
    named = [bone for bone, name in enumerate(map(parse, rig.names)) if name.part == "head" and not name.side]
    if attached := [bone for bone in named if chest in rig.path(bone)]:
        return min(attached, key=lambda bone: bone in rig.helpers)
    centre = rig.heads[shoulders].mean(0)
    trunk = centre - rig.heads[pelvis]
    arms = {bone for shoulder in shoulders for bone in rig.between(rig.fork(*shoulders) or 0, shoulder)} | {*shoulders}
    chains = longest_chains(rig)
    necks = [chains[child] for child in rig.children[rig.fork(*shoulders) or 0] if child not in arms]
    necks = [chain for chain in necks if dot(rig.heads[chain] - centre, unit(trunk)).max() > 0]
    if not necks:
        return None
    chain = max(necks, key=lambda chain: dot(rig.heads[chain] - centre, trunk).max())
    # Eyes, jaw and hair fork from the head, so it is no lower in the chain than the first fork.
    forks = [i for i, bone in enumerate(chain) if len(rig.children[bone]) > 1]
    chain = chain[: forks[0] + 1] if forks else chain
    return chain[np.abs(length(rig.heads[chain] - centre) - 0.3 * length(trunk)).argmin()]


def _toe(rig: Rig, bones: Bones, side: str) -> Bones:
    if (ankle := bones.get(f"{side}_ankle")) is None:
        return {}
    shin = rig.distance(bones[f"{side}_knee"], ankle)
    below = [bone for bone in rig.below(ankle) if rig.distance(ankle, bone) > 0.05 * shin]
    toes = [bone for bone in below if parse(rig.names[bone]).part == "toe"]
    if sum(rig.parents[bone] not in toes for bone in toes) > 2:
        # No one bone stands for five separate toes.
        return {}
    choices = toes[:1] or [bone for bone in below if parse(rig.names[bone]).part != "heel" and bone not in rig.helpers]
    return {f"{side}_toe": min(choices, key=lambda b: abs(rig.distance(ankle, b) - 0.34 * shin))} if choices else {}
