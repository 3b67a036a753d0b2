"""Generated Rigify rigs: driven through their FK controls, and read from the bones that those move."""

import re
from typing import Any

from ..core import skeleton as sk

_LIMBS = {"shoulder": "upper_arm_fk", "elbow": "forearm_fk", "wrist": "hand_fk", "clavicle": "shoulder",
          "hip": "thigh_fk", "knee": "shin_fk", "ankle": "foot_fk", "toe": "toe_fk"}  # fmt: skip
_FINGERS = dict(zip(sk.FINGERS, ("thumb", "f_index", "f_middle", "f_ring", "f_pinky")))
# With these set, every mechanism between two FK controls simply follows its parent.
_SWITCHES = {"IK_FK": 1.0, "FK_limb_follow": 0.0, "neck_follow": 1.0, "head_follow": 1.0}
_MECHANISM = ("MCH-", "ORG-", "DEF-", "VIS_")


def is_rigify(armature: Any) -> bool:
    return "rig_id" in armature.data and "torso" in armature.data.bones


def is_mechanism(name: str) -> bool:
    return name.startswith(_MECHANISM)


def controls(armature: Any) -> dict[str, str]:
    """Joint to control; "" where the rig has none."""
    bones = armature.data.bones
    # Those below the pivot turn the hips, which the torso control does for us.
    upper = [bone.name for bone in bones if re.fullmatch(r"spine_fk(\.\d+)?", bone.name) and _moves_chest(bone)]
    names = {"pelvis": "torso", "spine": upper[0] if len(upper) > 1 else "", "chest": upper[-1] if upper else "chest"}
    names |= {"neck": "neck", "head": "head"}
    for side in sk.SIDES:
        suffix = f".{side[0].upper()}"
        names |= {f"{side}_{part}": stem + suffix for part, stem in _LIMBS.items()}
        if names[f"{side}_toe"] not in bones:
            names[f"{side}_toe"] = "toe" + suffix
        names |= {
            f"{side}_{finger}_{n}": f"{stem}.0{n}{suffix}" for finger, stem in _FINGERS.items() for n in (1, 2, 3)
        }
    return {joint: name if name in bones else "" for joint, name in names.items()}


def _moves_chest(bone: Any) -> bool:
    return any(child.name.startswith(("neck", "shoulder.")) for child in bone.children_recursive)


def moved_bones(armature: Any, names: dict[str, str]) -> dict[str, str]:
    """For those controls, the bones that show the final pose, be it made in FK or in IK."""
    bones = armature.data.bones
    spine = sorted(bone.name for bone in bones if re.fullmatch(r"ORG-spine(\.\d+)?", bone.name))
    out = {joint: "ORG-" + name.replace("spine_fk", "spine").replace("_fk", "") for joint, name in names.items()}
    if spine:
        neck = [name for name in spine if name > out["chest"]]
        out |= {"pelvis": spine[0], "neck": neck[0] if len(neck) > 1 else "", "head": spine[-1]}
    return {joint: name if name in bones else names[joint] for joint, name in out.items()}


def leader(name: str) -> str | None:
    """The control that a mechanism bone copies, where FK controls hang from that bone."""
    return name.removeprefix("ORG-") if name.startswith("ORG-shoulder.") else None


def switches(armature: Any) -> dict[tuple[str, str], float]:
    """Bone and property, to the value to key."""
    return {(bone.name, key): value for bone in armature.pose.bones for key, value in _SWITCHES.items() if key in bone}


def idle_controls(armature: Any) -> list[str]:
    """Controls that would add their own pose to ours, and are therefore keyed at rest."""
    return [bone.name for bone in armature.data.bones if bone.name in ("root", "hips", "chest") or "tweak" in bone.name]
