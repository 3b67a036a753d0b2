"""Revisions, the teacher's marks, and a machine that learners share. The learners are simulated."""

import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eightcount.core import learners
from eightcount.core.assessment import assess
from eightcount.core.errors import EightcountError
from eightcount.core.formats import avatar_file, read_routine, take_file
from eightcount.core.progress import progress_of
from eightcount.core.routine import Move, Routine
from eightcount.core.scoring import LiveScorer, score
from eightcount.core.simulate import Fault, retimed, with_fault
from eightcount.core.take import WHOLE, Marks
from support import dance, take_of

ROUTINE = Routine("Study", dance(0, 6), (Move("One", 0, 3), Move("Two", 3, 6)), identity="study")
FAULTY = with_fault(ROUTINE.motion, Fault("left_shoulder", 30, 3.3, 6))
TAKE = take_of(ROUTINE, FAULTY, "Learner")


def test_a_moves_tolerance_eases_that_move_alone_in_a_file_and_live():
    motion = with_fault(ROUTINE.motion, Fault("left_shoulder", 30))
    gentle = replace(ROUTINE, moves=(Move("One", 0, 3), Move("Two", 3, 6, tolerance=2)))
    before, after = (score(routine, motion).moves for routine in (ROUTINE, gentle))
    assert (after[0].total, after[1].total > before[1].total + 5) == (pytest.approx(before[0].total, abs=0.3), True)
    live = LiveScorer(gentle)
    for frame in zip(motion.times, motion.positions, motion.confidence):
        live.add(*frame)
    assert live.total == pytest.approx(score(gentle, motion).total, abs=2)


@pytest.mark.parametrize(
    "edit",
    [{"motion": FAULTY}, {"moves": (Move("All", 0, 6, tolerance=3),)}, {"motion": dance(2, 4), "moves": ()}],
    ids=["keys", "tolerance", "trim"],
)
def test_editing_a_routine_leaves_an_old_score_as_it_was_and_says_so(edit):
    take = take_file.decode(TAKE, "")
    before, after = assess(ROUTINE, take), assess(replace(ROUTINE, revision=2, **edit), take)
    assert (after.score.moves, after.score.advice) == (before.score.moves, before.score.advice)
    assert (before.note, "revision 1" in after.note, before.score.total < 95) == ("", True, True)


def test_renaming_is_no_new_revision_and_another_routine_is_named_as_one():
    take = take_file.decode(TAKE, "")
    renamed = assess(replace(ROUTINE, moves=(Move("Uno", 0, 3, cue="Go"), Move("Two", 3, 6)), music=b"x"), take)
    assert (renamed.note, renamed.score.moves[0].name) == ("", "Uno")
    assert "another routine" in assess(Routine("Other", dance(8, 14)), take).note


def test_a_take_that_holds_no_routine_still_keeps_its_clock():
    line, _, records = take_of(ROUTINE, retimed(FAULTY, lambda t: t - 0.3, 6)).partition(b"\n")
    header = json.loads(line)
    header["playback"] = {key: header["playback"][key] for key in ("routine", "start", "end", "speed", "settings")}
    plain = {key: header[key] for key in ("format", "version", "joints", "segments", "playback")}
    found = assess(ROUTINE, take_file.decode(json.dumps(plain).encode() + b"\n" + records, "Old"))
    assert (found.learner, found.note, found.score.moves[0].late_ms) == ("Old", "", pytest.approx(300, abs=40))


def test_marks_are_saved_in_the_take_without_touching_a_frame(tmp_path):
    (path := tmp_path / "a.take").write_bytes(TAKE)
    take_file.amend(path, path, marks=Marks(((4.0, "Softer\narm"),), {WHOLE: "B", "2": "E"}))
    take_file.amend(path, sent := tmp_path / "sent.take", learner="Zoë")
    assert sent.read_bytes().partition(b"\n")[2] == TAKE.partition(b"\n")[2]
    found = assess(ROUTINE, read_routine(sent))
    assert (found.learner, found.comments, found.score.grade) == ("Zoë", ((4.0, "Softer\narm"),), "B")
    assert [(move.grade, move.overruled) for move in found.score.moves] == [("A", False), ("E", True)]
    assert found.score.total == assess(ROUTINE, take_file.decode(TAKE, "")).score.total


def test_a_recording_kept_as_a_take_scores_as_its_file_did(tmp_path):
    recording = Routine("Clip", retimed(FAULTY, lambda t: 0.8 * t - 1, 9).mirrored())
    paths = {learners.keep(tmp_path, "Ana", ROUTINE, recording) for _ in range(2)}
    kept, direct = assess(ROUTINE, read_routine(paths.pop())), assess(ROUTINE, recording)
    assert (paths, kept.learner, kept.score.mirrored) == (set(), "Ana", True)
    assert kept.score.total == pytest.approx(direct.score.total, abs=0.2)


def test_progress_counts_a_drill_for_its_move_and_not_as_a_run():
    drill = take_of(ROUTINE, dance(3, 6), "learner", start=3)
    (progress,) = progress_of(ROUTINE, [assess(ROUTINE, take_file.decode(data, "")) for data in (TAKE, drill)])
    assert ([len(results) for results in progress.moves], progress.latest) == ([1, 2], progress.takes[0])
    assert progress.moves[1][1].total > progress.moves[1][0].total + 5
    assert progress_of(ROUTINE, progress.takes[:1])[0].weakest == 1


@given(st.text(min_size=1, max_size=20) | st.sampled_from(["..", "../x", "CON", "a.", "%2F", "*"]))
def test_any_name_has_a_folder_of_its_own_within_the_takes(tmp_path_factory, name):
    takes = tmp_path_factory.mktemp("takes")
    learners.folder_of(takes, name).mkdir()
    assert (learners.learners(takes), learners.folder_of(takes, name).resolve().parent) == ([name], takes)


def test_deleting_ones_data_leaves_everyone_elses(tmp_path):
    for name in ("Ana", "Ben", ""):
        learners.keep(tmp_path, name, ROUTINE, Routine("Clip", FAULTY))
    (tmp_path / "homework.take").write_bytes(TAKE)
    (tmp_path / "notes.txt").touch()
    assert (learners.forget(tmp_path, "Ana"), learners.forget(tmp_path, "")) == (1, 1)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["Takes of Ben", "homework.take", "notes.txt"]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ({"nodes": [], "images": [{"uri": "../private.png"}]}, "links to another file"),
        ({"nodes": [], "accessors": [{"count": 10**10}]}, "beyond the limit"),
        ({"nodes": [{"mesh": 3}]}, "damaged"),
    ],
)
def test_a_strangers_avatar_is_checked_before_blender_sees_it(content, words):
    text = json.dumps(content).encode()
    with pytest.raises(EightcountError, match=words):
        avatar_file.checked(bytes(12) + len(text).to_bytes(4, "little") + b"JSON" + text)


def test_a_take_of_a_bare_motion_is_still_its_own_when_the_last_digits_are_read_otherwise():
    routine = Routine("Capture", dance(0, 2))
    take = take_file.decode(take_of(routine, routine.motion), "")
    again = Routine("Capture", routine.motion.moved(scale=1 + 2e-7))
    assert (again.digest != routine.digest, assess(again, take).note) == (True, "")
    assert "revision" in assess(replace(again, moves=(Move("Free", 0, 1, True),)), take).note
