"""Live practice, with a real bridge process and Blender's module. The learner is simulated."""

import json
import multiprocessing
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import zmq
from common import DATA, megabytes, row

from bridges import Bridge, Rehearsal, SimulatedSensor
from eightcount.bridge.session import Session
from eightcount.bridge.sources.base import Sighting
from eightcount.bridge.sources.replay import Replay
from eightcount.core import simulate, wire
from eightcount.core.formats import read_motion, read_routine, write_routine
from eightcount.core.routine import Routine
from eightcount.core.scoring import Settings
from support import jitter_and_lag, sample

SECONDS = 15


def send(port: int, rate: int, stamps: multiprocessing.Array) -> None:
    """A frame's number travels in the confidence of its pelvis, which the bridge passes on."""
    motion = simulate.with_noise(sample().motion.resampled(rate), np.random.default_rng(0), 0.005)
    frames = [json.loads(wire.encode_frame(wire.Frame(motion[i : i + 1]))) for i in range(len(motion))]
    with zmq.Context() as context, context.socket(zmq.PUSH) as socket:
        socket.connect(wire.address(port))
        start = time.perf_counter() + 0.3
        for number, frame in enumerate(frames[: SECONDS * rate]):
            frame["confidence"]["pelvis"] = 0.5 + number % 50 / 100
            payload = json.dumps(frame).encode()
            time.sleep(max(start + number / rate - time.perf_counter(), 0))
            stamps[number % 50] = time.perf_counter()
            socket.send_multipart([wire.FRAME, payload])


def watch(rate: int, poll: float, folder: str) -> tuple[np.ndarray, ...]:
    """Milliseconds for each frame shown: since it was sent, in the tick, and in Blender's own update after it."""
    import bpy

    from eightcount.addon import live
    from eightcount.addon.preferences import preferences

    write_routine(sample(), path := Path(folder, "sample.routine"))
    with Bridge("--source", "zmq", "--routine", path, "--takes", folder) as bridge:
        bridge.until("status")
        bridge.stream.close()
        chosen, fork = preferences(), multiprocessing.get_context("fork")
        chosen.source, chosen.port, chosen.delay = "bridge", bridge.port, 0
        live.start(bpy.context, sample())
        stamps, rows = fork.Array("d", 50), []
        (sender := fork.Process(target=send, args=(bridge.port + 2, rate, stamps))).start()
        while sender.is_alive():
            # Waiting on the socket itself leaves out the wait for the next tick.
            time.sleep(poll) if poll else live.session.link._stream.poll(100)
            last, start = live.session.frame, time.perf_counter()
            live.tick()
            done = time.perf_counter()
            if (frame := live.session.frame) is not last:
                sent = stamps[round(100 * frame.body.confidence[0, 0]) - 50]
                if poll:
                    bpy.context.view_layer.update()
                rows.append((done - sent, done - start, time.perf_counter() - done))
        live.stop()
    # The first second is start-up, and by the last poll the sender has stopped.
    return tuple(1000 * np.array(rows[len(rows) // SECONDS : -1]).T)


def recover(folder: str) -> None:
    import bpy

    from eightcount.addon import live
    from eightcount.addon.preferences import preferences
    from trackers import Phone, free_udp_port

    chosen, waits, lost = preferences(), [], []
    chosen.source, chosen.vmc_port, chosen.takes, chosen.delay = "vmc", free_udp_port(), folder, 0
    phone, body = Phone(chosen.vmc_port), sample().motion[:1]

    def until(done: Callable[[], object]) -> float:
        start = time.perf_counter()
        while not done():
            phone.send(body)
            live.tick()
            time.sleep(1 / 30)
        return time.perf_counter() - start

    live.start(bpy.context, sample())
    for _ in range(3):
        session = live.session
        until(lambda s=session: s.status.take and s.link.position() > s.status.start + 1)
        status, position = session.status, session.link.position()
        session.bridge.child.kill()
        waits.append(until(lambda s=session, old=status: s.status.bridge != old.bridge and s.status.take))
        lost.append(position - read_routine(status.take).on_routine_clock().times[-1])
    live.stop()
    row("The bridge killed, worst of 3, s: lost from the take; until a new one records", max(lost), max(waits))

    with Bridge("--source", f"vmc:{chosen.vmc_port}") as bridge:
        bridge.until("status")
        chosen.source, chosen.port, start = "bridge", bridge.port, time.perf_counter()
        live.start(bpy.context, sample())
        until(lambda: live.session.frame)
        row("Seconds from Start to the first frame of a running bridge", time.perf_counter() - start)
        live.stop()


def hour(folder: str) -> None:
    motion, published = replace(sample().motion.resampled(30), rotations=None), [0]
    source, path = SimulatedSensor(camera=True), Path(folder, "hour.take")

    def count(topic: bytes, _: bytes) -> None:
        published[0] += topic == wire.FRAME

    session, sizes, start = Session(source, count, lambda _: path), [], time.perf_counter()
    session.load(0, sample(), Settings(mirrored=False))
    for number in range(30 * 3600):
        source.waiting.append(Sighting(number / 30, {0: motion[number % len(motion) :][:1]}))
        session.step(number / 30)
        if number % (30 * 600) == 30 * 60:
            sizes.append(round(megabytes("VmRSS")))
    session.close()
    row("An hour at 30 Hz: MB after 1, 11, ... 51 minutes", *sizes)
    seconds = round(time.perf_counter() - start)
    row("Frames fed, published, in the take; seconds", 30 * 3600, published[0], len(read_motion(path)), seconds)


def jitter() -> None:
    motion = read_motion(DATA / "kinect/azure_positions.csv")
    rehearsal = Rehearsal(source=Replay(Routine("", motion)))
    rehearsal.ask("start")
    rehearsal.run(motion.duration + 0.1)
    row("A real Kinect: share of jitter left, frames of lag", *jitter_and_lag(motion.positions, rehearsal.shown()))


if __name__ == "__main__":
    from eightcount import addon

    addon.register()
    with tempfile.TemporaryDirectory() as scratch:
        for hertz in (30, 120):
            delays, ticks, _ = watch(hertz, 0, scratch)
            centiles = (*np.quantile(delays, (0.5, 0.99)), *np.quantile(ticks, (0.5, 0.99)))
            row(f"{hertz} Hz, median and 99th centile, ms: source to avatar; a tick", *centiles)
        ages, _, updates = watch(120, 0.05, scratch)
        row("120 Hz polled at 20 Hz, ms: oldest frame shown; Blender's update, median", ages.max(), np.median(updates))
        if "--latency" not in sys.argv:
            recover(scratch)
            jitter()
            hour(scratch)
