"""Opening a lesson, and finding one's way about it."""

from typing import Any, ClassVar

import bpy
from bpy.props import EnumProperty, FloatProperty, IntProperty

from ...core import names
from ...core.steps import Steps
from ...sample_scenes import LESSONS, lesson
from .. import studio
from ..operator import Job, Operator, file_fields, path_of


class InLesson(Operator):
    bl_options: ClassVar = {"INTERNAL"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return cls.needs(studio.is_on_show(context), "Open a routine first")

    @property
    def lesson(self) -> Any:
        return studio.lesson


class EIGHTCOUNT_OT_open_lesson(Job):
    """Open a routine, or any motion, to learn it"""

    bl_idname, bl_label = "eightcount.open_lesson", "Open a Routine"
    bl_options: ClassVar = {"UNDO"}
    __annotations__ = file_fields(*names.SUFFIXES)

    def invoke(self, context: Any, event: Any) -> set[str]:
        return self.browse(context)

    def steps(self, context: Any) -> Steps[str]:
        from .. import files

        routine = yield from files.reading(path_of(self.filepath))
        studio.open_lesson(context, routine, "LEARN" if routine.introduction else "WATCH")
        context.scene.eightcount.routine, context.scene.eightcount.music = self.filepath, ""
        return f"Opened {routine.name}"


class EIGHTCOUNT_OT_open_sample(Operator):
    """Open one of the lessons that come with Eightcount"""

    bl_idname, bl_label = "eightcount.open_sample", "Sample Lessons"
    bl_options: ClassVar = {"UNDO"}
    __annotations__ = {"lesson": EnumProperty(name="Lesson", items=[(key, *words) for key, words in LESSONS.items()])}

    def run(self, context: Any) -> str:
        studio.open_lesson(context, routine := lesson(self.lesson), "LEARN")
        context.scene.eightcount.routine = context.scene.eightcount.music = ""
        return f"Opened {routine.name}"


class EIGHTCOUNT_OT_resume(Operator):
    """Go back to the lesson that was left in this file"""

    bl_idname, bl_label = "eightcount.resume", "Back to the Lesson"
    bl_options: ClassVar = {"UNDO"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        left = any(scene.get(studio.ROLE) == "studio" and scene.eightcount.kept for scene in bpy.data.scenes)
        return cls.needs(left, "No lesson was left in this file")

    def run(self, context: Any) -> str:
        from . import scene

        studio.close()
        context.window.scene = scene.scene()
        studio.resume()
        return ""


class EIGHTCOUNT_OT_stop(Operator):
    """Close the lesson and go back to your own scene. Your takes are kept"""

    bl_idname, bl_label = "eightcount.stop", "Leave the Lesson"
    bl_options: ClassVar = {"UNDO"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return cls.needs(studio.lesson or context.scene.get(studio.ROLE), "No lesson is open")

    def run(self, context: Any) -> str:
        from . import scene, workspace

        studio.close()
        scene.leave(context)
        workspace.close(context)
        return ""


class EIGHTCOUNT_OT_turn_page(InLesson):
    """Show this page of the introduction"""

    bl_idname, bl_label = "eightcount.turn_page", "Page"
    __annotations__ = {"page": IntProperty(name="Page", min=0)}

    def run(self, context: Any) -> str:
        if self.page < len(self.lesson.pages):
            self.lesson.page = self.page
        else:
            self.lesson.choices.mode = "WATCH"
        return ""


class EIGHTCOUNT_OT_play(InLesson):
    """Play or pause. The space bar does the same"""

    bl_idname, bl_label = "eightcount.play", "Play"

    def run(self, context: Any) -> str:
        from . import scene

        if context.scene.frame_current >= context.scene.frame_end:
            context.scene.frame_current = context.scene.frame_start
        scene.play(not scene.is_playing())
        return ""


class EIGHTCOUNT_OT_replay(InLesson):
    """Play from the start"""

    bl_idname, bl_label = "eightcount.replay", "Replay"

    def run(self, context: Any) -> str:
        from . import scene

        self.lesson.seek(self.lesson.bounds[0])
        scene.play(True)
        return ""


class EIGHTCOUNT_OT_seek(InLesson):
    """Stop at this moment"""

    bl_idname, bl_label = "eightcount.seek", "Go to the Moment"
    __annotations__ = {"time": FloatProperty(name="Seconds")}

    def run(self, context: Any) -> str:
        from . import scene

        scene.play(False)
        self.lesson.seek(self.time)
        return ""


class EIGHTCOUNT_GT_timeline(bpy.types.Gizmo):
    """The overlay's timeline, made to take clicks and drags ahead of any tool."""

    bl_idname = "EIGHTCOUNT_GT_timeline"

    def draw(self, context: Any) -> None:
        """The overlay draws it."""

    def test_select(self, context: Any, location: tuple[int, int]) -> int:
        box = studio.lesson and studio.lesson.timeline and studio.lesson.timeline.box
        return 0 if box and box.left <= location[0] < box.right and box.bottom <= location[1] < box.top else -1

    def invoke(self, context: Any, event: Any) -> set[str]:
        return self.modal(context, event, None)

    def modal(self, context: Any, event: Any, tweak: Any) -> set[str]:
        if studio.lesson and studio.lesson.timeline:
            studio.lesson.seek(studio.lesson.timeline.time_at(event.mouse_region_x))
        return {"RUNNING_MODAL"}


class EIGHTCOUNT_GGT_timeline(bpy.types.GizmoGroup):
    bl_label, bl_space_type, bl_region_type = "Eightcount Timeline", "VIEW_3D", "WINDOW"
    bl_options: ClassVar = {"PERSISTENT"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return studio.is_on_show(context)

    def setup(self, context: Any) -> None:
        self.gizmos.new("EIGHTCOUNT_GT_timeline").use_tooltip = False


CLASSES = (
    EIGHTCOUNT_OT_open_lesson,
    EIGHTCOUNT_OT_open_sample,
    EIGHTCOUNT_OT_resume,
    EIGHTCOUNT_OT_stop,
    EIGHTCOUNT_OT_turn_page,
    EIGHTCOUNT_OT_play,
    EIGHTCOUNT_OT_replay,
    EIGHTCOUNT_OT_seek,
    EIGHTCOUNT_GT_timeline,
    EIGHTCOUNT_GGT_timeline,
)
