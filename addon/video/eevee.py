"""The dancers as EEVEE renders them, in place of the painter's: slow, but with an avatar's own materials."""

import contextlib
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...core import framing
from ...core.media import pictures
from ...core.stage import Figure, Stage
from ...core.vec import Array, X
from .. import files
from ..draw.canvas import Box, picture, texture
from .scene import build_cast

_SAMPLES = 8


class Eevee:
    def __init__(self, stage: Stage, size: tuple[int, int]) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="eightcount-")
        self._images: dict[Box, Any] = {}
        window, home = bpy.context.window, bpy.context.scene
        with files.borrowed(keep=True) as new:
            self._scene = window.scene = scene = bpy.data.scenes.new("Eightcount render")
            try:
                self._parts = build_cast(bpy.context, stage, 0.0)
            finally:
                window.scene = home
            self._blocks = new()
        scene.render.resolution_x, scene.render.resolution_y = size
        scene.render.filepath, scene.render.image_settings.compression = str(Path(self._folder.name, "frame.png")), 0
        scene.eevee.taa_render_samples = _SAMPLES

    def prepare(
        self, panel: Box, shot: framing.Shot, frame: int, place: float, cast: Sequence[tuple[Figure, Array | None]]
    ) -> None:
        """A render cannot be made while a framebuffer is bound. `place` is the frame of the whole stage."""
        shown = {errors is not None for _, errors in cast}
        for is_learner, parts in enumerate(self._parts):
            for part in parts:
                part.hide_render = bool(is_learner) not in shown
        placement = np.eye(4)
        placement[:3] = shot.turn.T @ np.c_[X, framing.UP, -framing.AHEAD, shot.eye(frame)]
        self._scene.camera.matrix_world = Matrix(placement.tolist())
        self._scene.frame_set(1 + int(place), subframe=place % 1)
        # Naming the scene to the operator would render it at the frame of the one on show.
        with files.blender_errors(), bpy.context.temp_override(scene=self._scene):
            bpy.ops.render.render(write_still=True)
        self._images[panel] = pictures.still(Path(self._scene.render.filepath).read_bytes(), 1 << 13)

    def draw(self, panel: Box, *_: object) -> None:
        picture(texture(self._images[panel] / np.float32(255)), panel)

    def close(self) -> None:
        self._folder.cleanup()
        with contextlib.suppress(ReferenceError):
            bpy.data.batch_remove(self._blocks)
