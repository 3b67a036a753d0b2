"""A page of the introduction, and the demonstration video, in the viewport."""

from functools import lru_cache
from typing import Any

import numpy as np

from ...core.errors import EightcountError
from ...core.media import pictures
from ...core.routine import Page, Routine
from ...core.vec import Array
from ..draw.canvas import ACCENT, BACKDROP, BRIGHT, DIM, PANEL, Box, fill, picture, texture
from ..draw.text import text, wrap

_last: list[Any] = [None, None]


def draw_page(area: Box, routine: Routine, pages: tuple[Page, ...], number: int) -> None:
    """Words on the left; on the right its picture, or else the teacher shows through."""
    px, page, left = area.px, pages[number], area._replace(right=area.left + 0.46 * area.width)
    fill(left, PANEL)
    x, room = left.left + 44 * px, left.width - 84 * px
    text(routine.name, x, area.top - 78 * px, 42 * px, BRIGHT, room=room)
    text(_facts(routine), x, area.top - 110 * px, 17 * px, DIM, room=room)
    text(page.heading, x, area.top - 180 * px, 28 * px, ACCENT, room=room)
    y = area.top - 192 * px
    for size in (24, 21, 18, 16, 14, 12, 10):
        if 1.45 * size * px * len(lines := wrap(page.text, size * px, room)) < y - area.bottom - 56 * px:
            break
    for line in lines:
        text(line, x, y := y - 1.45 * size * px, size * px, BRIGHT)
    text(f"{number + 1} of {len(pages)}", x, area.bottom + 26 * px, 15 * px, DIM)
    if (pixels := _still(page.picture)) is not None:
        draw_picture(area._replace(left=left.right), pixels)


def draw_picture(box: Box, pixels: Array, mirrored: bool = False) -> None:
    """As large as fits."""
    if _last[0] is not pixels:
        # The viewport's framebuffer expects linear light.
        _last[:] = pixels, texture(pixels * np.float32(1 / 255), "SRGB8_A8")
    fill(box, BACKDROP)
    fitted = box.fitting(*pixels.shape[1::-1])
    picture(_last[1], fitted._replace(left=fitted.right, right=fitted.left) if mirrored else fitted)


def release() -> None:
    """A texture must go before Blender's graphics do."""
    _last[:] = None, None
    _still.cache_clear()


@lru_cache(2)
def _still(content: bytes) -> Array | None:
    try:
        return pictures.still(content) if content else None
    except EightcountError:
        return None


def _facts(routine: Routine) -> str:
    bar = {3: "threes", 4: "fours", 6: "sixes", 8: "eights"}.get(routine.bar, f"{routine.bar}s")
    facts = [f"{routine.motion.duration:.0f} seconds", f"{len(routine.moves)} moves" * (len(routine.moves) > 1)]
    return " · ".join(filter(None, [*facts, f"in {bar} at {routine.tempo:.0f} a minute" if routine.tempo else ""]))
