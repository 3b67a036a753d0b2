"""The sidebar's Eightcount tab."""

import textwrap
from pathlib import PurePath
from typing import Any, ClassVar

import bpy

from ..core import skeleton as sk
from ..core.rigs.rig import FINGER_JOINTS
from . import live
from .armature import active_armature
from .preferences import preferences

_SOURCE_FIELDS = {"replay": ("learner",), "vmc": ("vmc_network",), "bridge": ("host", "port", "key")}


def import_menu(menu: Any, context: Any) -> None:
    menu.layout.operator("eightcount.import_motion", text="Motion Capture (Eightcount)")


class _Panel(bpy.types.Panel):
    bl_space_type, bl_region_type, bl_category = "VIEW_3D", "UI", "Eightcount"


class EIGHTCOUNT_PT_practice(_Panel):
    bl_label = "Practice"

    def draw(self, context: Any) -> None:
        layout, chosen, machine, session = self.layout, context.scene.eightcount, preferences(), live.session
        layout.use_property_split, layout.use_property_decorate = True, False
        setup = layout.column()
        setup.enabled = session is None or bool(session.ending)
        setup.operator("eightcount.try_sample", icon="PLAY")
        setup.prop(chosen, "routine", placeholder="The sample")
        setup.prop(chosen, "music", placeholder="The routine's")
        setup.prop(machine, "source")
        for name in _SOURCE_FIELDS.get(machine.source, ()):
            setup.prop(chosen if name == "learner" else machine, name)
        column = layout.column()
        for name in ("passage",) * (not setup.enabled) + ("speed", "repeat", "mirrored"):
            column.prop(chosen, name)
        row = layout.row(align=True)
        row.scale_y = 1.4
        if setup.enabled:
            row.operator("eightcount.practise", icon="PLAY")
        else:
            playing = session and session.status.state == "playing"
            row.operator("eightcount.dance", text="Pause" if playing else "Dance", icon="PAUSE" if playing else "PLAY")
        row.operator("eightcount.stop", icon="X")
        if session is not None:
            self.draw_status(context, session)

    def draw_status(self, context: Any, session: Any) -> None:
        status, column = session.status, self.layout.column(align=True)
        delay = f", {1000 * status.delay:.0f} ms delay" * status.live
        lines = {
            "ERROR": session.fault or session.notice,
            "OUTLINER_OB_CAMERA": f"From {status.source}: {status.rate:.0f} Hz{delay}" * session.link.connected,
            "INFO": status.warning,
            "FILE_TICK": status.take and f"Saved as {PurePath(status.take).name}",
        }
        width = max(int(context.region.width / context.preferences.system.ui_scale / 7.5) - 7, 10)
        for icon, words in lines.items():
            for n, line in enumerate(textwrap.wrap(words, width)):
                column.label(text=line, icon="BLANK1" if n else icon, translate=False)


class EIGHTCOUNT_PT_calibration(_Panel):
    bl_label, bl_parent_id = "Calibration", "EIGHTCOUNT_PT_practice"
    bl_options: ClassVar = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return preferences().source != "replay"

    def draw(self, context: Any) -> None:
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        self.layout.operator("eightcount.calibrate", icon="TIME")
        for name in ("delay", "sound_delay"):
            self.layout.prop(preferences(), name)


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


CLASSES = (
    EIGHTCOUNT_PT_practice,
    EIGHTCOUNT_PT_calibration,
    EIGHTCOUNT_PT_teacher,
    EIGHTCOUNT_PT_bones,
    EIGHTCOUNT_PT_fingers,
)
