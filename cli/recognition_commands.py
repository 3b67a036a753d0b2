"""What train, recognize and evaluate do."""

import json
import os
import time
from argparse import Namespace
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from itertools import compress
from pathlib import Path
from typing import Any

from ..core import formats
from ..core.errors import EightcountError, naming
from ..core.files import replacing
from ..core.motion import Motion
from ..core.routine import Routine
from ..models import architectures, datasets, following
from ..models.clips import Clip
from ..models.confusion import drawn
from ..models.evaluation import Evaluation, folds
from ..models.model import Model, Verdict
from ..models.recogniser import Run
from ..models.segmenting import segments
from .inputs import read
from .output import complain, note, plain, progress, show

_TOGETHER = 32
"""Takes that are judged at once, which is several times quicker than one by one."""


def train(args: Namespace) -> None:
    checkpoint = args.output.with_name(args.output.name + ".partial") if args.output.name else args.output
    run, leads = replace(_run(args), checkpoint=checkpoint), os.environ.get("RANK", "0") == "0"
    if args.output.is_dir() or args.output.suffix.lower() in formats.SUFFIXES:
        raise EightcountError(f"{args.output}: this names a folder or a motion; try a name such as moves.safetensors")
    clips = _clips(args)
    model = Model.trained(clips, args.arch, run)
    # Under torchrun every process ends with the same model.
    if leads:
        model.save(args.output)
        checkpoint.unlink(missing_ok=True)
        note(f"Wrote {args.output}: {model.architecture}, {len(model.labels)} moves from {len(clips)} takes")


def recognize(args: Namespace) -> int:
    known, entries = _known(args) if args.segment else _model(args), list[dict[str, Any]]()
    size = 1 if args.segment else _TOGETHER
    for paths in (args.motions[start : start + size] for start in range(0, len(args.motions), size)):
        for entry in _entries(known, paths, args):
            entries.append(entry)
            if not args.json and "error" not in entry:
                _show(_described(entry))
    failures = sum("error" in entry for entry in entries)
    if args.json and failures < len(entries):
        show(json.dumps(entries))
    return int(failures > 0)


def evaluate(args: Namespace) -> None:
    if args.output and args.output.suffix.lower() != ".svg":
        raise EightcountError(f"{args.output}: the confusion matrix is drawn as .svg")
    if args.model and args.arch:
        raise EightcountError("give either a --model to test, or an --arch to cross-validate")
    if args.model:
        model, clips = _model(args), _clips(args)
        result, method = Evaluation.of(model, clips, model.recognise(clips)), f"tested on {args.folder}"
    else:
        model, result, method = _cross_validated(args)
    summary = {"architecture": model.architecture, "method": method} | result.to_json()
    _show([json.dumps(summary)] if args.json else _tabulated(summary))
    if args.output:
        with replacing(args.output) as draft:
            draft.write_text(drawn(result, f"{model.architecture}: {summary['accuracy']:.1%} right"), "utf-8")


def _cross_validated(args: Namespace) -> tuple[Model, Evaluation, str]:
    run, clips = _run(args), _clips(args)
    with naming(args.folder):
        masks, by_person = folds(clips, args.seed)
    tested: list[Clip] = []
    verdicts: list[Verdict] = []
    models = (Model.trained(list(compress(clips, ~mask)), args.arch, run) for mask in masks)
    for number, (mask, model) in enumerate(zip(masks, models), 1):
        tested += (held_out := list(compress(clips, mask)))
        verdicts += model.recognise(held_out)
        note(f"Fold {number} of {len(masks)} done")
    how = "people kept apart" if by_person else "at random: a dancer may be on both sides"
    return model, Evaluation.of(model, tested, verdicts), f"{len(masks)} folds, {how}"  # pyright: ignore[reportPossiblyUnboundVariable]


def _run(args: Namespace) -> Run:
    if args.arch is not None:
        architectures.architecture(args.arch)
    if (args.steps is not None and args.steps < 1) or not 0 <= args.seed < 2**32:
        raise EightcountError("the steps must be 1 or more, and the seed from 0 to 4294967295")
    return Run(args.seed, args.steps, args.device, report=_progress())


def _progress() -> Callable[[int, int, float], None]:
    """A line every few seconds, with the time left."""
    first, began, said = 0, 0.0, 0.0

    def report(step: int, steps: int, loss: float) -> None:
        nonlocal first, began, said
        now = time.monotonic()
        if not first:
            first, began, said = step, now, now
            note(f"Training for {steps} steps" if step == 1 else f"Resuming at step {step} of {steps}")
        elif now - said > 5 or step == steps:
            left, said = (now - began) / (step - first) * (steps - step), now
            note(f"Step {step} of {steps}, loss {loss:.3f}, {left:.0f} s to go")
        if step == steps:
            first = 0

    return report


def _clips(args: Namespace) -> list[Clip]:
    people = None if args.people is None else [name.strip() for name in args.people.split(",")]
    return datasets.read_clips(args.folder, partial(_motion, args), people, partial(progress, title="Reading"))


def _motion(args: Namespace, path: Path) -> Motion:
    return read(path, args).motion


def _known(args: Namespace) -> Model | Routine:
    if args.model is None:
        from ..sample_scenes import first_steps

        return first_steps.routine()
    return read(args.model, args).bare() if args.model.suffix.lower() in formats.SUFFIXES else Model.load(args.model)


def _model(args: Namespace) -> Model:
    if isinstance(known := _known(args), Model):
        return known
    with naming(args.model):
        return Model.demonstrated(known)


def _entries(known: Model | Routine, paths: list[Path], args: Namespace) -> list[dict[str, Any]]:
    """One for each motion. A take that cannot be read does not cost the others their results."""
    entries: dict[Path, dict[str, Any]] = {path: {"motion": str(path)} for path in paths}
    clips: dict[Path, Clip] = {}
    for path, entry in entries.items():
        try:
            with naming(path):
                if isinstance(known, Routine):
                    found = following.recognise_moves(known, datasets.read_any(path, partial(_motion, args)))
                else:
                    known.recogniser.check(clip := datasets.read_clip(path, partial(_motion, args)))
                    if not args.segment:
                        clips[path] = clip
                        continue
                    found = segments(known, clip)
                entry["segments"] = list(map(_rounded, found))
        except EightcountError as error:
            complain(error)
            entry |= {"error": str(error), "label": None, "confidence": 0.0}
    if isinstance(known, Model):
        for path, verdict in zip(clips, known.recognise(list(clips.values()))):
            entries[path] |= _rounded(verdict)
    return [entries[path] for path in paths]


def _rounded(result: Any) -> dict[str, Any]:
    return {name: round(value, 3) if isinstance(value, float) else value for name, value in asdict(result).items()}


def _show(lines: list[str]) -> None:
    show("\n".join(map(plain, lines)))


def _described(entry: dict[str, Any]) -> list[str]:
    if "segments" in entry:
        lines = [
            "  {start:6.1f} to {end:6.1f} s  {label} ({confidence:.0%})".format(**span) for span in entry["segments"]
        ]
        return [f"{entry['motion']}:" + " no move" * (not lines), *lines]
    if entry["label"] is None:
        return [f"{entry['motion']}: no move that is known (the nearest is {entry['nearest']})"]
    return [f"{entry['motion']}: {entry['label']} ({entry['confidence']:.0%})"]


def _tabulated(summary: dict[str, Any]) -> list[str]:
    def share(value: float | None) -> str:
        return "-" if value is None else f"{value:.1%}"

    names = {
        "accuracy": "accuracy",
        "precision": "precision",
        "recall": "recall",
        "f1": "F1",
        "rejection_rate": "rejected",
    }
    names |= {"unknown_rejected": "untaught moves rejected"} if summary["unknown_rejected"] is not None else {}
    flops = "" if summary["flops"] is None else f"{summary['flops'] / 1e6:,.1f} MFLOPs and "
    labels, width = [*summary["labels"], "rejected"], min(max(map(len, summary["labels"])), 40)
    lines = [
        f"{summary['architecture']}, {summary['clips']} takes, {summary['method']}",
        ", ".join(f"{words} {share(summary[key])}" for key, words in names.items()),
        f"{summary['parameters']:,} parameters; {flops}{summary['latency_ms']:.1f} ms for a take",
        f"  {'':{width}}  takes  precision  recall      F1  taken for",
    ]
    for row, (label, own) in enumerate(summary["moves"].items()):
        wrong = ", ".join(f"{labels[i]} ({n})" for i, n in enumerate(summary["confusion"][row]) if n and i != row)
        figures = f"{own['clips']:5}  {share(own['precision']):>9}  {share(own['recall']):>6}  {share(own['f1']):>6}"
        lines.append(f"  {label:{width}}  {figures}  {wrong}".rstrip())
    return lines
