"""Clips, counts and proposed moves."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from eightcount.core import editing, vec
from eightcount.core import skeleton as sk
from eightcount.core.beats import find_counts
from eightcount.core.counts import Counts
from eightcount.core.errors import EightcountError
from eightcount.core.media import sound
from eightcount.core.routine import Routine
from eightcount.core.scoring import score
from eightcount.core.segment import propose_moves
from eightcount.core.simulate import in_room, with_body
from eightcount.sample_scenes import LESSONS, lesson
from eightcount.sample_scenes.music import BALLAD, WALTZ, backing
from support import dance, limb_errors, recorded, recording


def quickest(motion):
    return vec.length(np.diff(motion.positions, axis=0)).max() * motion.rate


@given(st.floats(0, 16), st.floats(0, 16), st.floats(-180, 180), st.booleans(), st.booleans())
def test_a_join_keeps_both_clips_and_neither_jumps_nor_stretches(first, second, facing, turn, bare):
    a, b = (
        dance(first, first + 2),
        in_room(with_body(dance(second, second + 2, 50), {"knee": 1.2}), facing, shift=(3, 1)),
    )
    joined = editing.join(a, replace(b, rotations=None) if bare else b, 0.8, turn)
    assert joined.duration == pytest.approx(4)
    assert_allclose(joined.positions[:48, :21], a.positions[:48, :21], atol=1e-6)
    assert score(editing.trim(b, 0.5, 2), editing.trim(joined, 2.5, 4)).pose > 95
    assert_allclose(sk.bone_lengths(joined.positions)[:, sk.KNEES], sk.REST_LENGTHS[sk.KNEES[0]], atol=0.01)
    assert quickest(joined) < max(quickest(a), quickest(b)) + 9
    assert joined.positions[..., 2].min() > -0.03


def test_a_stretch_is_mirrored_retimed_or_cut_and_the_rest_stays():
    whole = dance(9, 15)
    mirrored, slowed, cut = editing.mirror(whole, 2, 4), editing.retime(whole, 2, 4, 0.5), editing.cut(whole, 2, 4)
    assert [motion.duration for motion in (mirrored, slowed, cut)] == pytest.approx([6, 8, 4])
    assert limb_errors(mirrored.positions[70:110], whole.mirrored().positions[70:110]).max() < 0.1
    assert limb_errors(slowed.positions[60:180:2], whole.positions[60:120]).max() < 0.1
    for edited in (mirrored, slowed, cut):
        for frames in (slice(50), slice(-50, None)):
            assert limb_errors(edited.positions[frames], whole.positions[frames]).max() < 0.1


def test_counts_run_through_a_pickup_and_a_change_of_tempo():
    counts = Counts(60, 2, 3, ((5, 120),))
    assert [counts.count_at(time) for time in (0, 1, 2, 3, 4, 5, 5.5, 6, 6.5)] == [2, 3, 1, 2, 3, 1, 2, 3, 1]
    assert (counts.nearest(5.7), counts.seconds_at(5), list(counts.beats_within(4, 6))) == (
        5.5,
        pytest.approx(0.5),
        [2, 3, 4],
    )
    routine = Routine("", dance(0, 8), (), 60, 2, bar=3, tempo_changes=((5, 120),))
    assert routine.excerpt(5.2, 8).count_at(0.9) == routine.count_at(6.1)


@pytest.mark.parametrize(
    ("counts", "style"),
    [(Counts(97, 0.3), BALLAD), (Counts(132, 0.5, 3), WALTZ), (Counts(100, 0.2, 8, ((0.2 + 24 * 0.6, 124),)), BALLAD)],
)
def test_the_counts_are_heard_in_the_music(counts, style):
    found = find_counts(sound.passage(backing(counts, 48, style), 1, 60), counts.bar)
    beats = counts.time_of(np.arange(48))
    assert_allclose(found.nearest(beats), beats, atol=0.025)
    assert (found.count_at(beats[24] + 0.1), len(found.changes)) == (1, len(counts.changes))


def test_a_real_recording_has_its_tempo_and_noise_has_none():
    music = recording("media/Kevin_MacLeod_-_Vibe_Ace.ogg").read_bytes()
    assert find_counts(sound.passage(music, 1, 30)).tempo == pytest.approx(130, abs=0.5)
    for samples in (np.random.default_rng(0).normal(size=(400_000, 2)), np.zeros((400_000, 2)), np.ones((10, 2))):
        with pytest.raises(EightcountError, match="No steady beat"):
            find_counts([samples])


@pytest.mark.parametrize("number", [None, 3])
def test_the_joins_between_real_clips_are_proposed(number):
    walk, salsa, jumps = (
        editing.trim(recorded(f"cmu/{name}.bvh"), 0, end, rate=30)
        for name, end in (("07_01", 2.6), ("60_10_scaled", 4), ("49_02", 3.5))
    )
    moves = propose_moves(Routine("", editing.join(editing.join(walk, salsa), jumps)), number)
    for seam in (2.6, 6.6):
        assert min(abs(move.start - seam) for move in moves) < 0.4
    assert len(moves) <= (number or 4)


@given(st.floats(0, 8), st.one_of(st.none(), st.integers(1, 4)), st.booleans())
def test_proposed_moves_cover_the_routine_and_start_on_counts(seconds, number, counted):
    routine = Routine("", dance(0, seconds), tempo=104 if counted else None, first_count=0.2)
    moves = propose_moves(routine, number if seconds > 3 else None)
    assert [0, *(move.end for move in moves)] == [*(move.start for move in moves), routine.motion.duration]
    assert len(moves) == number or not (number and seconds > 3)
    if counted:
        assert_allclose(routine.counts.nearest(starts := [move.start for move in moves[1:]]), starts)


@pytest.mark.parametrize("key", LESSONS)
def test_each_sample_lesson_is_whole_and_in_time_with_its_music(key):
    routine = lesson(key)
    assert (routine.name, all(move.cue for move in routine.moves)) == (LESSONS[key][0], True)
    assert any(page.picture for page in routine.introduction)
    assert [routine.count_at(move.start + 0.01) for move in routine.moves[1:]] == [1] * (len(routine.moves) - 1)
    assert routine.motion.positions[..., 2].min() > -0.01
    starts = [move.start for move in routine.moves[1:]]
    found = find_counts(sound.passage(routine.music, 1, 60), routine.bar)
    assert_allclose(found.nearest(starts), starts, atol=0.03)
    assert {found.count_at(start + 0.1) for start in starts} == {1}
