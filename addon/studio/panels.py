"""The learner's sidebar: opening a lesson, and Learn, Watch and Practise."""

from pathlib import PurePath
from typing import Any, ClassVar

import bpy

from .. import live, studio
from ..operator import running
from ..panel import Panel, big, choices, paragraph
from ..preferences import preferences

_SOURCE_FIELDS = {
    "replay": ("learner",),
    "webcam": ("camera",),
    "vmc": ("vmc_network",),
    "bridge": ("host", "port", "key"),
}


class ModePanel(Panel):
    mode = ""

    @classmethod
    def poll(cls, context: Any) -> bool:
        return studio.is_on_show(context) and context.scene.eightcount.mode == cls.mode

    @property
    def lesson(self) -> Any:
        return studio.lesson


def transport(layout: Any, context: Any) -> None:
    row, playing = big(layout), context.screen.is_animation_playing
    row.operator("eightcount.play", text="Pause" if playing else "Play", icon="PAUSE" if playing else "PLAY")
    row.operator("eightcount.replay", icon="LOOP_BACK")


def who(layout: Any) -> None:
    row = layout.row(align=True)
    row.use_property_split = False
    row.prop(preferences(), "learner", text="", icon="USER", placeholder="Your name")
    row.operator("eightcount.forget_learner", text="", icon="TRASH")


class EIGHTCOUNT_PT_modes(Panel):
    """Without a header, so that it cannot be folded away."""

    bl_label = "Modes"
    bl_options: ClassVar = {"HIDE_HEADER"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return studio.is_on_show(context) or bool(running)

    def draw(self, context: Any) -> None:
        if studio.lesson and studio.is_on_show(context):
            row = self.layout.row()
            row.label(text=studio.lesson.routine.name, translate=False)
            row.operator("eightcount.stop", text="", icon="X")
            grid = self.layout.grid_flow(row_major=True, columns=2, align=True)
            grid.scale_y = 1.5
            grid.prop(context.scene.eightcount, "mode", expand=True)
        for job in running:
            row = self.layout.row(align=True)
            row.progress(factor=job.share, text=f"{job.bl_label}: {job.share:.0%}")
            if job.shares_blender:
                row.operator("eightcount.cancel", text="", icon="X")


class EIGHTCOUNT_PT_lessons(Panel):
    bl_label = "Lessons"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return not studio.is_on_show(context)

    def draw(self, context: Any) -> None:
        layout = self.layout
        if bpy.ops.eightcount.resume.poll():
            layout.operator("eightcount.resume", icon="LOOP_BACK")
        big(layout).operator("eightcount.try_sample", icon="PLAY")
        layout.operator_menu_enum("eightcount.open_sample", "lesson", icon="ASSET_MANAGER")
        layout.operator("eightcount.open_lesson", icon="FILE_FOLDER")


class EIGHTCOUNT_PT_learn(ModePanel):
    bl_label, mode = "Learn", "LEARN"

    def draw(self, context: Any) -> None:
        lesson, column = self.lesson, self.layout.column(align=True)
        for number, page in enumerate(lesson.pages):
            column.operator(
                "eightcount.turn_page", text=page.heading or " ", depress=number == lesson.page, translate=False
            ).page = number
        onward = "Next" if lesson.page + 1 < len(lesson.pages) else "Go On to Watch"
        big(self.layout).operator("eightcount.turn_page", text=onward, icon="FORWARD").page = lesson.page + 1


class EIGHTCOUNT_PT_watch(ModePanel):
    bl_label, mode = "Watch", "WATCH"

    def draw(self, context: Any) -> None:
        layout, chosen = self.form(), context.scene.eightcount
        if self.lesson.player:
            choices(layout, chosen, "show")
        transport(layout, context)
        for name in ("passage", "speed", "volume", "repeat"):
            layout.prop(chosen, name)
        if self.lesson.shows_video:
            row = layout.row(align=True)
            row.use_property_split = False
            for view in ("FRONT", "MIRROR"):
                row.prop_enum(chosen, "view", view)
        else:
            choices(layout, chosen, "view")


class EIGHTCOUNT_PT_practice(ModePanel):
    bl_label, mode = "Practise", "PRACTISE"

    def draw(self, context: Any) -> None:
        layout, chosen, machine, session = self.form(), context.scene.eightcount, preferences(), live.session
        row = big(layout)
        if session is None or session.ending:
            row.operator("eightcount.practise", icon="PLAY")
            who(layout)
            layout.prop(machine, "source")
            for name in _SOURCE_FIELDS.get(machine.source, ()):
                layout.prop(chosen if name == "learner" else machine, name)
            if not self.lesson.routine.music or chosen.music:
                layout.prop(chosen, "music")
        else:
            playing = session.status.state == "playing"
            row.operator("eightcount.dance", text="Pause" if playing else "Dance", icon="PAUSE" if playing else "PLAY")
            row.operator("eightcount.finish", icon="SNAP_FACE")
        layout.separator()
        for name in ("passage", "speed", "volume"):
            layout.prop(chosen, name)
        column = layout.column(align=True)
        for name in ("repeat", "free") + ("mirrored",) * (not self.lesson.routine.sides_matter):
            column.prop(chosen, name)
        for name in ("layout", "view"):
            choices(layout, chosen, name)
        if session is not None:
            status = session.status
            delay = f", {1000 * status.delay:.0f} ms delay" * status.live
            for icon, words in {
                "ERROR": session.fault or session.notice,
                "OUTLINER_OB_CAMERA": f"From {status.source}: {status.rate:.0f} Hz{delay}" * session.link.connected,
                "INFO": status.warning,
                "FILE_TICK": status.take and f"Saved as {PurePath(status.take).name}",
            }.items():
                if words:
                    paragraph(layout, words, icon)


class EIGHTCOUNT_PT_calibration(Panel):
    bl_label, bl_parent_id = "Calibration", "EIGHTCOUNT_PT_practice"
    bl_options: ClassVar = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return preferences().source != "replay"

    def draw(self, context: Any) -> None:
        self.form().operator("eightcount.calibrate", icon="TIME")
        for name in ("delay", "sound_delay"):
            self.layout.prop(preferences(), name)


CLASSES = (
    EIGHTCOUNT_PT_modes,
    EIGHTCOUNT_PT_lessons,
    EIGHTCOUNT_PT_learn,
    EIGHTCOUNT_PT_watch,
    EIGHTCOUNT_PT_practice,
    EIGHTCOUNT_PT_calibration,
)
