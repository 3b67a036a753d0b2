from dataclasses import replace
from itertools import product

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from eightcount.core import simulate
from eightcount.core.errors import EightcountError
from eightcount.models import descriptors, encoder, ghost, graph, poses, segmenting, training
from eightcount.models.architectures import ARCHITECTURES, canonical
from eightcount.models.clips import Clip, stacked
from eightcount.models.evaluation import Evaluation
from eightcount.models.hmm import Hmm
from eightcount.models.model import Model, Verdict
from eightcount.models.network import cost_of
from eightcount.models.recogniser import Run
from eightcount.models.segmenting import segments
from eightcount.models.spans import spans
from support import dance

SMALL = {"width": 8, "depths": (1, 1)}


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_each_learns_a_small_problem_and_is_the_same_once_saved(name, clips, trained, tmp_path):
    model, tested = trained(name), clips[1]
    assert [verdict.label for verdict in model.recognise(tested)] == [clip.label for clip in tested]
    model.save(tmp_path / "model")
    assert np.allclose(Model.load(tmp_path / "model").judge(tested)[0], model.judge(tested)[0], atol=1e-5)
    assert model.recogniser.cost(tested[0]).parameters > 100


@pytest.mark.parametrize("name", ["kernel", "ann-hmm-gnn", "one-shot"])
def test_a_cartwheel_and_standing_still_are_no_known_move(name, trained):
    model, points = trained(name), Clip.of(dance(15, 17)).points
    cos, sin = (wave(np.linspace(0, 2 * np.pi, len(points)))[:, None] for wave in (np.cos, np.sin))
    x, y, z = np.moveaxis(points - points[:, :1], -1, 0)
    wheel = np.stack([cos * x + sin * z, y, cos * z - sin * x], -1).astype(np.float32)
    still = np.repeat(poses.points_of(poses.STANDING)[None], 60, 0)
    assert [verdict.label for verdict in model.recognise([Clip(wheel), Clip(still)])] == [None, None]


def test_a_move_is_known_on_either_side_unless_the_sides_are_two_moves(clips):
    def other_side(some, label=None):
        return [Clip(poses.mirrored(clip.points), label or clip.label) for clip in some if clip.label == "arabesque"]

    taught, tested = clips
    assert {v.label for v in Model.trained(taught).recognise(other_side(tested))} == {"arabesque"}
    model = Model.trained(taught + other_side(taught, "on the left"))
    both = tested + other_side(tested, "on the left")
    assert [verdict.label for verdict in model.recognise(both)] == [clip.label for clip in both]


@given(st.floats(-180, 180), st.floats(0.6, 1.3), st.floats(-5, 5))
def test_size_place_and_facing_do_not_matter(degrees, scale, shift):
    motion = dance(6, 8)
    moved = simulate.in_room(motion, degrees, shift=(shift, 1)).moved(scale=scale)
    assert np.allclose(stacked([Clip.of(moved)]), stacked([Clip.of(motion)]), atol=1e-3)


@given(st.integers(0, 1000), st.integers(1, 9))
def test_warping_every_pair_at_once_gives_what_the_plain_recurrence_does(seed, frames):
    a, b = np.random.default_rng(seed).normal(size=(2, 3, frames, 4)).astype(np.float32)
    totals = np.full((frames + 1, frames + 1), np.inf)
    totals[0, 0] = 0
    for i, j in product(range(frames), repeat=2):
        if abs(i - j) <= frames // 3:
            cost = np.linalg.norm(a[1, i] - b[2, j])
            totals[i + 1, j + 1] = cost + min(totals[i, j + 1], totals[i + 1, j], totals[i, j] + cost)
    assert descriptors.distances(a, b)[1, 2] == pytest.approx(totals[-1, -1] / (2 * frames), rel=1e-3)


def test_distances_among_many_clips_do_not_depend_on_how_they_are_tiled():
    many = np.random.default_rng(0).normal(size=(150, 6, 4)).astype(np.float32)
    one_by_one = np.concatenate([descriptors.distances(clip[None], many) for clip in many[::7]])
    assert np.allclose(descriptors.distances(many, many)[::7], one_by_one, atol=5e-3)


def test_a_long_clip_is_stretched_as_a_short_one_is():
    short, long = (np.sin(np.linspace(0, 9, frames))[:, None] for frames in (4000, 54000))
    assert np.allclose(poses.stretched(long, 64), poses.stretched(short, 64), atol=0.01)


def test_fusion_finds_its_channels_by_name_and_refuses_a_take_without_them(clips):
    def worn(clip, order=(0, 1)):
        readings = np.c_[clip.sensor, clip.sensor**2][:, order]
        return replace(clip, sensor=readings, channels=tuple("ab"[i] for i in order))

    model = Model.trained(list(map(worn, clips[0])), "fusion")
    assert np.allclose(*model.judge([worn(clips[1][0]), worn(clips[1][0], (1, 0))])[0], atol=1e-5)
    with pytest.raises(EightcountError, match="channels: 1 and 2"):
        model.recogniser.check(clips[1][0])


def test_baum_welch_finds_uneven_states_and_never_lowers_the_likelihood():
    random = np.random.default_rng(0)
    sequences = np.repeat([0.0, 4, 8], [12, 5, 3])[:, None] + random.normal(0, 0.5, (40, 20, 1))
    models = [Hmm.fitted(sequences, 3, 0.01, rounds) for rounds in range(8)]
    assert (np.diff([model.likelihood(sequences).mean() for model in models]) > -1e-6).all()
    assert np.allclose(models[-1].means[:, 0], (0, 4, 8), atol=0.15)
    assert np.allclose(np.diag(models[-1].moves), (11 / 12, 4 / 5, 1), atol=0.02)
    assert (models[-1].likelihood(sequences[:, ::-1]) < models[-1].likelihood(sequences)).all()


@pytest.mark.parametrize("parents", [poses.PARENTS, graph.NTU_PARENTS])
def test_the_three_subsets_share_out_the_normalised_graph(parents):
    own, inward, outward = subsets = graph.partitions(parents)
    assert np.allclose(subsets.sum(0), graph.normalised(graph.hops(parents) <= 1))
    assert np.linalg.eigvalsh(subsets.sum(0)).max() == pytest.approx(1, abs=1e-3)
    assert np.array_equal((own * (parents == np.arange(len(parents))) + inward).argmax(1), parents)
    assert np.allclose(inward, outward.T)


def test_the_ghost_gcn_is_within_the_papers_size_and_the_default_within_half():
    def size(options):
        cost = cost_of(ghost.Backbone(60, 3, graph.NTU_PARENTS, options).eval(), torch.zeros(1, 60, 25, 3))
        # The paper counts two bodies of 300 frames, and a multiplication with its addition as one.
        return np.array([cost.parameters / 1e6, 10 * cost.flops / 2e9])

    assert np.allclose(size(ghost.FULL_ST_GCN), (3.1, 16.2), rtol=0.05)
    assert (size(ghost.PAPER) <= (1.9, 6.2)).all()
    assert (size(ghost.GhostGcn.OPTIONS) <= (0.95, 3.1)).all()


def test_the_encoder_gives_the_same_in_numpy_and_pytorch(clips):
    weights, inputs = encoder.shipped(), poses.channels(stacked(clips[1], 16))
    tensors = {name: torch.tensor(value) for name, value in weights.items()}
    assert np.allclose(
        encoder.embed(torch, tensors, torch.tensor(inputs)), encoder.embed(np, weights, inputs), atol=1e-3
    )


def test_a_stopped_training_resumes_to_the_very_same_model(clips, tmp_path, monkeypatch):
    def stop(step, steps, loss):
        if step == 10:
            raise KeyboardInterrupt

    def first_step(taught, run):
        steps = []
        model = Model.trained(taught, "ghost", replace(run, report=lambda step, *_: steps.append(step)))
        return steps[0], model.recogniser.state

    run = Run(steps=14, device="cpu", options=SMALL)
    whole = first_step(clips[0], run)[1]
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(training, "SAVE_EVERY", 0)
        Model.trained(clips[0], "ghost", replace(run, checkpoint=tmp_path / "partial", report=stop))
    step, resumed = first_step(clips[0], replace(run, checkpoint=tmp_path / "partial"))
    assert step == 11
    assert all(np.array_equal(whole[name], resumed[name]) for name in whole)
    assert first_step(clips[0][1:], replace(run, checkpoint=tmp_path / "partial"))[0] == 1


def test_a_sliding_window_finds_each_move_and_leaves_out_the_standing(clips, monkeypatch):
    taught, tested = clips
    pieces = [poses.faced(clip.points) for clip in tested[::2]]
    pieces.insert(2, np.repeat(poses.faced(poses.points_of(poses.STANDING)[None]), 150, 0))
    ends = np.cumsum([len(piece) for piece in pieces]) / 30
    found = segments(Model.trained(taught), Clip(np.concatenate(pieces)))
    assert [segment.label for segment in found] == [clip.label for clip in tested[::2]]
    assert np.allclose([segment.end for segment in found], ends[[0, 1, 3, 4]], atol=0.8)
    # A few very long takes in the lesson do not make every window long.
    model, judged = replace(Model.trained(taught), seconds=(2, 2, 14400)), []
    monkeypatch.setattr(segmenting, "_window", lambda clip, middle, seconds: judged.append(seconds) or tested[0])
    segments(model, Clip(np.concatenate(pieces)))
    assert sum(judged) < 50 * ends[-1]


@given(st.lists(st.integers(-1, 2), min_size=1, max_size=60))
def test_spans_are_in_order_and_borne_out_by_their_labels(labels):
    labels, times = np.array(labels), np.arange(len(labels)) / 10
    found = list(spans(times, labels, 0.15, times[-1]))
    assert (np.diff([edge for span in found for edge in span[:2]]) >= 0).all()
    assert all(label >= 0 and (labels[own] == label).all() for _, _, label, own in found)


def test_the_measures_are_those_worked_by_hand(clips):
    model, clip = Model.trained([c for c in clips[0] if c.label in ("plié", "reach")]), clips[1][0]
    danced, given = ["plié"] * 3 + ["reach"] * 2 + ["other"] * 2, ["plié", "plié", None, "plié", "reach", None, "reach"]
    result = Evaluation.of(
        model, [replace(clip, label=x) for x in danced], [Verdict(x, 1, "") for x in given]
    ).to_json()
    assert result["confusion"] == [[2, 0, 1], [1, 1, 0], [0, 1, 1]]
    measures = [result[key] for key in ("accuracy", "precision", "recall", "f1", "rejection_rate", "unknown_rejected")]
    assert measures == pytest.approx([4 / 7, 7 / 12, 7 / 12, 7 / 12, 1 / 5, 1 / 2], abs=1e-4)


def test_an_architecture_may_be_spelt_as_in_its_paper():
    assert list(map(canonical, ("GCN-Siamese", "ghost", "ANN_HMM_GNN", "STGCN", "lstm"))) == [
        *("gcn-siamese", "ghost-gcn", "ann-hmm-gnn", "st-gcn", "lstm")
    ]
    with pytest.raises(EightcountError, match="not one of"):
        canonical("gcn")
