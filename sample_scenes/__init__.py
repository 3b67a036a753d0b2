"""Sample lessons, as the code that authors them. Each module has a `routine()`."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..core.routine import Routine

LESSONS = {
    "slow_waltz": ("Slow waltz", "Ballroom, for beginners, in threes"),
    "first_steps": ("First steps", "Lyrical jazz, for improvers, in eights"),
    "charleston": ("Charleston", "Twenties jazz, for advanced dancers; it speeds up"),
}


def lesson(key: str) -> "Routine":
    return import_module(f".{key}", __package__).routine()
