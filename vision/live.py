"""A body from each picture as it comes, by the steps that read a video, but looking only backward."""

from collections import deque

import numpy as np

from ..core import skeleton as sk
from ..core.motion import Motion
from .keypoints import Sightings
from .monocular import CLEARING, LONGEST_JUMP, Optics, Setting, Views, bodies, is_whole, landed, soles, survey
from .sides import Sides, read_as

_EVERY = 0.2
_ENOUGH, _MOST = 25, 50
"""Frames in the survey. With enough of the whole body it is left alone during a dance; else it keeps the latest."""
_PACING = 0.25


class LiveBody:
    def __init__(self, optics: Optics) -> None:
        self._optics, self._sides = optics, Sides()
        self._sample: deque[Sightings] = deque(maxlen=_MOST)
        self._soles: deque[tuple[float, float]] = deque()
        self._setting: Setting | None = None
        self._time, self._distance, self._noted, self._whole = -np.inf, 1.0, 0, 0
        self._clarity = np.ones((1, len(sk.JOINTS)))
        self.camera_height = 0.0

    def see(self, seen: Sightings, dancing: bool) -> Motion:
        """One frame, on a floor at zero, with the camera above the origin and looking along Y."""
        time = float(seen.times[0])
        seen = read_as(seen, np.array([self._sides.follow(seen)[0]]))
        setting = self._surveyed(seen, dancing)
        views = Views.of(seen, self._optics, setting.up)
        lifted = views.lifted(setting.up, setting.lengths)
        hips = views.hips(lifted.directions * setting.lengths[:, None])
        passed, self._time = time - self._time, time
        share = min(passed / _PACING, 1)
        if seen.clarity is not None:
            self._clarity = self._clarity + (seen.clarity - self._clarity) * min(passed / (2 * CLEARING), 1)
        self._distance *= (hips[0, 2] / self._distance) ** share
        body = bodies(seen.times, views, lifted, hips * self._distance / hips[0, 2], setting, self._clarity)
        self._soles.append((time, float(soles(body)[0])))
        while time - self._soles[0][0] > LONGEST_JUMP:
            self._soles.popleft()
        floor = np.quantile([height for _, height in self._soles], 0.1, keepdims=True)
        self.camera_height += 0.2 * share * (-floor[0] - self.camera_height) if self.camera_height else -floor[0]
        return landed(body, np.minimum(floor, self._soles[-1][1]))

    def _surveyed(self, seen: Sightings, dancing: bool) -> Setting:
        sample = self._sample
        settled = dancing and self._whole >= _ENOUGH
        if not (sample and (settled or seen.times[0] - sample[-1].times[0] < _EVERY)):
            sample.append(seen)
            self._noted += 1
            self._whole = sum(int(is_whole(frame)[0]) for frame in sample)
            if self._noted < 5 or self._noted % 5 == 0:
                self._setting = None
        self._setting = self._setting or survey(_joined(sample), self._optics)
        return self._setting


def _joined(frames: deque[Sightings]) -> Sightings:
    return Sightings(*map(np.concatenate, zip(*((frame.times, frame.pixels, frame.trust) for frame in frames))))
