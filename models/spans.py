"""From a label at each instant to stretches of time."""

from collections.abc import Iterator

import numpy as np

from ..core.vec import Array


def spans(times: Array, labels: Array, shortest: float, end: float) -> Iterator[tuple[float, float, int, Array]]:
    """Start, end, label and the instants that bear it out, for each run of equal labels but -1.

    A run shorter than `shortest` seconds is a flicker, and its neighbours close over it.
    """
    edges = np.r_[times[0], (times[1:] + times[:-1]) / 2, end]
    runs = np.split(np.arange(len(times)), np.flatnonzero(np.diff(labels)) + 1)
    lasting = [run for run in runs if len(runs) == 1 or edges[run[-1] + 1] - edges[run[0]] >= shortest]
    joined: list[list[Array]] = []
    for run in lasting:
        near = joined and edges[run[0]] - edges[joined[-1][-1][-1] + 1] < 2 * shortest
        if near and labels[run[0]] == labels[joined[-1][0][0]]:
            joined[-1].append(run)
        else:
            joined.append([run])
    for own in map(np.concatenate, joined):
        if labels[own[0]] >= 0:
            yield float(edges[own[0]]), float(edges[own[-1] + 1]), int(labels[own[0]]), own
