"""What a .blend keeps of a routine in the making: on the scene, on its markers, and on an armature."""

import json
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

from ...core import names
from .. import compat
from ..bone_map import active_armature, save_bones, saved_bones
from . import marker_at

MUSIC = "Eightcount music"
_EMPHASIS = 3.0
_HIDDEN = {"HIDDEN"}


def _label(joint: str) -> str:
    return joint.replace("_", " ").capitalize()


def _bone_field(joint: str) -> Any:
    def read(_: Any) -> str:
        return saved_bones(active_armature(bpy.context)).get(joint, "")

    def write(_: Any, name: str) -> None:
        if armature := active_armature(bpy.context):
            save_bones(armature, saved_bones(armature) | {joint: name})

    return StringProperty(name=_label(joint), description="The bone that starts at this joint", get=read, set=write)


class EightcountBoneMap(bpy.types.PropertyGroup):
    """The active armature's bone map, as fields to edit. It stores nothing itself."""

    __annotations__ = {joint: _bone_field(joint) for joint in names.SEGMENTS + names.FINGER_JOINTS}


def _weights(move: Any) -> dict[str, float]:
    """For each joint. A routine that was written in Python may name whole limbs, and give any weight."""
    from ...core.scoring.joints import GROUPS

    weights = dict.fromkeys(names.JUDGED, 1.0)
    for group, factor in json.loads(move.emphasis).items():
        weights |= {joint: weights[joint] * factor for joint in GROUPS.get(group, ())}
    return weights


def _matters_field(joint: str) -> Any:
    def write(move: Any, matters: bool) -> None:
        weights = _weights(move) | {joint: _EMPHASIS if matters else 1.0}
        move.emphasis = json.dumps({name: weight for name, weight in weights.items() if weight != 1})

    about = f"Count the {_label(joint).lower()} three times over in this move"
    return BoolProperty(
        name=joint.split("_")[-1].title(),
        description=about,
        get=lambda move: _weights(move)[joint] > 1,
        set=write,
        options=set(),
    )


class EightcountMove(bpy.types.PropertyGroup):
    __annotations__ = {
        "cue": StringProperty(
            name="Cue", description="What the learner reads while dancing it; a few words", maxlen=200
        ),
        "tolerance": FloatProperty(
            name="Tolerance",
            description="Times the usual leeway in angle and in time: 1.5 is gentle, 0.7 strict",
            default=1,
            min=0.2,
            max=5,
            soft_min=0.5,
            soft_max=2,
            step=10,
            precision=1,
            options=set(),
        ),
        "freestyle": BoolProperty(
            name="Freestyle", description="The learner may do as they like; nothing is scored", options=set()
        ),
        "emphasis": StringProperty(default="{}", options=_HIDDEN),
        "offset": FloatProperty(
            description="Frames by which the move starts after its marker's whole frame", options=_HIDDEN
        ),
        "length": FloatProperty(
            description="Frames, for a move that ends before the next; otherwise 0", options=_HIDDEN
        ),
        **{joint: _matters_field(joint) for joint in names.JUDGED},
    }


class EightcountTempoChange(bpy.types.PropertyGroup):
    __annotations__ = {
        "time": FloatProperty(
            name="From",
            description="Seconds into the music",
            unit="TIME_ABSOLUTE",
            min=-14000,
            max=14000,
            options=set(),
        ),
        "tempo": FloatProperty(
            name="Tempo", description="Counts a minute from then on", default=120, min=1, max=1000, options=set()
        ),
    }


class EightcountPage(bpy.types.PropertyGroup):
    """Its name is its heading."""

    __annotations__ = {
        "text": StringProperty(name="Text", description="What the learner reads. Paste it in; \\n starts a new line"),
        "picture": PointerProperty(type=bpy.types.Image),
    }


def _music_strip(draft: Any) -> Any | None:
    scene = draft.id_data
    return compat.strips(scene).get(MUSIC) if scene.sequence_editor else None


def _music_frame(draft: Any) -> int:
    strip = _music_strip(draft)
    return round(getattr(strip, compat.STRIP_START)) if strip else draft.zero


def _move_music(draft: Any, frame: int) -> None:
    draft.zero = frame
    if strip := _music_strip(draft):
        setattr(strip, compat.STRIP_START, frame)


def _move_index(draft: Any) -> int:
    markers, marker = list(draft.id_data.timeline_markers), marker_at(draft.id_data)
    return markers.index(marker) if marker else -1


def _go_to_move(draft: Any, index: int) -> None:
    if 0 <= index < len(draft.id_data.timeline_markers):
        draft.id_data.frame_current = draft.id_data.timeline_markers[index].frame


class EightcountDraft(bpy.types.PropertyGroup):
    """Its name is the routine's."""

    __annotations__ = {
        "teacher": PointerProperty(
            type=bpy.types.Object,
            name="Teacher",
            description="The armature whose animation the learner is scored against",
            poll=lambda _, found: found.type == "ARMATURE",
        ),
        "sides_matter": BoolProperty(
            name="Sides Matter", description="Dancing it in mirror image is a mistake", options=set()
        ),
        "with_avatar": BoolProperty(
            name="Include the Avatar",
            description="Untick to have learners see our mannequin",
            default=True,
            options=set(),
        ),
        "music_name": StringProperty(options=_HIDDEN),
        "zero": IntProperty(default=1, options=_HIDDEN),
        "music_frame": IntProperty(
            name="Music Starts",
            description="The frame at which the music, and with it the counts, begin",
            get=_music_frame,
            set=_move_music,
            options=set(),
        ),
        "tempo": FloatProperty(
            name="Tempo",
            description="Counts a minute; 0 for a routine without counts",
            min=0,
            max=1000,
            step=100,
            options=set(),
        ),
        "first_beat": FloatProperty(
            name="First Beat",
            description="Seconds into the music",
            unit="TIME_ABSOLUTE",
            min=-3600,
            max=3600,
            step=1,
            precision=3,
            options=set(),
        ),
        "pickup": IntProperty(
            name="Pickup", description="Counts from the first beat to the first count 1", min=0, max=64, options=set()
        ),
        "bar": EnumProperty(
            name="Counted In",
            default="8",
            options=set(),
            items=[
                (str(n), word, f"Count 1 to {n}", n)
                for n, word in ((8, "Eights"), (6, "Sixes"), (4, "Fours"), (3, "Threes"))
            ]
            + [(str(n), f"{n}s", f"Count 1 to {n}", n) for n in (2, 5, 7, *range(9, 17))],
        ),
        "changes": CollectionProperty(type=EightcountTempoChange),
        "move": IntProperty(
            name="Move", description="Go to this move", get=_move_index, set=_go_to_move, options=set()
        ),
        "pages": CollectionProperty(type=EightcountPage),
        "page": IntProperty(name="Page", description="Of the introduction", options=set()),
        "video": PointerProperty(type=bpy.types.Image),
        "video_start": FloatProperty(
            name="Dance Starts",
            description="Seconds into the video",
            unit="TIME_ABSOLUTE",
            min=0,
            max=3600,
            options=set(),
        ),
        "bones": PointerProperty(type=EightcountBoneMap),
        "path": StringProperty(description="Where it was last exported to, or opened from", options=_HIDDEN),
        "identity": StringProperty(options=_HIDDEN),
        "revision": IntProperty(options=_HIDDEN),
        "digest": StringProperty(description="Of that revision", options=_HIDDEN),
        "opened": PointerProperty(type=bpy.types.Image, description="The motion that a reopened routine came with"),
        "keyed": PointerProperty(type=bpy.types.Image, description="That motion as the armature then danced it"),
    }


CLASSES = (EightcountBoneMap, EightcountMove, EightcountTempoChange, EightcountPage, EightcountDraft)


def attach() -> None:
    bpy.types.Object.eightcount_bones = StringProperty(name="Bone Map", override={"LIBRARY_OVERRIDABLE"})
    bpy.types.Scene.eightcount_draft = PointerProperty(type=EightcountDraft)
    bpy.types.TimelineMarker.eightcount = PointerProperty(type=EightcountMove)


def detach() -> None:
    del bpy.types.Object.eightcount_bones, bpy.types.Scene.eightcount_draft, bpy.types.TimelineMarker.eightcount
