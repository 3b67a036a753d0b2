"""The learner's choices, which a .blend keeps; and the list of takes, which it does not."""

from functools import lru_cache
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from . import studio

# Before 4.5 a path property takes relative paths without being told to.
_RELATIVE = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()
MODES = (
    ("LEARN", "Learn", "Read about the dance"),
    ("WATCH", "Watch", "See it danced, at any speed and from any side"),
    ("PRACTISE", "Practise", "Dance it, and be scored"),
    ("REVIEW", "Review", "Look at takes, and hand them in"),
)
_VIEWS = (
    ("FRONT", "Front", "Facing the teacher"),
    ("BACK", "Back", "From behind the teacher, whose left is then your left"),
    ("SIDE", "Side", "From the teacher's left"),
    ("MIRROR", "Mirror", "The teacher as your reflection: follow as in a mirror, and you dance the right side"),
)
_LAYOUTS = (
    ("BESIDE", "Side by Side", "The teacher beside the learner"),
    ("GHOST", "Ghost", "The teacher over the learner"),
)


# The cache keeps the strings alive, which Blender points to and does not copy.
@lru_cache(4)
def _passages(*names: str) -> list[tuple[str, str, str]]:
    return [(str(number), name, "") for number, name in enumerate(("Whole Routine", *names))]


def _choose_passage(_: Any, number: int) -> None:
    if studio.lesson:
        studio.lesson.passage = number


def _file(name: str, description: str, subtype: str = "FILE_PATH") -> Any:
    return StringProperty(name=name, description=description, subtype=subtype, options=_RELATIVE)


def _choice(name: str, items: tuple) -> Any:
    return EnumProperty(name=name, items=items, options=set())


class EightcountPractice(bpy.types.PropertyGroup):
    __annotations__ = {
        "routine": _file("Routine", "The teacher's motion or routine file; empty for the sample"),
        "learner": _file("Recording", "A take, a video or any motion, to play in the learner's place"),
        "music": _file("Music", "To play in place of the routine's own"),
        "mode": _choice("Mode", MODES),
        "view": _choice("View", _VIEWS),
        "layout": _choice("Layout", _LAYOUTS),
        "show": _choice(
            "Show", (("VIDEO", "Video", "The filmed demonstration"), ("AVATAR", "Avatar", "The teacher in 3D"))
        ),
        "whose": _choice(
            "Takes", (("OWN", "My Takes", "Those danced here"), ("CLASS", "A Class", "A folder of homework"))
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
        "volume": IntProperty(
            name="Volume",
            description="Of the music and the counts",
            default=100,
            min=0,
            max=100,
            subtype="PERCENTAGE",
            options=set(),
        ),
        "passage": EnumProperty(
            name="Passage",
            description="The whole routine, or one move",
            items=lambda self, context: _passages(*(studio.lesson.names if studio.lesson else ())),
            get=lambda _: studio.lesson.passage if studio.lesson else 0,
            set=_choose_passage,
            options=set(),
        ),
        "repeat": BoolProperty(name="Repeat", description="Start again at the end", options=set()),
        "mirrored": BoolProperty(
            name="Other Side", description="The learner dances the routine in mirror image", options=set()
        ),
        "free": BoolProperty(
            name="Free Practice", description="Start any move, and the teacher joins in", options=set()
        ),
        "folder": _file("Folder", "Where the class's takes are", "DIR_PATH"),
        "take": _file("Take", "The one under review"),
        "kept": PointerProperty(type=bpy.types.Image, description="The routine itself, for when its file is gone"),
        "home": PointerProperty(type=bpy.types.Scene, description="The scene to go back to from the studio"),
    }

    def copy_from(self, other: Any) -> None:
        for name in self.__annotations__.keys() - {"home", "passage", "kept", "take"}:
            setattr(self, name, getattr(other, name))


class EightcountTakeRow(bpy.types.PropertyGroup):
    """Its name is the take's path."""


def _row(manager: Any) -> int:
    return manager.eightcount_takes.find(bpy.context.scene.eightcount.take)


def _choose_row(manager: Any, index: int) -> None:
    if 0 <= index < len(manager.eightcount_takes):
        bpy.context.scene.eightcount.take = manager.eightcount_takes[index].name


CLASSES = (EightcountPractice, EightcountTakeRow)


def attach() -> None:
    bpy.types.Scene.eightcount = PointerProperty(type=EightcountPractice)
    bpy.types.WindowManager.eightcount_takes = CollectionProperty(type=EightcountTakeRow)
    bpy.types.WindowManager.eightcount_take = IntProperty(
        name="Take", description="Review this take", get=_row, set=_choose_row
    )


def detach() -> None:
    del bpy.types.Scene.eightcount, bpy.types.WindowManager.eightcount_takes, bpy.types.WindowManager.eightcount_take
