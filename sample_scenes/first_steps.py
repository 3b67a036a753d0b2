"""First steps: four eights of lyrical jazz, and a simulated learner who makes three mistakes in it."""

import numpy as np

from ..core.counts import Counts
from ..core.motion import Motion
from ..core.routine import Move, Page, Routine
from ..core.simulate import Fault, in_room, retimed, with_body, with_fault
from .music import BALLAD, backing
from .notation import Arm, Dance
from .strobe import strobe

TEMPO = 104
LEARNER = "Simulated learner"
_FIRST, _LAST = 0, 33

_LOW = Arm(19, 25, 22)
_FIRST_POSITION = Arm(66, 68, 48, 8, -45)
_FIFTH = Arm(163, 52, 42, 10, -75)
_SECOND = Arm(80, 14, 16, 8, -15)
_DEMI_SECOND = Arm(42, 12, 12, 0, 10)


def _seconds(count: float) -> float:
    return (count - _FIRST) * 60 / TEMPO


MISTAKES = (
    Fault("left_shoulder", -45, _seconds(10.5), _seconds(13)),
    Fault("right_elbow", 65, _seconds(21.3), _seconds(23.5)),
    Fault("left_hip", -32, _seconds(26.6), _seconds(28.4)),
)
"""An arm that stops short of overhead, an elbow that folds in the side reach, and a low arabesque."""


def routine() -> Routine:
    dance = Dance(Counts(TEMPO, _seconds(1)))
    dance.stand()
    dance.arms(0, _LOW)
    phrases = {
        "Step-touch": (_step_touch, "Let the arms swing wider"),
        "Rise and plié": (_rise_and_plie, "Arms high, then sink"),
        "Turn and reach": (_turn_and_reach, "Spot the side wall"),
        "Arabesque": (_arabesque, "Long from hand to toe"),
    }
    for write, _ in phrases.values():
        write(dance)
    moves = tuple(
        Move(name, _seconds(8 * n + 1 if n else _FIRST), _seconds(8 * n + 9), cue=cue)
        for n, (name, (_, cue)) in enumerate(phrases.items())
    )
    motion = dance.motion(_FIRST, _LAST)
    introduction = (
        Page(
            "Style",
            "Lyrical jazz joins the long lines of ballet to the looser weight of jazz. It took shape in American "
            "studios late in the twentieth century. Each movement runs into the next, and none quite stops.",
        ),
        Page(
            "What to watch",
            "The arms arrive a little after the legs. In the turn, your head leaves last and arrives first. "
            "In the arabesque, the leg goes as high as you can keep it straight.",
            strobe(motion, [_seconds(count) for count in (11.8, 22.6, 27.8)]),
        ),
    )
    return dance.routine("First steps", motion, moves, backing(dance.counts, 32, BALLAD), introduction)


def simulated_learner(teacher: Motion) -> Motion:
    """Shorter in the leg and longer in the back, facing another wall, and never quite on the beat."""
    learner = with_body(
        teacher, {"knee": 0.9, "ankle": 0.93, "chest": 1.04, "elbow": 0.93, "wrist": 0.95, "shoulder": 1.06}
    )
    for mistake in MISTAKES:
        learner = with_fault(learner, mistake)
    learner = retimed(learner, lambda time: time + 0.07 * np.sin(1.1 * time), teacher.duration)
    return in_room(learner, 35, shift=(0.6, 1.0))


def _step_touch(d: Dance) -> None:
    """Counts 1-8: side to side, the arms swinging wider each time."""
    for count, size in ((1, 0.55), (3, 0.7), (5, 1.0), (7, 1.0)):
        way = 1 if count % 4 == 1 else -1
        lead, trail = ("left", "right")[::way]
        d.step(lead, count, 0.27 * way, -0.13, 16 * way)
        d.step(trail, count + 1, 0.11 * way, -0.11, -8 * way, heel=48, takes=0.6)
        d.hips(count, 0.09 * way, -0.03, 0.075, 2 * way, 0)
        d.hips(count + 0.5, 0.18 * way, -0.03, 0.045, 8 * way, 5 * way)
        d.hips(count + 1.05, 0.22 * way, -0.03, 0.012, 11 * way, 7 * way)
        d.chest(count, 7, -3 * way)
        d.chest(count + 1, -3, 5 * way * size, 14 * way * size)
        d.head(count + 1, -4, -4 * way, 16 * way * size)
        d.arms(count, Arm(20, 40, 22))
        d.arms(count + 1, *(Arm(30 + 75 * size, 8, 16, 0, 5), Arm(20 + 50 * size, 85, 45 + 35 * size, 5, 10))[::way])


def _rise_and_plie(d: Dance) -> None:
    """Counts 9-16: open to second, carry the arms overhead on demi-pointe, then sink and come back up."""
    d.step("left", 9, 0.27, -0.10, 42)
    d.pivot("right", 8.6, heel=0)
    d.pivot("right", 9.4, -42)
    for side in ("left", "right"):
        for count, heel in ((10.2, 0), (11.4, 42), (12.3, 44), (13.2, 0), (15.6, 0)):
            d.pivot(side, count, heel=heel)
    d.hips(9, -0.06, -0.02, 0.07)
    d.hips(9.8, 0.0, -0.02, 0.10)
    d.hips(11.4, 0.0, -0.06, -0.075)
    d.hips(12.3, 0.0, -0.06, -0.08)
    d.hips(14.3, 0.0, 0.0, 0.27, tip=4)
    d.hips(15.6, -0.04, -0.02, 0.06)
    d.hips(16.3, -0.17, -0.03, 0.06, -14, -4)
    for count, arms, bow, nod in (
        (9.2, _LOW, 8, 14), (10.2, _FIRST_POSITION, 3, 5), (11.5, _FIFTH, -9, -14),
        (12.3, Arm(156, 30, 24, 5, -60), -10, -16),
        (13.5, _SECOND, -2, 0), (14.5, _DEMI_SECOND, 2, 8),
    ):  # fmt: skip
        d.arms(count, arms)
        d.chest(count, bow)
        d.head(count, nod)
    d.arms(16.1, Arm(62, 82, 70, 10), _SECOND)
    d.chest(16.1, 2, 0, -18)
    d.head(16.1, 0, 0, 30)


def _turn_and_reach(d: Dance) -> None:
    """Counts 17-24: a three-step turn to the left, spotting, then a lunge with a reach over the head."""
    d.step("left", 17, 0.38, -0.04, 88, heel=14, takes=0.6)
    d.pivot("left", 18, 205, heel=30)
    d.pivot("left", 18.15, 215, heel=30)
    d.pivot("right", 16.9, heel=0)
    d.pivot("right", 17.25, 20, heel=35)
    d.foot("right", 17.62, 0.36, -0.27, 110, 45, 0.05)
    d.foot("right", 18, 0.70, -0.02, 185, 24)
    d.pivot("right", 19, 325, heel=30)
    d.pivot("right", 19.3, 340, heel=20)
    d.foot("left", 18.58, 0.72, 0.20, 305, 45, 0.05)
    d.foot("left", 19, 1.08, -0.10, 378, 14)
    d.pivot("left", 19.3)
    d.step("right", 20, 0.90, -0.09, 350, heel=48, takes=0.55)
    for count, x, y, sink, turn in (
        (17, 0.12, -0.03, 0.06, 45), (17.5, 0.33, -0.04, -0.01, 115), (18, 0.53, -0.04, 0.0, 190),
        (18.5, 0.70, -0.02, -0.015, 275), (19, 0.88, -0.02, 0.05, 350), (20, 1.02, -0.02, 0.02, 364),
    ):  # fmt: skip
        d.hips(count, x, y, sink, turn)
    for count, look in ((17, 40), (17.7, -52), (18.25, 55), (19, 12), (20, 0)):
        d.head(count, turn=look)
    d.arms(17, _SECOND)
    d.arms(17.9, _FIRST_POSITION)
    d.arms(18.5, _FIRST_POSITION)
    d.arms(19.4, _SECOND)
    d.arms(20.2, Arm(35, 30, 25), Arm(40, 15, 18))
    d.chest(17, 0, 0, 8)
    d.chest(19, 0, 0, 0)
    d.chest(20.2, 4)

    d.step("right", 21, 0.36, -0.10, 335, takes=0.6)
    d.pivot("left", 20.6)
    d.pivot("left", 21.4, 398)
    d.hips(21, 0.84, -0.01, 0.11, 360)
    d.hips(22.4, 0.93, 0.0, 0.18, 360, -5)
    d.hips(23.1, 0.91, 0.0, 0.17, 360, -5)
    d.hips(24.2, 0.76, -0.02, 0.08, 345)
    d.arms(21.2, Arm(30, 55, 45), Arm(100, 10, 14, 0, -30))
    d.arms(22.3, Arm(34, 75, 62, 10), Arm(168, 12, 20, -50, -60))
    d.arms(23.1, Arm(36, 75, 62, 10), Arm(172, 14, 22, -55, -60))
    d.arms(24.3, Arm(32, 45, 35), Arm(75, 30, 30, 0, -20))
    d.chest(21, 2, 4)
    d.chest(22.4, 2, 30, -6)
    d.chest(23.1, 2, 32, -6)
    d.chest(24.3, 3)
    d.head(22.5, -10, 8, -25)
    d.head(24.3, 4, 0, -10)


def _arabesque(d: Dance) -> None:
    """Counts 25-32: step to the right into first arabesque, come down to face the front, and bow."""
    d.pivot("right", 24)
    d.step("right", 25, 0.26, -0.20, 272, takes=0.55)
    d.pivot("right", 29)
    d.pivot("right", 29.5, 300, heel=16)
    d.pivot("right", 30.1, 338)
    d.pivot("left", 24.3)
    d.pivot("left", 25.5, 350, heel=50)
    d.foot("left", 26.1, 1.20, 0.02, 310, 95, 0.20)
    d.foot("left", 27, 1.40, 0.10, 296, 150, 0.66)
    d.foot("left", 28, 1.40, 0.10, 296, 156, 0.74)
    d.foot("left", 29, 1.02, 0.06, 320, 85, 0.14)
    d.foot("left", 30, 0.24, 0.27, 385, 52)
    d.pivot("left", 31.6, heel=58)
    d.step("left", 32.5, 0.44, -0.19, 378, takes=0.7)
    for count, x, y, sink, turn, sway, tip in (
        (25, 0.58, -0.08, 0.10, 312, 0, 2), (26, 0.40, -0.14, 0.03, 292, 2, 12), (27, 0.39, -0.15, 0.0, 290, 8, 42),
        (28, 0.39, -0.15, 0.0, 290, 9, 46), (29, 0.35, -0.14, 0.01, 312, 3, 14), (30, 0.33, -0.04, 0.04, 356, 0, 2),
        (31.2, 0.32, 0.04, 0.17, 360, 0, 16), (32.4, 0.33, -0.07, 0.015, 360, 0, 0),
        (33, 0.345, -0.08, 0.008, 360, 0, 0),
    ):  # fmt: skip
        d.hips(count, x, y, sink, turn, sway, tip)
    d.arms(25.3, _FIRST_POSITION)
    d.arms(26.9, Arm(88, -22, 8, 0, 5), Arm(128, 82, 8, -40, 40))
    d.arms(28.1, Arm(90, -26, 8, 0, 5), Arm(134, 84, 6, -40, 40))
    d.arms(29.8, Arm(96, 14, 18, -10, -40))
    d.arms(31.3, Arm(40, -8, 14, -10, -20))
    d.arms(32.7, _LOW)
    for count, bow, nod in (
        (25.2, 4, 6),
        (27, -24, -14),
        (28, -27, -16),
        (29.8, -5, -5),
        (31.2, 16, 22),
        (32.7, -2, 0),
    ):
        d.chest(count, bow)
        d.head(count, nod)
