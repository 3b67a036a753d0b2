"""Keeping Blender's timeline and the bridge's playback together, whichever of them the user moves."""

from typing import Any

import bpy

from .link import Link
from .studio import RATE

_ADRIFT = 0.2


class Playhead:
    """The bridge leads, except while Blender's own playback runs or its playhead is dragged."""

    def __init__(self) -> None:
        self._shown: int | None = None
        self._leading = False

    def sync(self, scene: Any, link: Link, duration: float) -> None:
        status, position = link.status, link.position()
        here = min(max((scene.frame_current - scene.frame_start) / RATE, 0), duration)
        screens = [window.screen for window in bpy.context.window_manager.windows if window.scene == scene]
        dragged = any(screen.is_scrubbing for screen in screens)
        playing = not dragged and any(screen.is_animation_playing for screen in screens)
        if not link.settled:
            return
        if playing:
            if status.state == "paused" and abs(here - position) < _ADRIFT:
                link.ask("start")
            elif status.state != "playing" or abs(here - position) > _ADRIFT:
                link.ask("start", position=here)
        elif self._leading or (dragged and status.state == "playing"):
            link.ask("pause")
        elif self._shown not in (None, scene.frame_current) and status.state in ("waiting", "paused"):
            link.ask("seek", position=here)
        elif not dragged:
            position = status.start if status.state == "calibrating" else position
            frame = scene.frame_start + round(min(max(position, 0), duration) * RATE)
            if frame != scene.frame_current:
                scene.frame_current = frame
        self._leading, self._shown = playing, scene.frame_current
