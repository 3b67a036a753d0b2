"""How well a learner danced a routine. docs/scoring.md explains it for teachers."""

from .joints import JUDGED
from .live import Instant, LiveScorer
from .result import Score, level
from .scorer import score
from .settings import Clock, Settings

__all__ = ["JUDGED", "Clock", "Instant", "LiveScorer", "Score", "Settings", "level", "score"]
