"""The overlay: names, move and count, score, legend and timeline. The viewport and the video both draw this."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, repeat

import numpy as np

from ...core import heat, series
from ...core.routine import Routine
from ...core.vec import Array
from .canvas import Box, Colour, Shapes, text

BRIGHT: Colour = (0.96, 0.96, 0.98, 1.0)
DIM: Colour = (0.64, 0.66, 0.73, 1.0)
_PANEL: Colour = (0.045, 0.05, 0.075, 1.0)
_RULE: Colour = (1.0, 1.0, 1.0, 0.09)
# In pixels of a 720-line picture.
TOP, BOTTOM = 64, 128
_MARGIN = 32


@dataclass(frozen=True, eq=False)
class Moment:
    time: float
    """Seconds into the routine."""
    score: float
    scores: Array
    """Evenly spaced over the whole routine; NaN where there is none, or none yet."""
    total: float | None
    labels: Sequence[tuple[str, float, float]]
    """Each dancer's name, and the point that it is centred on."""
    remark: str = ""
    grades: Sequence[str] = ()
    """One for each of the routine's passages."""


class Hud:
    def __init__(self, routine: Routine) -> None:
        self._routine, self._duration = routine, max(routine.motion.duration, 1e-3)
        self._passages = routine.passages()
        self._built: tuple[Box, Array, Shapes] | None = None

    def draw(self, area: Box, moment: Moment) -> None:
        px = scale_of(area)
        chart = Box(
            area.left + (_MARGIN + 30) * px,
            area.bottom + 26 * px,
            area.right - _MARGIN * px,
            area.bottom + (BOTTOM - 34) * px,
        )
        legend = Box(area.right - 286 * px, area.top - 30 * px, area.right - 106 * px, area.top - 20 * px)
        if self._built is None or self._built[0] != area or self._built[1] is not moment.scores:
            self._built = (area, moment.scores, self._backdrop(area, chart, legend, moment.scores, px))
        self._built[2].draw()
        self._playhead(chart, moment, px)
        self._headings(area, moment, px)
        self._captions(chart, legend, moment, px)
        for name, x, y in moment.labels:
            text(name, x, y, 19 * px, BRIGHT, 0.5, area.width * 0.4)

    def _x(self, chart: Box, time: float | Array) -> Array:
        return chart.left + chart.width * np.clip(time / self._duration, 0, 1)

    def _backdrop(self, area: Box, chart: Box, legend: Box, scores: Array, px: float) -> Shapes:
        shapes = Shapes()
        shapes.box(area._replace(top=area.bottom + BOTTOM * px), _PANEL)
        shapes.box(area._replace(bottom=area.top - TOP * px), _PANEL)
        for share in (0, 0.5, 1):
            y = chart.bottom + share * chart.height
            shapes.box(Box(chart.left, y, chart.right, y + max(px, 1)), _RULE)
        for move in self._passages[1:]:
            x = float(self._x(chart, move.start))
            shapes.box(Box(x, chart.bottom, x + max(px, 1), chart.top + 24 * px), (1, 1, 1, 0.2))

        # One point to every other pixel, each the worst of its stretch, so that no dip is lost.
        starts = np.unique(series.spread(len(scores), max(int(chart.width / 2), 2)))
        values = np.fmin.reduceat(scores, starts)
        xs = chart.left + chart.width * starts / max(len(scores) - 1, 1)
        for start, stop in series.runs(np.isfinite(values)):
            if stop - start > 1:
                curve = np.c_[xs[start:stop], chart.bottom + chart.height * values[start:stop] / 100]
                colours = np.c_[_score_colours(values[start:stop]), np.ones(stop - start)]
                shapes.band(
                    curve * (1, 0) + (0, chart.bottom), curve, colours * (1, 1, 1, 0.1), colours * (1, 1, 1, 0.5)
                )
                shapes.line(curve, 2.4 * px, colours)

        ramp = np.linspace(legend.left, legend.right, len(heat.DEGREES))
        colours = np.c_[heat.COLOURS, np.ones(len(ramp))]
        low, high = (np.c_[ramp, np.full(len(ramp), y)].round() for y in (legend.bottom, legend.top))
        shapes.band(low, high, colours, colours)
        shapes.box(legend._replace(left=legend.right + 34 * px, right=legend.right + 62 * px), (*heat.UNSEEN, 1))
        return shapes

    def _playhead(self, chart: Box, moment: Moment, px: float) -> None:
        shapes, x = Shapes(), float(self._x(chart, moment.time))
        shapes.line(np.array([(x, chart.bottom - 3 * px), (x, chart.top + 5 * px)]), 2 * px, BRIGHT)
        if np.isfinite(moment.score):
            shapes.disc((x, chart.bottom + chart.height * moment.score / 100), 5 * px, BRIGHT)
        shapes.draw()

    def _headings(self, area: Box, moment: Moment, px: float) -> None:
        routine, left, middle = self._routine, area.left + _MARGIN * px, (area.left + area.right) / 2
        move, count = routine.move_at(moment.time), routine.count_at(moment.time)
        room = middle - left - 110 * px
        doing = " · ".join(part for part in (move and move.name, count and f"count {count}") if part)
        text(routine.name, left, area.top - (29 if doing else 40) * px, 20 * px, BRIGHT, room=room)
        text(doing, left, area.top - 50 * px, 15 * px, DIM, room=room)
        now = f"{moment.score:.0f}" if np.isfinite(moment.score) else "\N{EN DASH}"
        total = "\N{EN DASH}" if moment.total is None else f"{moment.total:.0f}"
        for value, label, x in ((now, "now", middle - 46 * px), (total, "total", middle + 46 * px)):
            text(value, x, area.top - 37 * px, 32 * px, BRIGHT, 0.5)
            text(label, x, area.top - 54 * px, 13 * px, DIM, 0.5)
        text(moment.remark, middle, area.top - (TOP + 26) * px, 16 * px, DIM, 0.5, area.width * 0.9)

    def _captions(self, chart: Box, legend: Box, moment: Moment, px: float) -> None:
        small = 12 * px
        for degrees, x in zip(heat.DEGREES, np.linspace(legend.left, legend.right, len(heat.DEGREES))):
            text(f"{degrees}°" + "+" * int(degrees == heat.DEGREES[-1]), x, legend.bottom - 17 * px, small, DIM, 0.5)
        text("Joint error", legend.left - 14 * px, legend.bottom, 14 * px, DIM, 1)
        text("not seen", legend.right + 50 * px, legend.bottom - 17 * px, small, DIM, 0.5)
        for value in (0, 50, 100):
            text(str(value), chart.left - 8 * px, chart.bottom + chart.height * value / 100 - 4 * px, small, DIM, 1)
        step = next((step for step in (1, 2, 5, 10, 30, 60, 300, 600) if self._duration / step <= 12), 1800)
        for second in range(0, int(self._duration) + 1, step):
            text(
                f"{second // 60}:{second % 60:02}",
                float(self._x(chart, second)),
                chart.bottom - 17 * px,
                small,
                DIM,
                0.5,
            )
        for move, grade in zip(self._passages, chain(moment.grades, repeat(""))):
            start, end = self._x(chart, np.array([move.start, move.end]))
            if end - start > 24 * px:
                y, colour = chart.top + 11 * px, BRIGHT if move.start <= moment.time < move.end else DIM
                taken = text(grade, end - 8 * px, y - 2 * px, 21 * px, BRIGHT, 1)
                text(move.name, start + 8 * px, y, 14 * px, colour, room=end - start - taken - 18 * px)


def scale_of(area: Box) -> float:
    return min(area.height / 720, area.width / 1000)


def _score_colours(scores: Array) -> Array:
    """The heat scale again, so that a dip has the colour of the limb that caused it."""
    return np.minimum(heat.scale(np.interp(scores, (60, 100), (float(heat.DEGREES[-1]), 0.0))) + 0.08, 1)
