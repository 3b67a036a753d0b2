"""The commands that convert, retarget, split and stream a motion."""

import json
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from ..core import formats
from ..core.conventions import parse_names
from ..core.errors import EightcountError
from ..core.files import check_readable
from ..core.names import SAVED_SUFFIXES
from ..core.routine import Routine
from .inputs import allowances_of, check_output, read, start_blender
from .output import note, show


def convert(args: Namespace) -> None:
    check_output(args.output, formats.WRITERS, args.input)
    routine = read(args.input, args)
    formats.write_motion(routine.motion, args.output)
    _tell(args.input, routine)


def retarget(args: Namespace) -> None:
    check_output(args.output, SAVED_SUFFIXES, args.motion, args.avatar)
    routine, chosen = read(args.motion, args), parse_names(args.bone)
    rate = routine.motion.rate if args.fps is None else args.fps
    if not 1 <= rate <= 2000:
        raise EightcountError(f"{rate:g} frames per second is not between 1 and 2000; choose with --fps")
    if args.avatar is not None:
        check_readable(args.avatar)
    start_blender()
    from ..addon.retargeting import retarget_to_file

    retarget_to_file(routine, args.avatar, args.output, rate, not args.free_feet, chosen)
    _tell(args.motion, routine)


def segment(args: Namespace) -> None:
    from ..core.segment import propose_moves

    check_output(args.output, (".routine",), args.motion)
    routine = read(args.motion, args)
    if args.tempo is not None:
        if not (1 <= args.tempo <= 1000 and abs(args.first_count) < 3600):
            raise EightcountError("the tempo must be from 1 to 1000 counts a minute, and count 1 within the hour")
        routine = replace(routine, tempo=args.tempo, first_count=args.first_count, tempo_changes=())
    moves = propose_moves(routine, args.moves)
    if args.output is not None:
        revised = replace(routine, moves=moves, identity=routine.lineage, revision=routine.revision + 1)
        formats.write_routine(revised if routine.identity else replace(routine, moves=moves), args.output)
    if args.json:
        show(
            json.dumps(
                [{"name": move.name, "start": round(move.start, 3), "end": round(move.end, 3)} for move in moves]
            )
        )
    else:
        show("\n".join(f"{move.name:8} {move.start:7.2f} to {move.end:.2f} s" for move in moves))


def bridge(args: Namespace) -> None:
    from ..bridge import command

    settings = replace(allowances_of(args), mirrored=args.mirrored)
    show(json.dumps(command.run(args, lambda path: read(path, args), settings)))


def _tell(path: Path, routine: Routine) -> None:
    if routine.motion.notes:
        note(f"{path}: {'; '.join(routine.motion.notes)}")
