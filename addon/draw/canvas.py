"""Flat drawing in pixels, from the bottom left: smooth-edged shapes in one batch, and pictures."""

import itertools
from functools import cache
from typing import Any, NamedTuple

import gpu
import numpy as np
from numpy.typing import ArrayLike

from ...core.vec import Array, unit

Colour = tuple[float, float, float, float]
BRIGHT: Colour = (0.96, 0.96, 0.98, 1.0)
DIM: Colour = (0.64, 0.66, 0.73, 1.0)
ACCENT: Colour = (1.0, 0.86, 0.41, 1.0)
TEACHERS: Colour = (0.45, 0.9, 0.75, 1.0)
"""For what the teacher has said."""
PANEL: Colour = (0.045, 0.05, 0.075, 1.0)
CARD: Colour = (0.045, 0.05, 0.075, 0.88)
BACKDROP: Colour = (0.10, 0.108, 0.15, 1.0)
SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)], float)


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

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    @property
    def px(self) -> float:
        """Pixels to the unit that all sizes are given in: one of a 720p picture, lying or standing."""
        return max(min(self.height / 720, self.width / 1000), min(self.width / 660, self.height / 1170))

    def fitting(self, width: float, height: float) -> "Box":
        """The largest box of that shape in the middle of this one."""
        scale = min(self.width / width, self.height / height)
        x, y = (self.width - scale * width) / 2, (self.height - scale * height) / 2
        return Box(self.left + x, self.bottom + y, self.right - x, self.top - y)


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

    def uprights(self, xs: Array, width: float, bottom: float, top: float, colour: Colour) -> None:
        """A `box` from each of these, at least a pixel wide."""
        corners = np.round(np.c_[xs, 0 * xs + bottom][:, None] + SQUARE * (max(width, 1), top - bottom)).reshape(-1, 2)
        self._corners.append(np.c_[corners, np.broadcast_to(colour, (len(corners), 4))])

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

    def arrow(self, points: Array, width: float, colour: Colour) -> None:
        along = unit(points[-1] - points[-3])
        barbs = points[-1] + 3.2 * width * (np.array([[1], [-1]]) * along[::-1] * (-0.7, 0.7) - along)
        for size, shade in ((width + 3, (*PANEL[:3], colour[3])), (width, colour)):
            for line in (
                points,
                *(np.array([barb, points[-1] + width / 2 * unit(points[-1] - barb)]) for barb in barbs),
            ):
                self.line(line, size, shade)

    def draw(self) -> None:
        if self._batch is None and any(map(len, self._corners)):
            corners = np.concatenate(self._corners)
            self._batch = batch(pos=np.c_[corners[:, :2], np.zeros(len(corners))], color=corners[:, 2:])
        if self._batch is not None:
            gpu.state.blend_set("ALPHA")
            self._batch.draw(gpu.shader.from_builtin("SMOOTH_COLOR"))
            gpu.state.blend_set("NONE")


def fill(box: Box, colour: Colour) -> None:
    shapes = Shapes()
    shapes.box(box, colour)
    shapes.draw()


def texture(pixels: Array, kind: str = "RGBA8") -> Any:
    """From `(height, width, 4)`, 0 to 1."""
    values = np.ascontiguousarray(pixels, np.float32).ravel()
    return gpu.types.GPUTexture(pixels.shape[1::-1], format=kind, data=gpu.types.Buffer("FLOAT", len(values), values))


def picture(image: Any, box: Box, tint: Colour = (1, 1, 1, 1)) -> None:
    """A texture whose first row is its top."""
    shader, corners = gpu.shader.from_builtin("IMAGE_COLOR"), SQUARE
    shader.uniform_sampler("image", image)
    shader.uniform_float("color", tint)
    gpu.state.blend_set("ALPHA")
    places = (box.left, box.top) + corners * (box.width, -box.height)
    batch(pos=places, texCoord=corners).draw(shader)
    gpu.state.blend_set("NONE")
