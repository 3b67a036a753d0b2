"""The joints that are judged, and how much is asked of each."""

import numpy as np

from .. import skeleton as sk
from ..names import JUDGED as JUDGED

# Weight; then the degrees of error that cost nothing, and the further degrees that cost half.
# Short bones are measured less surely, so they are given more room.
_TABLE = {
    "pelvis": (1.2, 6, 30),
    "spine": (1.4, 3, 11),
    "chest": (0.6, 5, 22),
    "neck": (0.3, 8, 28),
    "head": (0.4, 10, 35),
    "shoulder": (1.2, 4, 22),
    "hip": (1.2, 4, 16),
    "elbow": (0.8, 5, 26),
    "knee": (1.0, 5, 20),
    "wrist": (0.15, 15, 40),
    "ankle": (0.3, 10, 30),
}

PELVIS, SPINE, CHEST, NECK, HEAD = range(5)
UPPER, MIDDLE, LOWER = slice(5, 9), slice(9, 13), slice(13, 17)
"""The four limbs, in the skeleton's order: left arm, right arm, left leg, right leg."""
THIGHS, SHINS, FEET = slice(7, 9), slice(11, 13), slice(15, 17)
PARTS = tuple(name.split("_")[-1] for name in JUDGED)
OPPOSITE = np.array([JUDGED.index(sk.other_side(name)) for name in JUDGED])
WEIGHT, FREE, HALF = np.array([_TABLE[part] for part in PARTS], float).T
PRINCIPAL = np.isin(PARTS, ("pelvis", "spine", "shoulder", "hip", "elbow", "knee"))
"""What every kind of sensor can see."""

_LIMBS = {"arm": ("shoulder", "elbow", "wrist"), "leg": ("hip", "knee", "ankle")}
GROUPS = {
    **{name: (name,) for name in JUDGED},
    **{
        f"{side}_{limb}": tuple(f"{side}_{part}" for part in parts)
        for limb, parts in _LIMBS.items()
        for side in sk.SIDES
    },
    **{f"{limb}s": tuple(f"{side}_{part}" for side in sk.SIDES for part in parts) for limb, parts in _LIMBS.items()},
    "lower_body": ("pelvis", *(f"{side}_{part}" for side in sk.SIDES for part in _LIMBS["leg"])),
}
"""Every name that stands for one or more judged joints."""
