"""Set Eightcount up and run it, with nothing but Python.

python run.py demo [-o DIR]    write the sample routine's video, .blend and scores
python run.py test [ARGS]      run the tests; ARGS go to pytest
python run.py setup            install everything into .venv, and fetch the pose model
python run.py extension        write the Blender extension into dist/: for this machine, or --platform all
"""

# This file must parse on any Python that a user may have, to tell them which one they need.
from __future__ import annotations

import ctypes
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = Path(os.environ.get("EIGHTCOUNT_VENV", ROOT / ".venv"))
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
BPY_PYTHONS = ("3.11", "3.13")
EXTRAS = {"blender", "camera", "kinect", "models", "dev"}
# The release that the tests run on. Left to choose, pip takes the newest, and passes over a CPU build that is at hand.
TORCH = "torch==2.13.0"
# Debian's package, and a library in it that Blender or OpenCV loads even without a display.
LIBRARIES = {
    "libegl1": "libEGL.so.1",
    "libegl-mesa0": "libEGL_mesa.so.0",
    "libgl1": "libGL.so.1",
    "libglib2.0-0": "libglib-2.0.so.0",
    "libxi6": "libXi.so.6",
    "libxkbcommon0": "libxkbcommon.so.0",
    "libsm6": "libSM.so.6",
    "libxxf86vm1": "libXxf86vm.so.1",
    "libxfixes3": "libXfixes.so.3",
    "libxrender1": "libXrender.so.1",
}


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def step(command: list[str], failure: str) -> None:
    if subprocess.call(command, stdout=sys.stderr, env=dict(os.environ, DEBIAN_FRONTEND="noninteractive")):
        sys.exit(failure)


def version_of(command: list[str]) -> str | None:
    probe = "import sys; print('%d.%d' % sys.version_info[:2] if sys.maxsize > 2**32 else '')"
    try:
        return subprocess.run([*command, "-c", probe], capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return None


def find_python() -> list[str]:
    """A Python for which Blender publishes its module: this one if it will do."""
    candidates = [[sys.executable]]
    for version in BPY_PYTHONS:
        candidates += [[f"python{version}"], ["py", f"-{version}"]]
        for pattern in (
            f".pyenv/versions/{version}.*/bin/python",
            f".local/share/uv/python/cpython-{version}.*/bin/python",
        ):
            candidates += [[str(path)] for path in sorted(Path.home().glob(pattern))]
    for command in candidates:
        if version_of(command) in BPY_PYTHONS:
            return command
    sys.exit(
        f"Blender's Python module needs 64-bit Python {' or '.join(BPY_PYTHONS)}, and neither was found. "
        "Install one from https://www.python.org/downloads/ and run this again."
    )


def loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def install_system_packages(packages: list[str]) -> None:
    """Where that takes no password; otherwise say how."""
    if not shutil.which("apt-get"):
        say(f"Blender may need your system's equivalents of these Debian packages: {' '.join(packages)}")
        return
    may_sudo = shutil.which("sudo") and not subprocess.run(["sudo", "-n", "true"], capture_output=True).returncode
    how = f"sudo apt-get update && sudo apt-get install -y {' '.join(packages)}"
    if os.geteuid() != 0 and not may_sudo:
        sys.exit(f"Some system packages are missing. Run this, then try again:\n    {how}")
    say(f"Installing {' '.join(packages)}")
    apt = ["apt-get", "-qq"] if os.geteuid() == 0 else ["sudo", "-n", "apt-get", "-qq"]
    subprocess.call([*apt, "update"], stdout=sys.stderr)
    step([*apt, "install", "-y", "--no-install-recommends", *packages], f"That failed. Try it yourself:\n    {how}")


def prepare_system(python: list[str]) -> None:
    if not sys.platform.startswith("linux"):
        return
    missing = [package for package, library in LIBRARIES.items() if not loads(library)]
    if "libegl-mesa0" in missing or (shutil.which("apt-get") and not any(Path("/usr/lib").glob("*/dri/swrast_dri.so"))):
        missing.append("libgl1-mesa-dri")
    if python != [str(PYTHON)] and subprocess.run([*python, "-c", "import ensurepip"], capture_output=True).returncode:
        missing.append(f"python{version_of(python)}-venv")
    if missing:
        install_system_packages(missing)


def prepare(extras: set[str]) -> None:
    """Bring .venv up to date with pyproject.toml, keeping the extras that it has."""
    working = version_of([str(PYTHON)]) in BPY_PYTHONS and any(PYTHON.parent.glob("pip*"))
    python = [str(PYTHON)] if working else find_python()
    prepare_system(python)
    stamp = VENV / "eightcount-installed"
    digest = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    had, *installed = stamp.read_text().split() if working and stamp.exists() else [""]
    if had == digest and extras <= set(installed):
        return
    if not working:
        say(f"Making {VENV}")
        step([*python, "-m", "venv", str(VENV)], f"Could not make {VENV}.")
    wanted = sorted(extras | set(installed))
    say(
        "Installing Eightcount and what it needs" + "; Blender is about 400 MB" * ("blender" in extras - set(installed))
    )
    project = f"{ROOT}[{','.join(wanted)}]" if wanted else str(ROOT)
    install = [str(PYTHON), "-m", "pip", "install", "--quiet", "--editable", project]
    step(install + [TORCH] * ("models" in wanted), "The installation failed; pip says why above.")
    stamp.write_text(" ".join([digest, *wanted]))


def prepare_everything() -> None:
    prepare(EXTRAS)
    step([str(PYTHON), "-m", "eightcount.cli", "pose-model"], "The pose model could not be fetched.")


def main(arguments: list[str]) -> int:
    task, rest = (arguments[0], arguments[1:]) if arguments else ("", [])
    if task == "demo":
        prepare({"blender"})
        return subprocess.call([str(PYTHON), "-m", "eightcount.cli", "demo", *rest])
    if task == "test":
        prepare_everything()
        return subprocess.call([str(PYTHON), "-m", "pytest", *rest], cwd=ROOT)
    if task == "setup":
        prepare_everything()
        say(f"Ready. The command is {PYTHON.with_name('eightcount')}")
        return 0
    if task == "extension":
        prepare(set())
        return subprocess.call([str(PYTHON), str(ROOT / "tools" / "build_extension.py"), *rest])
    say(str(__doc__))
    return 0 if task in ("-h", "--help") else 2


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
