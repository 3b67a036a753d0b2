"""Small files that would take hours or terabytes. A command opens each, with a cap on memory and processor time."""

import io
import json
import resource
import zipfile

import numpy as np
import pytest

from eightcount.core.formats import write_motion
from support import ROOT, command, dance, recording

STORED = ROOT / "tests/stored"
CAPS = {resource.RLIMIT_AS: 1 << 30, resource.RLIMIT_CPU: 15}
JOINTS = ",".join(f"{side}_{part}_{axis}" for side in ("left", "right") for part in ("hip", "knee") for axis in "xyz")


def bvh(joints="", closing="", frames="0\n", timing="Frames: 1\nFrame Time: 0.01"):
    root = "ROOT Hips { OFFSET 0 0 0 CHANNELS 1 Xrotation"
    return f"HIERARCHY\n{root}\n{joints}\n{closing}}}\nMOTION\n{timing}\n{frames}"


def joint(name):
    return f"JOINT {name} {{ OFFSET 1 1 0 CHANNELS 0 "


def trc(labels, rows):
    return "x\nDataRate\tUnits\n30\tmm\nFrame#\tTime\t" + "\t\t\t".join(labels) + "\n" + rows


def routine(compression=zipfile.ZIP_DEFLATED, header=None, **entries):
    with zipfile.ZipFile(STORED / "version-2.routine") as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    parts["routine.json"] = json.dumps(json.loads(parts["routine.json"]) | (header or {}))
    with zipfile.ZipFile(file := io.BytesIO(), "w", compression, compresslevel=1) as archive:
        for name, content in (parts | {name.replace("_", "."): value for name, value in entries.items()}).items():
            with archive.open(name, "w") as entry:
                for block in content if isinstance(content, list) else [content]:
                    entry.write(block.encode() if isinstance(block, str) else block)
    return file.getvalue()


def understated(content, name):
    """The zip's directory says that this entry is of 100 bytes."""
    size = content.rindex(name.encode()) - 22
    return content[:size] + (100).to_bytes(4, "little") + content[size + 4 :]


def array(values):
    np.save(file := io.BytesIO(), values)
    return file.getvalue()


def take(records=b"", **changes):
    line, _, own = (STORED / "version-2.take").read_bytes().partition(b"\n")
    return json.dumps(json.loads(line) | changes).encode() + b"\n" + (records or own)


ZEROS = [bytes(1 << 20)]
CASES = {
    "many joints.bvh": (lambda: bvh((joint("a") + "}") * 5001), "limit of 5,000"),
    "deep.bvh": (lambda: bvh((joint("LeftHand") + joint("LeftLeg")) * 2400, "}" * 4800), "limit of 500"),
    "hands.bvh": (
        lambda: bvh(joint("a") * 490 + (joint("LeftHand") + "}" + joint("LeftForeArm") + "}") * 2200, "}" * 490),
        "not humanoid",
    ),
    "long name.bvh": (lambda: bvh(joint("Ab" * 500_000), "}"), "not humanoid"),
    "spaces.bvh": (lambda: bvh(timing="Frames" + " " * 500_000 + "x\nx"), "lacks MOTION"),
    "frames.bvh": (lambda: bvh(frames="0\n" * 20_000_000), "limit of 4,000,000"),
    "blank.csv": (lambda: "a" + " \n" * 3_000_000, "no header"),
    "dashes.csv": (lambda: "a" + "-" * 500_000 + "q", "no header"),
    "columns.csv": (
        lambda: "time," + ",".join(f"p{n}LASI_{a}" for n in range(50_000) for a in "xyz"),
        "limit of 5,000",
    ),
    "subjects.csv": (
        lambda: "time," + ",".join(f"p{n}LASI_{a}" for n in range(4900) for a in "xyz") + "\n0" + ",1" * 14700,
        "markers are missing",
    ),
    "rate.csv": (lambda: f"time (s),{JOINTS}\n" + "".join(f"{n}e-6{',1' * 12}\n" for n in range(9)), "5,000 a second"),
    "hours.csv": (lambda: f"time (s),{JOINTS}\n0{',1' * 12}\n20000{',1' * 12}\n", "limit of 4 hours"),
    "short rows.trc": (lambda: trc([f"m{n}" for n in range(4000)], "1\t0\n" * 200_000), "limit of 300,000,000"),
    "zeros.routine": (lambda: routine(music=ZEROS * 100), "unpacks to"),
    "understated.routine": (lambda: understated(routine(music=ZEROS * 600), "music"), "damaged"),
    "bzip2.routine": (lambda: routine(zipfile.ZIP_BZIP2), "damaged"),
    "header.routine": (lambda: routine(zipfile.ZIP_STORED, routine_json="[" + "[]," * 20_000_000), "limit of 16 MB"),
    "nested.routine": (lambda: routine(routine_json="[" * 100_000), "damaged"),
    "bytes.routine": (
        lambda: routine(times_npy=array(np.zeros(5_000_000, np.int8)), positions_npy=array(np.zeros(0))),
        "limit of 4,000,000",
    ),
    "moves.routine": (lambda: routine(header={"moves": [0] * 5001}), "limit of 5,000 moves"),
    "nested.take": (lambda: b"[" * 100_000 + b"\n", "damaged"),
    "frames.take": (lambda: take(bytes(15 * 4_100_000), joints=[], segments=[]), "limit of 4,000,000"),
}


def refusal(path):
    def cap():
        for kind, most in CAPS.items():
            resource.setrlimit(kind, (most, most))

    done = command("convert", path, path.with_name("out.csv"), preexec_fn=cap)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr[-500:]
    assert len(done.stderr) < 1000
    return done.stderr


@pytest.fixture(autouse=True)
def one_thread(monkeypatch):
    """OpenBLAS reserves addresses for each core."""
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")


@pytest.mark.parametrize("name", CASES)
def test_it_is_refused_quickly_with_the_cause(tmp_path, name):
    make, cause = CASES[name]
    (tmp_path / name).write_bytes(content.encode() if isinstance(content := make(), str) else content)
    assert cause in refusal(tmp_path / name)


@pytest.mark.parametrize("filling", ["begin ", "\n", " "])
def test_a_skeleton_that_never_ends_is_refused(tmp_path, filling):
    skeleton = recording("cmu/05.asf").read_text().partition(":bonedata")[0]
    (tmp_path / "a.asf").write_text(f"{skeleton}:bonedata\n{filling * 300_000}x")
    (tmp_path / "a.amc").write_text("1\nroot 0 0 0 0 0 0\n")
    assert "damaged" in refusal(tmp_path / "a.amc")


def test_a_file_past_two_gigabytes_is_not_read(tmp_path):
    write_motion(dance(0, 1), path := tmp_path / "a.bvh")
    with path.open("r+b") as file:
        file.truncate(3 << 30)
    assert "limit of 2 GB" in refusal(path)
