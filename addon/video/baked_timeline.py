"""The timeline as a packed picture in front of the camera, with a keyed playhead, so that any renderer shows it."""

from typing import Any

import bpy
import numpy as np

from ...core import framing
from ...core.stage import Stage
from .. import compat
from ..draw.canvas import BRIGHT, Box
from ..draw.text import text
from ..draw.timeline import Chart, Timeline
from ..keys import key_location
from .pictures import Screen

_DISTANCE = 0.5


def bake_timeline(scene: Any, stage: Stage, size: tuple[int, int]) -> float:
    """Widen and shift the camera's view to make room for it. Returns the share of the height that is left."""
    screen, (width, height) = Screen(*size), size
    timeline = Timeline(stage.assessment.routine, Chart.of(stage.assessment), screen.area)
    with screen.drawing():
        timeline.draw()
        # Blender's text objects join no letters, so the names are in the picture too.
        names, px = [stage.teacher.name, stage.learner.name][stage.ghost :], screen.area.px
        for share, name in zip((0.5,) if stage.ghost else (0.3, 0.7), names):
            text(name, share * width, timeline.box.top + 10 * px, 18 * px, BRIGHT, 0.5, 0.38 * width)
    rows = round(timeline.box.top + 32 * px)
    pixels = screen.read()[::-1][:rows] / np.float32(255)
    screen.offscreen.free()
    image = bpy.data.images.new("Timeline", width, rows)
    image.pixels.foreach_set(pixels.ravel())
    image.pack()

    free, lens = 1 - rows / height, scene.camera.data
    lens.lens, lens.shift_y = lens.lens * free, (free - 1) / 2
    metres = 2 * _DISTANCE / framing.LENS / (height - rows)
    corner = np.array([-width / 2, -(height + rows) / 2, 0]) * metres - (0, 0, _DISTANCE)
    _sheet(scene, "Timeline", Box(0, 0, width * metres, rows * metres), image).location = corner
    half = screen.area.px * metres
    playhead = _sheet(scene, "Playhead", Box(-half, 16 * half, half, rows * metres - 56 * half), None)
    key_location(playhead, corner + (0, 0, 1e-4) + timeline.x(stage.times)[:, None] * (metres, 0, 0), 1)
    return free


def _sheet(scene: Any, name: str, box: Box, image: Any | None) -> Any:
    """It glows by itself, and neither lights nor shades the dancers."""
    mesh, corners = bpy.data.meshes.new(name), np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    mesh.from_pydata(np.c_[box[:2] + corners * (box.width, box.height), np.zeros(4)].tolist(), [], [(0, 1, 2, 3)])
    mesh.uv_layers.new().data.foreach_set("uv", corners.ravel().tolist())
    mesh.materials.append(material := bpy.data.materials.new(name))
    tree = compat.node_tree(material)
    glow = tree.nodes.new("ShaderNodeEmission")
    tree.links.new(glow.outputs[0], tree.get_output_node("ALL").inputs[0])
    if image:
        node = tree.nodes.new("ShaderNodeTexImage")
        node.image, node.extension = image, "EXTEND"
        tree.links.new(node.outputs[0], glow.inputs[0])
    sheet = bpy.data.objects.new(name, mesh)
    sheet.parent = scene.camera
    sheet.visible_shadow = sheet.visible_diffuse = sheet.visible_glossy = False
    scene.collection.objects.link(sheet)
    return sheet
