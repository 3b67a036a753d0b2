"""What the add-on keeps in a .blend: an armature's bone map, and a scene's practice files."""

import bpy
from bpy.props import BoolProperty, PointerProperty, StringProperty

from ..core.rigs.mapping import MAPPABLE

# Before 4.5 a path property takes relative paths without being told to.
_RELATIVE = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()


def label(joint: str) -> str:
    return joint.replace("_", " ").capitalize()


class EightcountBoneMap(bpy.types.PropertyGroup):
    __annotations__ = {
        joint: StringProperty(
            name=label(joint), description="The bone that starts at this joint", override={"LIBRARY_OVERRIDABLE"}
        )
        for joint in MAPPABLE
    }


class EightcountPractice(bpy.types.PropertyGroup):
    __annotations__ = {
        "routine": StringProperty(
            name="Routine", description="The teacher's motion or routine file", subtype="FILE_PATH", options=_RELATIVE
        ),
        "learner": StringProperty(
            name="Learner", description="A recording to play as the learner", subtype="FILE_PATH", options=_RELATIVE
        ),
        "mirrored": BoolProperty(name="Mirror Image", description="The learner follows the teacher as in a mirror"),
    }


CLASSES = (EightcountBoneMap, EightcountPractice)


def attach() -> None:
    bpy.types.Object.eightcount_bones = PointerProperty(type=EightcountBoneMap, override={"LIBRARY_OVERRIDABLE"})
    bpy.types.Scene.eightcount = PointerProperty(type=EightcountPractice)


def detach() -> None:
    del bpy.types.Object.eightcount_bones
    del bpy.types.Scene.eightcount
