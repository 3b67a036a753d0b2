"""The real extension in the real application, which EIGHTCOUNT_BLENDER names, on a virtual screen."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support import ROOT


@pytest.fixture
def screen():
    if not (os.environ.get("EIGHTCOUNT_BLENDER") and shutil.which("Xvfb")):
        pytest.skip("set EIGHTCOUNT_BLENDER to a Blender application, and install Xvfb")
    with subprocess.Popen(["Xvfb", "-displayfd", "1", "-screen", "0", "1000x700x24"], stdout=subprocess.PIPE) as server:
        yield f":{int(server.stdout.readline())}"
        server.terminate()


def test_the_sample_is_practised_while_the_timeline_and_its_sound_play(screen, tmp_path):
    def run(*line):
        environment = os.environ | {"DISPLAY": screen, "BLENDER_USER_RESOURCES": str(tmp_path)}
        done = subprocess.run(line, env=environment, cwd=tmp_path, capture_output=True, text=True, timeout=400)
        assert (done.returncode, "Traceback" in done.stdout + done.stderr) == (0, False), done.stdout + done.stderr
        return done.stdout

    blender = os.environ["EIGHTCOUNT_BLENDER"]
    extension = run(sys.executable, ROOT / "tools/build_extension.py", "-o", tmp_path).strip()
    run(blender, "--offline-mode", "--command", "extension", "install-file", "-r", "user_default", "-e", extension)
    said = run(blender, "--offline-mode", "--python", shutil.copy(Path(__file__).with_name("walk.py"), tmp_path))
    assert json.loads(said.split("SEEN")[1].splitlines()[0]) == {
        "counts in": True,
        "sounds": ["Calibration", "Count-in", "Music"],
        "both run": True,
        "one clock": True,
        "one run": True,
        "first grade": "A",
        "stopped": [0, False, "Scene"],
        "after opening a file": [0, None],
    }
