"""The bridge's command line, which `eightcount bridge` and the add-on's child process share."""

import argparse
import contextlib
import os
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .sources import Read


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--source", required=True, metavar="replay:FILE", help="play this motion as the learner")
    parser.add_argument("--routine", type=Path, metavar="FILE", help="score each frame against this")
    parser.add_argument("--port", type=int, metavar="N", help="publish on N and take requests on N+1 (default: 5858)")
    parser.add_argument("--mirrored", action="store_true", help="the learner follows the teacher as in a mirror")
    parser.add_argument("--until-stdin-closes", action="store_true", help="end when the parent process does")


def run(args: argparse.Namespace, read: "Read", **settings: Any) -> dict[str, Any]:
    """Stream to the end, or to Ctrl-C, and return the closing status."""
    from ..core import wire
    from ..core.scoring import LiveScorer, Settings
    from .server import Server
    from .sources import open_source

    abandoned = _watch_stdin() if args.until_stdin_closes else lambda: False
    source = open_source(args.source, read)
    scorer = (
        None if args.routine is None else LiveScorer(read(args.routine), Settings(mirrored=args.mirrored, **settings))
    )
    port = wire.DEFAULT_PORT if args.port is None else args.port
    with contextlib.closing(Server(port, scorer, abandoned)) as server:
        print(f"Streaming on {wire.address(port)}", file=sys.stderr, flush=True)
        with contextlib.suppress(KeyboardInterrupt):
            server.play(source)
        return server.status()


def _watch_stdin() -> Callable[[], bool]:
    """A pipe closes however its writer dies, on every system; signals and process ids do not tell as much."""

    def drain() -> None:
        while os.read(0, 1024):
            pass

    thread = threading.Thread(target=drain, daemon=True)
    thread.start()
    return lambda: not thread.is_alive()
