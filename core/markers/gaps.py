"""Filling a marker's gaps from the markers that move rigidly with it."""

from itertools import combinations

import numpy as np

from .. import quat, series
from ..vec import Array, X, Y, angle, length

_NEIGHBOURS = 6
_STIFF = 0.012
"""How much the distance between rigid neighbours may vary, in heights of the whole set of markers."""
_SHORT_GAP = 0.15


def frame_of(a: Array, b: Array, c: Array) -> Array:
    """A rotation that is fixed to three points."""
    return quat.frame(X, b - a, Y, c - a)


def fill_gaps(points: Array, rate: float) -> None:
    """In `(frames, markers, 3)`, in place. Gaps that nothing can bridge stay NaN."""
    samples = points[series.spread(len(points), 300)]
    distances = length(samples[:, :, None] - samples[:, None])
    typical = series.average(distances)
    wobble = np.nan_to_num(np.sqrt(series.average((distances - typical) ** 2)), nan=np.inf)
    height = np.fmax.reduce(typical.ravel())
    # Twice, so that a marker that was mended can mend its neighbour.
    for marker in np.flatnonzero(np.isnan(points[..., 0]).any(0)).tolist() * 2:
        close = (wobble[marker] < _STIFF * height) & (typical[marker] < 0.35 * height)
        ranked = [
            other for other in np.argsort(wobble[marker] + 0.01 * typical[marker]) if other != marker and close[other]
        ]
        for trio in sorted(
            combinations(ranked[:_NEIGHBOURS], 3), key=lambda trio: wobble[np.ix_([marker, *trio], trio)].sum()
        ):
            missing = np.flatnonzero(np.isnan(points[:, marker, 0]))
            if (
                not np.isfinite(points[missing[:, None], trio, 0]).all(1).any()
                or wobble[np.ix_(trio, trio)].max() > 2 * _STIFF * height
            ):
                continue
            a, b, c = points[:, trio].swapaxes(0, 1)
            if series.median(np.sin(angle(b - a, c - a)), 0.0) > 0.2:
                # Its place among the three is carried from one side of the gap to the other, so nothing jumps.
                frame = frame_of(a, b, c)
                place = series.fill(quat.unrotate(frame, points[:, marker] - a))
                points[missing, marker] = (a + quat.rotate(frame, place))[missing]
    for track in points.swapaxes(0, 1):
        bridged = series.fill(track)
        for start, stop in series.runs(np.isnan(track[:, 0])):
            if start > 0 and stop < len(track) and stop - start <= _SHORT_GAP * rate:
                track[start:stop] = bridged[start:stop]
