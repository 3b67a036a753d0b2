"""Any capture onto any avatar, as Blender then plays it."""

from dataclasses import replace

import addon_utils
import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose

from armatures import OURS, SCHEMES, Design, build, planted, played, saved_map, select, turns
from eightcount.addon import compat, costume, files
from eightcount.addon.armature import read_rig
from eightcount.addon.bone_map import saved_bones
from eightcount.addon.curves import keyed_poses
from eightcount.addon.sampling import evaluating
from eightcount.core import quat, simulate, vec
from eightcount.core import skeleton as sk
from eightcount.core.steps import finish
from support import ARMS, LEGS, dance, limb_errors, recorded, recording, recordings

MOTION = dance(5, 13)
FRAMES = range(0, len(MOTION), 12)


def assert_follows(armature, names=None, motion=MOTION):
    positions = played(armature, names)
    assert limb_errors(positions, motion.positions, ARMS).max() < 1
    assert limb_errors(positions, motion.positions, LEGS).mean() < 4
    assert planted(motion, positions)[0] < 1
    return positions


def test_with_no_armature_a_skinned_teacher_is_made(put):
    teacher = put(MOTION)
    assert_allclose(assert_follows(teacher)[:, sk.WRISTS], MOTION.positions[:, sk.WRISTS], atol=0.04)
    assert teacher.children[0].find_armature() == teacher
    assert not any(bone.constraints for bone in teacher.pose.bones)


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("splits", [(), ("chest", "chest", "head", "left_wrist", "right_wrist")])
def test_every_family_of_rig_is_recognised(put, scheme, splits):
    armature, names = build(Design(SCHEMES[scheme], arms_down=40, splits=splits, root=bool(splits))), SCHEMES[scheme]
    found = saved_map(put(MOTION))
    assert {joint: found[joint] for joint in names if joint != "spine"} == {
        j: n for j, n in names.items() if j != "spine"
    }
    assert_follows(armature)


DESIGNS = {
    "A-pose": Design(arms_down=45),
    "rolled arms": Design(rolls={"left_shoulder": 90, "right_shoulder": 180, "left_elbow": 180, "right_wrist": -90}),
    "a root above the hips": Design(root=True),
    "hips joined to their root": Design(root=True, connected=True),
    "unapplied FBX transform": Design(scale=0.01, tipped=90),
    "negative scale": Design(scale=-1),
}


@pytest.mark.parametrize("design", DESIGNS)
def test_how_a_rig_is_built_does_not_show_in_the_result(put, design):
    plain = build()
    put(MOTION)
    other = build(DESIGNS[design])
    put(MOTION)
    assert_allclose(assert_follows(other), played(plain), atol=2e-3)
    # Twist does not move a joint, but would show in the skin.
    for joint, side in (("left_shoulder", 1), ("right_shoulder", -1), ("left_wrist", 1), ("right_wrist", -1)):
        lowered = quat.about(vec.Y, side * np.radians(DESIGNS[design].arms_down))
        difference = quat.relative(turns(plain, joint, FRAMES), quat.multiply(turns(other, joint, FRAMES), lowered))
        assert np.degrees(quat.angle(difference)).max() < 1


@pytest.mark.parametrize("mode", ["XYZ", "ZXY", "AXIS_ANGLE"])
def test_bones_keep_their_rotation_mode(put, mode):
    for bone in (armature := build()).pose.bones:
        bone.rotation_mode = mode
    assert_follows(put(MOTION))
    assert {bone.rotation_mode for bone in armature.pose.bones} == {mode}


def test_other_proportions_neither_slide_nor_float(put):
    build(Design(stretch={"knee": 1.2, "ankle": 0.8, "hip": 1.3}))
    swaying = dance(0, 9)
    speed, heights = planted(swaying, assert_follows(put(swaying), motion=swaying))
    assert speed < 0.2
    assert_allclose(np.quantile(heights, [0, 0.9]), sk.REST[sk.TOES[0], 2], atol=0.01)
    assert planted(swaying, played(put(swaying, hold_feet=False)))[0] > 1


def test_a_jump_a_slide_and_a_pivot_stay_what_they_were(put):
    still = simulate.retimed(MOTION, lambda t: 0 * t, 5)
    t, p = still.times, still.positions.copy()
    p[..., 2] += 0.3 * np.maximum(1 - ((t - 1) / 0.25) ** 2, 0)[:, None]
    p[..., 0] += 0.4 * np.clip(t - 2, 0, 1)[:, None]
    spin, toe = quat.about(vec.Z, np.pi * vec.smoothstep(t, 3.5, 4.5))[:, None], p[:, sk.TOES[:1]]
    motion = replace(still, positions=toe + quat.rotate(spin, p - toe), rotations=quat.multiply(spin, still.rotations))
    build(Design(stretch={"knee": 1.1, "ankle": 0.9}))
    toes = played(put(motion))[:, sk.TOES]
    assert_allclose(toes[30, :, 2] - toes[0, :, 2], 0.3, atol=0.03)
    assert_allclose(toes[95, :, 0] - toes[55, :, 0], 0.4, atol=0.03)
    assert np.ptp(toes[100:, 0], axis=0).max() < 0.005 < 0.2 < np.ptp(toes[100:, 1], axis=0).max()


def test_noisy_positions_alone_give_a_steady_plausible_twist(put):
    armature = build()
    put(simulate.with_noise(MOTION, np.random.default_rng(0), 0.003))
    for joint in sk.UPPER:
        got = turns(armature, sk.JOINTS[joint], range(len(MOTION)))
        misses = np.degrees(quat.angle(quat.relative(got, MOTION.rotations[:, joint])))
        assert np.median(misses) < 10
        assert np.abs(np.diff(misses)).max() < 20


def test_a_twist_bone_takes_a_share_of_the_wrists_turn(put):
    armature = build(Design(splits=("left_wrist",)))
    still = simulate.retimed(MOTION, lambda t: 0 * t, 0.1)
    rotations = still.rotations.copy()
    rotations[:, sk.WRISTS[0]] = quat.multiply(rotations[:, sk.ELBOWS[0]], quat.about(vec.X, np.radians(80)))
    put(replace(still, rotations=rotations))
    forearm, middle = (turns(armature, name, [0]) for name in ("left_elbow", f"extra {sk.WRISTS[0]}-1"))
    assert 30 < np.degrees(quat.twist(quat.relative(forearm, middle), vec.X))[0] < 70


def test_a_live_ik_constraint_gives_way_only_while_the_action_plays(put):
    armature = build(Design(root=True))
    constraint = armature.pose.bones["left_elbow"].constraints.new("IK")
    constraint.target, constraint.subtarget, constraint.chain_count = armature, "Ground", 2
    assert_follows(put(MOTION))
    assert [(c.type, c.influence) for c in armature.pose.bones["left_elbow"].constraints] == [("IK", 1)]


@pytest.fixture
def metarig():
    addon_utils.enable("rigify", default_set=True)
    bpy.ops.object.armature_human_metarig_add()
    yield bpy.context.object
    addon_utils.disable("rigify", default_set=True)


def test_a_rigify_metarig_follows(put, metarig):
    assert_follows(put(MOTION))


def test_a_generated_rigify_rig_follows_from_ik_or_fk_and_can_be_read(put, metarig, monkeypatch):
    # The rig's own operators and panels are kept out: with any left registered, the 4.5 module hangs on exit.
    with monkeypatch.context() as patch:
        patch.setattr(bpy.utils, "register_class", lambda cls: None)
        bpy.ops.pose.rigify_generate()
    rig = bpy.data.objects["rig"]
    skin = {"pelvis": "DEF-spine"} | {
        f"{side}_{part}": f"DEF-{name}.{side[0].upper()}"
        for side in sk.SIDES
        for part, name in zip(
            ("shoulder", "elbow", "wrist", "hip", "knee", "ankle", "toe"),
            ("upper_arm", "forearm", "hand", "thigh", "shin", "foot", "toe"),
        )
    }
    rig.pose.bones["upper_arm_parent.L"]["IK_FK"] = 1.0
    select(rig)
    assert_follows(put(MOTION), skin)

    # It also travels in a routine, as its deforming bones alone.
    bpy.ops.mesh.primitive_cube_add()
    cube = bpy.context.object
    cube.vertex_groups.new(name="DEF-spine").add(range(8), 1, "REPLACE")
    cube.parent = cube.modifiers.new("Armature", "ARMATURE").object = rig
    with files.borrowed():
        select(costume.unpack(costume.pack(rig)))
        assert_follows(put(MOTION), skin)
    select(rig)

    rig.animation_data.action = None
    rig.pose.bones["upper_arm_parent.R"]["IK_FK"] = 0.0
    for frame, height in ((1, 0), (20, 0.3)):
        rig.pose.bones["hand_ik.R"].location = (0, -0.2, height)
        rig.pose.bones["hand_ik.R"].keyframe_insert("location", frame=frame)
    select(avatar := build(), rig)
    assert bpy.ops.eightcount.copy_motion() == {"FINISHED"}
    copied, shown = played(avatar), played(rig, skin)
    assert np.ptp(shown[:, sk.WRISTS[1]], axis=0).max() > 0.1
    bends = [
        vec.angle(*np.diff(p[:, [sk.SHOULDERS[1], sk.ELBOWS[1], sk.WRISTS[1]]], axis=1).swapaxes(0, 1))
        for p in (copied, shown)
    ]
    assert_allclose(*np.degrees(bends), atol=1)


def test_the_users_rig_gains_an_action_and_a_bone_map_and_nothing_else(put):
    armature = put(dance(0, 1))
    skin = armature.children[0]
    skin.shape_key_add(name="Smile")
    old, curves = armature.animation_data.action, compat.curves_of(armature.animation_data)

    def state():
        return (
            [np.array(bone.matrix_local).tolist() for bone in armature.data.bones],
            [tuple(vertex.co) for vertex in skin.data.vertices],
            [[tuple(key.co) for key in curve.keyframe_points] for curve in curves],
            [np.array(armature.matrix_world).tolist(), list(skin.data.shape_keys.key_blocks.keys())],
            [len(blocks) for blocks in (bpy.data.objects, bpy.data.meshes, bpy.data.armatures, bpy.data.scenes)],
        )

    before = state()
    put(MOTION)
    assert state() == before
    assert (len(bpy.data.actions), old.use_fake_user) == (2, True)
    assert {*armature.keys()} <= {"eightcount_bones"}


def test_a_linked_rig_needs_an_override_and_then_plays_after_reopening(put, tmp_path):
    build(Design(SCHEMES["Mixamo"]))
    files.save(tmp_path / "library.blend")
    files.start_afresh()
    bpy.context.scene.render.fps = 30
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, wanted):
        wanted.objects = ["Avatar"]
    bpy.context.collection.objects.link(wanted.objects[0])
    select(wanted.objects[0])
    with pytest.raises(RuntimeError, match="make a library override"):
        put(MOTION)
    select(wanted.objects[0].override_create(remap_local_usages=True))
    put(MOTION)
    files.save(tmp_path / "shot.blend")
    assert_follows(files.open_avatar(tmp_path / "shot.blend"))


def test_an_edited_bone_map_is_used_and_saved_with_the_rig(put, tmp_path):
    build(Design(splits=("chest",)))
    assert bpy.ops.eightcount.find_bones() == {"FINISHED"}
    fields = bpy.context.scene.eightcount_draft.bones
    other = ({"spine", f"extra {sk.CHEST}-1"} - {fields.spine}).pop()
    fields.spine, fields.left_toe = other, ""
    put(MOTION)
    files.save(tmp_path / "rig.blend")
    found = saved_map(files.open_avatar(tmp_path / "rig.blend"))
    assert (found["spine"], found.get("left_toe")) == (other, None)


def test_one_undo_takes_the_import_back(put):
    build()
    bpy.ops.ed.undo_push()
    put(MOTION)
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    assert not bpy.data.actions
    assert not saved_map(bpy.data.objects["Avatar"])
    assert "UNDO" in bpy.ops.eightcount.import_motion.bl_options


@pytest.mark.parametrize("rate", [29.476, 100, 120])
def test_the_duration_is_kept_at_the_scenes_rate(put, scene, rate):
    scene.render.fps = 24
    put(dance(0, 4, rate))
    assert (scene.frame_end - scene.frame_start, scene.render.fps) == (96, 24)


def test_an_armature_that_is_no_humanoid_is_refused_and_left_alone(put):
    bpy.ops.object.armature_add()
    with pytest.raises(RuntimeError, match="not humanoid"):
        put(MOTION)
    assert not bpy.data.actions


def test_any_animated_armature_is_a_source(put):
    source = build(Design(SCHEMES["meaningless"], arms_down=30, scale=0.01, tipped=90))
    put(MOTION)
    select(target := build(), source)
    assert bpy.ops.eightcount.copy_motion() == {"FINISHED"}
    assert limb_errors(played(target, OURS), MOTION.positions).mean() < 2


@pytest.mark.parametrize("suffix", [".blend", ".glb", ".fbx"])
def test_what_is_saved_reads_back_and_leaves_the_open_file_as_it_was(put, tmp_path, suffix):
    put(MOTION)
    files.save(tmp_path / f"dance{suffix}")
    files.start_afresh()
    motion = files.read_routine(tmp_path / f"dance{suffix}").motion
    assert motion.duration == pytest.approx(MOTION.duration, abs=0.02)
    assert limb_errors(motion.at(MOTION.times).positions, MOTION.positions).mean() < 2
    assert (len(bpy.data.objects), len(bpy.data.actions), len(bpy.data.scenes), bpy.context.scene.render.fps) == (
        0,
        0,
        1,
        24,
    )


@pytest.mark.parametrize("name", recordings("rigs/*.glb", "rigs/*.fbx", "rigs/*.vrm"))
def test_a_real_dance_on_every_real_rig(scene, name):
    motion = recorded("cmu/05_18.bvh").resampled(30)
    select(armature := files.open_avatar(recording(name)))
    bpy.data.batch_remove([found for found in bpy.data.objects if found.type == "MESH"])
    bpy.context.scene.render.fps, bpy.context.scene.render.fps_base = 30, 1
    bpy.ops.eightcount.import_motion(filepath=str(recording("cmu/05_18.bvh")))
    assert_follows(armature, motion=motion)


def test_fingers_are_carried_where_both_sides_have_them(put):
    motion = recorded("bvh/rokoko_jesse_dance.bvh").resampled(30)[:60]
    select(armature := files.open_avatar(recording("rigs/human-female.glb")))
    bpy.context.scene.render.fps = 30
    put(motion)
    bpy.context.scene.frame_set(41)
    names = [saved_bones(armature)[f"left_index_{n}"] for n in (1, 2, 3)]
    bones = np.diff([armature.matrix_world @ armature.pose.bones[name].head for name in names], axis=0)
    wanted = quat.rotate(motion.rotations[40, sk.WRISTS[0]], motion.fingers[40, 0, 1, :2])
    assert np.degrees(vec.angle(bones, wanted)).max() < 1


@pytest.mark.parametrize("name", recordings("cmu/*.fbx"))
def test_real_fbx_animation_is_upright_and_life_size(name):
    motion = files.read_routine(recording(name)).motion
    assert 0.7 < motion.size() < 1.25
    assert 0.7 < np.quantile(motion.joint("pelvis")[:, 2], 0.95) < 1.4


@pytest.mark.parametrize("seed", range(6))
def test_keys_that_are_read_directly_give_the_poses_that_blender_does(put, seed):
    random = np.random.default_rng(seed)
    armature = build(Design(rolls={"left_elbow": 70}, root=True, connected=bool(seed % 2), scale=0.01, tipped=90))
    for bone in armature.pose.bones:
        bone.rotation_mode = random.choice(["QUATERNION", "AXIS_ANGLE", "XYZ", "ZXY", "YZX"])
    put(dance(5, 6))
    armature.parent = holder = bpy.data.objects.new("Holder", None)
    holder.location, holder.rotation_euler, holder.scale = random.normal(size=3), random.normal(size=3), (2, 2, 2)
    for frame in (3, 11, 25):
        for owner in (armature, *list(armature.pose.bones)[seed::5]):
            owner.location = random.normal(size=3)
            owner.keyframe_insert("location", frame=frame)
    curves = random.permutation(np.array(compat.curves_of(armature.animation_data), object))
    curves[0].mute, curves[1].extrapolation = True, "LINEAR"
    curves[2].modifiers.new("NOISE")
    for point in curves[3].keyframe_points:
        point.interpolation = "CONSTANT"
    rig, frames = read_rig(armature), np.arange(-3, 36, 0.75)
    wanted = list(range(len(rig.names)))
    quick = keyed_poses(armature, rig, wanted, frames)(wanted, slice(None))
    played = finish(evaluating(armature, rig, wanted, frames))(wanted, slice(None))
    assert np.abs(quick[0] - played[0]).max() < 1e-3
    assert quat.angle(quat.relative(quick[1], played[1])).max() < 1e-3
    for owner, name, value in ((armature, "scale", (1, 1, -1)), (armature.animation_data, "action_influence", 0.5)):
        before = np.array(getattr(owner, name))
        setattr(owner, name, value)
        assert keyed_poses(armature, rig, wanted, frames) is None
        setattr(owner, name, before.tolist())


def test_the_keys_that_we_add_to_a_glb_move_it_as_blenders_own_exporter_does(put, tmp_path):
    select(files.open_avatar(recording("rigs/CesiumMan.glb")))
    bpy.context.scene.render.fps = 30
    names = saved_map(armature := put(dance(5, 6)))
    files.save(tmp_path / "ours.glb", armature)
    files.save(tmp_path / "theirs.glb")
    assert (tmp_path / "ours.glb").stat().st_size < (tmp_path / "theirs.glb").stat().st_size

    def replayed(name):
        files.start_afresh()
        bpy.context.scene.render.fps, bpy.context.scene.frame_end = 30, 30
        return played(files.bring_avatar(tmp_path / name), names)

    assert np.nanmax(np.abs(replayed("ours.glb") - replayed("theirs.glb"))) < 1e-4
