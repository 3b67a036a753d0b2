"""Every file format becomes a `Motion` here, and nowhere else."""

from collections.abc import Callable, Mapping
from importlib import import_module
from pathlib import Path

from ..conventions import Options, Raw, normalise
from ..errors import EightcountError, naming
from ..files import check_readable, replacing
from ..motion import Motion
from ..names import BLENDER_SUFFIXES, CAMERA_SUFFIXES, READERS, SUFFIXES
from ..names import VIDEO_SUFFIXES as VIDEO_SUFFIXES
from ..routine import Routine
from . import routine_file, take_file

Reader = Callable[[Path, Options], Raw]

WRITERS = {".csv": "table", ".bvh": "bvh_writer"}
_DEFAULTS = Options()


def is_from_camera(path: Path) -> bool:
    """A video, or OpenPose's output as a file or a folder."""
    return path.suffix.lower() in CAMERA_SUFFIXES or (path.is_dir() and any(path.glob("*.[jJ][sS][oO][nN]")))


def read_routine(path: Path | str, options: Options = _DEFAULTS, blender: Reader | None = None) -> Routine:
    """Read any supported file. A bare motion is a routine with no moves, named after its file.

    `blender` reads the formats that only Blender can.
    """
    path = Path(path)
    suffix = path.suffix.lower()
    if is_from_camera(path):
        raise EightcountError(f"{path}: videos and OpenPose's output are read by eightcount.vision.read")
    check_readable(path)
    with naming(path):
        if suffix == routine_file.SUFFIX:
            return routine_file.read(path)
        if suffix == take_file.SUFFIX:
            return take_file.read(path)
        if suffix in BLENDER_SUFFIXES:
            if blender is None:
                raise EightcountError(f"{suffix} files are read through Blender; use eightcount.addon.files")
            reader = blender
        else:
            reader = _module(READERS, suffix, SUFFIXES).read
        return Routine(routine_file.words(path.stem), normalise(reader(path, options), options))


def read_motion(path: Path | str, options: Options = _DEFAULTS, blender: Reader | None = None) -> Motion:
    return read_routine(path, options, blender).motion


def write_motion(motion: Motion, path: Path | str) -> None:
    path = Path(path)
    with naming(path):
        writer = _module(WRITERS, path.suffix.lower(), tuple(WRITERS))
    with replacing(path) as draft:
        writer.write(motion, draft)


def write_routine(routine: Routine, path: Path | str) -> None:
    with replacing(Path(path)) as draft:
        routine_file.write(routine, draft)


def _module(table: Mapping[str, str], suffix: str, known: tuple[str, ...]):  # noqa: ANN202
    # Imported on demand, so that a command pays only for the format it uses.
    if suffix not in table:
        raise EightcountError(f"the format {suffix or 'without a suffix'} is not one of {', '.join(known)}")
    return import_module(f".{table[suffix]}", __package__)
