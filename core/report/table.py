"""A row for each take."""

import csv
from collections.abc import Sequence
from pathlib import Path

from ..progress import Progress, by_move
from ..routine import Routine


def write_table(routine: Routine, learners: Sequence[Progress], unread: Sequence[str], path: Path) -> None:
    moves = routine.passages()
    head = ["learner", "date", "revision", "total", "grade", "teacher's grade", "pose", "timing"]
    head += [f"{move.name} {column}" for move in moves for column in ("total", "grade")] + ["comments", "note"]
    rows: list[list] = [head]
    for take in (take for learner in learners for take in learner.takes):
        score, results = take.score, by_move(routine, take)
        row = [take.learner, take.date, take.routine.revision, score.total, score.grade, score.awarded]
        row += [score.pose, score.timing]
        for number in range(len(moves)):
            row += (results[number].total, results[number].grade) if number in results else (None, None)
        rows.append([*row, " | ".join(words for _, words in take.comments), take.note])
    rows += [[*[None] * (len(head) - 1), reason] for reason in unread]
    # Without the mark at its start, Excel reads UTF-8 as something else.
    with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows([_inert(cell) for cell in row] for row in rows)


def _inert(cell: object) -> object:
    """A spreadsheet runs a cell that starts like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell
