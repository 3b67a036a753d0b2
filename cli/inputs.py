"""From a command's arguments to motions and settings. Blender is started only where it is needed."""

import atexit
from argparse import Namespace
from collections.abc import Collection
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from .. import vision
from ..core import formats, scoring
from ..core.conventions import Options, parse_names
from ..core.errors import EightcountError, missing_extra
from ..core.files import check_name, check_readable
from ..core.names import UNITS
from ..core.routine import Routine
from ..core.steps import finish
from .output import note, progress, results


@cache
def start_blender() -> None:
    results()
    try:
        from .. import addon
    except ImportError as error:
        raise missing_extra("this needs Blender's module, made for Python 3.11 and 3.13", "blender", error) from error
    from ..addon.files import start_afresh

    addon.register()
    # Blender's module hangs as it unloads while a driver in Python is open.
    atexit.register(start_afresh)


def options_of(args: Namespace) -> Options:
    return Options(
        unit=None
        if args.unit is None
        else UNITS.get(args.unit.lower()) or _number(args.unit, f"one of {', '.join(UNITS)} or a number"),
        up=args.up and (args.up if args.up[0] in "+-" else "+" + args.up).lower(),
        floor=args.floor,
        turn=args.turn,
        rate=args.rate,
        skip=args.skip,
        subject=args.subject,
        names=parse_names(args.name),
        lens=args.lens,
        selfie=args.selfie,
    )


def read(path: Path, args: Namespace, routine: Routine | None = None) -> Routine:
    """A video in which the music of `routine` is heard comes synchronised to it."""
    options = options_of(args)
    if formats.is_from_camera(path):
        found = finish(vision.reading(path, options, routine), partial(progress, title=f"Reading {path.name}"))
        # These two print all that was decided about a motion.
        for warning in () if args.command in ("convert", "retarget") else vision.warnings(found):
            note(f"{path}: {warning}")
        return found
    if path.suffix.lower() not in formats.BLENDER_SUFFIXES:
        return formats.read_routine(path, options)
    check_readable(path)
    start_blender()
    from ..addon import files

    return files.read_routine(path, options)


def settings_of(args: Namespace) -> scoring.Settings:
    clock = None if args.delay is None else scoring.Clock(args.delay)
    return replace(allowances_of(args), mirrored=False if args.no_mirror else None, clock=clock)


def allowances_of(args: Namespace) -> scoring.Settings:
    return scoring.Settings(
        strictness=args.strictness.lower(),
        exclude=tuple(_joint(name) for names in args.exclude for name in names.split(",")),
        limits={_joint(name): _number(most, "a number of degrees") for name, most in parse_names(args.limit).items()},
    )


def _joint(name: str) -> str:
    return "_".join(name.lower().replace("-", " ").split())


def _number(word: str, wanted: str) -> float:
    try:
        return float(word)
    except ValueError:
        raise EightcountError(f"{word!r} is not {wanted}") from None


def check_output(output: Path | None, suffixes: Collection[str], *inputs: Path | None) -> None:
    """Before the work, which may be long."""
    if output is not None:
        check_name(output, suffixes)
        keep_inputs(output, *inputs)


def keep_inputs(output: Path, *inputs: Path | None) -> None:
    if output.exists() and any(path and path.exists() and output.samefile(path) for path in inputs):
        raise EightcountError(f"{output}: this is also an input; choose another name for the output")
