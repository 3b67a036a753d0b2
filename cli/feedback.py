"""The commands that turn takes into scores, videos and reports."""

import json
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..core import formats, scoring
from ..core.assessment import Assessment, assess
from ..core.errors import EightcountError
from ..core.files import check_readable, replacing
from ..core.learners import takes_in
from ..core.routine import Routine
from ..core.steps import finish
from .inputs import check_output, read, settings_of, start_blender
from .output import complain, describe, note, progress, show


def demo(args: Namespace) -> None:
    from ..core.report import write_report
    from ..sample_scenes import LESSONS, first_steps, lesson

    folder, routine = args.output, first_steps.routine()
    learner = Routine(first_steps.LEARNER, first_steps.simulated_learner(routine.motion))
    take = assess(routine, learner)
    _film(take, folder / "feedback.mp4", folder / "stage.blend", arrows=True)
    write_report(routine, [take], folder / "report.html")
    for key in LESSONS:
        formats.write_routine(lesson(key), folder / f"{key.replace('_', '-')}.routine")
    formats.write_motion(learner.motion, folder / "simulated-learner.csv")
    with replacing(folder / "scores.json") as draft:
        draft.write_text(json.dumps([{"learner": learner.name} | take.to_json()], indent=1), "utf-8")
    note(
        f"Wrote feedback.mp4, stage.blend, report.html, scores.json, three lessons and the learner's motion in {folder}"
    )


def score(args: Namespace) -> int:
    scores: list[scoring.Score] = []
    entries: list[dict[str, Any]] = []
    for path, take in _assessed(read(args.teacher, args), args.learners, args):
        if isinstance(take, str):
            entries.append({"learner": str(path), "error": take, "total": None, "pose": None, "timing": None})
            continue
        scores.append(take.score)
        if args.json:
            entries.append(
                {"learner": str(path)} | take.to_json() | ({"level": scoring.level(scores)} if args.level else {})
            )
        else:
            show(describe(str(path), take))
    if args.json and scores:
        show(json.dumps(entries))
    elif args.level and scores:
        show(f"Level: {scoring.level(scores) or 'too little seen to tell'}")
    return int(len(scores) < len(args.learners))


def render(args: Namespace) -> None:
    for output, suffix in ((args.output, ".mp4"), (args.blend, ".blend")):
        check_output(output, (suffix,), args.teacher, args.learner, args.avatar)
    routine = read(args.teacher, args)
    take = assess(routine, read(args.learner, args, routine), settings_of(args))
    if args.avatar is not None:
        check_readable(args.avatar)
        start_blender()
        from ..addon.costume import pack_file

        take = replace(take, routine=replace(take.routine, avatar=pack_file(args.avatar)))
    style = {
        name: getattr(args, name) for name in ("lines", "portrait", "ghost", "as_danced", "arrows", "ending", "eevee")
    }
    _film(replace(take, learner=args.called or take.learner), args.output, args.blend, **style)


def report(args: Namespace) -> int:
    from ..core.report import SUFFIXES, write_report

    paths = [found for path in args.learners for found in (takes_in(path, True) or [path] if path.is_dir() else [path])]
    for output in (outputs := [path for path in (args.output, args.csv) if path]):
        check_output(output, SUFFIXES, args.teacher, *paths)
    routine, stems, takes, unread = read(args.teacher, args), Counter(path.stem for path in set(paths)), [], []
    for done, (path, take) in enumerate(_assessed(routine, paths, args), 1):
        progress(done / len(paths))
        if isinstance(take, str):
            unread.append(take.replace(str(path), path.name))
            continue
        # Files that name nobody, and share a name, are told apart by their folders.
        name = f"{path.parent.name}/{path.stem}" if take.learner == path.stem and stems[path.stem] > 1 else take.learner
        takes.append(replace(take.light(), learner=args.called or name))
    for output in outputs if takes else ():
        write_report(routine, takes, output, unread)
    return int(bool(unread))


def _assessed(routine: Routine, paths: list[Path], args: Namespace) -> Iterator[tuple[Path, Assessment | str]]:
    """One unreadable take does not cost the others their results; it comes with the reason."""
    settings = settings_of(args)
    for path in paths:
        try:
            yield path, assess(routine, read(path, args, routine), settings)
        except EightcountError as error:
            complain(error)
            yield path, str(error)


def _film(take: Assessment, path: Path, blend: Path | None, **choices: Any) -> None:
    start_blender()
    from ..addon import video
    from ..addon.video.scene import save_stage

    stage = video.stage_of(take, style := video.Style(**choices))
    finish(video.rendering(stage, path, style), progress)
    if blend is not None:
        save_stage(stage, blend, style.size)
    show(describe(take.learner, take))
