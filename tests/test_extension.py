"""The extension's zip, installed by Blender's own installer. The wheels in it are empty stand-ins."""

import importlib.util
import os
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

from support import ROOT, watched

PRACTISE = """
import sys, time, bpy
bpy.ops.extensions.package_install_files(filepath=sys.argv[1], repo="user_default", enable_on_install=True)
from bl_ext.user_default.eightcount.addon import live
from bl_pkg.cli.blender_ext import python_versions_from_wheels
bpy.ops.eightcount.try_sample()
while live.tick() and not live.session.status.frames:
    time.sleep(0.02)
print("RESULT", live.session.status.state, sorted(python_versions_from_wheels(sys.argv[2:])))
"""


@pytest.fixture
def extension(tmp_path):
    def download(command, **_):
        options = dict(word.split("=", 1) for word in command if word.startswith("--") and "=" in word)
        tag = {"3.11": "cp311-cp311", "3.13": "cp312-abi3"}[options["--python-version"]]
        with zipfile.ZipFile(Path(options["--dest"], f"standin-1.0-{tag}-any.whl"), "w") as wheel:
            wheel.writestr("standin-1.0.dist-info/RECORD", "")

    spec = importlib.util.spec_from_file_location("build_extension", ROOT / "tools/build_extension.py")
    spec.loader.exec_module(builder := importlib.util.module_from_spec(spec))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(subprocess, "run", download)
        return builder.build(builder.this_platform(), tmp_path)


def test_it_installs_on_both_pythons_and_starts_its_own_bridge_on_loopback(extension, tmp_path):
    with zipfile.ZipFile(extension) as archive:
        wheels = [name for name in archive.namelist() if name.endswith(".whl")]
    done, addresses = watched(
        [sys.executable, "-c", PRACTISE, extension, *wheels],
        tmp_path / "calls",
        env=os.environ | {"BLENDER_USER_RESOURCES": str(tmp_path)},
        cwd=tmp_path,
    )
    assert "RESULT playing [(3, 11), (3, 13)]" in done.stdout, done.stderr
    assert addresses == {"127.0.0.1"}
    assert not list(tmp_path.glob("extensions/user_default/eightcount/bridge/__pycache__"))


def test_it_carries_the_pose_model_and_every_data_file(extension):
    with zipfile.ZipFile(extension) as archive:
        names, manifest = set(archive.namelist()), archive.read("blender_manifest.toml")
    data = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]["package-data"]
    files = {
        path.relative_to(ROOT).as_posix()
        for package, patterns in data.items()
        for pattern in patterns
        for path in ROOT.joinpath(*package.split(".")[1:]).glob(pattern)
    }
    assert {"vision/blazepose/pose_landmark_full.tflite", "vision/lifting.npz"} <= files <= names
    assert b"permissions.camera" in manifest
