"""Blender and a real bridge process, over real sockets."""

import time

import bpy
import numpy as np
import pytest
import zmq
from numpy.testing import assert_allclose

from eightcount.addon import files, live
from eightcount.addon.avatar import COLOUR, skin_of
from eightcount.addon.live.process import free_ports
from eightcount.addon.live.studio import avatar
from eightcount.core import heat, vec, wire
from eightcount.core import skeleton as sk
from eightcount.core.formats import write_routine
from eightcount.core.routine import Routine
from eightcount.core.simulate import Fault, in_room, with_fault
from support import dance, limb_errors

TEACHER = Routine("Dance", dance(1, 4))
LEARNER = Routine("Learner", in_room(with_fault(TEACHER.motion, Fault("left_elbow", 60)), 70))


def tick_until(done):
    deadline = time.monotonic() + 60
    while not done():
        assert time.monotonic() < deadline, live.session.status
        live.tick()
        time.sleep(0.02)


def start(routine=TEACHER, learner=LEARNER):
    live.start(bpy.context, routine, learner)
    tick_until(lambda: live.session.frame)
    return live.session


def shown():
    bpy.context.view_layer.update()
    bones = avatar("learner").pose.bones
    return np.array([[bones[name].head for name in sk.SEGMENTS]])


def test_the_learners_avatar_is_posed_and_coloured_from_the_stream(scene, tmp_path):
    for role, routine in (("routine", TEACHER), ("learner", LEARNER)):
        write_routine(routine, tmp_path / f"{role}.routine")
        setattr(scene.eightcount, role, str(tmp_path / f"{role}.routine"))
    assert bpy.ops.eightcount.practise() == {"FINISHED"}
    session = live.session
    tick_until(lambda: not session.streaming)
    assert (session.status, session.bridge.child.poll() is not None) == ("Finished", True)
    assert 60 < session.total < 90
    assert np.isfinite(session.scores).mean() > 0.5
    assert bpy.context.scene.frame_current == bpy.context.scene.frame_end == 91
    assert (len(scene.objects), scene.frame_end) == (0, 250)
    # It is turned to face as the teacher does.
    assert limb_errors(shown(), in_room(LEARNER.motion, -70).positions[-1:]).max() < 3

    mesh = skin_of(avatar("learner")).data
    places = np.array([vertex.co for vertex in mesh.vertices])
    for x, colour in ((0.58, heat.COLOURS[-1]), (-0.58, heat.COLOURS[0])):
        painted = mesh.attributes[COLOUR].data[int(vec.length(places - (x, 0, 1.4)).argmin())].color[:3]
        assert_allclose(painted, heat.linear(colour), atol=0.05)
    bpy.ops.eightcount.stop()
    assert bpy.context.scene == scene


def test_a_backlog_is_skipped_and_junk_is_survived():
    port = free_ports()
    with zmq.Context() as context, context.socket(zmq.PUB) as publisher:
        publisher.bind(wire.address(port))
        live.start(bpy.context, TEACHER, port)

        def send(frame):
            publisher.send_multipart([wire.FRAME, wire.encode_frame(wire.Frame(TEACHER.motion[frame : frame + 1]))])

        tick_until(lambda: send(0) or live.session.frame)
        publisher.send_multipart([wire.FRAME, b"{not json"])
        tick_until(lambda: "Skipped" in live.session.status)
        for frame in range(1, 61):
            send(frame)
        time.sleep(0.5)
        live.tick()
        assert live.session.frame.body.times[0] == pytest.approx(2)
        assert limb_errors(shown(), TEACHER.motion.positions[60:61]).max() < 1


def test_the_stream_outlasts_a_rename_and_an_undo():
    session = start(long := Routine("Long", dance(0, 18)), long)
    bpy.ops.ed.undo_push()
    avatar("learner").name = "Someone"
    bpy.ops.ed.undo_push()
    for interfere in (lambda: None, bpy.ops.ed.undo):
        interfere()
        last = session.frame
        tick_until(lambda last=last: session.frame is not last)
        assert session.status == "Streaming"


@pytest.mark.parametrize(
    ("interfere", "status"),
    [
        (lambda: bpy.data.objects.remove(avatar("learner")), "avatar is gone"),
        (lambda: live.session.bridge.child.kill(), "bridge stopped"),
        (files.start_afresh, "Stopped"),
        (lambda: bpy.ops.eightcount.stop(), "Stopped"),
    ],
)
def test_it_stops_cleanly_and_leaves_no_process(interfere, status):
    session = start(long := Routine("Long", dance(0, 18)), long)
    interfere()
    tick_until(lambda: not session.streaming)
    assert status in session.status
    assert session.bridge.child.poll() is not None
    assert live.tick() is None


def test_starting_again_replaces_the_avatars():
    start()
    counts = len(bpy.data.objects), len(bpy.data.meshes), len(bpy.data.actions)
    start()
    assert (len(bpy.data.objects), len(bpy.data.meshes), len(bpy.data.actions)) == counts
