"""The shipped encoder: one demonstration, in a recording and live."""

import os
import runpy
import time
from dataclasses import replace

import numpy as np
import pytest
import zmq

from bridges import Bridge
from eightcount.core import simulate, wire
from eightcount.core import skeleton as sk
from eightcount.core.errors import EightcountError
from eightcount.core.formats import routine_file, write_motion, write_routine
from eightcount.core.routine import Move, Routine
from eightcount.models import encoder, pretraining, recognise_moves, repertoire, windows
from eightcount.models.clips import Clip
from eightcount.models.following import Follower
from eightcount.models.model import Model
from eightcount.models.recogniser import Run
from eightcount.models.repertoire import Repertoire
from eightcount.models.storage import read_arrays
from support import ROOT, dance, recording, sample


def share_right(found, moves):
    overlaps = (min(span.end, moves[span.move].end) - max(span.start, moves[span.move].start) for span in found)
    return sum(max(overlap, 0) for overlap in overlaps) / sum(move.end - move.start for move in moves)


def live(follower, motion):
    said = []
    for frame in range(len(motion)):
        follower.see(motion[frame : frame + 1])
        said += [follower.read()] if frame % 3 == 0 else []
    return said


def test_the_shipped_weights_reach_their_figures_on_trials_that_they_never_saw():
    moves = runpy.run_path(ROOT / "benchmarks" / "recognition_moves.py")
    cuts, random = moves["REPORTED"], np.random.default_rng(0)
    trials = moves["recordings"](recording(""), cuts)
    assert not trials.keys() & set(read_arrays(encoder.SHIPPED, "encoder")[1]["trials"])
    assert sum(path.stat().st_size for path in encoder.SHIPPED.parent.iterdir()) < 10e6
    danced = {name: [moves["excerpt"](trials, cut) for cut in own] for name, own in cuts.moves.items()}
    model = Model.trained([Clip.of(own[0], name) for name, own in danced.items()], "one-shot")

    def right(takes):
        return np.mean([model.recognise([Clip.of(motion)])[0].label == name for name, motion in takes])

    assert len(danced) == 18
    assert right((name, motion) for name, own in danced.items() for motion in own[1:]) >= 0.94
    assert right((name, moves["simulated"](own[0], random)) for name, own in danced.items() for _ in range(3)) >= 0.95
    assert right((None, moves["excerpt"](trials, cut)) for cut in cuts.unknown) >= 0.9
    assert right((None, moves["excerpt"](trials, cut)) for cut in cuts.standing) == 1


@pytest.mark.parametrize("mirrored", [False, True])
def test_a_recording_is_divided_into_the_routines_moves_on_its_own_clock(mirrored):
    routine = sample()
    motion = simulate.through_depth_camera(simulate.in_room(routine.motion, 70), np.random.default_rng(0))
    motion = replace(motion.mirrored() if mirrored else motion, times=motion.times + 100)
    found = recognise_moves(routine, motion)
    assert [(span.move, span.label) for span in found] == [(i, move.name) for i, move in enumerate(routine.moves)]
    assert share_right([replace(s, start=s.start - 100, end=s.end - 100) for s in found], routine.moves) > 0.85
    assert all(0.8 < span.confidence <= 1 and 0.8 < span.resemblance <= 1 for span in found)


def test_a_long_routine_gives_the_moves_that_comparing_every_window_with_every_other_does(monkeypatch):
    whole, compared = sample().motion, []
    motion = simulate.retimed(whole, lambda t: np.where(t < 3, 14.5 + t, t - 1), 7)
    motion = simulate.through_depth_camera(motion, np.random.default_rng(0))
    plain, closeness = recognise_moves(sample(), motion), Repertoire.closeness
    monkeypatch.setattr(windows, "MANY", 100)
    monkeypatch.setattr(repertoire, "_CHUNK", 10)
    monkeypatch.setattr(repertoire, "_OVERLAP", 8)
    monkeypatch.setattr(Repertoire, "closeness", lambda *own: compared.append(own[0].embedded) or closeness(*own))
    found = recognise_moves(sample(), motion)
    assert max(embedded.shape[2] for embedded in compared) <= 100
    assert [span.move for span in found] == [span.move for span in plain] == [3, 0, 1]
    assert np.allclose(*([(s.start, s.end, 10 * s.resemblance) for s in own] for own in (found, plain)), atol=0.21)


def test_a_learner_whose_legs_are_out_of_view_is_known_by_the_rest():
    motion = dance(0, 18.4)
    positions = motion.positions.copy()
    positions[:, np.r_[sk.KNEES, sk.ANKLES, sk.TOES, sk.HEELS]] = np.nan
    assert share_right(recognise_moves(sample(), motion.of(motion.times, positions)), sample().moves) > 0.75


def test_nothing_is_danced_while_nobody_is_seen_or_in_a_single_frame():
    motion = dance(0, 18.4)
    found = recognise_moves(sample(), motion[(motion.times < 6) | (motion.times > 12)])
    assert found and not any(span.start < 11.5 and span.end > 6.5 for span in found)
    assert recognise_moves(sample(), motion.of(motion.times, motion.positions * np.nan)) == []
    assert recognise_moves(Routine("", motion[:1]), motion[:1]) == []


def test_moves_outside_the_routine_do_no_harm_and_a_heap_of_them_is_refused():
    routine = Routine("", dance(14.5, 17), (Move("early", -9, 2), Move("late", 50, 60), Move("backward", 2, 1)))
    assert Model.demonstrated(routine).recognise([Clip.of(dance(14.5, 16.5))])[0].label == "early"
    with pytest.raises(EightcountError, match="overlap"):
        Model.demonstrated(replace(routine, moves=routine.moves * 1000))


def test_hundreds_of_faint_likenesses_cause_no_more_doubt_than_a_few():
    few, hundreds = (repertoire.odds_of(np.r_[0.9, np.linspace(0.7, 0.69, n)][None])[0] for n in (3, 400))
    assert hundreds[0] / hundreds.sum() == pytest.approx(few[0] / few.sum(), abs=0.01) and few[0] / few.sum() > 0.9


def test_worse_dancing_resembles_the_teacher_less():
    def resemblance(degrees):
        motion = dance(5, 9)
        for joint in ("left_shoulder", "right_elbow"):
            motion = simulate.with_fault(motion, simulate.Fault(joint, degrees))
        return np.mean([reading.resemblance for reading in live(Follower(sample()), motion)[10:]])

    assert resemblance(0) > resemblance(25) > resemblance(60)


@pytest.mark.parametrize("speed", [0.5, 1.0, 1.25])
def test_live_it_finds_the_place_that_a_learner_starts_from(speed):
    motion = simulate.retimed(sample().motion, lambda t: 14.5 + speed * t, 2.5)
    said = live(Follower(sample()), simulate.through_depth_camera(motion, np.random.default_rng(0)))
    assert {reading.move for reading in said[12:]} == {3}
    assert said[-1].position == pytest.approx(14.5 + 2.5 * speed, abs=0.4)


def test_live_standing_about_is_no_move_though_the_teacher_starts_so():
    motion = simulate.retimed(sample().motion, lambda t: 0 * t, 4)
    said = live(Follower(sample()), simulate.through_depth_camera(motion, np.random.default_rng(0)))
    assert {(reading.label, reading.move) for reading in said} == {(None, None)}


def test_standing_with_a_foot_a_little_raised_must_be_very_like_a_move():
    standing = simulate.retimed(sample().motion, lambda t: 0 * t, 1)
    points = Clip.of(simulate.with_fault(standing, simulate.Fault("left_knee", 70))).points
    assert windows.needed_along(windows.prepared(points)).tolist() == [0.87] * 11


def test_a_step_to_the_left_is_told_from_its_mirror_image_on_the_side_that_the_learner_follows():
    left = dance(14.5, 17.5)
    both = left.of(np.r_[left.times, left.times + 3.1], np.r_[left.positions, left.mirrored().positions])
    routine = Routine("", both, (Move("left", 0, 3), Move("right", 3.1, 6.1)))
    assert [live(Follower(routine, mirrored), left)[-5].label for mirrored in (False, True)] == ["left", "right"]


def test_pretraining_lowers_its_loss_and_writes_an_encoder(tmp_path):
    losses, clips = [], [Clip.of(dance(0, 12), "dance"), Clip.of(dance(12, 18), "exercise")]
    run = Run(steps=20, device="cpu", report=lambda *now: losses.append(now[2]), options={"pairs": 16})
    pretraining.pretrain(clips, tmp_path / "encoder", run)
    assert losses[-1] < 0.7 * losses[0]
    assert encoder.shipped(tmp_path / "encoder").keys() == encoder.shipped().keys()


def test_the_bridge_names_the_move_in_free_practice_and_no_move_once_the_learner_has_gone():
    with Bridge("--source", "zmq", "--wait") as bridge:
        sender, motion = bridge.socket(zmq.PUSH, 2), dance(14.5, 18)
        bridge.ask("load", routine_file.packed(sample()))
        assert bridge.until("model")["model"][0]["label"] is None
        start = time.perf_counter()
        for frame in range(60):
            time.sleep(max(start + frame / 30 - time.perf_counter(), 0))
            sender.send_multipart([wire.FRAME, wire.encode_frame(wire.Frame(motion[frame : frame + 1]))])
        heard = bridge.until("model", lambda said: said["move"] == 3 and said["position"] > 15.5)
        said = heard["model"][-1]
        assert heard["status"][-1]["state"] == "waiting"
        assert (
            said["label"] == sample().moves[3].name and 0.5 < said["confidence"] <= 1 and 0.7 < said["resemblance"] <= 1
        )
        assert bridge.until("model", lambda said: said["label"] is None)["model"][-1]["move"] is None

        sender.send_multipart([wire.MODEL, b'{"label": "theirs"}'])
        bridge.until("model", lambda said: said["label"] == "theirs")
        assert not any("model" in bridge.until("status") for _ in range(5))


def test_the_bridge_is_silent_without_the_model(tmp_path):
    write_routine(sample().excerpt(5, 7), tmp_path / "a.routine")
    write_motion(dance(5, 7), tmp_path / "a.csv")
    (tmp_path / "safetensors.py").write_text("raise ModuleNotFoundError('safetensors')")
    line = "--source", f"replay:{tmp_path / 'a.csv'}", "--routine", tmp_path / "a.routine"
    with Bridge(*line, "--no-model") as off, Bridge(*line, env=os.environ | {"PYTHONPATH": str(tmp_path)}) as lacking:
        for bridge in (off, lacking):
            heard, (code, _, errors) = bridge.until("end"), bridge.finish()
            assert heard["frame"] and "model" not in heard
            assert code == 0 and len(errors.splitlines()) == 1
