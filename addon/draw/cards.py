"""What is laid over the dancers for a learner who stands some metres from the screen."""

import textwrap
from collections.abc import Sequence

from .canvas import Box, Colour, Shapes, text
from .hud import BOTTOM, BRIGHT, DIM, TOP, scale_of

_CARD: Colour = (0.045, 0.05, 0.075, 0.88)
_BEAT: Colour = (1.0, 0.92, 0.41, 1.0)


def banner(area: Box, headline: str, details: Sequence[str] = (), size: float = 40) -> None:
    """A card under the top bar, as high as its words need."""
    px, middle = scale_of(area), (area.left + area.right) / 2
    lines = [(line, size * px, BRIGHT) for line in textwrap.wrap(headline[:300], round(1.75 * area.width / px / size))]
    lines += [
        (line, 21 * px, DIM) for words in details for line in textwrap.wrap(words[:300], round(area.width / px / 12))
    ]
    if not lines:
        return
    y = area.top - TOP * px
    shapes = Shapes()
    shapes.box(area._replace(bottom=y - 1.3 * sum(height for _, height, _ in lines) - 20 * px, top=y), _CARD)
    shapes.draw()
    for line, height, colour in lines:
        y -= 1.3 * height
        text(line, middle, y, height, colour, 0.5, area.width)


def hands(area: Box, apart: float) -> None:
    """Two discs that meet on the beat; `apart` is 0 to 1."""
    px, shapes = scale_of(area), Shapes()
    for side in (-1, 1):
        x = (area.left + area.right) / 2 + side * (44 + 260 * apart) * px
        shapes.disc((x, area.bottom + (BOTTOM + 70) * px), 44 * px, _BEAT)
    shapes.draw()
