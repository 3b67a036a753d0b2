"""Pack the source, with the pose model and wheels for one kind of machine, as a Blender extension."""

import argparse
import json
import platform
import re
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from pathlib import Path

from eightcount.core.errors import EightcountError  # pyright: ignore[reportMissingImports]
from eightcount.vision import weights  # pyright: ignore[reportMissingImports]

ROOT = Path(__file__).resolve().parents[1]
PACKAGES = ("addon", "bridge", "core", "models", "sample_scenes", "vision")
DATA = ("LICENSE", "core/report/*.css", "models/weights/*", "vision/*.npz")
PYTHONS = ("3.11", "3.13")
_GLIBCS = ("_2_28", "_2_27", "_2_26", "_2_17", "2014")
# Blender's name for a platform, and the newest wheel tags that all its supported systems can load.
WHEEL_TAGS = {
    "linux-x64": tuple(f"manylinux{glibc}_x86_64" for glibc in _GLIBCS),
    "linux-arm64": tuple(f"manylinux{glibc}_aarch64" for glibc in _GLIBCS),
    "windows-x64": ("win_amd64",),
    "windows-arm64": ("win_arm64",),
    "macos-arm64": ("macosx_14_0_arm64",),
    "macos-x64": ("macosx_14_0_x86_64",),
}
ALL = ("windows-x64", "macos-arm64", "linux-x64")
WITHOUT_LITERT = ("windows-arm64", "macos-x64")
# The bridge imports this package too, outside Blender, so it must not import bpy until asked.
ENTRY = '''"""Eightcount, a dance teacher inside Blender."""


def register():
    from . import addon

    addon.register()


def unregister():
    from . import addon

    addon.unregister()
'''


def this_platform() -> str:
    system = {"darwin": "macos", "win32": "windows"}.get(sys.platform, "linux")
    return f"{system}-{'arm64' if platform.machine().lower() in ('arm64', 'aarch64') else 'x64'}"


def download_wheels(requirements: list[str], target: str, folder: Path) -> list[Path]:
    for python in PYTHONS:
        before = set(folder.iterdir())
        # Every Python gets the versions that the first did.
        pins = ["==".join(wheel.name.split("-")[:2]) for wheel in before]
        subprocess.run(
            [
                *(sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:"),
                *(f"--platform={tag}" for tag in WHEEL_TAGS[target]),
                *(f"--python-version={python}", f"--dest={folder}", *(pins or requirements)),
            ],
            check=True,
            stdout=sys.stderr,
        )
        # Once any wheel names one Python, Blender allows only those that are named, and overlooks "abi3".
        for wheel in set(folder.iterdir()) - before if before else ():
            tag = "cp" + python.replace(".", "")
            wheel.rename(wheel.with_name(re.sub(r"-cp\d+-abi3-", f"-{tag}-{tag}-", wheel.name)))
    return sorted(folder.iterdir())


def build(target: str, output: Path) -> Path:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    output.mkdir(parents=True, exist_ok=True)
    path = output / f"eightcount-{project['version']}-{target}.zip"
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory(dir=output) as drafts:
        camera = [] if target in WITHOUT_LITERT else project["optional-dependencies"]["camera"]
        # Blender brings its own NumPy, and a marker would be read as of the machine that builds.
        needed = [name.partition(";")[0] for name in project["dependencies"] + camera if not name.startswith("numpy")]
        wheels = download_wheels(needed, target, Path(folder))
        manifest = {
            "schema_version": "1.0.0",
            "id": "eightcount",
            "version": project["version"],
            "name": "Eightcount",
            "tagline": project["description"],
            "maintainer": "The Eightcount project",
            "type": "add-on",
            "tags": ["Animation", "Import-Export"],
            "blender_version_min": "4.3.0",
            "license": [f"SPDX:{project['license']}"],
            "platforms": [target],
            "wheels": [f"./wheels/{wheel.name}" for wheel in wheels],
            "permissions.files": "Read motion capture and routines, and save takes",
            "permissions.camera": "Follow the learner; no picture is stored or sent",
            "permissions.network": "Talk to its own bridge, and to a tracker that you choose",
        }
        draft = Path(drafts, path.name)
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(
                "blender_manifest.toml", "".join(f"{key} = {json.dumps(value)}\n" for key, value in manifest.items())
            )
            archive.writestr("__init__.py", ENTRY)
            for source in [
                *(file for pattern in DATA for file in sorted(ROOT.glob(pattern))),
                *(file for package in PACKAGES for file in sorted((ROOT / package).rglob("*.py"))),
            ]:
                archive.write(source, source.relative_to(ROOT))
            for model in weights.fetch(weights.folder()) if camera else ():
                archive.write(model, f"vision/{weights.FOLDER.name}/{model.name}")
            for wheel in wheels:
                archive.write(wheel, f"wheels/{wheel.name}", zipfile.ZIP_STORED)
        draft.replace(path)
    return path


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="run.py extension", description=__doc__)
    parser.add_argument(
        "--platform", choices=[*WHEEL_TAGS, "all"], default=this_platform(), help=f"all: {', '.join(ALL)}"
    )
    parser.add_argument("-o", "--output", type=Path, default=ROOT / "dist", metavar="DIR")
    args = parser.parse_args()
    try:
        for target in ALL if args.platform == "all" else [args.platform]:
            print(build(target, args.output), flush=True)
    except subprocess.CalledProcessError:
        sys.exit("The wheels could not be downloaded; pip says why above.")
    except EightcountError as error:
        sys.exit(str(error))
