"""The bridge's command line, which `eightcount bridge` and the add-on's child process share."""

import argparse
import contextlib
import os
import signal
import sys
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..core.errors import EightcountError
from ..core.names import DEFAULT_PORT, LOOPBACK

if TYPE_CHECKING:
    from ..core.routine import Routine
    from ..core.scoring import Settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--source", required=True, help="webcam[:N], kinect[:FILE.mkv], vmc[:[ADDRESS:]PORT], zmq or replay:FILE")
    add("--routine", type=Path, metavar="FILE", help="score each frame against this")
    add("--learner", default="", metavar="NAME", help="whose takes these are")
    add("--mirrored", action="store_true", help="the learner follows the teacher as in a mirror")
    add("--no-model", action="store_true", help="do not recognise which of the routine's moves is being danced")
    add("--delay", type=float, default=0.0, metavar="SECONDS", help="of the sensor, which is not the learner's fault")
    add("--port", type=int, metavar="N", help="publish on N and take requests on N+1 (default: 5858)")
    add("--wait", action="store_true", help="start when a client asks, and stay when the routine ends")
    add("--until-stdin-closes", action="store_true", help="end when the parent process does")
    add("--listen", metavar="ADDRESS", help="serve another machine from this address of ours; needs --key")
    add("--key", type=Path, metavar="FILE", help="encrypt, and admit only its holder; it is made if missing")
    add("--k4a", metavar="LIBRARY", help="the Kinect's sensor library, or the Femto Bolt's replacement")
    add("--k4abt", metavar="LIBRARY", help="the Kinect's body tracking library")
    takes = parser.add_mutually_exclusive_group().add_argument
    takes("--record", type=Path, metavar="OUT.take", help="any later run goes to OUT-2.take and so on")
    takes("--takes", type=Path, metavar="DIR", help="record each run here, named by routine and time")


def run(args: argparse.Namespace, read: Callable[[Path], "Routine"], settings: "Settings") -> dict[str, Any]:
    """Stream to the end, or until interrupted, and return the closing status."""
    from ..core import wire
    from .recognition import Recognition
    from .recorder import check_free, dated
    from .server import Server
    from .session import Session
    from .sources import open_source

    stop = _stop_signal(args.until_stdin_closes)
    if not 0 <= args.delay <= 2:
        raise EightcountError("the delay must be from 0 to 2 seconds")
    routine, take_path = args.routine and read(args.routine), args.takes and partial(dated, args.takes)
    port, host = DEFAULT_PORT if args.port is None else args.port, args.listen or LOOPBACK
    with contextlib.ExitStack() as stack:
        server = stack.enter_context(contextlib.closing(Server(port, host, args.key)))
        source = stack.enter_context(contextlib.closing(open_source(args, read, server, port)))
        if args.record:
            check_free(args.record)
            take_path = lambda _: args.record  # noqa: E731
        recognise = None if args.no_model else partial(Recognition, server.publish_reading)
        session = Session(source, server.publish, take_path, args.wait, recognise)
        session.delays.sensor = args.delay
        if routine:
            session.load(0.0, routine, settings, args.learner)
        print(f"Streaming on {wire.address(port, host)}", file=sys.stderr, flush=True)
        status = server.serve(session, stop.is_set)
    if session.unsaved or source.failure:
        raise EightcountError(session.unsaved or source.failure)
    return status.to_json()


def _stop_signal(watch_stdin: bool) -> threading.Event:
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())

    def drain() -> None:
        # A pipe closes however its writer dies, on every system; signals and process ids do not tell as much.
        while os.read(0, 1024):
            pass
        stop.set()

    if watch_stdin:
        threading.Thread(target=drain, daemon=True).start()
    return stop
