"""Damaged files either work all the way to a report, or are refused with our own error."""

import contextlib
import io
import json
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eightcount.core import wire
from eightcount.core.assessment import assess
from eightcount.core.errors import EightcountError
from eightcount.core.formats import avatar_file, glb, read_routine, write_motion
from eightcount.core.motion import Motion
from eightcount.core.report import write_report
from fuzz import fuzzing, with_bytes_changed, with_value_changed, with_words_changed
from support import ROOT, dance, recording

STORED = ROOT / "tests/stored"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fuzz")
    for suffix in ("bvh", "csv"):
        write_motion(dance(0, 0.3), folder / f"clean.{suffix}")
    return folder


def survives(path, content, as_teacher=False):
    path.write_bytes(content)
    with contextlib.suppress(EightcountError), np.errstate(all="ignore"):
        opened = read_routine(path)
        routine, take = (
            (opened, read_routine(STORED / "version-2.take"))
            if as_teacher
            else (read_routine(STORED / "version-2.routine"), opened)
        )
        found = assess(routine, take)
        assert json.dumps(found.to_json(), allow_nan=False)
        write_report(routine, [found], path.with_name("report.html"))


@fuzzing
@pytest.mark.parametrize("suffix", ["bvh", "csv"])
@given(st.data())
def test_our_own_text_formats(folder, suffix, data):
    survives(folder / f"bad.{suffix}", with_words_changed(data, (folder / f"clean.{suffix}").read_text()))


@fuzzing
@pytest.mark.parametrize("suffix", ["amc", "asf", "trc"])
@given(st.data())
def test_recorded_text_formats(folder, suffix, data):
    sources = {
        "amc": recording("cmu/05_13.amc"),
        "asf": recording("cmu/05.asf"),
        "trc": min(recording("multicam/pose2sim").rglob("*.trc")),
    }
    texts = {kind: path.read_text() for kind, path in sources.items()}
    texts |= {"amc": texts["amc"].partition("\n6\n")[0] + "\n", "trc": "".join(texts["trc"].splitlines(True)[:12])}
    contents = {kind: text.encode() for kind, text in texts.items()} | {suffix: with_words_changed(data, texts[suffix])}
    (folder / "bad.asf").write_bytes(contents["asf"])
    kind = suffix.replace("asf", "amc")
    survives(folder / f"bad.{kind}", contents[kind])


@fuzzing
@pytest.mark.parametrize("name", ["Eb015pi", "Eb015sr", "PiG_Calibration-FlatFoot-Full"])
@given(st.data())
def test_a_c3d_file(folder, name, data):
    content = recording(f"markers/{name}.c3d").read_bytes()
    head = data.draw(st.sampled_from([24, 1500, 20_000]))
    survives(folder / "bad.c3d", with_bytes_changed(data, content[:head]) + content[head:])


def test_a_c3d_file_that_names_no_processor_is_called_damaged(folder):
    content = recording("markers/Eb015pi.c3d").read_bytes()
    (folder / "bad.c3d").write_bytes(content[:512] + bytes(4) + content[516:])
    with pytest.raises(EightcountError, match="damaged"):
        read_routine(folder / "bad.c3d")


@fuzzing
@given(st.data())
def test_an_avatar(data):
    content, numbers = glb.split(recording("rigs/CesiumMan.glb").read_bytes())
    with contextlib.suppress(EightcountError):
        content = with_value_changed(data, content)
        assert "animations" not in glb.split(avatar_file.checked(glb.joined(content, numbers))[0])[0]


@fuzzing
@given(st.data())
def test_a_routine(folder, data):
    with zipfile.ZipFile(STORED / "version-2.routine") as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    if name := data.draw(
        st.sampled_from([None, None, None, "times.npy", "positions.npy", "confidence.npy", "rotations.npy"])
    ):
        parts[name] = with_bytes_changed(data, parts[name])
    else:
        parts["routine.json"] = json.dumps(with_value_changed(data, json.loads(parts["routine.json"])))
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    content = with_bytes_changed(data, file.getvalue()) if data.draw(st.integers(0, 5)) == 5 else file.getvalue()
    survives(folder / "bad.routine", content, as_teacher=True)


@fuzzing
@given(st.data())
def test_a_take(folder, data):
    line, _, records = (STORED / "version-2.take").read_bytes().partition(b"\n")
    if data.draw(st.booleans()):
        line = json.dumps(with_value_changed(data, json.loads(line))).encode()
    else:
        records = with_bytes_changed(data, records)
    survives(folder / "bad.take", line + b"\n" + records)


@pytest.mark.parametrize("times", [[0, 1e-9, 2e-9, 1], [0, 1e-3, 2e-3, 14000]])
def test_a_few_frames_cannot_stand_for_millions(times):
    with pytest.raises(EightcountError, match="beyond the limit"):
        Motion.of(times, dance().positions[:4])


@fuzzing
@given(st.data())
def test_the_wire(data):
    frame, status = json.loads(wire.encode_frame(wire.Frame(dance()[:1]))), wire.Status().to_json()
    with contextlib.suppress(EightcountError):
        assert len(wire.frame_of(wire.decode(json.dumps(with_value_changed(data, frame)).encode())).body) == 1
    with contextlib.suppress(EightcountError):
        assert isinstance(wire.decode_status(json.dumps(with_value_changed(data, status)).encode()).state, str)
