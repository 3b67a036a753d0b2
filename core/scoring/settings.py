"""What a teacher decides about how one learner is scored."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np

from ..errors import EightcountError
from ..vec import Array
from .joints import GROUPS, JUDGED, MIDDLE, UPPER

STRICTNESS = {"gentle": 1.5, "normal": 1.0, "strict": 0.7}
"""By how much every tolerance is multiplied."""
LIMITABLE = ("spine", *JUDGED[UPPER], *JUDGED[MIDDLE])


@dataclass(frozen=True)
class Clock:
    """The learner danced to the routine's own playback, so being late costs."""

    delay: float = 0.0
    """Seconds by which sensor and sound lag, which are not the learner's fault."""
    speed: float = 1.0
    """Of the playback."""

    def __post_init__(self) -> None:
        if not (abs(self.delay) < 3600 and 0.1 <= self.speed <= 4):
            raise EightcountError("the delay must be under an hour, and the speed between 0.1 and 4")


@dataclass(frozen=True)
class Settings:
    strictness: str = "normal"
    exclude: tuple[str, ...] = ()
    """Joints, or groups such as "legs" and "left_arm", that are not judged. Sides are the learner's own."""
    limits: Mapping[str, float] = field(default_factory=dict)
    """The most degrees that a limb is lifted, an elbow or knee bent, or the spine leant."""
    mirrored: bool | None = None
    """None lets the dancing decide; live, it means no."""
    clock: Clock | None = None

    def __post_init__(self) -> None:
        for kind, given, known in (
            ("strictness", [self.strictness], STRICTNESS),
            ("joint", self.exclude, GROUPS),
            ("joint to limit", self.limits, LIMITABLE),
        ):
            for name in given:
                if name not in known:
                    raise EightcountError(f"{name!r:.60} is not a {kind}; choose from {', '.join(known)}")
        if not all(0 <= degrees <= 180 for degrees in self.limits.values()):
            raise EightcountError("a limit must be between 0 and 180 degrees")

    @classmethod
    def of(cls, content: Mapping[str, Any]) -> Self:
        """From JSON, where each key but the clock may be given."""
        try:
            limits = {joint: float(most) for joint, most in dict(content.get("limits", {})).items()}
            exclude, mirrored = tuple(content.get("exclude", ())), bool(content.get("mirrored"))
            return cls(content.get("strictness", "normal"), exclude, limits, mirrored)
        except (TypeError, ValueError, OverflowError) as error:
            raise EightcountError(f"the settings are malformed ({error})") from error

    @property
    def leniency(self) -> float:
        return STRICTNESS[self.strictness]

    @cached_property
    def excluded(self) -> Array:
        """`(JUDGED,)` mask."""
        return np.isin(JUDGED, [joint for group in self.exclude for joint in GROUPS[group]])
