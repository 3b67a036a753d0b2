"""From a command's arguments to motions and settings. Blender is started only where it is needed."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from ..core import formats, scoring
from ..core.conventions import UNITS, Options, parse_names
from ..core.errors import EightcountError
from ..core.files import check_readable
from ..core.routine import Routine
from .output import results


def start_blender() -> None:
    results()
    try:
        from .. import addon
    except ImportError as error:
        raise EightcountError(
            f"this needs Blender's Python module ({error}): in the project's folder run "
            '"python run.py setup", or on Python 3.11 or 3.13 "pip install \'.[blender]\'"'
        ) from error
    addon.register()


def read(path: Path, args: Namespace) -> Routine:
    options = Options(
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
    )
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


def keep_inputs(output: Path, *inputs: Path | None) -> None:
    if output.exists() and any(path and path.exists() and output.samefile(path) for path in inputs):
        raise EightcountError(f"{output}: this is also an input; choose another name for the output")
