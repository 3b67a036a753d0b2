"""The feedback video, against Blender's quickest engine rendering the same stage without the overlay."""

import tempfile
from pathlib import Path

import bpy
from common import DATA, best_of, row

from eightcount.addon import files
from eightcount.addon.stage import build_stage
from eightcount.addon.video import render_video
from eightcount.core.formats import read_routine
from eightcount.core.scoring import score
from eightcount.core.stage import set_stage

FRAMES = 15

if __name__ == "__main__":
    routine, take = read_routine(DATA / "cmu/05_19.bvh"), read_routine(DATA / "cmu/05_20.bvh").motion
    stage = set_stage(routine, take, "Learner", score(routine, take))
    files.start_afresh()
    build_stage(bpy.context, stage)
    scene = bpy.context.scene
    with tempfile.TemporaryDirectory() as folder:
        ours = best_of(2, lambda: render_video(stage, Path(folder, "ours.mp4"))) / len(stage)
        scene.render.engine, scene.frame_end, scene.render.filepath = "BLENDER_WORKBENCH", FRAMES, f"{folder}/theirs"
        scene.render.image_settings.file_format = "JPEG"
        for smoothing in ("8", "FXAA"):
            scene.display.render_aa = smoothing
            theirs = best_of(2, lambda: bpy.ops.render.render(animation=True)) / FRAMES
            row(
                f"ms a frame: Workbench (anti-aliasing {smoothing}), ours, ratio",
                1e3 * theirs,
                1e3 * ours,
                theirs / ours,
            )
