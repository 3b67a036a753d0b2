"""The real pykinect_azure package on a test double of its native libraries. No hardware is involved."""

import os

import numpy as np
import pytest

from bridges import Bridge
from eightcount.core.conventions import Options
from eightcount.core.formats import read_routine
from support import limb_errors, recording
from trackers import build_kinect_double

FRAMES = 120


@pytest.fixture
def kinect(tmp_path):
    sdk = build_kinect_double(tmp_path, FRAMES)

    def start(script, source="kinect"):
        double = {"DOUBLE_FRAMES": "frames", "DOUBLE_LOG": "log", "DOUBLE_SCRIPT": script}
        libraries = ("--k4a", sdk / "libk4a.so", "--k4abt", sdk / "libk4abt.so")
        return Bridge("--source", source, *libraries, "--record", "a.take", cwd=tmp_path, env=os.environ | double)

    return start


def assert_is_the_recording(path, degrees):
    take = read_routine(path).measured
    original = read_routine(recording("kinect/azure_positions.csv"), Options(turn=0)).motion[:FRAMES]
    assert len(take) == FRAMES
    assert np.nanmedian(limb_errors(take.positions, original.positions)) < degrees
    assert np.abs(take.joint("pelvis") - original.joint("pelvis"))[30:, 2].max() < 0.08
    return take


def test_time_outs_colour_only_captures_and_unplugging_lose_no_frame(kinect, tmp_path):
    with kinect("..ttt.....cc..c...s...." + 20 * "." + "u" + 20 * "." + "ctc") as bridge:
        heard = bridge.until("status", lambda status: status["frames"] == FRAMES)
        bridge.ask("stop")
        code, _, errors = bridge.finish()
    assert code == 0, errors
    faults = list(dict.fromkeys(status["fault"] for status in heard["status"]))
    assert faults == ["", "The Kinect was unplugged", "No Kinect is connected"]
    assert heard["status"][-1]["fault"] == ""
    assert (tmp_path / "log").read_text().splitlines() == ["telemetry off", "open", "close", "open", "close"]
    # The double's accelerometer calls the camera level, which the real one was not.
    assert np.diff(assert_is_the_recording(tmp_path / "a.take", 15).times).max() > 0.7


def test_a_recording_plays_to_its_end_on_its_own_clock(kinect, tmp_path):
    (tmp_path / "good.mkv").write_text("stands for a recording")
    with kinect("c....s", "kinect:good.mkv") as bridge:
        code, status, errors = bridge.finish()
    assert (code, status["frames"]) == (0, FRAMES), errors
    assert assert_is_the_recording(tmp_path / "a.take", 12).duration == pytest.approx((FRAMES - 1) / 30, abs=0.01)


def test_a_file_that_is_no_recording_is_named(kinect, tmp_path):
    (tmp_path / "film.mkv").write_text("something else")
    with kinect("", "kinect:film.mkv") as bridge:
        code, _, errors = bridge.finish()
    assert (code, errors.splitlines()[-1]) == (1, "eightcount: film.mkv: this is not an Azure Kinect recording")
    assert not (tmp_path / "a.take").exists()


def test_a_missing_library_is_one_line(tmp_path):
    with Bridge("--source", "kinect", "--k4a", tmp_path / "libk4a.so") as bridge:
        code, said, errors = bridge.finish()
    assert (code, said, errors.count("\n")) == (1, "", 1)
    assert "libk4a.so: the library cannot be loaded" in errors
