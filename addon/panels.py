"""The sidebar's Eightcount tab."""

import textwrap
from typing import Any, ClassVar

import bpy

from ..core import skeleton as sk
from ..core.rigs.rig import FINGER_JOINTS
from . import live
from .armature import active_armature


def import_menu(menu: Any, context: Any) -> None:
    menu.layout.operator("eightcount.import_motion", text="Motion Capture (Eightcount)")


class _Panel(bpy.types.Panel):
    bl_space_type, bl_region_type, bl_category = "VIEW_3D", "UI", "Eightcount"


class EIGHTCOUNT_PT_practice(_Panel):
    bl_label = "Practice"

    def draw(self, context: Any) -> None:
        layout, chosen = self.layout, context.scene.eightcount
        layout.operator("eightcount.try_sample", icon="PLAY")
        column = layout.column()
        for name in ("routine", "learner", "mirrored"):
            column.prop(chosen, name)
        row = layout.row(align=True)
        row.operator("eightcount.practise", icon="PLAY")
        row.operator("eightcount.stop", icon="X")
        if live.session is not None:
            for line in textwrap.wrap(live.session.status, 36):
                layout.label(text=line)


class EIGHTCOUNT_PT_teacher(_Panel):
    bl_label = "Teacher"

    def draw(self, context: Any) -> None:
        armature = active_armature(context)
        self.layout.label(text=f"Onto {armature.name if armature else 'a new teacher'}", icon="ARMATURE_DATA")
        self.layout.operator("eightcount.import_motion", icon="IMPORT")
        self.layout.operator("eightcount.copy_motion", icon="PASTEDOWN")


class _BonePanel(_Panel):
    bl_options: ClassVar = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return active_armature(context) is not None

    def draw_joints(self, context: Any, joints: tuple[str, ...]) -> None:
        armature, column = active_armature(context), self.layout.column(align=True)
        column.use_property_split, column.use_property_decorate = True, False
        for joint in joints:
            column.prop_search(context.scene.eightcount.bones, joint, armature.data, "bones")


class EIGHTCOUNT_PT_bones(_BonePanel):
    bl_label, bl_parent_id = "Bone Map", "EIGHTCOUNT_PT_teacher"

    def draw(self, context: Any) -> None:
        self.layout.operator("eightcount.find_bones", icon="VIEWZOOM")
        self.draw_joints(context, sk.SEGMENTS)


class EIGHTCOUNT_PT_fingers(_BonePanel):
    bl_label, bl_parent_id = "Fingers", "EIGHTCOUNT_PT_bones"

    def draw(self, context: Any) -> None:
        self.draw_joints(context, FINGER_JOINTS)


CLASSES = (EIGHTCOUNT_PT_practice, EIGHTCOUNT_PT_teacher, EIGHTCOUNT_PT_bones, EIGHTCOUNT_PT_fingers)
