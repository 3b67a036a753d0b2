"""An open routine. Each tick brings the studio into line with what the learner has chosen, whatever changed it."""

import secrets
import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ...core.errors import EightcountError
from ...core.formats import avatar_file, routine_file
from ...core.media import pictures, sound
from ...core.routine import Page, Routine
from .. import blobs, live
from ..operator import redraw
from ..preferences import preferences
from . import cast, scene, workspace
from .band import Band
from .review import Review
from .scene import ORIGIN, frame_at

_STAMP = "eightcount_cast"
_SETTLE = 0.3
"""Seconds that a slider rests before the music is stretched anew."""


class Lesson:
    def __init__(self, routine: Routine) -> None:
        """Whatever is wrong with the routine is found out here, before anything has changed."""
        if routine.music:
            sound.check(routine.music)
        if routine.avatar:
            avatar_file.checked(routine.avatar)
        self.player = pictures.Player(routine.video) if routine.video else None
        self.routine, self.names = routine, [move.name for move in routine.passages()]
        self.pages = routine.introduction or (Page(routine.name, "This routine has no introduction. Go on to Watch."),)
        self.page = self.passage = 0
        """The passage is the number of a move, or 0 for the whole routine."""
        self.band, self.review, self.fault = Band(), Review(routine), ""
        self.hips = np.zeros((1, 3))
        self.timeline: Any = None
        """As last drawn, for clicks on it."""
        own_sound = self.player and self.player.has_sound
        self._filmed = replace(
            routine,
            music=routine.video if own_sound else routine.music,
            music_start=0.0 if own_sound else routine.music_start - routine.video_start,
            tempo=None,
        )
        self._applied: dict[str, Any] = {}
        self._opening: Iterator[None] = iter(())
        self._rotation, self._speed, self._frame = np.zeros(4), (1.0, 0.0), 0

    @property
    def choices(self) -> Any:
        return (scene.scene() or bpy.context.scene).eightcount

    @property
    def shows_video(self) -> bool:
        return self.player is not None and (self.choices.mode, self.choices.show) == ("WATCH", "VIDEO")

    @property
    def span(self) -> tuple[float, float]:
        """The seconds of the routine, or of the passage under review, that the studio's frames cover."""
        if self.player and self.shows_video:
            return -self.routine.video_start, max(self.player.duration, 0.1) - self.routine.video_start
        return 0.0, max(self.shown.motion.duration, 1e-3)

    @property
    def shown(self) -> Routine:
        return self.review.take.routine if self.choices.mode == "REVIEW" and self.review.take else self.routine

    @property
    def time(self) -> float:
        return scene.seconds((scene.scene() or bpy.context.scene).frame_current) + self.span[0]

    @property
    def bounds(self) -> tuple[float, float]:
        """Of the chosen passage."""
        first, last = self.span
        if not self.passage or self.choices.mode not in ("WATCH", "PRACTISE"):
            return first, last
        move = self.routine.passages()[self.passage - 1]
        return min(max(move.start, first), last), max(min(move.end, last), first)

    def seek(self, seconds: float) -> None:
        first, last = self.span
        if self.choices.mode == "WATCH" and not self.bounds[0] - 0.02 <= seconds <= self.bounds[1] + 0.02:
            self.passage = 0
            self.tick()
        self._frame = frame_at(min(max(seconds, first), last) - first)
        bpy.context.scene.frame_current = self._frame

    def enter(self, context: Any, mode: str | None) -> None:
        studio = scene.enter(context)
        if mode:
            studio.eightcount.mode, studio.eightcount.take = mode, ""
            blobs.keep(studio.eightcount, "kept", routine_file.packed(self.routine))
        self._opening = workspace.opening(bpy.context)
        self.tick()

    def tick(self) -> bool:
        """False once the studio is gone."""
        if (studio := scene.scene()) is None:
            return False
        if (window := scene.window()) is not None:
            try:
                with bpy.context.temp_override(window=window):
                    next(self._opening, None)
                    self._apply(studio, studio.eightcount)
            except EightcountError as error:
                self.fault = str(error)
                redraw()
        return True

    def dismiss_take(self) -> None:
        """Until the next tick. A saved file must not keep dancing that the learner may later want deleted."""
        if self._applied.get("cast", [None])[0] is not None:
            scene.remove("learner")
            scene.remove("teacher")
            del self._applied["cast"]

    def close(self) -> None:
        scene.play(False)
        self.band.leave(scene.scene())
        if self.player:
            self.player.close()

    def _changed(self, name: str, *terms: object) -> bool:
        changed, self._applied[name] = self._applied.get(name) != terms, terms
        if changed:
            redraw()
        return changed

    def _apply(self, studio: Any, chosen: Any) -> None:
        mode, session = chosen.mode, live.session
        if self._changed("mode", mode):
            scene.play(False)
            if mode != "PRACTISE":
                live.stop()
            if mode == "REVIEW":
                self.review.refresh(newest=len(self._applied) > 1)
            self.fault, session = "", live.session
        if mode == "REVIEW":
            self.review.tick(chosen)
        take = self.review.take if mode == "REVIEW" else None
        ghost = chosen.layout == "GHOST" and bool(take or session)
        # The stamp goes back with an undo, which may have brought back other dancers.
        intact = studio.get(_STAMP) == self._applied.get("stamp")
        if recast := self._changed("cast", take and take.motion, ghost) or not intact:
            self._applied["stamp"] = studio[_STAMP] = secrets.token_hex(4)
            self.hips = cast.cast_take(take, ghost) if take else cast.cast_teacher(self.routine, ghost)
        if self._changed("session", session) or recast:
            self._applied["stamp"] = studio[_STAMP] = secrets.token_hex(4)
            if session:
                session.recast()
            elif not take:
                scene.remove("learner")
            self._applied.pop("range", None)
        mirrored = take.score.mirrored and not ghost if take else chosen.mirrored
        arrangement = cast.Arrangement(chosen.view, bool(take or session) and not ghost, mirrored)
        if self._changed("arrangement", arrangement, studio[_STAMP], session and session.puppet):
            self._rotation = cast.arrange(arrangement, self.hips)
        self._frame_view(mode, arrangement, take is not None or session is not None)
        self._set_range(studio, session is not None)
        if session is None:
            self._play(studio, chosen)

    def _frame_view(self, mode: str, arrangement: cast.Arrangement, paired: bool) -> None:
        area = workspace.view()
        if area and self._changed(
            "view", free := workspace.free_area(area), mode, paired, *self._rotation, self._applied["arrangement"]
        ):
            px = free.px
            box = free._replace(
                bottom=free.bottom + (190 if mode == "REVIEW" else 90) * px,
                top=free.top - (70 if mode == "REVIEW" else 132) * px,
            )
            if mode == "LEARN":
                box = free._replace(left=free.left + 0.5 * free.width, bottom=free.bottom + 50 * px)
            metres = (4.3 if arrangement.apart else 2.3, 2.45)
            workspace.look(area, self._rotation, box, metres, textured=bool(self.routine.avatar) and not paired)

    def _set_range(self, studio: Any, practising: bool) -> None:
        first, last = self.span
        start, end = (first, last + 1) if practising else self.bounds
        if self._changed("range", first, start, end):
            studio.use_preview_range = False
            studio.frame_start, studio.frame_end = ORIGIN, frame_at(end - first)
            studio.frame_start = frame_at(start - first)
            if self._changed("place", first, start, end, self.shown) and not practising:
                studio.frame_current = self._frame = studio.frame_start

    def _play(self, studio: Any, chosen: Any) -> None:
        if chosen.speed != self._speed[0]:
            self._speed = chosen.speed, time.perf_counter()
        if time.perf_counter() - self._speed[1] > _SETTLE and not self.fault:
            heard, (first, last) = self._filmed if self.shows_video else self.shown, self.span
            self.band.arrange(studio, heard, last - first, chosen.speed, preferences().sound_delay)
        # Blender always loops.
        if (
            scene.is_playing()
            and not chosen.repeat
            and studio.frame_current < self._frame < studio.frame_end + 1
            and self._frame > studio.frame_end - 15
        ):
            scene.play(False)
            studio.frame_current = studio.frame_end
        self._frame = studio.frame_current if scene.is_playing() else 0
        self._changed("playing", scene.is_playing())
