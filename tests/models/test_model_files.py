"""Models as they were written keep opening; a stranger's either works or is refused. FUZZ sets the examples."""

import contextlib
import json
import subprocess
import sys
from dataclasses import asdict, replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from eightcount.core.errors import EightcountError
from eightcount.models import training
from eightcount.models.architectures import ARCHITECTURES
from eightcount.models.clips import Clip
from eightcount.models.model import Model
from eightcount.models.recogniser import Run
from eightcount.models.segmenting import segments
from fuzz import fuzzing, with_bytes_changed, with_value_changed
from support import ROOT

KEPT = ("kernel", "ghost-gcn", "fusion")


def stored(name):
    return ROOT / f"tests/stored/version-1.{name}.safetensors"


def opened(path):
    with safe_open(path, "np") as file:
        return load_file(path), json.loads(file.metadata()["eightcount"])


def write(path, arrays, details):
    arrays = {name: np.array(value, order="C") for name, value in arrays.items()}
    save_file(arrays, path, {"eightcount": details if isinstance(details, str) else json.dumps(details)})
    return path


@pytest.mark.parametrize("name", KEPT)
def test_a_stored_model_gives_the_answers_that_it_gave_when_it_was_written(name):
    answers, model = load_file(stored("answers")), Model.load(stored(name))
    clips = [Clip(points.astype("f4"), sensor=sensor) for points, sensor in zip(answers["points"], answers["sensor"])]
    assert [verdict.label for verdict in model.recognise(clips[:3])] == ["step touch", "plié", "arabesque"]
    assert np.allclose(model.judge(clips)[0], answers[name], atol=2e-3)


def test_a_file_that_is_no_model_of_this_version_is_refused_by_name(tmp_path):
    arrays, details = opened(stored("kernel"))
    torch.save({"weights": 1}, tmp_path / "pickled")
    (tmp_path / "cut").write_bytes(stored("kernel").read_bytes()[:20_000])
    for path, cause in {
        tmp_path / "pickled": "not an Eightcount",
        tmp_path / "cut": "damaged",
        write(tmp_path / "newer", arrays, details | {"version": 2}): "saved by a newer Eightcount; update",
        write(tmp_path / "other", arrays, details | {"kind": "checkpoint"}): "checkpoint, not the model",
        write(tmp_path / "deep", arrays, "[" * 100_000): "damaged",
        write(tmp_path / "unlabelled", arrays, details | {"labels": ["one", "too few"]}): "damaged",
        write(tmp_path / "nan", arrays | {"gate.stillest": np.nan}, details): "damaged",
    }.items():
        with pytest.raises(EightcountError, match=f"{path.name}: .*{cause}"):
            Model.load(path)


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")
def test_a_small_file_cannot_ask_for_much_memory_or_time(tmp_path):
    (network, of_network), (kernel, of_kernel) = opened(stored("ghost-gcn")), opened(stored("kernel"))
    options = [{"width": 4096, "depths": [6] * 16}, {"width": 10**9}, {"depths": [4096] * 16}, {"span": 10**8}]
    paths = [write(tmp_path / f"o{n}", network, of_network | {"options": own}) for n, own in enumerate(options)]
    wide = {"architecture": "ann-hmm-gnn", "options": {"layers": [4096] * 16}}
    changes = [{"recogniser.points": np.ones(shape, "f2")} for shape in ((3, 30_000, 15, 3), (10**9, 0, 15, 3))]
    paths += [write(tmp_path / f"a{n}", kernel | own, of_kernel) for n, own in enumerate(changes)]
    changes = [wide, {"labels": ["a"] * 10**6}, {"labels": ["a"] * 10**5}, {"seconds": [1, 2, 1e12]}]
    paths += [write(tmp_path / f"d{n}", kernel, of_kernel | own) for n, own in enumerate(changes)]
    script = """
import resource, sys
from pathlib import Path
from eightcount.core.errors import EightcountError
from eightcount.models import ghost
from eightcount.models.model import Model
held = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (held + (300 << 20),) * 2)
for path in sys.argv[1:]:
    try:
        Model.load(Path(path))
    except EightcountError as error:
        print("memory" not in repr(error.__context__))
"""
    done = subprocess.run([sys.executable, "-c", script, *paths], capture_output=True, text=True, timeout=60)
    assert done.stdout.split() == ["True"] * len(paths), done.stderr


def damage(data, source, path):
    arrays, details = opened(source)
    how = data.draw(st.sampled_from(["details", "details", "array", "array", "array", "bytes"]))
    if how == "details":
        details = json.dumps(with_value_changed(data, details))
    elif how == "array":
        # Most of a network's arrays are alike, so the few others get an even chance.
        own = [name for name in sorted(arrays) if "net." not in name]
        value = arrays.pop(name := data.draw(st.sampled_from(own) | st.sampled_from(sorted(arrays))))
        rows = np.atleast_1d(value)
        forms = [rows[:1], rows[1:], rows[..., 1:], rows.T, rows[None], rows.ravel(), rows.sum(), -value, value > 0]
        forms += [np.r_[rows, rows], value.astype("i1"), value.astype("f8"), value.astype("f2"), 0.5 + value]
        forms += [np.full(value.shape, odd, "f4") for odd in (0, 1e38, -1e38, 1e-44, np.nan)]
        arrays[data.draw(st.sampled_from([name] * 9 + ["other"]))] = data.draw(st.sampled_from(forms))
    write(path, arrays, details)
    if how == "bytes":
        content, end = path.read_bytes(), data.draw(st.sampled_from([600, path.stat().st_size]))
        path.write_bytes(with_bytes_changed(data, content[:end]) + content[end:])
    return path


@pytest.fixture(scope="module")
def files(trained, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    for name in ARCHITECTURES:
        trained(name).save(folder / name)
    return folder


@fuzzing
@given(st.data())
def test_a_damaged_model_works_or_is_refused(files, clips, data):
    path = damage(data, files / data.draw(st.sampled_from(list(ARCHITECTURES))), files / "bad")
    with contextlib.suppress(EightcountError):
        model, clip = Model.load(path), clips[1][0]
        found = [*model.recognise([clip]), *segments(model, replace(clip, points=clip.points[:10]))]
        assert json.dumps(list(map(asdict, found)), allow_nan=False, ensure_ascii=False).encode()
        assert model.recogniser.cost(clip).parameters


@pytest.fixture(scope="module")
def stopped(clips, tmp_path_factory):
    """A training with one step still to take."""
    path = tmp_path_factory.mktemp("stopped") / "partial"
    run = Run(steps=2, device="cpu", checkpoint=path, options={"width": 4, "depths": (1,)})
    with pytest.MonkeyPatch.context() as patch, contextlib.suppress(ZeroDivisionError):
        patch.setattr(training, "SAVE_EVERY", 0)
        Model.trained(clips[0][::6], "ghost", replace(run, report=lambda *now: 1 / 0))
    return run


@settings(max_examples=fuzzing.max_examples // 2)
@given(st.data())
def test_a_damaged_checkpoint_is_resumed_passed_over_or_refused(stopped, clips, data):
    path = damage(data, stopped.checkpoint, stopped.checkpoint.with_name("bad"))
    try:
        model = Model.trained(clips[0][::6], "ghost", replace(stopped, checkpoint=path))
    except EightcountError as error:
        assert "delete" in str(error)
    else:
        assert all(np.isfinite(value).all() for value in model.recogniser.state.values())
