"""What the pose model makes of our mannequin in known poses, for the depth network to learn its habits from."""

import argparse
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from camera_clips import KEPT, training_motions
from PIL import Image

from eightcount.core import quat, vec
from eightcount.core import skeleton as sk
from eightcount.core.conventions import forwards
from eightcount.core.scoring.track import spans_of
from eightcount.core.simulate import Fault, random_body, with_body, with_fault
from eightcount.vision.blazepose import PoseModel, Region
from filming import Dressed, Shot, draw

SIDE, POSES, VIEWS = 320, 12, 4


def stills(count: int, random: np.random.Generator) -> Iterator[tuple[np.ndarray, ...]]:
    """For each: the pose model's pixels and trust; the focal length; and the true directions and up."""
    model, motions = PoseModel(), list(training_motions().values())
    shares = np.sqrt([len(motion) for motion in motions])
    for _ in range(count // (POSES * VIEWS)):
        motion = motions[random.choice(len(motions), p=shares / shares.sum())]
        motion = with_body(motion[np.sort(random.choice(len(motion), POSES, replace=False))], random_body(random, 0.1))
        motion = replace(motion, times=np.arange(POSES, dtype=float))
        for joint in (*sk.SHOULDERS, *sk.ELBOWS):
            start = random.integers(POSES) - 0.5
            motion = with_fault(motion, Fault(sk.JOINTS[joint], random.uniform(0, 60), start, start + 3))
        actor = Dressed(motion, random)
        for frame, joints in enumerate(actor.joints()):
            actor.dress(random)
            mesh, hips = actor.mesh(frame), sk.centre(joints, sk.HIPS)
            reach, front = np.nanmax(vec.length(joints - hips)), vec.unit(forwards(joints[None])[0] + 1e-6)
            for _ in range(VIEWS):
                around = random.normal(0, 0.55) if random.random() < 0.55 else random.uniform(-np.pi, np.pi)
                pitch = np.radians(random.normal(3, 8) if random.random() < 0.75 else random.uniform(-20, 45))
                ahead = -np.cos(pitch) * quat.rotate(quat.about(vec.Z, around), front) - np.sin(pitch) * vec.Z
                right, distance = vec.unit(np.cross(ahead, vec.Z)), random.uniform(2.2, 6)
                turn = np.array([right, np.cross(ahead, right), ahead])
                shot = Shot(hips - distance * ahead, turn, 0.42 * SIDE * distance / reach, (SIDE, SIDE))
                blotches = random.normal(random.uniform(70, 220), 25, (6, 6, 1)) + random.normal(0, 12, (6, 6, 4))
                backdrop = Image.frombytes("RGBX", (6, 6), blotches.clip(0, 255).astype(np.uint8).tobytes())
                picture = Image.fromarray(
                    draw(shot, np.array(backdrop.resize((SIDE, SIDE), int(random.choice([0, 2])))), [mesh])
                )
                pixels = shot.pixels(joints)
                trunk = vec.unit(sk.centre(pixels, sk.SHOULDERS) - SIDE / 2 + 1e-6)
                radius = np.nanmax(vec.length(pixels - SIDE / 2)) * random.uniform(0.97, 1.12)
                pose = model.read(picture, Region.around(SIDE / 2 + random.normal(0, 3, 2), SIDE / 2 + radius * trunk))
                if pose.sureness > 0.5:
                    truth = vec.unit(spans_of(joints[None])[0]) @ turn.T
                    yield pose.pixels - SIDE / 2, pose.trust, np.array(shot.focal), truth, turn[:, 2]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    found = zip(*stills(args.count, np.random.default_rng(args.seed)))
    np.savez(KEPT / f"stills-{args.seed}.npz", *(np.float32(part) for part in found))
