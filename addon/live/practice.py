"""A practice: getting the learner in place, then the routine, with the bridge kept going throughout."""

import io
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...core import wire
from ...core.avatar.mannequin import mannequin
from ...core.errors import EightcountError
from ...core.formats import routine_file
from ...core.routine import Routine
from ..preferences import preferences
from . import studio
from .band import Band
from .link import Link
from .playhead import Playhead
from .process import BridgeProcess
from .puppet import Puppet

_TIMELINE_RATE = 10
_IN_PLACE = 1.5
"""Seconds that the learner stands well before the count-in begins; they are too far from the keyboard to start it."""


class Practice:
    def __init__(self, context: Any, routine: Routine, recording: Routine | None) -> None:
        """With the source in the preferences, or with a recording on the routine's clock."""
        chosen = preferences()
        self.routine, self.learner_name = routine, recording.name if recording else "You"
        self.frame: wire.Frame | None = None
        self.scores = np.full(round(routine.motion.duration * _TIMELINE_RATE) + 1, np.nan)
        self.passage = 0
        """The number of the move to dance, or 0 for the whole routine."""
        self.ending = self.notice = ""
        """Why it is over, and what the learner should know meanwhile."""
        self._band, self._source = Band(routine), chosen.source
        self._playhead, self._packed, self._asked = Playhead(), _packed(routine), {}
        self._known, self._resume, self._slot = wire.Status(), None, 0
        self.armed, self._in_place = True, np.inf
        self.bridge = BridgeProcess(chosen, recording) if recording or chosen.source != "bridge" else None
        try:
            key = Path(bpy.path.abspath(chosen.key)) if chosen.key else None
            self.link = Link(self.bridge.port) if self.bridge else Link(chosen.port, chosen.host, key)
            studio.enter(context, routine)
            self._puppet = Puppet(mannequin(recording and recording.motion))
        except BaseException:
            self.end("")
            raise

    @property
    def status(self) -> wire.Status:
        return self.link.status

    @property
    def fault(self) -> str:
        """In plain words; "" while all is well."""
        if self.ending or not self.link.connected:
            return self.ending or (
                "The bridge is away; reconnecting" if self.status.bridge else "Waiting for the bridge"
            )
        return self.status.fault or self.link.trouble

    def dance(self) -> None:
        """Count in, or pause."""
        self.armed, self.notice = False, ""
        if self.status.state == "playing":
            self.link.ask("pause")
        else:
            self.link.ask("start", count_in=self.routine.count_in)

    def calibrate(self) -> None:
        """As soon as the learner is in place."""
        preferences().calibrated_for, self.notice = "", ""
        self.armed, self._in_place = True, np.inf
        self.link.ask("pause")

    def tick(self) -> None:
        if (scene := studio.scene()) is None:
            raise EightcountError("Stopped: the studio's scene is gone")
        if self.bridge:
            self.bridge.keep_running()
        position, frame = self.link.position(), self.link.poll()
        if self.status.bridge != self._known.bridge:
            # The teacher danced on while the last bridge was away, and the new one joins in.
            self._asked, self._resume = {}, position if self._known.state == "playing" else None
        elif self.status.calibrations > self._known.calibrations:
            self._keep_calibration()
        if self.status.run > self._known.run:
            self.scores = np.where(
                np.arange(len(self.scores)) < self.status.start * _TIMELINE_RATE, self.scores, np.nan
            )
        self._known = status = self.status
        if self.link.connected and self.link.settled:
            self._configure(scene)
            self._move_on()
        if frame is not None:
            self.frame = frame
            self._puppet.show(frame, not frame.position >= status.start and status.state != "paused")
            self._chart(frame)
        if status.bridge:
            self._band.arrange(scene, status.speed, status.cue, preferences().sound_delay)
            self._playhead.sync(scene, self.link, self.routine)

    def end(self, reason: str) -> None:
        if not self.ending:
            self.ending = reason
            self._playhead.release()
            self._band.leave(studio.scene())
            if hasattr(self, "link"):
                self.link.close()
            if self.bridge:
                self.bridge.stop()

    def _configure(self, scene: Any) -> None:
        """Tell the bridge whatever the user has chosen and it has not been told."""
        chosen, status, duration = scene.eightcount, self.status, self.routine.motion.duration
        if (status.routine, status.mirrored) != (self.routine.fingerprint, chosen.mirrored):
            if self._asked.get("load") != chosen.mirrored:
                self._asked, self.armed = {"load": chosen.mirrored}, self._resume is None
                self.link.ask("load", self._packed, mirrored=chosen.mirrored)
            return
        move = dict(enumerate(self.routine.passages(), 1)).get(self.passage)
        start, end = (max(move.start, 0), min(move.end, duration)) if move else (0.0, duration)
        wanted = {"speed": {"speed": chosen.speed}, "loop": {"start": start, "end": end, "repeat": chosen.repeat}}
        if status.live and preferences().calibrated_for == self._source:
            wanted["calibrate"] = {"delay": preferences().delay}
        for request, details in wanted.items():
            if self._asked.get(request) != details:
                self._asked[request] = details
                self.link.ask(request, **details)

    def _move_on(self) -> None:
        status, now = self.status, time.perf_counter()
        if not self.link.settled or status.routine != self.routine.fingerprint:
            return
        if self._resume is not None:
            if status.state == "waiting" and self._resume < self.routine.motion.duration:
                self.link.ask("start", position=max(self._resume, 0))
            self._resume = None
        self.armed &= status.state != "playing"
        self._in_place = np.inf if status.guidance or status.state == "calibrating" else min(self._in_place, now)
        if self.armed and now - self._in_place >= _IN_PLACE * status.live:
            if status.live and preferences().calibrated_for != self._source:
                self.link.ask("calibrate")
            else:
                self.dance()

    def _keep_calibration(self) -> None:
        chosen, status = preferences(), self.status
        if not status.calibrated:
            self.armed, self.notice = False, "No steady claps were seen. Press Calibrate to try again, or Dance"
            return
        chosen.delay, chosen.sound_delay, chosen.calibrated_for = status.delay, status.sound_delay, self._source
        bpy.context.preferences.is_dirty = True
        if self.frame is not None and bpy.context.scene == studio.scene():
            self._puppet = Puppet(mannequin(self.frame.body))

    def _chart(self, frame: wire.Frame) -> None:
        if frame.instant is not None and self.status.start <= frame.position <= self.routine.motion.duration:
            slot = round(frame.position * _TIMELINE_RATE)
            if slot != self._slot:
                # A new array, by which the overlay knows to draw the curve again.
                self.scores = self.scores.copy()
                first = self._slot + 1 if 0 < slot - self._slot <= _TIMELINE_RATE else slot
                self.scores[first : slot + 1], self._slot = frame.instant.score, slot


def _packed(routine: Routine) -> bytes:
    """The bridge needs neither music nor fingers."""
    file = io.BytesIO()
    routine_file.write(replace(routine, music=b"", motion=replace(routine.motion, rotations=None, fingers=None)), file)
    return file.getvalue()
