"""Bridges to test: as a process with a plain ZeroMQ client, and as a session with a simulated sensor and clock."""

import json
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import zmq

from eightcount.addon.live.process import free_ports
from eightcount.bridge.placement import BEST_SPOT, View
from eightcount.bridge.requests import carry_out
from eightcount.bridge.session import Session
from eightcount.bridge.sources.base import Sighting, Source
from eightcount.core import calibration, vec, wire
from eightcount.core import skeleton as sk
from eightcount.core.scoring import Settings
from support import dance


class Bridge:
    """`eightcount bridge`, with a subscriber that is connected before it starts."""

    def __init__(self, *arguments, port=None, **options):
        self.port, self.context = port or free_ports(3), zmq.Context()
        for option, value in ((zmq.RCVTIMEO, 30_000), (zmq.RECONNECT_IVL, 10), (zmq.RCVHWM, 0)):
            self.context.setsockopt(option, value)
        self.stream, self.requests = self.socket(zmq.SUB, 0), self.socket(zmq.REQ, 1)
        self.stream.subscribe(b"")
        line = [sys.executable, "-m", "eightcount.cli", "bridge", "--port", self.port, *arguments]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        self.child = subprocess.Popen(list(map(str, line)), text=True, **pipes, **options)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.child.kill()
        self.child.wait()
        self.context.destroy(linger=0)

    def socket(self, kind, offset):
        socket = self.context.socket(kind)
        socket.connect(wire.address(self.port + offset))
        return socket

    def ask(self, request, *parts, **details):
        self.requests.send_multipart([json.dumps({"request": request} | details).encode(), *parts])
        return self.requests.recv_json()

    def until(self, wanted, condition=lambda content: True):
        """Everything heard, by topic, up to the first message of this topic that meets the condition."""
        heard, deadline = {"frame": []}, time.monotonic() + 60
        while time.monotonic() < deadline:
            topic, payload = self.stream.recv_multipart()
            heard.setdefault(topic.decode(), []).append(content := json.loads(payload))
            if topic.decode() == wanted and condition(content):
                return heard
        raise TimeoutError(heard.get("status", [None])[-1])

    def finish(self):
        """Its exit code, closing status and errors."""
        said, errors = self.child.communicate(timeout=30)
        return self.child.returncode, said and json.loads(said), errors


class SimulatedSensor(Source):
    name = "a simulated sensor"

    def __init__(self, camera=False):
        super().__init__()
        self.waiting = []
        if camera:
            self.view, self.jitter = View(75, 0.5, 3.86), 0.01

    def read(self, now, playback):
        waiting, self.waiting = self.waiting, []
        return iter(waiting)


class Rehearsal:
    """A session whose time passes as fast as it can be computed."""

    def __init__(self, routine=None, source=None, folder=None, settings=None):
        self.source, self.now, self.heard = source or SimulatedSensor(), 0.0, {wire.FRAME: [], wire.RESULT: []}
        take_path = folder and (lambda _: folder / "run.take")
        self.session = Session(self.source, self.hear, take_path, waits=True)
        if routine:
            self.session.load(0, routine, settings or Settings(mirrored=False))

    def hear(self, topic, payload):
        self.heard[topic].append(json.loads(payload))

    def ask(self, request, **details):
        carry_out(self.session, [json.dumps({"request": request} | details).encode()], self.now)

    def run(self, seconds, people=None, up=None):
        """`people` gives, for a time on the bridge's clock, a frame of each person by id."""
        for _ in range(round(30 * seconds)):
            self.now += 1 / 30
            if people:
                self.source.waiting.append(Sighting(self.now, people(self.now), up))
            self.session.step(self.now)
        return self.session.status(self.now)

    def following(self, motion, delay=0.0):
        """A learner who is always where the playback was."""
        return lambda now: {1: frame_at(motion, self.session.transport.at(now - delay).position_at(now - delay))}

    def shown(self):
        """`(frames, JOINTS, 3)` of all that was published."""
        return np.concatenate([wire.frame_of(frame).body.positions for frame in self.heard[wire.FRAME]])


def frame_at(motion, time):
    return replace(motion.at(np.array([time])), rotations=None)


def before_camera(motion, height=1.2, aside=0.0, further=0.0):
    """In the axes of a level sensor."""
    return motion.moved(shift=(BEST_SPOT[0] + aside, BEST_SPOT[1] + further, -height))


def clapping(seconds, sensor, sound):
    """A simulated learner, this far into a calibration, as a sensor with this delay shows them."""
    beats = np.r_[calibration.HEARD + sound, calibration.SEEN] + sensor
    apart = np.sin(np.pi * min(np.abs(beats - seconds).min() / calibration.PERIOD, 0.5))
    body = frame_at(dance(0, 1), 0)
    p = body.positions.copy()
    for side, shoulder, elbow, wrist in zip((1, -1), sk.SHOULDERS, sk.ELBOWS, sk.WRISTS):
        way = vec.unit(np.array([side * (0.9 * apart - 0.27), -1, 0]))
        p[0, [elbow, wrist]] = p[0, shoulder] + np.outer((0.285, 0.535), way)
    p[0, np.r_[sk.HANDS, sk.THUMBS]] = np.nan
    return body.of(body.times, p)
