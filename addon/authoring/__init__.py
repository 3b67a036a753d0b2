"""The choreographer's side: a routine as a scene, with its moves as timeline markers."""

from typing import Any

import bpy

from .. import studio
from ..bone_map import active_armature

_handlers: list[tuple[Any, Any]] = []


def is_authoring(context: Any) -> bool:
    return not context.scene.get(studio.ROLE)


def teacher_of(context: Any) -> Any | None:
    """The armature whose animation is the routine."""
    chosen = context.scene.eightcount_draft.teacher
    return chosen if chosen and chosen.name in context.scene.objects else active_armature(context)


def markers_of(scene: Any) -> list[Any]:
    """Those that start a move, in order. One that switches cameras does not."""
    return sorted((marker for marker in scene.timeline_markers if not marker.camera), key=lambda marker: marker.frame)


def marker_at(scene: Any) -> Any | None:
    """Of the move that the playhead is in."""
    return next((marker for marker in reversed(markers_of(scene)) if marker.frame <= scene.frame_current), None)


def _draw(name: str) -> None:
    if bpy.context.scene.eightcount_draft.tempo and is_authoring(bpy.context):
        from . import overlay

        getattr(overlay, name)(bpy.context)


def attach() -> None:
    for space, name in ((bpy.types.SpaceView3D, "draw_count"), (bpy.types.SpaceDopeSheetEditor, "draw_ruler")):
        _handlers.append((space, space.draw_handler_add(_draw, (name,), "WINDOW", "POST_PIXEL")))


def detach() -> None:
    while _handlers:
        space, handler = _handlers.pop()
        space.draw_handler_remove(handler, "WINDOW")
