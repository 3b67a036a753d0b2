"""The score against simulated learners: real recordings on other bodies, with known faults, timing and noise."""

import argparse
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import permutations

import numpy as np
from common import DATA, row

from eightcount.core import simulate, vec
from eightcount.core import skeleton as sk
from eightcount.core.formats import read_motion
from eightcount.core.motion import Motion
from eightcount.core.routine import Routine
from eightcount.core.scoring import Clock, LiveScorer, Score, Settings, score
from eightcount.core.simulate import Fault

# The scorer's constants were chosen on the first set. The figures in the docs come from the second.
TUNING = ("cmu/05_18.bvh", "cmu/49_18.bvh", "cmu/05_02.bvh", "cmu/94_01.bvh", "cmu/60_10_scaled.bvh", "cmu/49_10.bvh")
REPORTED = (
    "cmu/05_04.bvh", "cmu/05_12.bvh", "cmu/49_09.bvh", "cmu/49_22.bvh", "cmu/131_02.bvh",
    "bvh/bandai_dance-short.bvh", "bvh/rokoko_jesse_dance.bvh", "bvh/daz_pirouette.bvh",
)  # fmt: skip
FAULTY = [sk.JOINTS[joint] for joint in (*sk.UPPER, *sk.MIDDLE)]
Random = np.random.Generator
Teachers = list[Motion]


def other_body(teacher: Motion, random: Random) -> Motion:
    return simulate.with_body(teacher, simulate.random_body(random))


def total(teacher: Motion, learner: Motion) -> float:
    return score(teacher, learner).total or 0.0


def same_dance(teachers: Teachers, random: Random) -> None:
    def everything(m: Motion) -> Motion:
        late = simulate.retimed(other_body(m, random), lambda t: t - 1.5, m.duration + 2.5)
        return simulate.in_room(late.mirrored(), random.uniform(-180, 180), shift=(2, -3))

    changes: dict[str, Callable[[Motion], Motion]] = {
        "limbs +-15%": lambda m: other_body(m, random),
        "moved and turned": lambda m: simulate.in_room(m, random.uniform(-180, 180), shift=(2, -3)),
        "30 Hz": lambda m: m.resampled(30),
        "1.5 s late": lambda m: simulate.retimed(m, lambda t: t - 1.5, m.duration + 1.5),
        "mirrored": lambda m: m.mirrored(),
        "all of these at once": everything,
        "camera tilted 15 degrees": lambda m: simulate.in_room(m, 40, tilt=15),
        "at half speed": lambda m: simulate.retimed(m, lambda t: t / 2 - 0.5, 2 * m.duration + 2),
        "with 1 cm of noise": lambda m: simulate.with_noise(m.resampled(30), random, 0.01),
        "through a simulated depth camera": lambda m: simulate.through_depth_camera(other_body(m, random), random),
    }
    for name, change in changes.items():
        totals = [total(teacher, change(teacher)) for teacher in teachers]
        row(f"Same dance, {name}: lowest, mean", min(totals), float(np.mean(totals)))


def not_the_dance(teachers: Teachers, random: Random) -> None:
    def frozen(m: Motion, at: float) -> Motion:
        return simulate.retimed(m, lambda t: 0 * t + at * m.duration, m.duration)

    still = [(m, frozen(m, at)) for m in teachers for at in (0, 0.25, 0.5, 0.75)]
    cases = {
        "Standing still": still + [(m, simulate.with_noise(take, random, 0.01)) for m, take in still],
        "Another routine": list(permutations(teachers, 2)),
        "Only the first third": [(m, m[: len(m) // 3]) for m in teachers],
        "The first third, then its last pose held": [
            (m, simulate.retimed(m[: len(m) // 3], lambda t: t, m.duration)) for m in teachers
        ],
    }
    for name, pairs in cases.items():
        totals = [total(*pair) for pair in pairs]
        row(f"{name}: highest, mean", max(totals), float(np.mean(totals)))


def growing_faults(teachers: Teachers, random: Random) -> None:
    rises = []
    for teacher in teachers:
        body = other_body(teacher.resampled(30), random)
        for joint in random.choice([*FAULTY, "spine"], 3, replace=False).tolist():
            start = 0.2 * teacher.duration
            by_size = [Fault(joint, degrees, start, 0.7 * teacher.duration) for degrees in range(0, 70, 10)]
            by_length = [Fault(joint, 35, start, end) for end in np.linspace(start, teacher.duration, 7)]
            for faults in (by_size, by_length):
                rises += np.diff([total(teacher, simulate.with_fault(body, fault)) for fault in faults]).tolist()
    row(
        "A growing fault: steps, steps on which the total rose, largest rise",
        len(rises),
        sum(np.array(rises) > 0),
        max(rises),
    )


def planted(teacher: Motion, random: Random) -> Iterator[Fault]:
    """Faults of 20 degrees, for two seconds or throughout, that a body could make: no knee bends backward."""
    p = teacher.positions
    down = (sk.centre(p, sk.HIPS) - sk.centre(p, sk.SHOULDERS))[:, None]
    upper, lower = p[:, sk.MIDDLE] - p[:, sk.UPPER], p[:, sk.LOWER] - p[:, sk.MIDDLE]
    angles = np.degrees(np.c_[vec.angle(down, upper), vec.angle(upper, lower)])
    for column, joint in enumerate(FAULTY):
        for whole in (False, False, True):
            start = random.uniform(0, max(teacher.duration - 2, 0))
            span = (-np.inf, np.inf) if whole else (start, start + 2)
            during = angles[slice(*np.searchsorted(teacher.times, span)), column]
            signs = [sign for sign, room in ((1, 180 - during), (-1, during)) if (room > 20).mean() > 0.8]
            if signs:
                yield Fault(joint, 20 * random.choice(signs), *span)


def helps(advice: str, fault: Fault, right: Motion, wrong: Motion) -> bool:
    """Whether the advice names the limb, and a direction within 60 degrees of the true correction at some length."""
    side, part = fault.joint.split("_")
    if part in ("elbow", "knee"):
        return f"{'straighten' if fault.degrees > 0 else 'bend'} your {side} {part}" in advice
    if f"your {side} {'arm' if part == 'shoulder' else 'leg'}" not in advice:
        return False
    during = slice(*np.searchsorted(right.times, (fault.start, fault.end)))
    p, joint = right.positions[during], sk.INDEX[fault.joint]
    end = sk.MIDDLE[np.argmax(joint == sk.UPPER)]
    want, have = (vec.unit(m.positions[during, end] - m.positions[during, joint]) for m in (right, wrong))
    up = vec.unit(sk.centre(p, sk.SHOULDERS) - sk.centre(p, sk.HIPS))
    left = vec.unit(sk.across(p, sk.SHOULDERS if part == "shoulder" else sk.HIPS))
    out, back = left if side == "left" else -left, vec.cross(up, left)
    ways = {"lift": up, "lower": -up, "open": out, "further in": -out, "further back": back, "further forward": -back}
    said = [way for words, way in ways.items() if words in advice.split(": ", 1)[1]]
    agreement = [vec.dot(vec.unit(vec.reject(way, vec.unit(want + have))), vec.unit(want - have)) for way in said]
    return bool(said) and (agreement[0] > 0.5).mean() > 0.4


def blame(teachers: Teachers, random: Random) -> None:
    verdicts = []
    for teacher in teachers:
        for fault in planted(teacher, random):
            body = other_body(teacher.resampled(30), random)
            wrong = simulate.with_fault(body, fault)
            result = score(teacher, simulate.with_noise(wrong, random, 0.01))
            first = max(result.joints, key=lambda joint: result.joints[joint] or 0) == fault.joint
            advised = bool(result.advice) and helps(result.advice[0], fault, body, wrong)
            verdicts.append((first, advised, first and advised))
    row(f"{len(verdicts)} faults of 20 degrees, %: joint first, first advice right, both", *100 * np.mean(verdicts, 0))


def warps(teachers: Teachers, random: Random) -> None:
    misses = []
    for teacher in teachers * 3:
        speed, period, phase = random.uniform(0.6, 1.2), random.uniform(3, 8), random.uniform(0, 2 * np.pi)

        def clock(t: np.ndarray, speed: float = speed, period: float = period, phase: float = phase) -> np.ndarray:
            return speed * (t - 1 + 0.25 * np.sin(2 * np.pi * t / period + phase))

        take = simulate.retimed(other_body(teacher, random), clock, teacher.duration / speed + 2)
        line = score(teacher, simulate.with_noise(take, random, 0.01)).timeline
        truth = np.interp(line.times, clock(take.times), take.times)
        misses.append(np.median(np.nan_to_num(np.abs(line.learner_times - truth), nan=np.inf)))
    row("A known warp, median ms: of all takes, of the worst", 1000 * np.median(misses), 1000 * max(misses))


def live_and_file(routine: Routine, take: Motion, settings: Settings) -> tuple[float, Score]:
    live = LiveScorer(routine, settings)
    for frame in zip(take.times.tolist(), take.positions, take.confidence):
        live.add(*frame)
    return live.total, score(routine, take, settings)


def live(teachers: Teachers, random: Random) -> None:
    gaps = []
    for teacher in teachers:
        for late in (0.0, 0.15, 0.35):
            take = simulate.retimed(
                other_body(teacher, random), lambda t, late=late: t - late - 0.25, teacher.duration + 0.5
            )
            start = random.uniform(0, 0.5) * teacher.duration
            take = simulate.with_fault(
                take, Fault(str(random.choice(FAULTY)), 35, start, start + 0.4 * teacher.duration)
            )
            take = simulate.through_depth_camera(simulate.in_room(take, random.uniform(-180, 180)), random)
            streamed, filed = live_and_file(Routine("", teacher), take, Settings(mirrored=False, clock=Clock(0.25)))
            gaps.append(abs(streamed - (filed.total or 0)))
    row("Live total against its recording's: mean gap, largest", float(np.mean(gaps)), max(gaps))


def noise(teachers: Teachers, random: Random) -> None:
    def levels(motion: Motion) -> list[float]:
        seen = replace(motion, times=np.arange(len(motion)) / 30).seen
        jitter = np.abs(np.diff(seen, 4, axis=0)) / np.sqrt(70)
        wander = np.abs(sk.bone_lengths(seen) - motion.lengths())
        limbs = np.r_[sk.MIDDLE, sk.LOWER]
        sizes = [1000 * np.nanquantile(values[:, limbs], (0.5, 0.99)) for values in (jitter, wander)]
        return [*np.concatenate(sizes), 100 * np.isnan(seen[:, limbs, 0]).mean()]

    title = "mm, median and 99th centile: jitter, error in a limb's length; % guessed"
    row(f"A real Azure Kinect, {title}", *levels(read_motion(DATA / "kinect/azure_positions.csv")))
    row("The simulated one", *np.mean([levels(simulate.through_depth_camera(m, random)) for m in teachers], 0))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (same_dance, not_the_dance, growing_faults, blame, warps, live, noise)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), metavar="PART", help=", ".join(parts))
    parser.add_argument("--tuning", action="store_true", help="use the recordings that constants may be chosen on")
    args = parser.parse_args()
    motions = [read_motion(DATA / name) for name in (TUNING if args.tuning else REPORTED)]
    for name in args.parts:
        parts[name](motions, np.random.default_rng(8))
