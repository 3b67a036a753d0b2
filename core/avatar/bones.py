"""The mannequin's bones at standard size: the skeleton, with twist bones and fingers."""

import itertools
from functools import cache

import numpy as np

from .. import skeleton as sk
from ..vec import Array, X, Z

# From the wrist to the knuckle; then the finger's length, its spread towards the front in degrees,
# and how far each bone drops. A dancer's hand at rest: long, the middle finger a little lower.
_FINGERS = {
    "thumb": ((0.030, -0.024, -0.008), 0.084, 27, (20, 22, 20)),
    "index": ((0.090, -0.028, 0.001), 0.080, 5, (2, 8, 13)),
    "middle": ((0.093, -0.009, 0.001), 0.088, 0, (12, 22, 30)),
    "ring": ((0.090, 0.009, 0.000), 0.082, -4, (10, 20, 28)),
    "little": ((0.083, 0.026, -0.002), 0.066, -11, (4, 12, 20)),
}


@cache
def finger_rest() -> Array:
    """`(2 hands, 5 fingers, 4, 3)`: three joints and the tip, from the wrist."""
    fingers = []
    for knuckle, reach, spread, drops in _FINGERS.values():
        outward = np.cos(np.radians(spread)) * X + np.sin(np.radians(spread)) * sk.FORWARD
        drop = np.radians(drops)[:, None]
        steps = reach * np.array([[0.44], [0.31], [0.25]]) * (np.cos(drop) * outward - np.sin(drop) * Z)
        fingers.append(np.cumsum([knuckle, *steps], axis=0))
    return np.array([fingers, fingers * sk.MIRROR])


@cache
def standard_bones() -> dict[str, tuple[str | None, Array, Array]]:
    """Name to parent, head and tail; parents first."""
    at = dict(zip(sk.JOINTS, sk.REST))
    ends = {"pelvis": "spine", "spine": "chest", "chest": "neck", "neck": "head", "head": "head_top"}
    for chain in (("clavicle", "shoulder", "elbow", "wrist", "hand"), ("hip", "knee", "ankle", "toe")):
        ends |= {f"{side}_{a}": f"{side}_{b}" for side in sk.SIDES for a, b in itertools.pairwise(chain)}
    out = {
        name: (
            sk.JOINTS[parent] if parent >= 0 else None,
            at[name],
            at[ends[name]] if name in ends else at[name] + 0.06 * sk.FORWARD,
        )
        for name, parent in zip(sk.SEGMENTS, sk.PARENTS)
    }
    for side, hand in zip(sk.SIDES, finger_rest()):
        shoulder, elbow, wrist = (at[f"{side}_{part}"] for part in ("shoulder", "elbow", "wrist"))
        out[f"{side}_upper_arm_twist"] = (f"{side}_shoulder", shoulder, shoulder + 0.4 * (elbow - shoulder))
        out[f"{side}_forearm_twist"] = (f"{side}_elbow", elbow + 0.55 * (wrist - elbow), wrist)
        for finger, points in zip(sk.FINGERS, hand + wrist):
            for n in (1, 2, 3):
                parent = f"{side}_{finger}_{n - 1}" if n > 1 else f"{side}_wrist"
                out[f"{side}_{finger}_{n}"] = (parent, points[n - 1], points[n])
    return out
