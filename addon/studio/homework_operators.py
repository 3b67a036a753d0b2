"""What is done with a take: drilling, comparing, handing in, marking, filming and reporting."""

from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty

from ...core import names
from ...core.errors import EightcountError
from ...core.steps import Steps
from .. import studio
from ..operator import Job, Operator, Saving, file_fields, path_of
from ..preferences import preferences, takes_folder
from .lesson_operators import InLesson

_WARN = {"check_existing": BoolProperty(default=True, options={"HIDDEN"})}
_DRILL_SPEED = 0.75


class _OnTake(InLesson):
    @classmethod
    def poll(cls, context: Any) -> bool:
        reviewing = studio.lesson and context.scene.eightcount.mode == "REVIEW" and studio.lesson.review.take
        return super().poll(context) and cls.needs(reviewing, "Choose a take in Review")

    def suggest(self, context: Any, *words: str) -> set[str]:
        from ...core.learners import file_name

        name = file_name(" - ".join(part[:50] for part in words if part))
        return self.browse(context, str(Path.home() / f"{name}{self.suffixes[0]}"))


class EIGHTCOUNT_OT_open_take(InLesson):
    """Review a take from elsewhere, such as one that your teacher has sent back"""

    bl_idname, bl_label = "eightcount.open_take", "Open a Take"
    __annotations__ = file_fields(".take")

    def invoke(self, context: Any, event: Any) -> set[str]:
        return self.browse(context)

    def run(self, context: Any) -> str:
        from ...core.formats import take_file

        _, played = take_file.about(path := path_of(self.filepath))
        if played and not played.is_kin_to(self.lesson.routine):
            which = f", which is {played.passage.name}" if played.passage else ""
            raise EightcountError(f"{path}: open its routine first{which}")
        self.lesson.review.invite(path)
        self.lesson.choices.mode, self.lesson.choices.whose = "REVIEW", "OWN"
        return ""


class EIGHTCOUNT_OT_refresh(InLesson):
    """Look for new takes"""

    bl_idname, bl_label = "eightcount.refresh", "Refresh"

    def run(self, context: Any) -> str:
        self.lesson.review.refresh()
        return ""


class EIGHTCOUNT_OT_compare(_OnTake):
    """Draw this take's score as a white line over the timeline"""

    bl_idname, bl_label = "eightcount.compare", "Compare"
    __annotations__ = {"path": StringProperty(name="Take")}

    def run(self, context: Any) -> str:
        review = self.lesson.review
        review.compare(None if review.compared == Path(self.path) else Path(self.path))
        return ""


class EIGHTCOUNT_OT_drill(_OnTake):
    """Practise the move with the lowest latest score, slowly and over and over"""

    bl_idname, bl_label = "eightcount.drill", "Drill the Weakest"

    @classmethod
    def poll(cls, context: Any) -> bool:
        progress = studio.lesson and studio.lesson.review.progress
        return super().poll(context) and cls.needs(progress and progress.weakest is not None, "No move has a grade yet")

    def run(self, context: Any) -> str:
        lesson, chosen = self.lesson, context.scene.eightcount
        lesson.passage = lesson.review.progress.weakest + 1
        chosen.mode, chosen.repeat, chosen.speed = "PRACTISE", True, min(chosen.speed, _DRILL_SPEED)
        if preferences().source != "replay" or chosen.learner:
            bpy.ops.eightcount.practise("INVOKE_DEFAULT")
        return f"Drilling {lesson.names[lesson.passage - 1]}"


class EIGHTCOUNT_OT_hand_in(Saving, _OnTake):
    """Save this take as one file to send, with your name and the routine's revision in it"""

    bl_idname, bl_label = "eightcount.hand_in", "Hand In"
    suffixes = (".take",)
    __annotations__ = file_fields(".take") | _WARN | {"learner": StringProperty(name="Name", options={"SKIP_SAVE"})}

    def invoke(self, context: Any, event: Any) -> set[str]:
        take = self.lesson.review.take
        self.learner = self.learner or self._named()
        if not self.learner:
            return context.window_manager.invoke_props_dialog(self)
        return self.suggest(context, self.learner, take.routine.name, take.date[:10])

    def draw(self, context: Any) -> None:
        self.layout.activate_init = not self.learner
        self.layout.prop(self, "learner")

    def run(self, context: Any) -> str:
        from ...core.formats import take_file

        if not (name := self.learner.strip() or self._named()):
            raise EightcountError("Give your name, so that the teacher knows whose it is")
        if not self.filepath:
            bpy.ops.eightcount.hand_in("INVOKE_DEFAULT", learner=name)
            return ""
        self.check(context)
        take_file.amend(self.lesson.review.path, path := path_of(self.filepath), learner=name)
        return f"Send {path.name} to your teacher"

    def _named(self) -> str:
        from .review import UNNAMED

        name = self.lesson.review.take.learner
        return preferences().learner if name == UNNAMED else name


class EIGHTCOUNT_OT_comment(_OnTake):
    """Say something about the moment on show. It is saved in the take at once"""

    bl_idname, bl_label = "eightcount.comment", "Add a Comment"
    __annotations__ = {"text": StringProperty(name="", description="For the learner to read", options={"SKIP_SAVE"})}

    def invoke(self, context: Any, event: Any) -> set[str]:
        from . import scene

        scene.play(False)
        return context.window_manager.invoke_props_dialog(self, width=460)

    def draw(self, context: Any) -> None:
        self.layout.activate_init = True
        self.layout.prop(self, "text")

    def run(self, context: Any) -> str:
        if not self.text.strip():
            raise EightcountError("The comment is empty")
        marks = self.lesson.review.marks
        comments = sorted([*marks.comments, (round(self.lesson.time, 2), self.text.strip())])
        self.lesson.review.mark(replace(marks, comments=tuple(comments)))
        return ""


class EIGHTCOUNT_OT_remove_comment(_OnTake):
    """Take this comment out of the take"""

    bl_idname, bl_label = "eightcount.remove_comment", "Remove the Comment"
    __annotations__ = {"index": IntProperty(name="Comment", min=0)}

    def invoke(self, context: Any, event: Any) -> set[str]:
        return context.window_manager.invoke_confirm(self, event)

    def run(self, context: Any) -> str:
        review = self.lesson.review
        kept = tuple(comment for n, comment in enumerate(review.take.comments) if n != self.index)
        review.mark(replace(review.marks, comments=kept))
        return ""


class EIGHTCOUNT_OT_grade(_OnTake):
    """Give your own grade in place of the score's. It is saved in the take at once"""

    bl_idname, bl_label = "eightcount.grade", "Overrule the Grade"
    __annotations__ = {
        "move": IntProperty(name="Move", description="Its number in the take, or 0 for the whole", min=0),
        "grade": EnumProperty(
            name="Grade", items=[*((letter, letter, "") for letter in names.GRADES), ("SCORED", "As Scored", "")]
        ),
    }

    def run(self, context: Any) -> str:
        from ...core.take import WHOLE

        marks = self.lesson.review.marks
        grades = {**marks.grades, str(self.move or WHOLE): self.grade}
        self.lesson.review.mark(
            replace(marks, grades={key: value for key, value in grades.items() if value != "SCORED"})
        )
        return ""


class EIGHTCOUNT_OT_render_video(Saving, _OnTake, Job):
    """Write a feedback video of this take, with its music, advice and comments. You can go on working meanwhile"""

    bl_idname, bl_label = "eightcount.render_video", "Make a Video"
    suffixes, shares_blender = (".mp4",), True
    __annotations__ = (
        file_fields(".mp4")
        | _WARN
        | {
            "lines": EnumProperty(
                name="Size",
                items=[("720", "720p", ""), ("1080", "1080p", ""), ("1440", "1440p", ""), ("2160", "4K", "")],
            ),
            "portrait": BoolProperty(name="Portrait", description="Upright, for a phone"),
            "ghost": BoolProperty(name="Ghost", description="The teacher over the learner, not beside them"),
            "as_danced": BoolProperty(
                name="As Danced", description="Leave the learner as early, late or slow as they were"
            ),
            "arrows": BoolProperty(name="Arrows", description="From where a limb is to where it should be"),
            "ending": BoolProperty(
                name="Ending", description="End on the three worst moments and a card", default=True
            ),
            "eevee": BoolProperty(name="EEVEE", description="Much slower, but with the avatar's own textures"),
        }
    )

    def invoke(self, context: Any, event: Any) -> set[str]:
        take = self.lesson.review.take
        self.ghost = context.scene.eightcount.layout == "GHOST"
        return self.suggest(context, take.learner, take.routine.name, take.date[:10])

    def steps(self, context: Any) -> Steps[str]:
        from .. import video

        self.check(context)
        style = video.Style(
            int(self.lines), self.portrait, self.ghost, self.as_danced, self.arrows, self.ending, self.eevee
        )
        # EEVEE's scene would not survive an undo.
        path, self.shares_blender = path_of(self.filepath), not style.eevee
        yield from video.rendering(video.stage_of(self.lesson.review.take, style), path, style)
        return f"Wrote {path.name}"


class EIGHTCOUNT_OT_report(Saving, _OnTake):
    """Write one page about all the takes in the list. A name that ends in .csv gives a table of scores instead"""

    bl_idname, bl_label = "eightcount.report", "Write a Report"
    suffixes = (".html", ".csv")
    __annotations__ = file_fields(*suffixes) | _WARN

    @classmethod
    def poll(cls, context: Any) -> bool:
        return super().poll(context) and cls.needs(
            not (studio.lesson and studio.lesson.review.pending), "Takes are still being scored"
        )

    def invoke(self, context: Any, event: Any) -> set[str]:
        return self.suggest(context, self.lesson.routine.name, "report")

    def run(self, context: Any) -> str:
        from ...core.report import write_report

        self.check(context)
        review, path = self.lesson.review, path_of(self.filepath)
        write_report(self.lesson.routine, list(review.takes.values())[::-1], path, list(review.unread.values()))
        return f"Wrote {path.name}"


class EIGHTCOUNT_OT_forget_learner(Operator):
    """Delete this learner's name and all their takes, of every routine, from this machine"""

    bl_idname, bl_label = "eightcount.forget_learner", "Delete My Data"
    bl_options: ClassVar = {"INTERNAL"}

    def invoke(self, context: Any, event: Any) -> set[str]:
        whose = preferences().learner or "the learner who gave no name"
        message = f"All takes of {whose} are deleted for good."
        return context.window_manager.invoke_confirm(
            self, event, message=message, confirm_text="Delete", icon="WARNING"
        )

    def run(self, context: Any) -> str:
        from ...core.learners import forget
        from .. import live

        live.stop()
        count = forget(takes_folder(), preferences().learner)
        preferences().learner, context.preferences.is_dirty = "", True
        for scene in bpy.data.scenes:
            scene.eightcount.take = scene.eightcount.learner = ""
        if studio.lesson:
            studio.lesson.review.forget()
        return f"Deleted {count} take{'s' * (count != 1)}"


CLASSES = (
    EIGHTCOUNT_OT_open_take,
    EIGHTCOUNT_OT_refresh,
    EIGHTCOUNT_OT_compare,
    EIGHTCOUNT_OT_drill,
    EIGHTCOUNT_OT_hand_in,
    EIGHTCOUNT_OT_comment,
    EIGHTCOUNT_OT_remove_comment,
    EIGHTCOUNT_OT_grade,
    EIGHTCOUNT_OT_render_video,
    EIGHTCOUNT_OT_report,
    EIGHTCOUNT_OT_forget_learner,
)
