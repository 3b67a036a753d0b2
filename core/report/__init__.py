"""Scores to hand on: one self-contained page, or a table for a spreadsheet."""

from collections.abc import Sequence
from pathlib import Path

from ..assessment import Assessment
from ..errors import EightcountError
from ..files import replacing
from ..progress import progress_of
from ..routine import Routine
from .page import page
from .table import write_table


def check_name(path: Path) -> None:
    if path.suffix.lower() not in (".html", ".htm", ".csv"):
        raise EightcountError(f"{path}: the name must end in .html or .csv")


def write_report(routine: Routine, takes: Sequence[Assessment], path: Path, unread: Sequence[str] = ()) -> None:
    """`unread` says, for each file that has no score, why not."""
    check_name(path)
    learners = progress_of(routine, takes)
    with replacing(path) as draft:
        if draft.suffix == ".csv":
            write_table(routine, learners, unread, draft)
        else:
            draft.write_text(page(routine, learners, unread), "utf-8", "replace")
