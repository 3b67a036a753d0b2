"""The mannequin's body as a cage of rings: one closed surface from the neck to fingers and toes."""

import itertools

import numpy as np

from .. import skeleton as sk
from ..vec import Array, X, Y, Z, cross, unit
from .bones import finger_rest
from .surface import Cage, Loop, Weights

# Height, half width, front, back, and bones. "~" stands for the side's prefix.
_TORSO: list[tuple[float, float, float, float, Weights]] = [
    (0.865, 0.172, -0.078, 0.108, {"pelvis": 1}),
    (0.925, 0.168, -0.090, 0.120, {"pelvis": 1}),
    (0.985, 0.150, -0.092, 0.104, {"pelvis": 1}),
    (1.045, 0.127, -0.088, 0.070, {"pelvis": 0.7, "spine": 0.3}),
    (1.105, 0.114, -0.085, 0.060, {"pelvis": 0.2, "spine": 0.8}),
    (1.165, 0.122, -0.093, 0.068, {"spine": 0.8, "chest": 0.2}),
    (1.225, 0.134, -0.102, 0.080, {"spine": 0.35, "chest": 0.65}),
    (1.275, 0.141, -0.108, 0.090, {"chest": 1}),
    (1.325, 0.143, -0.102, 0.096, {"chest": 1}),
    (1.365, 0.150, -0.086, 0.094, {"chest": 1}),
    (1.405, 0.152, -0.064, 0.084, {"chest": 1}),
    (1.437, 0.136, -0.043, 0.068, {"chest": 1}),
    (1.466, 0.068, -0.036, 0.058, {"chest": 0.7, "neck": 0.3}),
    (1.495, 0.046, -0.038, 0.050, {"chest": 0.15, "neck": 0.85}),
    (1.535, 0.043, -0.044, 0.046, {"neck": 0.6, "head": 0.4}),
    (1.585, 0.048, -0.045, 0.058, {"head": 1}),
]
_ARMPIT, _ARM_ROWS = 8, 3
# Distance out, half depth, half height, and bones.
_ARM: list[tuple[float, float, float, Weights]] = [
    (0.174, 0.055, 0.051, {"~clavicle": 0.35, "~upper_arm_twist": 0.65}),
    (0.225, 0.050, 0.047, {"~upper_arm_twist": 0.85, "~shoulder": 0.15}),
    (0.290, 0.044, 0.041, {"~upper_arm_twist": 0.45, "~shoulder": 0.55}),
    (0.360, 0.043, 0.039, {"~shoulder": 1}),
    (0.420, 0.036, 0.035, {"~shoulder": 0.92, "~elbow": 0.08}),
    (0.450, 0.035, 0.035, {"~shoulder": 0.5, "~elbow": 0.5}),
    (0.480, 0.038, 0.036, {"~shoulder": 0.08, "~elbow": 0.92}),
    (0.530, 0.040, 0.036, {"~elbow": 0.75, "~forearm_twist": 0.25}),
    (0.610, 0.031, 0.026, {"~elbow": 0.3, "~forearm_twist": 0.7}),
    (0.675, 0.025, 0.019, {"~forearm_twist": 0.9, "~wrist": 0.1}),
    (0.705, 0.025, 0.018, {"~forearm_twist": 0.35, "~wrist": 0.65}),
    (0.725, 0.034, 0.018, {"~wrist": 1}),
    (0.755, 0.040, 0.016, {"~wrist": 1}),
]
# Half width; y and z of the front, then of the back; bones. At the heel the rings turn the corner.
_LEG: list[tuple[float, tuple[float, float], tuple[float, float], Weights]] = [
    (0.085, (-0.085, 0.80), (0.092, 0.79), {"pelvis": 0.15, "~hip": 0.85}),
    (0.081, (-0.088, 0.73), (0.080, 0.73), {"~hip": 1}),
    (0.069, (-0.078, 0.64), (0.064, 0.64), {"~hip": 1}),
    (0.053, (-0.060, 0.545), (0.050, 0.55), {"~hip": 0.92, "~knee": 0.08}),
    (0.050, (-0.060, 0.495), (0.046, 0.495), {"~hip": 0.5, "~knee": 0.5}),
    (0.048, (-0.045, 0.445), (0.056, 0.44), {"~hip": 0.08, "~knee": 0.92}),
    (0.057, (-0.042, 0.37), (0.080, 0.37), {"~knee": 1}),
    (0.048, (-0.034, 0.28), (0.064, 0.28), {"~knee": 1}),
    (0.032, (-0.026, 0.18), (0.040, 0.18), {"~knee": 1}),
    (0.028, (-0.028, 0.11), (0.035, 0.105), {"~knee": 0.85, "~ankle": 0.15}),
    (0.033, (-0.038, 0.085), (0.042, 0.055), {"~knee": 0.4, "~ankle": 0.6}),
    (0.034, (-0.052, 0.072), (0.056, -0.003), {"~knee": 0.08, "~ankle": 0.92}),
    (0.035, (-0.070, 0.060), (-0.005, -0.004), {"~ankle": 1}),
    (0.040, (-0.098, 0.047), (-0.075, 0.001), {"~ankle": 0.95, "~toe": 0.05}),
    (0.045, (-0.130, 0.036), (-0.128, -0.003), {"~ankle": 0.5, "~toe": 0.5}),
    (0.040, (-0.165, 0.027), (-0.165, -0.002), {"~toe": 1}),
    (0.024, (-0.192, 0.020), (-0.192, 0.001), {"~toe": 1}),
]
_ROUND_LIMB = np.radians(36 * np.arange(10))


def body_cage() -> Cage:
    cage = Cage()
    rings = [_torso_ring(cage, row) for row in range(len(_TORSO))]
    for row, (below, above) in enumerate(itertools.pairwise(rings)):
        cage.bridge(below, above, skip=(3, 4, 11, 12) if _ARMPIT <= row < _ARMPIT + _ARM_ROWS else ())
    cage.cap(rings[-1])
    (crotch,) = cage.add(np.array([[0, 0.008, 0.815]]), {"pelvis": 0.7, "left_hip": 0.15, "right_hip": 0.15})
    for side in sk.SIDES:
        half = _Half(cage, side)
        own = [[ring[k if side == "left" else -k] for k in range(9)] for ring in rings]
        low, second, third, top = own[_ARMPIT : _ARMPIT + _ARM_ROWS + 1]
        _arm(half, [top[4], top[3], third[3], second[3], low[3], low[4], low[5], second[5], third[5], top[5]])
        _leg(half, [*own[0], crotch])
    return cage


class _Half:
    """Models the left side, and mirrors what it is given if it stands for the right."""

    def __init__(self, cage: Cage, side: str) -> None:
        self.cage, self.side = cage, side

    def add(self, points: Array, weights: Weights) -> list[int]:
        named = {name.replace("~", f"{self.side}_"): weight for name, weight in weights.items()}
        return self.cage.add(points if self.side == "left" else points * sk.MIRROR, named)

    def join(self, a: Loop, b: Loop, skip: tuple[int, ...] = ()) -> None:
        self.cage.bridge(*((a, b) if self.side == "left" else (b, a)), skip)

    def finish(self, loops: list[Loop]) -> None:
        for a, b in itertools.pairwise(loops):
            self.join(a, b)
        self.cage.cap(loops[-1] if self.side == "left" else loops[-1][::-1])


def _torso_ring(cage: Cage, row: int) -> list[int]:
    height, width, front, back, weights = _TORSO[row]
    around = np.radians(22.5 * np.arange(16))
    sin, cos = np.sin(around), np.cos(around)
    # Squarer than an ellipse, as a rib cage is.
    x = width * np.sign(sin) * np.abs(sin).round(9) ** 0.9
    y = (front + back) / 2 + (front - back) / 2 * np.sign(cos) * np.abs(cos).round(9) ** 0.85
    z = np.full(16, height)
    y -= 0.030 * (cos > 0) * np.exp(-(((np.abs(x) - 0.068) / 0.045) ** 2) - ((height - 1.285) / 0.045) ** 2)
    y[8] -= 0.012 * (height < 1.4)
    if row == 0:
        z += 0.02 * sin**2 - 0.012 * np.abs(cos) ** 4
    out = []
    for point, outward in zip(np.c_[x, y, z], np.abs(sin)):
        side, shares = "left" if point[0] > 0 else "right", dict(weights)
        if row <= 1 and outward > 0.1:
            shares[f"{side}_hip"] = (1.0, 0.22)[row] * outward
        elif _ARMPIT - 1 <= row <= _ARMPIT + _ARM_ROWS and outward > 0.5:
            shares[f"{side}_clavicle"] = (0.05, 0.3, 1.0, 2.0, 3.0)[row - _ARMPIT + 1] * outward**3
            shares[f"{side}_upper_arm_twist"] = (0.0, 0.25, 0.4, 0.5, 0.5)[row - _ARMPIT + 1] * outward**8
        out += cage.add(point[None], shares)
    return out


def _arm(half: _Half, socket: Loop) -> None:
    _, _, height = wrist = sk.REST[sk.WRISTS[0]]
    sin, cos = np.sin(_ROUND_LIMB), np.cos(_ROUND_LIMB)
    loops = [socket]
    for out, depth, thickness, weights in _ARM:
        # The upper arm sits a little back, in line with the shoulder blade.
        back = 0.01 * np.clip((0.45 - out) / 0.25, 0, 1)
        points = np.c_[np.full(10, out), back - depth * sin, height - 0.4 * back + thickness * cos]
        loops.append(half.add(points, weights))
    fingers = finger_rest()[0] + wrist
    knuckles = fingers[1:, 0]
    webs = np.r_[
        [1.5 * knuckles[0] - 0.5 * knuckles[1]],
        (knuckles[1:] + knuckles[:-1]) / 2,
        [1.5 * knuckles[3] - 0.5 * knuckles[2]],
    ]
    tops, bottoms = (2, 1, 0, 9, 8), (3, 4, 5, 6, 7)
    points = np.empty((10, 3))
    points[list(tops)], points[list(bottoms)] = webs + 0.011 * Z, webs - 0.011 * Z
    loops.append(palm := half.add(points, {"~wrist": 1}))
    for a, b in itertools.pairwise(loops):
        half.join(a, b, skip=(2,) if b is loops[-2] else ())
    heel, ball = loops[-3], loops[-2]
    _finger(half, "thumb", fingers[0], [ball[2], heel[2], heel[3], ball[3]], 0.0125)
    for i, finger in enumerate(sk.FINGERS[1:]):
        base = [palm[tops[i + 1]], palm[tops[i]], palm[bottoms[i]], palm[bottoms[i + 1]]]
        _finger(half, finger, fingers[i + 1], base, 0.0092 if finger == "little" else 0.0102)


def _finger(half: _Half, finger: str, joints: Array, base: Loop, radius: float) -> None:
    names = [f"~{finger}_{n}" for n in (1, 2, 3)]
    stations = [
        (joints[1], 1.0, {names[0]: 0.5, names[1]: 0.5}),
        (joints[2], 0.9, {names[1]: 0.5, names[2]: 0.5}),
        (joints[3], 0.78, {names[2]: 1.0}),
    ]
    if finger != "thumb":
        stations.insert(0, (0.65 * joints[0] + 0.35 * joints[1], 1.0, {names[0]: 1.0}))
    sideways = unit(cross(Z, joints[3] - joints[0]))
    up = unit(cross(joints[3] - joints[0], sideways))
    square = np.array([sideways + up, up - sideways, -sideways - up, sideways - up])
    half.finish([base, *(half.add(centre + radius * size * square, weights) for centre, size, weights in stations)])


def _leg(half: _Half, socket: Loop) -> None:
    around = _ROUND_LIMB - np.radians(54)
    loops = [socket]
    for width, (front_y, front_z), (back_y, back_z), weights in _LEG:
        front, back = front_y * Y + front_z * Z, back_y * Y + back_z * Z
        # A foot is flatter above and below than a leg is in front and behind.
        depth = np.sign(np.cos(around)) * np.abs(np.cos(around)).round(9) ** (0.55 if back_z < 0.01 else 1.0)
        points = (front + back) / 2 + np.outer(depth, front - back) / 2 + np.outer(np.sin(around), width * X)
        loops.append(half.add(points + sk.REST[sk.HIPS[0], 0] * X, weights))
    # The rings run the other way round a limb that goes down.
    half.finish([loop[::-1] for loop in loops])
