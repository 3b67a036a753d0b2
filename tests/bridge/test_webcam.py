"""The webcam source. No camera is connected: it is simulated by a film of a simulated learner, played in real time."""

import base64
import errno
import io
from argparse import Namespace
from types import SimpleNamespace

import av
import numpy as np
import pytest
from PIL import Image

from bridges import Bridge
from eightcount.bridge.placement import HALF_A_BODY, NOBODY
from eightcount.bridge.sources import open_source
from eightcount.core import formats
from eightcount.core import skeleton as sk
from eightcount.core.errors import EightcountError
from eightcount.core.scoring import Settings, score
from eightcount.core.take import matched
from eightcount.vision import devices
from eightcount.vision.video import Video
from filming import room, write_video
from scenes import lesson, passage, pictures, shot


def test_it_follows_scores_and_records_a_learner_with_the_doubt_of_one_camera(tmp_path):
    formats.write_routine(lesson(), routine := tmp_path / "a.routine")
    film = write_video(tmp_path / "a.mp4", pictures() + pictures()[-1:] * 15)
    with Bridge("--source", f"webcam:{film}", "--routine", routine, "--record", tmp_path / "a.take") as bridge:
        heard = bridge.until("end")
        code, status, errors = bridge.finish()
    assert code == 0, errors
    assert np.median([frame["score"] for frame in heard["frame"] if frame["score"] is not None]) > 75
    take = formats.read_routine(tmp_path / "a.take")
    assert take.measured.doubt.any()
    assert np.nanmin(take.motion.positions[:, sk.TOES, 2], 1).mean() == pytest.approx(0.03, abs=0.06)
    assert score(*matched(formats.read_routine(routine), take, Settings())).total == pytest.approx(
        status["total"], abs=0.1
    )
    assert status["total"] > 75
    assert sorted(path.suffix for path in tmp_path.iterdir()) == [".mp4", ".routine", ".take"]


def test_it_shows_a_mirror_and_guides_the_learner_until_the_dance_starts(tmp_path):
    empty, whole = room(shot())[..., :3], np.roll(pictures()[0], 100, 1)
    half = np.r_[empty[:170], pictures()[0][:190]]
    formats.write_routine(lesson(), routine := tmp_path / "a.routine")
    film = write_video(tmp_path / "a.mp4", [empty] * 15 + [half] * 40 + [whole] * 200)
    with Bridge("--source", f"webcam:{film}", "--routine", routine, "--wait") as bridge:
        for words in (NOBODY, HALF_A_BODY):
            bridge.until("status", lambda status, words=words: status["guidance"] == words)
        bridge.until("status", lambda status: status["guidance"] not in (NOBODY, HALF_A_BODY))
        bridge.until("picture")
        sent = bridge.until("picture")["picture"][-1]
        bridge.ask("start")
        bridge.until("status", lambda status: status["state"] == "playing")
        assert "picture" not in bridge.until(
            "status", lambda status: status["position"] > -1.5 or status["state"] != "playing"
        )
    picture = np.asarray(Image.open(io.BytesIO(base64.b64decode(sent["jpeg"])))).astype(int)
    assert picture.shape == (sent["height"], sent["width"], 3) == (270, 480, 3)
    skeleton = np.argwhere(picture[..., 1:].min(-1) - picture[..., 0] > 80)
    pelvis = shot().pixels(passage().positions[0, sk.PELVIS])[0] + 100
    assert np.median(skeleton[:, 1]) == pytest.approx(480 - 0.75 * pelvis, abs=20)


def test_no_picture_is_published_beyond_this_machine(tmp_path):
    film, server = write_video(tmp_path / "a.mp4", pictures()[:2]), SimpleNamespace(publish=print)
    source = open_source(Namespace(source=f"webcam:{film}", listen="another interface", wait=True), None, server, 0)
    source.close()
    assert source._show is None


def test_a_missing_camera_ends_the_command_and_is_waited_for_by_the_addons_bridge(tmp_path):
    with Bridge("--source", f"webcam:{tmp_path / 'video9'}") as bridge:
        code, _, errors = bridge.finish()
    assert (code, errors.count("\n"), "There is no camera" in errors) == (1, 1, True)
    with Bridge("--source", f"webcam:{tmp_path / 'video9'}", "--wait") as bridge:
        assert "There is no camera" in bridge.until("status", lambda status: status["fault"])["status"][-1]["fault"]


@pytest.mark.parametrize(
    ("number", "words"),
    [(errno.EBUSY, devices.IN_USE), (errno.EACCES, devices.FORBIDDEN), (errno.ENODEV, devices.NO_CAMERA)],
)
def test_a_camera_that_will_not_open_gets_a_plain_message(number, words, monkeypatch):
    def refuse(*_, **__):
        raise OSError(number, "a simulated driver")

    monkeypatch.setattr(av, "open", refuse)
    monkeypatch.setattr(devices, "_addresses", lambda wanted: ["simulated"])
    with pytest.raises(EightcountError, match=words), devices.webcam(""):
        pass


def test_a_camera_that_is_not_ready_is_waited_for_and_a_spoilt_picture_is_passed_over(tmp_path):
    with av.open(str(write_video(tmp_path / "a.avi", pictures()[:6], codec="mjpeg", pixels="yuvj420p"))) as real:
        packets = list(real.demux(real.streams.video[0]))
        packets[2].update(bytes(packets[2].size))

        def demux(_):
            if packets:
                yield packets.pop(0)
                raise BlockingIOError

        camera = Video(SimpleNamespace(streams=real.streams, start_time=0, duration=None, demux=demux), False, True)
        assert [round(30 * time) for time, _ in camera.frames()] == [0, 1, 3, 4, 5]
