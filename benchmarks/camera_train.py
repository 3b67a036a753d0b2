"""Train vision/lifting.npz: on what camera_stills.py recorded of the real pose model, and on a simulated one.

The motion is CMU's, UI-PRMD's and our own, and the only body drawn is our mannequin, so Sintel is as new to the
network as any learner. It takes about ten minutes on one core.
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from camera_clips import KEPT, training_motions
from common import DATA

from eightcount.core import quat
from eightcount.core import skeleton as sk
from eightcount.core.scoring.track import FACE, HIP_LINE, NECK, SHOULDER_LINE, TRUNK, spans_of
from eightcount.core.vec import X, Y, Z, length, unit
from eightcount.vision import lifting
from eightcount.vision.figure import LENGTHS, joints_of, mirrored, with_head_lowered

SPANS, WIDTH, BLOCKS, BATCH, STEPS = lifting.SPANS, 192, 3, 256, 200
LIMBS = [[5 + limb, 9 + limb, 13 + limb] for limb in range(4)]


def by_part(trunk: tuple[float, ...], *limbs: float) -> np.ndarray:
    """For hips, trunk, shoulders, neck and face; then upper arms, thighs, forearms, shins, hands and feet."""
    return np.r_[trunk, np.repeat(limbs, 2)]


BUILD = by_part((0.14, 0.06, 0.12, 0.2, 0.2), 0.08, 0.05, 0.08, 0.05, 0.2, 0.15)
WEIGHT = torch.tensor(by_part((0.7, 1.5, 0.7, 0.3, 0.3), 1, 1, 1, 1, 0.2, 0.2), dtype=torch.float32)
UNSEEN = (
    (sk.HANDS, 0.1),
    (sk.TOES, 0.06),
    (np.r_[sk.ANKLES, sk.TOES], 0.03),
    (np.r_[sk.KNEES, sk.ANKLES, sk.TOES], 0.03),
    ([sk.HEAD, sk.NOSE], 0.05),
)


class Dice:
    def __init__(self, random: np.random.Generator, count: int) -> None:
        self.random, self.count = random, count

    def chance(self, share: object, *shape: int) -> np.ndarray:
        return self.random.random((self.count, *shape), np.float32) < share

    def normal(self, spread: object, *shape: int) -> np.ndarray:
        return spread * self.random.standard_normal((self.count, *shape), np.float32)

    def between(self, low: float, high: float, *shape: int) -> np.ndarray:
        return self.random.uniform(low, high, (self.count, *shape))


def turned(directions: np.ndarray, turns: np.ndarray) -> np.ndarray:
    return directions @ quat.to_matrix(turns).swapaxes(1, 2)


def exercises() -> np.ndarray:
    """One repetition of everything in UI-PRMD."""
    parts = []
    for path in sorted((DATA / "labelled/ui-prmd").glob("*.npz")):
        with np.load(path) as stored:
            names, given = (
                list(stored["joints"]),
                np.concatenate([stored[key][::3] for key in stored if "_e03_" in key]),
            )
        parts.append(np.full((len(given), len(sk.JOINTS), 3), np.nan))
        for joint in set(names) & set(sk.JOINTS):
            parts[-1][:, sk.INDEX[joint]] = given[:, names.index(joint)]
    return np.concatenate(parts)


def poses() -> tuple[np.ndarray, np.ndarray]:
    """`(frames, SPANS, 3)` directions, each facing the front, and how often to draw each frame."""
    parts = [motion.positions for motion in training_motions().values()]
    shares = np.concatenate([np.full(len(part), len(part) ** -0.5) for part in parts])
    parts.append(exercises())
    d = unit(spans_of(np.concatenate(parts)))
    shares = np.r_[shares, np.full(len(parts[-1]), 0.15 * shares.sum() / len(parts[-1]))]
    # What a capture lacks carries straight on: a face from the chest, a hand from the forearm.
    stand_ins = d.copy()
    stand_ins[:, NECK], stand_ins[:, 13:15] = d[:, TRUNK], d[:, 9:11]
    stand_ins[:, FACE] = unit(np.cross(d[:, SHOULDER_LINE], d[:, TRUNK]) + 0.4 * d[:, TRUNK])
    d = np.where(np.isnan(d), stand_ins, d)
    whole = np.isfinite(d).all((1, 2))
    d, shares = d[whole], shares[whole]
    x, y, _ = (d[:, HIP_LINE] + d[:, SHOULDER_LINE]).T
    d = turned(d, quat.about(Z, -np.arctan2(y, x)))
    return np.r_[d, mirrored(d)], np.r_[shares, shares] / (2 * shares.sum())


def simulated(directions: np.ndarray, shares: np.ndarray, dice: Dice) -> list[np.ndarray]:
    """Plane, trust, true directions and true up, from a camera whose horizon is level."""
    d, other = (directions[dice.random.choice(len(directions), dice.count, p=shares)] for _ in range(2))
    # Learners make shapes that no capture has: arms are borrowed from other moments, and every limb is set astray.
    chests = [quat.frame(X, body[:, SHOULDER_LINE], Z, body[:, TRUNK]) for body in (d, other)]
    other, both = turned(other, quat.multiply(chests[0], quat.inverse(chests[1]))), dice.chance(0.2, 1, 1)
    for arm in LIMBS[:2]:
        d[:, arm] = np.where(both | dice.chance(0.12, 1, 1), other[:, arm], d[:, arm])
    upper_body = [TRUNK, SHOULDER_LINE, NECK, FACE, *LIMBS[0], *LIMBS[1]]
    for spans, degrees in (
        *zip(LIMBS, (20, 20, 12, 12)),
        *((limb[1:], 10) for limb in LIMBS),
        ([NECK, FACE], 15),
        (upper_body, 8),
    ):
        turn = np.radians(dice.normal(degrees * (0.15 + dice.chance(0.25, 1)), 3))
        d[:, spans] = turned(d[:, spans], quat.about(unit(turn), length(turn)))
    facing = np.where(dice.chance(0.55), dice.normal(0.55), dice.between(-np.pi, np.pi))
    pitch = np.radians(np.where(dice.chance(0.75), 3 + dice.normal(8), dice.between(-20, 45)))
    view = quat.multiply(quat.about(X, np.pi / 2 + pitch), quat.about(Z, facing))
    d, build = turned(d, view), dice.normal(BUILD * dice.between(0.3, 1, 1), SPANS)
    build[:, 6::2] = 0.8 * build[:, 5::2] + 0.5 * build[:, 6::2]
    points = joints_of(d * (LENGTHS * np.exp(build))[..., None])

    # A joint behind the body is guessed; a guess is further out, and may or may not be owned up to.
    hidden = dice.chance(0.03 + 0.25 * (points[..., 2] > 0.12) * (np.abs(points[..., 0]) < 0.25), len(sk.JOINTS))
    spread = dice.between(0.008, 0.035, 1) * (1 + 1.5 * hidden) * (1 + 2 * dice.chance(0.04, len(sk.JOINTS)))
    errors = dice.normal(spread[..., None], len(sk.JOINTS), 2)
    for joint in (sk.NOSE, *sk.HANDS, *sk.TOES):
        errors[:, joint] = errors[:, sk.PARENTS[joint]] + 0.7 * errors[:, joint]
    errors[:, sk.HIPS] = 0.6 * errors[:, sk.HIPS] + dice.normal(np.array([0.01, 0.03]), 1, 2)
    plane = (points[..., :2] + errors) / (dice.between(2.2, 6, 1, 1) + points[..., 2:])
    trust = 1 - dice.between(0, 1, len(sk.JOINTS)) ** np.where(hidden, 1, 12) * dice.chance(0.8, 1)
    return [plane, trust, d, quat.rotate(view, Z)]


def stills() -> list[np.ndarray]:
    """The same four, from the real pose model, and again in mirror image."""
    files = [np.load(path) for path in sorted(KEPT.glob("stills-*.npz"))]
    pixels, trust, focal, d, up = (np.concatenate([file[f"arr_{n}"] for file in files]) for n in range(5))
    plane = with_head_lowered(pixels / focal[:, None, None])
    return [
        np.r_[plane, plane[:, sk.OPPOSITE] * (-1, 1)],
        np.r_[trust, trust[:, sk.OPPOSITE]],
        np.r_[d, mirrored(d)],
        np.r_[up, up],
    ]


def recorded(real: list[np.ndarray], dice: Dice) -> list[np.ndarray]:
    """Drawn at random and shaken, as other bodies would shake them, so that none is learnt by heart."""
    chosen = dice.random.integers(len(real[0]), size=dice.count)
    plane, trust, d, up = (part[chosen] for part in real)
    spans = spans_of(plane)
    size = (length(spans).sum(1) / LENGTHS.sum())[:, None, None]
    plane = joints_of(spans * np.exp(dice.normal(BUILD * dice.between(0, 0.7, 1), SPANS))[..., None])
    plane += size * dice.normal(dice.between(0, 0.012, 1, 1), len(sk.JOINTS), 2)
    trust = (trust ** np.exp(dice.normal(0.5, len(sk.JOINTS)))) * (trust > 0.02)
    plane[(trust == 0) & ~np.isin(range(len(sk.JOINTS)), sk.UPPER)] = np.nan
    return [plane, trust, d, up]


def examples(parts: list[list[np.ndarray]], random: np.random.Generator) -> list[torch.Tensor]:
    plane, trust, d, up = map(np.concatenate, zip(*parts))
    dice = Dice(random, len(d))
    for joints, chance in UNSEEN:
        plane[:, joints] = np.where(dice.chance(chance, 1, 1), np.nan, plane[:, joints])
    plane[dice.chance(0.01, len(sk.JOINTS)) & ~np.isin(range(len(sk.JOINTS)), sk.UPPER)] = np.nan
    trust[np.isnan(plane[..., 0])] = 0
    told = dice.chance(0.75)
    roll = quat.to_matrix(quat.about(Z, np.radians(dice.normal(np.where(told | dice.chance(0.5), 2, 22))))).swapaxes(
        1, 2
    )
    plane, d, up = plane @ roll[:, :2, :2], d @ roll, (up[:, None] @ roll)[:, 0]
    given_up = np.where(told[:, None], unit(up + dice.normal(np.array([0.03, 0, 0.08]), 3)), np.nan)
    order = random.permutation(len(d))
    return [torch.from_numpy(np.float32(part)[order]) for part in (lifting.features(plane, trust, given_up), d, up)]


def loss_of(out: torch.Tensor, given: torch.Tensor, wanted: torch.Tensor, up: torch.Tensor) -> torch.Tensor:
    """The mean miss of each direction, the Laplace likelihood of its doubt, and the miss of gravity."""
    normalise = torch.nn.functional.normalize
    flat = torch.nn.functional.pad(given[:, : 2 * SPANS].view(-1, SPANS, 2), (0, 1))
    found, doubts = normalise(out[:, : 3 * SPANS].view(-1, SPANS, 3) + flat, dim=-1), out[:, 3 * SPANS : 4 * SPANS] - 2
    deep = (found[..., 2].detach().clamp(-1, 1).asin() - wanted[..., 2].clamp(-1, 1).asin()).abs()
    misses = (found - wanted).norm(dim=-1) + 0.05 * (deep * (-doubts).exp() + doubts)
    upward = normalise(out[:, -3:] - torch.tensor(Y, dtype=torch.float32), dim=-1)
    return (misses * WEIGHT).mean() + 0.1 * (upward - up).norm(dim=-1).mean()


def train(output: Path, rounds: int) -> None:
    torch.manual_seed(0)
    random, library, real = np.random.default_rng(0), poses(), stills()

    def batches(count: int) -> list[torch.Tensor]:
        return examples(
            [simulated(*library, Dice(random, count // 2)), recorded(real, Dice(random, count // 2))], random
        )

    inner = [torch.nn.Linear(*sizes) for _ in range(BLOCKS) for sizes in ((WIDTH, 2 * WIDTH), (2 * WIDTH, WIDTH))]
    entry = torch.nn.Linear(batches(2)[0].shape[1], WIDTH)
    layers = torch.nn.ModuleList([entry, *inner, torch.nn.Linear(WIDTH, 4 * SPANS + 3)])
    optimiser = torch.optim.AdamW(layers.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 2e-3, total_steps=rounds * STEPS, pct_start=0.1)
    for done in range(rounds):
        total = 0.0
        for given, wanted, up in zip(*(part.split(BATCH) for part in batches(STEPS * BATCH))):
            hidden = entry(given)
            for first, second in zip(inner[::2], inner[1::2]):
                hidden = hidden + second(first(hidden).relu())
            loss = loss_of(layers[-1](hidden), given, wanted, up)
            optimiser.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(layers.parameters(), 1.0)
            optimiser.step()
            schedule.step()
            total += loss.item()
        print(f"Round {done + 1}: loss {total / STEPS:.4f}", flush=True)
    np.savez(output, *(torch.cat([layer.weight.T, layer.bias[None]]).detach().half().numpy() for layer in layers))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output", type=Path, default=lifting.WEIGHTS)
    parser.add_argument("--rounds", type=int, default=150)
    args = parser.parse_args()
    train(args.output, args.rounds)
