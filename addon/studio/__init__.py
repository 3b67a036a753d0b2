"""The learner's side: one open lesson, in a scene and a workspace of its own.

`tick` is a plain function, which a timer calls where there is a window.
"""

import contextlib
from typing import TYPE_CHECKING, Any

import bpy

from ...core.errors import EightcountError

if TYPE_CHECKING:
    from ...core.routine import Routine
    from .director import Lesson

ROLE = "eightcount_role"
_INTERVAL = 1 / 30

lesson: "Lesson | None" = None
_overlay: Any = None


def is_on_show(context: Any) -> bool:
    return lesson is not None and context.scene.get(ROLE) == "studio"


def open_lesson(context: Any, routine: "Routine", mode: str | None) -> "Lesson":
    """In place of any other. Without a mode, it goes on as the studio's scene was left."""
    global lesson, _overlay
    from .director import Lesson
    from .overlay import draw_overlay

    opened = Lesson(routine)
    close()
    lesson = opened
    bpy.app.timers.register(tick)
    bpy.app.handlers.load_pre.append(close)
    bpy.app.handlers.save_pre.append(_before_save)
    _overlay = bpy.types.SpaceView3D.draw_handler_add(draw_overlay, (lesson,), "WINDOW", "POST_PIXEL")
    lesson.enter(context, mode)
    return lesson


def tick() -> float | None:
    if lesson is None:
        return None
    if not lesson.tick():
        from . import workspace

        close()
        workspace.close(bpy.context)
    return lesson and _INTERVAL


def close(*_: Any) -> None:
    """Leave no process, timer or handler."""
    global lesson, _overlay
    from .. import live

    live.stop()
    if lesson is None:
        return
    from .overlay import release

    release()
    lesson.close()
    if bpy.app.timers.is_registered(tick):
        bpy.app.timers.unregister(tick)
    bpy.app.handlers.load_pre.remove(close)
    bpy.app.handlers.save_pre.remove(_before_save)
    bpy.types.SpaceView3D.draw_handler_remove(_overlay, "WINDOW")
    lesson = _overlay = None


def resume() -> None:
    """Take up the lesson that the scene on show was saved with."""
    from .. import blobs

    window = next(iter(bpy.context.window_manager.windows), None)
    if lesson is None and window and window.scene.get(ROLE) == "studio" and window.scene.eightcount.kept:
        from ...core.formats.routine_file import unpacked

        with bpy.context.temp_override(window=window), contextlib.suppress(EightcountError):
            open_lesson(bpy.context, unpacked(blobs.content(window.scene.eightcount.kept)), None)


def _before_save(*_: Any) -> None:
    if lesson:
        lesson.dismiss_take()


@bpy.app.handlers.persistent
def _after_load(*_: Any) -> None:
    # The window is not ready for operators yet.
    if not bpy.app.background and any(scene.get(ROLE) == "studio" for scene in bpy.data.scenes):
        bpy.app.timers.register(resume)


def attach() -> None:
    bpy.app.handlers.load_post.append(_after_load)


def detach() -> None:
    close()
    bpy.app.handlers.load_post.remove(_after_load)
    if bpy.app.timers.is_registered(resume):
        bpy.app.timers.unregister(resume)
