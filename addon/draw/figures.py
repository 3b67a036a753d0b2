"""Drawing a posed mannequin on its floor, offscreen."""

import gpu
import numpy as np
from mathutils import Matrix

from ...core import heat
from ...core import skeleton as sk
from ...core.framing import Shot
from ...core.stage import Figure
from ...core.vec import Array
from . import shaders
from .canvas import Box, batch

_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)], float)
_FLESH = 0.2


class Painter:
    """Paints figures into panels of one size. Each is drawn twice as large and scaled down, for smooth edges."""

    def __init__(self, width: int, height: int) -> None:
        self.size = np.array([width, height])
        self.canvas = gpu.types.GPUOffScreen(2 * width, 2 * height)
        self.skin, self.floor, self.picture = shaders.skin(), shaders.floor(), shaders.picture()


class FigureView:
    def __init__(self, painter: Painter, figure: Figure, shot: Shot, panel: Box) -> None:
        self._painter, self._figure, self._shot, self._panel = painter, figure, shot, panel
        body = figure.body
        # A dense product would wake BLAS's threads, which then spin on the cores that are drawing.
        self._bones = np.argsort(-body.weights, 1)[:, :4]
        self._weights = np.take_along_axis(body.weights, self._bones, 1).astype(np.float32)
        # A point and a direction per vertex, so that one product skins both.
        self._rest = np.stack(
            [np.c_[body.vertices, np.ones(len(body.vertices))], np.c_[body.normals, np.zeros(len(body.vertices))]], -1
        ).astype(np.float32)
        triangles = body.quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
        self._indices = gpu.types.GPUIndexBuf(type="TRIS", seq=np.ascontiguousarray(triangles, np.int32))
        self._feet = [
            figure.pose.bones.index(body.rig.names.index(sk.JOINTS[joint])) for joint in (*sk.ANKLES, *sk.TOES)
        ]

    def draw(self, frame: int, colours: Array) -> None:
        """Into the bound framebuffer. `colours` are the skin's, one or one per vertex."""
        camera = self._shot.matrix(frame, self._panel.width / self._panel.height)
        corner, size = self._bounds(frame, camera)
        self._paint(frame, colours, camera, corner, size)
        whole = gpu.state.viewport_get()
        gpu.state.viewport_set(int(self._panel.left), int(self._panel.bottom), *map(int, self._painter.size))
        self._draw_floor(frame, camera)
        shader, pixels = self._painter.picture, corner + size * _SQUARE
        gpu.state.blend_set("ALPHA_PREMULT")
        shader.uniform_sampler("image", self._painter.canvas.texture_color)
        batch(pos=2 * pixels / self._painter.size - 1, uv=pixels).draw(shader)
        gpu.state.blend_set("NONE")
        gpu.state.viewport_set(*whole)

    def _bounds(self, frame: int, camera: Array) -> tuple[Array, Array]:
        """The pixels that the figure may cover. Without a GPU, every pixel spared is time."""
        clip = self._figure.outline[frame] @ camera[:, :3].T + camera[:, 3]
        pixels = (clip[:, :2] / clip[:, 3:] + 1) / 2 * self._painter.size
        flesh = _FLESH * self._panel.height / (2 * self._shot.halves[frame])
        low, high = (
            np.clip(edge, 0, self._painter.size).astype(int) for edge in (pixels.min(0) - flesh, pixels.max(0) + flesh)
        )
        return low, high - low

    def _paint(self, frame: int, colours: Array, camera: Array, corner: Array, size: Array) -> None:
        matrices = self._figure.pose.matrices(frame).reshape(-1, 12).astype(np.float32)
        skinned = np.einsum("vb,vbm->vm", self._weights, matrices.take(self._bones, 0)).reshape(-1, 3, 4) @ self._rest
        mesh = batch(
            self._indices,
            pos=skinned[..., 0],
            normal=skinned[..., 1],
            colour=heat.inked(colours, self._figure.body.ink),
        )
        with self._painter.canvas.bind():
            gpu.state.active_framebuffer_get().clear(color=(0, 0, 0, 0), depth=1.0)
            gpu.state.depth_test_set("LESS")
            gpu.state.depth_mask_set(True)
            gpu.state.face_culling_set("BACK")
            self._painter.skin.uniform_float("camera", Matrix(camera.tolist()))
            mesh.draw(self._painter.skin)
            gpu.state.face_culling_set("NONE")
            gpu.state.depth_test_set("NONE")

    def _draw_floor(self, frame: int, camera: Array) -> None:
        shader, heads = self._painter.floor, self._figure.pose.heads[frame]
        centre, half = self._shot.centres[frame, :2], self._shot.halves[frame]
        radii = half * np.array([self._panel.width / self._panel.height, 1.25])
        places = centre + radii * (2 * _SQUARE - 1)
        shader.uniform_float("pool", (*centre, *radii))
        shader.uniform_float("body", tuple(heads[0, :2]))
        shader.uniform_float("feet", Matrix(np.c_[heads[self._feet], np.ones(4)].T.tolist()))
        gpu.state.blend_set("ALPHA")
        batch(pos=places @ camera[:, :2].T + camera[:, 3], place=places).draw(shader)
