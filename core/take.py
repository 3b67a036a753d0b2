"""A take: what a learner danced to the playback of a routine, and what their teacher made of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Self

import numpy as np

from .motion import Motion
from .routine import Routine
from .scoring import Clock, Settings, score

WHOLE = "whole"


@dataclass(frozen=True)
class Playback:
    """What the learner was dancing to, and on what terms."""

    routine: str
    """Its fingerprint."""
    start: float
    """Seconds into the routine, as is the end."""
    end: float
    speed: float
    settings: Settings
    timed: bool = True
    """False for a recording from elsewhere, whose start, pace and side are yet to be found."""
    digest: str = ""
    passage: Routine | None = field(default=None, compare=False)
    """As it was then, so that no later edit of the routine changes this take's score."""

    @classmethod
    def of(cls, routine: Routine, start: float, end: float, speed: float, settings: Settings) -> Self:
        passage = replace(routine.bare().excerpt(start, end), identity=routine.lineage)
        return cls(routine.fingerprint, start, end, speed, settings, True, routine.digest, passage)

    def is_of(self, routine: Routine) -> bool:
        """Of this very revision."""
        if not self.digest:
            return self.routine == routine.fingerprint
        return self.digest == routine.digest or self._is_read_again(routine)

    def _is_read_again(self, routine: Routine) -> bool:
        """A bare motion is worked out from its file each time, and the last digits may come out otherwise."""
        if routine.identity or routine.moves or self.passage is None or self.routine != routine.fingerprint:
            return False
        then, now = self.passage.motion.positions, routine.bare().excerpt(self.start, self.end).motion.positions
        return then.shape == now.shape and np.allclose(then, now, rtol=0, atol=1e-4, equal_nan=True)

    def is_kin_to(self, routine: Routine) -> bool:
        """Of any revision."""
        lineage = self.passage.lineage if self.passage else self.routine
        return self.routine == routine.fingerprint or lineage == routine.lineage


@dataclass(frozen=True)
class Marks:
    """The teacher's own word on a take."""

    comments: tuple[tuple[float, str], ...] = ()
    """Seconds into the passage, and what is said of that moment."""
    grades: Mapping[str, str] = field(default_factory=dict)
    """In place of the score's: for `WHOLE`, or for a move by its number in the passage, from "1"."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Take(Routine):
    """Its motion is steadied for showing."""

    measured: Motion
    """Before steadying, which would hide from the scorer how far the sensor can be trusted."""
    playback: Playback | None
    lead: float
    """Seconds into the take at which the passage starts, the sensor's delay allowed for."""
    learner: str = ""
    date: str = ""
    """When it was danced, in ISO 8601 and local time."""
    marks: Marks = field(default_factory=Marks)

    def on_routine_clock(self) -> Motion:
        """As measured, with each frame at the moment of the routine that it answered."""
        if self.playback is None:
            return self.measured
        return replace(self.measured, times=self.playback.start + (self.motion.times - self.lead) * self.playback.speed)


def playback_of(routine: Routine, learner: Routine) -> Playback | None:
    """The terms that hold when this recording is scored against this routine, if it was danced to it."""
    played = learner.playback if isinstance(learner, Take) else None
    return played if played and (played.is_of(routine) or (played.passage and played.is_kin_to(routine))) else None


def on_clock_of(routine: Routine, learner: Routine) -> tuple[Motion, bool]:
    """Any recording with its times made the routine's, to be played beside it; and whether it is in mirror image."""
    if isinstance(learner, Take) and (played := playback_of(routine, learner)) and played.timed:
        return learner.on_routine_clock(), bool(played.settings.mirrored)
    motion = learner.measured if isinstance(learner, Take) else learner.motion
    found = score(routine, motion)
    return replace(motion, times=(motion.times - (found.lag_s or 0)) * found.speed), found.mirrored


def matched(routine: Routine, learner: Routine, settings: Settings) -> tuple[Routine, Motion, Settings]:
    """The arguments for `score`. A take of this routine keeps its revision, passage, clock, and settings not given."""
    if not isinstance(learner, Take):
        return routine, learner.motion, settings
    if (played := playback_of(routine, learner)) is None:
        return routine, learner.measured, settings
    usual = Settings()
    given = {f.name: value for f in fields(usual) if (value := getattr(settings, f.name)) != getattr(usual, f.name)}
    terms = {"clock": Clock(learner.lead, played.speed)} if played.timed else {"mirrored": None}
    if played.passage is None or played.is_of(routine):
        passage = routine.excerpt(played.start, played.end)
    else:
        passage = replace(played.passage, music=routine.music, avatar=routine.avatar)
    return passage, learner.measured, replace(played.settings, **(terms | given))
