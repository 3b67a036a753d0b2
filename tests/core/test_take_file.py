import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from eightcount.core import simulate
from eightcount.core.errors import EightcountError
from eightcount.core.formats import take_file
from eightcount.core.scoring import Settings
from eightcount.core.take import Playback
from support import dance

SHOWN = dance(0, 1)
MEASURED = simulate.with_noise(SHOWN, np.random.default_rng(0), 0.01)
PLAYBACK = Playback("abc", 2.0, 3.0, 0.5, Settings("gentle", ("legs",), {"spine": 20.0}, True))
HEADER = take_file.header(PLAYBACK)
RECORDS = [take_file.record(i / 30 - 0.5, SHOWN[i : i + 1], MEASURED[i : i + 1]) for i in range(len(SHOWN))]
WHOLE = HEADER + b"".join(RECORDS)


def test_a_take_comes_back_whole():
    take = take_file.decode(WHOLE, "a")
    assert (take.playback, take.lead) == (PLAYBACK, 0.5)
    assert_allclose(take.motion.positions, SHOWN.positions, atol=1e-6)
    assert_allclose(take.motion.rotations, SHOWN.rotations, atol=1e-3)
    assert_allclose(take.measured.positions, MEASURED.positions, atol=1e-4)
    assert take.on_routine_clock().times[[15, 30]] == pytest.approx([2, 2.25])


def test_frames_that_came_in_bursts_make_a_take_of_the_usual_rate():
    records = [take_file.record(i // 3 / 10 + i % 3 * 1e-5, SHOWN[:1], SHOWN[:1]) for i in range(90)]
    assert take_file.decode(HEADER + b"".join(records), "").motion.rate == pytest.approx(30)


@given(st.integers(0, len(WHOLE)), st.integers(0, 4096))
def test_any_beginning_opens_with_every_whole_frame_even_before_unwritten_blocks(kept, blank):
    frames = (kept - len(HEADER)) // len(RECORDS[0])
    if frames > 0:
        assert len(take_file.decode(WHOLE[:kept] + bytes(blank), "").motion) == frames
    else:
        with pytest.raises(EightcountError, match="cut off"):
            take_file.decode(WHOLE[:kept] + bytes(blank), "")


@pytest.mark.parametrize(
    ("change", "words"),
    [({"version": 3}, "newer Eightcount"), ({"joints": 3}, "damaged"), ({"playback": {"speed": 0}}, "damaged")],
)
def test_a_header_that_cannot_be_used_says_why(change, words):
    with pytest.raises(EightcountError, match=words):
        take_file.decode(json.dumps(json.loads(HEADER) | change).encode() + b"\n" + RECORDS[0], "")
