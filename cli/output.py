"""Results to standard output, everything else to standard error."""

import os
import re
import sys
from functools import cache
from typing import TextIO

from ..core.assessment import Assessment
from ..core.errors import EightcountError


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
    print("\033[K" * sys.stderr.isatty() + plain(message), file=sys.stderr)


def complain(error: EightcountError) -> None:
    note(f"eightcount: {error}")


def progress(share: float, title: str = "") -> None:
    """On a terminal only. The cursor goes back to the start of the line, which is wiped once the work is done."""
    if sys.stderr.isatty():
        words = "" if share == 1 else plain(f"{title} {int(100 * share)}%".strip())
        print(f"\033[K{words}", end="\r", file=sys.stderr, flush=True)


def plain(line: str) -> str:
    """A name or a comment comes from someone else's file, and must not drive the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", line)


def describe(name: str, take: Assessment) -> str:
    score = take.score
    if score.total is None:
        return f"{name}: no grade; only {score.seen:.0%} of the routine was seen"
    remarks = ["in mirror image"] * score.mirrored + [f"at {score.speed:.0%} speed"] * (abs(score.speed - 1) > 0.1)
    remarks += [f"{score.seen:.0%} seen"] * (score.seen < 0.95)
    parts = [f"pose {_whole(score.pose)}", f"timing {_whole(score.timing)}", *remarks]
    whose = "teacher's " * bool(score.awarded)
    lines = [f"{name}: {score.total:.0f}, {whose}grade {score.grade} ({', '.join(parts)})"]
    width = max(len(move.name) for move in score.moves)
    for move in score.moves:
        lines.append(f"  {move.name:{width}}  {_whole(move.total):>3}  {move.grade or ' '}  {move.lateness}".rstrip())
    lines += [f"  - {advice}" for advice in score.advice]
    lines += [f"  {title}{words}" for title, words in (("", score.praise), ("Drill next: ", score.drill)) if words]
    lines += [f"  Teacher, at {time:.1f} s: {words}" for time, words in take.comments] + [f"  {take.note}"] * bool(
        take.note
    )
    return "\n".join(map(plain, lines))


def _whole(value: float | None) -> str:
    return "-" if value is None else f"{value:.0f}"
