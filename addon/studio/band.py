"""The studio's sound strips: the music or the counts, the count-in, and the calibration's clicks."""

import contextlib
import itertools
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from ...core import calibration
from ...core.errors import naming
from ...core.media import sound
from ...core.routine import Routine
from ...core.vec import Array
from .. import compat
from ..strips import remove_sound
from .scene import ORIGIN, RATE

_CHANNELS = ("Calibration", "Count-in", "Music")


class Band:
    def __init__(self) -> None:
        self._made, self._numbers = {}, itertools.count()
        self._folder = tempfile.TemporaryDirectory(prefix="eightcount-", ignore_cleanup_errors=True)

    def arrange(
        self, scene: Any, routine: Routine, seconds: float, speed: float, delay: float, cue: float | None = None
    ) -> None:
        """So many seconds of music, and any count-in that leads to `cue`.

        Sound is played early by the speakers' `delay`, to be heard on time.
        """
        if abs(scene.render.fps_base * speed - 1) > 1e-4:
            scene.render.fps_base = 1 / speed

        def counts(start: float, end: float) -> Iterator[Array]:
            beats = routine.counts.beats_within(start, end)
            return sound.clicks((routine.counts.time_of(beats) - start).clip(0) / speed, beats % routine.bar == 0)

        def music() -> Iterator[Array]:
            if routine.music:
                return sound.passage(routine.music, speed, seconds + 1, routine.music_start)
            return counts(0, seconds if routine.tempo else 0)

        rate = RATE * speed
        self._place(scene, "Music", routine, ORIGIN - delay * rate, rate, music)
        if cue is None:
            for name in _CHANNELS[:2]:
                remove_sound(scene, name)
        else:
            lead_in = cue - routine.count_in
            self._place(scene, "Calibration", None, 0, rate, lambda: sound.clicks(calibration.HEARD))
            self._place(
                scene, "Count-in", routine, ORIGIN + RATE * lead_in - delay * rate, rate, lambda: counts(lead_in, cue)
            )

    def leave(self, scene: Any | None) -> None:
        for name in _CHANNELS if scene else ():
            remove_sound(scene, name)
        self._folder.cleanup()

    def _place(
        self, scene: Any, name: str, source: object, frame: float, rate: float, make: Callable[[], Iterator[Array]]
    ) -> None:
        strip, (terms, path) = compat.strips(scene).get(name), self._made.get(name, (None, None))
        # An undo may have brought back an older strip, or none.
        if not (terms == (source, frame, rate) and strip and strip.sound and strip.sound.filepath == str(path)):
            remove_sound(scene, name)
            if path:
                with contextlib.suppress(OSError):
                    path.unlink()
            path = Path(self._folder.name, f"{name} {next(self._numbers)}.wav")
            # A strip starts on a whole frame, so the rest of the way is silence.
            with naming(path), path.open("wb") as file:
                sound.write_wav(file, itertools.chain(sound.silence(round(frame % 1 / rate * sound.RATE)), make()))
            strip = compat.strips(scene).new_sound(name, str(path), 1 + _CHANNELS.index(name), int(frame))
            self._made[name] = (source, frame, rate), path
        if round(100 * strip.volume) != scene.eightcount.volume:
            strip.volume = scene.eightcount.volume / 100
