"""The operators that retarget. Each reads its properties, calls one function, and reports what it was told."""

from pathlib import Path
from typing import Any, ClassVar

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, StringProperty
from bpy_extras.io_utils import ImportHelper

from ..core import formats
from ..core.conventions import AXES, UNITS, Options, normalise, parse_names
from ..core.errors import EightcountError
from ..core.rigs.mapping import MAPPABLE
from ..core.routine import Routine
from . import files
from .armature import active_armature, chosen_bones, save_bones, target_of
from .retargeting import retarget
from .sampling import frame_rate, is_animated, sample_armature

_AUTO = ("AUTO", "Automatic", "Worked out from the body in the file")
_UNIT_NAMES = {"m": "Metres", "dm": "Decimetres", "cm": "Centimetres", "mm": "Millimetres", "in": "Inches",
               "ft": "Feet", "cmu": "CMU units"}  # fmt: skip
_HOLD_FEET = BoolProperty(name="Hold Feet", description="Keep planted feet still and on the floor", default=True)


class Operator(bpy.types.Operator):
    bl_options: ClassVar = {"REGISTER", "UNDO"}

    def run(self, context: Any) -> str:
        """Do the work, and say what was done."""
        raise NotImplementedError

    def execute(self, context: Any) -> set[str]:
        try:
            if done := self.run(context):
                self.report({"INFO"}, done)
        except EightcountError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}

    @classmethod
    def needs(cls, condition: Any, reason: str) -> bool:
        if not condition:
            cls.poll_message_set(reason)
        return bool(condition)


class EIGHTCOUNT_OT_import_motion(Operator, ImportHelper):
    """Put motion capture onto the active armature, or onto a new teacher avatar if there is none"""

    bl_idname = "eightcount.import_motion"
    bl_label = "Import Motion"
    __annotations__ = {
        "filter_glob": StringProperty(
            default=";".join(f"*{suffix}" for suffix in formats.SUFFIXES), options={"HIDDEN"}
        ),
        "hold_feet": _HOLD_FEET,
        "unit": EnumProperty(name="Units", items=[_AUTO, *((key, name, "") for key, name in _UNIT_NAMES.items())]),
        "up": EnumProperty(name="Up", items=[_AUTO, *((axis, axis.upper(), "") for axis in AXES)]),
        "rate": FloatProperty(name="Frame Rate", description="Of the file; 0 takes the file's word for it", min=0),
        "set_floor": BoolProperty(name="Set Floor", description="Give the floor's height instead of having it found"),
        "floor": FloatProperty(name="Floor", description="Its height in the file, in metres"),
        "set_turn": BoolProperty(
            name="Set Turn", description="Give the turn instead of having the dance face the front"
        ),
        "turn": FloatProperty(name="Turn", description="Degrees anticlockwise, seen from above"),
        "skip": IntProperty(
            name="Skip Frames", description="From the start; -1 drops only an added rest pose", default=-1, min=-1
        ),
        "subject": StringProperty(name="Subject", description="Whom to read, where the file has several people"),
        "names": StringProperty(
            name="Names", description="For markers or joints that are not recognised: OURS=THEIRS, OURS=THEIRS"
        ),
    }

    @classmethod
    def poll(cls, context: Any) -> bool:
        return cls.needs(context.mode in ("OBJECT", "POSE"), "Switch to Object or Pose Mode")

    def draw(self, context: Any) -> None:
        layout, armature = self.layout, active_armature(context)
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.label(text=f"Onto {armature.name if armature else 'a new teacher'}", icon="ARMATURE_DATA")
        for name in ("hold_feet", "unit", "up", "rate", "skip"):
            layout.prop(self, name)
        for name in ("floor", "turn"):
            row = layout.row(heading=name.title(), align=True)
            row.prop(self, f"set_{name}", text="")
            value = row.row()
            value.active = getattr(self, f"set_{name}")
            value.prop(self, name, text="")
        layout.prop(self, "subject")
        layout.prop(self, "names")

    def run(self, context: Any) -> str:
        options = Options(
            unit=UNITS.get(self.unit),
            up=self.up if self.up in AXES else None,
            floor=self.floor if self.set_floor else None,
            turn=self.turn if self.set_turn else None,
            rate=self.rate or None,
            skip=None if self.skip < 0 else self.skip,
            subject=self.subject or None,
            names=parse_names([self.names]),
        )
        routine = files.read_routine(Path(bpy.path.abspath(self.filepath)), options)
        armature = retarget(context, routine, active_armature(context), self.hold_feet)
        return "; ".join([f"{routine.name} is on {armature.name}", *routine.motion.notes])


class EIGHTCOUNT_OT_copy_motion(Operator):
    """Put the animation of the other selected armature onto the active one"""

    bl_idname = "eightcount.copy_motion"
    bl_label = "Copy Motion from Selected"
    __annotations__ = {"hold_feet": _HOLD_FEET}

    @staticmethod
    def sources(context: Any) -> list[Any]:
        others = [found for found in context.selected_objects if found != active_armature(context)]
        return [found for found in others if found.type == "ARMATURE" and is_animated(found)]

    @classmethod
    def poll(cls, context: Any) -> bool:
        ready = active_armature(context) and len(cls.sources(context)) == 1
        return cls.needs(ready, "Select one animated armature, then the armature to put its motion on")

    def run(self, context: Any) -> str:
        (source,) = self.sources(context)
        motion = normalise(sample_armature(source, frame_rate(context.scene)), Options(up="+z", skip=0))
        armature = retarget(context, Routine(source.name, motion), active_armature(context), self.hold_feet)
        return "; ".join([f"{source.name}'s motion is on {armature.name}", *motion.notes])


class EIGHTCOUNT_OT_find_bones(Operator):
    """Forget this armature's bone map, and work it out again from the bones' names and shape"""

    bl_idname = "eightcount.find_bones"
    bl_label = "Find Bones"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return cls.needs(
            (armature := active_armature(context)) and not armature.library, "Select an armature that can be edited"
        )

    def run(self, context: Any) -> str:
        armature = active_armature(context)
        target = target_of(armature, chosen_bones(armature, afresh=True))
        save_bones(armature, target.names)
        return f"Found bones for {len(target.bones)} of {len(MAPPABLE)} joints"


CLASSES = (EIGHTCOUNT_OT_import_motion, EIGHTCOUNT_OT_copy_motion, EIGHTCOUNT_OT_find_bones)
