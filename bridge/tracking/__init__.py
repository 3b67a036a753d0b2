"""From whatever a sensor reports to one learner, in a level room, fit to score and to show."""

from dataclasses import replace

import numpy as np

from ...core import skeleton as sk
from ...core.derive import derive_joints, derive_landmarks
from ...core.flips import Unflipper
from ...core.motion import Motion
from ...core.orient import rotations_of
from ..sources.base import Sighting, Source
from .identity import Follower
from .steady import Kalman, with_lengths
from .survey import Survey

_NOBODY = np.full((1, len(sk.JOINTS), 3), np.nan), np.zeros((1, len(sk.JOINTS)))


class Tracker:
    def __init__(self, source: Source) -> None:
        self._source, self._follower = source, Follower()
        self.start_over()

    def start_over(self) -> None:
        """Measure the room and the body afresh."""
        self.survey = Survey(self._source.live, self._source.view is not None)
        self._unflipper, self._filter = Unflipper(), Kalman(self._source.jitter)

    def update(self, sighting: Sighting, dancing: bool) -> tuple[Motion, Motion] | None:
        """The learner as measured and as shown, a frame of each; None once they are lost."""
        places = {name: body.positions[0] for name, body in sighting.bodies.items()}
        name, is_new = self._follower.choose(sighting.time, places, dancing)
        if is_new:
            self.start_over()
        if name is None:
            measured = Motion(np.array([sighting.time]), *_NOBODY)
        else:
            body = replace(sighting.bodies[name], times=np.array([sighting.time]))
            if self._source.live:
                body = derive_landmarks(derive_joints(body), self.survey.size)
            self.survey.add(body, sighting.up, dancing, sighting.height)
            measured = self._unflipper.repair(self.survey.levelled(body))
        shown = measured
        if self._source.jitter:
            positions, confidence = self._filter.update(sighting.time, measured.positions[0], measured.confidence[0])
            shown = Motion(measured.times, with_lengths(positions, self.survey.lengths)[None], confidence[None])
        if np.isnan(shown.positions).all():
            return None
        return measured, replace(shown, rotations=rotations_of(shown))
