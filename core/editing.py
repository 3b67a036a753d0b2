"""Cutting, joining, mirroring and retiming a dance. Every result starts at time zero, at the first clip's rate."""

from dataclasses import replace

import numpy as np

from . import quat, series
from . import skeleton as sk
from .conventions import forwards
from .derive import derive_landmarks
from .motion import Motion
from .orient import rotations_of
from .simulate import with_body
from .vec import Array, Z, signed_angle, smoothstep, unit, zeroed

BLEND = 0.5
"""Seconds that a join takes unless told."""


def trim(motion: Motion, start: float, end: float, speed: float = 1.0, rate: float | None = None) -> Motion:
    """From `start` to `end`, in seconds from its first frame, at this many times its pace."""
    rate, start, end = rate or motion.rate, max(start, 0), min(end, motion.duration)
    times = np.arange(max(round((end - start) / speed * rate), 0) + 1) / rate
    return replace(motion.at(motion.times[0] + start + speed * times), times=times)


def retime(motion: Motion, start: float, end: float, speed: float) -> Motion:
    """Dance one stretch at this many times its pace, and the rest as it is."""
    before, after = retiming(motion.duration, start, end, speed)
    times = np.arange(round(after[-1] * motion.rate) + 1) / motion.rate
    return replace(motion.at(motion.times[0] + np.interp(times, after, before)), times=times)


def retiming(duration: float, start: float, end: float, speed: float) -> tuple[Array, Array]:
    """The seconds at which the pace changes, before and after `retime`."""
    before = np.array([0, start, end, duration])
    return before, np.r_[0, np.cumsum(np.diff(before) / (1, speed, 1))]


def mirror(motion: Motion, start: float, end: float, blend: float = BLEND) -> Motion:
    """Dance one stretch on the other side, at the same time as before."""
    return _spliced(motion, start, end, trim(motion, start, end).mirrored(), blend)


def cut(motion: Motion, start: float, end: float, blend: float = BLEND) -> Motion:
    return _spliced(motion, start, end, None, blend)


def join(first: Motion, second: Motion, blend: float = BLEND, turn: bool = False) -> Motion:
    """As long as the two together, on the first's body. The second starts where the first ends.

    It keeps its own front, unless told to `turn` and go on the way that the first ends up facing.
    """
    first, rate = _whole(trim(first, 0, np.inf)), first.rate
    second = _whole(trim(second, 0, np.inf, rate=rate))
    ratios = first.lengths()[1:] / np.maximum(second.lengths()[1:], 1e-6)
    second = with_body(second, {name: ratio for name, ratio in zip(sk.JOINTS[1:], ratios) if ratio > 0})
    if turn:
        heading = signed_angle(forwards(second.positions[0]), forwards(first.positions[-1]), Z)
        second = second.moved(quat.about(Z, zeroed(heading)))
    second = second.moved(shift=zeroed(first.positions[-1, sk.PELVIS] - second.positions[0, sk.PELVIS]) * (1, 1, 0))

    half = min(round(blend * rate / 2), len(first) - 1, len(second) - 1)
    share = np.linspace(0, 1, 2 * half + 1) if half else np.full(1, 0.5)
    # Across the join one slows to a stop while the other sets off, so neither lends the other any of its time.
    ending = first.at(first.times[-1] - half / rate * (1 - share) ** 2)
    opening = second.at(half / rate * share**2)
    parts = first[: len(first) - 1 - half], _mixed(ending, opening, smoothstep(share, 0, 1)), second[half + 1 :]
    fingers = [np.full((len(part), 2, 5, 3, 3), np.nan) if part.fingers is None else part.fingers for part in parts]
    doubts = (np.zeros(part.positions.shape) if part.doubt is None else part.doubt for part in parts)
    whole = {
        name: np.concatenate([getattr(part, name) for part in parts])
        for name in ("positions", "confidence", "rotations")
    }
    return Motion(
        np.arange(len(first) + len(second) - 1) / rate,
        whole["positions"],
        whole["confidence"],
        whole["rotations"],
        None if first.fingers is None and second.fingers is None else np.concatenate(fingers),
        doubt=None if first.doubt is None and second.doubt is None else np.concatenate(list(doubts)),
    )


def _spliced(motion: Motion, start: float, end: float, middle: Motion | None, blend: float) -> Motion:
    pieces = [part for part in (trim(motion, 0, start), middle, trim(motion, end, np.inf)) if part and len(part) > 1]
    out, *rest = pieces or [trim(motion, 0, 0)]
    for piece in rest:
        out = join(out, piece, blend)
    return out


def _whole(motion: Motion) -> Motion:
    return derive_landmarks(replace(motion, positions=series.fill(motion.positions), rotations=rotations_of(motion)))


def _mixed(a: Motion, b: Motion, share: Array) -> Motion:
    """Joint by joint, each as seen from its parent, so that no bone shrinks on the way."""
    (from_a, from_b), mix = map(rotations_of, (a, b)), share[:, None]
    # A turn keeps to one way round throughout, even if the other becomes the shorter.
    step = quat.continuous(quat.relative(from_a[:, sk.PELVIS], from_b[:, sk.PELVIS]))
    half_angle = np.arccos(step[:, 0].clip(-1, 1))
    rotations, positions = np.empty(from_a.shape), a.positions + mix[..., None] * (b.positions - a.positions)
    rotations[:, sk.PELVIS] = quat.multiply(from_a[:, sk.PELVIS], quat.about(unit(step[:, 1:]), 2 * share * half_angle))
    for joint, parent in enumerate(sk.PARENTS[1:], 1):
        own_a, own_b = (
            quat.unrotate(turns[:, parent], p[:, joint] - p[:, parent])
            for turns, p in ((from_a, a.positions), (from_b, b.positions))
        )
        positions[:, joint] = positions[:, parent] + quat.rotate(rotations[:, parent], own_a + mix * (own_b - own_a))
        if joint < len(sk.SEGMENTS):
            bent_a, bent_b = (quat.relative(turns[:, parent], turns[:, joint]) for turns in (from_a, from_b))
            rotations[:, joint] = quat.multiply(rotations[:, parent], quat.blend(bent_a, bent_b, share))
    # Legs that swing from one pose to another would pass through the floor.
    low_a, low_b, low = (np.fmin.reduce(p[..., 2], 1) for p in (a.positions, b.positions, positions))
    positions[..., 2] += (low_a + share * (low_b - low_a) - low)[:, None]
    fingers = None
    if a.fingers is not None and b.fingers is not None:
        fingers = unit(a.fingers + share[:, None, None, None, None] * (b.fingers - a.fingers))
    return Motion(a.times, positions, np.minimum(a.confidence, b.confidence), rotations, fingers)
