"""Named points from body trackers, as joints."""

import re
from dataclasses import replace

import numpy as np

from .. import markers, quat
from .. import skeleton as sk
from ..conventions import Options, Raw
from ..errors import EightcountError
from ..motion import Motion
from ..rigs.names import parse
from ..vec import Array, X

_KINECT_V2 = (
    "pelvis spine - head left_shoulder left_elbow left_wrist left_hand "
    "right_shoulder right_elbow right_wrist right_hand left_hip left_knee left_ankle left_toe "
    "right_hip right_knee right_ankle right_toe neck - left_thumb - right_thumb"
).split()
KINECT_V2_COLUMNS = 1 + 4 * len(_KINECT_V2)
# Both Kinects: not tracked, guessed, tracked, and a level that the Azure reserves.
_KINECT_CONFIDENCE = np.array([0.0, 0.25, 1.0, 1.0])
_PARTS = {"upper_arm": "shoulder", "thigh": "hip", "leg": "knee"}


def kinect_v2(rows: Array) -> Raw:
    """Rows of 100 ns ticks, then x, y, z and tracking state for each of 25 joints."""
    cells = rows[:, 1:].reshape(len(rows), -1, 4)
    positions, confidence = np.full((len(rows), len(sk.JOINTS), 3), np.nan), np.zeros((len(rows), len(sk.JOINTS)))
    for column, name in enumerate(_KINECT_V2):
        if name != "-":
            confidence[:, sk.INDEX[name]] = trust = _kinect_confidence(cells[:, column, 3])
            positions[trust > 0, sk.INDEX[name]] = cells[trust > 0, column, :3]
    motion = Motion.of((rows[:, 0] - rows[0, 0]) * 1e-7, positions, confidence)
    return Raw(motion, unit=1.0, up="+y", camera=True).noting("Kinect v2")


def from_points(
    times: Array,
    points: dict[str, Array],
    trust: dict[str, Array],
    options: Options,
    unit: float | None,
    up: str = "+z",
) -> Raw:
    """Points `(frames, 3)` by name, with confidence for some: our joints, a tracker's, or markers."""
    joints = _joints(list(points), options)
    own = bool(joints) and all(_plain(name) == joint for joint, name in joints.items())
    if not own and (markers.has_pelvis(points, options.names) or not {"left_hip", "left_shoulder"} & joints.keys()):
        return replace(markers.solve(times, points, options), unit=unit, up=up)
    names = {_plain(name): name for name in points}
    azure = {"spine_chest", "handtip_left", "ear_left"} <= names.keys()
    positions, confidence = np.full((len(times), len(sk.JOINTS), 3), np.nan), np.ones((len(times), len(sk.JOINTS)))
    for joint, name in joints.items():
        positions[:, sk.INDEX[joint]] = points[name]
        if name in trust:
            confidence[:, sk.INDEX[joint]] = _kinect_confidence(trust[name]) if azure else np.clip(trust[name], 0, 1)
    if not azure:
        # A tracker that loses a joint may write zeros for it. A pelvis, though, can be the origin.
        positions[:, 1:][~positions[:, 1:].any(-1)] = np.nan
        return Raw(Motion.of(times, positions, confidence), unit or 1.0, up, finished=own)
    rotations = np.full((len(times), len(sk.SEGMENTS), 4), np.nan)
    left, right, nose = (points[names[name]] for name in ("ear_left", "ear_right", "nose"))
    # The tip of the nose lies a little below the level of the ears.
    face = quat.frame(X, left - right, sk.FORWARD, nose - (left + right) / 2)
    rotations[:, sk.HEAD] = quat.multiply(face, quat.about(X, np.radians(-10)))
    motion = Motion.of(times, positions, confidence, rotations)
    return Raw(motion, unit=0.001, up="-y", camera=True).noting("Azure Kinect")


def choose_body(ids: Array, wanted: str | None) -> float:
    """The body asked for, or else the one that is seen longest."""
    bodies, counts = np.unique(ids[np.isfinite(ids)], return_counts=True)
    labels = [f"{body:g}" for body in bodies]
    if wanted is not None and wanted not in labels:
        raise EightcountError(f"there is no body {wanted!r}; the bodies are {', '.join(labels)}")
    return bodies[counts.argmax() if wanted is None else labels.index(wanted)]


def _kinect_confidence(levels: Array) -> Array:
    return _KINECT_CONFIDENCE[np.clip(np.nan_to_num(levels), 0, 3).astype(int)]


def _plain(name: str) -> str:
    return re.sub(r"[\s.-]+", "_", name.strip().lower())


def _joints(names: list[str], options: Options) -> dict[str, str]:
    """Joint to column name. Our own names come first, then whatever the rest can be read as."""
    out = {_plain(name): name for name in names if _plain(name) in sk.INDEX}
    rest = [(name, parse(name)) for name in names if name not in out.values()]
    # Beside an upper arm, a "shoulder" is a clavicle; beside a wrist or an ankle, a "hand" or "foot" is its tip.
    words = {word for name in names for word in parse(name).words}
    parts = _PARTS | ({"shoulder": "clavicle"} if any(found.part == "upper_arm" for _, found in rest) else {})
    for name, found in rest:
        part = parts.get(found.part or "", found.part)
        if found.words[-1:] == ("hand",) and "wrist" in words:
            part = "hand"
        if found.words[-1:] == ("foot",) and "ankle" in words:
            part = "toe"
        if found.words[-2:] == ("small", "toe"):
            continue
        joint = f"{found.side}_{part}" if found.side else "pelvis" if part == "hip" else str(part)
        if joint in sk.INDEX:
            out.setdefault(joint, name)
    for joint, name in options.names.items():
        if joint in sk.INDEX:
            if name not in names:
                raise EightcountError(f"there are no columns for {name!r} to be the {joint}")
            out[joint] = name
    return out
