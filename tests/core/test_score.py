"""The score, against simulated learners and real pairs."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eightcount.core import quat, series, simulate, vec
from eightcount.core import skeleton as sk
from eightcount.core.errors import EightcountError
from eightcount.core.motion import Motion
from eightcount.core.routine import Move, Routine
from eightcount.core.scoring import JUDGED, Clock, LiveScorer, Settings, level, score
from eightcount.core.scoring.standard import standard_of
from eightcount.core.scoring.track import track_of
from eightcount.core.simulate import Fault, retimed, with_fault
from eightcount.sample_scenes import first_steps
from support import dance, recorded, sample

ROUTINE = sample()
TEACHER = ROUTINE.motion.resampled(30)
END = TEACHER.duration
STEP, PLIE, TURN, ARABESQUE = ROUTINE.moves
seeds = st.integers(0, 2**16).map(np.random.default_rng)


def hidden(motion, joints, start=-np.inf, end=np.inf):
    """With these joints guessed, and guessed wildly."""
    mask = np.outer((motion.times >= start) & (motion.times < end), np.isin(range(len(sk.JOINTS)), joints))
    wild = motion.positions + 0.3 * mask[..., None]
    return replace(motion, positions=wild, confidence=np.where(mask, 0.2, motion.confidence), rotations=None)


def worst(result):
    return max(result.joints, key=lambda joint: result.joints[joint] or 0)


def test_the_teacher_gets_full_marks_and_no_advice():
    result = score(ROUTINE, TEACHER)
    assert (result.total, result.pose, result.timing, result.seen, result.grade) == (100, 100, 100, 1, "A")
    assert (result.advice, result.drill, result.mirrored) == ((), None, False)


@given(seeds, st.booleans(), st.floats(0, 3), st.floats(-180, 180), st.floats(-12, 12), st.sampled_from([24, 30, 100]))
def test_body_room_sensor_rate_start_and_side_cost_nothing(random, mirrored, lag, facing, tilt, rate):
    take = retimed(simulate.with_body(TEACHER, simulate.random_body(random)), lambda t: t - lag, END + lag + 1, rate)
    take = simulate.in_room(take.mirrored() if mirrored else take, facing, tilt, (3, -2))
    result = score(ROUTINE, simulate.with_noise(take, random, 0.005))
    assert result.total >= 97
    assert (result.mirrored, result.lag_s) == (mirrored, pytest.approx(lag, abs=0.04))


def test_a_simulated_depth_camera_costs_little():
    assert score(ROUTINE, simulate.through_depth_camera(TEACHER, np.random.default_rng(1))).total > 95


@given(st.floats(0, END), seeds)
def test_standing_still_earns_nothing(at, random):
    result = score(ROUTINE, simulate.with_noise(retimed(TEACHER, lambda t: 0 * t + at, END), random, 0.01))
    assert max(result.total, result.pose or 0) <= 10


def test_what_was_not_danced_counts_against_the_total_but_not_the_pose():
    result = score(ROUTINE, TEACHER[: len(TEACHER) // 3])
    assert (result.total, result.pose) == (pytest.approx(34, abs=3), pytest.approx(100, abs=1))
    assert result.moves[-1].total == 0
    assert "not danced" in result.advice[0]


def test_a_learner_who_stops_and_rejoins_loses_only_that_passage():
    result = score(ROUTINE, retimed(TEACHER, lambda t: np.where((t > PLIE.start) & (t < PLIE.end), PLIE.start, t), END))
    assert [move.grade for move in result.moves] == ["A", "E", "A", "A"]
    assert result.drill.startswith("Rise and plié")


def test_a_learner_who_pauses_and_goes_on_from_there_has_danced_it_all():
    assert score(ROUTINE, retimed(TEACHER, lambda t: t - np.clip(t - TURN.start, 0, 4), END + 4)).total > 93


def test_each_repeat_of_a_phrase_is_matched_with_its_own():
    phrase = dance(1, 5)
    teacher = Motion.of(np.arange(3 * len(phrase)) / 30, np.tile(phrase.positions, (3, 1, 1)))
    line = score(teacher, with_fault(teacher, Fault("left_elbow", 50, 4.5, 7.5))).timeline
    assert np.abs(line.learner_times - line.times).max() < 0.1


@pytest.mark.parametrize("speed", [0.5, 0.75])
def test_slow_practice_is_reported_and_costs_nothing(speed):
    result = score(ROUTINE, retimed(TEACHER, lambda t: speed * (t - 2), END / speed + 5))
    assert (result.total, result.speed) == (pytest.approx(100, abs=2), pytest.approx(speed, abs=0.01))


def test_a_known_warp_is_recovered():
    take = retimed(TEACHER, lambda t: t + 0.3 * np.sin(t), END + 0.3)
    line = score(ROUTINE, take).timeline
    assert np.median(np.abs(line.learner_times + 0.3 * np.sin(line.learner_times) - line.times)) < 0.02


def test_a_late_move_costs_timing_and_not_pose():
    def clock(t):
        return t - 0.3 * vec.smoothstep(t, TURN.start - 1, TURN.start) * vec.smoothstep(t, TURN.end + 1, TURN.end)

    result = score(ROUTINE, retimed(TEACHER, clock, END), Settings(clock=Clock()))
    turn = result.moves[2]
    assert (turn.late_ms, turn.late_counts) == (pytest.approx(300, abs=30), pytest.approx(0.52, abs=0.06))
    assert turn.timing < 60 < 97 < turn.pose
    assert result.advice[0].startswith("Turn and reach, counts 1-8: you are 300 ms (0.5 counts) late")


def test_on_a_shared_clock_lateness_costs_and_a_known_delay_does_not():
    take = retimed(TEACHER, lambda t: t - 0.25, END + 0.25)
    assert score(ROUTINE, take, Settings(clock=Clock())).timing < 70
    assert score(ROUTINE, take, Settings(clock=Clock(delay=0.25))).total > 99


def test_a_missed_turn_counts():
    facing = np.unwrap(np.arctan2(*sk.across(TEACHER.positions, sk.HIPS).T[1::-1]))
    back = quat.about(vec.Z, -facing * (TEACHER.times > TURN.start) * (TEACHER.times < TURN.end))[:, None]
    pelvis = TEACHER.positions[:, :1]
    result = score(ROUTINE, Motion.of(TEACHER.times, pelvis + quat.rotate(back, TEACHER.positions - pelvis)))
    assert result.moves[2].total < 85 < 97 < result.moves[0].total
    assert worst(result) == "pelvis"
    assert "Turn and reach" in result.advice[0]


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (
            Fault("left_shoulder", -20, 6.2, 7.6),
            "Rise and plié, counts 2-5: lift your left arm about 20 degrees higher",
        ),
        (Fault("left_hip", -20, 15.2, 16.3), "Arabesque, counts 2-4: lift your left leg about 20 degrees higher"),
        (Fault("right_elbow", 30), "Throughout: straighten your right elbow about 30 degrees"),
        (Fault("right_knee", 25, 15, 16.5), "straighten your right knee about 25 degrees, on your supporting leg"),
        (Fault("spine", 25, 1, 3), "bring your upper body about 15 degrees further back"),
        (Fault("left_ankle", -45, 15, 16.5), "point your left foot about"),
    ],
)
def test_the_wrong_joint_alone_is_blamed_on_the_learners_own_side(fault, words, mirrored):
    take, joint = with_fault(TEACHER, fault), fault.joint
    if mirrored:
        take, joint = take.mirrored(), sk.other_side(joint)
        words = words.replace("left", "right") if "left" in words else words.replace("right", "left")
    result = score(ROUTINE, take)
    assert words in result.advice[0]
    others = np.delete(result.timeline.errors, JUDGED.index(joint), 1)
    assert worst(result) == joint
    assert np.nanquantile(others, 0.99, axis=0).max() < 6


def test_turnout_is_read_from_the_feet():
    p = TEACHER.positions.copy()
    legs = vec.unit(p[:, sk.ANKLES] - p[:, sk.HIPS])
    turn = quat.about(legs, np.radians([35, -35]))
    for joints in (sk.KNEES, sk.TOES, sk.HEELS):
        p[:, joints] = p[:, sk.HIPS] + quat.rotate(turn, p[:, joints] - p[:, sk.HIPS])
    assert score(ROUTINE, Motion.of(TEACHER.times, p)).advice[0].startswith("Throughout: turn both legs out")


def test_a_shallow_jump_is_seen_and_travel_counts_lightly_and_outside_pose():
    hop = 0.3 * np.maximum(1 - ((TEACHER.times - 2) / 0.3) ** 2, 0)[:, None, None] * vec.Z
    assert "jump higher" in score(replace(TEACHER, positions=TEACHER.positions + hop), TEACHER).advice[0]
    result = score(ROUTINE, replace(TEACHER, positions=TEACHER.positions + TEACHER.times[:, None, None] * vec.X))
    assert result.pose == 100
    assert 95 < result.total < 99


@given(st.sampled_from([*JUDGED[5:13], "spine"]), st.floats(0, 12))
def test_a_larger_or_longer_fault_never_scores_higher(joint, start):
    faults = [
        Fault(joint, degrees, start, start + seconds) for degrees, seconds in ((15, 2), (30, 2), (30, 5), (55, 5))
    ]
    totals = [score(ROUTINE, with_fault(TEACHER, fault)).total for fault in faults]
    assert totals == sorted(totals, reverse=True)


def test_one_wrong_limb_is_not_averaged_away():
    assert score(ROUTINE, with_fault(TEACHER, Fault("left_shoulder", 50))).total < 80


def test_strictness_and_emphasis_change_what_a_fault_costs():
    take = with_fault(TEACHER, Fault("left_elbow", 25))
    totals = [score(ROUTINE, take, Settings(strictness)).total for strictness in ("strict", "normal", "gentle")]
    assert totals[0] + 2 < totals[1] < totals[2] - 2
    stressed = replace(ROUTINE, moves=(Move("All", 0, END, emphasis={"left_arm": 4}),))
    assert score(stressed, take).total < totals[1] - 2
    assert score(stressed, take.mirrored()).total == pytest.approx(score(stressed, take).total, abs=0.2)


def test_a_joint_matters_more_while_it_carries_the_movement():
    teacher = with_fault(retimed(TEACHER, lambda t: 0 * t, 6), Fault("left_elbow", 70, 3, 3.2))
    weights = standard_of(Routine("", teacher), track_of(teacher), False, Settings().excluded).weights
    left, right = (weights[:, JUDGED.index(joint)] for joint in ("left_elbow", "right_elbow"))
    assert (left / right)[[0, 93]] == pytest.approx([1, 3], abs=0.2)


def test_a_hidden_arm_is_neither_wrong_nor_right():
    arm = [sk.ELBOWS[0], sk.WRISTS[0], sk.HANDS[0]]
    result = score(ROUTINE, hidden(TEACHER, arm, 6, 7))
    assert result.total > 99.5
    assert np.isnan(result.timeline.errors[185:205, JUDGED.index("left_elbow")]).all()
    assert score(ROUTINE, hidden(TEACHER, arm)).joints["left_elbow"] is None
    faulty = with_fault(TEACHER, Fault("right_knee", 30))
    assert score(ROUTINE, hidden(faulty, arm)).total <= score(ROUTINE, faulty).total


def test_too_little_seen_gives_no_grade():
    result = score(ROUTINE, hidden(TEACHER, range(len(sk.JOINTS)), 3))
    assert (result.total, result.pose, result.timing, result.grade) == (None,) * 4
    assert result.seen < 0.2


def test_a_foot_that_no_ankle_could_make_is_not_seen():
    result = score(ROUTINE, with_fault(dance(0, 3), Fault("left_ankle", -80)))
    assert (result.joints["left_ankle"] or 0) < 5


def test_freestyle_is_not_scored():
    routine = replace(ROUTINE, moves=(STEP, replace(PLIE, freestyle=True), TURN, ARABESQUE))
    result = score(routine, with_fault(TEACHER, Fault("left_shoulder", 70, PLIE.start + 0.6, PLIE.end - 0.6)))
    assert (result.total, result.moves[1].total, result.advice) == (pytest.approx(100, abs=0.5), None, ())


def test_a_routine_may_require_its_sides():
    result = score(replace(ROUTINE, sides_matter=True), TEACHER.mirrored())
    assert not result.mirrored
    assert result.total < 70


def test_a_seated_dancer_is_judged_from_the_waist_up():
    p = TEACHER.positions
    facing = quat.about(vec.Z, -np.arctan2(*sk.across(p, sk.HIPS).T[1::-1]))[:, None]
    p = quat.rotate(facing, p - p[:, :1]) + 0.55 * vec.Z
    p[:, sk.KNEES] = p[:, sk.HIPS] + 0.42 * sk.FORWARD
    p[:, np.r_[sk.ANKLES, sk.TOES, sk.HEELS]] = np.tile(p[:, sk.KNEES], (1, 3, 1)) - 0.42 * vec.Z
    p[:, sk.TOES] += 0.13 * sk.FORWARD
    seated = Motion.of(TEACHER.times, p)
    result = score(ROUTINE, seated, Settings(exclude=("lower_body",)))
    assert result.total > 95 > 60 > score(ROUTINE, seated).total
    assert (result.joints["left_knee"], result.advice) == (None, ())


def test_nobody_is_asked_to_go_past_their_limit():
    # The teacher's thigh is about 43 degrees from hanging.
    high, low = (with_fault(TEACHER, Fault("left_hip", degrees, 15.2, 16.3)) for degrees in (-20, -40))
    settings = Settings(limits={"left_hip": 25})
    assert "lift your left leg about 20" in score(ROUTINE, high).advice[0]
    result = score(ROUTINE, high, settings)
    assert (result.total, result.advice) == (pytest.approx(100, abs=0.5), ())
    assert "lift your left leg about 15" in score(ROUTINE, low, settings).advice[0]
    assert score(ROUTINE, TEACHER, settings).total == 100


def test_small_and_jerky_dancing_are_told():
    small = Motion.of(TEACHER.times, TEACHER.positions[0] + 0.6 * (TEACHER.positions - TEACHER.positions[0]))[:280]
    result = score(TEACHER[:280], small)
    assert result.size < 0.8
    assert any("dance bigger" in advice for advice in result.advice)
    result = score(ROUTINE, retimed(TEACHER, lambda t: t + np.sin(14 * t) / 14, END))
    assert result.smoothness < 0.7
    assert any("flow" in advice for advice in result.advice)


def test_the_sample_learners_three_mistakes_are_found_in_their_moves():
    result = score(ROUTINE, first_steps.simulated_learner(ROUTINE.motion))
    assert sorted(advice.split(",")[0] for advice in result.advice) == ["Arabesque", "Rise and plié", "Turn and reach"]
    assert result.praise == "Step-touch went best"
    for mistake in first_steps.MISTAKES:
        frame = round(15 * (mistake.start + mistake.end))
        assert JUDGED[result.timeline.errors[frame].argmax()] == mistake.joint
        assert result.timeline.scores[frame] < 85


def test_the_level_follows_the_latest_takes():
    good, poor = score(ROUTINE, TEACHER), score(ROUTINE, TEACHER[:150])
    assert [level(takes) for takes in ([], [poor], [poor, *[good] * 4], [*[good] * 4, poor, poor])] == [
        *(None, "beginner", "advanced", "improver")
    ]


@pytest.mark.parametrize("teacher", [1, 2, 9, 200])
@pytest.mark.parametrize("learner", [1, 2, 9, 200])
def test_the_shortest_motions_give_plain_json(teacher, learner):
    result = json.loads(json.dumps(score(TEACHER[:teacher], TEACHER[:learner]).to_json(), allow_nan=False))
    assert 0 <= result["total"] <= 100


@pytest.mark.parametrize("settings", [{"strictness": "harsh"}, {"exclude": ("tail",)}, {"limits": {"head": 9}}])
def test_an_unknown_setting_lists_the_choices(settings):
    with pytest.raises(EightcountError, match="choose from"):
        Settings(**settings)


def stream(take, settings):
    scorer = LiveScorer(ROUTINE, settings)
    return [scorer.add(*frame) for frame in zip(take.times.tolist(), take.positions, take.confidence)], scorer.total


@pytest.mark.parametrize(("late", "rate", "speed"), [(0, 30, 1), (0.3, 30, 1), (0, 120, 1), (0.2, 15, 0.5)])
def test_live_agrees_with_the_recording(late, rate, speed):
    learner = first_steps.simulated_learner(ROUTINE.motion)
    take = retimed(learner, lambda t: speed * (t - late - 0.25), END / speed + 0.25, rate)
    take, settings = simulate.with_noise(take, np.random.default_rng(2), 0.01), Settings(clock=Clock(0.25, speed))
    instants, total = stream(take, settings)
    assert total == pytest.approx(score(ROUTINE, take, settings).total, abs=3)
    assert np.nanmedian([instant.late for instant in instants]) == pytest.approx(late, abs=0.06)
    assert JUDGED[np.nanargmax(instants[round((15.8 / speed + 0.25 + late) * rate)].errors)] == "left_hip"


def test_live_the_view_decides_the_side_and_standing_still_earns_nothing():
    assert stream(TEACHER.mirrored(), Settings(mirrored=True))[1] > 98
    assert stream(TEACHER.mirrored(), Settings())[1] < 70
    assert stream(retimed(TEACHER, lambda t: 0 * t, END), Settings())[1] < 10


@pytest.mark.parametrize(("teacher", "learner"), [("05_13.bvh", "05_13.c3d"), ("05_20.bvh", "05_20-daz.bvh")])
def test_one_trial_in_two_formats_is_the_same_dance(teacher, learner):
    assert score(recorded(f"cmu/{teacher}"), recorded(f"cmu/{learner}")).total >= 90


def test_a_real_repeat_beats_another_routine():
    repeat, other = (score(recorded("cmu/05_19.bvh"), recorded(f"cmu/{name}.bvh")) for name in ("05_20", "05_09"))
    assert other.total <= 30
    assert repeat.pose > other.pose + 15


def swaying(pose, seconds, seed):
    """One pose, as a living body holds it."""
    still = simulate.retimed(pose, lambda t: 0 * t, seconds)
    sway = series.smooth(np.random.default_rng(seed).normal(0, 0.02, still.positions.shape), 8.0)
    return replace(still, positions=still.positions + sway, rotations=None)


@pytest.mark.parametrize("clock", [None, Clock()])
def test_a_held_pose_is_judged_on_the_pose_and_not_on_the_teachers_sway(clock):
    pose, settings = dance(16, 17), Settings(clock=clock)
    teacher, learner = swaying(pose, 4, 0), swaying(pose, 4, 1)
    result = score(teacher, learner, settings)
    assert (result.total > 97, result.advice) == (True, ())
    live = LiveScorer(Routine("", teacher))
    for frame in range(len(learner)):
        live.add(learner.times[frame], learner.positions[frame], learner.confidence[frame])
    assert live.total > 97
    assert score(teacher, swaying(dance(0, 1), 4, 1), settings).total < 30
    assert score(teacher, learner[:40], settings).total < 45
    wrong = simulate.with_fault(learner, simulate.Fault("left_shoulder", -60))
    wrong.confidence[100, sk.ELBOWS] = 0
    result = score(teacher, wrong, settings)
    assert (60 < result.total < 90, "left arm" in result.advice[0]) == (True, True)


@pytest.mark.parametrize("excused", [True, False])
def test_whoever_cannot_show_the_one_limb_that_moves_is_judged_on_the_rest(excused):
    teacher, learner = (swaying(dance(0, 1), 4, seed) for seed in (0, 1))
    teacher = with_fault(teacher, Fault("left_shoulder", 80, 1, 2))
    assert score(teacher, learner).total < 20
    if excused:
        assert score(teacher, learner, Settings(exclude=("left_arm",), mirrored=False)).total > 95
    else:
        assert score(teacher, hidden(learner, [sk.ELBOWS[0], sk.WRISTS[0]]), Settings(mirrored=False)).total > 95
