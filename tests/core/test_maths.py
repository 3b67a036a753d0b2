"""Laws that quaternions, signals and motions obey."""

from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from eightcount.core import quat, series, vec
from eightcount.core import skeleton as sk
from eightcount.core.errors import EightcountError
from eightcount.core.ik import upper_bone
from eightcount.core.motion import Motion
from eightcount.core.names import JUDGED
from eightcount.core.rigs.rig import forward_kinematics
from support import dance


def directions(size):
    # Whole numbers among them give the exact right angles and opposites at which formulas break.
    parts = st.one_of(st.integers(-1, 1), st.floats(-1, 1).map(lambda x: round(x, 3)))
    return st.lists(parts, min_size=size, max_size=size).filter(any).map(lambda v: vec.unit(np.array(v, float)))


turns, vectors = directions(4), directions(3)


def same_turn(a, b):
    return quat.angle(quat.relative(a, b)).max() < 1e-5


@given(turns, turns, vectors)
def test_a_product_turns_by_one_and_then_the_other(a, b, v):
    assert_allclose(quat.rotate(quat.multiply(a, b), v), quat.rotate(a, quat.rotate(b, v)), atol=1e-9)
    assert_allclose(quat.unrotate(a, quat.rotate(a, v)), v, atol=1e-9)


@given(turns, vectors)
def test_matrices_turn_alike_and_convert_back_at_any_scale(q, v):
    assert_allclose(quat.to_matrix(q) @ v, quat.rotate(q, v), atol=1e-9)
    assert same_turn(quat.from_matrix(0.01 * quat.to_matrix(q)), q)


@given(turns, st.sampled_from(["".join(order) for order in permutations("xyz")]))
def test_euler_angles_convert_back_even_in_gimbal_lock(q, order):
    assert same_turn(quat.from_euler(quat.to_euler(q, order), order), q)


@given(vectors, vectors)
def test_between_is_the_shortest_turn(a, b):
    assert_allclose(quat.rotate(quat.between(a, b), a), b, atol=1e-6)
    assert quat.angle(quat.between(a, b)) == pytest.approx(vec.angle(a, b), abs=1e-6)


@given(turns, turns, st.floats(0, 1))
def test_a_blend_goes_its_share_of_the_short_way(a, b, share):
    whole = quat.angle(quat.relative(a, b))
    assert quat.angle(quat.relative(a, quat.blend(a, b, share))) == pytest.approx(share * whole, abs=1e-5)


@given(vectors, st.floats(0.25, 0.85))
def test_two_bones_keep_their_lengths(direction, reach):
    upper = upper_bone(0.5, 0.4, reach * direction, np.array([0.3, 0.51, 0.77]))
    assert_allclose([vec.length(upper), vec.length(reach * direction - upper)], [0.5, 0.4], atol=1e-6)


def test_forward_kinematics_carries_a_child_round_with_its_parent():
    local = {0: (vec.Z, quat.about(vec.Z, np.radians([0, 90]))), 1: (vec.X, quat.IDENTITY)}
    positions, _ = forward_kinematics((-1, 0), local, [1], 2)
    assert_allclose(positions[:, 0], [[1, 0, 1], [0, 1, 1]], atol=1e-9)


@given(st.integers(2, 150), st.floats(0.3, 20))
def test_smoothing_is_a_gaussian_with_its_ends_held(count, sigma):
    values, radius = np.random.default_rng(count).normal(size=count), int(np.ceil(3 * sigma))
    kernel = np.exp(-0.5 * (np.arange(-radius, radius + 1) / sigma) ** 2)
    expected = np.convolve(np.pad(values, radius, "edge"), kernel / kernel.sum(), "valid")
    assert_allclose(series.smooth(values, sigma), expected, atol=1e-9)


def test_a_gap_neither_spreads_nor_drags_its_neighbours():
    values = np.array([2, 2, np.nan, 2, 2])
    assert_allclose(series.smooth_seen(values, 1.0), values)
    assert_allclose(series.fill(np.array([np.nan, 1, np.nan, 3, np.nan])), [1, 1, 2, 3, 3])


@given(st.lists(st.integers(0, 9), min_size=1, max_size=30), st.integers(0, 12))
def test_widen_is_a_running_maximum(values, radius):
    expected = [max(values[max(i - radius, 0) : i + radius + 1]) for i in range(len(values))]
    assert series.widen(np.array(values), radius).tolist() == expected


def test_mirroring_twice_changes_nothing_and_once_swaps_the_sides():
    motion = dance()
    assert_allclose(motion.mirrored().mirrored().rotations, motion.rotations)
    assert_allclose(motion.mirrored().joint("left_wrist"), motion.joint("right_wrist") * (-1, 1, 1))


@given(st.sampled_from([24, 29.476, 100, 120]))
def test_resampling_keeps_the_duration(rate):
    assert dance().resampled(rate).duration == pytest.approx(dance().duration, abs=0.5 / rate)


def test_the_middle_of_a_long_break_is_not_seen():
    broken = dance()[np.r_[:30, 90:120]]
    assert np.isnan(broken.at(np.array([2.0])).seen).all()


@pytest.mark.parametrize(("times", "cause"), [([], "no frames"), ([0, 0], "do not rise"), ([0, 1e6], "limit of 4")])
def test_impossible_times_are_refused(times, cause):
    with pytest.raises(EightcountError, match=cause):
        Motion.of(times, dance().positions[: len(times)])


def test_the_segments_and_the_judged_joints_are_in_the_skeletons_order():
    assert sk.JOINTS[: len(sk.SEGMENTS)] == sk.SEGMENTS
    assert [sk.INDEX[joint] for joint in JUDGED[5:]] == [*sk.UPPER, *sk.MIDDLE, *sk.LOWER]


@given(st.integers(1, 5000), st.integers(0, 20))
def test_work_in_blocks_is_the_same_as_all_at_once(count, reach):
    values = np.random.default_rng(count).normal(size=(count, 2))
    found, nothing = series.in_blocks(count, lambda span: (series.widen(values[span], reach), None), reach)
    assert nothing is None
    assert (found == series.widen(values, reach)).all()
