"""The choreographer's path, through the operators."""

from dataclasses import replace

import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose

from eightcount.addon import compat, files, studio
from eightcount.addon.authoring.draft import dancing, reopening
from eightcount.addon.studio.scene import avatar
from eightcount.core.counts import Counts
from eightcount.core.formats import read_routine, write_routine
from eightcount.core.media import sound
from eightcount.core.routine import Move, Routine
from eightcount.core.scoring import score
from eightcount.core.steps import finish
from eightcount.sample_scenes import lesson
from eightcount.sample_scenes.music import WALTZ, backing
from support import dance, limb_errors, recording, sample

ops = bpy.ops.eightcount


@pytest.fixture
def export(tmp_path):
    def export():
        assert ops.export_routine(filepath=str(tmp_path / "Study")) == {"FINISHED"}
        return read_routine(tmp_path / "Study.routine")

    return export


def bend_elbow(armature):
    for curve in compat.curves_of(armature.animation_data):
        if curve.data_path == 'pose.bones["left_elbow"].rotation_quaternion':
            for key in curve.keyframe_points[30:60]:
                key.co.y = (0.5, 0, 0, -0.866)[curve.array_index]
            curve.update()


def test_a_routine_is_authored_exported_and_reopened_whole(scene, put, export, tmp_path):
    put(dance(0, 9))
    draft = scene.eightcount_draft
    for name, content in (
        ("tune.wav", backing(Counts(120, 0.7, 3), 24, WALTZ)),
        ("step.png", sample().introduction[1].picture),
    ):
        (tmp_path / name).write_bytes(content)
    ops.add_music(filepath=str(tmp_path / "tune.wav"))
    draft.bar = "3"
    ops.find_counts()
    assert (draft.tempo, draft.first_beat, draft.pickup) == (
        pytest.approx(120, abs=0.1),
        pytest.approx(0.2, abs=0.02),
        1,
    )
    scene.frame_current, draft.music_frame = 41, 11
    ops.trim(edge="start")
    ops.propose_moves(number=3)
    marker = sorted(scene.timeline_markers, key=lambda marker: marker.frame)[1]
    marker.name, marker.eightcount.cue, marker.eightcount.tolerance, marker.eightcount.left_knee = (
        "Rise",
        "Up!",
        1.5,
        True,
    )
    ops.add_page()
    draft.pages[0].text = "From here\\nand there"
    ops.add_picture(filepath=str(tmp_path / "step.png"))
    ops.add_video(filepath=str(recording("media/sports2d_demo.mp4")))
    (tmp_path / "tune.wav").unlink()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "work.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "work.blend"))

    first = export()
    rise = first.moves[1]
    assert (first.name, first.revision, first.music_start, first.motion.duration) == (
        "Study",
        1,
        1,
        pytest.approx(7.667, abs=0.01),
    )
    assert (first.count_at(1.25), first.count_at(1.15), first.counts.nearest(rise.start)) == (
        1,
        3,
        pytest.approx(rise.start),
    )
    assert (rise.name, rise.cue, rise.tolerance, rise.emphasis) == ("Rise", "Up!", 1.5, {"left_knee": 3})
    assert (first.introduction[0].heading, first.introduction[0].text) == ("Origin", "From here\nand there")
    assert all((first.music, first.video, first.introduction[0].picture))
    assert limb_errors(first.motion.positions, dance(0, 9).positions[40:]).mean() < 1

    files.start_afresh()
    ops.edit_routine(filepath=str(tmp_path / "Study.routine"))
    again = export()
    for name in ("digest", "identity", "revision", "music", "music_start", "video", "introduction", "bar"):
        assert getattr(again, name) == getattr(first, name), name
    assert again.first_count == pytest.approx(first.first_count, abs=1e-4)


@pytest.mark.parametrize("key", ["charleston", "slow_waltz"])
def test_keyframe_edits_are_what_is_scored_and_make_a_new_revision(export, tmp_path, key):
    write_routine(original := lesson(key), tmp_path / "lesson.routine")
    ops.edit_routine(filepath=str(tmp_path / "lesson.routine"))
    same = export()
    assert (same.digest, same.revision, same.moves[0].emphasis) == (original.digest, 1, original.moves[0].emphasis)
    assert_allclose(same.counts.time_of(np.arange(50)), original.counts.time_of(np.arange(50)), atol=1e-3)
    bend_elbow(bpy.context.scene.eightcount_draft.teacher)
    edited = export()
    assert (edited.revision, edited.lineage, export().revision) == (2, original.lineage, 2)
    assert "bend your left elbow" in score(edited, original.motion).advice[0]


def test_clips_are_joined_mirrored_retimed_and_cut_with_their_moves(scene, put, export, tmp_path):
    bend_elbow(put(dance(0, 3)))
    start = export().motion
    write_routine(Routine("Reach", dance(11, 16)), clip := tmp_path / "clip.routine")
    ops.append_clip(filepath=str(clip), start=1, end=3, speed=0.5, mirrored=True)
    ops.append_clip(filepath=str(clip), end=2)
    joined = export()
    assert [(move.name, round(move.start, 2)) for move in joined.moves] == [("Opening", 0), ("Reach", 3), ("Reach", 7)]
    assert limb_errors(joined.motion.positions[:75], start.positions[:75]).mean() < 0.5
    assert limb_errors(joined.motion.positions[150:151], dance(13, 14).mirrored().positions[:1]).mean() < 3

    scene.frame_current, scene.eightcount_draft.tempo = 120, 120
    ops.mirror()
    ops.retime(counts=4)
    refitted = export()
    assert [round(move.end, 2) for move in refitted.moves] == [3, 5, 7]
    assert limb_errors(refitted.motion.positions[120:121], dance(13, 14).positions[:1]).mean() < 3
    ops.cut_move()
    assert [round(move.end, 2) for move in export().moves] == [3, 5]


def test_moves_are_split_on_the_counts_and_count_one_is_moved(scene, put, export):
    put(dance(0, 6))
    scene.eightcount_draft.tempo = 100
    for scene.frame_current in (1, 50):
        ops.split()
    ops.count_one()
    ops.change_tempo()
    scene.eightcount_draft.changes[0].tempo = 60
    routine = export()
    assert [round(move.start, 3) for move in routine.moves] == [0, 1.8]
    assert [routine.count_at(time) for time in (1.7, 1.9, 2.7, 2.9)] == [8, 1, 1, 2]
    ops.merge()
    assert len(export().moves) == 1


@pytest.mark.parametrize("rig", ["human-female.glb", "Superhero_Female_FullBody.fbx", "CesiumMan.glb", "Rogue.glb"])
def test_the_chosen_avatar_travels_in_the_routine(scene, put, export, tmp_path, rig):
    put(dance(5, 7))
    ops.choose_avatar(filepath=str(recording(f"rigs/{rig}")))
    routine = export()
    assert score(dance(5, 7), routine.motion).total > 90
    files.start_afresh()
    ops.open_lesson(filepath=str(tmp_path / "Study.routine"))
    teacher = avatar("teacher")
    assert (studio.lesson.fault, "left_elbow" in teacher.data.bones) == ("", False)
    assert score(dance(5, 7), finish(dancing(bpy.context.scene, teacher))).total > 90
    ops.stop()
    assert not [*bpy.data.objects, *bpy.data.materials, *bpy.data.images, *bpy.data.actions, *bpy.data.sounds]


@pytest.mark.parametrize(
    ("operator", "words"),
    [
        ("add_music", "not a sound"),
        ("add_video", "not one that"),
        ("edit_routine", "damaged"),
        ("choose_avatar", "must be one of"),
    ],
)
def test_a_bad_file_is_named_and_changes_nothing(put, tmp_path, operator, words):
    put(dance(0, 1))
    (tmp_path / "bad.routine").write_text("junk")
    before = set(files.blocks())
    with pytest.raises(RuntimeError, match=f"bad.routine: .*{words}"):
        getattr(ops, operator)(filepath=str(tmp_path / "bad.routine"))
    assert set(files.blocks()) == before


def test_a_cancelled_reopening_leaves_no_scene(scene, tmp_path):
    routine = replace(sample(), moves=(Move("Gap", 1, 2),), music=sound.wav(sound.silence(9000)))
    before, steps = set(files.blocks()), reopening(bpy.context, routine, tmp_path)
    next(steps)
    steps.close()
    assert (set(files.blocks()), bpy.context.scene) == (before, scene)
