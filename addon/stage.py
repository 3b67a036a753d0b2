"""The stage as a Blender scene: both avatars, a floor, names, lights and a camera that follows."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..core import framing, heat
from ..core.routine import Routine
from ..core.stage import Figure, Stage
from ..core.vec import Array, X
from . import compat, files
from .armature import read_rig
from .avatar import create_avatar, show_colours, skin_of
from .baked_heat import bake_heat
from .keys import ActionWriter, write_action
from .video import BACKDROP, SIZE

_FLOOR = np.array([0.30, 0.31, 0.38])
# Strength, and the direction as Euler angles in degrees.
_SUNS = {"Key light": (2.6, (52, 0, -36)), "Fill light": (0.8, (80, 0, 55)), "Back light": (1.6, (60, 0, 165))}


def save_stage(stage: Stage, path: Path) -> None:
    """Build the stage in an empty file, in place of whatever is open, and save it."""
    files.start_afresh()
    build_stage(bpy.context, stage)
    show_colours(bpy.data.screens)
    for area in (area for screen in bpy.data.screens for area in screen.areas if area.type == "VIEW_3D"):
        area.spaces.active.region_3d.view_perspective = "CAMERA"
    files.save(path)


def build_stage(context: Any, stage: Stage) -> None:
    scene = context.scene
    scene.render.fps, scene.render.fps_base, scene.frame_start, scene.frame_end = stage.rate, 1, 1, len(stage)
    scene.render.resolution_x, scene.render.resolution_y = SIZE
    scene.render.engine, scene.view_settings.view_transform = compat.EEVEE, "Standard"
    scene.display.shading.color_type = "VERTEX"
    gap = framing.side_by_side(stage.teacher.outline, stage.learner.outline)
    _dancer(context, stage.teacher, -gap / 2, stage.rate)
    learner = _dancer(context, stage.learner, gap / 2, stage.rate)
    bake_heat(skin_of(learner), stage.learner.body, stage.score.timeline.errors, 1)
    both = np.concatenate([stage.teacher.outline - gap / 2 * X, stage.learner.outline + gap / 2 * X], 1)
    scene.camera = _camera(context, framing.follow(both, SIZE[0] / SIZE[1], stage.rate))
    mark_moves(scene, stage.routine)
    _room(context, 6 * np.abs(both).max() + 30)
    scene.frame_set(1)


def mark_moves(scene: Any, routine: Routine) -> None:
    for move in routine.moves:
        frame = scene.frame_start + round(move.start * scene.render.fps / scene.render.fps_base)
        if not any(marker.name == move.name and marker.frame == frame for marker in scene.timeline_markers):
            scene.timeline_markers.new(move.name, frame=frame)


def _add(context: Any, name: str, data: Any) -> Any:
    added = bpy.data.objects.new(name, data)
    context.collection.objects.link(added)
    return added


def _key_location(placed: Any, places: Array) -> None:
    ActionWriter(placed, placed.name, 1 + np.arange(len(places))).write("location", places, "Object Transforms")


def _dancer(context: Any, figure: Figure, x: float, rate: float) -> Any:
    armature = create_avatar(context, figure.body, figure.name)
    armature.location.x = x
    # Keys are in each bone's own axes, which only the armature has.
    own, rig = read_rig(armature), figure.pose.rig
    rig = replace(rig, rotations=own.rotations[[own.names.index(name) for name in rig.names]])
    write_action(armature, replace(figure.pose, rig=rig), figure.name, 1)
    words = bpy.data.curves.new(f"{figure.name} name", "FONT")
    words.body, words.size, words.align_x = figure.name, 0.11, "CENTER"
    label = _add(context, words.name, words)
    label.rotation_euler.x, label.visible_shadow = np.pi / 2, False
    _key_location(label, framing.follow(figure.outline, 1, rate).centres + np.array([x, -0.75, 0.01]))
    return armature


def _camera(context: Any, shot: framing.Shot) -> Any:
    lens = bpy.data.cameras.new("Camera")
    lens.sensor_fit, lens.lens = "VERTICAL", framing.LENS * lens.sensor_height / 2
    camera = _add(context, "Camera", lens)
    camera.rotation_euler.x = np.pi / 2 - framing.PITCH
    _key_location(camera, shot.eye(slice(None)))
    return camera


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
