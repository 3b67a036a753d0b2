"""What every operator is built on. Modules that are registered import the core only when they run."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar

import bpy
from bpy.props import StringProperty

from ..core.errors import EightcountError
from ..core.steps import Steps, finish

_SLICE, _UNNOTICED = 0.1, 0.3
running: list["Job"] = []
"""The job under way, if any."""
_chores: list[Iterator[object]] = []


def path_of(text: str) -> Path:
    return Path(bpy.path.abspath(text))


def file_fields(*suffixes: str) -> dict[str, Any]:
    return {
        "filepath": StringProperty(name="File", subtype="FILE_PATH", options={"SKIP_SAVE"}),
        "filter_glob": StringProperty(default=";".join(f"*{suffix}" for suffix in suffixes), options={"HIDDEN"}),
    }


def later(steps: Iterator[object]) -> None:
    """Take a step at each turn of Blender's loop, for changes to the window that it makes between events."""
    _chores.append(steps)
    if not bpy.app.timers.is_registered(do_chores):
        bpy.app.timers.register(do_chores, first_interval=0.05)


def do_chores() -> float | None:
    # A timer has no window of its own.
    with bpy.context.temp_override(window=bpy.context.window_manager.windows[0]):
        _chores[:] = [steps for steps in _chores if not next(steps, True)]
    return 0.05 if _chores else None


def abandon() -> None:
    """Leave no job and no timer."""
    for job in list(running):
        job.cancel(bpy.context)
    _chores.clear()
    if bpy.app.timers.is_registered(do_chores):
        bpy.app.timers.unregister(do_chores)


def redraw() -> None:
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            if area.type in ("VIEW_3D", "DOPESHEET_EDITOR"):
                area.tag_redraw()


class Operator(bpy.types.Operator):
    bl_options: ClassVar = {"REGISTER", "UNDO"}

    def run(self, context: Any) -> str:
        """Do the work, and say what was done."""
        raise NotImplementedError

    def execute(self, context: Any) -> set[str]:
        try:
            return self.done(self.run(context))
        except EightcountError as error:
            return self.failed(error)

    def done(self, words: str) -> set[str]:
        if words:
            self.report({"INFO"}, words)
        redraw()
        return {"FINISHED"}

    def failed(self, error: EightcountError) -> set[str]:
        self.report({"ERROR"}, str(error))
        return {"CANCELLED"}

    def browse(self, context: Any, suggestion: str = "") -> set[str]:
        """Ask for the file, unless one was dropped on the window."""
        if self.properties.is_property_set("filepath"):
            return self.execute(context)
        if suggestion:
            self.filepath = suggestion
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    @classmethod
    def needs(cls, condition: Any, reason: str) -> bool:
        if not condition:
            cls.poll_message_set(reason)
        return bool(condition)


class Saving:
    """For an operator that asks where to write."""

    suffixes: ClassVar[tuple[str, ...]]
    filepath: str

    def check(self, context: Any) -> bool:
        """The browser calls this, and so warns of the file that would really be replaced."""
        if wrong := bool(Path(self.filepath).name) and not self.filepath.lower().endswith(self.suffixes):
            self.filepath += self.suffixes[0]
        return wrong


class Job(Operator):
    """From a button, long work runs a slice at a time, shows its progress, and stops at Escape."""

    shares_blender = False
    """Whether the user may go on working meanwhile."""
    share, cancelled = 0.0, False
    _left = _shown = _away = 0.0

    def steps(self, context: Any) -> Steps[str]:
        raise NotImplementedError

    def run(self, context: Any) -> str:
        return finish(self.steps(context))

    def execute(self, context: Any) -> set[str]:
        if bpy.app.background or not self.options.is_invoke or self.options.is_repeat:
            return super().execute(context)
        if running:
            return self.failed(EightcountError(f"Wait for {running[0].bl_label}, or cancel it"))
        self._steps, self._timer = self.steps(bpy.context), None
        if (outcome := self._advance(_UNNOTICED)) == {"RUNNING_MODAL"}:
            self._timer = context.window_manager.event_timer_add(0.01, window=context.window)
            context.window_manager.modal_handler_add(self)
            running.append(self)
        return outcome

    def modal(self, context: Any, event: Any) -> set[str]:
        if self.cancelled or event.type == "ESC":
            self.cancel(context)
            self.report({"WARNING"}, "Cancelled")
            return {"CANCELLED"}
        if event.type == "TIMER":
            self._away = max(self._away, min(time.perf_counter() - self._left, 1))
            return self._advance(_SLICE)
        return {"PASS_THROUGH"} if self.shares_blender else {"RUNNING_MODAL"}

    def cancel(self, context: Any) -> None:
        """Blender calls this too, when it opens another file or quits."""
        if self in running:
            running.remove(self)
            self._steps.close()
            context.window_manager.event_timer_remove(self._timer)
            if context.workspace:
                context.workspace.status_text_set(None)
            redraw()

    def _advance(self, seconds: float) -> set[str]:
        until, going = time.perf_counter() + seconds, False
        try:
            while time.perf_counter() < until:
                self.share = next(self._steps)
            going = True
        except StopIteration as end:
            return self.done(end.value)
        except EightcountError as error:
            return self.failed(error)
        finally:
            if not going:
                self.cancel(bpy.context)
        self._left = time.perf_counter()
        # Without a GPU, drawing the window takes many slices' time, and must not become most of the job.
        if self._timer and self._left > self._shown + max(0.5, 6 * self._away):
            self._shown, self._away = self._left, 0.0
            bpy.context.workspace.status_text_set(f"{self.bl_label}: {self.share:.0%}. Press Esc to cancel")
            redraw()
        return {"RUNNING_MODAL"}


class EIGHTCOUNT_OT_cancel(Operator):
    """Stop the work that is under way. No file is changed"""

    bl_idname, bl_label = "eightcount.cancel", "Cancel"
    bl_options: ClassVar = {"INTERNAL"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return cls.needs(running, "Nothing is under way")

    def run(self, context: Any) -> str:
        running[0].cancelled = True
        return ""
