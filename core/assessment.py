"""A recording with its score and its teacher's marks: what the review, the video and the report all show."""

from dataclasses import dataclass, replace

import numpy as np

from .motion import Motion
from .routine import Routine
from .scoring import Score, Settings, score
from .scoring.points import grade
from .take import WHOLE, Marks, Take, matched, playback_of

_DEFAULTS = Settings()


@dataclass(frozen=True, eq=False)
class Assessment:
    learner: str
    routine: Routine
    """The passage that was danced, in the revision that it was danced to."""
    motion: Motion
    """The learner's, for showing."""
    score: Score
    """With the teacher's grades, where they gave any."""
    start: float = 0.0
    """Seconds into the whole routine at which the passage starts."""
    date: str = ""
    comments: tuple[tuple[float, str], ...] = ()
    note: str = ""
    """What a reader of the score must know about the routine that it was scored against."""

    def marked(self, marks: Marks) -> "Assessment":
        moves = tuple(
            replace(move, grade=marks.grades.get(str(n)) or grade(move.total), overruled=str(n) in marks.grades)
            for n, move in enumerate(self.score.moves, 1)
        )
        result = replace(self.score, moves=moves, awarded=marks.grades.get(WHOLE))
        return replace(self, score=result, comments=tuple(sorted(marks.comments)))

    def light(self) -> "Assessment":
        """Without the learner's frames, for keeping a whole class in memory."""
        return replace(self, motion=self.motion[np.arange(1)])

    def to_json(self) -> dict:
        comments = [{"time": time, "text": text} for time, text in self.comments]
        about = {"name": self.learner, "revision": self.routine.revision, "note": self.note or None}
        return about | self.score.to_json() | {"comments": comments}


def assess(routine: Routine, recording: Routine, settings: Settings = _DEFAULTS) -> Assessment:
    passage, measured, settings = matched(routine, recording, settings)
    found = Assessment(recording.name, passage, recording.motion, score(passage, measured, settings))
    if not isinstance(recording, Take):
        return found
    found = replace(found, learner=recording.learner or recording.name, date=recording.date)
    if played := playback_of(routine, recording):
        other = f"Scored against revision {passage.revision} of the routine, which it was danced to and which differs"
        return replace(found, start=played.start, note="" if played.is_of(routine) else other).marked(recording.marks)
    if recording.playback is None:
        return found.marked(recording.marks)
    return replace(found, note="It was danced to another routine or revision, so it is scored as a plain recording")
