"""Blender and a real bridge process, over real sockets. The learner is simulated."""

import io
import os
import signal
import socket
import subprocess
import sys
import time
import wave
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np
import pytest
import zmq
from numpy.testing import assert_allclose

from bridges import Bridge, clapping, frame_at
from eightcount.addon import files, live, studio
from eightcount.addon.avatar import COLOUR, skin_of
from eightcount.addon.live.process import free_ports
from eightcount.addon.studio.scene import ORIGIN, avatar
from eightcount.core import heat, vec, wire
from eightcount.core import skeleton as sk
from eightcount.core.errors import EightcountError
from eightcount.core.formats import read_motion, read_routine, write_routine
from eightcount.core.media import sound
from eightcount.core.routine import Move, Routine
from eightcount.core.simulate import Fault, in_room, retimed, with_fault
from support import dance, limb_errors, recording, sample
from trackers import Phone, build_kinect_double

# So quick a tempo keeps the count-in short.
TEACHER, LONG = Routine("Dance", dance(1, 4), tempo=600), Routine("Long", dance(0, 18), (Move("Bit", 2, 2.5),), 600)
LEARNER = Routine("Learner", in_room(with_fault(TEACHER.motion, Fault("left_elbow", 60)), 70))


def tick_until(done, meanwhile=lambda: None):
    """Returns the seconds that it took."""
    start = time.monotonic()
    while not done():
        assert time.monotonic() < start + 60 and not live.session.ending, (live.session.fault, live.session.status)
        meanwhile()
        studio.tick()
        live.tick()
        time.sleep(0.02)
    return time.monotonic() - start


def start(routine=LONG):
    live.start(bpy.context, routine, routine)
    tick_until(lambda: live.session.frame)
    return live.session


def shown():
    bpy.context.view_layer.update()
    bones = avatar("learner").pose.bones
    return np.array([[bones[name].head for name in sk.SEGMENTS]])


def phone_following(machine, routine, delay=0.0):
    phone = Phone(machine.vmc_port)

    def send():
        position = live.session.link.position()
        calibrating = live.session.status.state == "calibrating"
        phone.send(clapping(position, delay, 0) if calibrating else frame_at(routine.motion, position - delay))

    return send


def test_a_recording_poses_and_colours_the_avatar_and_ends_with_advice(scene, machine, tmp_path):
    late = replace(LEARNER, motion=retimed(LEARNER.motion, lambda t: t - 1.5, 4.5))
    for role, routine in (("routine", TEACHER), ("learner", late)):
        write_routine(routine, tmp_path / f"{role}.routine")
        setattr(scene.eightcount, role, str(tmp_path / f"{role}.routine"))
    machine.source, machine.learner = "replay", "Zoë"
    assert bpy.ops.eightcount.practise() == {"FINISHED"}
    session = live.session
    tick_until(lambda: session.status.final and session.status.state == "waiting")
    assert 60 < session.status.total < 90
    assert "straighten your left elbow" in session.status.advice[0]
    assert np.isfinite(session.scores).mean() > 0.5
    assert bpy.context.scene.frame_current == ORIGIN + 90
    assert (len(scene.objects), scene.frame_end) == (0, 250)
    # It is turned to face as the teacher does.
    assert limb_errors(shown(), in_room(LEARNER.motion, -70).positions[-1:]).max() < 3

    mesh = skin_of(avatar("learner")).data
    places = np.array([vertex.co for vertex in mesh.vertices])
    for x, colour in ((0.58, heat.COLOURS[-1]), (-0.58, heat.COLOURS[0])):
        painted = mesh.attributes[COLOUR].data[int(vec.length(places - (x, 0, 1.4)).argmin())].color[:3]
        assert_allclose(painted, heat.linear(colour), atol=0.05)
    assert [path.parent.name for path in (tmp_path / "takes").rglob("*.take")] == ["Takes of Zoë"]
    bpy.ops.eightcount.stop()
    assert (bpy.context.scene, session.bridge.child.poll()) == (scene, 0)


@pytest.mark.parametrize(("view", "mirrored"), [("FRONT", True), ("MIRROR", False)])
def test_the_ghost_lies_over_a_learner_on_either_side(scene, view, mirrored):
    scene.eightcount.layout, scene.eightcount.view, scene.eightcount.mirrored = "GHOST", view, mirrored
    routine = Routine("Reach", dance(11.5, 12.8), tempo=600)
    live.start(
        bpy.context,
        routine,
        Routine("", in_room(routine.motion.mirrored() if mirrored else routine.motion, 40, shift=(2, 1))),
    )
    tick_until(lambda: live.session.status.final and live.session.status.state == "waiting")
    bpy.context.view_layer.update()
    teacher, learner = (
        np.array([avatar(role).matrix_world @ avatar(role).pose.bones[name].head for name in sk.SEGMENTS])
        for role in ("teacher", "learner")
    )
    assert vec.length(teacher - (learner[sk.OPPOSITE[: len(learner)]] if mirrored else learner)).max() < 0.12


def test_a_new_tracker_is_calibrated_then_counted_in_with_no_key_pressed(machine, tmp_path):
    live.start(bpy.context, TEACHER)
    tick_until(lambda: "No tracker is sending VMC" in live.session.fault)
    tick_until(lambda: live.session.status.final, phone_following(machine, TEACHER, 0.25))
    assert (machine.calibrated_for, machine.delay) == ("vmc", pytest.approx(0.25, abs=0.06))
    assert live.session.status.total > 95
    assert [str(path) for path in (tmp_path / "takes").iterdir()] == [live.session.status.take]


def test_a_killed_bridge_is_replaced_and_joins_in_where_the_teacher_is(machine, tmp_path):
    machine.delay, send = 0, phone_following(machine, LONG)
    live.start(bpy.context, LONG)
    session = live.session
    tick_until(lambda: session.frame and session.frame.position > 1, send)
    killed, reached = session.status.bridge, session.frame.position
    session.bridge.child.kill()
    seconds = tick_until(lambda: session.status.bridge != killed and session.status.take, send)
    assert session.link.position() == pytest.approx(reached + seconds, abs=0.5)
    live.stop()
    first, _ = sorted((tmp_path / "takes").iterdir(), key=os.path.getmtime)
    assert read_motion(first).duration > reached + LONG.count_in - 0.1


@pytest.mark.skipif(sys.platform != "linux", reason="the orphan is watched through /proc")
def test_a_killed_blender_leaves_no_process():
    script = """
import time, bpy
from eightcount import addon
addon.register()
bpy.ops.eightcount.try_sample()
while not addon.live.session.frame:
    addon.live.tick()
print("CHILD", addon.live.session.bridge.child.pid, flush=True)
time.sleep(60)
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, text=True) as blender:
        child = os.pidfd_open(int(next(line for line in blender.stdout if "CHILD" in line).split()[-1]))
        blender.send_signal(signal.SIGKILL)
    assert zmq.select([child], [], [], 20)[0]


def test_it_finds_a_running_bridge_again_and_uses_its_key(machine, tmp_path):
    write_routine(LONG, path := tmp_path / "long.routine")
    machine.source, machine.port, machine.key = "bridge", free_ports(), str(tmp_path / "key")
    for attempt in range(2):
        with Bridge("--source", f"replay:{path}", "--wait", "--key", machine.key, port=machine.port) as bridge:
            while "Streaming" not in bridge.child.stderr.readline():
                assert bridge.child.poll() is None
            if not attempt:
                live.start(bpy.context, LONG)
            last = live.session.frame
            tick_until(lambda last=last: live.session.frame is not last and live.session.frame.instant.score > 90)
        tick_until(lambda: "reconnecting" in live.session.fault)


@pytest.mark.parametrize("program", ["", str(Path(sys.executable).with_name("eightcount"))])
def test_a_kinect_is_streamed_by_blenders_python_or_an_installed_command(machine, tmp_path, monkeypatch, program):
    sdk = build_kinect_double(tmp_path, 600)
    for name, value in (("FRAMES", tmp_path / "frames"), ("LOG", tmp_path / "log"), ("SCRIPT", "")):
        monkeypatch.setenv(f"DOUBLE_{name}", str(value))
    machine.source, machine.program = "kinect", program
    machine.k4a, machine.k4abt = str(sdk / "libk4a.so"), str(sdk / "libk4abt.so")
    live.start(bpy.context, TEACHER)
    tick_until(lambda: live.session.status.frames > 10)
    assert (live.session.status.source, live.session.fault) == ("Azure Kinect", "")
    assert limb_errors(shown(), live.session.frame.body.positions).max() < 1


def test_in_free_practice_the_teacher_joins_the_move_that_is_recognised(machine):
    """Skeletons and the recogniser's results both come from a simulated publisher."""
    machine.source, machine.port, machine.delay, bpy.context.scene.eightcount.free = "bridge", free_ports(3), 0, True
    machine.calibrated_for = "bridge"
    routine = replace(LONG, moves=(Move("One", 0, 9), Move("Two", 9, 18)))
    with (
        Bridge("--source", "zmq", "--wait", "--no-model", port=machine.port),
        zmq.Context() as context,
        context.socket(zmq.PUSH) as push,
    ):
        push.linger = 0
        push.connect(wire.address(machine.port + 2))
        live.start(bpy.context, routine)

        def send(**result):
            push.send_multipart(
                [
                    wire.FRAME,
                    wire.encode_frame(wire.Frame(replace(LONG.motion[:1], times=np.array([time.monotonic()])))),
                ]
            )
            push.send_multipart([wire.MODEL, wire.encode(result)])

        tick_until(lambda: live.session.status.frames > 90, lambda: send(label=None))
        assert (live.session.status.state, live.session.link.sighted) == ("waiting", "No move recognised")
        seen = {"label": "Two", "move": 1, "position": 10, "confidence": 0.9, "resemblance": 0.8}
        tick_until(lambda: live.session.status.state == "playing", lambda: send(**seen))
        assert (live.session.status.start, live.session.link.sighted) == (10, "Looks like Two · 90% sure · 80% alike")


def test_the_shipped_recogniser_starts_the_teacher_for_a_simulated_phone(machine):
    machine.delay, bpy.context.scene.eightcount.free, phone = 0, True, Phone(machine.vmc_port)
    live.start(bpy.context, sample())
    tick_until(lambda: live.session.link.recognises, lambda: phone.send(sample().motion[:1]))
    assert live.session.status.state == "waiting"
    began, turn = time.monotonic(), sample().moves[2]

    def dance_the_turn():
        phone.send(frame_at(sample().motion, turn.start + (time.monotonic() - began) % 4))

    tick_until(lambda: live.session.status.state == "playing", dance_the_turn)
    assert turn.start <= live.session.status.start < turn.end


def test_a_simulated_webcam_shows_its_picture_and_a_video_can_be_practised_with(machine):
    path = str(min(recording("multicam/pose2sim").rglob("*.mp4")))
    machine.source, machine.camera = "webcam", path
    live.start(bpy.context, TEACHER)
    tick_until(lambda: live.session.link.picture() is not None and live.session.frame)
    assert max(live.session.link.picture().shape) <= 900
    machine.source, bpy.context.scene.eightcount.learner = "replay", path
    bpy.ops.eightcount.practise()
    (kept,) = Path(machine.takes).glob("*.take")
    assert read_routine(kept).measured.doubt is not None


def test_another_machine_is_refused_without_a_key(machine):
    machine.source, machine.host = "bridge", "127.0.0.2"
    with pytest.raises(EightcountError, match="needs its key"):
        live.start(bpy.context, TEACHER)


def test_a_bridge_that_cannot_start_says_why(machine):
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as taken:
        taken.bind(("127.0.0.1", machine.vmc_port))
        live.start(bpy.context, TEACHER)
        tick_until(lambda: live.session.ending)
    assert "VMC cannot be received" in live.session.fault
    assert live.tick() is None


def test_a_backlog_is_skipped_and_junk_is_survived(machine):
    machine.source, machine.port = "bridge", free_ports()
    with zmq.Context() as context, context.socket(zmq.PUB) as publisher:
        publisher.bind(wire.address(machine.port))
        live.start(bpy.context, TEACHER)

        def send(frame):
            publisher.send_multipart([wire.FRAME, wire.encode_frame(wire.Frame(TEACHER.motion[frame : frame + 1]))])

        tick_until(lambda: live.session.frame, lambda: send(0))
        for topic in (wire.FRAME, wire.STATUS, wire.MODEL):
            for junk in (b"{not json", b'{"version": 9}', b'{"joints": 1, "position": "a"}', bytes(2 << 20)):
                publisher.send_multipart([topic, junk])
                time.sleep(0.02)
                assert live.tick()
        assert "Skipped a message" in live.session.link.trouble
        for frame in range(1, 61):
            send(frame)
        time.sleep(0.5)
        live.tick()
        assert live.session.frame.body.times[0] == pytest.approx(2)
        assert limb_errors(shown(), TEACHER.motion.positions[60:61]).max() < 1


def test_the_playback_follows_the_playhead_and_the_panel():
    session, scene = start(), bpy.context.scene
    bpy.ops.eightcount.dance()
    tick_until(lambda: session.status.state == "paused")
    scene.frame_current = ORIGIN + 300
    tick_until(lambda: session.status.position == 10)
    scene.eightcount.passage, scene.eightcount.speed, scene.eightcount.repeat = "1", 1.5, True
    tick_until(lambda: session.status.position == 2)
    bpy.ops.eightcount.dance()
    tick_until(lambda: session.status.run >= 3 and session.status.position > 2)
    assert (session.status.speed, 60 <= scene.frame_current - ORIGIN < 100) == (1.5, True)


def test_the_stream_outlasts_a_rename_and_an_undo():
    session = start()
    bpy.ops.ed.undo_push()
    avatar("learner").name = "Someone"
    bpy.ops.ed.undo_push()
    for interfere in (lambda: None, bpy.ops.ed.undo):
        interfere()
        last = session.frame
        tick_until(lambda last=last: session.frame is not last)
        assert session.fault == ""


@pytest.mark.parametrize(
    ("interfere", "reason"),
    [
        (lambda: bpy.data.objects.remove(avatar("learner")), "avatar is gone"),
        (lambda: bpy.data.scenes.remove(bpy.context.scene), "Stopped"),
        (files.start_afresh, "Stopped"),
        (lambda: bpy.ops.eightcount.stop(), "Stopped"),
    ],
)
def test_it_stops_cleanly_and_leaves_no_process(interfere, reason):
    session = start()
    interfere()
    tick_until(lambda: session.ending)
    assert reason in session.ending
    assert session.bridge.child.poll() == 0
    assert live.tick() is None


def test_starting_again_replaces_the_avatars():
    start(TEACHER)
    counts = len(bpy.data.objects), len(bpy.data.meshes), len(bpy.data.actions)
    start(TEACHER)
    assert (len(bpy.data.objects), len(bpy.data.meshes), len(bpy.data.actions)) == counts


@pytest.mark.parametrize("speed", [0.25, 0.7, 1, 1.5])
def test_slowed_music_keeps_its_pitch(speed):
    with wave.open(file := io.BytesIO(), "wb") as tone:
        tone.setparams((1, 2, 8000, 0, "NONE", ""))
        tone.writeframes((9000 * np.sin(2 * np.pi * 440 * np.arange(80_000) / 8000)).astype("<i2").tobytes())
    samples = sound.decode(file.getvalue(), speed, 4)[:, 0]
    assert len(samples) / sound.RATE == pytest.approx(4 / speed, rel=0.15)
    assert np.abs(np.fft.rfft(samples[: sound.RATE])).argmax() == pytest.approx(440, abs=2)


def test_a_playlist_is_not_music(tmp_path):
    with pytest.raises(EightcountError, match="not a sound file"):
        sound.decode(f"ffconcat version 1.0\nfile {tmp_path}/other.wav\n".encode(), 1, 1)
