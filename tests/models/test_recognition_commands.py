import json
import os
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from eightcount.addon.live.process import free_ports
from eightcount.cli import main, recognition_commands
from eightcount.core.formats import write_motion, write_routine
from eightcount.models.model import Model
from support import ROOT, command, dance, sample


@pytest.fixture
def run(capsys, monkeypatch):
    monkeypatch.setattr(recognition_commands, "show", print)
    return lambda *arguments: (main(list(map(str, arguments))), *capsys.readouterr())


def test_a_school_trains_and_then_recognises_people_that_it_has_not_seen(school, tmp_path):
    model, takes = tmp_path / "new" / "model", sorted(school.glob("*/4/*"))
    trained = command("train", school, "-o", model, "--people", "0,1,2")
    assert (trained.returncode, trained.stdout, list(model.parent.iterdir())) == (0, "", [model])
    done = command("recognize", *takes, tmp_path / "missing.csv", "--model", model, "--json")
    *entries, failed = json.loads(done.stdout)
    assert [entry["label"] for entry in entries] == [path.parts[-3] for path in takes]
    assert all(0.5 < entry["confidence"] <= 1 for entry in entries)
    assert done.returncode == 1 and failed["label"] is None and "missing.csv" in done.stderr


def test_evaluate_keeps_people_apart_and_draws_labels_as_text(run, school, tmp_path):
    folder = shutil.copytree(school, tmp_path / "school")
    (folder / "reach").rename(folder / "<b>&reach")
    code, said, _ = run("evaluate", folder, "--json", "-o", tmp_path / "confusion.svg")
    result = json.loads(said)
    assert (code, result["accuracy"], result["f1"], result["rejection_rate"], result["clips"]) == (0, 1, 1, 0, 20)
    assert "people kept apart" in result["method"] and min(result[k] for k in ("parameters", "flops", "latency_ms")) > 0
    assert "<b>&reach" in ElementTree.parse(tmp_path / "confusion.svg").getroot().itertext()
    assert run("train", school, "-o", tmp_path / "model")[0] == 0
    assert "untaught moves rejected 0.0%" in run("evaluate", folder, "--model", tmp_path / "model")[1]


def test_a_routine_serves_as_a_model_and_the_sample_is_the_default(run, tmp_path):
    write_routine(sample(), routine := tmp_path / "a.routine")
    write_motion(dance(14.5, 18), one := tmp_path / "one.bvh")
    assert sample().moves[3].name in run("recognize", one, "--model", routine)[1]
    (entry,) = json.loads(run("recognize", routine, "--segment", "--json")[1])
    assert [span["label"] for span in entry["segments"]] == [move.name for move in sample().moves]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("train {tmp}/none -o {tmp}/m", "not a folder"),
        ("train {tmp} -o {tmp}/m", "subfolder for each move"),
        ("train {school}/reach/0/.. -o {tmp}", "names a folder"),
        ("train {school} -o {school}/reach/0/take.csv", "or a motion"),
        ("train {school} -o {tmp}/m --arch transformer", "not one of"),
        ("train {school} -o {tmp}/m --arch fusion", "sensor"),
        ("train {school} -o {tmp}/m --arch lstm --device abacus", "abacus"),
        ("train {school} -o {tmp}/m --steps 0", "steps"),
        ("train {school} -o {tmp}/m --people Ann", "the people are 0, 1"),
        ("evaluate {school} -o {tmp}/m.png", ".svg"),
        ("evaluate {school} --people 0", "two takes"),
        ("recognize {school}/reach/0/take.csv --model {tmp}/none", "none"),
    ],
)
def test_a_mistake_gets_one_line_that_names_it(line, cause, run, school, tmp_path):
    code, said, errors = run(*(word.format(tmp=tmp_path, school=school) for word in line.split()))
    assert (code, said, len(errors.splitlines()), list(tmp_path.iterdir())) == (1, "", 1, [])
    assert cause in errors


def test_each_architecture_works_without_the_extra_or_names_it(school, tmp_path):
    script = f"""
import sys
sys.modules.update(torch=None, sklearn=None, scipy=None)
from eightcount.cli import main
from eightcount.models.architectures import ARCHITECTURES
for name in sorted(ARCHITECTURES.keys() - {{"fusion"}}):
    code = main(["train", {str(school)!r}, "-o", {str(tmp_path / "model")!r}, "--arch", name, "--people", "0"])
    assert code == (name not in ("kernel", "one-shot", "dtw")), name
line = ["recognize", {str(school / "reach/0/take.csv")!r}]
assert main([*line, "--segment"]) == 0
assert main([*line, "--model", {str(ROOT / "tests/stored/version-1.ghost-gcn.safetensors")!r}]) == 1
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0 and done.stderr.count('-m pip install "eightcount[models]"') == 10, done.stderr


def test_names_in_any_script_work_and_stay_text(run, school, tmp_path):
    folder, labels = tmp_path / "école de danse", {"reach": "旋转 $(x)", "plié": "plie\u0301\x1b[31m"}
    for label, name in labels.items():
        shutil.copytree(school / label / "0", folder / name / "Zoe\u0308 Ö")
    model, takes = tmp_path / "мои шаги", sorted(folder.glob("*/*/*"))
    assert run("train", folder, "-o", model, "--people", "Zoë Ö")[0] == 0
    entries = json.loads(run("recognize", *takes, "--model", model, "--json")[1])
    assert [entry["label"] for entry in entries] == ["plié\x1b[31m", "旋转 $(x)"]
    said = run("recognize", *takes, "--model", model)[1] + run("recognize", *takes, "--model", model, "--segment")[1]
    said += run("evaluate", folder, "--model", model, "-o", tmp_path / "混淆.svg")[1]
    assert "\x1b" not in said and min(said.count(": 旋转 $(x)"), said.count("  plié [31m")) > 0
    assert "旋转 $(x)" in ElementTree.parse(tmp_path / "混淆.svg").getroot().itertext()


def test_two_processes_train_one_model(school, clips, tmp_path):
    """With the variables that torchrun sets."""
    line = [sys.executable, "-m", "eightcount.cli", "train", school, "-o", tmp_path / "model", "--arch", "siamese"]
    team = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(free_ports(1)), "WORLD_SIZE": "2", "LOCAL_WORLD_SIZE": "2"}
    children = [
        subprocess.Popen(
            [*line, "--steps", "10", "--device", "cpu", "--people", "0,1,2"],
            env=os.environ | team | {"RANK": rank, "OMP_NUM_THREADS": "1"},
            stderr=subprocess.PIPE,
            text=True,
        )
        for rank in "01"
    ]
    said = [child.communicate(timeout=120)[1] for child in children]
    assert [child.returncode for child in children] == [0, 0], said
    assert ["Step 10 of 10" in words for words in said] == [True, False]
    assert [v.label for v in Model.load(tmp_path / "model").recognise(clips[1])] == [clip.label for clip in clips[1]]
