"""The real extension in the real application, which EIGHTCOUNT_BLENDER names, on a virtual screen."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from eightcount.core.editing import join
from eightcount.core.formats import read_routine, write_motion
from eightcount.core.media.encoder import encoding
from eightcount.core.media.pictures import Player
from eightcount.core.simulate import Fault, with_fault
from support import ROOT, dance, sample


@pytest.fixture
def screen():
    if not (os.environ.get("EIGHTCOUNT_BLENDER") and shutil.which("Xvfb")):
        pytest.skip("set EIGHTCOUNT_BLENDER to a Blender application, and install Xvfb")
    with subprocess.Popen(["Xvfb", "-displayfd", "1", "-screen", "0", "1000x700x24"], stdout=subprocess.PIPE) as server:
        yield f":{int(server.stdout.readline())}"
        server.terminate()


def make_material(folder):
    first, second = dance(0, 2), dance(6, 8)
    learner = with_fault(join(first, second), Fault("left_elbow", 70, 2.3, 4))
    for name, motion in (("first.bvh", first), ("second.bvh", second), ("learner.csv", learner)):
        write_motion(motion, folder / name)
    (folder / "music.wav").write_bytes(sample().music)
    (folder / "picture.png").write_bytes(sample().introduction[1].picture)
    with encoding(folder / "demonstration.mp4", (64, 48), 10, b"", 1, 0, 4) as add:
        for shade in range(40):
            add(np.full((48, 64, 4), 6 * shade, np.uint8))


def test_the_sample_is_practised_and_a_routine_goes_from_capture_to_marked_homework(screen, tmp_path):
    def run(*line):
        environment = os.environ | {"DISPLAY": screen, "BLENDER_USER_RESOURCES": str(tmp_path)}
        done = subprocess.run(line, env=environment, cwd=tmp_path, capture_output=True, text=True, timeout=400)
        assert (done.returncode, "Traceback" in done.stdout + done.stderr) == (0, False), done.stdout + done.stderr
        return done.stdout

    blender = os.environ["EIGHTCOUNT_BLENDER"]
    extension = run(sys.executable, ROOT / "tools/build_extension.py", "-o", tmp_path).strip()
    run(blender, "--offline-mode", "--command", "extension", "install-file", "-r", "user_default", "-e", extension)
    make_material(tmp_path)
    said = run(
        blender,
        "--offline-mode",
        "--enable-event-simulate",
        "--python",
        shutil.copy(Path(__file__).with_name("walk.py"), tmp_path),
    )
    assert json.loads(said.split("SEEN")[1].splitlines()[0]) == {
        "counts in": True,
        "sounds": ["Calibration", "Count-in", "Music"],
        "both run": True,
        "one clock": True,
        "one run": True,
        "first grade": "A",
        "stopped": [0, False, "Scene"],
        "workspace": ["Lesson", "Eightcount", False],
        "watched to the end of the move": True,
        "advice": "straighten your left elbow",
        "clicked to": 3.0,
        "after opening a file": [0, None, "Longer arm"],
    }
    routine = read_routine(tmp_path / "Study.routine")
    assert ([move.cue for move in routine.moves], round(routine.tempo)) == (["Rise now", "Reach now"], 104)
    assert all(words in (tmp_path / "report.html").read_text("utf-8") for words in ("Zoë", "Longer arm", "C*"))
    assert [path.name for path in tmp_path.glob("*.mp4") if path.stem != "demonstration"] == ["zoe.mp4"]
    red, _, blue, _ = np.moveaxis(Player((tmp_path / "zoe.mp4").read_bytes(), 1280).at(3)[125:480].astype(int), -1, 0)
    assert (((red > 150) & (red > blue + 50)).sum() > 100, (blue > red + 50).sum() > 3000) == (True, True)
