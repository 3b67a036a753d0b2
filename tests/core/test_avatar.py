"""The mannequin, its heat, the camera on it, and the sample routine."""

from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_allclose

from eightcount.core import framing, heat, simulate, vec
from eightcount.core import skeleton as sk
from eightcount.core.assessment import assess
from eightcount.core.avatar.mannequin import mannequin
from eightcount.core.retarget.contacts import find_contacts
from eightcount.core.routine import Routine
from eightcount.core.scoring import JUDGED
from eightcount.core.stage import set_stage
from support import dance, recorded, sample


def test_the_skin_is_closed_light_and_fully_weighted():
    body = mannequin()
    edges = Counter(frozenset((quad[i - 1], quad[i])) for quad in body.quads.tolist() for i in range(4))
    assert np.mean([count == 2 for count in edges.values()]) > 0.97
    assert len(body.vertices) < 12000
    assert_allclose(body.weights.sum(1), 1, atol=1e-6)
    assert np.count_nonzero(body.weights, 1).max() <= 4


def test_it_takes_the_dancers_limb_lengths():
    dancer = simulate.with_body(dance(), {"knee": 1.15, "ankle": 0.85, "elbow": 0.9, "wrist": 1.1})
    rig = mannequin(dancer).rig
    for joint in (*sk.MIDDLE, *sk.LOWER):
        bones = (rig.names.index(sk.JOINTS[end]) for end in (joint, sk.PARENTS[joint]))
        assert rig.distance(*bones) == pytest.approx(dancer.lengths()[joint], rel=0.01)


def test_heat_stays_on_the_wrong_limb_and_an_unseen_one_is_grey():
    body, errors = mannequin(), np.zeros(len(JUDGED))
    errors[JUDGED.index("left_elbow")], errors[JUDGED.index("right_knee")] = 60, np.nan
    colours = heat.skin_colours(heat.heat_weights(body.skin), errors)
    for place, colour in (
        ((0.58, 0, 1.4), heat.COLOURS[-1]),
        ((-0.58, 0, 1.4), heat.COLOURS[0]),
        ((0, -0.1, 1.25), heat.COLOURS[0]),
        ((-0.09, 0, 0.3), heat.UNSEEN),
    ):
        assert_allclose(colours[vec.length(body.vertices - place).argmin()], colour, atol=0.02)


# Machado, Oliveira and Fernandes (2009), at full severity: the rows give what is left of linear red, green and blue.
@pytest.mark.parametrize(
    "vision",
    [
        np.eye(3),
        [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
        [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
        [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
    ],
)
def test_the_scale_gets_lighter_all_the_way_for_every_kind_of_eye(vision):
    assert (np.diff(heat.linear(heat.COLOURS) @ np.transpose(vision) @ (0.2126, 0.7152, 0.0722)) > 0).all()


@pytest.mark.parametrize("aspect", [0.6, 1.2])
@pytest.mark.parametrize("name", ["cmu/05_20.bvh", "cmu/49_08.bvh", "cmu/49_04.bvh"])
def test_a_travelling_dancer_never_leaves_the_frame(name, aspect):
    points = recorded(name).resampled(30).positions
    shot = framing.follow(points, aspect, 30)
    for frame, body in enumerate(points):
        clip = np.c_[body, np.ones(len(body))] @ shot.matrix(frame, aspect).T
        assert np.nanmax(np.abs(clip[:, :3] / clip[:, 3:])) < 1


def test_both_dancers_are_seen_from_the_same_side():
    take = simulate.in_room(sample().motion, 130, shift=(4, 4))
    stage = set_stage(assess(sample(), Routine("Learner", take)))
    assert_allclose(stage.learner.pose.heads, stage.teacher.pose.heads, atol=0.03)


def test_the_sample_is_four_eights_with_a_turn_and_a_foot_always_planted():
    routine = sample()
    motion = routine.motion
    assert [routine.count_at(move.end - 0.01) for move in routine.moves] == [8] * 4
    assert np.ptp(np.unwrap(np.arctan2(*sk.across(motion.positions, sk.HIPS).T[1::-1]))) > 1.9 * np.pi
    contacts = find_contacts(motion, motion.size())
    assert (contacts.toes | contacts.heels).any(1).mean() > 0.97
