"""The stage as a Blender scene: both avatars, a floor, lights, a camera that follows, and the timeline."""

from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...core import framing, heat
from ...core.media import sound
from ...core.stage import Stage
from ...core.vec import X
from .. import compat, costume, files, strips
from ..avatar import show_colours
from ..baked_heat import mix_in
from ..dancers import add_dancer
from ..draw.canvas import BACKDROP
from ..keys import key_location
from ..retargeting import mark_moves
from .baked_timeline import bake_timeline

_FLOOR = np.array([0.30, 0.31, 0.38])
# Strength, and the direction as Euler angles in degrees.
_SUNS = {"Key light": (2.6, (52, 0, -36)), "Fill light": (0.8, (80, 0, 55)), "Back light": (1.6, (60, 0, 165))}


def save_stage(stage: Stage, path: Path, size: tuple[int, int]) -> None:
    """Build the stage in an empty file, in place of whatever is open, and save it."""
    files.start_afresh()
    build_stage(bpy.context, stage, size)
    show_colours(bpy.data.screens)
    for area in (area for screen in bpy.data.screens for area in screen.areas if area.type == "VIEW_3D"):
        area.spaces.active.region_3d.view_perspective = "CAMERA"
    files.save(path)


def build_stage(context: Any, stage: Stage, size: tuple[int, int]) -> None:
    scene, routine = context.scene, stage.assessment.routine
    gap = 0.0 if stage.ghost else framing.side_by_side(stage.teacher.outline, stage.learner.outline)
    build_cast(context, stage, gap)
    scene.render.resolution_x, scene.render.resolution_y = size
    both = np.concatenate([stage.teacher.outline - gap / 2 * X, stage.learner.outline + gap / 2 * X], 1)
    # The dancers are framed in what the timeline leaves of the picture.
    free = bake_timeline(scene, stage, size)
    key_location(scene.camera, framing.follow(both, size[0] / size[1] / free, stage.rate).eye(slice(None)), 1)
    mark_moves(scene, routine, stage.speed)
    if routine.music:
        music = sound.passage(routine.music, stage.speed, routine.motion.duration, routine.music_start)
        strips.add_sound(scene, "Music", sound.wav(music), 1)
    scene.frame_set(1)


def build_cast(context: Any, stage: Stage, gap: float) -> tuple[list[Any], list[Any]]:
    """The dancers, the room and a camera. Returns the teacher's meshes and the learner's."""
    scene = context.scene
    scene.render.fps, scene.render.fps_base, scene.frame_start, scene.frame_end = stage.rate, 1, 1, len(stage)
    scene.render.engine, scene.view_settings.view_transform = compat.EEVEE, "Standard"
    scene.display.shading.color_type, scene.eevee.use_shadows = "VERTEX", True
    armatures = [add_dancer(context, stage, figure, 1) for figure in (stage.teacher, stage.learner)]
    armatures[0].location.x, armatures[1].location.x = -gap / 2, gap / 2
    teacher, learner = map(costume.meshes_of, armatures)
    if stage.ghost:
        ghost = bpy.data.materials.new("Ghost")
        ghost.surface_render_method, ghost.use_transparency_overlap = "BLENDED", False
        mix_in(ghost, "ShaderNodeBsdfTransparent", 0.65)
        for part in teacher:
            # A little thinner, or two skins in one place would flicker through each other.
            thinner = part.modifiers.new("Thinner", "DISPLACE")
            thinner.mid_level, thinner.strength, part.visible_shadow = 0, -0.012 / part.matrix_world.median_scale, False
            part.data.materials.clear()
            part.data.materials.append(ghost)
    lens = bpy.data.cameras.new("Camera")
    lens.sensor_fit, lens.lens = "VERTICAL", framing.LENS * lens.sensor_height / 2
    scene.camera = _add(context, "Camera", lens)
    scene.camera.rotation_euler.x = np.pi / 2 - framing.PITCH
    _room(context, 6 * np.abs(stage.learner.outline).max() + 30)
    return teacher, learner


def _add(context: Any, name: str, data: Any) -> Any:
    added = bpy.data.objects.new(name, data)
    context.collection.objects.link(added)
    return added


def _room(context: Any, reach: float) -> None:
    mesh = bpy.data.meshes.new("Floor")
    mesh.from_pydata([(x * reach, y * reach, 0) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))], [], [(0, 1, 2, 3)])
    material = bpy.data.materials.new("Floor")
    material.diffuse_color = colour = (*heat.linear(_FLOOR), 1)
    shader = next(node for node in compat.node_tree(material).nodes if node.type == "BSDF_PRINCIPLED")
    shader.inputs["Base Color"].default_value, shader.inputs["Specular IOR Level"].default_value = colour, 0
    mesh.materials.append(material)
    _add(context, "Floor", mesh).color = colour
    for name, (strength, angles) in _SUNS.items():
        sun = bpy.data.lights.new(name, "SUN")
        sun.energy, sun.angle, sun.use_shadow = strength, 0.25, name == "Key light"
        _add(context, name, sun).rotation_euler = np.radians(angles)
    context.scene.world = world = bpy.data.worlds.new("Stage")
    world.color = sky = heat.linear(2 * np.array(BACKDROP[:3]))
    next(node for node in compat.node_tree(world).nodes if node.type == "BACKGROUND").inputs["Color"].default_value = (
        *sky,
        1,
    )
