"""Building armatures of every kind in Blender, and reading back what Blender makes of their keys."""

from dataclasses import dataclass, field

import bpy
import numpy as np

from eightcount.addon.bone_map import saved_bones
from eightcount.core import quat, series, vec
from eightcount.core import skeleton as sk

_PARTS = ("clavicle", "shoulder", "elbow", "wrist", "hip", "knee", "ankle", "toe")


def _scheme(trunk, left, right, limbs):
    names = dict(zip(sk.SEGMENTS, trunk.split()))
    for side, pattern in (("left", left), ("right", right)):
        names |= {f"{side}_{part}": pattern.format(name) for part, name in zip(_PARTS, limbs.split())}
    return names


OURS = dict(zip(sk.SEGMENTS, sk.SEGMENTS))
SCHEMES = {
    "Mixamo": {
        joint: "mixamorig:" + name
        for joint, name in _scheme(
            "Hips Spine Spine2 Neck Head", "Left{}", "Right{}", "Shoulder Arm ForeArm Hand UpLeg Leg Foot ToeBase"
        ).items()
    },
    "Unreal": _scheme(
        "pelvis spine_01 spine_03 neck_01 head", "{}_l", "{}_r", "clavicle upperarm lowerarm hand thigh calf foot ball"
    ),
    "VRoid": _scheme(
        "J_Bip_C_Hips J_Bip_C_Spine J_Bip_C_Chest J_Bip_C_Neck J_Bip_C_Head",
        "J_Bip_L_{}",
        "J_Bip_R_{}",
        "Shoulder UpperArm LowerArm Hand UpperLeg LowerLeg Foot ToeBase",
    ),
    "Daz": _scheme(
        "hip abdomenLower chestUpper neckLower head",
        "l{}",
        "r{}",
        "Collar ShldrBend ForearmBend Hand ThighBend Shin Foot Toe",
    ),
    "MakeHuman": _scheme(
        "root spine04 spine01 neck01 head",
        "{}.L",
        "{}.R",
        "clavicle upperarm01 lowerarm01 wrist upperleg01 lowerleg01 foot toe1-1",
    ),
    "meaningless": {joint: f"Bone.{7 * i % 23:03}" for i, joint in enumerate(sk.SEGMENTS)},
}


@dataclass
class Design:
    names: dict = field(default_factory=lambda: OURS)
    arms_down: float = 0
    """Degrees below a T-pose."""
    rolls: dict = field(default_factory=dict)
    stretch: dict = field(default_factory=dict)
    """Part, to the scale of the bone that ends there."""
    splits: tuple = ()
    """Joints that get further bones between them and their parent, once for each mention."""
    root: bool = False
    connected: bool = False
    scale: float = 1
    tipped: float = 0
    """Degrees about X of the object. Neither this nor its scale moves the figure."""


def build(design=None):
    design = design or Design()
    points = sk.REST.copy()
    for joint, name in enumerate(sk.JOINTS[1:], 1):
        offset = (sk.REST[joint] - sk.REST[sk.PARENTS[joint]]) * design.stretch.get(name.split("_")[-1], 1)
        if name.endswith(("elbow", "wrist", "hand")):
            offset = quat.rotate(quat.about(vec.Y, np.radians(design.arms_down) * np.sign(sk.REST[joint, 0])), offset)
        points[joint] = points[sk.PARENTS[joint]] + offset
    points[:, 2] -= points[sk.TOES[0], 2] - sk.REST[sk.TOES[0], 2]

    armature = bpy.data.objects.new("Avatar", bpy.data.armatures.new("Avatar"))
    bpy.context.collection.objects.link(armature)
    armature.scale, armature.rotation_euler.x = (design.scale,) * 3, np.radians(design.tipped)
    select(armature)
    bpy.ops.object.mode_set(mode="EDIT")

    def add(name, head, tail, parent):
        bone = armature.data.edit_bones.new(name)
        bone.head, bone.tail = (
            quat.unrotate(quat.about(vec.X, np.radians(design.tipped)), np.array([head, tail])) / design.scale
        )
        bone.parent = parent
        bone.use_connect = bool(design.connected and parent and (parent.tail - bone.head).length < 1e-5)
        return bone

    bones = {-1: add("Ground", np.zeros(3), points[0], None) if design.root else None}
    for joint, name in enumerate(sk.SEGMENTS):
        above, count = int(sk.PARENTS[joint]), design.splits.count(name)
        parent, stops = bones[above], np.linspace(points[above], points[joint], count + 2)
        for n in range(1, count + 1):
            parent = add(f"extra {joint}-{n}", stops[n], stops[n + 1], parent)
        children = np.flatnonzero(joint == sk.PARENTS)
        tail = points[children[0]] if len(children) else points[joint] + 0.06 * sk.FORWARD
        bones[joint] = add(design.names[name], points[joint], tail, parent)
        bones[joint].roll = np.radians(design.rolls.get(name, 0))
    bpy.ops.object.mode_set(mode="OBJECT")
    return armature


def select(active, *others):
    for found in bpy.context.scene.objects:
        found.select_set(found in (active, *others))
    bpy.context.view_layer.objects.active = active


def saved_map(armature):
    return {joint: name for joint, name in saved_bones(armature).items() if joint in sk.SEGMENTS}


def played(armature, names=None):
    """`(frames, JOINTS, 3)` over the scene's range, by Blender's own evaluation."""
    scene, names = bpy.context.scene, names or saved_map(armature)
    out = np.full((scene.frame_end - scene.frame_start + 1, len(sk.JOINTS), 3), np.nan)
    for row, frame in zip(out, range(scene.frame_start, scene.frame_end + 1)):
        scene.frame_set(frame)
        for joint, name in names.items():
            row[sk.INDEX[joint]] = armature.matrix_world @ armature.pose.bones[name].head
    return out


def turns(armature, name, frames):
    """`(frames, 4)`: how far a bone has turned from its rest, in the room."""
    bone, out = armature.pose.bones[name], []
    for frame in frames:
        bpy.context.scene.frame_set(bpy.context.scene.frame_start + frame)
        posed, rest = (
            np.array(armature.matrix_world @ matrix)[:3, :3] for matrix in (bone.matrix, bone.bone.matrix_local)
        )
        out.append(quat.from_matrix(posed @ np.linalg.inv(rest)))
    return np.array(out)


def planted(source, positions):
    """The mean speed in cm/s, and the heights, of the toes while the source's are planted."""
    toes, rate = source.positions[:, sk.TOES], source.rate
    still = (vec.length(series.rate_of_change(series.smooth(toes, 0.04 * rate), rate)) < 0.05) & (toes[..., 2] < 0.1)
    stays = [
        positions[start:stop, toe]
        for toe, mask in zip(sk.TOES, still.T)
        for start, stop in series.runs(mask)
        if stop - start >= 0.25 * rate
    ]
    if not stays:
        return np.nan, np.empty(0)
    speeds = np.concatenate([vec.length(np.diff(stay, axis=0)) for stay in stays])
    return 100 * rate * speeds.mean(), np.concatenate(stays)[:, 2]
