"""The learner's path and the teacher's marking, through the operators. The learners are simulated."""

import subprocess
import sys
from dataclasses import replace

import av
import bpy
import numpy as np
import pytest

from eightcount import addon
from eightcount.addon import compat, files, studio
from eightcount.addon.studio.scene import ORIGIN, avatar
from eightcount.core.formats import read_routine, write_routine
from eightcount.core.media.pictures import Player
from eightcount.core.routine import Move
from eightcount.core.simulate import Fault, with_fault
from support import dance, recording, sample, take_of

ops = bpy.ops.eightcount
ROUTINE = replace(sample(), motion=dance(9, 15), moves=(Move("Turn", 0, 3), Move("Reach", 3, 6)), identity="study")


def settle():
    for _ in range(8):
        studio.tick()
    assert studio.lesson.fault == ""
    return studio.lesson, bpy.context.scene.eightcount


def danced(folder, name, degrees):
    folder.mkdir(parents=True, exist_ok=True)
    motion = with_fault(ROUTINE.motion, Fault("left_elbow", degrees, 3.5, 5.5))
    (path := folder / f"{name} {degrees}.take").write_bytes(take_of(ROUTINE, motion, name))
    return path


def where(role, bone):
    bpy.context.view_layer.update()
    return np.array(avatar(role).matrix_world @ avatar(role).pose.bones[bone].head)


@pytest.fixture
def lesson(tmp_path):
    write_routine(ROUTINE, tmp_path / "study.routine")
    assert ops.open_lesson(filepath=str(tmp_path / "study.routine")) == {"FINISHED"}
    return studio.lesson


def test_a_lesson_is_read_then_watched_a_move_at_a_time_slowly_and_in_a_mirror(lesson):
    scene, chosen = bpy.context.scene, bpy.context.scene.eightcount
    assert (chosen.mode, lesson.pages) == ("LEARN", ROUTINE.introduction)
    ops.turn_page(page=2)
    chosen.passage, chosen.speed, chosen.volume = "2", 0.5, 40
    settle()
    while scene.render.fps_base != 2:
        settle()
    assert (chosen.mode, scene.frame_start - ORIGIN, scene.frame_end - ORIGIN, scene.frame_current - ORIGIN) == (
        "WATCH",
        90,
        180,
        90,
    )
    assert [(strip.name, round(strip.volume, 2)) for strip in compat.strips(scene)] == [("Music", 0.4)]
    ops.seek(time=1)
    assert (chosen.passage, lesson.time) == ("0", 1)
    front = where("teacher", "left_wrist")
    for chosen.view, sign in (("MIRROR", -1), ("BACK", 1)):
        settle()
        assert where("teacher", "left_wrist") == pytest.approx(front * (sign, 1, 1), abs=1e-4)


def test_the_demonstration_video_is_on_the_routines_clock():
    content = recording("media/sports2d_demo.mp4").read_bytes()
    lesson = studio.open_lesson(bpy.context, replace(ROUTINE, video=content, video_start=1.0), "WATCH")
    lesson.passage = 2
    settle()
    assert (lesson.shows_video, bpy.context.scene.frame_start - ORIGIN, lesson.time) == (True, 120, 3)
    forward, jumping = Player(content, 160), Player(content, 160)
    for time in np.arange(0, 3, 0.1):
        shown = forward.at(time)
    assert (jumping.at(5) != shown).any()
    assert (jumping.at(time) == shown).all()


def test_takes_are_reviewed_compared_drilled_and_deleted_by_their_own_learner(lesson, machine, tmp_path):
    folder = tmp_path / "takes/Takes of Ana"
    worse, _, other = (
        danced(folder, "Ana", 80),
        danced(folder, "Ana", 40),
        danced(tmp_path / "takes/Takes of Ben", "Ben", 0),
    )
    machine.learner, machine.source, lesson.choices.mode = "Ana", "replay", "REVIEW"
    _, chosen = settle()
    review = lesson.review
    assert (len(bpy.context.window_manager.eightcount_takes), review.take.learner) == (2, "Ana")
    ((time, correction),) = review.take.score.worst_moments()
    assert (3.5 < time < 5.5, correction.words) == (True, "straighten your left elbow about 40 degrees")
    ops.seek(time=time)
    assert where("learner", "pelvis")[0] - where("teacher", "pelvis")[0] == pytest.approx(1.9, abs=0.1)
    ops.compare(path=str(worse))
    assert review.earlier[135] < review.take.score.timeline.scores[135] - 5
    chosen.layout = "GHOST"
    settle()
    gaps = [np.linalg.norm(where("learner", bone) - where("teacher", bone)) for bone in ("right_wrist", "left_wrist")]
    assert (gaps[0] < 0.02, gaps[1] > 0.1, lesson.time) == (True, True, pytest.approx(time))

    ops.drill()
    assert (chosen.mode, chosen.passage, chosen.repeat, chosen.speed) == ("PRACTISE", "2", True, 0.75)
    chosen.mode = "REVIEW"
    ops.forget_learner()
    settle()
    assert (list((tmp_path / "takes").rglob("*.take")), review.take, avatar("learner")) == ([other], None, None)


def test_homework_goes_to_the_teacher_and_its_marks_reach_the_report(lesson, tmp_path):
    danced(tmp_path / "takes", "", 60)
    lesson.choices.mode = "REVIEW"
    _, chosen = settle()
    with pytest.raises(RuntimeError, match="Give your name"):
        ops.hand_in(filepath=str(tmp_path / "class/mine"))
    ops.hand_in(filepath=str(tmp_path / "class/mine"), learner="Zoë")
    danced(tmp_path / "class/late", "Ben", 0)
    (tmp_path / "class/broken.take").write_text("junk")
    chosen.whose, chosen.folder = "CLASS", str(tmp_path / "class")
    settle()
    bpy.context.window_manager.eightcount_take = 1
    settle()
    ops.seek(time=4)
    ops.comment(text="Long arm here")
    ops.grade(move=2, grade="D")
    ops.report(filepath=str(tmp_path / "report"))
    page, take = (tmp_path / "report.html").read_text("utf-8"), read_routine(tmp_path / "class/mine.take")
    assert all(words in page for words in ("Zoë", "Ben", "Long arm here", "D*", "broken.take"))
    assert (take.learner, take.marks.comments, take.marks.grades) == ("Zoë", ((4, "Long arm here"),), {"2": "D"})
    ops.remove_comment(index=0)
    ops.grade(move=2, grade="SCORED")
    assert (read_routine(tmp_path / "class/mine.take").marks.grades, lesson.review.take.comments) == ({}, ())


def test_the_button_writes_a_video(tmp_path):
    lesson = studio.open_lesson(bpy.context, routine := ROUTINE.excerpt(0, 1), "REVIEW")
    (tmp_path / "a.take").write_bytes(take_of(routine, routine.motion, "Ana"))
    ops.open_take(filepath=str(tmp_path / "a.take"))
    settle()
    ops.render_video(filepath=str(tmp_path / "ana"), portrait=True, ending=False)
    with av.open(str(tmp_path / "ana.mp4")) as video:
        assert (video.streams.video[0].codec_context.height, video.streams.video[0].frames, lesson.fault) == (
            1280,
            31,
            "",
        )


def test_a_saved_file_reopens_with_its_routine_and_take_though_the_routines_file_is_gone(lesson, tmp_path):
    paths = [danced(tmp_path / "takes", "Ana", degrees) for degrees in (80, 40)]
    lesson.choices.mode = "REVIEW"
    settle()[1].take = str(paths[0])
    settle()
    count = len(bpy.data.objects)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"), copy=True)
    with bpy.data.libraries.load(str(tmp_path / "saved.blend")) as (stored, _):
        assert (stored.armatures, [name for name in stored.actions if name != "Focus"]) == ([], [])
    settle()
    assert avatar("learner").animation_data.action
    (tmp_path / "study.routine").unlink()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"))
    assert studio.lesson is None
    studio.resume()
    lesson, _ = settle()
    assert (lesson.routine.digest, lesson.routine.music, lesson.review.path) == (
        ROUTINE.digest,
        ROUTINE.music,
        paths[0],
    )
    assert (len(lesson.review.takes), len(bpy.data.objects)) == (2, count)


def test_leaving_gives_back_the_file_as_it_was(scene):
    bpy.ops.mesh.primitive_cube_add()
    before = set(files.blocks())
    ops.try_sample()
    bpy.context.scene.eightcount.mode = "REVIEW"
    assert settle()[0].review.take.learner == "Simulated learner"
    ops.stop()
    assert (set(files.blocks()), bpy.context.scene, bpy.context.object.name) == (before, scene, "Cube")


def test_what_the_user_added_to_the_studio_is_not_lost_with_it(scene, lesson):
    bpy.ops.mesh.primitive_cone_add()
    ops.stop()
    assert [found.name for found in scene.objects] == ["Cone"]


def test_disabling_leaves_no_handler_timer_or_process():
    ops.try_sample()
    child = addon.live.session.bridge.child
    addon.unregister()
    handlers = [handler for name in ("load_pre", "load_post") for handler in getattr(bpy.app.handlers, name)]
    assert not [handler for handler in handlers if "eightcount" in handler.__module__]
    assert not any(map(bpy.app.timers.is_registered, (studio.tick, addon.live.tick)))
    assert (
        child.poll() is not None,
        addon.authoring._handlers,
        [name for name in dir(bpy.types) if "EIGHTCOUNT" in name],
    ) == (True, [], [])


def test_every_operator_has_a_tooltip():
    assert [name for name in dir(ops) if len(getattr(ops, name).get_rna_type().description) < 15] == []


def test_enabling_imports_nothing_heavy():
    script = "import sys; from eightcount import addon; addon.register(); print(*sys.modules)"
    imported = set(
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    )
    assert "eightcount.addon" in imported
    assert not imported & {"eightcount.core.vec", "zmq", "av", "uharfbuzz"}
