"""The bridge as a child process."""

import contextlib
import importlib.util
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from ...core.errors import EightcountError
from ...core.formats import write_routine
from ...core.learners import folder_of
from ...core.names import LOOPBACK
from ...core.routine import Routine
from ..preferences import models_folder, takes_folder

_RESTARTS, _WITHIN = 3, 30.0


class BridgeProcess:
    """It ends with its parent, however that ends: it watches a pipe that only the parent holds."""

    def __init__(self, chosen: Any, recording: Routine | None) -> None:
        """For the source in these preferences, or else to play this recording."""
        with models_folder():
            self._command, self._environment = _program(chosen.program, recording is None and chosen.source == "kinect")
        self.port, self._starts = free_ports(), []
        self._folder = tempfile.TemporaryDirectory(prefix="eightcount-", ignore_cleanup_errors=True)
        self._log = Path(self._folder.name, "log")
        options = {"port": self.port, "takes": folder_of(takes_folder(), chosen.learner)}
        if recording is not None:
            # Handed over already read, so that it plays whatever Blender could open.
            write_routine(recording, path := Path(self._folder.name, "learner.routine"))
            options = {"port": self.port, "source": f"replay:{path}"}
        elif chosen.source == "vmc":
            options["source"] = f"vmc:{'0.0.0.0' if chosen.vmc_network else LOOPBACK}:{chosen.vmc_port}"
        elif chosen.source == "webcam":
            options["source"] = f"webcam:{chosen.camera}".removesuffix(":")
        else:
            options |= {"source": "kinect", "k4a": chosen.k4a, "k4abt": chosen.k4abt}
        self._command += ["--wait", "--until-stdin-closes", *(f"--{k}={v}" for k, v in options.items() if v)]
        self._start()

    def keep_running(self) -> None:
        """Start it again if it was killed or crashed. Raises if it gave up by itself, or keeps dying."""
        if (code := self.child.poll()) is None:
            return
        said = self._log.read_text("utf-8", "replace").strip().splitlines()
        self.child.communicate()
        refused = code == 1 and said and not any(line.startswith(("Traceback", "Streaming")) for line in said)
        if refused or sum(time.monotonic() - start < _WITHIN for start in self._starts) > _RESTARTS:
            reason = said[-1].removeprefix("eightcount: ") if code == 1 and said else "it keeps crashing"
            raise EightcountError(f"The bridge stopped: {reason}")
        self._start()

    def stop(self) -> None:
        # Closing its pipe lets it finish the take.
        if self.child.returncode is None:
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.child.communicate(timeout=3)
            self.child.kill()
            self.child.wait()
        self._folder.cleanup()

    def _start(self) -> None:
        self._starts.append(time.monotonic())
        try:
            with self._log.open("wb") as log:
                self.child = subprocess.Popen(
                    self._command,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    stderr=log,
                    env=self._environment | {"PYTHONUTF8": "1"},
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
        except OSError as error:
            raise EightcountError(f"{self._command[0]}: the bridge cannot be started ({error.strerror})") from error


def _program(installed: str, kinect: bool) -> tuple[list[str], dict[str, str]]:
    """Blender's own Python, unless the Kinect's packages are needed and only an installed Eightcount has them."""
    if kinect and (installed or not importlib.util.find_spec("pykinect_azure")):
        if not (command := installed or shutil.which("eightcount")):
            raise EightcountError(
                'The Kinect needs an installed Eightcount: run "python run.py setup", '
                "and give the command that it names in the add-on's preferences"
            )
        return [command, "bridge"], {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    # As an extension this package has a longer name, under which only Blender can import it.
    root, is_module = Path(__file__).resolve().parents[2], __name__.startswith("eightcount.")
    package, paths = ("eightcount", sys.path) if is_module else (root.name, [str(root.parent), *sys.path])
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, paths))}
    return [sys.executable, "-B", "-P", "-m", f"{package}.bridge"], environment


def free_ports(count: int = 2) -> int:
    """The first of some neighbouring ports that nothing on this machine is using."""
    for _ in range(50):
        with contextlib.ExitStack() as stack, contextlib.suppress(OSError, OverflowError):
            port = stack.enter_context(socket.create_server((LOOPBACK, 0))).getsockname()[1]
            for other in range(port + 1, port + count):
                stack.enter_context(socket.create_server((LOOPBACK, other)))
            return port
    raise EightcountError("no free port was found for the bridge")
