"""Practice: the bridge's stream on the learner's avatar, beside the teacher.

There is at most one session. `tick` is a plain function, which a timer calls where there is a window.
"""

from typing import TYPE_CHECKING, Any

import bpy

from ...core.errors import EightcountError
from ...core.routine import Routine

if TYPE_CHECKING:
    from .practice import Practice

_INTERVAL = 1 / 60

session: "Practice | None" = None
"""It outlives a fault, so that the reason stays on the screen."""
_overlay: Any = None


def start(context: Any, routine: Routine, recording: Routine | None = None) -> None:
    """With the source in the preferences, or with a recording whose times are the routine's."""
    global session, _overlay
    # Imported on first use, to keep ZeroMQ out of Blender's start-up.
    from .overlay import draw_overlay
    from .practice import Practice

    stop()
    session = Practice(context, routine, recording)
    bpy.app.timers.register(tick)
    bpy.app.handlers.load_pre.append(_before_load)
    _overlay = bpy.types.SpaceView3D.draw_handler_add(draw_overlay, (session,), "WINDOW", "POST_PIXEL")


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
        _redraw()
    return None if session.ending else _INTERVAL


def stop() -> None:
    """End the session, and leave no process, timer or handler."""
    global session, _overlay
    if session is None:
        return
    session.end("Stopped")
    if bpy.app.timers.is_registered(tick):
        bpy.app.timers.unregister(tick)
    bpy.app.handlers.load_pre.remove(_before_load)
    bpy.types.SpaceView3D.draw_handler_remove(_overlay, "WINDOW")
    session = _overlay = None
    _redraw()


def _before_load(*_: Any) -> None:
    stop()


def _redraw() -> None:
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                area.tag_redraw()
