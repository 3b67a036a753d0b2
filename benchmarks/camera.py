"""One camera's accuracy, on synthetic clips with known answers. The first run films them, in five minutes."""

import argparse
from dataclasses import dataclass, replace
from itertools import permutations, product

import numpy as np
from camera_clips import DEVELOPMENT, HELD, STUDIED, TEST, Clip, filmed, teacher_of
from common import row
from PIL import Image

from eightcount.core import quat, series, vec
from eightcount.core import skeleton as sk
from eightcount.core.conventions import Options
from eightcount.core.motion import Motion
from eightcount.core.orient import rotations_of
from eightcount.core.scoring import JUDGED, Score, score
from eightcount.core.steps import finish
from eightcount.vision import recording
from eightcount.vision.blazepose import Pose, PoseModel, Region
from eightcount.vision.keypoints import on_joints
from eightcount.vision.live import LiveBody
from eightcount.vision.monocular import Optics
from eightcount.vision.people import Crowd
from eightcount.vision.video import opened
from eightcount.vision.watching import Watched, watching
from support import limb_errors

CLIPS = {"development": DEVELOPMENT + HELD, "studied": STUDIED, "test": TEST}
UNTURNED = Options(turn=0)
FAULTS = ("left_shoulder", "right_shoulder")


@dataclass(frozen=True)
class Read:
    motion: Motion
    watched: Watched

    def live(self) -> Motion:
        """Frame by frame, as from a webcam."""
        seen, body = self.watched.seen, LiveBody(Optics.of(self.watched.size))
        frames = [body.see(seen[n : n + 1], True) for n in np.flatnonzero(seen.trust.any(1))]
        parts = ("times", "positions", "confidence", "doubt")
        return Motion.of(**{name: np.concatenate([getattr(frame, name) for frame in frames]) for name in parts})


def read(clip: Clip, danced: Motion | None = None, label: str = "") -> Read:
    watched = finish(watching(filmed(clip, danced, label)[0]))
    return Read(recording.motion_of(watched, UNTURNED), watched)


class Raw(PoseModel):
    """Also keeps BlazePose's own world landmarks, which are what ours are compared with."""

    def __init__(self) -> None:
        super().__init__()
        self.world: dict[Pose, np.ndarray] = {}

    def read(self, picture: Image.Image, region: Region) -> Pose:
        pose, (network, _, exits) = super().read(picture, region), self._landmarker
        points = network.get_tensor(exits[4]).reshape(-1, 3)[:33].astype(float)
        self.world[pose] = on_joints(np.c_[points[:, :2] @ region.axes, points[:, 2]], "BlazePose")
        return pose


def raw(clip: Clip) -> np.ndarray:
    """`(frames, JOINTS, 3)` in the camera's axes."""
    crowd, bodies = Crowd(model := Raw()), []
    with opened(filmed(clip)[0]) as video:
        for time, frame in video.frames():
            found = crowd.see(time, video.picture(frame))
            bodies.append(model.world[crowd.learner.pose] if crowd.learner in found else np.nan * sk.REST)
    return np.array(bodies)


def with_fault_in_picture(clip: Clip, joint: str) -> Motion:
    """Turned 30 degrees about the line of sight, away from the body's side."""
    motion, index = teacher_of(clip), sk.INDEX[joint]
    p, rotations = motion.positions.copy(), rotations_of(motion).copy()
    moved = [index]
    for child, parent in enumerate(sk.PARENTS):
        moved += [child] * (parent in moved)
    turn = quat.about(filmed(clip)[2].turn[2], np.radians(-30 if joint.startswith("left") else 30))
    p[:, moved] = p[:, index, None] + quat.rotate(turn, p[:, moved] - p[:, index, None])
    segments = [segment for segment in moved if segment < len(sk.SEGMENTS)]
    rotations[:, segments] = quat.multiply(turn, rotations[:, segments])
    return replace(motion, positions=p, rotations=rotations)


def named_first(result: Score) -> str:
    return next((JUDGED[found.joint] for found in result.corrections if found.joint is not None), "none")


def accuracy(clips: tuple[Clip, ...]) -> None:
    errors = ("Raw, degrees", "Ours", "Travel, cm", "Travel error", "Height error")
    row("Clip", *errors, "Copy", "Without doubt", "Live", "Seen")
    rows, found = [], {clip: read(clip) for clip in clips}
    for clip, result in found.items():
        _, truth, shot = filmed(clip)
        truth = truth.at(result.motion.times)
        # The raw output is given the camera's true tilt. Ours has to find it, and is only turned to the same heading.
        ours = result.motion.moved(quat.about(vec.Z, np.arctan2(-shot.turn[2, 0], shot.turn[2, 1])))
        given = np.where(np.isnan(ours.positions), np.nan, raw(clip) @ shot.turn)
        errors = [np.nanmean(limb_errors(truth.positions, p)) for p in (given, ours.positions)]
        paths = [sk.centre(m.positions, sk.HIPS) * truth.size() / m.size() for m in (truth, ours)]
        path, miss = (100 * (x - series.average(x)) for x in (paths[0], paths[1] - paths[0]))
        spreads = [np.sqrt(np.nanmean(vec.dot(x, x))) for x in (path[:, :2], miss[:, :2], miss[:, 2:])]
        totals = [score(teacher_of(clip), m).total or 0.0 for m in (ours, replace(ours, doubt=None), result.live())]
        rows.append([*errors, *spreads, *totals, score(teacher_of(clip), ours).seen])
        row(clip.trial, *map(float, rows[-1]))
    row("Mean", *np.mean(rows, 0).tolist())
    for title, motions in (
        ("Filmed", [one.motion for one in found.values()]),
        ("Exact", [filmed(c)[1] for c in clips]),
    ):
        pairs = permutations(zip(clips, motions), 2)
        others = np.sort([score(teacher_of(clip), motion).total or 0.0 for (clip, _), (_, motion) in pairs])[::-1]
        print(f"{title}, against another routine: mean {others.mean():.1f} of {len(others)}, highest {others[:4]}")


def faults(clips: tuple[Clip, ...]) -> None:
    row("Clip", "Fault", "Largest mean error", "Named first in the advice", "Score")
    right = []
    for clip, joint in product([replace(clip, seconds=min(clip.seconds, 4)) for clip in clips], FAULTS):
        result = score(teacher_of(clip), read(clip, with_fault_in_picture(clip, joint), f"-{joint}").motion)
        found = max(result.joints, key=lambda name: result.joints[name] or 0), named_first(result)
        right.append([name == joint for name in found])
        row(clip.trial, joint, *found, result.total)
    row("Right", f"of {len(right)}", *np.sum(right, 0).tolist(), "")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=("accuracy", "faults"))
    parser.add_argument("--clips", choices=CLIPS, default="test", help="tune nothing on the test clips")
    args = parser.parse_args()
    globals()[args.what](CLIPS[args.clips])
