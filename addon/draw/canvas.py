"""Flat drawing in pixels, from the bottom left: smooth-edged shapes in one batch, and text."""

import itertools
from functools import cache
from typing import Any, NamedTuple

import blf
import gpu
import numpy as np
from numpy.typing import ArrayLike

from ...core.vec import Array, unit

Colour = tuple[float, float, float, float]
_FONT = 0


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.top - self.bottom


def batch(indices: Any = None, **attributes: Array) -> Any:
    """Triangles from `(vertices, n)` arrays, named as the shader's inputs."""
    layout = _layout(tuple((name, values.shape[1]) for name, values in attributes.items()))
    vertices = gpu.types.GPUVertBuf(layout, len(next(iter(attributes.values()))))
    for name, values in attributes.items():
        vertices.attr_fill(name, np.ascontiguousarray(values, np.float32))
    return gpu.types.GPUBatch(type="TRIS", buf=vertices, **({} if indices is None else {"elem": indices}))


@cache
def _layout(attributes: tuple[tuple[str, int], ...]) -> Any:
    layout = gpu.types.GPUVertFormat()
    for name, size in attributes:
        layout.attr_add(id=name, comp_type="F32", len=size, fetch_mode="FLOAT")
    return layout


class Shapes:
    """Collects triangles, then draws them in one call, as often as needed."""

    def __init__(self) -> None:
        self._corners: list[Array] = []
        self._batch: Any = None

    def band(self, lower: Array, upper: Array, lower_colours: ArrayLike, upper_colours: ArrayLike) -> None:
        """Fill between two `(n, 2)` lines, with a colour for each line or for each of its points."""
        a, b = (
            np.concatenate([line, np.broadcast_to(colours, (len(line), 4))], 1)
            for line, colours in ((lower, lower_colours), (upper, upper_colours))
        )
        self._corners.append(np.stack([a[:-1], a[1:], b[1:], a[:-1], b[1:], b[:-1]], 1).reshape(-1, 6))

    def box(self, box: Box, colour: ArrayLike, top_colour: ArrayLike | None = None) -> None:
        left, bottom, right, top = np.round(box)
        lines = np.array([[(left, bottom), (right, bottom)], [(left, top), (right, top)]])
        self.band(lines[0], lines[1], colour, colour if top_colour is None else top_colour)

    def line(self, points: Array, width: float, colours: ArrayLike) -> None:
        """Its edges fade over a pixel."""
        normals = unit(np.gradient(points, axis=0))[:, ::-1] * (-1, 1)
        solid = np.broadcast_to(colours, (len(points), 4))
        clear, inner = solid * (1, 1, 1, 0), max(width / 2 - 0.5, 0)
        edges = [(-inner - 1, clear), (-inner, solid), (inner, solid), (inner + 1, clear)]
        for (low, low_colours), (high, high_colours) in itertools.pairwise(edges):
            self.band(points + low * normals, points + high * normals, low_colours, high_colours)

    def disc(self, centre: ArrayLike, radius: float, colour: Colour) -> None:
        around = np.linspace(0, 2 * np.pi, 25)
        ring = np.c_[np.cos(around), np.sin(around)]
        middle, rim, halo = (np.asarray(centre) + size * ring for size in (0, radius - 0.5, radius + 0.5))
        self.band(middle, rim, colour, colour)
        self.band(rim, halo, colour, (*colour[:3], 0))

    def draw(self) -> None:
        if self._batch is None and self._corners:
            corners = np.concatenate(self._corners)
            self._batch = batch(pos=np.c_[corners[:, :2], np.zeros(len(corners))], color=corners[:, 2:])
        if self._batch is not None:
            gpu.state.blend_set("ALPHA")
            self._batch.draw(gpu.shader.from_builtin("SMOOTH_COLOR"))
            gpu.state.blend_set("NONE")


def text(
    words: str, x: float, y: float, size: float, colour: Colour, align: float = 0.0, room: float = np.inf
) -> float:
    """Write on the baseline `y`; `align` 0 starts at `x`, 1 ends there. Cut short to fit `room`. Returns the width."""
    blf.size(_FONT, size)
    shown = words = " ".join(words[:200].split())
    while (width := blf.dimensions(_FONT, shown)[0]) > room and words:
        words = words[: min(len(words) - 1, int(len(words) * max(room, 0) / width))]
        shown = words + "…" if words else ""
    blf.color(_FONT, *colour)
    blf.position(_FONT, round(x - align * width), round(y), 0)
    blf.draw(_FONT, shown)
    return width
