"""Simulated learners: a teacher's motion on another body, with known faults, timing and sensor noise."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from . import quat, series
from . import skeleton as sk
from .motion import Motion
from .orient import rotations_of
from .vec import Array, X, Z, cross, smoothstep, unit

_EASE = 0.25


@dataclass(frozen=True)
class Fault:
    """A joint held wrong, with everything below it carried along.

    Positive degrees lift a shoulder or hip further from hanging, bend an elbow or knee, and lean the spine forward.
    """

    joint: str
    degrees: float
    start: float = -np.inf
    end: float = np.inf


def _below(joint: int) -> list[int]:
    out = [joint]
    for child, parent in enumerate(sk.PARENTS):
        if parent in out:
            out.append(child)
    return out


def with_body(motion: Motion, scales: dict[str, float]) -> Motion:
    """Scale the bone that ends at each named joint ("knee" is both thighs), keeping the feet on the floor."""
    source, positions = motion.positions, motion.positions.copy()
    for joint, name in enumerate(sk.JOINTS[1:], 1):
        extra = scales.get(name, scales.get(name.split("_")[-1], 1.0)) - 1
        positions[:, _below(joint)] += np.nan_to_num(extra * (source[:, joint] - source[:, sk.PARENTS[joint]]))[:, None]
    out = replace(motion, positions=positions)
    # Steps and jumps grow with the legs.
    growth = out.size() / motion.size()
    soles = [np.fmin.reduce(p[:, np.r_[sk.ANKLES, sk.TOES], 2], axis=1) for p in (source, positions)]
    shift = (growth - 1) * source[:, sk.PELVIS]
    shift[:, 2] = np.nan_to_num(growth * soles[0] - soles[1])
    return replace(out, positions=positions + shift[:, None])


def random_body(random: np.random.Generator, spread: float = 0.15) -> dict[str, float]:
    parts = ("spine", "chest", "neck", "head", "shoulder", "elbow", "wrist", "hip", "knee", "ankle", "toe")
    return dict(zip(parts, random.uniform(1 - spread, 1 + spread, len(parts)).tolist()))


def with_fault(motion: Motion, fault: Fault) -> Motion:
    joint, p, rotations = sk.INDEX[fault.joint], motion.positions.copy(), rotations_of(motion).copy()
    if joint in sk.MIDDLE:
        limb = int(np.argmax(joint == sk.MIDDLE))
        axis = quat.rotate(rotations[:, sk.UPPER[limb]], cross(sk.LIMB_AXIS[limb], sk.LIMB_BEND[limb]))
    elif joint in sk.UPPER:
        limb = int(np.argmax(joint == sk.UPPER))
        down = unit(sk.centre(p, sk.HIPS) - sk.centre(p, sk.SHOULDERS))
        # A limb that hangs straight down is lifted to the side.
        sideways = unit(sk.across(p, sk.HIPS)) * (-0.15 if limb % 2 else 0.15)
        axis = unit(cross(down, unit(p[:, sk.MIDDLE[limb]] - p[:, joint]) + sideways))
    else:
        axis = quat.rotate(rotations[:, max(sk.PARENTS[joint], 0)], X)
    times = motion.times
    share = smoothstep(times - fault.start, -_EASE, 0) * smoothstep(times - fault.end, _EASE, 0)
    turn = quat.about(axis, np.radians(fault.degrees) * share)[:, None]
    moved = _below(joint)
    p[:, moved] = p[:, joint, None] + quat.rotate(turn, p[:, moved] - p[:, joint, None])
    segments = [segment for segment in moved if segment < len(sk.SEGMENTS)]
    rotations[:, segments] = quat.multiply(turn, rotations[:, segments])
    return replace(motion, positions=p, rotations=None if motion.rotations is None else rotations)


def retimed(motion: Motion, routine_time: Callable[[Array], Array], duration: float, rate: float = 30) -> Motion:
    """A take that shows, at each of its own times, that moment of the routine. Outside the routine it stands."""
    times = np.arange(round(duration * rate) + 1) / rate
    return replace(motion.at(routine_time(times)), times=times)


def in_room(motion: Motion, degrees: float, tilt: float = 0.0, shift: tuple[float, float] = (0, 0)) -> Motion:
    """Facing another way, elsewhere on the floor, under a camera that looks down by `tilt` degrees."""
    turn = quat.multiply(quat.about(X, np.radians(tilt)), quat.about(Z, np.radians(degrees)))
    return motion.moved(turn, (*shift, 0))


def with_noise(motion: Motion, random: np.random.Generator, metres: float) -> Motion:
    """White noise of this deviation on every coordinate. Like a sensor's, the result has positions only."""
    return replace(
        motion,
        positions=motion.positions + random.normal(0, metres, motion.positions.shape),
        rotations=None,
        fingers=None,
    )


def through_depth_camera(motion: Motion, random: np.random.Generator) -> Motion:
    """As an Azure Kinect would give it: 30 Hz, bursts of jitter, drift that grows towards the hands, and guesses.

    docs/figures.md compares these levels with a real recording's.
    """
    motion = motion.resampled(30)
    shape = motion.positions.shape

    def wander(*columns: int) -> Array:
        """Of deviation one, and changing over about a second."""
        return 5.3 * series.smooth(random.normal(0, 1, (len(motion) + 48, *columns)), 8.0)[24:-24]

    level = np.full(len(sk.JOINTS), 0.007)
    level[sk.MIDDLE], level[sk.LOWER], level[np.r_[sk.HANDS, sk.THUMBS, sk.TOES, sk.HEELS]] = 0.014, 0.017, 0.02
    jitter = random.normal(0, 0.003, shape) * np.exp(0.8 * wander(len(sk.JOINTS), 1))
    drift = wander(*shape[1:]) * level[:, None]
    hidden = wander(4) > 1.5
    confidence = motion.confidence.copy()
    for limb, joint in enumerate(sk.MIDDLE):
        confidence[:, _below(joint)] *= np.where(hidden[:, limb, None], 0.25, 1)
    guesses = (confidence < motion.confidence)[..., None] * 4 * drift
    return replace(
        motion,
        positions=motion.positions + jitter + drift + guesses,
        confidence=confidence,
        rotations=None,
        fingers=None,
    )
