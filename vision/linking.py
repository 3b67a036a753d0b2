"""Following each person through one camera's frames, which list them in no order, and choosing the dancer."""

from dataclasses import dataclass

import numpy as np

from ..core import series
from ..core.errors import EightcountError
from ..core.vec import Array, length, zeroed
from .detections import Detections
from .keypoints import BODY, choose_subject

MOMENT = 6
"""Frames over which liveliness is measured."""
_LONGEST_WAIT = 120
"""Frames after which someone is no longer known by their place."""
_MOST_PEOPLE, _CHUNK = 12, 4096


@dataclass(eq=False)
class _Someone:
    bodies: Array
    """On each frame; -1 while they are away."""
    size: float
    place: float
    merit: float = 0.0


def dancer(found: Detections, subject: str | None) -> tuple[Array, list[str]]:
    """`(frames, JOINTS, 3)` of the largest and liveliest person, or of the one asked for; and notes on the choice."""
    points, rows = found.bodies, np.nonzero(found.people >= 0)[0]
    sizes = zeroed(length(np.fmax.reduce(points[..., :2], 1) - np.fmin.reduce(points[..., :2], 1)))
    before = earlier = _links(found, rows, sizes)
    for _ in range(MOMENT - 1):
        earlier = before[earlier]
    merits = merits_of(limbs := points[:, BODY], limbs[earlier], sizes)
    # A stretch is known by its first body.
    firsts = np.where(before < 0, np.arange(len(before)), before)
    for _ in range(len(found).bit_length()):
        firsts = firsts[firsts]
    order = np.argsort(firsts, kind="stable")
    stretches = np.split(order, np.flatnonzero(np.diff(firsts[order])) + 1)
    people: list[_Someone] = []
    places = series.average(points[..., 0], 1)
    for bodies in sorted(stretches, key=lambda bodies: -merits[bodies].sum()):
        if not (size := sizes[bodies].mean()):
            continue
        # Someone of the same size who is there only while another is not is that other, lost and found.
        alike = [one for one in people if 0.7 < size / one.size < 1.4 and one.bodies[rows[bodies]].max() < 0]
        place = places[bodies].mean()
        if not alike and len(people) < _MOST_PEOPLE:
            people += (alike := [_Someone(np.full(len(found), -1), size, place)])
        if one := min(alike, key=lambda one: abs(one.place - place), default=None):
            one.bodies[rows[bodies]] = bodies
            one.merit += merits[bodies].sum()
    if not people:
        raise EightcountError("nobody is in view")
    people.sort(key=lambda one: -one.merit)
    people = [one for one in people if (one.bodies >= 0).sum() >= 0.2 * (people[0].bodies >= 0).sum()]
    chosen, notes = choose_subject([one.place for one in people], subject)
    return points[people[chosen].bodies].astype(float), notes


def merits_of(bodies: Array, earlier: Array, sizes: Array) -> Array:
    """How like a dancer each is: large, clear and above all lively. Both are `(..., BODY, 3)`, a `MOMENT` apart."""
    moves = bodies[..., :2] - earlier[..., :2]
    # Walking by moves the limbs less than it does the body, and a point that leaps has been misread.
    moved = np.minimum(length(moves - series.average(moves, -2)[..., None, :]), 0.15 * sizes[..., None])
    return zeroed(bodies[..., 2] * (0.01 * sizes[..., None] + zeroed(moved))).mean(-1)


def _links(found: Detections, rows: Array, sizes: Array) -> Array:
    """For each body, the same person's when they were last seen, or -1."""
    limbs, frames = found.bodies[:, BODY, :2], found.frames[rows]
    before, followed = np.full(len(limbs), -1), np.zeros(len(limbs), bool)

    def link(earlier: Array, later: Array) -> None:
        """Row by row, the nearest pairs first."""
        waits = (frames[later].max(1, keepdims=True, where=later >= 0, initial=0) - frames[earlier])[..., None]
        apart = series.average(length(limbs[earlier][:, :, None] - limbs[later][:, None]), 3)
        apart /= sizes[later][:, None] + 1e-9
        costs = np.where((apart < 0.35 + 0.015 * waits) & (waits < _LONGEST_WAIT), apart + 0.003 * waits, np.inf)
        while len(open_ := np.flatnonzero(costs.min((1, 2)) < np.inf)):
            one, other = np.divmod(costs[open_].reshape(len(open_), -1).argmin(1), later.shape[1])
            before[later[open_, other]], followed[earlier[open_, one]] = earlier[open_, one], True
            costs[open_, one] = costs[open_, :, other] = np.inf

    # Nearly everyone is in the frame before, and those links are all made at once.
    for start in range(0, len(found) - 1, _CHUNK):
        people = found.people[start : start + _CHUNK + 1]
        link(people[:-1], people[1:])
    for row in np.unique(rows[before[:-1] < 0]):
        first, stop = np.searchsorted(frames, found.frames[row] + np.array([-_LONGEST_WAIT, 0]))
        if len(lost := first + np.flatnonzero(~followed[first:stop])):
            people = found.people[row]
            link(lost[None], people[(people >= 0) & (before[people] < 0)][None])
    return before
