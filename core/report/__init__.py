"""Scores to hand on: one self-contained page, or a table for a spreadsheet."""

from collections.abc import Sequence
from pathlib import Path

from ..assessment import Assessment
from ..files import check_name, replacing
from ..progress import progress_of
from ..routine import Routine
from .page import page
from .table import write_table

SUFFIXES = (".html", ".htm", ".csv")


def write_report(routine: Routine, takes: Sequence[Assessment], path: Path, unread: Sequence[str] = ()) -> None:
    """`unread` says, for each file that has no score, why not."""
    check_name(path, SUFFIXES)
    learners = progress_of(routine, takes)
    with replacing(path) as draft:
        if draft.suffix == ".csv":
            write_table(routine, learners, unread, draft)
        else:
            draft.write_text(page(routine, learners, unread), "utf-8", "replace")
