"""Keeping Blender's playback and the bridge's on one clock, whichever of them is started, stopped or moved."""

import time
from typing import Any

import bpy

from ...core.routine import Routine
from ..studio import scene as studio
from .link import Link

_JUMP = 0.6
"""Seconds apart that are no drift: the user has moved the playhead."""
_IN_STEP, _WATCH = 0.025, 0.7


class Playhead:
    """While Blender plays, it is what the learner sees and hears, so the bridge is nudged to follow it."""

    def __init__(self) -> None:
        self._shown: int | None = None
        self._playing, self._stretch = False, ()
        self._leads: list[float] = []
        self._watched = self._stopped = 0.0

    def sync(self, scene: Any, link: Link, routine: Routine) -> None:
        if not link.settled:
            return
        status, window = link.status, None if bpy.app.background else studio.window()
        moving, pace = status.state in ("playing", "calibrating"), studio.RATE * status.speed
        origin, scale = (0, pace) if status.state == "calibrating" else (studio.ORIGIN, studio.RATE)
        due = origin + scale * link.position()
        here = min(max(studio.seconds(scene.frame_current), 0), routine.motion.duration)
        dragged = bool(window and window.screen.is_scrubbing)
        playing = bool(window and window.screen.is_animation_playing and not dragged)
        # Sound that has just been stopped can still move the playhead on by a frame.
        moved = self._shown not in (None, scene.frame_current) and time.perf_counter() - self._stopped > 0.5
        stretch, self._stretch = self._stretch, (status.bridge, status.run, status.state)
        # Blender would go back to the start by itself, a moment before the bridge says whether it should.
        wanted = moving and window is not None and due < scene.frame_end - 0.2 * pace

        if playing and not self._playing and not moving:
            link.ask("start", count_in=routine.count_in)
            self._playing = True
        elif moving and window and (dragged or (self._playing and not playing and wanted)):
            link.ask("pause")
            self._playing = False
        elif not (moving or playing or self._playing) and moved:
            link.ask("seek", position=here)
        elif playing and self._playing and wanted and stretch == self._stretch:
            self._follow(link, (scene.frame_current - due) / pace, pace, scale, here)
        elif not dragged:
            if playing and not wanted:
                studio.play(False)
                self._stopped = time.perf_counter()
            # Blender plays nothing before the start of its range, where the count-in is.
            if scene.use_preview_range != (early := wanted and due < scene.frame_start) or early:
                scene.use_preview_range = early
                scene.frame_preview_end, scene.frame_preview_start = scene.frame_end, min(int(due), scene.frame_start)
            if scene.frame_current != round(due):
                scene.frame_current = round(due)
            if wanted and not playing:
                studio.play(True)
            self._playing, self._leads, self._watched = wanted, [], time.perf_counter()
        self._shown = scene.frame_current

    def release(self) -> None:
        if self._playing:
            studio.play(False)

    def _follow(self, link: Link, lead: float, pace: float, scale: float, here: float) -> None:
        """The frame on show is stale for most of its time, so it is the furthest ahead that it gets that counts."""
        self._leads.append(lead - 0.5 / pace)
        if time.perf_counter() - self._watched < _WATCH or len(self._leads) < 4:
            return
        lead, self._leads, self._watched = max(self._leads), [], time.perf_counter()
        if abs(lead) >= _JUMP and link.status.state == "playing":
            link.ask("seek", position=here)
        elif _IN_STEP < abs(lead) < _JUMP:
            link.ask("nudge", seconds=lead * pace / scale)
