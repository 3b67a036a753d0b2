"""What each mode lays over the 3D viewport."""

from collections.abc import Callable
from typing import Any

import bpy
import numpy as np

from ...core import calibration
from ...core.routine import Routine
from ...core.scoring.points import grade
from ...core.vec import Array
from .. import live
from ..draw import cards
from ..draw.canvas import DIM, PANEL, Box, Shapes, fill
from ..draw.hud import Hud
from ..draw.prompter import prompt
from ..draw.text import text
from ..draw.timeline import Chart, Timeline
from ..live.practice import Practice
from . import introduction, scene
from .director import Lesson
from .workspace import free_area

_built: dict[str, tuple[tuple, object]] = {}


def draw_overlay(lesson: Lesson) -> None:
    context, lesson.timeline = bpy.context, None
    if context.scene != scene.scene():
        return
    area, mode = free_area(context.area), lesson.choices.mode
    floor = area
    fill(Box(area.right, 0, context.region.width, context.region.height), PANEL)
    if mode == "LEARN":
        introduction.draw_page(area, lesson.routine, lesson.pages, lesson.page)
    elif mode == "REVIEW":
        _review(lesson, area)
    elif live.session:
        _practice(lesson, live.session, area)
    else:
        floor = _moves(lesson, area, None, (), np.nan, "")
        if lesson.player and lesson.shows_video:
            pixels = lesson.player.at(lesson.time - lesson.span[0])
            introduction.draw_picture(floor, pixels, lesson.choices.view == "MIRROR")
        elif mode == "PRACTISE":
            cards.captions(floor, area.px, [("Press Start, then take your place", False)])
    if lesson.fault:
        cards.banner(floor, area.px, lesson.fault, size=26)


def release() -> None:
    _built.clear()
    introduction.release()


def _kept(name: str, terms: tuple, make: Callable[[], Any]) -> Any:
    """What was made for these very terms."""
    old = _built.get(name)
    if not old or not all(a is b or (isinstance(a, tuple) and a == b) for a, b in zip(old[0], terms)):
        _built[name] = old = terms, make()
    return old[1]


def _moves(lesson: Lesson, area: Box, scores: Array | None, grades: tuple, score: float, count: str) -> Box:
    """The prompter and the timeline. Returns what is between them."""
    routine, span, shapes = lesson.routine, lesson.span, Shapes()
    lesson.timeline = timeline = _kept(
        "timeline", (routine, scores, grades, area, span), lambda: Timeline(routine, Chart(scores, grades), area, span)
    )
    timeline.draw()
    timeline.add_playhead(shapes, lesson.time, score)
    shapes.draw()
    start, end = lesson.bounds
    time = max(lesson.time, start) if count else lesson.time
    return prompt(area, routine, time, end, score, count)._replace(bottom=timeline.box.top)


def _review(lesson: Lesson, area: Box) -> None:
    review = lesson.review
    if (take := review.take) is None:
        empty = (
            "Choose the folder with the class's takes"
            if lesson.choices.whose == "CLASS"
            else "No takes yet: practise first"
        )
        cards.banner(area, area.px, "Scoring…" if review.pending else empty, size=30)
        return
    hud = _kept("hud", (take, area, review.earlier), lambda: Hud(take, area, review.earlier))
    lesson.timeline, px = hud.timeline, area.px
    hud.draw_fixed()
    hud.draw_moment(lesson.time, int(np.clip(round(lesson.time * scene.RATE), 0, len(take.score.timeline.times) - 1)))
    about = [take.learner, take.date.replace("T", " ")[:16], "in mirror image" * take.score.mirrored]
    text(
        " · ".join(filter(None, about)),
        area.left + 24 * px,
        hud.floor.top - 28 * px,
        16 * px,
        DIM,
        room=0.7 * area.width,
    )


def _practice(lesson: Lesson, session: Practice, area: Box) -> None:
    status, routine, position, frame = session.status, session.routine, session.link.position(), session.frame
    counting = status.state == "playing" and position < status.cue
    count = counting and (
        routine.count_at(position) or int(np.ceil((status.cue - position) / routine.counts.seconds_at(0)))
    )
    score = frame.instant.score if frame and frame.instant and status.state == "playing" and status.rate else np.nan
    floor, px = _moves(lesson, area, session.scores, status.grades, score, str(count or "")), area.px
    if (pixels := session.link.picture()) is not None and status.state != "playing":
        introduction.draw_picture(floor._replace(right=floor.middle, top=floor.top - 90 * px), pixels)
    text(session.learner_name, floor.right - 20 * px, floor.bottom + 14 * px, 17 * px, DIM, 1, 0.4 * floor.width)
    text(session.link.sighted, floor.left + 20 * px, floor.bottom + 14 * px, 17 * px, DIM, room=0.55 * floor.width)

    # The one thing that the learner most needs to read.
    if session.fault:
        cards.banner(floor, px, session.fault, size=26)
    elif status.state == "calibrating":
        by_eye = position > calibration.HEARD[-1] + calibration.PERIOD / 2
        cards.banner(floor, px, "Now clap as the discs meet" if by_eye else "Clap on every click, with wide arms")
        if by_eye:
            cards.hands(floor, px, abs(np.sin(np.pi * (position - calibration.SEEN[0]) / calibration.PERIOD)))
    elif counting and status.advice:
        cards.banner(floor, px, f"Last time: {_verdict(status.last_total)}", status.advice[:1])
    elif counting:
        cards.banner(floor, px, _sides(lesson, routine) if status.live else "")
    elif status.state == "playing":
        cards.banner(floor, px, status.guidance)
    elif session.armed or session.notice:
        waiting = "Start any move" if lesson.choices.free else "Stay there"
        cards.banner(
            floor, px, session.notice or status.guidance or waiting, [status.warning], 26 if session.notice else 46
        )
    elif status.state == "paused":
        cards.banner(floor, px, "Paused")
    elif status.final:
        cards.banner(floor, px, _verdict(status.total), [*status.advice[:3], "Review shows each moment"])


def _sides(lesson: Lesson, routine: Routine) -> str:
    view, mirrored = lesson.choices.view, lesson.choices.mirrored and not routine.sides_matter
    if view != "BACK" and mirrored != (view == "MIRROR"):
        return "Follow as in a mirror"
    return "Dance the other side" if mirrored else "The teacher's left is your left"


def _verdict(total: float) -> str:
    return f"{total:.0f}, grade {grade(total)}" if np.isfinite(total) else "No grade"
