"""One run through a routine, from the socket to the avatars."""

from typing import Any

import bpy
import numpy as np
import zmq

from ...core import heat, quat, series, wire
from ...core import skeleton as sk
from ...core.avatar.mannequin import Mannequin, mannequin
from ...core.errors import EightcountError
from ...core.routine import Routine
from ...core.vec import Array, X, Z
from ..armature import target_of
from ..avatar import create_avatar, paint, show_colours, skin_of
from ..keys import set_pose
from ..retargeting import retarget
from ..sampling import frame_rate
from .process import BridgeProcess

_ROLE = "eightcount_role"
_TIMELINE_RATE = 10
_MOST_PER_TICK = 2000


def avatar(role: str) -> Any | None:
    """Looked up afresh each time: a reference dies with an undo, and a name with a rename."""
    return next((found for found in bpy.context.scene.objects if found.get(_ROLE) == role), None)


class Practice:
    def __init__(self, context: Any, routine: Routine, learner: Routine | int, mirrored: bool) -> None:
        self.routine, self.status, self.streaming = routine, "Waiting for the bridge", True
        self.learner_name = "Learner" if isinstance(learner, int) else learner.name
        self.frame: wire.Frame | None = None
        self.scores = np.full(round(routine.motion.duration * _TIMELINE_RATE) + 1, np.nan)
        self.total: float | None = None
        self._slot = 0
        self._set_scene(context, mannequin(None if isinstance(learner, int) else learner.motion))
        self._start: Array | None = None
        self.bridge = None if isinstance(learner, int) else BridgeProcess(routine, learner, mirrored)
        self._socket = zmq.Context.instance().socket(zmq.SUB)
        self._socket.setsockopt(zmq.MAXMSGSIZE, wire.MAX_MESSAGE_BYTES)
        self._socket.setsockopt(zmq.RECONNECT_IVL, 20)
        self._socket.subscribe(b"")
        self._socket.connect(wire.address(learner if isinstance(learner, int) else self.bridge.port))  # pyright: ignore[reportOptionalMemberAccess]

    def _set_scene(self, context: Any, body: Mannequin) -> None:
        for old in filter(None, map(avatar, ("teacher", "learner"))):
            action = old.animation_data and old.animation_data.action
            own = [block for part in filter(None, (old, skin_of(old))) for block in (part, part.data)]
            bpy.data.batch_remove(own + [action] * bool(action and action.users == 1))
        retarget(context, self.routine)[_ROLE] = "teacher"
        learner = create_avatar(context, body, "Learner", heat.UNSEEN)
        learner[_ROLE] = "learner"
        self._target, self._weights, self._ink = target_of(learner, {}), heat.heat_weights(body), body.ink
        hips = series.fill(self.routine.motion.joint("pelvis"))
        learner.location = np.nan_to_num(hips[0]) * (1, 1, 0) + 2.2 * X
        learner.select_set(False)
        self._size: float | None = None
        show_colours([context.screen] if context.screen else [])
        if context.region_data is not None:
            _look_at(context.region_data, np.nan_to_num(series.average(hips)) * (1, 1, 0) + 1.1 * X)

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
        learner = avatar("learner")
        skin = learner and skin_of(learner)
        if not (
            learner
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
        time, scene = float(np.clip(body.times[0], 0, self.routine.motion.duration)), bpy.context.scene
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


def _look_at(view: Any, spot: Array) -> None:
    view.view_perspective, view.view_location, view.view_distance = "PERSP", spot + 0.85 * Z, 5.6
    view.view_rotation = quat.about(X, np.radians(83))
