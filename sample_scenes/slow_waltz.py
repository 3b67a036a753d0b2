"""Slow waltz: the box step and the balancé, in threes, with one count of pickup."""

from ..core.counts import Counts
from ..core.routine import Move, Page, Routine
from .music import WALTZ, backing
from .notation import Arm, Dance
from .strobe import strobe

_COUNTS = Counts(90, 60 / 90, 3)
_LOW, _OPEN = Arm(20, 20, 20), Arm(48, 14, 16, 0, 5)
_HOLD = Arm(68, 22, 78, -62, -20), Arm(72, 42, 84, 8, -50)


def routine() -> Routine:
    d = Dance(_COUNTS)
    d.stand()
    d.arms(0, _LOW)
    d.arms(1.4, _OPEN)
    _box(d, 1)
    d.arms(5.6, _OPEN)
    d.head(5.6)
    d.arms(7.2, *_HOLD)
    d.head(7.4, -6, 0, 22)
    _box(d, 7)
    d.arms(12, *_HOLD)
    d.head(12, -6, 0, 22)
    for count, way in ((13, 1), (16, -1), (19, 1), (22, -1)):
        _balance(d, count, way, overhead=count > 18)
    _bow(d, 25)
    motion, at = d.motion(0, 31), d.seconds
    moves = (
        Move("Box step", 0, at(7), emphasis={"legs": 2}, cue="Forward, side, close", tolerance=1.3),
        Move("Box in hold", at(7), at(13), emphasis={"arms": 2}, cue="Keep the frame still", tolerance=1.3),
        Move("Balancé", at(13), at(19), cue="Down, up, down", tolerance=1.3),
        Move("Balancé with a reach", at(19), at(25), emphasis={"arms": 2}, cue="Reach over the top", tolerance=1.3),
        Move("Bow", at(25), at(31), cue="Take your time", tolerance=1.5),
    )
    introduction = (
        Page(
            "Origin",
            "The waltz grew out of the turning folk dances of Austria and southern Germany, and reached the ballrooms "
            "of Vienna late in the eighteenth century. Its slow form was settled in England in the 1920s.",
        ),
        Page(
            "Style",
            "Count in threes. Lower into the step on 1, rise through 2, and close on your toes on 3. "
            "The music gives you one count to breathe before you start.",
            strobe(motion, [at(count) for count in (7.1, 8.1, 9.2, 10.1)]),
        ),
        Page(
            "What to watch",
            "In the box, the arms stay still while the legs travel. In the balancé they swing with you, "
            "and your head follows the hand that leads.",
            strobe(motion, [at(count) for count in (14.3, 17.3, 20.3)]),
        ),
    )
    return d.routine("Slow waltz", motion, moves, backing(_COUNTS, 30, WALTZ), introduction)


def _box(d: Dance, first: float) -> None:
    for count, lead, trail, x, y, to in (
        (first, "left", "right", 0.09, -0.55, -1),
        (first + 3, "right", "left", -0.42, -0.13, 1),
    ):
        wide = x + 0.51 * to
        d.step(lead, count, x, y, -10 * to)
        d.step(trail, count + 1, wide, y, 10 * to, heel=22)
        d.step(lead, count + 2, wide - 0.18 * to, y, -10 * to, heel=26)
        d.hips(count, x + 0.07 * to, -0.23, 0.075, 6 * to)
        d.hips(count + 1, x + 0.24 * to, y + 0.08, 0.015, 0, -2 * to)
        d.hips(count + 2.1, wide - 0.09 * to, y + 0.07, -0.04)
        d.chest(count, 2, 0, -5 * to)
        d.chest(count + 1.8, -4, -7 * to)


def _balance(d: Dance, count: float, way: int, overhead: bool) -> None:
    lead, trail = ("left", "right")[::way]
    d.step(lead, count, 0.33 * way, -0.13, 28 * way)
    d.step(trail, count + 1, 0.17 * way, 0.1, -22 * way, heel=52)
    d.step(lead, count + 2, 0.31 * way, -0.14, 28 * way, takes=0.55)
    d.hips(count + 0.2, 0.17 * way, -0.03, 0.11, 6 * way)
    d.hips(count + 1.2, 0.23 * way, 0.04, 0.0, 12 * way, 3 * way)
    d.hips(count + 2.2, 0.2 * way, -0.02, 0.07, 8 * way)
    d.chest(count, 6)
    d.chest(count + 1.3, -2, (22 if overhead else 10) * way, 8 * way)
    d.head(count + 1.3, -4, 6 * way, 26 * way)
    d.arms(count, Arm(58, 20, 20, 0, -10))
    other = Arm(158, 28, 42, -20, -70) if overhead else Arm(62, 82, 62, 10, -40)
    d.arms(count + 1.4, *(Arm(82, 10, 16, 6, -10), other)[::way])


def _bow(d: Dance, count: float) -> None:
    d.step("left", count, 0.12, -0.13, 20)
    d.step("right", count + 1.5, 0.06, 0.26, -20, heel=55)
    d.pivot("right", count + 3.6, heel=58)
    d.step("right", count + 5, -0.07, -0.13, -14)
    for later, y, sink, tip, bow, arms in (
        (0.4, -0.02, 0.04, 0, -3, Arm(85, 14, 16)),
        (1.6, 0.0, 0.03, 2, -4, Arm(92, 12, 14, 0, -30)),
        (3.2, 0.07, 0.17, 16, 18, Arm(38, -6, 14)),
        (5.4, -0.02, 0.01, 0, -2, _LOW),
    ):
        d.hips(count + later, 0.04, y, sink, tip=tip)
        d.chest(count + later, bow)
        d.head(count + later, bow)
        d.arms(count + later, arms)
