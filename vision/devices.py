"""Opening a webcam through FFmpeg, on each system's own interface."""

import errno
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import av
from av.error import FFmpegError  # pyright: ignore[reportMissingModuleSource]

from ..core.errors import EightcountError
from .video import Video

NO_CAMERA = "No camera was found: plug one in"
IN_USE = "The camera is in use by another program: close that program"
FORBIDDEN = "The camera may not be used: allow it in the system's privacy settings, or on Linux join the group video"

_INTERFACE = {"win32": "dshow", "darwin": "avfoundation"}.get(sys.platform, "v4l2")
# Over USB most webcams manage 720p at full rate only when it is compressed.
_COMPRESSED = {
    "v4l2": {"input_format": "mjpeg"},
    "dshow": {"vcodec": "mjpeg"},
    "avfoundation": {"pixel_format": "nv12"},
}
_WISHES = (
    {"video_size": "1280x720", "framerate": "30"} | _COMPRESSED[_INTERFACE],
    {"video_size": "640x480", "framerate": "30"},
    {},
)
_PATIENCE = (10.0, 3.0)
"""Seconds to open, and for each picture."""


@contextmanager
def webcam(wanted: str) -> Iterator[Video]:
    """`wanted` is a number from 0, a device or its name; or empty, for the first camera that works."""
    problems = []
    for address in _addresses(wanted):
        for options in _WISHES:
            try:
                container = av.open(address, "r", format=_INTERFACE, container_options=options, timeout=_PATIENCE)
            except (FFmpegError, OSError) as error:
                problems.append(error.errno)
                continue
            with container:
                yield Video(container, False, live=True)
            return
    # DirectShow and AVFoundation tell only that a camera which they list would not start.
    if errno.EBUSY in problems or (_INTERFACE == "dshow" and errno.EIO in problems):
        raise EightcountError(IN_USE)
    if {errno.EACCES, errno.EPERM} & {*problems} or (_INTERFACE == "avfoundation" and errno.EIO in problems):
        raise EightcountError(FORBIDDEN)
    raise EightcountError(f"There is no camera {wanted!r}" if wanted else NO_CAMERA)


def _addresses(wanted: str) -> list[str]:
    if _INTERFACE == "v4l2":
        if wanted:
            return [f"/dev/video{wanted}" if wanted.isdecimal() else str(Path(wanted).absolute())]
        return [str(path) for path in sorted(Path("/dev").glob("video*"), key=lambda path: (len(path.name), path))]
    found = []
    with suppress(FFmpegError):
        found = [device for device in av.enumerate_input_devices(_INTERFACE) if "video" in device.media_types]
    # A Mac lists its screens among its cameras.
    found = [device for device in found if not device.description.startswith("Capture screen")]
    chosen = [one for number, one in enumerate(found) if wanted in ("", str(number), one.name, one.description)]
    return [f"video={one.name}" if _INTERFACE == "dshow" else f"{one.description}:none" for one in chosen]
