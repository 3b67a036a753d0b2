"""Retargeting: accuracy on every rig, the marker solver, speed against Blender's own bake, and scaling."""

import subprocess
import sys
import tempfile
from pathlib import Path

import bpy
import numpy as np
from common import DATA, RIGS, best_of, megabytes, row

from armatures import planted, played
from eightcount import addon
from eightcount.addon import files
from eightcount.addon.armature import target_of
from eightcount.addon.retargeting import retarget
from eightcount.core import series, vec
from eightcount.core import skeleton as sk
from eightcount.core.formats import read_motion
from eightcount.core.motion import Motion
from support import ARMS, LEGS, limb_errors

CLIP, MALE = DATA / "cmu/05_18.bvh", DATA / "rigs/human-male.glb"
OTHERS = (
    "cmu/49_09.bvh",
    "cmu/94_01.bvh",
    "cmu/85_02.c3d",
    "bvh/bandai_dance-short.bvh",
    "bvh/accad_Male1_B3_Walk.bvh",
)
CMU_BONES = {"pelvis": "Hips", "spine": "Spine", "chest": "Spine1", "neck": "Neck1", "head": "Head"} | {
    f"{side}_{part}": side.title() + name
    for side in sk.SIDES
    for part, name in zip(
        ("shoulder", "elbow", "wrist", "hip", "knee", "ankle", "toe"),
        ("Arm", "ForeArm", "Hand", "UpLeg", "Leg", "Foot", "ToeBase"),
    )
}


def knee_pop(source: Motion, positions: np.ndarray) -> float:
    """The most degrees by which a knee's bend changes in a thirtieth of a second beyond what the source's does."""
    a, b = (
        vec.angle(p[:, sk.KNEES] - p[:, sk.HIPS], p[:, sk.ANKLES] - p[:, sk.KNEES])
        for p in (source.positions, positions)
    )
    step = max(round(source.rate / 30), 1)
    return float(np.degrees(np.abs(b[step:] - b[:-step]) - np.abs(a[step:] - a[:-step])).max())


def accuracy(rig: Path | None, clip: Path) -> list[float]:
    routine = files.read_routine(clip)
    armature = files.start_afresh() if rig is None else files.open_avatar(rig)
    bpy.context.scene.render.fps, bpy.context.scene.render.fps_base = round(routine.motion.rate), 1
    armature = retarget(bpy.context, routine, armature)
    bpy.data.batch_remove([found for found in bpy.data.objects if found.type == "MESH"])
    positions = played(armature)
    source = routine.motion.resampled(round(routine.motion.rate))
    arms, legs = (limb_errors(source.positions, positions, limbs).mean() for limbs in (ARMS, LEGS))
    return [arms, legs, planted(source, positions)[0], knee_pop(source, positions)]


def open_male() -> None:
    bpy.context.view_layer.objects.active = files.open_avatar(MALE)
    bpy.context.scene.render.fps = 120


def blender_bake() -> None:
    avatar = bpy.context.object
    target = target_of(avatar, {})
    bpy.ops.import_anim.bvh(filepath=str(CLIP), global_scale=0.056444, update_scene_duration=True)
    source = bpy.context.object
    for joint, name in CMU_BONES.items():
        for kind in ("COPY_ROTATION", "COPY_LOCATION")[: 1 + (joint == "pelvis")]:
            constraint = avatar.pose.bones[target.rig.names[target.bones[joint]]].constraints.new(kind)
            constraint.target, constraint.subtarget = source, name
    source.select_set(False)
    avatar.select_set(True)
    bpy.context.view_layer.objects.active = avatar
    bpy.ops.nla.bake(
        frame_end=bpy.context.scene.frame_end,
        only_selected=False,
        visual_keying=True,
        clear_constraints=True,
        bake_types={"POSE"},
    )


def long_import(path: str) -> None:
    """Run in a process of its own, so that the peak memory is this job's."""
    open_male()
    before = megabytes("VmRSS")
    seconds = best_of(1, lambda: bpy.ops.eightcount.import_motion(filepath=path))
    print(f"RESULT {seconds} {megabytes('VmHWM') - before}")


def scaling() -> None:
    header, frames = CLIP.read_text().split("Frames:")
    frames = frames.splitlines()[3:]
    for minutes in (2.5, 5, 10):
        with tempfile.TemporaryDirectory() as folder:
            rows = np.resize(np.array(frames + frames[::-1], object), round(minutes * 7200))
            Path(folder, "long.bvh").write_text(
                f"{header}Frames: {len(rows)}\nFrame Time: .0083333\n" + "\n".join(rows)
            )
            said = subprocess.run(
                [sys.executable, __file__, f"{folder}/long.bvh"], capture_output=True, text=True, check=True
            ).stdout
        row(
            f"{minutes} minutes at 120 Hz: seconds, MB beyond Blender's",
            *map(float, said.split("RESULT")[1].split()[:2]),
        )


def main() -> None:
    row(
        "rig, with 05_18 / mean of five other sources",
        "arms, degrees",
        "legs, degrees",
        "planted toe, cm/s",
        "worst knee pop, degrees",
    )
    for rig in (None, *RIGS):
        first, others = accuracy(rig, CLIP), series.average(np.array([accuracy(rig, DATA / name) for name in OTHERS]))
        row(rig.name if rig else "mannequin", *(f"{a:.2f} / {b:.2f}" for a, b in zip(first, others)))
    solves = [read_motion(DATA / "cmu" / name).positions for name in ("05_13.bvh", "05_13.c3d")]
    arms, legs = (limb_errors(*solves, limbs).mean() for limbs in (ARMS, LEGS))
    row("05_13.c3d against CMU's solve: all, arms, legs", (arms + legs) / 2, arms, legs)
    theirs = best_of(3, blender_bake, open_male)
    ours = best_of(5, lambda: bpy.ops.eightcount.import_motion(filepath=str(CLIP)), open_male)
    row("Blender's bake, import_motion (s), ratio", theirs, ours, theirs / ours)
    scaling()


if __name__ == "__main__":
    addon.register()
    long_import(sys.argv[1]) if sys.argv[1:] else main()
