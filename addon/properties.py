"""What the add-on keeps in a .blend: an armature's bone map, and a scene's practice files."""

from functools import lru_cache
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, PointerProperty, StringProperty

from ..core.rigs.mapping import MAPPABLE
from ..core.routine import Routine
from . import live
from .armature import active_armature, save_bones, saved_bones

# Before 4.5 a path property takes relative paths without being told to.
_RELATIVE = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()


def _bone_field(joint: str) -> Any:
    def read(_: Any) -> str:
        return saved_bones(active_armature(bpy.context)).get(joint, "")

    def write(_: Any, name: str) -> None:
        if armature := active_armature(bpy.context):
            save_bones(armature, saved_bones(armature) | {joint: name})

    label = joint.replace("_", " ").capitalize()
    return StringProperty(name=label, description="The bone that starts at this joint", get=read, set=write)


class EightcountBoneMap(bpy.types.PropertyGroup):
    """The active armature's bone map, as fields to edit. It stores nothing itself."""

    __annotations__ = {joint: _bone_field(joint) for joint in MAPPABLE}


# The cache keeps the strings alive, which Blender points to and does not copy.
@lru_cache(4)
def _passages(routine: Routine | None) -> list[tuple[str, str, str]]:
    names = ["Whole Routine", *(move.name for move in (routine.passages() if routine else ()))]
    return [(str(number), name, "") for number, name in enumerate(names)]


def _choose_passage(_: Any, number: int) -> None:
    if live.session:
        live.session.passage = number


class EightcountPractice(bpy.types.PropertyGroup):
    __annotations__ = {
        "routine": StringProperty(
            name="Routine",
            description="The teacher's motion or routine file; empty for the sample",
            subtype="FILE_PATH",
            options=_RELATIVE,
        ),
        "learner": StringProperty(
            name="Recording", description="To play in the learner's place", subtype="FILE_PATH", options=_RELATIVE
        ),
        "music": StringProperty(
            name="Music", description="To play in place of the routine's own", subtype="FILE_PATH", options=_RELATIVE
        ),
        "speed": FloatProperty(
            name="Speed",
            description="Of the teacher and the music",
            default=1,
            min=0.25,
            max=1.5,
            step=5,
            options=set(),
        ),
        "passage": EnumProperty(
            name="Passage",
            description="What to dance",
            items=lambda self, context: _passages(live.session and live.session.routine),
            get=lambda _: live.session.passage if live.session else 0,
            set=_choose_passage,
            options=set(),
        ),
        "repeat": BoolProperty(name="Repeat", description="Count in again at the end"),
        "mirrored": BoolProperty(name="Mirror Image", description="The learner follows the teacher as in a mirror"),
        "bones": PointerProperty(type=EightcountBoneMap),
        "home": PointerProperty(type=bpy.types.Scene, description="The scene to go back to from the studio"),
    }

    def copy_from(self, other: Any) -> None:
        for name in self.__annotations__.keys() - {"bones", "home", "passage"}:
            setattr(self, name, getattr(other, name))


CLASSES = (EightcountBoneMap, EightcountPractice)


def attach() -> None:
    bpy.types.Object.eightcount_bones = StringProperty(name="Bone Map", override={"LIBRARY_OVERRIDABLE"})
    bpy.types.Scene.eightcount = PointerProperty(type=EightcountPractice)


def detach() -> None:
    del bpy.types.Object.eightcount_bones
    del bpy.types.Scene.eightcount
