"""Moves cut from CMU trials that the shipped encoder was not trained on, and simulated learners to dance them.

The cuts are model-labelled, from contact sheets of the trials. Each is a trial, a start and an end in seconds.
"""

import tarfile
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from eightcount.core import simulate
from eightcount.core import skeleton as sk
from eightcount.core.motion import Motion
from eightcount.core.routine import Move, Routine
from eightcount.models import poses, windows
from eightcount.models.datasets import read_clips
from eightcount.models.pretraining import cmu_trials


def _cuts(text: str) -> list[tuple[str, float, float]]:
    return [(trial, float(start), float(end)) for trial, start, end in map(str.split, text.split(","))]


def _pieces(trial: str, start: float, end: float, seconds: float = 2.0) -> list[tuple[str, float, float]]:
    return [(trial, at, at + seconds) for at in np.arange(start, end - seconds + 0.01, seconds).tolist()]


@dataclass(frozen=True)
class Cuts:
    moves: dict[str, list[tuple[str, float, float]]]
    """The first cut of each is the demonstration, and the others are the dancer's real repeats."""
    unknown: list[tuple[str, float, float]]
    standing: list[tuple[str, float, float]]


REPORTED = Cuts(
    {
        "glissade": _cuts("05_09 4.5 5.9, 05_10 0.5 1.9"),
        "glissade into attitude": _cuts("05_09 5.9 7.7, 05_10 1.9 3.9"),
        "step into arabesque": _cuts("05_18 10.1 11.3, 05_19 1.4 2.7, 05_20 4.6 5.8"),
        "jeté en tournant": _cuts("05_18 11.6 12.9, 05_19 3.0 4.3, 05_20 6.1 7.3, 05_16 3.3 4.3, 05_17 5.4 6.7"),
        "bending back": _cuts("05_18 13.0 14.4, 05_19 4.4 5.7, 05_20 7.4 8.7"),
        "coupé jeté": _cuts("05_16 1.1 2.1, 05_16 2.1 3.1, 05_17 3.4 4.4, 05_17 4.4 5.4"),
        "cartwheel": _cuts("49_06 1.2 3.0, 49_07 0.4 2.3"),
        "leap": _cuts("49_04 1.0 2.0, 49_05 0.2 1.2"),
        "side arabesque": _cuts("49_10 0 1, 49_11 0 1.2, 49_13 0 1.2, 49_16 0 1, 49_18 0 1, 49_19 0 1, 49_20 0 1"),
        "folding in": _cuts("49_10 1.2 3.6, 49_11 1.6 4.0, 49_13 1.8 4.0, 49_16 1.2 3.6"),
        "curl": _cuts("49_10 5 7.5, 49_11 5 7.5, 49_16 5 7.5"),
        "knee lift": _cuts("49_18 1.6 4.0, 49_19 1.4 3.8, 49_20 1.6 4.0"),
        "balance": _cuts("49_18 5 7, 49_19 5 7, 49_20 5 7"),
        "kick and point": _cuts("131_01 0.9 2.2, 131_01 5.7 7.0, 131_02 0.6 1.9, 131_02 8.5 9.8"),
        "jumps": _cuts("49_02 1.0 2.8, 49_03 1.4 3.2"),
        "tuck jump": _cuts("49_02 4.4 5.7, 49_02 5.7 7.0"),
        "hops on the left": _cuts("49_02 8.4 10.2, 49_02 10.2 12.0, 49_03 4.2 5.7"),
        "hops on the right": _cuts("49_02 12.8 14.8, 49_03 6.0 7.4"),
    },
    [
        *_pieces("05_02", 1, 9),
        *_pieces("05_12", 1, 11),
        *_pieces("49_22", 2, 10),
        *_pieces("131_02", 2.8, 8.2),
        *_pieces("60_10_scaled", 0, 10),
        *_pieces("61_10_scaled", 0, 10),
        *_pieces("94_01", 2, 30),
        *_cuts("131_01 2.6 4.6, 10_03 0.5 2.5, 141_16 0.3 2.3, 08_01 0.2 2.2, 35_17 0 1.3, 05_01 1 3, 49_01 1 3"),
    ],
    [*_pieces("05_09", 0, 4), *_pieces("05_18", 0, 6), *_pieces("05_20", 0, 4)],
)
# The settings were chosen on these, which have no repeats, and on UTD-MHAD's odd people, who have.
TUNING = Cuts(
    {
        f"{trial} at {start:g}": [(trial, start, end)]
        for whole in _cuts(
            "05_03 0.2 3.4, 05_05 2.5 7.3, 05_06 2 6.8, 05_08 1 5.8, 49_09 4 7.2, 49_21 4 7.2, 60_12_scaled 2 5.2"
        )
        for trial, start, end in _pieces(*whole, 1.6)
    },
    [
        *_pieces("05_11", 0.5, 4.5),
        *_pieces("05_13", 1, 5),
        *_pieces("61_12_scaled", 0, 14),
        *_pieces("49_08", 0.5, 4.5),
        *_pieces("indian_15", 2, 18),
    ],
    _cuts("05_17 0 2, 05_13 0 2, 49_09 0 1.6"),
)
# Of UTD-MHAD. Most of either kind are of the right arm alone.
TAUGHT = (
    "swipe left, wave, throw, basketball shoot, bowling, baseball swing, arm curl, push, pick up and throw, jog, "
    "sit to stand, lunge, squat"
).split(", ")
UNTAUGHT = "clap, cross arms, draw triangle, boxing, tennis swing, knock, catch, walk, stand to sit".split(", ")


def recordings(data: Path, cuts: Cuts) -> dict[str, Motion]:
    every = [*(cut for own in cuts.moves.values() for cut in own), *cuts.unknown, *cuts.standing]
    names = sorted({trial for trial, _, _ in every})
    return {name: motion.resampled(30) for name, motion in zip(names, cmu_trials(data, names))}


def excerpt(trials: dict[str, Motion], cut: tuple[str, float, float]) -> Motion:
    trial, start, end = cut
    return simulate.retimed(trials[trial], lambda t: t + start, end - start)


def gestures(data: Path, people: tuple[str, ...]) -> dict[tuple[str, str], list[Motion]]:
    """UTD-MHAD's takes by action and person, without the standing before and after each."""
    with tarfile.open(data / "labelled/utd-mhad.tar.xz") as archive, tempfile.TemporaryDirectory() as folder:
        archive.extractall(folder, filter="data")
        clips, takes = read_clips(Path(folder), people=people), {}
    for clip in clips:
        joints = poses.local(windows.prepared(clip.points))
        away = np.minimum(*(np.linalg.norm(joints - joints[end], axis=-1).max(1) for end in (0, -1)))
        first, last = np.flatnonzero(away > 0.4 * away.max())[[0, -1]]
        points = clip.points[max(first - 3, 0) : last + 4]
        positions = np.full((len(points), len(sk.JOINTS), 3), np.nan)
        positions[:, [sk.INDEX[name] for name in poses.JOINTS]] = points
        takes.setdefault((clip.label, clip.person), []).append(Motion.of(np.arange(len(points)) / 30, positions))
    return takes


def simulated(teacher: Motion, random: np.random.Generator) -> Motion:
    """Another body, up to a quarter faster or slower and uneven, with two 20-degree faults, before a depth camera."""
    speed, sway, phase = random.uniform(0.75, 1.25), random.uniform(0, 0.08), random.uniform(0, 6.3)
    motion = simulate.retimed(teacher, lambda t: speed * t + sway * np.sin(4 * t + phase), teacher.duration / speed)
    motion = simulate.with_body(motion, simulate.random_body(random))
    joints = [f"{side}_{part}" for side in ("left", "right") for part in ("shoulder", "elbow", "hip", "knee")]
    for joint in random.choice(joints, 2, replace=False):
        motion = simulate.with_fault(motion, simulate.Fault(str(joint), random.choice([-20.0, 20.0])))
    return simulate.through_depth_camera(
        simulate.in_room(motion, random.uniform(-180, 180), random.uniform(-5, 5)), random
    )


def strung_together(moves: dict[str, Motion]) -> Routine:
    """One routine, with a second's break between the moves."""
    starts = np.cumsum([0, *(motion.duration + 1 for motion in moves.values())]).tolist()
    pieces, spot = [], np.zeros(3)
    for start, motion in zip(starts, moves.values()):
        motion = motion.moved(shift=(spot - motion.joint("pelvis")[0]) * (1, 1, 0))
        pieces.append(replace(motion, times=motion.times + start))
        spot = motion.joint("pelvis")[-1]
    whole = Motion(
        *(np.concatenate([getattr(p, name) for p in pieces]) for name in ("times", "positions", "confidence"))
    )
    named = (Move(name, float(piece.times[0]), float(piece.times[-1])) for name, piece in zip(moves, pieces))
    return Routine("CMU moves", whole, tuple(named))
