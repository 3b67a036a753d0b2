"""The one turn that brings the learner's room, and tilted camera, onto the teacher's."""

import numpy as np

from .. import quat, series
from ..vec import Array, Z, cross, dot, length, unit
from . import joints
from .track import TRUNK, Track

_MOST_TILT = np.radians(30)


def facing_differences(teacher: Track, learner: Track) -> Array:
    """Radians that the learner would have to turn to their left, frame by frame. Sound even in a cartwheel."""
    a, b = learner.axes[:, 0], teacher.axes[:, 0]
    ax, ay, bx, by = a[..., 0], a[..., 1], b[..., 0], b[..., 1]
    return np.arctan2(dot(ax, by) - dot(ay, bx), dot(ax, bx) + dot(ay, by))


def room_turn(teacher: Track, learner: Track) -> Array:
    """A 3x3 matrix for the learner, from pairs of matching frames."""
    frames = np.flatnonzero(np.isfinite(learner.directions[:, : joints.NECK, 0]).any(1))
    frames = frames[series.spread(len(frames), 200)]
    teacher, learner, turn = teacher[frames], learner[frames], quat.IDENTITY
    for _ in range(2 if len(frames) else 0):
        turn = quat.multiply(quat.about(Z, _facing(teacher, learner.turned(quat.to_matrix(turn)))), turn)
        turn = quat.multiply(_tilt(teacher, learner.turned(quat.to_matrix(turn))), turn)
    return quat.to_matrix(turn)


def _facing(teacher: Track, learner: Track) -> float:
    """The commonest difference. After a missed turn there are two, and the earlier is the right one."""
    differences = np.exp(1j * facing_differences(teacher, learner))
    early = np.linspace(1.5, 0.5, len(differences))
    support = np.exp(8 * ((differences[::4, None] * differences.conj()).real - 1)) @ early
    best = differences[::4][support.argmax()]
    for _ in range(3):
        best = np.exp(1j * np.angle(np.exp(30 * ((differences * best.conj()).real - 1)) @ differences))
    return float(np.angle(best))


def _tilt(teacher: Track, learner: Track) -> Array:
    """A camera's tilt leans the trunk and both legs alike; a fault leans one of them, and is outvoted."""
    a, b = (
        np.concatenate([d[:, TRUNK, None], unit(d[:, joints.UPPER][:, 2:] + d[:, joints.MIDDLE][:, 2:])], 1)
        for d in (learner.directions, teacher.directions)
    )
    turns = np.where(np.abs(b[..., 2:]) > 0.7, cross(a, b)[..., :2], np.nan)
    votes = np.array([[series.median(turns[:, part, axis], 0.0) for axis in range(2)] for part in range(3)])
    tilt = np.r_[np.median(votes, 0), 0]
    return quat.about(unit(tilt), min(np.arcsin(min(float(length(tilt)), 1)), _MOST_TILT))
