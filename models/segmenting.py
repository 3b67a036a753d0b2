"""A long recording divided into moves, by sliding a window along it and merging equal labels."""

from dataclasses import dataclass, replace

import numpy as np

from ..core import series
from . import poses, windows
from .clips import RATE, Clip
from .model import Model
from .spans import spans

_HOPS_TO_A_MOVE, _SURE, _BATCH_SECONDS = 8, 0.4, 1000


@dataclass(frozen=True)
class Segment:
    start: float
    """Seconds from the first frame, as is the end."""
    end: float
    label: str
    confidence: float


def segments(model: Model, clip: Clip) -> list[Segment]:
    """Windows as long as the lesson's short, usual and long clips each vote for the time that they cover."""
    hop = max(model.seconds[1] / _HOPS_TO_A_MOVE, 2 / RATE)
    times = np.arange(int(clip.seconds / hop) + 1) * hop
    votes, weights = np.zeros((len(times), len(model.labels))), np.zeros((len(times), 1))
    for turn, seconds in enumerate(np.clip(model.seconds, hop, max(2 * clip.seconds, hop)).tolist()):
        # The lengths take turns. One far longer than the usual comes less often, or time would grow as its square.
        every = max(int(seconds / hop / _HOPS_TO_A_MOVE), 2)
        middles = times[min(turn % 2, len(times) - 1) :: every]
        pieces = np.array_split(middles, min(int(len(middles) * seconds / _BATCH_SECONDS) + 1, len(middles)))
        judged = [model.judge([_window(clip, time, seconds) for time in piece]) for piece in pieces]
        chances, known = map(np.concatenate, zip(*judged))
        # A window that straddles two moves is unsure, and so says little.
        say, places = chances.max(1, keepdims=True) ** 4, np.interp(times, middles, np.arange(len(middles)))
        blur = seconds / (every * hop) / 5
        votes += series.sample(series.smooth(chances * say * known[:, None], blur), places)
        weights += series.sample(series.smooth(say, blur), places)
    votes /= weights
    if model.gate["stillest"] > 0:
        # A window that is half a move and half standing looks like some gentle move.
        points = windows.prepared(clip.points)
        idle = (windows.needed_along(points) == windows.NEVER).astype(float)
        votes *= np.interp(times, windows.times_of(points), series.smooth(idle, 2.0) < 0.5)[:, None]
    labels = np.where(votes.max(1) >= _SURE, votes.argmax(1), -1)
    return [
        Segment(start, end, model.labels[label], float(votes[own, label].mean()))
        for start, end, label, own in spans(times, labels, model.seconds[0] / 3, clip.seconds)
    ]


def _window(clip: Clip, middle: float, seconds: float) -> Clip:
    places = RATE * np.linspace(middle - seconds / 2, middle + seconds / 2, round(seconds * RATE) + 1)
    sensor = clip.sensor
    if sensor is not None:
        first, last = (places[[0, -1]] / max(len(clip.points) - 1, 1)).clip(0, 1) * (len(sensor) - 1)
        sensor = sensor[round(first) : round(last) + 1]
    return replace(clip, points=poses.sampled(clip.points, places), sensor=sensor)
