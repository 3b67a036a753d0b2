"""The sidebar in Review: the takes, the worst moments, the marks, and progress."""

from pathlib import Path
from typing import Any

import bpy

from .. import studio
from ..panel import choices, paragraph
from .panels import ModePanel, transport, who


def _result(result: Any) -> str:
    return f"{'' if result.total is None else round(result.total)} {result.grade or '-'}"


class EIGHTCOUNT_UL_takes(bpy.types.UIList):
    def draw_item(self, context: Any, layout: Any, data: Any, item: Any, icon: int, owner: Any, field: str) -> None:
        review = studio.lesson and studio.lesson.review
        if not (review and (take := review.takes.get(path := Path(item.name)))):
            return
        named = context.scene.eightcount.whose == "CLASS" or len(review.learners) > 1
        drill = take.score.moves[0].name if len(take.score.moves) == 1 else ""
        words = [take.learner * named, drill, take.date[5:10] if named or drill else take.date[5:16].replace("T", " ")]
        layout.label(text=", ".join(filter(None, words)), translate=False)
        row = layout.row(align=True)
        row.alignment = "RIGHT"
        row.label(text=_result(take.score))
        if path == review.path:
            row.label(icon="BLANK1")
        else:
            row.operator(
                "eightcount.compare", text="", icon="GRAPH", emboss=path == review.compared, depress=True
            ).path = item.name


class EIGHTCOUNT_PT_review(ModePanel):
    bl_label, mode = "Review", "REVIEW"

    def draw(self, context: Any) -> None:
        layout, chosen, review, manager = (
            self.layout,
            context.scene.eightcount,
            self.lesson.review,
            context.window_manager,
        )
        choices(layout, chosen, "whose")
        if chosen.whose == "CLASS":
            row = layout.row(align=True)
            row.prop(chosen, "folder", text="", placeholder="The folder of homework")
            row.operator("eightcount.refresh", text="", icon="FILE_REFRESH")
        else:
            who(layout)
        layout.template_list(
            "EIGHTCOUNT_UL_takes", "", manager, "eightcount_takes", manager, "eightcount_take", rows=3, maxrows=5
        )
        if review.pending:
            done = len(review.takes) + len(review.unread)
            layout.progress(factor=done / (done + len(review.pending)), text=f"Scoring: {len(review.pending)} to go")
        for reason in list(review.unread.values())[:3]:
            paragraph(layout, reason, "ERROR", 3)
        if len(review.unread) > 3:
            paragraph(layout, f"The report lists {len(review.unread) - 3} more that were not scored", "ERROR")
        if review.take and review.take.note:
            paragraph(layout, review.take.note, "INFO")
        grid = layout.grid_flow(row_major=True, columns=2, align=True, even_columns=True)
        grid.operator("eightcount.render_video", text="Video", icon="RENDER_ANIMATION")
        grid.operator("eightcount.report", text="Report", icon="FILE_TEXT")
        if chosen.whose == "OWN":
            grid.operator("eightcount.hand_in", icon="EXPORT")
            grid.operator("eightcount.open_take", text="Open", icon="FILE_FOLDER")
        if review.take:
            transport(layout, context)
            layout.prop(chosen, "speed")
            for name in ("layout", "view"):
                choices(layout, chosen, name)


class _TakePanel(ModePanel):
    mode = "REVIEW"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return super().poll(context) and bool(studio.lesson and studio.lesson.review.take)


class EIGHTCOUNT_PT_moments(_TakePanel):
    bl_label = "Worst Moments"

    def draw(self, context: Any) -> None:
        score, now = self.lesson.review.take.score, self.lesson.time
        column = self.layout.column(align=True)
        for time, correction in score.worst_moments():
            here = abs(time - now) < 0.02
            column.operator("eightcount.seek", text=correction.where, depress=here, translate=False).time = time
            if here:
                paragraph(column.box(), correction.words[:1].upper() + correction.words[1:])
        for words in [str(correction) for correction in score.corrections if not correction.end]:
            paragraph(self.layout, words)
        if not score.corrections:
            self.layout.label(text="Nothing to correct", icon="CHECKMARK")


class EIGHTCOUNT_PT_marks(_TakePanel):
    bl_label = "Teacher's Marks"

    @classmethod
    def poll(cls, context: Any) -> bool:
        teaching = context.scene.eightcount.whose == "CLASS"
        return super().poll(context) and (teaching or bool(studio.lesson and studio.lesson.review.marks.comments))

    def draw(self, context: Any) -> None:
        layout, take, teaching = self.layout, self.lesson.review.take, context.scene.eightcount.whose == "CLASS"
        for index, (time, words) in enumerate(take.comments):
            row = layout.row(align=True)
            row.operator("eightcount.seek", text=f"{time:.1f} s: {words[:60]}", translate=False).time = time
            if teaching:
                row.operator("eightcount.remove_comment", text="", icon="X").index = index
        if teaching:
            layout.operator("eightcount.comment", icon="ADD")
            column = layout.column(align=True)
            results = [
                ("The whole take", take.score, take.score.awarded),
                *((m.name, m, m.overruled) for m in take.score.moves),
            ]
            for number, (name, result, overruled) in enumerate(results):
                row = column.split(factor=0.6)
                row.label(text=name, translate=False)
                row.operator_menu_enum(
                    "eightcount.grade", "grade", text=_result(result) + "*" * bool(overruled)
                ).move = number


class EIGHTCOUNT_PT_progress(_TakePanel):
    bl_label = "Progress"

    def draw(self, context: Any) -> None:
        progress, column = self.lesson.review.progress, self.layout.column(align=True)
        for name, results in zip(self.lesson.names, progress.moves if progress else []):
            totals = [result.total for result in results if result.total is not None]
            change = f" ({round(totals[-1] - totals[0]):+})" if len(totals) > 1 else ""
            column.progress(
                factor=totals[-1] / 100 if totals else 0,
                text=f"{name}: {round(totals[-1]) if totals else '-'}{change}",
                translate=False,
            )
        if context.scene.eightcount.whose == "OWN":
            self.layout.operator("eightcount.drill", icon="FILE_REFRESH")


CLASSES = (
    EIGHTCOUNT_UL_takes,
    EIGHTCOUNT_PT_review,
    EIGHTCOUNT_PT_moments,
    EIGHTCOUNT_PT_marks,
    EIGHTCOUNT_PT_progress,
)
