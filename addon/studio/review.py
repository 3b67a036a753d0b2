"""The takes on the shelf, scored one to a tick, and the one that is being looked at."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...core import formats, learners
from ...core.assessment import Assessment, assess
from ...core.errors import EightcountError, naming
from ...core.formats import take_file
from ...core.progress import Progress, progress_of
from ...core.routine import Routine
from ...core.take import Marks, Take
from ...core.vec import Array
from ..operator import path_of, redraw
from ..preferences import preferences, takes_folder

UNNAMED = "You"


def _edition(path: Path) -> tuple[Path, int, int]:
    with naming(path):
        return path, path.stat().st_mtime_ns, path.stat().st_size


class Review:
    def __init__(self, routine: Routine) -> None:
        self._routine = routine
        self._guests: list[Path] = []
        self.takes: dict[Path, Assessment] = {}
        self.unread: dict[Path, str] = {}
        self.pending: list[Path] = []
        self.learners: list[Progress] = []
        self.path: Path | None = None
        self.take: Assessment | None = None
        self.marks = Marks()
        self.compared: Path | None = None
        self.earlier: Array | None = None
        """The scores of the take compared with, on this one's clock."""
        self._known: dict[tuple[Path, int, int], Assessment | str | None] = {}
        self._source: tuple | None = None
        self._newest, self._owner = False, preferences().learner

    @property
    def progress(self) -> Progress | None:
        """Of whoever danced the take on show."""
        own = self.path and self.takes.get(self.path)
        return next((learner for learner in self.learners if own in learner.takes), None)

    def refresh(self, newest: bool = False) -> None:
        self._source, self._newest = None, newest

    def invite(self, path: Path | None, alone: bool = False) -> None:
        """List a take from outside the folder with the learner's own, until another learner comes."""
        kept = [] if alone or preferences().learner != self._owner else self._guests
        self._guests, self._owner = [*filter(None, [path]), *kept], preferences().learner
        self.refresh(newest=True)

    def forget(self) -> None:
        self._known.clear()
        self.invite(None, alone=True)

    def tick(self, chosen: Any) -> None:
        is_class = chosen.whose == "CLASS"
        source = (is_class, chosen.folder if is_class else learners.folder_of(takes_folder(), preferences().learner))
        if preferences().learner != self._owner:
            self.invite(None)
        if source != self._source:
            # On a shared machine, the last learner's take must not stay on show.
            if self._newest or self._source is not None:
                chosen.take = ""
            self._source, self._newest, self.takes, self.unread = source, False, {}, {}
            own = learners.takes_in(path_of(str(source[1])), deep=is_class) if source[1] else []
            self.pending = list(dict.fromkeys(self._guests * (not is_class) + own))
            self._list()
        if self.pending:
            while self.pending and not self._add(self.pending.pop(0), is_class):
                pass
            self._list()
        if not chosen.take and self.takes:
            chosen.take = str(next(iter(self.takes)))
        if (path := path_of(chosen.take) if chosen.take else None) != self.path:
            self._show(path)

    def mark(self, marks: Marks) -> None:
        """Saved in the take at once."""
        if self.path and self.take:
            take_file.amend(self.path, self.path, marks=marks)
            self.marks, self.take = marks, self.take.marked(marks)
            if self.path in self.takes:
                self.takes[self.path] = self.takes[self.path].marked(marks)
            self._list()

    def compare(self, path: Path | None) -> None:
        self.compared, self.earlier = path, None
        if self.take and path and (other := self.takes.get(path)):
            ours, theirs = self.take.score.timeline, other.score.timeline
            self.earlier = np.interp(
                self.take.start + ours.times, other.start + theirs.times, theirs.scores, np.nan, np.nan
            )

    def _add(self, path: Path, is_class: bool) -> bool:
        """Returns whether that took any time."""
        try:
            key = _edition(path)
        except EightcountError:
            return False
        if fresh := key not in self._known:
            try:
                self._known[key] = (found := self._assess(path)) and found[0].light()
            except EightcountError as error:
                self._known[key] = str(error).replace(str(path), path.name)
        if isinstance(known := self._known[key], Assessment):
            self.takes[path] = known if is_class or known.learner != path.stem else replace(known, learner=UNNAMED)
        elif known or is_class:
            self.unread[path] = known or f"{path.name}: it is a take of another routine"
        return fresh

    def _assess(self, path: Path) -> tuple[Assessment, Marks] | None:
        """None for a take of another routine."""
        take = formats.read_routine(path)
        if not isinstance(take, Take) or (take.playback and not take.playback.is_kin_to(self._routine)):
            return None
        if isinstance(known := self._known.get(_edition(path)), Assessment):
            return replace(known, motion=take.motion), take.marks
        return assess(self._routine, take), take.marks

    def _show(self, path: Path | None) -> None:
        self.path, self.take = path, None
        if path and path.exists() and (found := self._assess(path)):
            self.take, self.marks = found
            self.take = replace(self.take, learner=self.takes.get(path, self.take).learner)
        self.compare(None)
        redraw()

    def _list(self) -> None:
        self.learners = progress_of(self._routine, list(self.takes.values())[::-1])
        paths, rows = {id(take): path for path, take in self.takes.items()}, bpy.context.window_manager.eightcount_takes
        rows.clear()
        for take in (take for learner in self.learners for take in learner.takes[::-1]):
            rows.add().name = str(paths[id(take)])
        redraw()
