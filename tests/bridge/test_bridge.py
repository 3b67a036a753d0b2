"""The bridge as a process, with a plain ZeroMQ client."""

import json
import re
import socket
import subprocess
import sys
import time

import numpy as np
import pytest
import zmq
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from bridges import Bridge
from eightcount.core import wire
from eightcount.core.errors import EightcountError
from eightcount.core.formats import read_motion, read_routine, write_motion, write_routine
from eightcount.core.routine import Routine
from eightcount.core.simulate import Fault, with_fault
from support import ROOT, command, dance


@pytest.fixture
def replay(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def replay(seconds, *more, **options):
        write_motion(dance(0, seconds), "teacher.csv")
        write_motion(with_fault(dance(0, seconds), Fault("right_knee", 30)), "learner.csv")
        return Bridge("--source", "replay:learner.csv", "--routine", "teacher.csv", *more, **options)

    return replay


def test_it_plays_scores_and_records_at_once_in_real_time(replay):
    with replay(3, "--record", "new/a.take") as bridge:
        started, heard = time.monotonic(), bridge.until("end")
        assert time.monotonic() - started > 3
        code, status, _ = bridge.finish()
    frames = heard["frame"]
    assert_allclose(np.diff([frame["time"] for frame in frames]), 1 / 30, atol=1e-4)
    assert_allclose(frames[-1]["joints"]["left_wrist"], dance(0, 3).joint("left_wrist")[-1], atol=1e-3)
    assert (frames[-1]["time"], frames[-1]["errors"]["right_knee"]) == (3, pytest.approx(30, abs=2))
    assert 60 < frames[-1]["score"] < 90
    (filed,) = json.loads(command("score", "teacher.csv", "new/a.take", "--json").stdout)
    assert (code, status["total"], heard["result"][0]["advice"]) == (0, filed["total"], filed["advice"])
    assert_allclose(read_motion("new/a.take").positions, read_motion("learner.csv").positions, atol=1e-5)

    with replay(3, "--record", "new/a.take") as bridge:
        code, _, errors = bridge.finish()
    assert (code, "never written over" in errors, len(read_motion("new/a.take"))) == (1, True, 91)


def test_with_a_delay_the_take_still_begins_at_the_first_frame(replay):
    with replay(1, "--record", "a.take", "--delay", 0.25) as bridge:
        assert bridge.finish()[0] == 0
    take = read_routine("a.take")
    assert (len(take.motion), take.lead) == (31, pytest.approx(0.25))


def test_a_client_loads_a_routine_and_drives_the_playback(replay, tmp_path):
    write_routine(routine := Routine("A/B: dance", dance(0, 5)), "a.routine")
    with replay(9, "--wait", "--takes", "takes") as bridge:
        assert bridge.ask("load", (tmp_path / "a.routine").read_bytes())["routine"] == routine.fingerprint
        assert "damaged" in bridge.ask("load", b"junk")["error"]
        assert "from 0.1 to 4" in bridge.ask("speed", speed=9)["error"]
        bridge.ask("speed", speed=4)
        assert bridge.ask("seek", position=1)["position"] == 1
        assert bridge.ask("start")["state"] == "playing"
        assert bridge.until("result")["frame"][0]["position"] == 1
        bridge.ask("record", on=False)
        bridge.ask("start")
        bridge.until("result")
        bridge.ask("stop")
        assert bridge.finish()[0] == 0
    (take,) = (tmp_path / "takes").iterdir()
    assert take.name.startswith("A B dance 2")


def test_a_killed_bridge_leaves_all_that_it_had_shown(replay):
    with replay(18, "--record", "a.take") as bridge:
        shown = bridge.until("frame", lambda frame: frame["time"] > 1)["frame"][-1]["time"]
        bridge.child.kill()
    assert read_motion("a.take").duration >= shown - 1e-5


@pytest.mark.skipif(sys.platform != "linux", reason="a full disk is simulated with prlimit")
@pytest.mark.parametrize("freed", [False, True])
def test_a_full_disk_is_told_and_costs_nothing_that_was_saved_or_can_be_later(replay, freed):
    import resource

    with replay(3, "--record", "a.take", "--wait") as bridge:
        resource.prlimit(bridge.child.pid, resource.RLIMIT_FSIZE, (80_000, resource.RLIM_INFINITY))
        bridge.ask("start")
        full = bridge.until("status", lambda status: "not being saved" in status["fault"])["status"][-1]
        if freed:
            resource.prlimit(bridge.child.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        assert bridge.until("result")["result"][0]["total"] > 60
        bridge.ask("stop")
        assert bridge.finish()[0] == (not freed)
    assert read_motion("a.take").duration == pytest.approx(3 if freed else full["position"], abs=0.5)


def test_it_ends_when_its_parent_lets_go(replay):
    with replay(18, "--until-stdin-closes") as bridge:
        bridge.until("frame")
        assert bridge.finish()[1]["time"] < 17


def test_a_port_in_use_is_one_line(replay):
    with socket.create_server(("127.0.0.1", 0)) as taken, replay(1, port=taken.getsockname()[1]) as bridge:
        code, _, errors = bridge.finish()
    assert (code, errors.count("\n")) == (1, 1)
    assert "choose another with --port" in errors


def test_beyond_loopback_it_needs_a_key(replay):
    with replay(1, "--listen", "127.0.0.2") as bridge:
        assert "needs --key" in bridge.finish()[2]


def test_with_a_key_it_serves_only_its_holder(replay, tmp_path):
    with replay(18, "--key", "studio.key") as bridge:
        while "Streaming" not in bridge.child.stderr.readline():
            assert bridge.child.poll() is None
        keys, clients = wire.read_keys(tmp_path / "studio.key"), []
        for public, secret in ((keys["client_public"], keys["client_secret"]), zmq.curve_keypair()):
            clients.append(client := bridge.context.socket(zmq.SUB))
            client.curve_serverkey, client.curve_publickey, client.curve_secretkey = (
                keys["bridge_public"],
                public,
                secret,
            )
            client.subscribe(b"")
            client.connect(wire.address(bridge.port))
        bridge.requests.send(b'{"request": "stop"}')
        for _ in range(40):
            clients[0].recv_multipart()
        assert not any(other.poll(0) for other in (clients[1], bridge.stream, bridge.requests))
    assert sys.platform == "win32" or (tmp_path / "studio.key").stat().st_mode & 0o077 == 0


def test_the_manuals_example_publishes_a_skeleton():
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/bridge.md").read_text("utf-8"), re.S)[1]
    assert len(list(filter(None, example.splitlines()))) <= 10
    with Bridge("--source", "zmq") as bridge:
        sender = subprocess.Popen([sys.executable, "-c", example.replace("5860", str(bridge.port + 2))])
        try:
            frame = bridge.until("frame")["frame"][0]
        finally:
            sender.kill()
            sender.wait()
    assert frame["joints"]["left_wrist"][0] > 0.2


def test_ten_thousand_bad_messages_each_get_an_answer_and_the_stream_goes_on():
    random, good = np.random.default_rng(0), wire.encode_frame(wire.Frame(dance(0, 1)[:1]))
    fixed = [b"", b"[]", b"[" * 100_000, b" " * (2 << 20), b'{"version": 2}', b'{"request": {}}', b'{"joints": 1}']
    with Bridge("--source", "zmq") as bridge:
        sender, dealer = bridge.socket(zmq.PUSH, 2), bridge.socket(zmq.DEALER, 1)
        dealer.send(b"no envelope")
        for n in range(10_000):
            message = fixed[n // 50 % len(fixed)] if n % 50 == 0 else good[: random.integers(len(good))]
            sender.send_multipart([b"frame", message, b"more"][: 1 + n % 3])
            bridge.requests.send(message)
            assert len(bridge.requests.recv_json()["error"]) > 15
        assert bridge.ask("status")["fault"].startswith("Skipped a message from another program: ")
        sender.send_multipart([b"model", b'{"label": "Turn"}'])
        sender.send_multipart([b"frame", good])
        assert bridge.until("frame")["model"] == [{"label": "Turn"}]
        bridge.ask("stop")
        assert bridge.finish()[0] == 0


anything = st.recursive(
    st.none() | st.floats() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(["pelvis", "head", "x"]), inner),
)
keys = st.sampled_from(["time", "joints", "confidence", "rotations", "errors", "score", "position", "grades", "run"])


@given(st.dictionaries(keys, anything))
def test_any_json_is_understood_or_a_clear_error(content):
    content = {"time": 0, "joints": {}} | content
    try:
        assert not np.isinf(wire.frame_of(content).body.positions).any()
        assert np.isfinite(wire.decode_status(json.dumps(content).encode()).position)
    except EightcountError as error:
        assert "\n" not in str(error)
