"""From a scene to a `Routine`, and back. A routine's time zero is the scene's first frame."""

import json
import secrets
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...core import formats
from ...core.conventions import Options, normalise
from ...core.counts import Counts
from ...core.errors import EightcountError
from ...core.formats.routine_file import packed, unpacked
from ...core.media import sound
from ...core.motion import MAX_SECONDS, Motion
from ...core.routine import Move, Page, Routine
from ...core.steps import Steps, part
from ...core.vec import dot
from .. import blobs, compat, costume, files, strips
from ..avatar import show_colours, skin_of
from ..retargeting import retarget
from ..sampling import frame_rate, is_animated, sampling
from . import markers_of, teacher_of
from .properties import MUSIC

_MOST_KEYS = 60
"""A second, for a reopened routine: any more would only be in the way of editing."""


def music_start(scene: Any) -> float:
    return (scene.frame_start - scene.eightcount_draft.music_frame) / frame_rate(scene)


def music_of(scene: Any) -> bytes:
    strip = scene.sequence_editor and compat.strips(scene).get(MUSIC)
    if strip and strip.sound and not strip.sound.packed_file:
        # File > External Data can unpack it.
        with files.blender_errors():
            strip.sound.pack()
    return blobs.content(strip and strip.sound)


def counts_of(scene: Any) -> Counts:
    draft, start = scene.eightcount_draft, music_start(scene)
    changes = tuple(sorted((change.time - start, change.tempo) for change in draft.changes))
    beats = Counts(max(draft.tempo, 1), draft.first_beat - start, int(draft.bar), changes)
    return replace(beats, first=float(beats.time_of(draft.pickup)))


def set_counts(scene: Any, counts: Counts, start: float) -> None:
    """Their time zero is `start` seconds into the music."""
    draft = scene.eightcount_draft
    draft.pickup = max(int(-counts.beat_at(-start) + 0.1), 0)
    draft.tempo, draft.bar, draft.first_beat = (
        counts.tempo,
        str(counts.bar),
        start + float(counts.time_of(-draft.pickup)),
    )
    draft.changes.clear()
    for time, tempo in counts.changes:
        change = draft.changes.add()
        change.time, change.tempo = start + time, tempo


def start_of(scene: Any, marker: Any) -> float:
    return (marker.frame + marker.eightcount.offset - scene.frame_start) / frame_rate(scene)


def place(scene: Any, marker: Any, seconds: float) -> None:
    frame = scene.frame_start + seconds * frame_rate(scene)
    marker.frame, marker.eightcount.offset = round(frame), frame - round(frame)


def add_moves(scene: Any, moves: tuple[Move, ...], duration: float, shift: float = 0.0) -> None:
    for move, following in zip(moves, [*(move.start for move in moves[1:]), duration]):
        place(scene, marker := scene.timeline_markers.new(move.name), shift + move.start)
        own, marker.select = marker.eightcount, False
        own.cue, own.tolerance, own.freestyle = move.cue, move.tolerance, move.freestyle
        own.emphasis = json.dumps(dict(move.emphasis))
        own.length = (move.end - move.start) * frame_rate(scene) * (abs(move.end - following) > 1e-4)


def moves_of(scene: Any, duration: float) -> tuple[Move, ...]:
    """Each runs from its marker to the next."""
    markers, moves = markers_of(scene), []
    starts = [start_of(scene, marker) for marker in markers]
    for marker, start, end in zip(markers, starts, [*starts[1:], np.inf]):
        own = marker.eightcount
        end = min(end, start + own.length / frame_rate(scene) if own.length else duration)
        if min(end, duration) - (start := max(start, 0.0)) > 0.05:
            end = end if own.length else min(end, duration)
            moves.append(
                Move(marker.name, start, end, own.freestyle, json.loads(own.emphasis), own.cue, round(own.tolerance, 3))
            )
    return tuple(moves)


def dancing(scene: Any, armature: Any | None) -> Steps[Motion]:
    """What the armature does over the scene's frame range, about its own origin."""
    if armature is None or not (is_animated(armature) or any(bone.constraints for bone in armature.pose.bones)):
        raise EightcountError("Choose an animated armature as the teacher, or import a motion")
    if not 0 < scene.frame_end - scene.frame_start < MAX_SECONDS * frame_rate(scene):
        raise EightcountError(
            f"The scene's frame range must be longer than a frame, and under {MAX_SECONDS // 3600} hours"
        )
    if armature.mode == "EDIT":
        raise EightcountError("Leave Edit Mode first")
    raw = yield from sampling(armature, np.arange(scene.frame_start, scene.frame_end + 1), frame_rate(scene))
    motion = raw.motion.moved(shift=-np.array(armature.matrix_world.translation))
    return normalise(replace(raw, motion=motion, finished=True), Options(up="+z", skip=0, turn=0))


def outline(scene: Any, motion: Motion) -> Routine:
    """With its moves and counts, which is enough to split it."""
    draft, counts = scene.eightcount_draft, counts_of(scene)
    routine = Routine(
        draft.name.strip() or "Routine", motion, moves_of(scene, motion.duration), sides_matter=draft.sides_matter
    )
    if not draft.tempo:
        return routine
    return replace(routine, tempo=counts.tempo, first_count=counts.first, bar=counts.bar, tempo_changes=counts.changes)


def gathering(context: Any) -> Steps[Routine]:
    """The whole routine. It is a new revision if it would score differently from the last."""
    scene, draft, armature = context.scene, context.scene.eightcount_draft, teacher_of(context)
    motion = yield from part(dancing(scene, armature), 0, 0.8)
    # Keying a motion and reading it back changes it slightly, which is no edit.
    if draft.keyed and _alike(motion, unpacked(blobs.content(draft.keyed)).motion):
        motion = unpacked(blobs.content(draft.opened)).motion
    draft.identity = draft.identity or secrets.token_hex(8)
    routine = replace(
        outline(scene, motion),
        music=music_of(scene),
        music_start=music_start(scene),
        introduction=tuple(
            Page(page.name, page.text.replace("\\n", "\n"), blobs.content(page.picture))
            for page in draft.pages
            if page.text.strip() or page.picture
        ),
        video=blobs.content(draft.video),
        video_start=draft.video_start,
        identity=draft.identity,
    )
    if armature and draft.with_avatar and has_own_avatar(armature):
        routine = replace(routine, avatar=costume.pack(armature))
        yield 0.9
        try:
            with files.borrowed():
                costume.unpack(routine.avatar)
        except EightcountError as error:
            raise EightcountError(
                f"The avatar would not open for a learner; untick Include the Avatar ({error})"
            ) from error
    return replace(routine, revision=draft.revision + (routine.digest != draft.digest))


def has_own_avatar(armature: Any) -> bool:
    return bool(costume.meshes_of(armature)) and not skin_of(armature)


def exporting(context: Any, path: Path) -> Steps[Routine]:
    routine, draft = (yield from gathering(context)), context.scene.eightcount_draft
    routine = replace(routine, name=draft.name.strip() or path.stem)
    formats.write_routine(routine, path)
    draft.name, draft.path, draft.revision, draft.digest = routine.name, str(path), routine.revision, routine.digest
    return routine


def reopening(context: Any, routine: Routine, path: Path) -> Steps[None]:
    """In a scene of its own. A failure leaves nothing of it."""
    if routine.music:
        sound.check(routine.music)
    home = context.scene
    with files.borrowed(keep=True):
        context.window.scene = scene = bpy.data.scenes.new(routine.name)
        try:
            with context.temp_override(window=context.window):
                armature = _lay_out(bpy.context, routine, path)
            motion = yield from dancing(scene, armature)
            blobs.keep(scene.eightcount_draft, "keyed", packed(Routine("", motion)))
        finally:
            context.window.scene = home
    context.window.scene = scene
    show_colours([context.screen] if context.screen and not routine.avatar else [])


def _lay_out(context: Any, routine: Routine, path: Path) -> Any:
    scene, draft = context.scene, context.scene.eightcount_draft
    scene.render.fps, scene.sync_mode = int(np.clip(round(routine.motion.rate), 12, _MOST_KEYS)), "FRAME_DROP"
    avatar = costume.unpack(routine.avatar) if routine.avatar else None
    draft.teacher = retarget(context, replace(routine, moves=()), avatar, hold_feet=avatar is not None)
    draft.name, draft.path, draft.sides_matter = routine.name, str(path), routine.sides_matter
    draft.identity, draft.revision, draft.digest = routine.lineage, routine.revision, routine.digest
    draft.zero = scene.frame_start - round(routine.music_start * frame_rate(scene))
    if routine.music:
        strips.add_sound(scene, MUSIC, routine.music, draft.zero)
        draft.music_name = "The routine's music"
    if routine.tempo:
        set_counts(scene, routine.counts, music_start(scene))
    add_moves(scene, routine.moves, routine.motion.duration)
    for page in routine.introduction:
        added = draft.pages.add()
        added.name, added.text = page.heading, page.text.replace("\n", "\\n")
        blobs.keep(added, "picture", page.picture)
    blobs.keep(draft, "video", routine.video)
    blobs.keep(draft, "opened", packed(Routine("", routine.motion)))
    draft.video_start = routine.video_start
    return draft.teacher


def _alike(a: Motion, b: Motion) -> bool:
    pairs = [(getattr(a, name), getattr(b, name)) for name in ("times", "positions", "fingers")]
    if a.rotations is not None and b.rotations is not None and len(a) == len(b):
        # A rotation is the same with either sign.
        pairs.append((a.rotations, b.rotations * np.sign(dot(a.rotations, b.rotations))[..., None]))
    return all(
        x is y or (np.shape(x) == np.shape(y) and np.allclose(x, y, rtol=0, atol=2e-4, equal_nan=True))
        for x, y in pairs
    )
