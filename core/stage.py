"""Teacher and learner made ready to show: fitted, posed, matched in time and seen from the same side."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from . import quat, series
from . import skeleton as sk
from .avatar.mannequin import Mannequin, mannequin
from .conventions import floor_height, heading
from .motion import Motion
from .retarget import Pose
from .routine import Routine
from .scoring import Score
from .scoring.track import RATE
from .vec import Array, Z, angle

_REAL_TILT = np.radians(6)


@dataclass(frozen=True, eq=False)
class Figure:
    name: str
    body: Mannequin
    pose: Pose

    @cached_property
    def outline(self) -> Array:
        """`(frames, n, 3)`: the joints, and the ends of the head, hands and feet."""
        rig, pose = self.body.rig, self.pose
        columns = [pose.bones.index(rig.names.index(sk.JOINTS[joint])) for joint in (sk.HEAD, *sk.WRISTS, *sk.TOES)]
        bones = [pose.bones[column] for column in columns]
        reach = (self.body.tails - rig.heads)[bones] * np.array([1, 2, 2, 1, 1])[:, None]
        return np.concatenate([pose.heads, pose.heads[:, columns] + quat.rotate(pose.turns[:, columns], reach)], 1)


@dataclass(frozen=True, eq=False)
class Stage:
    """Its frames are those of the score's timeline."""

    routine: Routine
    score: Score
    teacher: Figure
    learner: Figure
    rate: int = RATE

    def __len__(self) -> int:
        return len(self.score.timeline.times)


def set_stage(routine: Routine, take: Motion, learner_name: str, score: Score) -> Stage:
    teacher = routine.motion.at(routine.motion.times[0] + score.timeline.times)
    learner = take.at(np.nan_to_num(series.fill(score.timeline.learner_times), nan=take.times[0]))
    turn = quat.from_matrix(score.turn)
    # A slight tilt is more likely the dancer's own than a camera's, and would put a slope in their floor.
    if angle(score.turn[:, 2], Z) < _REAL_TILT:
        turn = quat.about(Z, quat.twist(turn, Z))
    facing = heading(teacher)
    # A routine that was made for a front keeps it.
    facing *= abs(facing) > np.radians(50)
    learner = learner.moved(quat.multiply(quat.about(Z, facing if score.mirrored else -facing), turn))
    return Stage(
        routine, score, _figure("Teacher", teacher.moved(quat.about(Z, -facing))), _figure(learner_name, learner)
    )


def _figure(name: str, motion: Motion) -> Figure:
    x, y, _ = np.nan_to_num(series.average(motion.positions[:, sk.PELVIS]))
    body = mannequin(motion)
    return Figure(name, body, body.target.pose(motion.moved(shift=(-x, -y, -floor_height(motion)))))
