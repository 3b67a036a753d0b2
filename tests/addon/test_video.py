"""The video, as it decodes, and the saved stage. The learners are simulated."""

from dataclasses import replace
from functools import cache

import av
import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from numpy.testing import assert_allclose

from eightcount.addon import costume, files, video
from eightcount.addon.avatar import COLOUR
from eightcount.addon.draw.canvas import BRIGHT
from eightcount.addon.draw.shaping import runs
from eightcount.addon.draw.text import text
from eightcount.addon.video.pictures import Projector, Screen
from eightcount.addon.video.scene import save_stage
from eightcount.core import film, heat, vec
from eightcount.core import skeleton as sk
from eightcount.core.assessment import assess
from eightcount.core.errors import EightcountError
from eightcount.core.media import sound
from eightcount.core.motion import Motion
from eightcount.core.routine import Move, Routine
from eightcount.core.simulate import Fault, retimed, with_fault
from eightcount.core.steps import finish
from eightcount.core.take import Marks
from eightcount.sample_scenes import first_steps
from support import dance, recording, sample

CLICKS = np.array([0.5, 1.5, 2.5])
# Facing the front throughout, so that the learner's left is the right of the picture.
ROUTINE = Routine(
    "Study", dance(6.9, 9.4), (Move("Plié", 0, 2.5),), music=sound.wav(sound.clicks(CLICKS)), music_start=0.3
)


@cache
def faulty():
    return assess(ROUTINE, Routine("Learner", with_fault(ROUTINE.motion, Fault("left_shoulder", 45, 1.0, 1.6))))


def hot(picture):
    red, _, blue = np.moveaxis(picture[..., :3].astype(int), -1, 0)
    return (red > 150) & (red > blue + 70)


def picture(take, number, **style):
    projector = Projector(video.stage_of(take, chosen := video.Style(**style)), chosen)
    shown = projector.picture(number % len(projector))
    projector.close()
    return shown


def render(take, path, **style):
    finish(video.rendering(video.stage_of(take, chosen := video.Style(**style)), path, chosen))


def test_the_wrong_arm_is_hot_at_that_time_and_again_in_the_replay_and_the_music_is_in_step(tmp_path):
    render(faulty(), path := tmp_path / "a.mp4")
    with av.open(str(path)) as container:
        stream = container.streams.video[0]
        assert (
            stream.codec_context.name,
            stream.codec_context.pix_fmt,
            container.streams.audio[0].codec_context.name,
        ) == ("h264", "yuv420p", "aac")
        heat_of = np.array(
            [
                [side.sum() for side in np.split(hot(frame.to_ndarray(format="rgb24")[125:520]), [640, 960], 1)]
                for frame in container.decode(stream)
            ]
        )
    teacher, right, left = heat_of[: 76 + 90].T
    assert len(heat_of) == 76 + 90 + 150
    assert (teacher.max(), right.max(), left[:18].max(), left[62:76].max()) == (0, 0, 0, 0)
    assert min(left[32:46].min(), left[110:130].min()) > 300
    assert path.read_bytes().index(b"moov") < path.read_bytes().index(b"mdat")
    loud = np.flatnonzero(np.abs(sound.decode(path.read_bytes(), 1, 20)[:, 0]) > 0.2) / sound.RATE
    assert_allclose(loud[np.r_[True, np.diff(loud) > 0.1]], CLICKS - 0.3, atol=0.004)


@pytest.mark.parametrize("fails", [False, True])
def test_a_cancelled_or_failed_render_keeps_the_old_file_and_leaves_nothing(tmp_path, fails):
    (path := tmp_path / "a.mp4").write_text("good")
    take = replace(faulty(), routine=replace(ROUTINE, music=b"junk")) if fails else faulty()
    steps = video.rendering(video.stage_of(take, video.Style()), path, video.Style())
    if fails:
        with pytest.raises(EightcountError, match="not a sound file"):
            finish(steps)
    else:
        assert [next(steps) for _ in range(3)][-1] > 0
        steps.close()
    assert [(found.name, found.read_text()) for found in tmp_path.iterdir()] == [("a.mp4", "good")]


@pytest.mark.parametrize(
    ("style", "shape", "learner"),
    [
        ({"portrait": True}, (1280, 720), np.s_[660:1000, 360:]),
        ({"ghost": True}, (720, 1280), np.s_[125:520, 640:900]),
        ({"lines": 2160}, (2160, 3840), np.s_[375:1560, 2880:]),
    ],
)
def test_each_layout_has_the_fault_where_the_learner_is(style, shape, learner):
    shown = picture(faulty(), 40, **style)
    assert (shown.shape[:2], hot(shown[learner]).sum() > 150) == (shape, True)


def test_as_danced_the_learner_is_left_slow_and_late():
    slow = retimed(dance(0, 8), lambda t: t / 2 - 0.15 * np.sin(np.pi * t / 8) ** 8, 16)
    take = assess(Routine("", dance(0, 8)), Routine("", slow))
    aligned, danced = (video.stage_of(take, video.Style(as_danced=choice)) for choice in (False, True))
    assert (len(aligned), len(danced)) == (241, pytest.approx(481, abs=8))
    apart = [
        vec.length(stage.teacher.pose.heads - stage.learner.pose.heads).max(1)[len(stage) // 4]
        for stage in (aligned, danced)
    ]
    assert apart[1] > 2 * apart[0]


@pytest.mark.parametrize("mirrored", [False, True])
def test_an_arrow_ends_where_the_limb_should_and_the_replay_turns_to_see_it(mirrored):
    teacher = dance(0, 5)
    learner = with_fault(teacher, Fault("spine", 25, 2, 3.5))
    stage = video.stage_of(
        assess(Routine("", teacher), Routine("", learner.mirrored() if mirrored else learner)), video.Style(ghost=True)
    )
    _, replay = film.sequences(stage, True)[:2]
    assert 50 < abs(np.degrees(replay.yaw)) < 130
    arc = film.arrows(stage, 80)[0]
    assert vec.length(arc[-1] - stage.teacher.joints(80)[sk.HEAD]) < 0.3 * vec.length(arc[-1] - arc[0])


def test_the_teachers_comment_and_grade_are_in_the_pictures():
    marked = faulty().marked(Marks(((0.2, "Breathe"),), {"whole": "B"}))

    def green(take, number, rows):
        red, green, _, _ = np.moveaxis(picture(take, number)[rows].astype(int), -1, 0)
        return ((green > 200) & (red < 140)).sum() > 50

    assert [green(marked, number, slice(480, 550)) for number in (0, 10)] == [False, True]
    assert [green(take, -1, slice(150)) for take in (faulty(), marked)] == [False, True]


def test_the_recognised_move_is_named_as_it_is_danced():
    routine = sample().excerpt(5.2, 14.4)
    projector = Projector(video.stage_of(assess(routine, routine), video.Style()), video.Style())
    said = [projector._sighting(frame)[0] for frame in (60, 210)]
    assert (said, (projector.picture(60)[98:160, 660:860, 0] > 120).sum() > 200) == (
        ["Looks like Rise and plié", "Looks like Turn and reach"],
        True,
    )
    projector.close()


def test_a_take_in_which_nobody_was_seen_still_has_a_video():
    unseen = Motion(ROUTINE.motion.times, ROUTINE.motion.positions, 0 * ROUTINE.motion.confidence)
    take = assess(ROUTINE, Routine("", unseen))
    dance_frame, card = (picture(take, number, arrows=True) for number in (5, -1))
    assert (hot(dance_frame[125:520]).sum(), (card[:150, 1000:, :3] > 200).any()) == (0, True)


def test_joined_and_right_to_left_scripts_are_shaped():
    assert [part for part, _ in runs("Ana שרה לוי 12 b", 20)] == ["Ana ", "12", " ", "לוי", " ", "שרה", " b"]
    joined, apart = (sum(run.advance for _, run in runs(word, 40) if run) for word in ("ببب", "ب ب ب"))
    assert joined < 0.7 * apart
    # Three letters make one conjunct.
    assert runs("क्ष", 40)[0][1].advance < 1.2 * runs("क", 40)[0][1].advance
    screen = Screen(300, 60)
    for name in ("مريم", "प्रिया", "สมชาย", "李明", "Ζωή"):
        with screen.drawing():
            width = text(name, 20, 20, 30, BRIGHT)
        inked = np.flatnonzero((screen.read()[..., 0] > 128).any(0))
        assert (inked[0], inked[-1]) == (pytest.approx(20, abs=6), pytest.approx(20 + width, abs=6))


@pytest.mark.parametrize("eevee", [False, True])
def test_a_users_avatar_carries_the_heat_and_leaves_nothing_behind(eevee, monkeypatch):
    monkeypatch.setattr("eightcount.addon.video.eevee._SAMPLES", 1)
    before = set(files.blocks())
    take = replace(faulty(), routine=replace(ROUTINE, avatar=costume.pack_file(recording("rigs/CesiumMan.glb"))))
    shown = picture(take, 40, eevee=eevee)[125:520]
    assert hot(shown[:, 960:]).sum() > 200 + hot(shown[:, 320:640]).sum()
    assert {block for block in files.blocks() if block.name != "Render Result"} == before


def test_the_saved_stage_plays_its_motion_heat_timeline_and_music(tmp_path):
    take = assess(sample(), Routine("Learner", first_steps.simulated_learner(sample().motion)))
    save_stage(stage := video.stage_of(take, video.Style()), tmp_path / "stage.blend", (1280, 720))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "stage.blend"))
    scene, body = bpy.context.scene, stage.learner.skin
    assert [marker.name for marker in scene.timeline_markers] == [move.name for move in sample().moves]
    assert (scene.frame_end, scene.render.fps) == (len(stage), 30)
    assert all(block.packed_file for block in (bpy.data.images["Timeline"], bpy.data.sounds[0]))
    for frame in (round(15 * (mistake.start + mistake.end)) for mistake in first_steps.MISTAKES):
        scene.frame_set(frame + 1)
        for figure in (stage.teacher, stage.learner):
            bones, pose = bpy.data.objects[figure.name].pose.bones, figure.pose
            assert_allclose([bones[pose.rig.names[bone]].head for bone in pose.bones], pose.heads[frame], atol=1e-4)
        skin = bpy.data.objects["Learner skin"].evaluated_get(bpy.context.evaluated_depsgraph_get())
        colours = np.array([point.color[:3] for point in skin.data.attributes[COLOUR].data])
        expected = heat.skin_colours(heat.heat_weights(body), take.score.timeline.errors[frame])
        assert np.abs(colours - heat.linear(heat.inked(expected, body.ink))).mean() < 0.01
        x, y, _ = world_to_camera_view(scene, scene.camera, bpy.data.objects["Playhead"].matrix_world.translation)
        assert (1280 * x, 720 * y) == pytest.approx((78 + 1178 * frame / (len(stage) - 1), 0), abs=2)
