"""Playing, scoring and recording, with a simulated learner and a simulated clock."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from bridges import Rehearsal, SimulatedSensor, before_camera, clapping, frame_at
from eightcount.bridge.sources.replay import Replay
from eightcount.core import calibration, simulate, wire
from eightcount.core import skeleton as sk
from eightcount.core.conventions import forwards
from eightcount.core.errors import EightcountError
from eightcount.core.formats import read_routine
from eightcount.core.routine import Move, Routine
from eightcount.core.scoring import Settings, score
from eightcount.core.simulate import Fault, with_fault
from eightcount.core.take import matched
from support import dance, limb_errors, sample

ROUTINE = Routine("Dance", dance(1, 7), (Move("One", 0, 3), Move("Two", 3, 6)), 104)
WRONG = with_fault(ROUTINE.motion, Fault("left_elbow", 70, 3.4, 6))


def score_of(path, routine=ROUTINE):
    return score(*matched(routine, read_routine(path), Settings()))


def test_each_move_is_graded_as_it_ends_and_the_result_is_that_of_the_take(tmp_path):
    rehearsal = Rehearsal(ROUTINE, folder=tmp_path)
    rehearsal.ask("start", count_in=2)
    learner = rehearsal.following(WRONG)
    assert rehearsal.run(1, learner).position == pytest.approx(-1)
    assert rehearsal.run(4.2, learner).grades == ("A", "")
    live = rehearsal.run(3, learner).total
    assert rehearsal.run(1, learner).state == "waiting"
    rehearsal.session.close()
    status, result = rehearsal.session.status(rehearsal.now), score_of(tmp_path / "run.take")
    assert (status.final, status.grades, status.total) == (True, ("A", "B"), result.total)
    assert live == pytest.approx(result.total, abs=3)
    assert "straighten your left elbow" in status.advice[0]
    assert [entry["total"] for entry in rehearsal.heard[wire.RESULT]] == [result.total]


@pytest.mark.parametrize(("known", "expected"), [(0.25, (99, 100)), (0, (70, 90))])
def test_a_calibrated_delay_is_not_the_learners_fault_but_lateness_is(tmp_path, known, expected):
    rehearsal = Rehearsal(ROUTINE, folder=tmp_path)
    rehearsal.ask("calibrate", delay=known)
    rehearsal.ask("start", count_in=1)
    live = rehearsal.run(7.3, rehearsal.following(ROUTINE.motion, 0.25)).total
    rehearsal.session.close()
    assert expected[0] <= score_of(tmp_path / "run.take").total <= expected[1]
    assert expected[0] <= live <= expected[1]


@pytest.mark.parametrize("count_in", [0, 2])
def test_a_pause_costs_nothing_and_stays_one_take(tmp_path, count_in):
    rehearsal = Rehearsal(ROUTINE, folder=tmp_path)
    learner = rehearsal.following(ROUTINE.motion, 0.2)
    rehearsal.ask("calibrate", delay=0.2)
    rehearsal.ask("start")
    rehearsal.run(2.5, learner)
    rehearsal.ask("pause")
    status = rehearsal.run(3, learner)
    assert (status.state, status.position) == ("paused", pytest.approx(2.5))
    rehearsal.ask("start", count_in=count_in)
    rehearsal.run(7, learner)
    rehearsal.session.close()
    (take,) = tmp_path.iterdir()
    assert score_of(take).total > 99


def test_a_slow_loop_gives_a_take_for_each_pass_scored_on_that_passage_alone(tmp_path):
    (tmp_path / "run.take").write_text("someone's take")
    rehearsal = Rehearsal(ROUTINE, folder=tmp_path)
    rehearsal.ask("speed", speed=0.5)
    rehearsal.ask("loop", start=0.5, end=2.5)
    rehearsal.ask("start", count_in=0.5)
    assert rehearsal.run(12, rehearsal.following(WRONG)).run == 3
    rehearsal.session.close()
    assert (tmp_path / "run.take").read_text() == "someone's take"
    for name in ("run-2.take", "run-3.take"):
        result = score_of(tmp_path / name)
        assert (result.total, result.speed, [move.name for move in result.moves]) == (100, 0.5, ["One"])
    assert [entry["run"] for entry in rehearsal.heard[wire.RESULT]] == [1, 2]


def test_a_take_keeps_its_terms_and_is_an_ordinary_motion_to_another_routine(tmp_path):
    rehearsal = Rehearsal(ROUTINE, folder=tmp_path, settings=Settings(exclude=("right_arm",), mirrored=True))
    rehearsal.ask("start")
    rehearsal.run(7, rehearsal.following(WRONG.mirrored()))
    rehearsal.session.close()
    assert score_of(tmp_path / "run.take").total == 100
    other = score_of(tmp_path / "run.take", Routine("Other", dance(2, 4)))
    assert (other.lag_s, other.mirrored) == (pytest.approx(1, abs=0.05), True)


def test_loading_a_routine_in_mid_run_starts_no_stray_take(tmp_path):
    rehearsal = Rehearsal(ROUTINE, folder=tmp_path)
    rehearsal.ask("calibrate", delay=0.3)
    rehearsal.ask("start")
    rehearsal.run(2, learner := rehearsal.following(WRONG))
    rehearsal.session.load(rehearsal.now, Routine("Short", dance(0, 1)), Settings())
    assert rehearsal.run(1, learner).state == "waiting"
    rehearsal.session.close()
    assert [path.name for path in tmp_path.iterdir()] == ["run.take"]


def test_a_bridge_left_on_all_day_writes_takes_that_can_be_read(tmp_path):
    rehearsal = Rehearsal(folder=tmp_path)
    rehearsal.ask("start")
    for _ in range(20):
        rehearsal.now += 1200
        rehearsal.run(0.1, lambda now: {1: WRONG[:1]})
    rehearsal.session.close()
    lengths = [len(read_routine(path).motion) for path in tmp_path.iterdir()]
    assert (len(lengths), sum(lengths)) == (2, 60)


def test_a_replay_follows_the_playback():
    rehearsal = Rehearsal(ROUTINE, Replay(ROUTINE))
    rehearsal.ask("seek", position=2)
    rehearsal.ask("speed", speed=2)
    rehearsal.ask("start")
    rehearsal.run(1.01)
    rehearsal.ask("pause")
    rehearsal.run(1)
    assert_allclose(rehearsal.shown()[:60], ROUTINE.motion.positions[60:120], atol=1e-4)
    assert len(rehearsal.shown()) <= 61


def test_a_replay_that_jumps_across_a_turn_is_not_taken_for_a_flip():
    motion = sample().motion.resampled(30)
    back, rehearsal = int(forwards(motion.positions)[:, 1].argmax()), Rehearsal(sample(), Replay(Routine("", motion)))
    rehearsal.ask("start")
    rehearsal.run(2)
    rehearsal.ask("seek", position=back / 30)
    rehearsal.run(0.04)
    assert limb_errors(rehearsal.shown()[-1:], motion.positions[back : back + 2]).max(1).min() < 0.1


def test_a_run_ends_with_a_result_though_the_sensor_has_died():
    rehearsal = Rehearsal(ROUTINE)
    rehearsal.ask("start")
    rehearsal.run(3, rehearsal.following(ROUTINE.motion))
    assert rehearsal.run(5).guidance == "Nobody is in view"
    rehearsal.session.close()
    assert rehearsal.heard[wire.RESULT][0]["moves"][0]["grade"] == "A"


@settings(max_examples=5)
@given(st.floats(0, 0.3), st.floats(0, 0.3), st.integers(0, 99))
def test_clapping_measures_the_sensor_the_speakers_and_the_body(sensor, sound, seed):
    random, rehearsal = np.random.default_rng(seed), Rehearsal(source=SimulatedSensor(camera=True))
    rehearsal.ask("calibrate")
    status = rehearsal.run(
        calibration.SECONDS + 0.1,
        lambda now: {1: simulate.with_noise(before_camera(clapping(now, sensor, sound)), random, 0.008)},
    )
    assert (status.calibrations, status.calibrated) == (1, True)
    assert (status.delay, status.sound_delay) == pytest.approx((sensor, sound), abs=0.035)
    assert_allclose(sk.bone_lengths(rehearsal.shown()[-1])[sk.MIDDLE], sk.REST_LENGTHS[sk.MIDDLE], atol=0.01)


def test_a_calibration_without_claps_says_so_and_changes_nothing():
    rehearsal = Rehearsal()
    rehearsal.ask("calibrate", delay=0.1)
    rehearsal.ask("calibrate")
    status = rehearsal.run(calibration.SECONDS + 0.1, lambda now: {1: frame_at(sample().motion, now)})
    assert (status.calibrations, status.calibrated, status.delay) == (1, False, 0.1)


values = st.none() | st.floats() | st.floats(0, 7) | st.integers() | st.text(max_size=2) | st.lists(st.none())
keys = st.sampled_from(["position", "seconds", "count_in", "start", "end", "speed", "delay", "repeat", "on"])
requests = st.sampled_from(
    ["start", "start", "pause", "seek", "nudge", "loop", "speed", "calibrate", "record", "load", "dance"]
)


@given(st.booleans(), st.lists(st.tuples(requests, st.dictionaries(keys, values, max_size=2)), max_size=8))
def test_any_requests_in_any_order_are_carried_out_or_refused(with_routine, steps):
    rehearsal = Rehearsal(ROUTINE if with_routine else None)
    for request, details in steps:
        try:
            rehearsal.ask(request, **details)
        except EightcountError as error:
            assert "\n" not in str(error)
        status = rehearsal.run(0.2, rehearsal.following(WRONG))
        assert wire.decode_status(wire.encode(status.to_json())).state == status.state
    rehearsal.session.close()
    assert len(rehearsal.heard[wire.FRAME]) == 6 * len(steps)
