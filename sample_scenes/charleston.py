"""Charleston: the basic, kicks and knees, and then the basic again, faster."""

from ..core.counts import Counts
from ..core.routine import Move, Page, Routine
from .music import STOMP, backing
from .notation import Arm, Dance
from .strobe import strobe

_BEAT = 60 / 132
_COUNTS = Counts(132, 2 * _BEAT, 8, ((34 * _BEAT, 160),))
_AHEAD, _BEHIND = Arm(58, 80, 62, -15, 40), Arm(46, -55, 24, 0, 30)


def routine() -> Routine:
    d = Dance(_COUNTS)
    d.stand(-1)
    d.arms(-1, Arm(20, 20, 25))
    for count, write in ((1, _basic), (9, _basic), (17, _kicks), (25, _knees), (33, _basic), (41, _kicks)):
        write(d, count)
    _finish(d, 49)
    motion, at = d.motion(-1, 53), d.seconds
    moves = (
        Move("Basic", 0, at(17), emphasis={"legs": 1.5}, cue="Touch front, touch back"),
        Move("Side kicks", at(17), at(25), emphasis={"legs": 2}, cue="Kick from the knee", tolerance=0.9),
        Move("Knees", at(25), at(33), emphasis={"lower_body": 2}, cue="Stay low: in and out"),
        Move("Basic, faster", at(33), at(41), cue="Smaller, not harder", tolerance=0.9),
        Move("Kicks and finish", at(41), at(53), cue="Hit the last pose on 1", tolerance=0.9),
    )
    introduction = (
        Page(
            "Origin",
            "The Charleston comes from the African American communities of South Carolina. The Broadway show "
            "Runnin' Wild made it a craze in 1923, and it lives on in Lindy Hop and solo jazz.",
        ),
        Page(
            "Style",
            "Bounce on every count, with soft knees and your weight forward. The arms swing against the legs, "
            "as in an overdone walk. After four eights the band speeds up.",
            strobe(motion, [at(count) for count in (9.05, 11.05, 13.05, 15.05)]),
        ),
        Page(
            "What to watch",
            "The kicks are quick and loose, and the body leans away from them. In the knees, stay at one height.",
            strobe(motion, [at(count) for count in (17.05, 26.05, 52)]),
        ),
    )
    return d.routine("Charleston", motion, moves, backing(_COUNTS, 48, STOMP), introduction)


def _bounce(d: Dance, count: float, x: float, y: float, turn: float, tip: float) -> None:
    d.hips(count, x, y, 0.095, turn, 0, tip)
    d.hips(count + 0.5, x, y, 0.04, turn, 0, tip)


def _basic(d: Dance, first: float) -> None:
    """Touch in front and step back with the right; touch behind and step forward with the left."""
    for later, side, y, heel, hips, tip, swing in (
        (0, "right", -0.56, 38, -0.03, 0, 1),
        (2, "right", 0.14, 0, 0.1, 10, -1),
        (4, "left", 0.6, 58, 0.2, 22, 1),
        (6, "left", -0.13, 0, 0.06, 10, -1),
    ):
        count, way = first + later, 1 if side == "left" else -1
        d.step(side, count, 0.08 * way, y, 22 * way, heel, takes=1.3)
        _bounce(d, count, -0.03 * way, hips, 9 * swing, tip)
        d.hips(count + 1, 0, hips, 0.085, 0, 0, 10)
        d.chest(count, 4, 0, -20 * swing)
        d.head(count, -tip / 2, 0, 10 * swing)
        d.arms(count - 0.1, *(_AHEAD, _BEHIND)[::swing])
        d.arms(count + 0.9, Arm(22, 15, 40, 0, 30))


def _kicks(d: Dance, first: float) -> None:
    for later in (0, 2, 4, 6):
        count, way = first + later, 1 if later % 4 else -1
        side = "left" if way > 0 else "right"
        d.pivot(side, count - 0.9, heel=20)
        d.foot(side, count - 0.45, 0.2 * way, -0.05, 30 * way, 60, 0.24)
        d.foot(side, count, 0.68 * way, -0.32, 50 * way, 45, 0.42)
        d.foot(side, count + 0.5, 0.24 * way, -0.08, 30 * way, 55, 0.18)
        d.foot(side, count + 1, 0.1 * way, -0.13, 18 * way, 8)
        d.hips(count, -0.08 * way, -0.03, 0.05, 6 * way, 9 * way, 4)
        d.hips(count + 1, 0, -0.02, 0.11, 0, 0, 8)
        d.chest(count, 0, -20 * way)
        d.head(count, 0, 0, 24 * way)
        d.arms(count - 0.1, *(Arm(50, 10, 20, 0, 30), Arm(128, 15, 30, -60, 60))[::way])
        d.arms(count + 0.9, Arm(35, 40, 75, -20, 30))


def _knees(d: Dance, first: float) -> None:
    d.step("left", first, 0.22, -0.13, 35, heel=15, takes=0.55)
    d.step("right", first + 1, -0.22, -0.13, 8, heel=15, takes=0.55)
    for later in range(7):
        count, apart = first + later, later % 2 == 0
        for side, way in (("left", 1), ("right", -1)) if later > 1 else ():
            d.pivot(side, count, (40 if apart else -8) * way, heel=15)
        d.hips(count, 0, 0.1, 0.21, 0, 0, 30)
        d.chest(count, 14)
        d.head(count, -32)
        d.arms(count - 0.1, Arm(52, 45, 14, 0, 60) if apart else Arm(48, 112, 18, 0, 60))
    d.step("left", first + 7, 0.08, -0.13, 20, takes=0.6)


def _finish(d: Dance, count: float) -> None:
    d.step("right", count, -0.3, -0.13, -25, heel=35, takes=0.6)
    for later in (0, 4):
        d.hips(count + later, 0.04, -0.02, 0.06, 0, 6)
        d.chest(count + later, -8, 4)
        d.head(count + later, -12)
        d.arms(count + later, Arm(138, 12, 10, -70, 50))
