"""What the bridge does with each sighting of the learner. It knows no sockets, and is told the time."""

import secrets
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..core import wire
from ..core.calibration import Calibrator
from ..core.motion import Motion
from ..core.routine import Routine
from ..core.scoring import Score, Settings
from ..core.scoring.live import NOTHING
from . import placement
from .attempt import Attempt
from .recognition import Recognition
from .recorder import Recorder
from .sources.base import Sighting, Source
from .tracking import Tracker
from .transport import Transport


class Session:
    def __init__(
        self,
        source: Source,
        publish: Callable[[bytes, bytes], object],
        take_path: Callable[[str], Path] | None = None,
        waits: bool = False,
        recognise: Callable[[Routine, bool], Recognition] | None = None,
    ) -> None:
        """`take_path` is given the routine's name. Unless it `waits` for a client, it starts with the first frame."""
        self.source, self._publish, self.take_path, self._waits = source, publish, take_path, waits
        self.transport, self._tracker = Transport(None if waits else source.duration), Tracker(source)
        self._recording, self.ended = take_path is not None, False
        self._routine: Routine | None = None
        self._attempt: Attempt | None = None
        self._last: Score | None = None
        self._body: Motion | None = None
        self._settings, self._id, self._worker = Settings(), secrets.token_hex(4), ThreadPoolExecutor(1)
        self._unreported: deque[Attempt] = deque()
        self._recorders: list[Recorder] = []
        self._stamps: deque[float] = deque(maxlen=30)
        self._eager, self._frames, self._arrived, self._reached = not waits, 0, 0.0, -np.inf
        self._travel, self._learner, self._attempted = "", "", 0
        self._recognise = recognise
        self._recognition: Recognition | None = None
        self.delays = Calibrator()
        self.transport.set_passage(-np.inf, 0.0, source.duration, False)

    @property
    def duration(self) -> float:
        return self._routine.motion.duration if self._routine else self.source.duration

    def load(self, now: float, routine: Routine, settings: Settings, learner: str = "") -> None:
        self._leave()
        self._learner = learner or self._learner
        self._attempted = self.transport.runs
        self._routine, self._settings, self._attempt, self._last = routine, settings, None, None
        self._travel = placement.travel_warning(routine.motion, self.source.view) if self.source.view else ""
        self.transport.stop(now, 0.0)
        self.transport.set_passage(now, 0.0, self.duration, False)
        if self._recognition:
            self._recognition.close()
        self._recognition = self._recognise and self._recognise(routine, bool(settings.mirrored))

    def start(self, now: float, position: float | None = None) -> None:
        self._eager, self.delays.began = False, None
        self.transport.start(now, position)

    def calibrate(self, now: float) -> None:
        self._eager = False
        self.delays.begin(now)
        self.transport.stop(now, self.transport.passage[0])
        self._tracker.start_over()

    def nudge(self, now: float, seconds: float) -> None:
        if self.delays.began is None:
            self.transport.nudge(now, seconds)
        else:
            self.delays.began -= seconds

    def record(self, now: float, on: bool) -> None:
        """A take is a whole run, so a change begins a new one."""
        if on != self._recording and self.transport.current.run:
            self.transport.seek(now, self.transport.current.position_at(now))
        self._recording = on

    def step(self, now: float) -> None:
        if self._eager and not self.source.live:
            self._start_unasked(now)
        ended = self.source.ended
        for sighting in self.source.read(now, self.transport.current):
            self._arrived = now
            self.see(sighting)
        if now - self._arrived > self.source.patience:
            self._reach(now - self.delays.sensor - self.source.patience)
        self.ended = (self.transport.advance(now) or ended) and not self._waits
        self.delays.advance(now)
        self._report()
        if self._recognition:
            self._recognition.step(now)

    def see(self, sighting: Sighting) -> None:
        # Frames that come in a burst are stamped almost alike, and must still be told apart.
        time = max(sighting.time, self._stamps[-1] + 1e-5) if self._stamps else sighting.time
        sighting = replace(sighting, time=time)
        if self._eager and sighting.bodies:
            self._start_unasked(time)
        self._reach(danced := time - self.delays.sensor)
        stretch = self.transport.at(danced)
        tracked = self._tracker.update(sighting, stretch.run is not None)
        self._stamps.append(time)
        self._body = tracked and tracked[1]
        if tracked is None:
            return
        self.delays.see(tracked[0])
        attempt, instant, position = self._attempt, NOTHING, np.nan
        if attempt and stretch.playing and stretch.run is attempt.run:
            position = stretch.position_at(danced)
            instant = attempt.add(position, *tracked)
            if attempt.full and stretch is self.transport.current:
                self.transport.seek(time, position)
        frame = wire.Frame(tracked[1], self._routine and instant, attempt.facing if attempt else 0.0, position)
        self._publish(wire.FRAME, wire.encode_frame(frame))
        self._frames += 1
        if self._recognition:
            self._recognition.see(tracked[1])
        self._tracker.survey.refine()
        if attempt:
            attempt.settle()

    def close(self) -> None:
        """Finish the take and its score."""
        if self._recognition:
            self._recognition.close()
        if self._attempt and not self._waits:
            self._conclude(self._attempt)
        self._leave()
        self._worker.shutdown()
        self._report()
        for recorder in self._recorders:
            recorder.close()
            recorder.join()

    @property
    def unsaved(self) -> str:
        """Why a take is not whole on the disk, if one is not."""
        return next((recorder.fault for recorder in self._recorders if recorder.fault), "")

    def status(self, now: float) -> wire.Status:
        stretch, attempt, source, delays = self.transport.current, self._attempt, self.source, self.delays
        total, grades = attempt.standing() if attempt else (np.nan, ())
        final = attempt and attempt.final
        last = final or self._last
        flowing = now - self._arrived < 1 and len(self._stamps) > 1
        # A dance takes the learner off the spot, and then it matters only that they are seen.
        view = None if stretch.playing else source.view
        state = "playing" if stretch.playing else "paused" if stretch.run else "waiting"
        height = placement.height_warning(-self._tracker.survey.floor) if source.view and self._body else ""
        return wire.Status(
            bridge=self._id,
            time=now,
            source=source.name,
            live=source.live,
            rate=(len(self._stamps) - 1) / max(self._stamps[-1] - self._stamps[0], 1e-3) if flowing else 0.0,
            frames=self._frames,
            fault=self.unsaved or source.fault(now),
            guidance=placement.guidance(self._body if flowing else None, view) if source.live else "",
            warning=". ".join(filter(None, (height, self._travel))),
            routine=self._routine.fingerprint if self._routine else "",
            mirrored=bool(self._settings.mirrored),
            state=state if delays.began is None else "calibrating",
            run=self.transport.runs,
            position=stretch.position_at(now) if delays.began is None else now - delays.began,
            start=stretch.run.start if stretch.run else self.transport.passage[0],
            cue=stretch.cue,
            speed=self.transport.speed,
            take=str(attempt.recorder.path) if attempt and attempt.recorder and attempt.recorder.started else "",
            total=total,
            grades=grades,
            final=final is not None,
            last_total=np.nan if last is None or last.total is None else last.total,
            advice=(*last.advice, *filter(None, [last.praise])) if last else (),
            delay=delays.sensor,
            sound_delay=delays.sound,
            calibrations=delays.count,
            calibrated=delays.succeeded,
        )

    def _start_unasked(self, now: float) -> None:
        """The first frames were danced before now, by the sensor's delay, and belong to the take too."""
        self.transport.count_in = self.delays.sensor
        self.start(now - self.delays.sensor)

    def _reach(self, time: float) -> None:
        """Bring the attempt up to this moment of the playback. The last one stays, for its result."""
        if time < self._reached:
            return
        self._reached, stretch, attempt = time, self.transport.at(time), self._attempt
        if attempt and stretch.run is attempt.run:
            attempt.position = stretch.position_at(time)
            if attempt.position >= attempt.run.over:
                self._conclude(attempt)
            return
        self._leave()
        if stretch.run is not None and stretch.run.number > self._attempted:
            self._attempted = stretch.run.number
            if not self.source.live:
                # A replay jumps to the new place, which is neither a flip nor another person.
                self._tracker = Tracker(self.source)
            title = self._routine.name if self._routine else ""
            path = self.take_path(title) if self.take_path and self._recording else None
            self._attempt = Attempt(stretch.run, self._routine, self._settings, path, self._learner)
            self._recorders = [old for old in (*self._recorders, self._attempt.recorder) if old and not old.done]

    def _leave(self) -> None:
        if self._attempt and self._attempt.position >= self._attempt.run.end:
            self._conclude(self._attempt)
        for recorder in self._recorders:
            if recorder.fault:
                recorder.flush()
            if not recorder.fault:
                recorder.close()

    def _conclude(self, attempt: Attempt) -> None:
        if attempt.result is None:
            attempt.conclude(self._worker)
            self._unreported += [attempt] * (attempt.result is not None)

    def _report(self) -> None:
        while self._unreported and (result := self._unreported[0].result) and result.done():
            self._last = result.result()
            summary = self._last.to_json() | {"run": self._unreported.popleft().run.number}
            del summary["timeline"]
            self._publish(wire.RESULT, wire.encode(summary))
