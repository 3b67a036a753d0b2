"""The operators that retarget. Each reads its properties, calls one function, and reports what it was told."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, StringProperty

from ...core import names
from ...core.steps import Steps
from ..bone_map import active_armature, save_bones
from ..operator import Job, Operator, file_fields, path_of
from .clip_operators import Authoring, OnTeacher

_AUTO = ("AUTO", "Automatic", "Worked out from the body in the file")
_UNITS = {"m": "Metres", "dm": "Decimetres", "cm": "Centimetres", "mm": "Millimetres", "in": "Inches", "ft": "Feet",
          "cmu": "CMU units"}  # fmt: skip
_HOLD_FEET = BoolProperty(name="Hold Feet", description="Keep planted feet still and on the floor", default=True)


class EIGHTCOUNT_OT_import_motion(Authoring, Job):
    """Put motion capture onto the active armature, or onto a new teacher avatar if there is none"""

    bl_idname = "eightcount.import_motion"
    bl_label = "Import Motion"
    __annotations__ = file_fields(*names.SUFFIXES) | {
        "hold_feet": _HOLD_FEET,
        "unit": EnumProperty(name="Units", items=[_AUTO, *((key, _UNITS[key], "") for key in names.UNITS)]),
        "up": EnumProperty(name="Up", items=[_AUTO, *((axis, axis.upper(), "") for axis in names.AXES)]),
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
        "lens": FloatProperty(
            name="Lens",
            description="Degrees that a video takes in along its longer side; 0 for a usual phone's",
            min=0,
            max=140,
        ),
        "selfie": BoolProperty(name="Selfie", description="The video shows a mirror image"),
        "subject": StringProperty(name="Subject", description="Whom to read, where the file has several people"),
        "names": StringProperty(
            name="Names", description="For markers or joints that are not recognised: OURS=THEIRS, OURS=THEIRS"
        ),
    }

    def invoke(self, context: Any, event: Any) -> set[str]:
        return self.browse(context)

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
        for name in ("subject", "names", *("lens", "selfie") * self.filepath.lower().endswith(names.VIDEO_SUFFIXES)):
            layout.prop(self, name)

    def steps(self, context: Any) -> Steps[str]:
        from ... import vision
        from ...core.conventions import Options, parse_names
        from .. import files
        from ..retargeting import retarget

        options = Options(
            unit=names.UNITS.get(self.unit),
            up=self.up if self.up in names.AXES else None,
            floor=self.floor if self.set_floor else None,
            turn=self.turn if self.set_turn else None,
            rate=self.rate or None,
            skip=None if self.skip < 0 else self.skip,
            subject=self.subject or None,
            names=parse_names([self.names]),
            lens=self.lens or None,
            selfie=self.selfie or None,
        )
        routine = yield from files.reading(path_of(self.filepath), options)
        yield 0.5
        armature = retarget(context, routine, chosen := active_armature(context), self.hold_feet)
        context.scene.eightcount_draft.teacher = armature
        if self.options.is_invoke and not bpy.app.background:
            from . import screen

            screen.fit_timeline()
            if chosen is None:
                screen.face(armature)
        for warning in vision.warnings(routine):
            self.report({"WARNING"}, warning)
        return "; ".join([f"{routine.name} is on {armature.name}", *routine.motion.notes])


class EIGHTCOUNT_OT_copy_motion(Authoring, Job):
    """Put the animation of the other selected armature onto the active one"""

    bl_idname = "eightcount.copy_motion"
    bl_label = "Copy Motion from Selected"
    __annotations__ = {"hold_feet": _HOLD_FEET}

    @staticmethod
    def sources(context: Any) -> list[Any]:
        others = [found for found in context.selected_objects if found != active_armature(context)]
        return [found for found in others if found.type == "ARMATURE" and found.animation_data]

    @classmethod
    def poll(cls, context: Any) -> bool:
        ready = active_armature(context) and len(cls.sources(context)) == 1
        return super().poll(context) and cls.needs(
            ready, "Select one animated armature, then the armature to put its motion on"
        )

    def steps(self, context: Any) -> Steps[str]:
        from ...core.conventions import Options, normalise
        from ...core.routine import Routine
        from ..retargeting import retarget
        from ..sampling import frame_rate, key_frames, sampling

        (source,), rate = self.sources(context), frame_rate(context.scene)
        motion = normalise((yield from sampling(source, key_frames(source, rate), rate)), Options(up="+z", skip=0))
        armature = retarget(context, Routine(source.name, motion), active_armature(context), self.hold_feet)
        context.scene.eightcount_draft.teacher = armature
        return "; ".join([f"{source.name}'s motion is on {armature.name}", *motion.notes])


class EIGHTCOUNT_OT_choose_avatar(OnTeacher, Job):
    """Bring in a character, and have it dance the routine in the teacher's place"""

    bl_idname, bl_label = "eightcount.choose_avatar", "Choose an Avatar"
    __annotations__ = file_fields(*names.BLENDER_SUFFIXES) | {"hold_feet": _HOLD_FEET}

    def invoke(self, context: Any, event: Any) -> set[str]:
        return self.browse(context)

    def steps(self, context: Any) -> Steps[str]:
        from . import clips

        armature = yield from clips.recasting(context, path_of(self.filepath), self.hold_feet)
        return f"{armature.name} is the teacher"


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
        from ..armature import chosen_bones, target_of

        armature = active_armature(context)
        target = target_of(armature, chosen_bones(armature, afresh=True))
        save_bones(armature, target.names)
        return f"Found bones for {len(target.bones)} of {len(names.SEGMENTS + names.FINGER_JOINTS)} joints"


CLASSES = (
    EIGHTCOUNT_OT_import_motion,
    EIGHTCOUNT_OT_copy_motion,
    EIGHTCOUNT_OT_choose_avatar,
    EIGHTCOUNT_OT_find_bones,
)
