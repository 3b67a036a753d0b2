"""The heatmap: joint errors as colours on the skin. Colours are sRGB, 0 to 1."""

import numpy as np

from . import skeleton as sk
from .avatar.mannequin import Mannequin
from .scoring import JUDGED
from .vec import Array, length, smoothstep

# Lightness rises all the way, from blue to yellow, so the order survives every kind of colour blindness.
DEGREES = np.array([0, 10, 20, 30, 40])
COLOURS = np.array([(52, 108, 208), (132, 106, 214), (226, 104, 150), (252, 158, 78), (255, 234, 104)]) / 255
UNSEEN = np.array([128, 130, 134]) / 255
TEACHER = np.array([226, 219, 208]) / 255
INK = np.array([104, 76, 72]) / 255

_OWNERS = {"clavicle": "shoulder", "upper_arm_twist": "shoulder", "forearm_twist": "elbow", "toe": "ankle"}
_REACH = 0.11
"""Metres above a joint that its heat spreads."""


def scale(degrees: Array) -> Array:
    return np.stack([np.interp(degrees, DEGREES, channel) for channel in COLOURS.T], -1)


def heat_weights(body: Mannequin) -> Array:
    """`(vertices, JUDGED)`: a joint heats the segment that it moves, and fades out just above itself."""
    owners = np.zeros((len(body.rig.names), len(JUDGED)))
    for bone, name in enumerate(body.rig.names):
        side, _, part = name.partition("_")
        part = "wrist" if part.split("_")[0] in sk.FINGERS else _OWNERS.get(part, part)
        owners[bone, JUDGED.index(f"{side}_{part}" if part else name)] = 1
    weights = body.weights @ owners
    for joint in (*sk.UPPER, *sk.MIDDLE):
        name = sk.JOINTS[joint]
        head = body.rig.heads[body.rig.names.index(name)]
        glow = smoothstep(length(body.vertices - head), 0.04 + _REACH, 0.04) * smoothstep(
            body.vertices[:, 0] * np.sign(head[0]), 0, 0.03
        )
        weights *= 1 - 0.7 * glow[:, None]
        weights[:, JUDGED.index(name)] += 0.7 * glow
    return weights.astype(np.float32)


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
