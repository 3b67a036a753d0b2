"""Drawing posed bodies on their floor, offscreen."""

from collections.abc import Sequence
from typing import Any

import gpu
import numpy as np
from mathutils import Matrix

from ...core import heat
from ...core import skeleton as sk
from ...core.framing import Shot
from ...core.stage import Figure
from ...core.vec import Array
from . import shaders
from .canvas import SQUARE, Box, batch, texture

_GHOST = (0.42, 0.44, 0.46, 0.4)
"""Premultiplied."""


class Painter:
    """Paints figures into panels of one size. Each is drawn twice as large and scaled down, for smooth edges."""

    def __init__(self, width: int, height: int) -> None:
        self._size, self._canvas = np.array([width, height]), gpu.types.GPUOffScreen(2 * width, 2 * height)
        self._skin, self._floor, self._picture = shaders.skin(), shaders.floor(), shaders.picture()
        self._meshes: dict[tuple[int, ...], tuple[Any, heat.Palette]] = {}

    def prepare(self, *_: object) -> None:
        """Nothing needs doing ahead of `draw`."""

    def draw(self, panel: Box, shot: Shot, frame: int, _: float, cast: Sequence[tuple[Figure, Array | None]]) -> None:
        """Into the bound framebuffer: each figure with its joints' errors, or None. A second one is a ghost."""
        camera = shot.matrix(frame, panel.width / panel.height)
        for number, (figure, errors) in enumerate(cast):
            corner, size = self._bounds(figure, shot, frame, camera)
            self._paint(figure, shot, frame, camera, errors)
            whole = gpu.state.viewport_get()
            gpu.state.viewport_set(int(panel.left), int(panel.bottom), *map(int, self._size))
            if not number:
                self._draw_floor(figure, shot, frame, camera)
            pixels = corner + size * SQUARE
            gpu.state.blend_set("ALPHA_PREMULT")
            self._picture.uniform_sampler("image", self._canvas.texture_color)
            self._picture.uniform_float("tint", _GHOST if number else (1, 1, 1, 1))
            batch(pos=2 * pixels / self._size - 1, uv=pixels).draw(self._picture)
            gpu.state.blend_set("NONE")
            gpu.state.viewport_set(*whole)

    def close(self) -> None:
        self._canvas.free()

    def _bounds(self, figure: Figure, shot: Shot, frame: int, camera: Array) -> tuple[Array, Array]:
        """The pixels that the figure may cover. Without a GPU, every pixel spared is time."""
        clip = figure.outline[frame] @ (camera[:, :3] @ shot.turn).T + camera[:, 3]
        pixels = (clip[:, :2] / clip[:, 3:] + 1) / 2 * self._size
        flesh = 1.2 * figure.skin.landmarks[1] * self._size[1] / (2 * shot.halves[frame])
        low, high = (
            np.clip(edge, 0, self._size).astype(int) for edge in (pixels.min(0) - flesh, pixels.max(0) + flesh)
        )
        return low, high - low

    def _mesh(self, figure: Figure) -> tuple[Any, heat.Palette]:
        skin, pose = figure.skin, figure.pose
        if (key := (id(skin), *pose.bones)) not in self._meshes:
            palette = heat.Palette(skin)
            indices = gpu.types.GPUIndexBuf(type="TRIS", seq=np.ascontiguousarray(skin.triangles, np.int32))
            places = np.c_[skin.vertices, 3 * len(pose.bones) + palette.kinds]
            mesh = batch(indices, pos=places, normal=skin.normals, bones=pose.columns(skin.bones), weights=skin.weights)
            self._meshes[key] = mesh, palette
        return self._meshes[key]

    def _paint(self, figure: Figure, shot: Shot, frame: int, camera: Array, errors: Array | None) -> None:
        mesh, palette = self._mesh(figure)
        rows, colours = (shot.turn @ figure.pose.matrices(frame)).reshape(-1, 4), palette.colours(errors)
        table = np.zeros(((len(rows) + len(colours)) // shaders.TABLE_WIDTH + 1, shaders.TABLE_WIDTH, 4), np.float32)
        table.reshape(-1, 4)[: len(rows)], table.reshape(-1, 4)[len(rows) :][: len(colours), :3] = rows, colours
        with self._canvas.bind():
            gpu.state.active_framebuffer_get().clear(color=(0, 0, 0, 0), depth=1.0)
            gpu.state.depth_test_set("LESS")
            gpu.state.depth_mask_set(True)
            # A user's avatar may have hair and cloth of a single sheet.
            gpu.state.face_culling_set("BACK" if figure.body else "NONE")
            self._skin.uniform_float("camera", Matrix(camera.tolist()))
            self._skin.uniform_sampler("table", held := texture(table, "RGBA32F"))
            mesh.draw(self._skin)
            del held
            gpu.state.face_culling_set("NONE")
            gpu.state.depth_test_set("NONE")
            gpu.state.depth_mask_set(False)

    def _draw_floor(self, figure: Figure, shot: Shot, frame: int, camera: Array) -> None:
        joints = np.nan_to_num(figure.joints(frame) @ shot.turn.T, nan=9.0)
        centre, half = shot.centres[frame, :2], shot.halves[frame]
        radii = half * np.array([min(self._size[0] / self._size[1], 1.7), 1.05])
        places = centre + radii * (2 * SQUARE - 1)
        self._floor.uniform_float("pool", (*centre, *radii))
        self._floor.uniform_float("body", tuple(joints[sk.PELVIS, :2]))
        self._floor.uniform_float("feet", Matrix(np.c_[joints[np.r_[sk.ANKLES, sk.TOES]], np.ones(4)].T.tolist()))
        gpu.state.blend_set("ALPHA")
        batch(pos=places @ camera[:, :2].T + camera[:, 3], place=places).draw(self._floor)
