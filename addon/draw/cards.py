"""Words laid over the dancers."""

from collections.abc import Sequence

from .canvas import ACCENT, BRIGHT, CARD, DIM, TEACHERS, Box, Shapes, fill
from .text import text, width_of, wrap


def banner(floor: Box, px: float, headline: str, details: Sequence[str] = (), size: float = 46) -> None:
    """At the top of the floor, as high as its words need, for a learner who stands some metres from the screen."""
    room = floor.width - 30 * px
    lines = [(line, size * px, BRIGHT) for line in wrap(headline[:300], size * px, room)]
    lines += [(line, 26 * px, DIM) for words in details for line in wrap(words[:300], 26 * px, room)]
    if lines:
        y = floor.top
        fill(floor._replace(bottom=y - 1.25 * sum(height for _, height, _ in lines) - 22 * px), CARD)
        for line, height, colour in lines:
            y -= 1.25 * height
            text(line, floor.middle, y, height, colour, 0.5)


def captions(floor: Box, px: float, said: Sequence[tuple[str, bool]]) -> None:
    """At the bottom of the floor, each with whether it is the teacher's own."""
    size, y = 21 * px, floor.bottom + 8 * px
    for words, teachers in said[::-1]:
        for line in wrap(f"Teacher: {words}" if teachers else words, size, floor.width - 60 * px)[:4][::-1]:
            half = width_of(line, size) / 2 + 12 * px
            fill(Box(floor.middle - half, y, floor.middle + half, y + 32 * px), CARD)
            text(line, floor.middle, y + 9 * px, size, TEACHERS if teachers else BRIGHT, 0.5)
            y += 32 * px


def hands(floor: Box, px: float, apart: float) -> None:
    """Two discs that meet on the beat; `apart` is 0 to 1."""
    shapes = Shapes()
    for side in (-1, 1):
        shapes.disc((floor.middle + side * (44 + 260 * apart) * px, floor.bottom + 70 * px), 44 * px, ACCENT)
    shapes.draw()
