"""VMC from a real OSC sender."""

import contextlib
import select
import socket
import struct
import time

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pythonosc.osc_message_builder import build_msg

from bridges import Bridge
from eightcount.bridge.sources.vmc import Vmc
from eightcount.core import quat
from eightcount.core import skeleton as sk
from eightcount.core.formats import read_routine
from support import dance, limb_errors
from trackers import UNITY, Phone, free_udp_port, vmc_messages

DANCE = dance(10, 13)
MAIN = slice(len(sk.SEGMENTS))


@pytest.fixture
def receive():
    port = free_udp_port()
    with contextlib.closing(Vmc(str(port))) as source:

        def receive(send):
            send(Phone(port))
            sightings = []
            while select.select([source.waitable], [], [], 0.05)[0] or source.due() < np.inf:
                sightings += source.read(time.perf_counter(), None)
            return [sighting.bodies.get(0) for sighting in sightings]

        yield receive


@pytest.mark.parametrize("options", [{}, {"bundled": False}, {"lengths": False}])
def test_each_frame_comes_out_once_on_the_right_sides(receive, options):
    frames = [0, 30, 60, 90]
    bodies = receive(lambda phone: [phone.send(DANCE[i : i + 1], **options) for i in frames])
    assert_allclose([body.positions[0, MAIN] for body in bodies], DANCE.positions[frames, MAIN], atol=1e-4)
    assert quat.angle(quat.relative(bodies[-1].rotations[0, sk.HEAD], DANCE.rotations[90, sk.HEAD])) < 1e-4


def test_bones_that_are_not_sent_are_not_seen(receive):
    legs = [name for name in UNITY if name.endswith(("Leg", "Foot", "Toes"))]
    (body,) = receive(lambda phone: phone.send(DANCE[:1], leave_out=legs))
    assert not body.confidence[0, np.r_[sk.HIPS, sk.ANKLES]].any()
    assert_allclose(body.positions[0, sk.WRISTS], DANCE.positions[0, sk.WRISTS], atol=1e-4)


def test_a_tracker_that_says_it_is_lost_shows_nobody(receive):
    def send(phone):
        phone.client.send(build_msg("/VMC/Ext/OK", [1, 3, 0, 0]))
        for message in vmc_messages(DANCE[:1])[1:]:
            phone.client.send(message)

    assert receive(send) == [None]


def junk(random, good):
    bundle = b"#bundle\0" + bytes(8)
    nested = b""
    for _ in range(3000):
        nested = bundle + struct.pack(">i", len(nested)) + nested
    yield from (b"", bundle + struct.pack(">i", -4), nested, b"/" + bytes(65000))
    for values in (["Hips"], ["Hips", *"abcdefg"], ["Hips", *[np.nan] * 7], ["Hips", *[1e30] * 7], [[1], [2]], []):
        yield build_msg("/VMC/Ext/Bone/Pos", values).dgram
    while True:
        message = bytearray(good[random.integers(len(good))].dgram)
        message[random.integers(len(message))] = random.integers(256)
        yield from (bytes(message), bytes(message[: random.integers(len(message))]), random.bytes(random.integers(99)))


def test_the_bridge_records_a_phone_after_ten_thousand_bad_datagrams(tmp_path):
    port = free_udp_port()
    with Bridge("--source", f"vmc:{port}", "--wait", "--record", tmp_path / "a.take") as bridge:
        bridge.until("status")
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as sender:
            for n, datagram in zip(range(10_000), junk(np.random.default_rng(0), vmc_messages(DANCE[:1]))):
                sender.sendto(datagram, ("127.0.0.1", port))
                status = bridge.ask("status") if n % 100 == 99 else None
        assert status["fault"] == "Skipped a message from VMC: it is not OSC as VMC sends it"
        time.sleep(0.7)
        bridge.ask("calibrate")
        bridge.ask("start")
        phone = Phone(port)
        for frame in range(len(DANCE)):
            phone.send(DANCE[frame : frame + 1])
            time.sleep(1 / 30)
        bridge.child.terminate()
        code, _, errors = bridge.finish()
    assert (code, len(errors.splitlines()) < 6) == (0, True), errors
    take = read_routine(tmp_path / "a.take").measured
    assert limb_errors(take.positions, DANCE.positions).max() < 0.5


def test_a_port_in_use_is_one_line():
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as taken:
        taken.bind(("127.0.0.1", 0))
        with Bridge("--source", f"vmc:{taken.getsockname()[1]}") as bridge:
            code, _, errors = bridge.finish()
    assert (code, errors.count("\n")) == (1, 1)
    assert "choose another with vmc:PORT" in errors
