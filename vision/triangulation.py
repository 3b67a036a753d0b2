"""One body in the room from several cameras' views of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ..core import series
from ..core import skeleton as sk
from ..core.vec import Array, dot, zeroed
from .lenses import Camera
from .matching import View, matched_dancer, picked
from .rays import heights_of, intersect, misses_of, planes_of

_WORST_MISS = 0.04
"""A view is rejected if it misses a point by more than this share of the dancer's height in it."""
_LEADING = 5
"""Where views disagree, pairs of this many of the surest are tried."""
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
        return np.sqrt((self.misses**2).sum((*axes, 2), where=self.kept) / np.where(count, count, np.nan))


def reconstruct(cameras: list[Camera], views: Sequence[View]) -> Reconstruction:
    """The views are of the same moments."""
    picks = matched_dancer(cameras, views)

    def stretch(span: slice) -> tuple[Array, ...]:
        seen = picked(views, span, picks[span])
        heights = heights_of(seen[..., :2].transpose(0, 2, 1, 3))
        return *_solve(cameras, seen, heights), heights, np.isfinite(seen[..., 0]).sum((1, 2))

    points, misses, kept, looseness, heights, offered = series.in_blocks(len(picks), stretch)
    # Two views can agree by chance, so no point is taken to be surer than the typical one.
    freedom = np.maximum(2 * kept.sum(2) - 3, 1)
    noise = np.where(kept.any(2), (misses**2).sum(2, where=kept) / freedom, np.nan)
    spread = np.sqrt(np.maximum(noise, series.median(noise, 0.0)) * looseness)
    rows = series.spread(len(picks), 5000)
    misfit = series.median(misses[rows] / heights[rows, None], np.inf)
    return Reconstruction(points, misses, kept, int(offered.sum()), spread, misfit)


def _solve(cameras: list[Camera], seen: Array, heights: Array) -> tuple[Array, Array, Array, Array]:
    limit = _WORST_MISS * np.nan_to_num(np.fmax(heights, series.medians(heights)), nan=500.0)[:, None]
    # Undoing a lens takes many steps, so each point carries its ray along after its pixels and trust.
    seen = np.concatenate([seen, np.full((*seen.shape[:3], 2), np.nan)], -1)
    shared = np.isfinite(seen[..., 0]).any(-1)
    seen[shared, :, 3:] = planes_of(cameras, seen[shared])
    if len(cameras) > 2:
        _unswap(cameras, seen, limit)
    plane, weights = seen[..., 3:], zeroed(seen[..., 2])
    limit = np.broadcast_to(limit, weights.shape)
    points, looseness = np.full((*weights.shape[:2], 3), np.nan), np.zeros(weights.shape[:2])
    shared, misses = (weights > 0).sum(-1) > 1, np.full(weights.shape, np.nan)
    points[shared], looseness[shared] = intersect(cameras, plane[shared], weights[shared], 2)
    misses[shared] = misses_of(cameras, points[shared], seen[shared])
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
    ranks = np.argsort(np.argsort(-trust, kind="stable"))
    for first, second in combinations(range(min(len(cameras), _LEADING)), 2):
        tried = intersect(cameras, rays, trust * ((ranks == first) | (ranks == second)))[0]
        misses = misses_of(cameras, tried, pixels) / (1.5 * limit)
        support = dot(trust, np.fmax(1 - misses**2, 0))
        better = support > best
        best[better], agreeing[better] = support[better], (misses < 1)[better]
    return agreeing


def _unswap(cameras: list[Camera], seen: Array, limit: Array) -> None:
    """Exchange left and right in a view where the other views clearly say so."""

    def disagreement(part: Array, limit: Array) -> Array:
        points = intersect(cameras, part[..., 3:], zeroed(part[..., 2]))[0]
        return zeroed(np.minimum(misses_of(cameras, points, part) / limit, 3)).sum((1, 2))

    for pairs in _PARTS:
        joints, rows = pairs[np.isfinite(seen[:, [pairs, sk.OPPOSITE[pairs]]]).any((0, 1, 3, 4))], np.arange(len(seen))
        for _ in range(2):
            part = seen[rows[:, None], joints]
            now = disagreement(part, limit[rows])
            poor = now > 0.4 * np.isfinite(part[..., 0]).sum((1, 2))
            if not len(rows := rows[poor]):
                break
            tries = np.repeat(part[None, poor], len(cameras), 0)
            for c, tried in enumerate(tries):
                tried[:, :, c] = seen[rows[:, None], sk.OPPOSITE[joints], c]
            costs = np.array([disagreement(tried, limit[rows]) for tried in tries])
            better = np.flatnonzero(costs.min(0) < 0.7 * now[poor])
            seen[(rows := rows[better])[:, None], joints] = tries[costs.argmin(0)[better], better]
