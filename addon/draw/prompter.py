"""Count, cue, next move and score, large enough to read from three metres."""

import numpy as np

from ...core import heat
from ...core.routine import Routine
from .canvas import ACCENT, BRIGHT, DIM, PANEL, Box, fill
from .text import text, width_of

_HEIGHT = 132
_WORDS, _FIGURES = 46, 104
"""On a 24-inch screen the capitals of the words are 14 mm high, which from three metres is 16 minutes of arc."""
_WARNING = 4
"""Counts before a move at which it is called."""


def prompt(area: Box, routine: Routine, time: float, until: float, score: float = np.nan, count: str = "") -> Box:
    """Along the top, for a passage that ends at `until`. Returns the rest of the area."""
    px, moves = area.px, routine.passages()
    bar = area._replace(bottom=round(area.top - _HEIGHT * px))
    fill(bar, PANEL)
    now = next((move for move in reversed(moves) if move.start <= time + 1e-3 < move.end + 2e-3), None)
    coming = next((move for move in moves if time + 1e-3 < move.start < until - 1e-3), None)
    number = routine.count_at(time)
    text(
        count or str(number or ""),
        bar.left + 62 * px,
        bar.bottom + 28 * px,
        _FIGURES * px,
        ACCENT if count or number == 1 else BRIGHT,
        0.5,
    )
    if np.isfinite(score):
        colour = (*np.minimum(heat.score_colours(np.array(score)) + 0.15, 1).tolist(), 1.0)
        text(f"{score:.0f}", bar.right - 20 * px, bar.bottom + 28 * px, _FIGURES * px, colour, 1)
    left, room = bar.left + 130 * px, bar.width - (340 if np.isfinite(score) else 150) * px
    soon = coming and routine.counts.beat_at(coming.start) - routine.counts.beat_at(time) <= _WARNING
    for words, down, colour in (
        (now and (now.cue or now.name), 56, BRIGHT),
        (coming and f"Next: {coming.name}", 114, ACCENT if soon else DIM),
    ):
        if words:
            shrink = float(np.clip(room / max(width_of(words, _WORDS * px), 1) - 0.02, 0.6, 1))
            text(words, left, bar.top - down * px, _WORDS * px * shrink, colour, room=room)
    return area._replace(top=bar.bottom)
