"""Labelled clips from a school's folders, and from UTKinect, UTD-MHAD and NTU RGB+D as they are published."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..core import formats
from ..core import skeleton as sk
from ..core.conventions import Options, Raw, floor_height, normalise
from ..core.errors import EightcountError, naming
from ..core.files import check_readable, read_text
from ..core.formats.text import read_rows
from ..core.formats.trackers import kinect_v2
from ..core.motion import Motion
from ..core.vec import Array
from .clips import Clip

Read = Callable[[Path], Motion]
SENSOR_SUFFIX = ".sensor.csv"

_ARM, _LEG = ("shoulder", "elbow", "wrist", "hand"), ("hip", "knee", "ankle", "toe")
_LIMBS = [f"{side}_{part}" for limb in (_ARM, _LEG) for side in sk.SIDES for part in limb]
_UTKINECT, _UTD = ["pelvis", "spine", "neck", "head", *_LIMBS], ["head", "neck", "spine", "pelvis", *_LIMBS]
_UTD_NAME = re.compile(r"a(\d+)_s(\d+)_t\d+_skeleton\.mat", re.I)
_NTU_NAME = re.compile(r"S\d+C\d+P(\d+)R\d+(A\d+)\.skeleton", re.I)
_UTD_ACTIONS = (
    "swipe left, swipe right, wave, clap, throw, cross arms, basketball shoot, draw X, draw circle clockwise, "
    "draw circle anticlockwise, draw triangle, bowling, boxing, baseball swing, tennis swing, arm curl, tennis serve, "
    "push, knock, catch, pick up and throw, jog, walk, sit to stand, stand to sit, lunge, squat"
).split(", ")


def read_clips(folder: Path, read: Read = formats.read_motion) -> list[Clip]:
    """All that a folder holds, in whichever of the layouts it has."""
    with naming(folder):
        if not folder.is_dir():
            raise EightcountError("this is not a folder")
        files = sorted(_files(folder))
    if sheets := [path for path in files if re.fullmatch(r"actionlabel(_modified)?\.txt", path.name.lower())]:
        clips = list(_utkinect(sheets[-1], {path.name.lower(): path for path in files}))
    elif named := [(path, found) for path in files if (found := _UTD_NAME.fullmatch(path.name))]:
        by_name = {path.name.lower(): path for path in files}
        clips = [_utd_mhad(path, int(found[1]), found[2], by_name) for path, found in named]
    else:
        labelled = [(path, *names) for path in files if (names := _label_and_person(path.relative_to(folder)))]
        clips = [replace(read_clip(path, read), label=label, person=person) for path, label, person in labelled]
    if not clips:
        raise EightcountError(f"{folder}: no motions were found in it; make a subfolder for each move, with its takes")
    return clips


def read_clip(path: Path, read: Read = formats.read_motion) -> Clip:
    """One file, with the table of a worn sensor if that lies beside it."""
    motion = read_any(path, read)
    beside = path.with_name(path.stem + SENSOR_SUFFIX)
    sensor = _sensor(beside) if beside.exists() else None
    with naming(path):
        return Clip.of(motion, sensor=sensor)


def read_any(path: Path, read: Read = formats.read_motion) -> Motion:
    return read_ntu(path) if path.suffix.lower() == ".skeleton" else read(path)


def _files(folder: Path, depth: int = 4) -> Iterator[Path]:
    for path in folder.iterdir():
        if path.name.startswith(".") or path.name == "__MACOSX":
            continue
        if not path.is_dir():
            yield path
        elif depth:
            yield from _files(path, depth - 1)


def _label_and_person(path: Path) -> tuple[str, str] | None:
    if found := _NTU_NAME.fullmatch(path.name):
        return found[2].upper(), str(int(found[1]))
    is_motion = path.suffix.lower() in (*formats.SUFFIXES, ".skeleton")
    if len(path.parts) < 2 or not is_motion or path.name.lower().endswith(SENSOR_SUFFIX):
        return None
    return path.parts[0], path.parts[1] if len(path.parts) > 2 else ""


def _lines(path: Path) -> list[tuple[int, str]]:
    check_readable(path)
    return [(n, line) for n, line in enumerate(read_text(path).splitlines(), 1) if line.strip(' \t,;"')]


def _sensor(path: Path) -> Array:
    with naming(path):
        lines = _lines(path)
        start = next((i for i, (_, line) in enumerate(lines) if re.match(r'\s*"?[-+.,]?\d', line)), 0)
        if not start:
            raise EightcountError("a header such as time,ax,ay,az,gx,gy,gz and then rows of numbers are expected")
        separator = max("\t;,", key=lines[start - 1][1].count)
        header = lines[start - 1][1].rstrip(separator + " ").split(separator)
        columns = [i for i, cell in enumerate(header) if not re.match(r'\s*"?(time|seconds|t\b)', cell, re.I)]
        values = read_rows(lines[start:], len(header), separator, columns) if columns else np.empty(0)
        if not values.size or not np.isfinite(values).all():
            raise EightcountError("the sensor's table has empty cells, or no channels")
        return values


def _named(times: Array, points: Array, names: list[str]) -> Motion:
    positions = np.full((len(times), len(sk.JOINTS), 3), np.nan)
    positions[:, [sk.INDEX[name] for name in names]] = points
    return Motion.of(times, positions)


def _kinect_v1(times: Array, points: Array, names: list[str]) -> Motion:
    # One turn for every clip: worked out clip by clip, a noisy second of sitting down could come out otherwise.
    motion = _named(times, points[..., [0, 2, 1]] * (-1, 1, 1), names)
    return motion.moved(shift=(0, 0, -floor_height(motion)))


def _utkinect(sheet: Path, files: dict[str, Path]) -> Iterator[Clip]:
    table, person = None, ""
    for number, line in _lines(sheet):
        if found := re.fullmatch(r"s(\d+)_e\d+", line.strip()):
            if (path := files.get(f"joints_{found[0]}.txt")) is None:
                raise EightcountError(f"{sheet}: line {number}: there is no joints_{found[0]}.txt")
            with naming(path):
                table, person = read_rows(_lines(path), 1 + 3 * len(_UTKINECT)), str(int(found[1]))
            # The labels count the camera's frames, which the rows skip and repeat.
            table = table[np.unique(table[:, 0], return_index=True)[1]]
        elif table is None or not (found := re.fullmatch(r"(\w+):\s*(\d+|NaN)\s+(\d+|NaN)", line.strip())):
            raise EightcountError(f"{sheet}: line {number} is not of the form 'walk: 252 390'")
        elif len(rows := table[(table[:, 0] >= float(found[2])) & (table[:, 0] <= float(found[3]))]):
            motion = _kinect_v1(rows[:, 0] / 30, rows[:, 1:].reshape(len(rows), -1, 3), _UTKINECT)
            yield Clip.of(motion, found[1], person)


def _utd_mhad(path: Path, action: int, person: str, files: dict[str, Path]) -> Clip:
    inertial = files.get(path.name.lower().replace("skeleton", "inertial"))
    points = _matrix(path, "d_skel", (len(_UTD), 3, -1)).transpose(2, 0, 1)
    sensor = inertial and _matrix(inertial, "d_iner", (-1, 6))
    label = _UTD_ACTIONS[action - 1] if 1 <= action <= len(_UTD_ACTIONS) else f"a{action}"
    with naming(path):
        return Clip.of(_kinect_v1(np.arange(len(points)) / 30, points, _UTD), label, person, sensor)


def _matrix(path: Path, key: str, shape: tuple[int, ...]) -> Array:
    from scipy.io import loadmat
    from scipy.io.matlab import MatReadError

    with naming(path):
        try:
            return np.asarray(loadmat(path)[key], float).reshape(shape)
        except (MatReadError, ValueError, LookupError, TypeError, NotImplementedError) as error:
            raise EightcountError(f"this is not a MATLAB file that holds {key} ({error})") from error


def read_ntu(path: Path) -> Motion:
    """Of the bodies in an NTU RGB+D `.skeleton` file, the one that moves most."""
    bodies: dict[str, list[Array]] = {}
    with naming(path):
        lines = iter(line for _, line in _lines(path))
        try:
            for frame in range(int(next(lines))):
                for _ in range(int(next(lines))):
                    name = next(lines).split()[0]
                    joints = np.array([next(lines).split() for _ in range(int(next(lines)))], float).reshape(25, 12)
                    bodies.setdefault(name, []).append(np.r_[frame * 1e7 / 30, joints[:, [0, 1, 2, 11]].ravel()])
        except (StopIteration, ValueError) as error:
            raise EightcountError("this is not an NTU RGB+D skeleton file, or it is cut off") from error
        if not bodies:
            raise EightcountError("no body is in it")
        # The tracker also finds bodies in furniture, which stay still.
        rows = max(
            map(np.array, bodies.values()), key=lambda r: len(r) * r[:, 1:].reshape(len(r), -1, 4)[..., :3].var(0).sum()
        )
        return normalise(kinect_v2(rows), Options())


def read_ui_prmd(path: Path) -> dict[str, Motion]:
    """One person's repetitions by name, such as m03_e05_correct, from the public recordings' `.npz`."""
    with naming(path), np.load(path) as stored:
        names = [name.replace("collar", "clavicle").replace("head_tip", "head_top") for name in stored["joints"]]
        repetitions = {key: stored[key] for key in sorted(set(stored.files) - {"joints"})}
    return {
        key: normalise(Raw(_named(np.arange(len(points)) / 30, points, names), 0.001), Options())
        for key, points in repetitions.items()
    }
