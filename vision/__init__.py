"""Motion from ordinary cameras: a video, a webcam, OpenPose's output, or several views at once. See docs/cameras.md.

Everything is imported when it is first used, so that a command that reads no video pays nothing.
"""

from pathlib import Path
from typing import TYPE_CHECKING

from ..core.steps import Steps, finish

if TYPE_CHECKING:
    from ..core.conventions import Options
    from ..core.routine import Routine

WARNING = "warning: "
"""Begins each of a motion's notes that the user should be shown unasked."""


def reading(path: Path | str, options: "Options | None" = None, routine: "Routine | None" = None) -> Steps["Routine"]:
    """Yields the share done, every frame or so, and returns what was read. Closing it cancels.

    If the music of `routine` is heard in a video, the result is a `Take` that was danced to that routine's playback.
    """
    from ..core import formats
    from ..core.conventions import Options
    from ..core.errors import naming

    path, options = Path(path), options or Options()
    if not formats.is_from_camera(path):
        return formats.read_routine(path, options)
    from . import recording

    with naming(path):
        if path.suffix.lower() in formats.VIDEO_SUFFIXES:
            found = yield from recording.from_video(path, options, routine)
        else:
            found = yield from recording.from_openpose(path, options)
    yield 1.0
    return found


def read(path: Path | str, options: "Options | None" = None, routine: "Routine | None" = None) -> "Routine":
    """`reading`, in one go. It takes every other format too that needs no Blender."""
    return finish(reading(path, options, routine))


def warnings(found: "Routine") -> list[str]:
    return [note.removeprefix(WARNING) for note in found.motion.notes if note.startswith(WARNING)]
