"""A take: what a learner danced to the playback of a routine."""

from dataclasses import dataclass, fields, replace

from .motion import Motion
from .routine import Routine
from .scoring import Clock, Settings, score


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


@dataclass(frozen=True, eq=False, kw_only=True)
class Take(Routine):
    """Its motion is steadied for showing."""

    measured: Motion
    """Before steadying, which would hide from the scorer how far the sensor can be trusted."""
    playback: Playback | None
    lead: float
    """Seconds into the take at which the passage starts, the sensor's delay allowed for."""

    def on_routine_clock(self) -> Motion:
        """As measured, with each frame at the moment of the routine that it answered."""
        if self.playback is None:
            return self.measured
        return replace(self.measured, times=self.playback.start + (self.motion.times - self.lead) * self.playback.speed)


def on_clock_of(routine: Routine, learner: Routine) -> tuple[Motion, bool]:
    """Any recording with its times made the routine's, to be played beside it; and whether it is in mirror image."""
    if isinstance(learner, Take) and learner.playback and learner.playback.routine == routine.fingerprint:
        return learner.on_routine_clock(), bool(learner.playback.settings.mirrored)
    motion = learner.measured if isinstance(learner, Take) else learner.motion
    found = score(routine, motion)
    return replace(motion, times=(motion.times - (found.lag_s or 0)) * found.speed), found.mirrored


def matched(routine: Routine, learner: Routine, settings: Settings) -> tuple[Routine, Motion, Settings]:
    """The arguments for `score`. A take of this routine keeps its passage, its clock, and any setting not given."""
    if not isinstance(learner, Take):
        return routine, learner.motion, settings
    played = learner.playback
    if played is None or played.routine != routine.fingerprint:
        return routine, learner.measured, settings
    usual = Settings()
    given = {f.name: value for f in fields(usual) if (value := getattr(settings, f.name)) != getattr(usual, f.name)}
    kept = replace(played.settings, clock=Clock(learner.lead, played.speed))
    return routine.excerpt(played.start, played.end), learner.measured, replace(kept, **given)
