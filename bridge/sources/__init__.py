"""Where a learner's frames come from."""

from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from ...core.conventions import Options
from ...core.errors import EightcountError
from ...core.names import LOOPBACK
from ...core.routine import Routine
from .base import Source

if TYPE_CHECKING:
    from ..server import Server


def open_source(args: Namespace, read: Callable[[Path], Routine], server: "Server", port: int) -> Source:
    """Each is imported only when it is asked for, since some need packages of their own."""
    kind, _, detail = args.source.partition(":")
    match kind.lower(), detail:
        case "replay", path if path:
            from .replay import Replay

            return Replay(read(Path(path)))
        case "vmc", _:
            from .vmc import Vmc

            return Vmc(detail)
        case "kinect", path:
            from .kinect import Kinect

            return Kinect(Path(path) if path else None, args.k4a, args.k4abt)
        case "webcam", wanted:
            from .webcam import Webcam

            # Only `eightcount bridge` has these options, and a picture never goes to another machine.
            options = Options(lens=getattr(args, "lens", None), selfie=getattr(args, "selfie", None))
            return Webcam(wanted, options, server.publish if args.listen in (None, LOOPBACK) else None, args.wait)
        case "zmq", "":
            from .publisher import Publisher

            return Publisher(server.context, port + 2, server.publish)
    raise EightcountError(
        f"there is no source {args.source!r}; use webcam, kinect, kinect:FILE.mkv, vmc, zmq or replay:FILE"
    )
