"""Where a learner's frames come from."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from ..core.errors import EightcountError
from ..core.motion import Motion
from ..core.orient import rotations_of
from ..core.routine import Routine

Source = Iterator[Motion]
"""Single frames, stamped with the seconds from the start at which each is due."""
Read = Callable[[Path], Routine]


def open_source(name: str, read: Read) -> Source:
    kind, _, path = name.partition(":")
    if kind != "replay" or not path:
        raise EightcountError(f"there is no source {name!r}; use replay:FILE")
    return replay(read(Path(path)).motion)


def replay(motion: Motion) -> Source:
    # With the whole file at hand, twists can be steadied in a way that a client could not, frame by frame.
    whole = replace(motion, rotations=rotations_of(motion))
    return (whole[frame : frame + 1] for frame in range(len(whole)))
