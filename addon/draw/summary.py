"""The card that ends a video."""

import numpy as np

from ...core import heat
from ...core.assessment import Assessment
from ...core.film import sentence
from .canvas import ACCENT, BACKDROP, BRIGHT, DIM, PANEL, TEACHERS, Box, fill
from .text import text, wrap

_MOST_MOVES = 8


def summary(area: Box, assessment: Assessment) -> None:
    px, score = area.px, assessment.score
    inside = Box(area.left + 56 * px, area.bottom + 36 * px, area.right - 56 * px, area.top - 36 * px)
    fill(area, BACKDROP)
    fill(area._replace(bottom=inside.top - 130 * px), PANEL)
    total = "No grade" if score.total is None else f"{score.total:.0f}"
    taken = text(
        score.grade or "", inside.right, inside.top - 70 * px, 84 * px, TEACHERS if score.awarded else ACCENT, 1
    )
    taken += 22 * px + text(
        total,
        inside.right - taken - 22 * px,
        inside.top - 70 * px,
        (84 if score.total is not None else 30) * px,
        BRIGHT,
        1,
    )
    parts = [
        f"{name} {value:.0f}" for name, value in (("Pose", score.pose), ("Timing", score.timing)) if value is not None
    ]
    text(
        " · ".join(parts + ["Teacher's grade"] * bool(score.awarded)),
        inside.right,
        inside.top - 104 * px,
        19 * px,
        DIM,
        1,
    )
    for words, down, size, colour in ((assessment.learner, 44, 40, BRIGHT), (assessment.routine.name, 78, 22, DIM)):
        text(words, inside.left, inside.top - down * px, size * px, colour, room=inside.width - taken - 30 * px)
    text(assessment.date[:10], inside.left, inside.top - 104 * px, 17 * px, DIM)

    below = inside._replace(top=inside.top - 150 * px)
    if area.width > area.height:
        _moves(below._replace(right=below.left + 0.38 * below.width), px, assessment)
        _advice(below._replace(left=below.left + 0.44 * below.width), px, assessment)
    else:
        _advice(below._replace(top=_moves(below, px, assessment) - 24 * px), px, assessment)


def _moves(box: Box, px: float, assessment: Assessment) -> float:
    """Returns where it ends."""
    moves, y = assessment.score.moves, box.top - 22 * px
    weakest = sorted(moves, key=lambda move: 101 if move.total is None else move.total)[:_MOST_MOVES]
    text("Moves" if len(moves) == len(weakest) else "The weakest moves", box.left, y, 19 * px, ACCENT)
    for move in sorted(weakest, key=lambda move: move.start):
        y -= 56 * px
        text(move.name, box.left, y + 20 * px, 20 * px, BRIGHT, room=box.width - 100 * px)
        result = f"{'' if move.total is None else round(move.total)}  {move.grade or '-'}"
        text(result, box.right, y + 20 * px, 20 * px, TEACHERS if move.overruled else BRIGHT, 1)
        fill(bar := Box(box.left, y + 2 * px, box.right, y + 10 * px), PANEL)
        colour = (*heat.score_colours(np.array(move.total or 0)).tolist(), 1.0)
        fill(bar._replace(right=box.left + box.width * (move.total or 0) / 100), colour)
    return y


def _advice(box: Box, px: float, assessment: Assessment) -> None:
    score, y = assessment.score, box.top - 22 * px
    for heading, items, colour in (
        ("From your teacher", [words for _, words in assessment.comments[:3]], TEACHERS),
        ("Work on", [sentence(words) for words in score.advice[:3]], BRIGHT),
        ("Well done", [score.praise], BRIGHT),
        ("Drill next", [score.drill], BRIGHT),
        ("Note", [assessment.note], DIM),
    ):
        paragraphs = [wrap(item, 20 * px, box.width)[:3] for item in items if item]
        if paragraphs and y - 28 * px * len(paragraphs[0]) > box.bottom - 10 * px:
            text(heading, box.left, y, 19 * px, ACCENT)
            for lines in paragraphs:
                y -= 6 * px
                for line in lines if y - 26 * px * len(lines) > box.bottom - 20 * px else ():
                    y -= 26 * px
                    text(line, box.left, y, 20 * px, colour)
            y -= 44 * px
