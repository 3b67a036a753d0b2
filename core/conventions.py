"""Working out a recording's units, up axis, floor and facing from the body in it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from . import names, quat, series
from . import skeleton as sk
from .derive import derive_joints, derive_landmarks, with_crown_renamed
from .errors import EightcountError
from .flips import unflipped
from .motion import Motion
from .names import UNITS
from .orient import level_feet
from .vec import Array, X, Y, Z, angle, cross, dot, length, otherwise, reject, smoothstep, unit

AXES: dict[str, Array] = dict(zip(names.AXES, (X, -X, Y, -Y, Z, -Z)))

# Sizes, against the standard skeleton, that a unit must give to be believed. A child is believed only
# in the capture systems' usual units: between them the others would explain away any arbitrary scale.
_BELIEVABLE = dict.fromkeys(UNITS, (0.8, 1.22)) | dict.fromkeys(("cm", "mm"), (0.5, 1.35))
# How far above the floor each joint is when that part of the body lies on it.
CLEARANCE = np.full(len(sk.JOINTS), np.nan)
CLEARANCE[[sk.PELVIS, sk.CHEST, sk.HEAD, *sk.SHOULDERS]] = 0.08
CLEARANCE[[*sk.KNEES, *sk.ELBOWS, *sk.WRISTS]] = 0.04
CLEARANCE[sk.ANKLES], CLEARANCE[sk.TOES] = sk.REST[sk.ANKLES, 2], sk.REST[sk.TOES, 2]


@dataclass(frozen=True)
class Options:
    """The user's word on what a file means. Whatever is None is worked out."""

    unit: float | None = None
    """Metres per unit of the file."""
    up: str | None = None
    """One of `AXES`."""
    floor: float | None = None
    """Height of the floor in the file, in metres."""
    turn: float | None = None
    """Degrees to turn the dance anticlockwise, seen from above."""
    rate: float | None = None
    """Frames per second."""
    skip: int | None = None
    """Frames to drop from the start."""
    subject: str | None = None
    """Whom to read, where a file has several people."""
    names: Mapping[str, str] = field(default_factory=dict)
    """Our name for a joint or marker, to the file's."""
    lens: float | None = None
    """Degrees that a video takes in along its longer side."""
    selfie: bool | None = None
    """Whether a video shows a mirror image."""

    def __post_init__(self) -> None:
        for name, value in (("unit", self.unit), ("frame rate", self.rate)):
            if value is not None and not 0 < value < np.inf:
                raise EightcountError(f"the {name} must be a number above zero, not {value}")
        if not np.isfinite([self.floor or 0, self.turn or 0]).all() or (self.skip or 0) < 0:
            raise EightcountError("floor and turn must be numbers, and skip cannot be negative")
        if self.lens is not None and not 5 <= self.lens <= 140:
            raise EightcountError(f"the lens must take in from 5 to 140 degrees, not {self.lens:g}")
        if self.up is not None and self.up not in AXES:
            raise EightcountError(f"the up axis {self.up!r} is not one of {', '.join(AXES)}")


def parse_names(lists: Iterable[str]) -> dict[str, str]:
    """Read pairs such as "LASI=hip front left, RASI=hip front right"."""
    pairs = [pair.partition("=") for text in lists for pair in text.split(",") if pair.strip()]
    for ours, sign, _ in pairs:
        if not sign:
            raise EightcountError(f"{ours.strip()!r} is not of the form NAME=VALUE")
    return {ours.strip(): theirs.strip() for ours, _, theirs in pairs}


@dataclass(frozen=True)
class Raw:
    """A motion still in its file's units and axes, with what the format says about them."""

    motion: Motion
    unit: float | None = None
    up: str = "+z"
    """The format's custom, which the body can overrule."""
    camera: bool = False
    """The axes are a camera's, which may look down or lean."""
    finished: bool = False
    """The format is ours, so the motion is left as it is unless it clearly breaks our conventions."""

    def noting(self, *notes: str) -> Self:
        return replace(self, motion=self.motion.noting(*notes))


def normalise(raw: Raw, options: Options) -> Motion:
    """Bring a motion to metres, Z up, the floor at zero, facing the front; its notes say what that took."""
    motion = _trim(raw.motion, options.skip)
    times, notes = motion.times - motion.times[0], [*motion.notes]
    if options.rate and abs(options.rate / motion.rate - 1) > 1e-9:
        times = times * motion.rate / options.rate
    motion = Motion.of(times, motion.positions, motion.confidence, motion.rotations, motion.fingers, motion.doubt)
    # Only `motion` holds the frames from here on, so that each copy of a long recording replaces the last.
    raw = replace(raw, motion=motion[np.arange(1)])
    if not np.isfinite(motion.positions).any():
        raise EightcountError("no joint is ever seen")
    motion = derive_joints(with_crown_renamed(motion))
    # The decisions need only a few hundred frames, and the whole motion is then moved once.
    sample = motion[series.spread(len(motion), 400)]
    notes += [f"{len(motion)} frames at {motion.rate:.5g} Hz"]

    if motion.doubt is None and _left_handed(sample.positions):
        motion, sample = _reflected(motion), _reflected(sample)
        notes.append("left-handed axes")
    scale, word = (
        (options.unit, f"{options.unit:g} m per unit") if options.unit else guess_unit(sample.size(), raw.unit)
    )
    sample = sample.moved(scale=scale)
    axis = options.up or guess_up(sample, raw.up)
    turn = quat.about(X, np.pi) if axis == "-z" else quat.between(AXES[axis], Z)
    notes += [word, f"{axis.upper()} up"]
    if raw.camera and not options.up:
        level = levelling(sample.moved(turn))
        turn = quat.multiply(level, turn)
        notes.append(f"camera levelled by {np.degrees(quat.angle(level)):.0f} degrees")
    sample = sample.moved(turn)

    as_is = raw.finished and axis == "+z" and scale == 1
    floor = floor_height(sample) if options.floor is None else options.floor
    if as_is and options.floor is None and (abs(floor) < 0.12 or np.isnan(sample.positions[:, sk.ANKLES]).all()):
        floor = 0.0
    degrees = 0.0 if as_is else -np.degrees(heading(sample))
    # Whole quarter turns keep the walls of the capture room, along which dancers travel, in line.
    degrees = (degrees if raw.camera else 90.0 * round(degrees / 90)) if options.turn is None else options.turn
    spin = quat.about(Z, np.radians(degrees))
    start = np.zeros(3) if as_is else np.nan_to_num(quat.rotate(spin, series.fill(sample.joint("pelvis"))[0]))
    motion = motion.moved(quat.multiply(spin, turn), (-start[0], -start[1], -floor), scale)
    if raw.camera:
        motion = unflipped(motion)
    notes += [f"floor at {floor + 0:.2f} m", f"turned {degrees + 0:.0f} degrees" if degrees else "not turned"]
    if motion.rotations is not None and np.isfinite(motion.rotations[:, sk.ANKLES]).any():
        feet = motion.rotations[:, sk.ANKLES]
        levelled = level_feet(feet, motion.positions, motion.rate)
        motion.rotations[:, sk.TOES] = quat.multiply(motion.rotations[:, sk.TOES], quat.relative(feet, levelled))
        motion.rotations[:, sk.ANKLES] = levelled
    return derive_landmarks(motion).noting(*notes)


def guess_unit(size: float, declared: float | None = None) -> tuple[float, str]:
    """Metres per unit, and its name, for a body that is `size` standard skeletons large in the file."""
    if not size > 0:
        return declared or 1.0, "no limb to measure, so units as they are"
    fits = [name for name, (low, high) in _BELIEVABLE.items() if low <= size * UNITS[name] <= high]
    if declared and 0.35 <= size * declared <= 1.5:
        fits = [name for name, metres in UNITS.items() if np.isclose(metres, declared)] or fits
    if not fits:
        return 1 / size, "an arbitrary scale, made life size"
    name = min(fits, key=lambda name: abs(np.log(size * UNITS[name])))
    return UNITS[name], f"units: {name}"


def guess_up(motion: Motion, custom: str) -> str:
    """The axis along which the body stands, and below which it never goes."""
    p = motion.positions
    top = otherwise(sk.centre(p, sk.SHOULDERS), sk.centre(p, sk.HIPS), p[:, sk.HEAD])
    body = unit(top - otherwise(sk.centre(p, sk.ANKLES), p[:, sk.PELVIS]))

    def merit(name: str) -> float:
        lowest = np.fmin.reduce(p @ AXES[name], axis=1)
        upright = np.nan_to_num(series.average(np.maximum(body @ AXES[name], 0) ** 2))
        unsteady = np.nan_to_num(series.average(np.abs(lowest - series.median(lowest))))
        # A level floor counts for more than an upright body, since dancers lie, roll and stand on their hands.
        return float(upright - 0.5 * np.log(unsteady + 0.04) + (0.25 if name == custom else 0))

    return max(AXES, key=merit)


def floor_height(motion: Motion) -> float:
    """The level that the lowest part of the body keeps coming back to."""
    size = np.nan_to_num(motion.size(), nan=1.0)
    heights = motion.seen[..., 2]
    if np.isnan(heights[:, sk.ANKLES]).all():
        heights = motion.positions[..., 2]
    if np.isnan(heights[:, sk.ANKLES]).all():
        return series.median(heights[:, sk.PELVIS] - size * sk.REST[sk.PELVIS, 2], 0.0)
    lowest = np.fmin.reduce(heights - size * CLEARANCE, axis=1)
    return series.low_level(lowest, 0.06 * size)


def forwards(positions: Array) -> Array:
    """`(frames, 3)`: where the body faces, level with the floor; short where it lies on its side."""
    left = otherwise(unit(sk.across(positions, sk.HIPS)), unit(sk.across(positions, sk.SHOULDERS)))
    return cross(left, Z)


def heading(motion: Motion) -> float:
    """Radians anticlockwise from the front that the dancer mostly faces."""
    x, y, _ = np.nan_to_num(series.average(forwards(motion.positions)))
    return float(np.arctan2(x, -y + 1e-9))


def _trim(motion: Motion, skip: int | None) -> Motion:
    """Drop frames as asked, or else the stiff calibration pose that converters put before the dance."""
    if skip is not None:
        if skip >= len(motion):
            raise EightcountError(f"skipping {skip} frames leaves none of {len(motion)}")
        return motion[skip:]
    p = motion.positions[:40]
    steps = np.nan_to_num(series.average(length(np.diff(p, axis=0)), 1))
    size = motion.size()
    if len(steps) < 3 or not size > 0:
        return motion
    jump = int((steps > 1e-4 * size).argmax())
    bends = np.degrees(angle(p[0, sk.MIDDLE] - p[0, sk.UPPER], p[0, sk.LOWER] - p[0, sk.MIDDLE]))
    if steps[jump] > max(0.06 * size, 6 * series.median(steps[jump + 1 : jump + 6])) and not (bends > 20).any():
        return motion[jump + 1 :].noting("dropped an added rest pose")
    return motion


def _left_handed(p: Array) -> bool:
    """Whether both the knees and the toes say that the body is inside out, as Unity's axes make it."""
    left = unit(sk.across(p, sk.HIPS))[:, None]
    thighs, shins = unit(p[:, sk.KNEES] - p[:, sk.HIPS]), unit(p[:, sk.ANKLES] - p[:, sk.KNEES])
    knees = series.average(dot(cross(thighs, shins), left).ravel())
    toes = series.average(dot(cross(unit(p[:, sk.TOES] - p[:, sk.ANKLES]), shins), left).ravel())
    return bool(toes < -0.25 and knees < -0.03) if np.isfinite(toes) else bool(knees < -0.25)


def _reflected(motion: Motion) -> Motion:
    # A calibration made inside out cannot be trusted, so rotations are left to be estimated.
    return replace(motion, positions=motion.positions * sk.MIRROR, rotations=None, fingers=None)


def levelling(motion: Motion) -> Array:
    """The turn that makes a standing body balance over its feet, and the floor it walks on flat."""
    p = motion.positions
    feet = sk.centre(p, sk.ANKLES)
    hips, shoulders = sk.centre(p, sk.HIPS), sk.centre(p, sk.SHOULDERS)
    straight = np.nan_to_num(smoothstep(np.degrees(angle(hips - feet, shoulders - hips)), 35, 10)) + 1e-3
    up = unit(np.nan_to_num(series.average(unit((hips + shoulders) / 2 - feet) * straight[:, None])))
    if not up.any():
        return quat.between(np.nan_to_num(series.average(unit(shoulders - hips))), Z)
    ankles = motion.seen[:, sk.ANKLES]
    ankles = ankles[np.isfinite(ankles).all((1, 2))]
    if len(ankles) > 10:
        support = ankles[np.arange(len(ankles)), dot(ankles, up).argmin(1)]
        support = support - support.mean(0)
        # Least squares that believes the body until the feet have covered some ground.
        ground = reject(support, up)
        slope = np.linalg.solve(
            ground.T @ ground / len(ground) + 0.3**2 * np.eye(3), ground.T @ dot(support, up) / len(ground)
        )
        up = unit(up - slope)
    return quat.between(up, Z)
