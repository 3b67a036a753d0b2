"""Public data sets as they are published: UTKinect, UTD-MHAD and NTU RGB+D; and UI-PRMD from the public recordings."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import islice
from pathlib import Path

import numpy as np

from ..core import skeleton as sk
from ..core.conventions import Options, Raw, floor_height, normalise
from ..core.errors import EightcountError, naming
from ..core.files import check_readable
from ..core.formats.text import Lines, read_lines, read_rows
from ..core.formats.trackers import kinect_v2
from ..core.motion import MAX_SECONDS, Motion
from ..core.vec import Array
from .clips import Clip, Listed
from .matlab import read_matrix

NTU_SUFFIX = ".skeleton"
_RATE, _LARGEST = 30, 1e6
_ARM, _LEG = ("shoulder", "elbow", "wrist", "hand"), ("hip", "knee", "ankle", "toe")
_LIMBS = [f"{side}_{part}" for limb in (_ARM, _LEG) for side in sk.SIDES for part in limb]
_UTKINECT, _UTD = ["pelvis", "spine", "neck", "head", *_LIMBS], ["head", "neck", "spine", "pelvis", *_LIMBS]
_UTD_NAME = re.compile(r"a(\d+)_s(\d+)_t\d+_skeleton\.mat")
_NTU_NAME = re.compile(r"s\d+c\d+p(\d+)r\d+(a\d+)\.skeleton")
_UTD_ACTIONS = (
    "swipe left, swipe right, wave, clap, throw, cross arms, basketball shoot, draw X, draw circle clockwise, "
    "draw circle anticlockwise, draw triangle, bowling, boxing, baseball swing, tennis swing, arm curl, tennis serve, "
    "push, knock, catch, pick up and throw, jog, walk, sit to stand, stand to sit, lunge, squat"
).split(", ")


def listed(files: list[Path]) -> list[Listed]:
    """The takes of whichever data set these files are; none if they are of none."""
    by_name = {path.name.lower(): path for path in files}
    if sheet := by_name.get("actionlabel_modified.txt") or by_name.get("actionlabel.txt"):
        return list(_utkinect(sheet, by_name))
    takes = []
    for name, path in by_name.items():
        if found := _UTD_NAME.fullmatch(name):
            label = dict(enumerate(_UTD_ACTIONS, 1)).get(int(found[1]), f"a{found[1]}")
            inertial = by_name.get(name.replace("skeleton", "inertial"))
            takes.append(Listed(label, found[2], partial(_utd_mhad, path, inertial)))
        elif found := _NTU_NAME.fullmatch(name):
            takes.append(Listed(found[2].upper(), str(int(found[1])), partial(_ntu, path)))
    return takes


def _lines(path: Path) -> Lines:
    check_readable(path)
    with naming(path):
        if not (lines := read_lines(path)):
            raise EightcountError("the file is blank")
        return lines


def _named(times: Array, points: Array, names: list[str]) -> Motion:
    positions = np.full((len(times), len(sk.JOINTS), 3), np.nan)
    positions[:, [sk.INDEX[name] for name in names]] = points
    return Motion.of(times, positions)


def _kinect_v1(path: Path, frames: Array, points: Array, names: list[str]) -> Clip:
    with naming(path):
        # One turn for every clip: worked out clip by clip, a noisy second of sitting down could come out otherwise.
        turned = np.where(np.abs(points) < _LARGEST, points, np.nan)[..., [0, 2, 1]] * (-1, 1, 1)
        motion = _named(frames / _RATE, turned, names)
        return Clip.of(motion.moved(shift=(0, 0, -floor_height(motion))))


def _utkinect(sheet: Path, files: dict[str, Path]) -> Iterator[Listed]:
    @cache
    def table_of(path: Path) -> Array:
        with naming(path):
            table = read_rows(_lines(path), 1 + 3 * len(_UTKINECT))
        # The labels count the camera's frames, which the rows skip and repeat.
        return table[np.unique(table[:, 0], return_index=True)[1]]

    def action(path: Path, first: float, last: float) -> Clip | None:
        table = table_of(path)
        rows = table[np.searchsorted(table[:, 0], first) : np.searchsorted(table[:, 0], last, "right")]
        return _kinect_v1(path, rows[:, 0], rows[:, 1:].reshape(len(rows), -1, 3), _UTKINECT) if len(rows) else None

    path, person, seconds = None, "", 0.0
    for number, line in _lines(sheet):
        if found := re.fullmatch(r"s(\d{1,9})_e\d{1,9}", line.strip().lower()):
            path, person = files.get(f"joints_{found[0]}.txt"), str(int(found[1]))
            if path is None:
                raise EightcountError(f"{sheet}: line {number}: there is no joints_{found[0]}.txt")
        elif path is None or not (found := re.fullmatch(r"([^:]+):\s*(\d+|NaN)\s+(\d+|NaN)", line.strip(), re.I)):
            raise EightcountError(f"{sheet}: line {number} is not of the form 'walk: 252 390'")
        elif (first := float(found[2])) <= (last := float(found[3])):
            # The same frames, listed over and over, could otherwise fill any memory.
            if not (seconds := seconds + 1 + (last - first) / _RATE) <= MAX_SECONDS:
                raise EightcountError(f"{sheet}: the actions last more than the limit of {MAX_SECONDS // 3600} hours")
            yield Listed(found[1].strip(), person, partial(action, path, first, last))


def _utd_mhad(path: Path, inertial: Path | None) -> Clip:
    points = read_matrix(path, "d_skel")
    if points.ndim != 3 or points.shape[:2] != (len(_UTD), 3):
        raise EightcountError(f"{path}: d_skel is not {len(_UTD)} joints by 3 by the frames")
    sensor = inertial and read_matrix(inertial, "d_iner").astype(float)
    if sensor is not None and not (sensor.size and sensor.shape[1:] == (6,) and (np.abs(sensor) < _LARGEST).all()):
        raise EightcountError(f"{inertial}: d_iner is not rows of 6 readings")
    return replace(_kinect_v1(path, np.arange(points.shape[2]), points.transpose(2, 0, 1), _UTD), sensor=sensor)


def _ntu(path: Path) -> Clip | None:
    """Some hundreds of the published files have nobody in them."""
    with naming(path):
        motion = _liveliest(path)
        return None if motion is None else Clip.of(motion)


def read_ntu(path: Path) -> Motion:
    """Of the bodies in an NTU RGB+D `.skeleton` file, the one that moves most."""
    with naming(path):
        if (motion := _liveliest(path)) is None:
            raise EightcountError("no body is in it")
        return motion


def _liveliest(path: Path) -> Motion | None:
    lines, joints, frames, bodies = iter(_lines(path)), [], [], dict[str, list[int]]()
    try:
        for frame in range(int(next(lines)[1])):
            for _ in range(int(next(lines)[1])):
                bodies.setdefault(next(lines)[1].split()[0], []).append(len(frames))
                frames.append(frame)
                joints += islice(lines, int(next(lines)[1]))
                if len(joints) != 25 * len(frames):
                    raise ValueError("a body has 25 joints")
    except (StopIteration, ValueError, IndexError) as error:
        raise EightcountError("this is not an NTU RGB+D skeleton file, or it is cut off") from error
    if not bodies:
        return None
    cells = read_rows(joints, 12)[:, [0, 1, 2, 11]].reshape(len(frames), 25, 4)
    cells[~(np.abs(cells) < _LARGEST).all(-1)] = 0
    # The tracker also finds bodies in furniture, which stay still.
    own = max(bodies.values(), key=lambda rows: len(rows) * cells[rows, :, :3].var(0).sum())
    ticks = np.array(frames)[own] * 1e7 / _RATE
    return normalise(kinect_v2(np.c_[ticks, cells[own].reshape(len(own), -1)]), Options())


def read_ui_prmd(path: Path) -> dict[str, Motion]:
    """One person's repetitions by name, such as m03_e05_correct, from the public recordings' `.npz`."""
    with naming(path), np.load(path) as stored:
        names = [name.replace("collar", "clavicle").replace("head_tip", "head_top") for name in stored["joints"]]
        repetitions = {key: stored[key] for key in sorted(set(stored.files) - {"joints"})}
    return {
        key: normalise(Raw(_named(np.arange(len(points)) / _RATE, points, names), 0.001), Options())
        for key, points in repetitions.items()
    }
