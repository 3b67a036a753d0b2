"""Which of the people in each view is the dancer. Each pair in two views proposes a body, and all the views vote."""

from collections.abc import Sequence
from itertools import combinations, permutations

import numpy as np

from ..core import series
from ..core.vec import Array, length
from .detections import Detections
from .keypoints import BODY
from .lenses import Camera
from .linking import MOMENT, merits_of
from .rays import heights_of, intersect, misses_of, planes_of
from .sides import traced

View = Detections | Array
"""`(frames, people, JOINTS, 3)`: pixels and trust."""
_LEAST_TRUST = 0.25
_OTHER_SIDE = np.arange(len(BODY)) ^ 1
_SAME_PERSON = 0.1
"""The most that a view may miss a body by, as a share of its height."""
_PROPOSALS = 12
_STRIDE = 0.2
"""Heights that a body may move from one frame to the next."""
_LEAP, _CHANGE = 20, 2000
"""Frames' votes that it costs to move a height more than that; and to do so onto someone who was there already."""


def matched_dancer(cameras: list[Camera], views: Sequence[View]) -> Array:
    """`(frames, cameras)`: which of each view's people it is, or -1."""
    frames = np.arange(len(views[0]))
    if all((view.people if isinstance(view, Detections) else view).shape[1] == 1 for view in views):
        return np.zeros((len(frames), len(views)), int)
    votes, places, picks = series.in_blocks(
        len(frames), lambda span: _proposals(cameras, [_clear(view[span]) for view in views])
    )
    rows = series.spread(len(frames), 50)
    sample = picked(views, rows, picks[rows, votes[rows].argmax(1)])
    height = series.median(heights_of(intersect(cameras, planes_of(cameras, sample), np.ones(len(cameras)))[0]), 1.0)
    path = _steadiest(places / height, votes)
    return np.where(path[:, None] >= 0, picks[frames, path], -1)


def picked(views: Sequence[View], frames: slice | Array, picks: Array) -> Array:
    """`(frames, JOINTS, cameras, 3)`, given `(frames, cameras)` as from `matched_dancer`."""
    people = np.stack([view[frames][np.arange(len(pick)), pick] for view, pick in zip(views, picks.T)], 2)
    return np.where(picks[:, None, :, None] >= 0, _clear(people), np.nan)


def _clear(points: Array) -> Array:
    return np.where(points[..., 2:] >= _LEAST_TRUST, points, np.nan)


def better_order(cameras: list[Camera], views: Sequence[View]) -> list[int] | None:
    """The view for each camera, if another order fits their main people far better than the one given."""
    count, sample = len(cameras), series.spread(len(views[0]), 12)
    seen, given = np.stack([view[sample][:, 0, BODY] for view in views], 2), list(range(count))
    swaps = ([b if c == a else a if c == b else c for c in given] for a, b in combinations(given, 2))
    orders = list(map(list, permutations(given))) if count <= 5 else [given, *swaps]

    def miss(order: list[int]) -> float:
        points = intersect(cameras, planes_of(cameras, seen[:, :, order]), np.ones(count))[0]
        return float(series.average(np.minimum(misses_of(cameras, points, seen[:, :, order]), 200).ravel()))

    best = min(orders, key=miss)
    return best if miss(best) < 0.5 * miss(given) - 1 else None


def _proposals(cameras: list[Camera], views: list[Array]) -> tuple[Array, Array, Array]:
    """Each frame's best few bodies: their votes, their places, and who they are in every view."""
    bodies, heights = [view[:, :, BODY] for view in views], [heights_of(view[..., :2]) for view in views]
    planes = [camera.plane(body[..., :2]) for camera, body in zip(cameras, bodies)]
    merits = list(map(_merits, bodies, heights))
    shape = len(views[0]), _PROPOSALS
    votes, places, picks = np.zeros(shape), np.full((*shape, 3), np.nan), np.full((*shape, len(views)), -1, np.int8)
    # Two people who are each part of a body that most views agree on have nothing more to propose.
    settled = [np.zeros(view.shape[:2], bool) for view in views]
    for a, b in combinations(range(len(cameras)), 2):
        for one, other in np.ndindex(views[a].shape[1], views[b].shape[1]):
            if not len(rows := np.flatnonzero(~(settled[a][:, one] & settled[b][:, other]))):
                continue
            rays = np.stack([planes[a][rows, one], planes[b][rows, other]], 2)
            shared = np.isfinite(rays[..., 0].sum(2)).sum(1) >= 4
            rows, body = rows[shared], intersect([cameras[a], cameras[b]], rays[shared], np.ones(2))[0]
            pick, near = np.zeros((len(rows), len(views)), int), np.zeros((len(rows), len(views)))
            for c, camera in enumerate(cameras):
                pick[:, c], near[:, c] = _nearest(camera.pixels(body), bodies[c][rows, ..., :2], heights[c][rows])
            vote = sum(near[:, c] * merit[rows, pick[:, c]] for c, merit in enumerate(merits)) * ((near > 0).sum(1) > 1)
            firm = near.sum(1) > max(len(views) / 2, 2)
            for c, done in enumerate(settled):
                done[rows, pick[:, c]] |= firm & (near[:, c] > 0)
            pick[near == 0] = -1
            # Only one is kept of those that name the same people.
            same = (picks[rows] == pick[:, None]).all(2)
            slot = np.where(same.any(1), same.argmax(1), votes[rows].argmin(1))
            better = vote > votes[rows, slot]
            at = rows[better], slot[better]
            votes[at], places[at], picks[at] = vote[better], series.average(body[better], 1), pick[better]
    return votes, places, picks


def _merits(bodies: Array, heights: Array) -> Array:
    """Of one view's people, each taken to be whoever was nearest a moment before."""
    frames = np.arange(len(bodies))
    earlier = bodies[np.abs(frames - MOMENT).clip(max=len(frames) - 1)]
    apart = series.average(length(bodies[:, :, None, :, :2] - earlier[:, None, :, :, :2]), 3)
    return merits_of(bodies, earlier[frames[:, None], np.fmin(apart, np.inf).argmin(2)], heights)


def _nearest(body: Array, people: Array, heights: Array) -> tuple[Array, Array]:
    """Which of a view's people a body falls on, and how nearly, from 0 to 1. Left and right may be exchanged."""
    apart = np.fmin(length(body[:, None] - people), length(body[:, None, _OTHER_SIDE] - people))
    apart = np.fmin(series.medians(apart.transpose(2, 0, 1)) / heights, np.inf)
    return apart.argmin(1), np.maximum(1 - apart.min(1) / _SAME_PERSON, 0)


def _steadiest(places: Array, votes: Array) -> Array:
    """For each frame the proposal, or -1 for none, that gathers most votes without leaping from person to person."""
    votes = np.c_[
        np.where(votes > 0, votes / series.median(np.where(votes.any(1), votes.max(1), np.nan), 1.0), -np.inf),
        np.zeros(len(votes)),
    ]
    places = np.concatenate([places, np.nan * places[:, :1]], 1)
    totals, back = votes[0], np.zeros(votes.shape, np.int8)
    for frame in range(1, len(votes)):
        here, last = places[frame], places[frame - 1]
        leaps = length(here[:, None] - last) - _STRIDE
        # Whoever was in the frame before has not just been found again, but is someone else.
        costs = np.where((leaps[:, :-1] < 0).any(1, keepdims=True), _CHANGE, _LEAP)
        ways = totals - costs * np.minimum(np.fmax(leaps, 0), 0.5)
        back[frame], totals = ways.argmax(1), ways.max(1) + votes[frame]
        # A path that waits for the dancer remembers where they were.
        here[-1] = last[back[frame, -1]]
    path = traced(back, int(totals.argmax()))
    return np.where(path < _PROPOSALS, path, -1)
