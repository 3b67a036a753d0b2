"""Practice: the bridge's stream on the learner's avatar, beside the teacher.

There is at most one session, within the open lesson. `tick` is a plain function, which a timer calls where there is
a window.
"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy

from ...core.errors import EightcountError
from .. import studio
from ..operator import redraw

if TYPE_CHECKING:
    from ...core.routine import Routine
    from .practice import Practice

_INTERVAL = 1 / 60

session: "Practice | None" = None
"""It outlives a fault, so that the reason stays on the screen."""


def start(context: Any, routine: "Routine", recording: "Routine | None" = None, take: Path | None = None) -> None:
    """With the source in the preferences, or with a recording whose times are the routine's, kept as `take`."""
    global session
    from .practice import Practice

    stop()
    lesson = studio.lesson
    if not (lesson and studio.is_on_show(context) and lesson.routine is routine):
        lesson = studio.open_lesson(context, routine, "PRACTISE")
    lesson.choices.mode = "PRACTISE"
    lesson.review.invite(take, alone=True)
    session = Practice(lesson, recording)
    bpy.app.timers.register(tick)
    lesson.tick()


def tick() -> float | None:
    """Show the newest frame. Returns the seconds until it should run again, or None when the practice is over."""
    if session is None or session.ending:
        return None
    before = session.frame, session.status, session.fault
    try:
        session.tick()
    except EightcountError as error:
        session.end(str(error))
    if session.status.state == "calibrating" or (session.frame, session.status, session.fault) != before:
        redraw()
    return None if session.ending else _INTERVAL


def stop() -> None:
    """End the session, and leave no process or timer."""
    global session
    if session is None:
        return
    session.end("Stopped")
    if bpy.app.timers.is_registered(tick):
        bpy.app.timers.unregister(tick)
    session = None
    redraw()
