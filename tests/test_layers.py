"""Who may import what."""

import ast
import subprocess
import sys
import tomllib

import pytest

from support import ROOT

BLENDER = {"bpy", "bpy_extras", "gpu", "gpu_extras", "blf", "mathutils", "bmesh"}
ALLOWED = {
    "core": {"numpy", "c3d", "av"},
    "sample_scenes": {"numpy", "core"},
    "bridge": {"numpy", "zmq", "pythonosc", "pykinect_azure", "core", "models", "vision"},
    "addon": {"numpy", "zmq", "av", "uharfbuzz", "fontTools", "core", "models", "sample_scenes", "vision", *BLENDER},
    "models": {"numpy", "torch", "safetensors", "sklearn", "core", "sample_scenes"},
    "vision": {"numpy", "av", "PIL", "ai_edge_litert", "core"},
    "cli": {"core", "bridge", "addon", "models", "sample_scenes", "vision"},
}


def imports(path):
    """Top-level names; the project's own are given without `eightcount`."""
    folders = path.relative_to(ROOT).parts[:-1]
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = folders[: len(folders) + 1 - node.level] if node.level else ()
            yield from ((*base, *(node.module or alias.name).split("."))[0] for alias in node.names)


@pytest.mark.parametrize("package", ALLOWED)
def test_a_package_imports_only_what_lies_below_it(package):
    used = {name for path in (ROOT / package).rglob("*.py") for name in imports(path)}
    assert used - sys.stdlib_module_names - {package} <= ALLOWED[package]
    assert not used & {"pickle", "marshal", "shelve"}


def test_the_addon_starts_no_threads():
    assert not {name for path in (ROOT / "addon").rglob("*.py") for name in imports(path)} & {"threading", "concurrent"}


def test_run_needs_only_the_standard_library():
    assert set(imports(ROOT / "run.py")) <= sys.stdlib_module_names


def test_every_folder_of_source_is_installed():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]["packages"]
    folders = {path.parent.relative_to(ROOT).parts for package in ALLOWED for path in (ROOT / package).rglob("*.py")}
    assert sorted(listed) == sorted(".".join(("eightcount", *parts)) for parts in folders)


def test_scoring_starts_neither_blender_nor_zeromq(tmp_path):
    script = f"""
import sys
from eightcount.cli import main
from eightcount.core.formats import write_motion
from eightcount.sample_scenes.first_steps import routine
write_motion(routine().motion[:60], name := {str(tmp_path / "a.csv")!r})
assert main(["score", name, name]) == main(["convert", name, name + ".bvh"]) == 0
assert not {{"bpy", "zmq", "av", "torch"}} & sys.modules.keys()
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
