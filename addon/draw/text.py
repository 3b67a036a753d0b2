"""Words on the screen. Blender sets most scripts itself; those that join or run right to left go to `shaping`."""

import re
from functools import lru_cache

import blf

from .canvas import Box, Colour, picture

_FONT = 0
_LONGEST = 5000
_NEEDS_SHAPING = re.compile("[\u0590-\u109f\u1780-\u17ff\ua980-\ua9df\ufb1d-\ufdff\ufe70-\ufefc]")


@lru_cache(512)
def width_of(words: str, size: float) -> float:
    if _NEEDS_SHAPING.search(words):
        from .shaping import runs

        return sum(run.advance if run else _plain_width(part, size) for part, run in runs(words, size))
    return _plain_width(words, size)


def text(words: str, x: float, y: float, size: float, colour: Colour, align: float = 0.0, room: float = 1e9) -> float:
    """Write on the baseline `y`; `align` 0 starts at `x`, 1 ends there. Cut short to fit `room`. Returns the width."""
    shown = words = " ".join(words[:300].split())
    while (width := width_of(shown, size)) > room and words:
        words = words[: min(len(words) - 1, int(len(words) * max(room, 0) / width))]
        shown = words + "…" if words else ""
    parts, x, y = [(shown, None)], x - align * width, round(y)
    if _NEEDS_SHAPING.search(shown):
        from .shaping import runs

        parts = runs(shown, size)
    for part, run in parts:
        if run:
            left, bottom = round(x) + run.box.left, y + run.box.bottom
            picture(run.texture(), Box(left, bottom + run.box.height, left + run.box.width, bottom), colour)
        elif part:
            blf.size(_FONT, size)
            blf.color(_FONT, *colour)
            blf.position(_FONT, round(x), y, 0)
            blf.draw(_FONT, part)
        x += run.advance if run else width_of(part, size)
    return width


@lru_cache(256)
def wrap(words: str, size: float, room: float) -> tuple[str, ...]:
    """Into lines no wider than `room`, at spaces, or anywhere in a script that has none."""
    lines = []
    for paragraph in words[:_LONGEST].splitlines():
        line = ""
        for word in paragraph.split():
            for piece in [f" {word}"] if width_of(word, size) <= room else f" {word}":
                if line and width_of(line + piece, size) > room:
                    lines.append(line)
                    line = ""
                line = (line + piece).lstrip()
        lines.append(line)
    return tuple(lines)


def _plain_width(words: str, size: float) -> float:
    blf.size(_FONT, size)
    return blf.dimensions(_FONT, words)[0]
