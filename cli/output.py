"""Results to standard output, everything else to standard error."""

import os
import sys
from functools import cache
from typing import TextIO

from ..core.errors import EightcountError
from ..core.scoring import Score


@cache
def results() -> TextIO:
    """The real standard output. From here on its descriptor leads nowhere, since Blender chatters to it."""
    sys.stdout.flush()
    stream = os.fdopen(os.dup(1), "w", encoding=sys.stdout.encoding, errors="backslashreplace")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    return stream


def show(result: object) -> None:
    print(result, file=results(), flush=True)


def note(message: str) -> None:
    print(" ".join(message.splitlines()), file=sys.stderr)


def complain(error: EightcountError) -> None:
    note(f"eightcount: {error}")


def progress(done: int, of: int) -> None:
    if sys.stderr.isatty():
        print(f"\rRendering {100 * done // of}%", end="\n" * (done == of), file=sys.stderr, flush=True)


def describe(name: str, score: Score) -> str:
    if score.total is None:
        return f"{name}: no grade; only {score.seen:.0%} of the routine was seen"
    remarks = ["in mirror image"] * score.mirrored + [f"at {score.speed:.0%} speed"] * (abs(score.speed - 1) > 0.1)
    remarks += [f"{score.seen:.0%} seen"] * (score.seen < 0.95)
    parts = [f"pose {_whole(score.pose)}", f"timing {_whole(score.timing)}", *remarks]
    lines = [f"{name}: {score.total:.0f}, grade {score.grade} ({', '.join(parts)})"]
    width = max(len(move.name) for move in score.moves)
    for move in score.moves:
        late = move.late_ms or 0
        timing = f"  {abs(late):.0f} ms {'late' if late > 0 else 'early'}" if abs(late) >= 50 else ""
        lines.append(f"  {move.name:{width}}  {_whole(move.total):>3}  {move.grade or ' '}{timing}".rstrip())
    lines += [f"  - {advice}" for advice in score.advice]
    lines += [f"  {title}{words}" for title, words in (("", score.praise), ("Drill next: ", score.drill)) if words]
    return "\n".join(lines)


def _whole(value: float | None) -> str:
    return "-" if value is None else f"{value:.0f}"
