"""A practice: getting the learner in place, then the routine, with the bridge kept going throughout."""

import contextlib
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy
import numpy as np

from ...core import wire
from ...core.avatar.mannequin import mannequin
from ...core.errors import EightcountError
from ...core.formats import routine_file
from ...core.routine import Routine
from ..preferences import preferences
from ..studio import scene as studio
from .link import Link
from .playhead import Playhead
from .process import BridgeProcess
from .puppet import Puppet

if TYPE_CHECKING:
    from ..studio.director import Lesson

_LEASH = 0.45
"""Metres that the learner's avatar may stray from the teacher's path."""
_SURE, _STEADY = 0.6, 0.4
_TIMELINE_RATE = 10
_IN_PLACE = 1.5
"""Seconds that the learner stands well before the count-in begins; they are too far from the keyboard to start it."""


class Practice:
    def __init__(self, lesson: "Lesson", recording: Routine | None) -> None:
        """With the source in the preferences, or with a recording on the routine's clock."""
        chosen, routine = preferences(), lesson.routine
        self._lesson, self.routine = lesson, routine
        self.learner_name = recording.name if recording else chosen.learner
        self.frame: wire.Frame | None = None
        self.scores = np.full(round(routine.motion.duration * _TIMELINE_RATE) + 1, np.nan)
        self.ending = self.notice = ""
        """Why it is over, and what the learner should know meanwhile."""
        self._source, self._body = chosen.source, mannequin(recording and recording.motion)
        self.puppet: Puppet | None = None
        self._playhead, self._packed, self._asked = Playhead(), routine_file.packed(routine.bare()), {}
        if len(self._packed) > wire.MAX_ROUTINE_BYTES:
            raise EightcountError(f"The dancing is beyond the bridge's limit of {wire.MAX_ROUTINE_BYTES >> 20} MB")
        self._known, self._resume, self._slot = wire.Status(), None, 0
        self.armed, self._in_place, self._heard = True, np.inf, (-1, 0.0)
        self.bridge = BridgeProcess(chosen, recording) if recording or chosen.source != "bridge" else None
        try:
            key = Path(bpy.path.abspath(chosen.key)) if chosen.key else None
            self.link = Link(self.bridge.port) if self.bridge else Link(chosen.port, chosen.host, key)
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
            waiting = "Getting ready" if self.bridge else "Waiting for the bridge"
            return self.ending or ("The bridge is away; reconnecting" if self.status.bridge else waiting)
        return self.status.fault or self.link.trouble

    def recast(self) -> None:
        """Put the learner's avatar in the studio, which must be the scene on show."""
        self.puppet = Puppet(self._body)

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
            self._show(frame, scene)
            # After Blender was held up, the curve still shows what was danced meanwhile.
            with contextlib.suppress(EightcountError):
                for payload in self.link.skipped[-3000:][6::6]:
                    self._chart(wire.frame_of(wire.decode(payload)))
            self._chart(frame)
        if status.bridge:
            seconds = self.routine.motion.duration
            self._lesson.band.arrange(scene, self.routine, seconds, status.speed, preferences().sound_delay, status.cue)
            self._playhead.sync(scene, self.link, self.routine)

    def end(self, reason: str) -> None:
        if not self.ending:
            self.ending = reason
            self._playhead.release()
            if hasattr(self, "link"):
                self.link.close()
            if self.bridge:
                self.bridge.stop()

    def _show(self, frame: wire.Frame, scene: Any) -> None:
        hips, status = self._lesson.hips, self.status
        spot = hips[min(max(scene.frame_current - studio.ORIGIN, 0), len(hips) - 1)] * (
            -1 if status.mirrored else 1,
            1,
            1,
        )
        dancing = frame.position >= status.start or status.state == "paused"
        if self.puppet:
            self.puppet.show(frame, spot, _LEASH if dancing and scene.eightcount.layout != "GHOST" else 0.0)

    def _configure(self, scene: Any) -> None:
        """Tell the bridge whatever the user has chosen and it has not been told."""
        chosen, status = scene.eightcount, self.status
        if self.routine.sides_matter and chosen.mirrored:
            chosen.mirrored = False
        # A bridge that was running already may have another revision, or another learner's name.
        if self._asked.get("load") != chosen.mirrored:
            self._asked, self.armed = {"load": chosen.mirrored}, self._resume is None
            self.link.ask("load", self._packed, mirrored=chosen.mirrored, learner=self.learner_name)
            return
        start, end = self._lesson.bounds
        wanted = {
            "speed": {"speed": chosen.speed},
            "loop": {"start": start, "end": end, "repeat": chosen.repeat and not chosen.free},
        }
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
        ready = self.armed and now - self._in_place >= _IN_PLACE * status.live
        if ready and status.live and preferences().calibrated_for != self._source:
            self.link.ask("calibrate")
        elif self._lesson.choices.free and status.live and status.state != "calibrating":
            self._follow_learner()
        elif ready:
            self.dance()

    def _follow_learner(self) -> None:
        """In free practice the teacher joins in with whichever move the learner starts."""
        moves, (number, position, confidence) = self.routine.passages(), self.link.recognised
        self.armed = self.status.state != "playing"
        self.notice = "" if self.link.recognises else "Free practice is waiting for the movement recogniser"
        if confidence < _SURE or number != self._heard[0]:
            self._heard = number, time.perf_counter()
        # A passing likeness must not pull the teacher away.
        if (
            number not in range(len(moves))
            or time.perf_counter() - self._heard[1] < _STEADY
            or position > moves[number].end - 1
        ):
            return
        if self._lesson.passage != number + 1 or self.status.state == "waiting":
            self._lesson.passage = number + 1
            start, end = self._lesson.bounds
            self._asked["loop"] = passage = {"start": start, "end": end, "repeat": False}
            self.link.ask("loop", **passage)
            self.link.ask("start", position=min(max(position, start), end))

    def _keep_calibration(self) -> None:
        chosen, status = preferences(), self.status
        if not status.calibrated:
            self.armed, self.notice = False, "No steady claps were seen. Press Calibrate to try again, or Dance"
            return
        chosen.delay, chosen.sound_delay, chosen.calibrated_for = status.delay, status.sound_delay, self._source
        bpy.context.preferences.is_dirty = True
        if self.frame is not None and bpy.context.scene == studio.scene():
            self._body = mannequin(self.frame.body)
            self.recast()

    def _chart(self, frame: wire.Frame) -> None:
        if frame.instant is not None and self.status.start <= frame.position <= self.routine.motion.duration:
            slot = round(frame.position * _TIMELINE_RATE)
            if slot != self._slot:
                # A new array, by which the overlay knows to draw the curve again.
                self.scores = self.scores.copy()
                first = self._slot + 1 if 0 < slot - self._slot <= _TIMELINE_RATE else slot
                self.scores[first : slot + 1], self._slot = frame.instant.score, slot
