"""Teacher and learner made ready to show: fitted, posed, matched in time and seen from the same side."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from . import quat, series
from . import skeleton as sk
from .assessment import Assessment
from .avatar.mannequin import Mannequin, mannequin
from .avatar.skin import Skin
from .conventions import floor_height, heading
from .motion import Motion
from .retarget import Pose
from .scoring.track import RATE
from .vec import Array, Z, angle

_REAL_TILT = np.radians(6)


@dataclass(frozen=True, eq=False)
class Figure:
    name: str
    body: Mannequin | None
    """None for a user's avatar."""
    skin: Skin
    pose: Pose

    @cached_property
    def outline(self) -> Array:
        """`(frames, n, 3)`: points all over the body."""
        chosen, _ = self.skin.landmarks
        return self.pose.carried(self.skin.bones[chosen, 0], self.skin.vertices[chosen])

    def joints(self, frame: int) -> Array:
        """`(JOINTS, 3)`; NaN for those that it has no bone for."""
        bones, out = self.skin.target.bones, np.full((len(sk.JOINTS), 3), np.nan)
        for joint, name in enumerate(sk.SEGMENTS):
            if bones.get(name) in self.pose.bones:
                out[joint] = self.pose.heads[frame, self.pose.bones.index(bones[name])]
        return out


@dataclass(frozen=True, eq=False)
class Stage:
    assessment: Assessment
    teacher: Figure
    learner: Figure
    times: Array
    """For each frame, the seconds into the routine that the teacher is at."""
    rows: Array
    """For each frame, the row of the score's timeline that the learner is dancing."""
    take_times: Array
    """For each frame, the seconds into the learner's motion."""
    speed: float = 1.0
    """Of the teacher and the music."""
    ghost: bool = False
    """The two stand in one place, on the same side."""
    rate: int = RATE

    def __len__(self) -> int:
        return len(self.times)

    def at(self, frames: Array) -> "Stage":
        """Between frames too."""
        teacher, learner = (replace(one, pose=one.pose.at(frames)) for one in (self.teacher, self.learner))
        times, take_times = (series.sample(values, frames) for values in (self.times, self.take_times))
        rows = self.rows[np.rint(frames).astype(int)]
        return replace(self, teacher=teacher, learner=learner, times=times, rows=rows, take_times=take_times)


def set_stage(
    assessment: Assessment, ghost: bool = False, as_danced: bool = False, avatar: Skin | None = None
) -> Stage:
    """The learner is held in step with the teacher, unless `as_danced`: early, late or slow as they were."""
    score, line, take = assessment.score, assessment.score.timeline, assessment.motion
    speed, in_step = score.speed if as_danced else 1.0, _filled(line.learner_times, take)
    times = np.minimum(np.arange(round(line.times[-1] * RATE / speed) + 1) * speed / RATE, line.times[-1])
    shown, rows = in_step, np.arange(len(times))
    if as_danced:
        shown = np.interp(times, line.times, _filled(line.due_times, take))
        rows = np.rint(np.interp(shown, in_step, np.arange(len(in_step)))).astype(int)
    teacher, learner = (
        replace(motion.at(when), times=np.arange(len(times)) / RATE)
        for motion, when in ((assessment.routine.motion, assessment.routine.motion.times[0] + times), (take, shown))
    )
    turn = quat.from_matrix(score.turn)
    # A slight tilt is more likely the dancer's own than a camera's, and would put a slope in their floor.
    if angle(score.turn[:, 2], Z) < _REAL_TILT:
        turn = quat.about(Z, quat.twist(turn, Z))
    facing = heading(teacher)
    # A routine that was made for a front keeps it.
    facing *= abs(facing) > np.radians(50)
    learner = learner.moved(quat.multiply(quat.about(Z, facing if score.mirrored else -facing), turn))
    teacher = teacher.moved(quat.about(Z, -facing))
    pupil = _figure(assessment.learner, learner, avatar or mannequin(learner))
    if not ghost:
        return Stage(
            assessment, _figure("Teacher", teacher, avatar or mannequin(teacher)), pupil, times, rows, shown, speed
        )
    # On the learner's own build and spot, so that all that shows of the ghost is a difference.
    master = _figure("Teacher", teacher.mirrored() if score.mirrored else teacher, pupil.body or pupil.skin)
    root = master.pose.root + series.smooth(pupil.pose.root - master.pose.root, 0.15 * RATE) * (1, 1, 0)
    return Stage(
        assessment, replace(master, pose=replace(master.pose, root=root)), pupil, times, rows, shown, speed, True
    )


def _filled(times: Array, take: Motion) -> Array:
    return np.nan_to_num(series.fill(times), nan=take.times[0])


def _figure(name: str, motion: Motion, body: Mannequin | Skin) -> Figure:
    x, y, _ = np.nan_to_num(series.average(motion.positions[:, sk.PELVIS]))
    own, skin = (body, body.skin) if isinstance(body, Mannequin) else (None, body)
    return Figure(name, own, skin, skin.target.pose(motion.moved(shift=(-x, -y, -floor_height(motion)))))
