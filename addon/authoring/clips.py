"""Editing the teacher's dance. It is read as it stands, hand edits and all, and keyed again as a new action."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...core import editing
from ...core.errors import EightcountError
from ...core.motion import MAX_SECONDS, Motion
from ...core.routine import Move, Routine
from ...core.steps import Steps
from .. import costume, files
from ..retargeting import retarget
from . import draft, marker_at, markers_of, screen, teacher_of


def span_of(scene: Any, duration: float, whole: bool) -> tuple[float, float]:
    """The routine, or the move that the playhead is in."""
    if whole or (marker := marker_at(scene)) is None:
        return 0.0, duration
    later = [draft.start_of(scene, other) for other in markers_of(scene) if other.frame > marker.frame]
    start, end = max(draft.start_of(scene, marker), 0.0), min([*later, duration])
    if end - start < 0.05:
        raise EightcountError(f"{marker.name} lies outside the scene's frame range")
    return start, end


def mirroring(context: Any, whole: bool, blend: float) -> Steps[None]:
    motion = yield from draft.dancing(context.scene, teacher_of(context))
    _key(context, editing.mirror(motion, *span_of(context.scene, motion.duration, whole), blend))


def retiming(context: Any, whole: bool, speed: float, counts: int) -> Steps[float]:
    """To last so many `counts`, or if that is 0 to this speed. Returns the speed."""
    scene = context.scene
    motion = yield from draft.dancing(scene, teacher_of(context))
    start, end = span_of(scene, motion.duration, whole)
    if counts and scene.eightcount_draft.tempo:
        grid = draft.counts_of(scene)
        speed = (end - start) / float(grid.time_of(grid.beat_at(start) + counts) - start)
    before, after = editing.retiming(motion.duration, start, end, speed)
    if after[-1] > MAX_SECONDS:
        raise EightcountError(f"That would be longer than the limit of {MAX_SECONDS // 3600} hours")
    _key(context, editing.retime(motion, start, end, speed))
    _shift_moves(scene, lambda time: time + float(np.interp(time, before, after - before)))
    return speed


def cutting(context: Any, blend: float) -> Steps[None]:
    scene = context.scene
    motion = yield from draft.dancing(scene, teacher_of(context))
    start, end = span_of(scene, motion.duration, False)
    if end - start > motion.duration - 0.1:
        raise EightcountError("That would leave nothing of the routine")
    _key(context, editing.cut(motion, start, end, blend))
    scene.timeline_markers.remove(marker_at(scene))
    _shift_moves(scene, lambda time: time - (end - start) * (time > start))


def appending(
    context: Any, clip: Routine, span: tuple[float, float], speed: float, mirrored: bool, blend: float, turn: bool
) -> Steps[None]:
    scene = context.scene
    if min(span[1], clip.motion.duration) - span[0] < 0.1:
        raise EightcountError(f"{clip.name} is {clip.motion.duration:.1f} s long, so nothing of it lies in that range")
    motion = yield from draft.dancing(scene, teacher_of(context))
    added = editing.trim(clip.motion, *span, speed)
    _key(context, editing.join(motion, added.mirrored() if mirrored else added, blend, turn), hold_feet=True)
    for marker in markers_of(scene):
        if draft.start_of(scene, marker) > motion.duration - 0.05:
            scene.timeline_markers.remove(marker)
    if not markers_of(scene):
        draft.add_moves(scene, (Move("Opening", 0, motion.duration),), motion.duration)
    own = clip.excerpt(*span).moves if clip.moves else (Move(clip.name, 0, added.duration * speed),)
    moves = tuple(replace(move, start=move.start / speed, end=move.end / speed) for move in own)
    draft.add_moves(scene, moves, moves[-1].end if moves else 0, motion.duration)


def recasting(context: Any, path: Path, hold_feet: bool) -> Steps[Any]:
    """Hand the dance over to the character in this file. The last teacher is hidden, not deleted."""
    old: Any = teacher_of(context)
    motion = yield from draft.dancing(context.scene, old)
    with files.borrowed(keep=True):
        new = files.bring_avatar(path)
        retarget(context, Routine(context.scene.eightcount_draft.name or "Routine", motion), new, hold_feet)
    new.data.display_type, new.show_in_front = "STICK", False
    if context.mode == "POSE":
        bpy.ops.object.mode_set(mode="OBJECT")
    for part in (old, *costume.meshes_of(old)):
        if part.name in context.view_layer.objects:
            part.hide_set(True)
    context.scene.eightcount_draft.teacher = context.view_layer.objects.active = new
    return new


def _key(context: Any, motion: Motion, hold_feet: bool = False) -> None:
    armature, own = teacher_of(context), context.scene.eightcount_draft
    own.teacher = retarget(context, Routine(own.name or "Routine", motion), armature, hold_feet)
    screen.fit_timeline()


def _shift_moves(scene: Any, moved: Callable[[float], float]) -> None:
    for marker in markers_of(scene):
        draft.place(scene, marker, moved(draft.start_of(scene, marker)))
        marker.eightcount.length = 0
