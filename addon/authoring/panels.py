"""The choreographer's sidebar, in the order of the work."""

from typing import Any, ClassVar

import bpy

from ...core import names
from ..bone_map import active_armature
from ..panel import Panel, big, paragraph
from . import is_authoring, marker_at, markers_of, teacher_of

_CLOSED = {"DEFAULT_CLOSED"}


class _Authoring(Panel):
    @classmethod
    def poll(cls, context: Any) -> bool:
        return is_authoring(context)


def _removable(layout: Any, words: str, icon: str, what: str) -> None:
    row = layout.row(align=True)
    row.label(text=words, icon=icon, translate=False)
    row.operator("eightcount.remove", text="", icon="X").what = what


class EIGHTCOUNT_PT_teacher(_Authoring):
    bl_label = "Dance"

    def draw(self, context: Any) -> None:
        layout, armature = self.form(), active_armature(context)
        layout.prop(context.scene.eightcount_draft, "teacher", placeholder=armature.name if armature else "None yet")
        column = layout.column(align=True)
        column.operator("eightcount.import_motion", icon="IMPORT")
        column.operator("eightcount.append_clip", icon="ADD")
        column.operator("eightcount.choose_avatar", icon="OUTLINER_OB_ARMATURE")
        column.operator("eightcount.copy_motion", icon="PASTEDOWN")
        column = layout.column(align=True)
        row = column.row(align=True)
        for edge in ("start", "end"):
            row.operator("eightcount.trim", text=f"{edge.title()} Here").edge = edge
        row = column.row(align=True)
        for name in ("mirror", "retime", "cut_move"):
            row.operator(f"eightcount.{name}")


class _BonePanel(Panel):
    bl_options: ClassVar = _CLOSED

    @classmethod
    def poll(cls, context: Any) -> bool:
        return active_armature(context) is not None

    def draw_joints(self, context: Any, joints: tuple[str, ...]) -> None:
        armature, column = active_armature(context), self.form().column(align=True)
        for joint in joints:
            column.prop_search(context.scene.eightcount_draft.bones, joint, armature.data, "bones")


class EIGHTCOUNT_PT_bones(_BonePanel):
    bl_label, bl_parent_id = "Bone Map", "EIGHTCOUNT_PT_teacher"

    def draw(self, context: Any) -> None:
        self.layout.operator("eightcount.find_bones", icon="VIEWZOOM")
        self.draw_joints(context, names.SEGMENTS)


class EIGHTCOUNT_PT_fingers(_BonePanel):
    bl_label, bl_parent_id = "Fingers", "EIGHTCOUNT_PT_bones"

    def draw(self, context: Any) -> None:
        self.draw_joints(context, names.FINGER_JOINTS)


class EIGHTCOUNT_PT_music(_Authoring):
    bl_label = "Music and Counts"
    bl_options: ClassVar = _CLOSED

    def draw(self, context: Any) -> None:
        layout, draft = self.form(), context.scene.eightcount_draft
        if draft.music_name:
            _removable(layout, draft.music_name, "SOUND", "music")
            layout.prop(draft, "music_frame")
        else:
            layout.operator("eightcount.add_music", icon="SOUND")
        layout.prop(draft, "bar")
        layout.operator("eightcount.find_counts", icon="VIEWZOOM")
        column = layout.column(align=True)
        for name in ("tempo", "first_beat", "pickup"):
            column.prop(draft, name)
        column = layout.column(align=True)
        row = column.row(align=True)
        row.operator("eightcount.scale_tempo", text="Half Tempo").factor = 0.5
        row.operator("eightcount.scale_tempo", text="Double Tempo").factor = 2
        column.operator("eightcount.count_one")
        column.operator("eightcount.change_tempo")
        for index, change in enumerate(draft.changes):
            row = layout.row(align=True)
            row.use_property_split = False
            row.prop(change, "time")
            row.prop(change, "tempo", text="")
            remove = row.operator("eightcount.remove", text="", icon="X")
            remove.what, remove.index = "change", index


class EIGHTCOUNT_UL_moves(bpy.types.UIList):
    def draw_item(self, context: Any, layout: Any, data: Any, item: Any, icon: int, owner: Any, field: str) -> None:
        layout.prop(item, "name", text="", emboss=False, icon="MARKER_HLT")

    def filter_items(self, context: Any, data: Any, field: str) -> tuple[list[int], list[int]]:
        markers = list(getattr(data, field))
        order = bpy.types.UI_UL_list.sort_items_helper(
            list(enumerate(marker.frame for marker in markers)), lambda pair: pair[1]
        )
        return [self.bitflag_filter_item * (not marker.camera) for marker in markers], order


class EIGHTCOUNT_PT_moves(_Authoring):
    bl_label = "Moves"
    bl_options: ClassVar = _CLOSED

    def draw(self, context: Any) -> None:
        layout, scene = self.form(), context.scene
        layout.operator("eightcount.propose_moves", icon="SHADERFX")
        row = layout.row()
        row.template_list("EIGHTCOUNT_UL_moves", "", scene, "timeline_markers", scene.eightcount_draft, "move", rows=4)
        column = row.column(align=True)
        for name, icon in (("split", "ADD"), ("merge", "REMOVE"), ("snap_moves", "SNAP_INCREMENT")):
            column.operator(f"eightcount.{name}", text="", icon=icon)
        if not (marker := marker_at(scene)):
            if not markers_of(scene):
                paragraph(layout, "Each timeline marker starts a move.", "INFO")
            return
        move = marker.eightcount
        layout.prop(marker, "name")
        for name in ("cue", "tolerance", "freestyle"):
            layout.prop(move, name)
        layout.label(text="Joints that matter")
        column = layout.column(align=True)
        column.use_property_split, column.active = False, not move.freestyle
        for joints in (names.JUDGED[:3], names.JUDGED[3:5]):
            row = column.row(align=True)
            for joint in joints:
                row.prop(move, joint, toggle=True)
        row = column.row(align=True)
        for side in names.SIDES:
            half = row.column(align=True)
            for joint in (joint for joint in names.SEGMENTS if joint.startswith(side) and joint in names.JUDGED):
                half.prop(move, joint, toggle=True, text=joint.replace("_", " ").capitalize())


class EIGHTCOUNT_PT_introduction(_Authoring):
    bl_label = "Introduction"
    bl_options: ClassVar = _CLOSED

    def draw(self, context: Any) -> None:
        layout, draft = self.layout, context.scene.eightcount_draft
        row = layout.row()
        row.template_list("UI_UL_list", "eightcount_pages", draft, "pages", draft, "page", rows=3)
        column = row.column(align=True)
        column.operator("eightcount.add_page", text="", icon="ADD")
        if 0 <= draft.page < len(draft.pages):
            column.operator("eightcount.remove", text="", icon="REMOVE").what = "page"
            page = draft.pages[draft.page]
            layout.prop(page, "text", text="", placeholder="What the learner reads")
            paragraph(layout, page.text.replace("\\n", " "))
            if page.picture:
                _removable(layout, "It has a picture", "IMAGE_DATA", "picture")
            else:
                layout.operator("eightcount.add_picture", icon="IMAGE_DATA")
        layout.separator()
        if draft.video:
            _removable(layout, "Demonstration video", "FILE_MOVIE", "video")
            layout.prop(draft, "video_start")
        else:
            layout.operator("eightcount.add_video", icon="FILE_MOVIE")


class EIGHTCOUNT_PT_routine(_Authoring):
    bl_label = "Routine"

    def draw(self, context: Any) -> None:
        layout, draft, teacher = self.form(), context.scene.eightcount_draft, teacher_of(context)
        layout.prop(draft, "name", placeholder="As the file is named")
        column = layout.column(align=True)
        column.prop(draft, "sides_matter")
        if teacher and not any("Colour" in getattr(child.data, "attributes", ()) for child in teacher.children):
            column.prop(draft, "with_avatar")
        big(layout).operator("eightcount.export_routine", icon="EXPORT")
        row = layout.row(align=True)
        row.operator("eightcount.try_routine", text="As a Lesson", icon="HIDE_OFF")
        row.operator("eightcount.edit_routine", text="Edit Another", icon="FILE_FOLDER")
        if draft.revision:
            layout.label(text=f"Last exported as revision {draft.revision}")


CLASSES = (
    EIGHTCOUNT_UL_moves,
    EIGHTCOUNT_PT_teacher,
    EIGHTCOUNT_PT_bones,
    EIGHTCOUNT_PT_fingers,
    EIGHTCOUNT_PT_music,
    EIGHTCOUNT_PT_moves,
    EIGHTCOUNT_PT_introduction,
    EIGHTCOUNT_PT_routine,
)
