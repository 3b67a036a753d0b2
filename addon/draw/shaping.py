"""Arabic, Hebrew and the scripts of South and Southeast Asia, shaped by HarfBuzz from Blender's own fonts."""

import io
import re
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any

import bpy
import numpy as np
import uharfbuzz
from fontTools import unicodedata as scripts
from fontTools.ttLib import TTFont

from ...core.vec import Array
from .canvas import Box, texture

hb: Any = uharfbuzz
_MIRRORED = str.maketrans("()[]{}<>", ")(][}{><")


@dataclass(frozen=True, eq=False)
class Run:
    advance: float
    box: Box
    """From the start of the baseline."""
    cover: Array
    """`(height, width)`, 0 to 1, bottom row first."""

    def texture(self) -> Any:
        return texture(np.dstack([np.ones((*self.cover.shape, 3)), self.cover]))


@lru_cache(256)
def runs(words: str, size: float) -> list[tuple[str, Run | None]]:
    """From left to right. A part with no `Run` is for Blender to set."""
    levels = _levels(words)
    pieces, script = [], ""
    for letter, level in zip(words, levels):
        own = scripts.script(letter)
        script = script if unicodedata.category(letter) in ("Mn", "Cf", "Lm") else own if _font(own) else ""
        pieces.append((level, script, letter))
    parts: list[Any] = [
        (*key, "".join(piece[2] for piece in group)) for key, group in groupby(pieces, lambda piece: piece[:2])
    ]
    for depth in (2, 1):
        groups = [(inside, list(group)) for inside, group in groupby(parts, lambda part: part[0] >= depth)]  # noqa: B023
        parts = [part for inside, group in groups for part in (group[::-1] if inside else group)]
    return [
        (part, _shaped(part, script, level % 2 == 1, size))
        if script
        else (part[::-1].translate(_MIRRORED) if level % 2 else part, None)
        for level, script, part in parts
    ]


def _levels(words: str) -> list[int]:
    """Unicode's bidirectional levels, for text without embeddings: odd runs right to left."""
    kinds = [{"L": "L", "R": "R", "AL": "R", "EN": "N", "AN": "N"}.get(unicodedata.bidirectional(c), "") for c in words]
    base = before = next((kind for kind in kinds if kind in ("L", "R")), "L")
    for i, kind in enumerate(kinds):
        before = kind if kind in ("L", "R") else before
        if unicodedata.bidirectional(words[i]) == "NSM" and i:
            kinds[i] = kinds[i - 1]
        elif kind == "N" and before == "L":
            kinds[i] = "L"
    sides = [kind.replace("N", "R") for kind in kinds]
    for i, kind in enumerate(kinds):
        if not kind:
            left, right = (next(filter(None, around), base) for around in (sides[:i][::-1], sides[i:]))
            between_digits = 0 < i < len(kinds) - 1 and kinds[i - 1] == kinds[i + 1] == "N" and words[i] in ".,:-/"
            kinds[i] = "N" if between_digits else left if left == right else base
    # A pair of brackets goes one way.
    for pair in re.finditer(r"\([^()]*\)|\[[^][]*\]", words):
        kinds[pair.end() - 1] = kinds[pair.start()]
    return [{"R": 1, "N": 2, "L": 2 * (base == "R")}[kind] for kind in kinds]


@cache
def _font(script: str) -> Any | None:
    folder = Path(bpy.utils.system_resource("DATAFILES", path="fonts"))
    if (path := next(folder.glob(f"NotoSans{scripts.script_name(script)}-*"), None)) is None:
        return None
    # HarfBuzz does not read WOFF2.
    font = TTFont(path)
    font.flavor = None
    font.save(file := io.BytesIO())
    return hb.Font(hb.Face(file.getvalue()))


def _shaped(words: str, script: str, backward: bool, size: float) -> Run:
    font: Any = _font(script)
    buffer, raster, scale, x = hb.Buffer(), hb.RasterDraw(), size / font.face.upem, 0.0
    buffer.add_str(words)
    buffer.guess_segment_properties()
    buffer.direction = "rtl" if backward else "ltr"
    hb.shape(font, buffer)
    for glyph, place in zip(buffer.glyph_infos, buffer.glyph_positions):
        raster.transform = (scale, 0, 0, scale, x + scale * place.x_offset, scale * place.y_offset)
        raster.draw_glyph(font, glyph.codepoint)
        x += scale * place.x_advance
    image = raster.render()
    left, bottom, width, height, stride = image.extents
    cover = np.pad(np.frombuffer(image.buffer, np.uint8).reshape(height, stride)[:, :width], (0, 1)) / 255
    return Run(x, Box(left, bottom, left + width + 1, bottom + height + 1), cover)
