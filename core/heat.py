"""The heatmap: joint errors as colours on the skin. Colours are sRGB, 0 to 1."""

import numpy as np

from . import skeleton as sk
from .avatar.skin import Skin
from .scoring import JUDGED
from .scoring.joints import GROUPS, LOWER, PRINCIPAL
from .vec import Array, length, smoothstep, unit

# Lightness rises all the way, from blue to yellow, so the order survives every kind of colour blindness.
DEGREES = np.array([0, 10, 20, 30, 40])
COLOURS = np.array([(52, 108, 208), (132, 106, 214), (226, 104, 150), (252, 158, 78), (255, 234, 104)]) / 255
UNSEEN = np.array([128, 130, 134]) / 255
TEACHER = np.array([226, 219, 208]) / 255
INK = np.array([104, 76, 72]) / 255

PARTS = {
    name: [JUDGED.index(joint) for joint in joints]
    for name, joints in {
        "Trunk": JUDGED[:5],
        **{f"{side.title()} {limb}": GROUPS[f"{side}_{limb}"] for limb in ("arm", "leg") for side in sk.SIDES},
    }.items()
}
"""The parts of the body that a timeline has a strip for."""
_REACH = 0.11
"""Metres above a joint that its heat spreads."""


def scale(degrees: Array) -> Array:
    return np.stack([np.interp(degrees, DEGREES, channel) for channel in COLOURS.T], -1)


def part_errors(errors: Array) -> Array:
    """`(..., PARTS)`: each part's worst joint. Hands, feet and head are measured less surely, and count half."""
    weighted = errors * np.where(PRINCIPAL, 1, 0.5)
    return np.stack([np.fmax.reduce(weighted[..., joints], -1) for joints in PARTS.values()], -1)


def error_colours(degrees: Array) -> Array:
    return np.where(np.isnan(degrees)[..., None], UNSEEN, scale(np.nan_to_num(degrees)))


def score_colours(scores: Array) -> Array:
    """The heat scale again, so that a dip has the colour of the limb that caused it."""
    return np.minimum(scale(np.interp(scores, (60, 100), (float(DEGREES[-1]), 0.0))) + 0.08, 1)


def heat_weights(skin: Skin) -> Array:
    """`(vertices, JUDGED)`: a joint heats the segment that it moves, and fades out just above itself."""
    rig, bones = skin.target.rig, skin.target.bones
    named = {bone: name for joint, bone in bones.items() if (name := joint.replace("clavicle", "shoulder")) in JUDGED}
    owners = np.zeros(len(rig.names), int)
    for bone, parent in enumerate(rig.parents):
        owners[bone] = JUDGED.index(named[bone]) if bone in named else owners[max(parent, 0)]
    weights = np.zeros((len(skin.vertices), len(JUDGED)), np.float32)
    np.add.at(weights, (np.arange(len(weights))[:, None], owners[skin.bones]), skin.weights)
    for joint in (*sk.UPPER, *sk.MIDDLE):
        name, other = sk.JOINTS[joint], sk.JOINTS[sk.OPPOSITE[joint]]
        if name in bones and other in bones:
            head, across = rig.heads[bones[name]], rig.heads[bones[name]] - rig.heads[bones[other]]
            # Neither the other side's limb nor a hand that rests near the hip may glow with it.
            glow = smoothstep(length(skin.vertices - head), 0.04 + _REACH, 0.04) * (1 - weights[:, LOWER].sum(1))
            glow *= 0.7 * smoothstep((skin.vertices - head + across / 2) @ unit(across), 0, 0.03)
            weights *= 1 - glow[:, None]
            weights[:, JUDGED.index(name)] += glow
    return weights


class Palette:
    """Most vertices are coloured just as many others are, so each kind is worked out once."""

    def __init__(self, skin: Skin) -> None:
        steps = np.ascontiguousarray(np.rint(32 * np.c_[heat_weights(skin), skin.ink]), np.uint8)
        _, first, self.kinds = np.unique(steps.view(f"V{steps.shape[1]}")[:, 0], return_index=True, return_inverse=True)
        self._weights = (steps[first, :-1] / steps[first, :-1].sum(1, keepdims=True)).astype(np.float32)
        self._ink = steps[first, -1] / 32

    def colours(self, errors: Array | None) -> Array:
        """`(kinds, 3)`; the teacher's without errors."""
        return inked(TEACHER if errors is None else skin_colours(self._weights, errors), self._ink)


def skin_colours(weights: Array, errors: Array) -> Array:
    """`(vertices, 3)` for one frame's errors in degrees; grey where they are NaN."""
    heat, seen = (weights @ joint_heat(errors).astype(np.float32)).T
    return UNSEEN + seen[:, None] * (scale(heat / np.maximum(seen, 1e-6)) - UNSEEN)


def joint_heat(errors: Array) -> Array:
    """`(..., JUDGED, 2)`: degrees, capped so that a wild joint does not flood its neighbours, and whether seen."""
    return np.stack([np.minimum(np.nan_to_num(errors), 1.15 * DEGREES[-1]), np.isfinite(errors)], -1)


def inked(colours: Array, ink: Array) -> Array:
    return colours + ink[:, None] * (INK - colours)


def linear(colours: Array) -> Array:
    """sRGB to the linear values that Blender stores."""
    return np.where(colours <= 0.04045, colours / 12.92, ((colours + 0.055) / 1.055) ** 2.4)
