"""The bridge as a child of Blender's own Python."""

import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from ...core.errors import EightcountError
from ...core.formats import write_routine
from ...core.routine import Routine


class BridgeProcess:
    """It ends with its parent, however that ends: it watches a pipe that only the parent holds."""

    def __init__(self, routine: Routine, learner: Routine, mirrored: bool) -> None:
        self.port = free_ports()
        self._folder = tempfile.TemporaryDirectory(prefix="eightcount-", ignore_cleanup_errors=True)
        folder = Path(self._folder.name)
        # Handed over already read, so that it plays whatever Blender could open.
        write_routine(routine, folder / "teacher.routine")
        write_routine(learner, folder / "learner.routine")
        self._log = folder / "log"
        # As an extension this package has a longer name, under which only Blender can import it.
        root = Path(__file__).resolve().parents[2]
        package = "eightcount" if __name__.startswith("eightcount.") else root.name
        paths = sys.path if __name__.startswith("eightcount.") else [str(root.parent), *sys.path]
        command = [
            sys.executable, "-B", "-P", "-m", f"{package}.bridge", "--until-stdin-closes", "--port", str(self.port),
            "--source", f"replay:{folder / 'learner.routine'}", "--routine", str(folder / "teacher.routine"),
            *["--mirrored"] * mirrored,
        ]  # fmt: skip
        with self._log.open("wb") as log:
            self.child = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, paths)), "PYTHONUTF8": "1"},
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )

    def fault(self) -> str | None:
        """Why it ended, if it did so badly."""
        if not self.child.poll():
            return None
        said = self._log.read_text("utf-8", "replace").strip().splitlines()
        return f"The bridge stopped: {said[-1] if said and self.child.returncode > 0 else 'it was killed'}"

    def stop(self) -> None:
        self.child.terminate()
        self.child.communicate()
        self._folder.cleanup()


def free_ports() -> int:
    """The first of two neighbouring ports that nothing on this machine is using."""
    for _ in range(50):
        with socket.socket() as first, socket.socket() as second:
            first.bind(("127.0.0.1", 0))
            port = first.getsockname()[1]
            try:
                second.bind(("127.0.0.1", port + 1))
            except (OSError, OverflowError):
                continue
            return port
    raise EightcountError("no free port was found for the bridge")
