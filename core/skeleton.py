"""The one skeleton that every source is brought onto.

It stands in a T-pose, in metres, Z up, facing -Y, so its left is +X. A joint's rotation is that of
the segment that starts there, in the room, and is the identity in this pose.
"""

import numpy as np

from .names import FINGERS as FINGERS
from .names import SEGMENTS as SEGMENTS
from .names import SIDES
from .vec import Array, X, Y, Z, length

FORWARD = -Y
MIRROR = np.array([-1.0, 1.0, 1.0])

_Table = dict[str, tuple[str | None, tuple[float, float, float]]]

_SEGMENTS: _Table = {
    "pelvis": (None, (0, 0, 0.97)),
    "spine": ("pelvis", (0, 0, 1.08)),
    "chest": ("spine", (0, 0, 1.22)),
    "neck": ("chest", (0, 0, 1.455)),
    "head": ("neck", (0, 0, 1.55)),
    "left_clavicle": ("chest", (0.025, 0, 1.41)),
    "left_shoulder": ("left_clavicle", (0.165, 0, 1.40)),
    "left_elbow": ("left_shoulder", (0.45, 0, 1.40)),
    "left_wrist": ("left_elbow", (0.70, 0, 1.40)),
    "left_hip": ("pelvis", (0.088, 0, 0.91)),
    "left_knee": ("left_hip", (0.088, 0, 0.495)),
    "left_ankle": ("left_knee", (0.088, 0, 0.075)),
    "left_toe": ("left_ankle", (0.088, -0.13, 0.02)),
}
# Points that carry no rotation of their own. They let bare positions tell how a head, hand or foot is turned.
_LANDMARKS: _Table = {
    "head_top": ("head", (0, 0, 1.72)),
    "nose": ("head", (0, -0.10, 1.59)),
    "left_hand": ("left_wrist", (0.79, 0, 1.40)),
    "left_thumb": ("left_wrist", (0.76, -0.06, 1.40)),
    "left_heel": ("left_ankle", (0.088, 0.045, 0.02)),
}


def other_side(name: str) -> str:
    side, _, part = name.partition("_")
    return f"{SIDES[1 - SIDES.index(side)]}_{part}" if side in SIDES else name


def _both_sides(table: _Table) -> _Table:
    return table | {
        other_side(name): (parent and other_side(parent), (-x, y, z))
        for name, (parent, (x, y, z)) in table.items()
        if name.startswith("left_")
    }


_TABLE = _both_sides(_SEGMENTS) | _both_sides(_LANDMARKS)

JOINTS = tuple(_TABLE)
"""The `SEGMENTS` come first."""
INDEX = {name: i for i, name in enumerate(JOINTS)}
PARENTS = np.array([-1 if parent is None else INDEX[parent] for parent, _ in _TABLE.values()])
REST = np.array([position for _, position in _TABLE.values()], float)
OPPOSITE = np.array([INDEX[other_side(name)] for name in JOINTS])


def pair(part: str) -> Array:
    """Indices of the left and the right joint."""
    return np.array([INDEX[f"{side}_{part}"] for side in SIDES])


PELVIS, SPINE, CHEST, NECK, HEAD, HEAD_TOP, NOSE = (
    INDEX[name] for name in ("pelvis", "spine", "chest", "neck", "head", "head_top", "nose")
)
CLAVICLES, SHOULDERS, ELBOWS, WRISTS, HANDS, THUMBS = map(
    pair, ("clavicle", "shoulder", "elbow", "wrist", "hand", "thumb")
)
HIPS, KNEES, ANKLES, TOES, HEELS = map(pair, ("hip", "knee", "ankle", "toe", "heel"))

# The four limbs side by side (left arm, right arm, left leg, right leg), to treat them in one operation.
UPPER, MIDDLE, LOWER = np.r_[SHOULDERS, HIPS], np.r_[ELBOWS, KNEES], np.r_[WRISTS, ANKLES]
LIMB_BASE = np.array([CHEST, CHEST, PELVIS, PELVIS])
LIMB_AXIS = np.array([X, -X, -Z, -Z])
LIMB_BEND = np.array([FORWARD, FORWARD, -FORWARD, -FORWARD])
"""The way the forearm or shin goes as the limb bends."""


def bone_lengths(positions: Array) -> Array:
    """`(..., joints)` distance of each joint from its parent; 0 for the pelvis."""
    return length(positions - positions[..., np.maximum(PARENTS, 0), :])


def centre(positions: Array, joints: Array) -> Array:
    return (positions[..., joints[0], :] + positions[..., joints[1], :]) / 2


def across(positions: Array, joints: Array) -> Array:
    """From the right joint of a pair to the left."""
    return positions[..., joints[0], :] - positions[..., joints[1], :]


REST_LENGTHS = bone_lengths(REST)
LEG_LENGTH = float(REST_LENGTHS[KNEES[0]] + REST_LENGTHS[ANKLES[0]])
