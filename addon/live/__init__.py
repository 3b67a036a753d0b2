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
"""It outlives its stream, so that the timeline stays up afterwards."""
_overlay: Any = None


def start(context: Any, routine: Routine, learner: Routine | int, mirrored: bool = False) -> None:
    """Start a bridge that plays `learner`, or, given a port, listen to one that is running."""
    global session, _overlay
    # Imported on first use, to keep ZeroMQ out of Blender's start-up.
    from .overlay import draw_overlay
    from .practice import Practice

    stop()
    session = Practice(context, routine, learner, mirrored)
    bpy.app.timers.register(tick)
    bpy.app.handlers.load_pre.append(_before_load)
    _overlay = bpy.types.SpaceView3D.draw_handler_add(draw_overlay, (session,), "WINDOW", "POST_PIXEL")


def tick() -> float | None:
    """Show the newest frame. Returns the seconds until it should run again, or None when the stream is over."""
    if session is None or not session.streaming:
        return None
    try:
        changed = session.tick()
    except EightcountError as error:
        session.end(str(error))
        changed = True
    if changed:
        _redraw()
    return _INTERVAL if session.streaming else None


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
