"""The commands, each in a process of its own."""

import json
import os
import subprocess
import sys

import av
import pytest

from eightcount.core.formats import read_motion, read_routine, write_motion
from eightcount.core.simulate import Fault, with_fault
from support import ROOT, command, dance, limb_errors, recorded, recording


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_motion(dance(4, 7), "teacher.bvh")
    write_motion(with_fault(dance(4, 7), Fault("left_elbow", 40)), "Zoë 1.csv")
    return tmp_path


def frames_of(video):
    with av.open(str(video)) as container:
        kinds = [(frame.format.name, frame.width, frame.height) for frame in container.decode(video=0)]
    assert set(kinds) == {("yuv420p", 1280, 720)}
    return len(kinds)


def test_real_capture_renders(tmp_path):
    done = command(
        "render", recording("cmu/05_19.bvh"), recording("cmu/05_20.bvh"), "-o", tmp_path / "feedback.mp4", "--no-ending"
    )
    assert done.returncode == 0, done.stderr
    assert frames_of(tmp_path / "feedback.mp4") == round(30 * recorded("cmu/05_19.bvh").duration) + 1


def test_score_prints_one_object_for_each_learner_in_order(folder):
    done = command("score", "teacher.bvh", "Zoë 1.csv", "teacher.bvh", "--json")
    first, second = json.loads(done.stdout)
    promised = {"total", "pose", "timing", "joints", "lag_s", "mirrored", "seen", "moves", "timeline", "advice"}
    assert promised <= first.keys()
    assert (first["joints"]["left_elbow"], second["total"], done.stderr) == (pytest.approx(40, abs=2), 100, "")


@pytest.mark.parametrize("option", [("--exclude", "left_arm"), ("--exclude", "Left Elbow, head")])
def test_score_takes_the_teachers_settings(folder, option):
    assert "straighten your left elbow" in command("score", "teacher.bvh", "Zoë 1.csv").stdout
    said = command("score", "teacher.bvh", "Zoë 1.csv", *option, "--level").stdout
    assert said.startswith("Zoë 1.csv: 100, grade A")
    assert said.endswith("Level: advanced\n")


def test_one_unreadable_take_does_not_cost_the_others_their_scores(folder):
    done = command("score", "teacher.bvh", "gone.csv", "teacher.bvh", "--json")
    assert (done.returncode, [entry["total"] for entry in json.loads(done.stdout)]) == (1, [None, 100])


def test_segment_prints_its_moves_and_can_write_them(folder):
    done = command("segment", "teacher.bvh", "--moves", 2, "--tempo", 120, "--json", "-o", "split.routine")
    first, second = json.loads(done.stdout)
    assert (first["start"], first["end"] % 0.5, second["end"]) == (0, 0, 3)
    assert read_routine("split.routine").moves[1].start == second["start"]
    assert "1 to " in command("segment", "teacher.bvh", "--moves", 0).stderr


def test_a_report_is_written_though_one_file_is_unreadable(folder):
    (folder / "bad.take").write_text("junk")
    done = command(
        "report", "teacher.bvh", "Zoë 1.csv", folder, "teacher.bvh", "-o", "class.html", "--csv", "class.csv"
    )
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    for name in ("class.html", "class.csv"):
        said = (folder / name).read_text("utf-8")
        assert ("Zoë 1" in said, "bad.take: this is not a take" in said, str(folder) in said) == (True, True, False)
    assert "also an input" in command("report", "teacher.bvh", "Zoë 1.csv", "-o", "Zoë 1.csv").stderr


def test_convert_says_what_it_decided_and_never_writes_over_its_input(folder):
    done = command("convert", "teacher.bvh", "new/out.csv")
    assert "units: cm; +Y up" in done.stderr
    assert limb_errors(read_motion("new/out.csv").positions, dance(4, 7).positions).max() < 0.1
    assert "also an input" in command("convert", "teacher.bvh", "./teacher.bvh").stderr


@pytest.mark.parametrize("output", ["out.blend", "out.glb", "out.fbx"])
def test_what_retarget_writes_is_the_same_dance_with_no_chatter_in_the_results(folder, output):
    done = command("retarget", "teacher.bvh", "-o", output)
    assert (done.returncode, done.stdout) == (0, "")
    assert json.loads(command("score", "teacher.bvh", output, "--json").stdout)[0]["total"] > 97


@pytest.mark.parametrize(
    "line",
    [
        ("convert", "bad.bvh", "out.csv"),
        ("score", "teacher.bvh", "bad.bvh"),
        ("render", "teacher.bvh", "bad.bvh", "-o", "out.mp4"),
        ("retarget", "bad.bvh", "-o", "out.blend"),
        ("bridge", "--source", "replay:bad.bvh"),
    ],
)
@pytest.mark.parametrize(("keep", "cause"), [(None, "No such file"), (0, "empty"), (20_000, "cut off")])
def test_a_bad_file_is_one_line_and_leaves_nothing(folder, line, keep, cause):
    if keep is not None:
        (folder / "bad.bvh").write_bytes((folder / "teacher.bvh").read_bytes()[:keep])
    before = set(folder.iterdir())
    done = command(*line)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert done.stderr.startswith("eightcount: bad.bvh: ")
    assert cause in done.stderr
    assert set(folder.iterdir()) == before


@pytest.mark.parametrize("name", ["rigs/human-male.glb", "cmu/85_12.fbx"])
def test_a_cut_off_file_that_blender_reads_is_one_line_too(folder, name):
    (cut := folder / recording(name).name).write_bytes(recording(name).read_bytes()[:100_000])
    for line in (("retarget", "teacher.bvh", "--avatar", cut, "-o", "out.blend"), ("convert", cut, "out.csv")):
        done = command(*line)
        assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
        assert done.stderr.startswith(f"eightcount: {cut}: ")
    assert not list(folder.glob("*out*"))


def test_run_explains_itself_without_installing_anything():
    done = subprocess.run([sys.executable, ROOT / "run.py"], capture_output=True, text=True)
    assert done.returncode == 2
    assert "python run.py demo" in done.stderr


@pytest.mark.parametrize("name", ["Valse à 3 temps, 舞 100% #1", "a:b", "[*] {x} $HOME", os.fsdecode(b"caf\xe9")])
def test_any_name_will_do_for_a_file_or_a_folder(folder, name):
    write_motion(dance(4, 4.3), motion := f"{name}/{name}.bvh")
    for line in (
        ("retarget", motion, "-o", blend := f"{name}/{name}.blend"),
        ("render", blend, motion, "-o", f"{name}/{name}.mp4", "--no-ending"),
        ("report", motion, motion, "-o", f"{name}/{name}.html"),
    ):
        done = command(*line)
        assert (done.returncode, done.stderr.count("\n") <= 1) == (0, True), done.stderr
    assert len(list((folder / name).iterdir())) == 4


def test_a_wrong_name_for_the_output_is_found_before_anything_is_read(folder):
    for line in (
        ("convert", "gone.bvh", "a.txt"),
        ("retarget", "gone.bvh", "-o", "a.txt"),
        ("render", "gone.bvh", "gone.bvh", "-o", "a.txt"),
    ):
        assert command(*line).stderr.startswith("eightcount: a.txt: the name must end in")
