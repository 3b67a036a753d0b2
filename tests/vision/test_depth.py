"""What one camera cannot tell does not count, and what it can tell does."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eightcount import vision
from eightcount.core import formats, quat, series, vec
from eightcount.core import skeleton as sk
from eightcount.core.conventions import Options
from eightcount.core.errors import EightcountError
from eightcount.core.formats import routine_file, take_file
from eightcount.core.motion import SEEN
from eightcount.core.routine import Routine
from eightcount.core.scoring import JUDGED, LiveScorer, depth, score
from eightcount.core.scoring.points import MOVEMENT
from eightcount.core.scoring.track import Track
from eightcount.core.simulate import in_room, retimed
from eightcount.core.steps import finish
from eightcount.vision import linking, monocular, openpose
from eightcount.vision.keypoints import Sightings
from eightcount.vision.live import LiveBody
from eightcount.vision.sides import unswapped
from scenes import keypoints, passage, shot, write_openpose
from support import command, dance, recording

ARM = [sk.INDEX[f"left_{part}"] for part in ("elbow", "wrist", "hand", "thumb")]


def doubted(motion, degrees=12):
    """By a camera in front."""
    return replace(motion, rotations=None, doubt=np.broadcast_to(np.radians(degrees) * vec.Y, motion.positions.shape))


def with_arm_turned(axis, degrees):
    p, shoulder = passage().positions.copy(), passage().positions[:, sk.SHOULDERS[:1]]
    p[:, ARM] = shoulder + quat.rotate(quat.about(axis, np.radians(degrees)), p[:, ARM] - shoulder)
    return replace(passage(), positions=p, rotations=None)


def towards_camera(degrees):
    arm = passage().positions[:, ARM[1]] - passage().positions[:, sk.SHOULDERS[0]]
    return with_arm_turned(vec.unit(vec.cross(vec.Y, arm))[:, None], degrees)


def live_total(teacher, learner):
    scorer = LiveScorer(Routine("", teacher))
    for frame, time in enumerate(learner.times):
        doubt = None if learner.doubt is None else learner.doubt[frame]
        scorer.add(time, learner.positions[frame], learner.confidence[frame], doubt)
    return scorer.total


@settings(max_examples=8)
@given(st.floats(-180, 180), st.booleans())
def test_an_error_in_depth_is_excused_in_any_room_and_on_either_side(degrees, mirrored):
    learner = doubted(towards_camera(20))
    learner = in_room(learner.mirrored() if mirrored else learner, degrees)
    joint = "right_shoulder" if mirrored else "left_shoulder"
    assert score(passage(), replace(learner, doubt=None)).joints[joint] > 15
    assert score(passage(), learner).joints[joint] < 5


def test_an_error_in_the_picture_or_far_beyond_the_doubt_still_counts():
    assert score(passage(), doubted(with_arm_turned(vec.Y, 30))).joints["left_shoulder"] > 22
    assert score(passage(), doubted(towards_camera(60))).joints["left_shoulder"] > 25


def test_an_arm_that_may_point_either_way_in_depth_is_given_the_nearer_reading():
    teacher = towards_camera(45)
    p, shoulder = teacher.positions.copy(), teacher.positions[:, sk.SHOULDERS[:1]]
    p[:, ARM] = shoulder + (p[:, ARM] - shoulder) * (1, -1, 1)
    assert score(teacher, replace(teacher, positions=p)).joints["left_shoulder"] > 50
    assert score(teacher, doubted(replace(teacher, positions=p))).joints["left_shoulder"] < 5


def test_a_limb_that_looks_too_short_is_not_put_further_aside_by_being_excused():
    def arm(tilt, around):
        a, b = np.radians([tilt, around])
        direction = [np.cos(a) * np.cos(b), np.sin(a), np.cos(a) * np.sin(b)]
        return Track(np.tile(direction, (1, len(JUDGED), 1)), np.zeros((1, 3)), np.zeros(1))

    doubts = np.tile(np.radians(30) * vec.Y, (1, len(JUDGED), 1))
    teacher, learner = depth.excuse(arm(30, 0), seen := arm(80, 40), None, doubts)
    assert learner.directions[..., 1] == pytest.approx(teacher.directions[..., 1])
    assert learner.directions[..., 2] == pytest.approx(seen.directions[..., 2])


def test_less_is_asked_of_movement_in_depth_and_all_of_it_in_the_picture():
    doubts, moves = np.tile(0.1 * vec.Y, (1, len(JUDGED), 1)), np.ones((1, len(MOVEMENT), 3))
    assert depth.showing(moves, None, doubts) == pytest.approx(moves * (1, 0.5, 1))
    assert depth.showing(moves, None, None) is moves


def test_an_unclear_joint_is_not_seen_live_or_in_a_video_unless_it_is_so_for_a_moment_only():
    pixels, optics = shot().pixels(passage().positions[:40]), monocular.Optics.of(shot().size)
    clarity = np.full(pixels.shape[:2], 0.8)
    clarity[20, sk.WRISTS[0]] = clarity[10:, sk.WRISTS[1]] = 0.2
    seen, body = Sightings(np.arange(40) / 30, pixels, np.ones(clarity.shape), clarity), LiveBody(optics)
    live = np.concatenate([body.see(seen[n : n + 1], True).confidence for n in range(40)])
    for confidence in (live, monocular.recover(seen, optics).confidence):
        assert confidence[:, sk.WRISTS[0]].min() >= SEEN > confidence[25:, sk.WRISTS[1]].max()


def test_a_teacher_who_was_filmed_is_doubted_too():
    teacher = routine_file.unpacked(routine_file.packed(Routine("", doubted(towards_camera(20))))).motion
    assert score(teacher, passage()).total > 97 > score(replace(teacher, doubt=None), passage()).total
    assert live_total(teacher, passage()) > 95


def test_the_doubt_reaches_the_live_score_and_a_saved_take():
    learner = doubted(towards_camera(20))
    assert live_total(passage(), learner) > live_total(passage(), replace(learner, doubt=None)) + 5
    take = take_file.decode(take_file.encode(Routine("", passage()), Routine("", learner), ""), "")
    assert score(passage(), take.measured).total == pytest.approx(score(passage(), learner).total, abs=0.3)


def test_a_take_from_before_there_was_doubt_still_opens():
    records = np.zeros(3, take_file._layout(len(sk.JOINTS), len(sk.SEGMENTS), 1))
    records["time"], records["positions"], records["confidence"], records["mark"] = range(3), sk.REST, 1, 8
    header = {"version": 1, "joints": sk.JOINTS, "segments": sk.SEGMENTS, "playback": None}
    take = take_file.decode(json.dumps(header).encode() + b"\n" + records.tobytes(), "")
    assert take.measured.doubt is None
    assert take.measured.positions[2] == pytest.approx(sk.REST, abs=1e-6)


def test_no_doubt_makes_standing_still_or_another_dance_pass():
    for learner in (retimed(passage(), lambda t: 0 * t, 3.0), dance(12, 15)):
        assert score(passage(), doubted(learner, 180)).total < 30


def test_exchanges_of_left_and_right_are_undone_and_a_real_turn_is_not():
    turning = passage().positions @ quat.to_matrix(quat.about(vec.Z, np.linspace(0, 7, 91))).swapaxes(1, 2)
    pixels, legs = shot().pixels(turning), np.r_[sk.KNEES, sk.ANKLES, sk.TOES, sk.HEELS]
    given = pixels.copy()
    given[3:9], given[38:44, legs] = pixels[3:9, sk.OPPOSITE], pixels[38:44][:, sk.OPPOSITE[legs]]
    assert unswapped(Sightings(passage().times, given, np.ones(given.shape[:2]))).pixels == pytest.approx(pixels)


@pytest.mark.parametrize("layout", ["COCO-18", "BODY_25", "BODY_25B"])
def test_one_cameras_openpose_is_scored_in_the_plane_of_the_picture(layout, tmp_path):
    def seen(motion, name):
        points = keypoints(motion.positions, layout)
        folder = write_openpose(
            tmp_path / name, *map(shot().pixels, (points, points[:1].repeat(91, 0) + 1.5 * vec.X + vec.Y))
        )
        return score(passage(), vision.read(folder, Options(rate=30)).motion)

    assert seen(passage(), "copy").total > 93
    errors = seen(with_arm_turned(vec.Y, -30), "fault").joints
    assert max(errors, key=lambda joint: errors[joint] or 0) == "left_shoulder"


def test_real_openpose_is_read_from_any_one_of_its_files(tmp_path):
    folder = recording("multicam/pose2sim")
    done = command(
        "score", folder / "Balancing_for_IK.trc", folder / "pose/cam2_json/cam02.0050.json", "--rate", 60, "--json"
    )
    assert json.loads(done.stdout)[0]["total"] > 70


def test_openpose_is_read_by_the_vision_package_alone(tmp_path):
    with pytest.raises(EightcountError, match=r"eightcount\.vision"):
        formats.read_motion(tmp_path / "a.json")


def test_the_dancer_is_one_person_though_lost_for_long_and_the_other_can_be_asked_for(tmp_path):
    points = keypoints(passage().positions, "BODY_25")[np.abs(np.arange(400) % 180 - 90)]
    dancer, other = shot().pixels(points), shot().pixels(points[:1].repeat(400, 0) + 1.5 * vec.X + vec.Y)
    dancer[100:230] = np.nan
    found = finish(openpose.reading(write_openpose(tmp_path / "a", dancer, other)))
    for subject, wanted in ((None, dancer), ("2", other)):
        followed, notes = linking.dancer(found, subject)
        assert followed[:, sk.NOSE, :2] == pytest.approx(wanted[:, 0], abs=0.01, nan_ok=True)
        assert f"person {subject or 1} of 2" in notes[0]


def test_a_long_recording_shows_no_seam_between_its_stretches(monkeypatch):
    pixels = shot().pixels(passage().positions)[np.abs(np.arange(300) % 180 - 90)]
    seen, optics = Sightings(np.arange(300) / 30, pixels, np.ones(pixels.shape[:2])), monocular.Optics.of(shot().size)
    whole = monocular.recover(seen, optics).positions
    monkeypatch.setattr(series, "_STRETCH", 100)
    assert monocular.recover(seen, optics).positions == pytest.approx(whole, abs=1e-4, nan_ok=True)
