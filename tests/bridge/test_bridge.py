"""The bridge as a process, with a plain ZeroMQ client."""

import json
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

from eightcount.addon.live.process import free_ports
from eightcount.core import wire
from eightcount.core.errors import EightcountError
from eightcount.core.formats import write_motion
from eightcount.core.simulate import Fault, with_fault
from support import command, dance


@pytest.fixture
def bridge(tmp_path):
    """Start one, and give its process, a subscriber and a requester."""
    context, port, children = zmq.Context(), free_ports(), []
    context.setsockopt(zmq.RCVTIMEO, 60_000)
    context.setsockopt(zmq.RECONNECT_IVL, 10)
    stream, requests = context.socket(zmq.SUB), context.socket(zmq.REQ)

    def start(seconds, *more):
        write_motion(dance(0, seconds), tmp_path / "teacher.csv")
        write_motion(with_fault(dance(0, seconds), Fault("right_knee", 30)), tmp_path / "learner.csv")
        line = [sys.executable, "-m", "eightcount.cli", "bridge", "--source", "replay:learner.csv", "--port", str(port)]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        children.append(subprocess.Popen([*line, "--routine", "teacher.csv", *more], cwd=tmp_path, **pipes))
        stream.subscribe(b"")
        stream.connect(wire.address(port))
        requests.connect(wire.address(port + 1))
        return children[-1], stream, requests

    yield start
    for child in children:
        child.kill()
        child.wait()
    context.destroy(linger=0)


def test_it_streams_skeletons_and_scores_in_real_time(bridge):
    child, stream, _ = bridge(3)
    frames, started = [], time.monotonic()
    while (message := stream.recv_multipart())[0] == b"frame":
        frames.append(json.loads(message[1]))
    assert time.monotonic() - started > 3
    assert_allclose(np.diff([frame["time"] for frame in frames]), 1 / 30, atol=1e-4)
    assert_allclose(frames[-1]["joints"]["left_wrist"], dance(0, 3).joint("left_wrist")[-1], atol=1e-3)
    assert frames[-1]["errors"]["right_knee"] == pytest.approx(30, abs=2)
    assert 60 < frames[-1]["score"] < 90
    assert json.loads(child.communicate()[0])["total"] == json.loads(message[1])["total"]
    assert child.returncode == 0


def test_it_answers_requests_and_survives_bad_ones(bridge):
    child, stream, requests = bridge(18)
    stream.recv_multipart()
    for request, key in ((b"\xff", "error"), (b'{"request": "dance"}', "error"), (b'{"request": "stop"}', "frames")):
        requests.send(request)
        assert requests.recv_json()[key]
    assert json.loads(child.communicate()[0])["time"] < 17


def test_it_ends_when_its_parent_lets_go(bridge):
    child, stream, _ = bridge(18, "--until-stdin-closes")
    stream.recv_multipart()
    child.stdin.close()
    assert json.loads(child.stdout.read())["time"] < 17


def test_a_port_in_use_is_one_line(tmp_path):
    write_motion(dance(0, 1), tmp_path / "a.csv")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = command("bridge", "--source", f"replay:{tmp_path / 'a.csv'}", "--port", taken.getsockname()[1])
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "choose another with --port" in done.stderr


anything = st.recursive(
    st.none() | st.floats() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(["pelvis", "head", "x"]), inner),
)


@given(st.dictionaries(st.sampled_from(["time", "joints", "confidence", "rotations", "errors", "score"]), anything))
def test_any_json_is_a_frame_or_a_clear_error(content):
    try:
        frame = wire.decode_frame(json.dumps({"time": 0, "joints": {}} | content).encode())
    except EightcountError as error:
        assert "\n" not in str(error)
    else:
        assert not np.isinf(frame.body.positions).any()
