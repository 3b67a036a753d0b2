"""The studio's sound strips: the music or the counts, the count-in, and the calibration's clicks."""

import contextlib
import itertools
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...core import calibration
from ...core.errors import naming
from ...core.media import sound
from ...core.routine import Routine
from ...core.vec import Array
from .. import compat
from .studio import ORIGIN, RATE

_CHANNELS = ("Calibration", "Count-in", "Music")


class Band:
    def __init__(self, routine: Routine) -> None:
        if routine.music:
            sound.decode(routine.music, 1, 0.1)
        self._routine, self._made, self._numbers = routine, {}, itertools.count()
        self._folder = tempfile.TemporaryDirectory(prefix="eightcount-", ignore_cleanup_errors=True)

    def arrange(self, scene: Any, speed: float, cue: float, delay: float) -> None:
        """For a count-in that leads to `cue`. Sound is played early by the speakers' `delay`, to be heard on time."""
        routine, rate = self._routine, RATE * speed
        if abs(scene.render.fps_base * speed - 1) > 1e-4:
            scene.render.fps_base = 1 / speed

        def counts(start: float, end: float) -> Array:
            numbers = routine.counts.beats_within(start, end)
            return sound.clicks((routine.counts.time_of(numbers) - start).clip(0) / speed, numbers % routine.bar == 0)

        def music() -> Array:
            seconds = routine.motion.duration
            if routine.music:
                return sound.decode(routine.music, speed, seconds + 1, routine.music_start)
            return counts(0, seconds if routine.tempo else 0)

        lead_in = cue - routine.count_in
        self._place(scene, "Calibration", 0, rate, lambda: sound.clicks(calibration.HEARD))
        self._place(scene, "Count-in", ORIGIN + RATE * lead_in - delay * rate, rate, lambda: counts(lead_in, cue))
        self._place(scene, "Music", ORIGIN - delay * rate, rate, music)

    def leave(self, scene: Any | None) -> None:
        for name in _CHANNELS if scene else ():
            _remove(scene, name)
        self._folder.cleanup()

    def _place(self, scene: Any, name: str, frame: float, rate: float, make: Callable[[], Array]) -> None:
        strip, (terms, path) = compat.strips(scene).get(name), self._made.get(name, (None, None))
        # An undo may have brought back an older strip, or none.
        if terms == (frame, rate) and strip and strip.sound and strip.sound.filepath == str(path):
            return
        _remove(scene, name)
        if path:
            with contextlib.suppress(OSError):
                path.unlink()
        path = Path(self._folder.name, f"{name} {next(self._numbers)}.wav")
        # A strip starts on a whole frame, so the rest of the way is silence.
        with naming(path):
            sound.write(np.pad(make(), ((round(frame % 1 / rate * sound.RATE), 0), (0, 0))), path)
        compat.strips(scene).new_sound(name, str(path), 1 + _CHANNELS.index(name), int(frame))
        self._made[name] = (frame, rate), path


def _remove(scene: Any, name: str) -> None:
    if strip := compat.strips(scene).get(name):
        data = strip.sound
        compat.strips(scene).remove(strip)
        if data:
            bpy.data.sounds.remove(data)
