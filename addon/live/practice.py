"""One run through a routine, from the socket to the avatars."""

from typing import Any

import numpy as np
import zmq

from ...core import heat, quat, series, wire
from ...core import skeleton as sk
from ...core.avatar.mannequin import mannequin
from ...core.errors import EightcountError
from ...core.routine import Routine
from ...core.vec import Array, Z
from ..armature import target_of
from ..avatar import paint, skin_of
from ..keys import set_pose
from ..sampling import frame_rate
from . import studio
from .process import BridgeProcess

_TIMELINE_RATE = 10
_MOST_PER_TICK = 2000


class Practice:
    def __init__(self, context: Any, routine: Routine, learner: Routine | int, mirrored: bool) -> None:
        self.routine, self.status, self.streaming = routine, "Waiting for the bridge", True
        self.learner_name = "Learner" if isinstance(learner, int) else learner.name
        self.frame: wire.Frame | None = None
        self.scores = np.full(round(routine.motion.duration * _TIMELINE_RATE) + 1, np.nan)
        self.total: float | None = None
        self._slot = 0
        body = mannequin(None if isinstance(learner, int) else learner.motion)
        studio.enter(context, routine, body)
        self._target = target_of(studio.avatar("learner"), {})
        self._weights, self._ink = heat.heat_weights(body), body.ink
        self._size: float | None = None
        self._start: Array | None = None
        self.bridge = None if isinstance(learner, int) else BridgeProcess(routine, learner, mirrored)
        self._socket = zmq.Context.instance().socket(zmq.SUB)
        self._socket.setsockopt(zmq.MAXMSGSIZE, wire.MAX_MESSAGE_BYTES)
        self._socket.setsockopt(zmq.RECONNECT_IVL, 20)
        self._socket.subscribe(b"")
        self._socket.connect(wire.address(learner if isinstance(learner, int) else self.bridge.port))  # pyright: ignore[reportOptionalMemberAccess]

    def tick(self) -> bool:
        """Whether there was anything new."""
        fault = self.bridge and self.bridge.fault()
        newest = ending = None
        # Only the newest frame is read; the rest would be stale by the time they were drawn.
        for _ in range(_MOST_PER_TICK):
            try:
                topic, *payload = self._socket.recv_multipart(zmq.NOBLOCK)
            except zmq.Again:
                break
            if len(payload) == 1 and topic == wire.FRAME:
                newest = payload[0]
            elif len(payload) == 1 and topic == wire.END:
                ending = payload[0]
        try:
            frame = None if newest is None else wire.decode_frame(newest)
            total = None if ending is None else wire.decode(ending).get("total")
        except EightcountError as error:
            self.status = f"Skipped a message: {error}"
            return True
        if frame is not None:
            self._show(frame)
        if ending is not None:
            self.total = total if isinstance(total, float) else None
        if ending is not None or fault:
            self.end(fault or "Finished")
        return frame is not None or not self.streaming

    def end(self, status: str) -> None:
        if self.streaming:
            self.status, self.streaming = status, False
            self._socket.close(linger=0)
            if self.bridge:
                self.bridge.stop()

    def _show(self, frame: wire.Frame) -> None:
        learner, scene = studio.avatar("learner"), studio.scene()
        skin = learner and skin_of(learner)
        if not (
            scene
            and learner
            and skin
            and len(skin.data.vertices) == len(self._ink)
            and set(self._target.rig.names) <= set(learner.pose.bones.keys())
        ):
            raise EightcountError("Stopped: the learner's avatar is gone or changed")
        self.frame, self.status, body = frame, "Streaming", frame.body
        if self._start is None and np.isfinite(body.positions[0, sk.PELVIS, 0]):
            self._start = body.positions[0, sk.PELVIS] * (1, 1, 0)
        if self._size is None and (size := body.size()) > 0:
            self._size = size
        turn = quat.about(Z, np.radians(frame.facing))
        body = body.moved(turn, 0.0 if self._start is None else -quat.rotate(turn, self._start))
        set_pose(learner, self._target.pose(body, hold_feet=False, size=self._size or 1.0))
        time = float(np.clip(body.times[0], 0, self.routine.motion.duration))
        if frame.instant is not None:
            paint(skin, heat.inked(heat.skin_colours(self._weights, frame.instant.errors), self._ink))
            slot = round(time * _TIMELINE_RATE)
            if slot != self._slot and time == body.times[0]:
                # A new array, by which the overlay knows to draw the curve again.
                self.scores = self.scores.copy()
                self.scores[max(min(self._slot + 1, slot), slot - _TIMELINE_RATE // 2) : slot + 1] = frame.instant.score
                self._slot, self.total = slot, wire.number(series.average(self.scores), 0)
        if scene.frame_current != (shown := scene.frame_start + round(time * frame_rate(scene))):
            scene.frame_current = shown
