"""The wheel, installed and run outside the checkout. Whatever it does with the network is watched."""

import json
import os
import runpy
import shutil
import subprocess
import sys

import av
import pytest

from eightcount.addon.live.process import free_ports
from eightcount.core.formats import read_routine, write_motion
from support import ROOT, dance, recording, watched

STORED = ROOT / "tests/stored"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder, pip = tmp_path_factory.mktemp("Tanzschule für 舞"), [sys.executable, "-m", "pip", "--quiet"]
    shutil.copytree(ROOT, folder / "source", ignore=shutil.ignore_patterns(".*", "tests", "dist", "demo", "*.egg-info"))
    subprocess.run([*pip, "wheel", "--no-deps", "-w", folder, folder / "source"], check=True)
    subprocess.run([*pip, "install", "--no-deps", "--target", folder / "site", *folder.glob("*.whl")], check=True)
    shutil.rmtree(folder / "source")
    return folder / "site"


@pytest.fixture
def run(site, tmp_path):
    def run(*arguments, without=()):
        script = f"""
import sys
sys.modules.update(dict.fromkeys({without!r}))
from eightcount import cli
assert cli.__file__.startswith({str(site)!r})
sys.exit(cli.main())
"""
        line, environment = (
            [sys.executable, "-c", script, *map(str, arguments)],
            {"PYTHONPATH": str(site), "PYTHONUTF8": "1"},
        )
        return watched(line, tmp_path / "calls", cwd=tmp_path, env=os.environ | environment)

    return run


def test_the_demo_needs_only_blender_and_reaches_for_no_address(run, tmp_path):
    done, addresses = run("demo", "-o", folder := tmp_path / "my démo 舞", without=("torch", "PIL", "ai_edge_litert"))
    assert (done.returncode, addresses) == (0, set()), done.stderr
    assert done.stdout.startswith("Simulated learner: ")
    seconds = read_routine(folder / "first-steps.routine").motion.duration
    with av.open(str(folder / "feedback.mp4")) as container:
        assert container.streams.video[0].frames == round(30 * seconds) + 1 + 30 * (3 * 3 + 5)
    assert (folder / "charleston.routine").exists()
    assert (folder / "stage.blend").stat().st_size > 100_000
    assert len(json.loads((folder / "scores.json").read_text("utf-8"))[0]["advice"]) == 3


def test_the_bridge_and_its_recogniser_keep_to_loopback(run):
    take, routine = STORED / "version-2.take", STORED / "version-2.routine"
    done, addresses = run("bridge", "--source", f"replay:{take}", "--routine", routine, "--port", free_ports())
    assert (done.returncode, addresses) == (0, {"127.0.0.1"}), done.stderr


def test_reading_a_video_and_training_a_network_reach_for_no_address(run, tmp_path):
    for start in range(4):
        write_motion(dance(3 * start, 3 * start + 2), tmp_path / f"takes/move {start // 2}/{start}.csv")
    video = min(recording("multicam/pose2sim").rglob("*.mp4"))
    for line in (
        ("convert", video, "a.csv"),
        ("train", "takes", "-o", "a.safetensors", "--arch", "lstm", "--steps", 2),
    ):
        done, addresses = run(*line)
        assert (done.returncode, addresses) == (0, set()), done.stderr


@pytest.mark.parametrize(
    ("module", "extra", "line"),
    [
        ("bpy", "blender", ("demo",)),
        ("ai_edge_litert", "camera", ("bridge", "--source", "webcam", "--port", free_ports())),
        ("pykinect_azure", "kinect", ("bridge", "--source", "kinect", "--port", free_ports())),
    ],
)
def test_a_missing_extra_is_named_with_the_command_that_adds_it(run, module, extra, line):
    done, _ = run(*line, without=(module,))
    assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
    assert f'{sys.executable} -m pip install "eightcount[{extra}]"' in done.stderr


@pytest.mark.parametrize(("task", "extras"), [("extension", ""), ("demo", "[blender]")])
def test_run_asks_pip_for_what_its_first_task_needs(tmp_path, monkeypatch, task, extras):
    monkeypatch.setenv("EIGHTCOUNT_VENV", str(tmp_path))
    main, calls = runpy.run_path(str(ROOT / "run.py"))["main"], []
    monkeypatch.setattr(subprocess, "call", lambda line, **_: calls.append(line) or 0)
    assert main([task]) == 0
    assert [line[-1] for line in calls if "pip" in line] == [f"{ROOT}{extras}"]
