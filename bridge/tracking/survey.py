"""What stays the same while a learner dances: which way is up, where the floor is, and how long their bones are."""

from dataclasses import replace

import numpy as np

from ...core import quat
from ...core import skeleton as sk
from ...core.conventions import floor_height, levelling
from ...core.motion import Motion
from ...core.vec import Array, Z, angle

_EVERY = 0.2
_ENOUGH, _MOST = 25, 150
_KNOCKED = np.radians(3)


class Survey:
    """It settles within seconds, and is then left alone, so that a jump or floor work cannot move the floor."""

    def __init__(self, live: bool, camera: bool) -> None:
        self._live, self._camera = live, camera
        self._frames: list[Motion] = []
        self._up: Array | None = None
        self._turn, self._stale = quat.IDENTITY, False
        self.floor, self.size = 0.0, 1.0
        self.lengths = np.full(len(sk.JOINTS), np.nan)

    def add(self, body: Motion, up: Array | None, dancing: bool, height: float | None = None) -> None:
        """`up` and `height` are the sensor's own word, as in a `Sighting`."""
        if height is not None:
            self.floor, self._live, self._camera = -height, False, False
        frames = self._frames
        if up is not None and (self._up is None or angle(up, self._up) > _KNOCKED):
            self._up = up
            frames.clear()
        if len(frames) >= (_ENOUGH if dancing else _MOST) or (frames and body.times[0] - frames[-1].times[0] < _EVERY):
            return
        frames.append(body)
        self._stale = True
        if len(frames) == 1:
            self.refine()

    def refine(self) -> None:
        """Take the frames that were added into account. It is slow, so it is for the time between frames."""
        frames = self._frames
        if not self._stale:
            return
        self._stale = False
        times, positions, confidence = map(np.concatenate, zip(*((f.times, f.positions, f.confidence) for f in frames)))
        sample = Motion(times, positions, confidence)
        self.lengths = replace(sample, positions=sample.seen).lengths()
        self.size = float(np.nan_to_num(sample.size(), nan=1.0))
        if self._camera:
            self._turn = levelling(sample) if self._up is None else quat.between(self._up, Z)
        if self._live:
            floor = floor_height(sample.moved(self._turn))
            self.floor = floor if self._camera or abs(floor) > 0.12 else 0.0

    def levelled(self, body: Motion) -> Motion:
        return body.moved(self._turn, -self.floor * Z) if self._camera or (self._live and self.floor) else body
