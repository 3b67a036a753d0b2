"""What each command does. Blender is started only by those that need it."""

import json
from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..core import formats, scoring
from ..core.conventions import UNITS, Options, parse_names
from ..core.errors import EightcountError
from ..core.files import check_readable, replacing
from ..core.routine import Routine
from ..core.take import matched
from .output import describe, note, progress, results, show


def complain(error: EightcountError) -> None:
    note(f"eightcount: {error}")


def demo(args: Namespace) -> None:
    from ..sample_scenes import first_steps

    folder, routine = args.output, first_steps.routine()
    learner = Routine(first_steps.LEARNER, first_steps.simulated_learner(routine.motion))
    result = _feedback(routine, learner, scoring.Settings(), folder / "feedback.mp4", folder / "stage.blend")
    formats.write_routine(routine, folder / "first-steps.routine")
    formats.write_motion(learner.motion, folder / "simulated-learner.csv")
    with replacing(folder / "scores.json") as draft:
        draft.write_text(json.dumps([{"learner": learner.name} | result.to_json()], indent=1), "utf-8")
    note(f"Wrote feedback.mp4, stage.blend, scores.json and both motions in {folder}")


def convert(args: Namespace) -> None:
    _keep_inputs(args.output, args.input)
    routine = _read(args.input, args)
    formats.write_motion(routine.motion, args.output)
    _tell(args.input, routine)


def retarget(args: Namespace) -> None:
    _keep_inputs(args.output, args.motion, args.avatar)
    routine, chosen = _read(args.motion, args), parse_names(args.bone)
    rate = routine.motion.rate if args.fps is None else args.fps
    if not 1 <= rate <= 2000:
        raise EightcountError(f"{rate:g} frames per second is not between 1 and 2000; choose with --fps")
    if args.avatar is not None:
        check_readable(args.avatar)
    _blender()
    from ..addon.retargeting import retarget_to_file

    retarget_to_file(routine, args.avatar, args.output, rate, not args.free_feet, chosen)
    _tell(args.motion, routine)


def score(args: Namespace) -> int:
    settings, routine = _settings(args), _read(args.teacher, args)
    scores: list[scoring.Score] = []
    entries: list[dict[str, Any]] = []
    for path in args.learners:
        try:
            scores.append(scoring.score(*matched(routine, _read(path, args), settings)))
        except EightcountError as error:
            # One unreadable take does not cost the others their results.
            complain(error)
            entries.append({"learner": str(path), "error": str(error), "total": None, "pose": None, "timing": None})
            continue
        if args.json:
            entries.append(
                {"learner": str(path)} | scores[-1].to_json() | ({"level": scoring.level(scores)} if args.level else {})
            )
        else:
            show(describe(str(path), scores[-1]))
    if args.json and scores:
        show(json.dumps(entries))
    elif args.level and scores:
        show(f"Level: {scoring.level(scores) or 'too little seen to tell'}")
    return int(len(scores) < len(args.learners))


def render(args: Namespace) -> None:
    for output in filter(None, (args.output, args.blend)):
        _keep_inputs(output, args.teacher, args.learner)
    _feedback(_read(args.teacher, args), _read(args.learner, args), _settings(args), args.output, args.blend)


def bridge(args: Namespace) -> None:
    from ..bridge import command

    settings = replace(_allowances(args), mirrored=args.mirrored)
    show(json.dumps(command.run(args, lambda path: _read(path, args), settings)))


def _feedback(
    routine: Routine, learner: Routine, settings: scoring.Settings, video: Path, blend: Path | None
) -> scoring.Score:
    _blender()
    from ..addon import files
    from ..addon.stage import save_stage
    from ..addon.video import render_video
    from ..core.stage import set_stage

    files.check_name(video, (".mp4",))
    if blend is not None:
        files.check_name(blend, (".blend",))
    routine, measured, settings = matched(routine, learner, settings)
    result = scoring.score(routine, measured, settings)
    stage = set_stage(routine, learner.motion, learner.name, result)
    render_video(stage, video, progress)
    if blend is not None:
        save_stage(stage, blend)
    show(describe(learner.name, result))
    return result


def _blender() -> None:
    results()
    try:
        from .. import addon
    except ImportError as error:
        raise EightcountError(
            f"this needs Blender's Python module ({error}): in the project's folder run "
            '"python run.py setup", or on Python 3.11 or 3.13 "pip install \'.[blender]\'"'
        ) from error
    addon.register()


def _read(path: Path, args: Namespace) -> Routine:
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
    _blender()
    from ..addon import files

    return files.read_routine(path, options)


def _settings(args: Namespace) -> scoring.Settings:
    clock = None if args.delay is None else scoring.Clock(args.delay)
    return replace(_allowances(args), mirrored=False if args.no_mirror else None, clock=clock)


def _allowances(args: Namespace) -> scoring.Settings:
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


def _keep_inputs(output: Path, *inputs: Path | None) -> None:
    if output.exists() and any(path and path.exists() and output.samefile(path) for path in inputs):
        raise EightcountError(f"{output}: this is also an input; choose another name for the output")


def _tell(path: Path, routine: Routine) -> None:
    if routine.motion.notes:
        note(f"{path}: {'; '.join(routine.motion.notes)}")
