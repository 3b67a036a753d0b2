"""One body in the room from several cameras' views of it."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ..core import series
from ..core import skeleton as sk
from ..core.vec import Array, dot, zeroed
from .lenses import Camera
from .matching import matched_dancer
from .rays import heights_of, intersect, misses_of, planes_of

_LEAST_TRUST = 0.25
_WORST_MISS = 0.04
"""A view is rejected if it misses a point by more than this share of the dancer's height in it."""
_CHUNK = 500
_PARTS = (
    np.r_[sk.SHOULDERS, sk.ELBOWS, sk.WRISTS, sk.HANDS, sk.THUMBS],
    sk.HIPS,
    np.r_[sk.KNEES, sk.ANKLES, sk.TOES, sk.HEELS],
)


@dataclass(frozen=True, eq=False)
class Reconstruction:
    points: Array
    """`(frames, JOINTS, 3)` in the calibration's units and axes; NaN unless two views agree."""
    misses: Array
    """`(frames, JOINTS, cameras)` pixels from where each camera saw the point to where it projects; NaN if unseen."""
    kept: Array
    """The same shape: whether the view was used."""
    offered: int
    """The number of views that there were of the dancer's points."""
    spread: Array
    """`(frames, JOINTS)`: the standard deviation of the position, from the misses and the cameras' geometry."""
    misfit: float
    """The median miss of all the views, as a share of the dancer's height in them."""

    def uncertainty(self, *axes: int) -> Array:
        """Root mean square miss over the views kept, and over these axes too: none, frames (0), or both (0, 1)."""
        count = self.kept.sum((*axes, 2))
        return np.sqrt(np.where(self.kept, self.misses**2, 0).sum((*axes, 2)) / np.where(count, count, np.nan))


def reconstruct(cameras: list[Camera], views: list[Array]) -> Reconstruction:
    """Each view is `(frames, people, JOINTS, 3)`: pixels and trust, of the same moments."""
    seen = matched_dancer(cameras, [np.where(view[..., 2:] >= _LEAST_TRUST, view, np.nan) for view in views])
    parts = [_solve(cameras, seen[start : start + _CHUNK]) for start in range(0, len(seen), _CHUNK)]
    points, misses, kept, looseness = map(np.concatenate, zip(*parts))
    # Two views can agree by chance, so no point is taken to be surer than the typical one.
    freedom = np.maximum(2 * kept.sum(2) - 3, 1)
    noise = np.where(kept.any(2), np.where(kept, misses**2, 0).sum(2) / freedom, np.nan)
    spread = np.sqrt(np.maximum(noise, series.median(noise, 0.0)) * looseness)
    misfit = series.median(misses / heights_of(seen[..., :2].transpose(0, 2, 1, 3))[:, None], np.inf)
    return Reconstruction(points, misses, kept, int(np.isfinite(seen[..., 0]).sum()), spread, misfit)


def _solve(cameras: list[Camera], seen: Array) -> tuple[Array, Array, Array, Array]:
    heights = heights_of(seen[..., :2].transpose(0, 2, 1, 3))
    limit = _WORST_MISS * np.nan_to_num(np.fmax(heights, series.medians(heights)), nan=500.0)[:, None]
    seen = _unswapped(cameras, seen, limit)
    plane, weights = planes_of(cameras, seen), zeroed(seen[..., 2])
    limit = np.broadcast_to(limit, weights.shape)
    points, looseness = np.full((*weights.shape[:2], 3), np.nan), np.zeros(weights.shape[:2])
    shared = (weights > 0).sum(-1) > 1
    points[shared], looseness[shared] = intersect(cameras, plane[shared], weights[shared], 2)
    misses = misses_of(cameras, points, seen)
    if (doubtful := (misses > 0.7 * limit).any(-1)).any():
        rays, pixels, most = plane[doubtful], seen[doubtful], limit[doubtful]
        trust = weights[doubtful] * _agreeing(cameras, rays, pixels, most)
        for _ in range(2):
            trust *= misses_of(cameras, intersect(cameras, rays, trust, 2)[0], pixels) < most
        points[doubtful], looseness[doubtful] = intersect(cameras, rays, trust, 2)
        weights[doubtful], misses[doubtful] = trust, misses_of(cameras, points[doubtful], pixels)
    return points, misses, (weights > 0) & np.isfinite(points[..., :1]), looseness


def _agreeing(cameras: list[Camera], rays: Array, pixels: Array, limit: Array) -> Array:
    """The views that agree with the best supported pair. Least squares would spread a bad one over the rest."""
    trust = zeroed(pixels[..., 2])
    best, agreeing = np.full(len(trust), -np.inf), trust > 0
    for pair in map(list, combinations(range(len(cameras)), 2)):
        tried = intersect([cameras[c] for c in pair], rays[:, pair], trust[:, pair])[0]
        misses = misses_of(cameras, tried, pixels) / (1.5 * limit)
        support = dot(trust, np.fmax(1 - misses**2, 0))
        better = support > best
        best[better], agreeing[better] = support[better], (misses < 1)[better]
    return agreeing


def _unswapped(cameras: list[Camera], seen: Array, limit: Array) -> Array:
    """Exchange left and right in a view where the other views clearly say so."""
    seen = seen.copy()
    if len(cameras) < 3:
        return seen

    def disagreement(part: Array, limit: Array) -> Array:
        points = intersect(cameras, planes_of(cameras, part), zeroed(part[..., 2]))[0]
        return np.nansum(np.minimum(misses_of(cameras, points, part) / limit, 3), (1, 2))

    for joints in _PARTS:
        for _ in range(2):
            now = disagreement(seen[:, joints], limit)
            rows = np.flatnonzero(now > 0.4 * np.isfinite(seen[:, joints][..., 0]).sum((1, 2)))
            if not len(rows):
                break
            tries = np.repeat(seen[rows][None, :, joints], len(cameras), 0)
            for c, tried in enumerate(tries):
                tried[:, :, c] = seen[rows][:, sk.OPPOSITE[joints]][:, :, c]
            costs = np.array([disagreement(tried, limit[rows]) for tried in tries])
            better = np.flatnonzero(costs.min(0) < 0.7 * now[rows])
            seen[rows[better, None], joints] = tries[costs.argmin(0)[better], better]
    return seen
