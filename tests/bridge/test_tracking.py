"""One steady learner out of what a simulated camera, or a real recording, reports."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from bridges import Rehearsal, SimulatedSensor, before_camera, frame_at
from eightcount.bridge.sources.replay import Replay
from eightcount.core import quat, simulate, vec, wire
from eightcount.core import skeleton as sk
from eightcount.core.flips import Unflipper
from eightcount.core.formats import read_motion
from eightcount.core.motion import SEEN
from eightcount.core.routine import Routine
from support import dance, jitter_and_lag, limb_errors, recorded, recording, recordings

DANCE = dance(0, 5)
LEARNER, OTHER = before_camera(DANCE), before_camera(simulate.with_body(dance(9, 14), {"knee": 0.9}))
MAIN = np.setdiff1d(range(len(sk.SEGMENTS)), sk.TOES)


def watch(people, seconds=5, **options):
    rehearsal = Rehearsal(source=SimulatedSensor(camera=True))
    rehearsal.ask("start")
    rehearsal.run(seconds, people, **options)
    return rehearsal


def assert_is_the_learner(rehearsal):
    """Never far from what is shown when nothing goes wrong."""
    clean = watch(lambda now: {1: frame_at(LEARNER, now)}).shown()
    assert_allclose(rehearsal.shown()[:, MAIN], clean[:, MAIN], atol=0.06)


def passer_by(now):
    return frame_at(OTHER, now).moved(shift=(1.2 * (now - 2.5), -0.4, 0))


CROWDS = {
    "someone walks through": lambda now: {7: passer_by(now), 1: frame_at(LEARNER, now)},
    "and they come out with each other's ids": lambda now: {
        1 + (now > 2.5): frame_at(LEARNER, now),
        2 - (now > 2.5): passer_by(now),
    },
    "a wall mirror": lambda now: {
        0: frame_at(before_camera(DANCE.mirrored(), further=1.4), now),
        1: frame_at(LEARNER, now),
    },
    "a new id every second, beside someone": lambda now: {
        9: frame_at(OTHER, now).moved(shift=vec.X),
        int(now): frame_at(LEARNER, now),
    },
}


@pytest.mark.parametrize("crowd", CROWDS)
def test_it_stays_with_the_learner(crowd):
    assert_is_the_learner(watch(CROWDS[crowd]))


def test_whoever_hides_the_learner_is_not_taken_for_them():
    rehearsal = watch(
        lambda now: {7: passer_by(now)} | ({} if 2.3 < now < 2.7 else {1 + (now > 2.5): frame_at(LEARNER, now)})
    )
    frames = rehearsal.heard[wire.FRAME]
    assert max(frames[75]["confidence"].values()) < SEEN < min(frames[85]["confidence"].values())
    assert limb_errors(rehearsal.shown(), DANCE.positions[1:])[np.r_[:68, 85:150]].mean() < 2
    assert vec.length(np.diff(rehearsal.shown()[:, sk.PELVIS], axis=0)).max() < 0.15


def test_before_the_dance_the_learner_is_whoever_takes_the_floor():
    rehearsal = Rehearsal(source=SimulatedSensor(camera=True))
    helper = frame_at(before_camera(DANCE, aside=1.0, further=-1.0), 0)
    assert rehearsal.run(1, lambda now: {1: helper}).guidance == "Step back"
    assert rehearsal.run(1, lambda now: {1: helper, 2: frame_at(LEARNER, 0)}).guidance == ""


def exchanged(joints):
    return lambda p: p[:, np.where(np.isin(range(len(sk.JOINTS)), joints), sk.OPPOSITE, range(len(sk.JOINTS)))]


SHINS = np.r_[sk.KNEES, sk.ANKLES, sk.TOES, sk.HEELS]
FLIPS = {
    "turned half round": lambda p: p[:, :1] + (p - p[:, :1]) * (-1, -1, 1),
    "left for right": exchanged(range(len(sk.JOINTS))),
    "legs swapped": exchanged(np.r_[sk.HIPS, SHINS]),
    "swapped below the hips": exchanged(SHINS),
}


@pytest.mark.parametrize("flip", FLIPS)
def test_five_flipped_frames_under_a_new_id_are_repaired(flip):
    def people(now):
        body = frame_at(LEARNER, now)
        return (
            {2: replace(body, positions=FLIPS[flip](body.positions))} if 2 < now < 2.17 else {1 + 2 * (now > 2): body}
        )

    assert_is_the_learner(watch(people))


def test_a_tracker_that_began_flipped_is_believed_in_the_end():
    def people(now):
        body = frame_at(LEARNER, now)
        return {1: replace(body, positions=FLIPS["left for right"](body.positions)) if now < 0.3 else body}

    assert limb_errors(watch(people).shown(), DANCE.positions[1:])[25:].max() < 12


@pytest.mark.parametrize(
    "name", recordings("cmu/05_1[2-9].bvh", "cmu/35_17.bvh", "cmu/94_01.bvh", "bvh/daz_pirouette.bvh")
)
def test_real_turns_and_crossings_are_left_alone(name):
    motion, unflipper = recorded(name).resampled(30), Unflipper()
    assert all(unflipper.repair(body) is body for body in (motion[i : i + 1] for i in range(len(motion))))


def test_a_flip_and_a_new_id_in_a_kinect_file_lose_nothing(tmp_path):
    header, *lines = recording("kinect/azure_positions.csv").read_text().splitlines()
    rows = np.array([line.split(";") for line in lines[:300]], float)
    np.savetxt(tmp_path / "clean.csv", rows, "%.3f", ";", header=header, comments="")
    rows[100:105, 1], rows[105:, 1] = 50, 51
    for axis in (3, 5):
        rows[100:105, axis::4] = 2 * rows[100:105, axis, None] - rows[100:105, axis::4]
    np.savetxt(tmp_path / "flipped.csv", rows, "%.3f", ";", header=header, comments="")
    clean, repaired = (read_motion(tmp_path / name) for name in ("clean.csv", "flipped.csv"))
    assert len(repaired) == 300
    assert limb_errors(repaired.positions, clean.positions).mean(1).max() < 25


def test_a_hidden_arm_goes_on_with_the_body_marked_as_unseen_and_then_is_dropped():
    arm = [sk.ELBOWS[0], sk.WRISTS[0], sk.HANDS[0], sk.THUMBS[0]]

    def people(now):
        p = frame_at(LEARNER, now).positions + now * vec.X
        p[:, arm] *= np.nan if now > 2 else 1
        return {1: LEARNER.of([now], p)}

    rehearsal = watch(people, 3)
    frames, shown = rehearsal.heard[wire.FRAME], rehearsal.shown()
    assert frames[64]["confidence"]["left_wrist"] < SEEN < frames[64]["confidence"]["right_wrist"]
    assert limb_errors(shown[60:63], DANCE.positions[61:64]).max() < 15
    assert "left_wrist" not in frames[-1]["joints"]


@pytest.mark.parametrize("feels_gravity", [True, False])
def test_the_floor_is_levelled_under_a_tilted_sensor(feels_gravity):
    tilt = quat.about(vec.X, np.radians(14))
    tilted = LEARNER.moved(tilt)
    rehearsal = watch(lambda now: {1: frame_at(tilted, now)}, up=quat.rotate(tilt, vec.Z) if feels_gravity else None)
    assert_allclose(rehearsal.shown()[60:, MAIN, 2], DANCE.positions[61:, MAIN, 2], atol=0.05)
    assert rehearsal.session.status(5).warning == ""


def test_a_real_kinects_jitter_is_halved_within_a_frame_and_its_bones_keep_their_length():
    motion = recorded("kinect/azure_positions.csv")
    rehearsal = Rehearsal(source=Replay(Routine("", motion)))
    rehearsal.ask("start")
    rehearsal.run(motion.duration + 0.1)
    share, lag = jitter_and_lag(motion.positions, rehearsal.shown())
    assert share < 0.5
    assert lag < 1
    assert np.ptp(sk.bone_lengths(rehearsal.shown()[200:])[:, sk.MIDDLE], axis=0).max() < 0.001


@pytest.mark.parametrize(
    ("place", "words"),
    [
        ({"further": -0.7}, "Step back"),
        ({"further": 0.8}, "Step forward"),
        ({"aside": 0.9}, "Step to your right"),
        ({"turn": 80}, "Turn to face the sensor"),
        ({"hide": sk.ANKLES}, "Your feet are out of view"),
        ({"height": 0.5}, "The sensor is 0.5 m above the floor"),
    ],
)
def test_the_learner_is_told_where_to_stand(place, words):
    place = dict(place)
    body = simulate.in_room(frame_at(DANCE, 0), place.pop("turn", 0))
    body.confidence[0, place.pop("hide", [])] = 0.25
    status = Rehearsal(source=SimulatedSensor(camera=True)).run(0.5, lambda now: {1: before_camera(body, **place)})
    assert (status.guidance + status.warning).startswith(words)


def test_a_routine_that_travels_out_of_view_is_announced():
    far = replace(DANCE, positions=DANCE.positions + 0.6 * DANCE.times[:, None, None] * vec.X)
    near, far = (Rehearsal(Routine("", m), SimulatedSensor(camera=True)).run(0.1).warning for m in (DANCE, far))
    assert near == ""
    assert "further than the sensor sees" in far
