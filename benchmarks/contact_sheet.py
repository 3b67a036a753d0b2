"""Render several sources on every rig, a row to a rig, to look at wrists, shoulders, knees and feet."""

import argparse
import tempfile
from pathlib import Path

import bpy
import numpy as np
from common import DATA, RIGS
from mathutils import Vector

from eightcount import addon
from eightcount.addon import files
from eightcount.addon.bone_map import saved_bones
from eightcount.addon.retargeting import retarget
from eightcount.core.routine import Routine

SOURCES = {
    "cmu/05_18.bvh": 0.22, "cmu/94_01.bvh": 0.3, "cmu/05_13.c3d": 0.5, "bvh/rokoko_jesse_dance.bvh": 0.6,
    "bvh/bandai_dance-short.bvh": 0.35, "bvh/daz_pirouette.bvh": 0.5, "markers/ballet_reduced.trc": 0.9,
    "kinect/Ges06_chickenwing.csv": 0.5,
}  # fmt: skip
WIDTH, HEIGHT = 300, 380


def picture(rig: Path | None, routine: Routine, share: float) -> np.ndarray:
    armature = files.start_afresh() if rig is None else files.open_avatar(rig)
    scene = bpy.context.scene
    armature = retarget(bpy.context, routine, armature)
    scene.frame_set(1 + round(share * (scene.frame_end - 1)))
    mapped = saved_bones(armature)
    hips, head = (
        armature.matrix_world @ armature.pose.bones[mapped["pelvis"]].head,
        armature.data.bones[mapped["head"]].head_local,
    )
    height = 1.5 * (armature.matrix_world @ head).z
    bpy.ops.mesh.primitive_plane_add(size=2 * height, location=(hips.x, hips.y, 0))
    bpy.ops.object.camera_add(
        location=Vector((hips.x, hips.y, 0.47 * height)) + 4 * height * Vector((0.34, -0.93, 0.12))
    )
    scene.camera = bpy.context.object
    scene.camera.data.lens, scene.camera.rotation_euler = 132, np.radians((83, 0, 20))
    scene.render.engine, scene.display.render_aa, scene.display.shading.show_shadows = "BLENDER_WORKBENCH", "5", True
    scene.display.shading.color_type = "VERTEX" if rig is None else "SINGLE"
    scene.view_settings.view_transform, scene.display.light_direction = "Standard", (0.1, 0.1, 1)
    scene.render.resolution_x, scene.render.resolution_y = WIDTH, HEIGHT
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = f"{folder}/frame.png"
        bpy.ops.render.render(write_still=True)
        return np.array(bpy.data.images.load(scene.render.filepath).pixels[:], np.float32).reshape(HEIGHT, WIDTH, 4)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, metavar="OUT.png")
    output = parser.parse_args().output.resolve()
    addon.register()
    routines = [(files.read_routine(DATA / name), share) for name, share in SOURCES.items()]
    sheet = np.vstack([np.hstack([picture(rig, *source) for source in routines]) for rig in (*RIGS[::-1], None)])
    image = bpy.data.images.new("Sheet", sheet.shape[1], sheet.shape[0])
    image.pixels.foreach_set(sheet.ravel())
    image.save(filepath=str(output))
