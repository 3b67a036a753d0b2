"""Which of the people in each view is the dancer. Each pair in two views proposes a body, and all the views vote."""

from collections.abc import Iterator
from itertools import combinations, permutations

import numpy as np

from ..core import series
from ..core import skeleton as sk
from ..core.vec import Array, length, zeroed
from .lenses import Camera
from .rays import heights_of, intersect, misses_of, planes_of

_BODY = np.r_[sk.UPPER, sk.MIDDLE, sk.LOWER]
_OTHER_SIDE = np.arange(len(_BODY)) ^ 1
_SAME_PERSON = 0.1
"""The most that a view may miss a body by, as a share of its height."""
_PROPOSALS = 12


def matched_dancer(cameras: list[Camera], views: list[Array]) -> Array:
    """`(frames, JOINTS, cameras, 3)` from each camera's `(frames, people, JOINTS, 3)`."""
    frames = np.arange(len(views[0]))
    if all(view.shape[1] == 1 for view in views):
        return _picked(views, np.zeros((len(frames), len(views)), int))
    votes, places = np.zeros((len(frames), _PROPOSALS)), np.full((len(frames), _PROPOSALS, 3), np.nan)
    picks = np.full((len(frames), _PROPOSALS, len(views)), -1)
    for rows, vote, place, pick in _proposals(cameras, views):
        # Each frame keeps its best few, and only one of those that name the same people.
        same = (picks[rows] == pick[:, None]).all(2)
        slot = np.where(same.any(1), same.argmax(1), votes[rows].argmin(1))
        better = vote > votes[rows, slot]
        at = rows[better], slot[better]
        votes[at], places[at], picks[at] = vote[better], place[better], pick[better]
    sample = _picked(views, picks[frames, votes.argmax(1)])[series.spread(len(frames), 50)]
    height = series.median(heights_of(intersect(cameras, planes_of(cameras, sample), np.ones(len(cameras)))[0]), 1.0)
    path = _steadiest(places / height, votes)
    return _picked(views, np.where(path[:, None] >= 0, picks[frames, path], -1))


def better_order(cameras: list[Camera], views: list[Array]) -> list[int] | None:
    """The view for each camera, if another order fits their main people far better than the one given."""
    count, sample = len(cameras), series.spread(len(views[0]), 12)
    seen, given = np.stack([view[sample, 0][:, _BODY] for view in views], 2), list(range(count))
    swaps = ([b if c == a else a if c == b else c for c in given] for a, b in combinations(given, 2))
    orders = list(map(list, permutations(given))) if count <= 5 else [given, *swaps]

    def miss(order: list[int]) -> float:
        points = intersect(cameras, planes_of(cameras, seen[:, :, order]), np.ones(count))[0]
        return float(series.average(np.minimum(misses_of(cameras, points, seen[:, :, order]), 200).ravel()))

    best = min(orders, key=miss)
    return best if miss(best) < 0.5 * miss(given) - 1 else None


def _picked(views: list[Array], picks: Array) -> Array:
    people = np.stack([view[np.arange(len(view)), pick] for view, pick in zip(views, picks.T)], 2)
    return np.where(picks[:, None, :, None] >= 0, people, np.nan)


def _proposals(cameras: list[Camera], views: list[Array]) -> Iterator[tuple[Array, Array, Array, Array]]:
    """The frames in which a pair was seen, and for each the votes, the body's place, and who it is in every view."""
    bodies, heights = [view[:, :, _BODY] for view in views], [heights_of(view[..., :2]) for view in views]
    planes = [camera.plane(body[..., :2]) for camera, body in zip(cameras, bodies)]
    for a, b in combinations(range(len(cameras)), 2):
        for one, other in np.ndindex(views[a].shape[1], views[b].shape[1]):
            rays = np.stack([planes[a][:, one], planes[b][:, other]], 2)
            rows = np.flatnonzero(np.isfinite(rays[..., 0].sum(2)).sum(1) >= 4)
            body = intersect([cameras[a], cameras[b]], rays[rows], np.ones(2))[0]
            vote, pick = np.zeros(len(rows)), np.full((len(rows), len(views)), -1)
            for c, camera in enumerate(cameras):
                wanted, people = camera.pixels(body)[:, None], bodies[c][rows, ..., :2]
                apart = np.fmin(length(wanted - people), length(wanted - people[:, :, _OTHER_SIDE]))
                apart = np.fmin(series.medians(apart.transpose(2, 0, 1)) / heights[c][rows], np.inf)
                best, near = apart.argmin(1), np.maximum(1 - apart.min(1) / _SAME_PERSON, 0)
                pick[:, c] = np.where(near > 0, best, -1)
                # The dancer is the one whom the cameras were set up for: large and clear in many of them.
                vote += zeroed(near * heights[c][rows, best] * zeroed(bodies[c][rows, best, :, 2]).mean(1))
            yield rows, vote * ((pick >= 0).sum(1) > 1), series.average(body, 1), pick


def _steadiest(places: Array, votes: Array) -> Array:
    """For each frame the proposal, or -1 for none, that gathers most votes without leaping from person to person."""
    votes = np.c_[np.where(votes > 0, votes / max(votes.max(), 1e-9), -np.inf), np.zeros(len(votes))]
    # A path that waits for the dancer remembers where they were.
    totals, last, back = votes[0], np.r_[places[0], np.full((1, 3), np.nan)], np.zeros(votes.shape, int)
    for frame in range(1, len(votes)):
        leaps = zeroed(length(places[frame][:, None] - last))
        ways = totals - np.r_[20 * np.clip(leaps - 0.2, 0, 0.5), np.zeros((1, len(last)))]
        back[frame] = ways.argmax(1)
        totals, last = ways.max(1) + votes[frame], np.r_[places[frame], last[back[frame, -1:]]]
    path = np.full(len(votes), totals.argmax())
    for frame in range(len(votes) - 1, 0, -1):
        path[frame - 1] = back[frame, path[frame]]
    return np.where(path < _PROPOSALS, path, -1)
