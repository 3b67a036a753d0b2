"""Where the learner and the sensor should stand. The sensor is at the origin and looks along Y."""

from dataclasses import dataclass

import numpy as np

from ..core import series
from ..core import skeleton as sk
from ..core.conventions import forwards
from ..core.motion import SEEN, Motion

BEST_SPOT = np.array([0, 2.25])
NOBODY, HALF_A_BODY = "Nobody is in view", "Only half of you is in view: step back until your feet are seen"
_HEIGHTS, _MOST_TURN = (1.0, 1.5), 60
_LEEWAY = 0.1


@dataclass(frozen=True)
class View:
    """What a camera takes in."""

    degrees: float
    """From side to side."""
    near: float
    far: float
    best: tuple[float, float] = (2.0, 2.5)
    """The distances between which to stand."""


def guidance(body: Motion | None, view: View | None) -> str:
    """The one thing that the learner should change, in their own directions as they face the sensor."""
    if body is None:
        return NOBODY
    if view is None:
        return ""
    x, y, _ = body.positions[0, sk.PELVIS]
    seen, (left, ahead, _) = body.confidence[0] >= SEEN, forwards(body.positions)[0]
    for wrong, words in (
        (not seen[sk.KNEES].any(), HALF_A_BODY),
        (y < view.best[0] - _LEEWAY, "Step back"),
        (y > view.best[1] + _LEEWAY, "Step forward"),
        (abs(x) > 0.25 * y, f"Step to your {'right' if x > 0 else 'left'}"),
        (abs(np.degrees(np.arctan2(left, -ahead))) > _MOST_TURN, "Turn to face the sensor"),
        (not seen[sk.ANKLES].any(), "Your feet are out of view: tilt the sensor down"),
        (not seen[sk.HEAD], "Your head is out of view: tilt the sensor up"),
    ):
        if wrong:
            return words
    return ""


def height_warning(height: float) -> str:
    low, high = _HEIGHTS
    if low - _LEEWAY <= height <= high + _LEEWAY:
        return ""
    return f"The sensor is {height:.1f} m above the floor; it sees best from {low:g} to {high:g} m"


def travel_warning(routine: Motion, view: View) -> str:
    """Whether a learner who starts on the best spot would dance out of view."""
    path = np.nan_to_num(series.fill(routine.positions[:, sk.PELVIS, :2]))
    x, y = (path - path[0] + (0, np.mean(view.best))).T
    # Feet and head need a metre and a half to be in the picture, and an arm some room at the side.
    lost = (y < max(view.near, 1.5)) | (y > view.far) | (np.abs(x) + 0.3 > y * np.tan(np.radians(view.degrees / 2)))
    if not lost.any():
        return ""
    return (
        f"This routine travels {np.ptp(x):.1f} m across and {np.ptp(y):.1f} m deep, further than the sensor sees: "
        "take smaller steps, which costs little"
    )
