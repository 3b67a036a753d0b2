"""Named points from body trackers, as joints."""

import re
from dataclasses import replace
from functools import cache

import numpy as np

from .. import markers, quat, series
from .. import skeleton as sk
from ..conventions import Options, Raw
from ..errors import EightcountError
from ..motion import Motion
from ..rigs.names import parse
from ..vec import Array, X, length

_KINECT_V2 = (
    "pelvis spine - head left_shoulder left_elbow left_wrist left_hand "
    "right_shoulder right_elbow right_wrist right_hand left_hip left_knee left_ankle left_toe "
    "right_hip right_knee right_ankle right_toe neck - left_thumb - right_thumb"
).split()
_AZURE = tuple(
    """pelvis spine_navel spine_chest neck
    clavicle_left shoulder_left elbow_left wrist_left hand_left handtip_left thumb_left
    clavicle_right shoulder_right elbow_right wrist_right hand_right handtip_right thumb_right
    hip_left knee_left ankle_left foot_left hip_right knee_right ankle_right foot_right
    head nose eye_left ear_left eye_right ear_right""".split()
)
KINECT_V2_COLUMNS = 1 + 4 * len(_KINECT_V2)
# Both Kinects: not tracked, guessed, tracked, and a level that the Azure reserves.
_KINECT_CONFIDENCE = np.array([0.0, 0.25, 1.0, 1.0])
_MOST_BODIES = 200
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
    if {"spine_chest", "handtip_left", "ear_left"} <= names.keys():
        blank = np.full((len(times), 3), np.nan)
        columns = [names.get(name, "") for name in _AZURE]
        levels = np.stack([trust.get(name, np.full(len(times), 2)) for name in columns], 1)
        motion = azure(times, np.stack([points.get(name, blank) for name in columns], 1), levels)
        return Raw(motion, unit=0.001, up="-y", camera=True).noting("Azure Kinect")
    positions, confidence = np.full((len(times), len(sk.JOINTS), 3), np.nan), np.ones((len(times), len(sk.JOINTS)))
    for joint, name in joints.items():
        positions[:, sk.INDEX[joint]] = points[name]
        if name in trust:
            confidence[:, sk.INDEX[joint]] = np.clip(trust[name], 0, 1)
    # A tracker that loses a joint may write zeros for it. A pelvis, though, can be the origin.
    positions[:, 1:][~positions[:, 1:].any(-1)] = np.nan
    return Raw(Motion.of(times, positions, confidence), unit or 1.0, up, finished=own)


def azure(times: Array, points: Array, levels: Array) -> Motion:
    """From the `(frames, 32, 3)` joints of Azure Kinect body tracking and their confidence levels, in the same axes."""
    positions, confidence = np.full((len(times), len(sk.JOINTS), 3), np.nan), np.zeros((len(times), len(sk.JOINTS)))
    joints, columns = _azure_columns()
    positions[:, joints], confidence[:, joints] = points[:, columns], _kinect_confidence(levels[:, columns])
    rotations = np.full((len(times), len(sk.SEGMENTS), 4), np.nan)
    left, right, nose = (points[:, _AZURE.index(name)] for name in ("ear_left", "ear_right", "nose"))
    # The tip of the nose lies a little below the level of the ears.
    face = quat.frame(X, left - right, sk.FORWARD, nose - (left + right) / 2)
    rotations[:, sk.HEAD] = quat.multiply(face, quat.about(X, np.radians(-10)))
    return Motion.of(times, positions, confidence, rotations)


@cache
def _azure_columns() -> tuple[list[int], list[int]]:
    found = _joints(list(_AZURE), Options())
    return [sk.INDEX[joint] for joint in found], [_AZURE.index(name) for name in found.values()]


def choose_body(ids: Array, wanted: str | None) -> float:
    """The body asked for, or else the one that is seen longest."""
    bodies, counts = np.unique(ids[np.isfinite(ids)], return_counts=True)
    labels = [f"{body:g}" for body in bodies]
    if wanted is not None and wanted not in labels:
        raise EightcountError(f"there is no body {wanted!r}; the bodies are {', '.join(labels)}")
    return bodies[counts.argmax() if wanted is None else labels.index(wanted)]


def same_person(chosen: float, ids: Array, stamps: Array, points: Array) -> Array:
    """Which rows are of the chosen body, under whatever ids the tracker gave it. `points` are `(rows, n, 3)`."""
    kept = ids == chosen
    reach = 0.2 * series.median(np.fmax.reduce(length(points[kept] - points[kept, :1]), 1))
    steps = np.unique(stamps, return_inverse=True)[1]
    rows = {body: np.flatnonzero(ids == body) for body in np.unique(ids[np.isfinite(ids) & ~kept])[:_MOST_BODIES]}
    # Forward in time and then back, so that each id can lead on to the next.
    order = sorted(rows, key=lambda body: rows[body][0])
    for body in order + order[::-1]:
        own, theirs = np.flatnonzero(kept), rows[body]
        gaps = np.abs(steps[own, None] - steps[theirs[[0, -1]]])
        row, end = divmod(int(gaps.argmin()), 2)
        close = gaps.min() < 60 and (length(points[own[row]] - points[theirs[-end]]) < reach).any()
        kept[theirs] |= close and not np.isin(steps[theirs], steps[own]).any()
    return kept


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
