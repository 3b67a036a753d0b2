"""The edit of a feedback video: what is said when, where the arrows point, and the replays at its end."""

from dataclasses import dataclass

import numpy as np

from . import quat
from . import skeleton as sk
from .assessment import Assessment
from .scoring import JUDGED
from .scoring.result import Correction
from .stage import Stage
from .vec import Array, Z, length, unit

SUMMARY_SECONDS = 5
_REPLAYS, _REPLAY_SECONDS, _REPLAY_SPEED = 3, 3.0, 0.35
_READING = 2.5
"""Seconds that words stay up at the least."""
_ARROWS, _LEAST_ERROR = 2, 15
# For each joint with an arrow: the joint that it aims, and the one that it carries furthest.
_AIMS = {
    JUDGED.index(sk.JOINTS[joint]): (joint, aimed, tip)
    for joint, aimed, tip in (
        (sk.SPINE, sk.NECK, sk.HEAD),
        *zip(sk.UPPER, sk.MIDDLE, sk.LOWER),
        *zip(sk.MIDDLE, sk.LOWER, sk.LOWER),
    )
}


@dataclass(frozen=True, eq=False)
class Sequence:
    stage: Stage
    frames: Array
    """Those of the whole stage that it shows."""
    yaw: float = 0.0
    """Radians that the dancers are turned for the camera."""
    title: str = ""
    correction: Correction | None = None


def sequences(stage: Stage, ending: bool) -> list[Sequence]:
    """The dance, then its worst moments slowly."""
    out = [Sequence(stage, np.arange(len(stage)))]
    moments = stage.assessment.score.worst_moments()[: _REPLAYS * ending]
    for number, (time, correction) in enumerate(moments, 1):
        middle = min(int(np.searchsorted(stage.rows, time * stage.rate - 0.5)), len(stage) - 1)
        steps = np.arange(round(_REPLAY_SECONDS * stage.rate)) * _REPLAY_SPEED / stage.speed
        first = max(min(middle - steps[-1] / 2, len(stage) - 1 - steps[-1]), 0)
        frames = np.minimum(first + steps, len(stage) - 1)
        title = f"Replay {number} of {len(moments)}"
        out.append(Sequence(stage.at(frames), frames, best_yaw(stage, middle, correction.joint), title, correction))
    return out


def captions(assessment: Assessment, time: float) -> list[tuple[str, bool]]:
    """What applies at this moment, and whether it is the teacher's own comment: the latest of each kind."""
    comments = [text for start, text in assessment.comments if -0.02 <= time - start < _READING + len(text) / 20]
    applying = [
        (correction.start <= time <= correction.end, correction.where != "Throughout", -rank, correction.words)
        for rank, correction in enumerate(assessment.score.corrections)
        if correction.end and correction.start - 0.2 <= time <= max(correction.end, correction.start + _READING)
    ]
    return [(text, True) for text in comments[-1:]] + [(sentence(row[-1]), False) for row in sorted(applying)[-1:]]


def sighting(label: str, confidence: float, resemblance: float) -> list[str]:
    """A recogniser's result, in words."""
    if not label:
        return ["No move recognised"]
    figures = [
        f"{value:.0%} {word}" for value, word in ((confidence, "sure"), (resemblance, "alike")) if value == value
    ]
    return [f"Looks like {label}", *figures]


def sentence(words: str) -> str:
    return words[:1].upper() + words[1:]


def arrows(stage: Stage, frame: int, only: int | None = None) -> list[Array]:
    """For the worst limbs, `(n, 3)` arcs from where each ends to where it should."""
    errors = np.nan_to_num(stage.assessment.score.timeline.errors[stage.rows[frame]])
    wrong = [joint for joint in _AIMS if errors[joint] > _LEAST_ERROR and only in (None, joint)]
    arcs = [_arc(stage, frame, joint) for joint in sorted(wrong, key=lambda joint: -errors[joint])[:_ARROWS]]
    return [arc for arc in arcs if np.isfinite(arc).all()]


def best_yaw(stage: Stage, frame: int, joint: int | None) -> float:
    """From where the fault is widest, the limb is at its full length, and the trunk does not hide it."""
    if joint not in _AIMS or np.isnan(arc := _arc(stage, frame, joint)).any():
        return 0.0
    body, yaws = stage.learner.joints(frame), np.radians(np.arange(-180, 180, 15))
    spans = np.array([arc[-1] - arc[0], arc[0] - body[_AIMS[joint][0]], body[_AIMS[joint][1]] - body[sk.PELVIS]])
    fault, limb, aside = quat.rotate(quat.about(Z, yaws), unit(spans)[:, None])
    merit = 2 * length(fault[:, ::2]) + length(limb[:, ::2]) - 0.3 * aside[:, 1] + 0.12 * np.cos(yaws)
    return float(yaws[merit.argmax()])


def _arc(stage: Stage, frame: int, judged: int) -> Array:
    have, (joint, aimed, tip) = stage.learner.joints(frame), _AIMS[judged]
    # The error is that against the moment which the learner is dancing, however late.
    want = stage.teacher.joints(
        min(int(np.searchsorted(stage.times, stage.rows[frame] / stage.rate - 1e-3)), len(stage) - 1)
    )
    if stage.assessment.score.mirrored and not stage.ghost:
        want = want[sk.OPPOSITE] * sk.MIRROR
    direction = want[aimed] - want[joint]
    if joint in sk.MIDDLE:
        above = sk.PARENTS[joint]
        direction = quat.rotate(quat.between(want[joint] - want[above], have[joint] - have[above]), direction)
    swing = quat.blend(quat.IDENTITY, quat.between(have[aimed] - have[joint], direction), np.linspace(0, 1, 12))
    return have[joint] + quat.rotate(swing, have[tip] - have[joint])
