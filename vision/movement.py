"""Where something moves, by subtracting the room as it has lately been. It costs a fiftieth of a detection."""

import numpy as np

from ..core import series
from ..core.vec import Array
from .blazepose import Region
from .extra import Image

_CELLS = 64
"""Along the picture's longer side."""
_MEMORY = 1.0
"""Seconds in which whatever keeps still becomes part of the room."""
_LEAST_CHANGE, _LEAST_CELLS = 9.0, 3


class Movement:
    def __init__(self) -> None:
        self._room, self._time, self._cell = np.zeros(0), 0.0, 1.0
        self._moving = np.zeros((1, 1), bool)

    @property
    def dark(self) -> bool:
        return bool(self._room.size and self._room.max() < 25)

    def see(self, time: float, picture: Image.Image) -> None:
        self._cell = max(picture.size) / _CELLS
        size = np.maximum(np.round(np.array(picture.size) / self._cell), 1).astype(int)
        samples = picture.resize(tuple((4 * size).tolist()), Image.Resampling.NEAREST)
        now = np.asarray(samples.reduce(4), np.float32)[..., :3]
        if self._room.shape != now.shape:
            self._room = now
        # A camera that changes its exposure brightens everything alike.
        self._room = self._room * np.median((now[::3, ::3] + 8) / (self._room[::3, ::3] + 8))
        change = np.abs(now - self._room).max(-1)
        self._moving = change > max(_LEAST_CHANGE, 5 * float(np.median(change[::3, ::3])))
        self._room += (now - self._room) * min((time - self._time) / _MEMORY, 1)
        self._time = time

    def regions(self, known: list[Array]) -> list[Region]:
        """Round each patch of movement, the largest first, apart from that of bodies with these `(n, 2)` pixels."""
        moving = self._moving.copy()
        for pixels in known:
            margin = 0.15 * np.ptp(pixels, axis=0).max()
            left, top, right, bottom = (np.r_[pixels.min(0) - margin, pixels.max(0) + margin] / self._cell).clip(0)
            moving[int(top) : int(bottom) + 1, int(left) : int(right) + 1] = False
        found = []
        # People stand side by side, so columns are enough to tell them apart.
        for left, right in series.runs(series.widen(moving.any(0), 1)):
            rows = np.flatnonzero(moving[:, left:right].any(1))
            if (cells := moving[:, left:right].sum()) >= _LEAST_CELLS:
                side = 1.3 * max(right - left, np.ptp(rows) + 1, _CELLS / 5)
                centre = np.array([left + right, rows[0] + rows[-1] + 1]) / 2
                found.append((cells, Region(self._cell * centre, self._cell * side)))
        return [region for _, region in sorted(found, key=lambda entry: -entry[0])]
