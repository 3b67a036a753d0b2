"""Files as each release wrote them, of the sample dance and a simulated learner. They are never written again."""

import pytest

from eightcount.core.assessment import assess
from eightcount.core.formats import read_routine
from eightcount.core.routine import Move, Page
from support import ROOT, dance, limb_errors

STORED = ROOT / "tests/stored"


@pytest.mark.parametrize(
    ("routine", "take"), [("version-1.routine", "version-1.take"), ("version-2.routine", "version-2.take")]
)
def test_a_routine_and_its_take_open_whole_and_still_belong_together(routine, take):
    routine, take = read_routine(STORED / routine), read_routine(STORED / take)
    assert (routine.name, routine.tempo, routine.first_count, routine.sides_matter) == ("Étude", 104, 0.25, True)
    assert (routine.music, routine.moves[0].emphasis, routine.moves[1]) == (b"tune", {"arms": 2}, Move("Hold", 1, 2))
    assert limb_errors(routine.motion.positions, dance(5.5, 7.5, 10).positions).max() < 5
    assert (len(take.motion), take.playback.is_of(routine), take.playback.settings.exclude) == (21, True, ("legs",))
    found = assess(routine, take)
    assert (found.note, found.score.joints["left_elbow"]) == ("", pytest.approx(50, abs=5))


def test_what_version_2_added_is_kept():
    routine, take = read_routine(STORED / "version-2.routine"), read_routine(STORED / "version-2.take")
    assert (routine.identity, routine.revision, routine.bar, routine.tempo_changes) == ("etude", 4, 3, ((1, 120),))
    assert (routine.music_start, routine.video, routine.video_start, routine.avatar) == (1.5, b"film", 2, b"body")
    assert (routine.introduction, routine.moves[0].cue, routine.moves[0].tolerance) == (
        (Page("Origin", "Here", b"picture"),),
        "Up",
        1.5,
    )
    assert (take.learner, take.marks.comments, take.marks.grades) == ("Learner", ((0.5, "Longer"),), {"whole": "B"})
