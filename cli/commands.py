"""What each command does."""

import json
from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..core import formats, scoring
from ..core.conventions import parse_names
from ..core.errors import EightcountError
from ..core.files import check_readable, replacing
from ..core.routine import Routine
from ..core.take import matched
from .inputs import allowances_of, keep_inputs, read, settings_of, start_blender
from .output import complain, describe, note, progress, show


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
    keep_inputs(args.output, args.input)
    routine = read(args.input, args)
    formats.write_motion(routine.motion, args.output)
    _tell(args.input, routine)


def retarget(args: Namespace) -> None:
    keep_inputs(args.output, args.motion, args.avatar)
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


def score(args: Namespace) -> int:
    settings, routine = settings_of(args), read(args.teacher, args)
    scores: list[scoring.Score] = []
    entries: list[dict[str, Any]] = []
    for path in args.learners:
        try:
            scores.append(scoring.score(*matched(routine, read(path, args), settings)))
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
        keep_inputs(output, args.teacher, args.learner)
    _feedback(read(args.teacher, args), read(args.learner, args), settings_of(args), args.output, args.blend)


def bridge(args: Namespace) -> None:
    from ..bridge import command

    settings = replace(allowances_of(args), mirrored=args.mirrored)
    show(json.dumps(command.run(args, lambda path: read(path, args), settings)))


def _feedback(
    routine: Routine, learner: Routine, settings: scoring.Settings, video: Path, blend: Path | None
) -> scoring.Score:
    start_blender()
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


def _tell(path: Path, routine: Routine) -> None:
    if routine.motion.notes:
        note(f"{path}: {'; '.join(routine.motion.notes)}")
