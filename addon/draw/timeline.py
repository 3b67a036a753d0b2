"""The strip along the bottom: moves and counts, and where there is a score its curve, lateness and heat."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from typing import Self

import numpy as np

from ...core import heat, series
from ...core.assessment import Assessment
from ...core.routine import Routine
from ...core.vec import Array
from .canvas import ACCENT, BRIGHT, DIM, PANEL, TEACHERS, Box, Colour, Shapes
from .text import text

_RULE: Colour = (1.0, 1.0, 1.0, 0.09)
_EARLY: Colour = (0.45, 0.75, 1.0, 1.0)
_NAMES, _CURVE, _LATE, _STRIP, _RULER = 28, 42, 22, 10, 24
_MOST_LATE = 0.3


@dataclass(frozen=True, eq=False)
class Chart:
    """Each array is evenly spaced over the routine, with NaN where there is nothing, or nothing yet."""

    scores: Array | None = None
    grades: Sequence[str] = ()
    """One for each of the routine's passages. One that ends in a star is the teacher's."""
    late: Array | None = None
    errors: Array | None = None
    comments: Sequence[float] = ()
    earlier: Array | None = None
    """Another take's scores."""

    @classmethod
    def of(cls, assessment: Assessment, earlier: Array | None = None) -> Self:
        line, moves = assessment.score.timeline, assessment.score.moves
        grades = [(move.grade or "") + "*" * move.overruled for move in moves]
        return cls(line.scores, grades, line.late, line.errors, [time for time, _ in assessment.comments], earlier)


class Timeline:
    def __init__(self, routine: Routine, chart: Chart, area: Box, span: tuple[float, float] | None = None) -> None:
        """At the bottom of this area, for the whole routine unless a `span` of seconds is given."""
        self._routine, self._chart, self._px = routine, chart, (px := area.px)
        self._first, self._last = span or (0, max(routine.motion.duration, 1e-3))
        full = chart.errors is not None
        heights = [_RULER, _STRIP * len(heat.PARTS) * full, _LATE * full, _CURVE * (chart.scores is not None), _NAMES]
        edges = (area.bottom + px * np.cumsum([0, *heights])).round().tolist()
        left, right = area.left + (78 if full else 44) * px, area.right - 24 * px
        self._ruler, self._strips, self._late, self._curve, self._names = (
            Box(left, low, right, high)
            for low, high in zip(edges, edges[1:])  # noqa: RUF007
        )
        self.box = area._replace(top=edges[-1])
        self._edges = self.x(np.array([(move.start, move.end) for move in routine.passages()]))
        self._shapes: Shapes | None = None

    def x(self, time: float | Array) -> Array:
        return self._ruler.left + self._ruler.width * np.clip((time - self._first) / (self._last - self._first), 0, 1)

    def time_at(self, x: float) -> float:
        return float(np.interp(x, (self._ruler.left, self._ruler.right), (self._first, self._last)))

    def draw(self) -> None:
        """All that stays the same as the routine plays."""
        if self._shapes is None:
            self._shapes = shapes = Shapes()
            shapes.box(self.box, PANEL)
            for add in (self._add_scores, self._add_detail, self._add_marks):
                add(shapes)
        self._shapes.draw()
        self._write()

    def add_playhead(self, shapes: Shapes, time: float, score: float) -> None:
        x, px = float(self.x(time)), self._px
        top = max(self._curve.top + 3 * px, self._ruler.top + 8 * px)
        shapes.box(Box(x - px, self._ruler.top - 9 * px, x + px, top), BRIGHT)
        if np.isfinite(score):
            shapes.disc((x, self._curve.bottom + self._curve.height * score / 100), 4.5 * px, BRIGHT)

    def _columns(self, values: Array, worst: np.ufunc) -> tuple[Array, Array]:
        """One to every other pixel, each the worst of its stretch, so that no dip is lost."""
        starts = np.unique(series.spread(len(values), max(int(self._ruler.width / 2), 2)))
        return self._ruler.left + self._ruler.width * starts / max(len(values) - 1, 1), worst.reduceat(values, starts)

    def _add_scores(self, shapes: Shapes) -> None:
        box, px = self._curve, self._px
        for y in (box.bottom, box.top) if box.height else ():
            shapes.box(box._replace(bottom=y, top=y + max(px, 1)), _RULE)
        for scores in (self._chart.scores, self._chart.earlier):
            xs, values = self._columns(np.full(1, np.nan) if scores is None else scores, np.fmin)
            for start, stop in (run for run in series.runs(np.isfinite(values)) if run[1] - run[0] > 1):
                curve = np.c_[xs[start:stop], box.bottom + box.height * values[start:stop] / 100]
                colours = np.c_[heat.score_colours(values[start:stop]), np.ones(stop - start)]
                if scores is self._chart.scores:
                    shapes.band(
                        curve * (1, 0) + (0, box.bottom), curve, colours * (1, 1, 1, 0.1), colours * (1, 1, 1, 0.5)
                    )
                    shapes.line(curve, 2.4 * px, colours)
                else:
                    shapes.line(curve, 1.3 * px, (*BRIGHT[:3], 0.75))

    def _add_detail(self, shapes: Shapes) -> None:
        if self._chart.errors is None or self._chart.late is None or len(self._chart.late) < 2:
            return
        middle, px = round((self._late.bottom + self._late.top) / 2), self._px
        shapes.box(self._late._replace(bottom=middle, top=middle + max(px, 1)), _RULE)
        for sign, colour in ((1, ACCENT), (-1, _EARLY)):
            xs, values = self._columns(np.nan_to_num(sign * self._chart.late).clip(0, _MOST_LATE), np.fmax)
            rise = sign * (self._late.height / 2 - px) * values / _MOST_LATE
            shapes.band(np.c_[xs, 0 * xs + middle], np.c_[xs, middle + rise], colour, colour)
        xs, errors = self._columns(heat.part_errors(self._chart.errors), np.fmax)
        for row, degrees in enumerate(errors.T):
            # What is right recedes, so that what is wrong stands out.
            colours = np.c_[heat.error_colours(degrees), np.interp(np.nan_to_num(degrees), (4, 16), (0.35, 1))]
            low, high = (round(self._strips.top - (row + share) * _STRIP * px) for share in (1, 0.15))
            shapes.band(np.c_[xs, 0 * xs + low], np.c_[xs, 0 * xs + high], colours, colours)

    def _add_marks(self, shapes: Shapes) -> None:
        routine, px, base = self._routine, self._px, self._ruler.top
        shapes.uprights(self._edges[:, 0], px, base, self._names.top - 5 * px, (1, 1, 1, 0.2))
        beats = routine.counts.beats_within(self._first, self._last) if routine.tempo else np.zeros(0)
        while len(beats) > self._ruler.width / (3 * px):
            beats = beats[beats % routine.bar == 0] if beats[1] - beats[0] == 1 else beats[::2]
        xs, ones = self.x(routine.counts.time_of(beats)), beats % routine.bar == 0
        shapes.uprights(xs[ones], px, base - 8 * px, base - px, (1, 1, 1, 0.7))
        shapes.uprights(xs[~ones], px, base - 4 * px, base - px, (1, 1, 1, 0.3))
        for time in self._chart.comments:
            shapes.disc((float(self.x(time)), self._curve.bottom + 7 * px), 5 * px, TEACHERS)

    def _write(self) -> None:
        px, left, routine, span = self._px, self._ruler.left - 8 * self._px, self._routine, self._last - self._first
        if self._chart.errors is not None:
            text("Score", left, self._curve.top - 16 * px, 12 * px, DIM, 1)
            text("Late", left, self._late.top - 9 * px, 10 * px, ACCENT, 1)
            text("Early", left, self._late.bottom + 2 * px, 10 * px, _EARLY, 1)
            for row, name in enumerate(heat.PARTS, 1):
                text(name, left, self._strips.top - (row * _STRIP - 1) * px, 10 * px, DIM, 1)
        beats = routine.counts.beats_within(self._first, self._last)
        if routine.tempo and len(beats) < self._ruler.width / (11 * px):
            for beat, x in zip(beats.astype(int) % routine.bar, self.x(routine.counts.time_of(beats))):
                text(str(beat + 1), x, self._ruler.bottom + 5 * px, 11 * px, DIM if beat else BRIGHT, 0.5)
        else:
            most = self._ruler.width / (70 * px)
            step = next((step for step in (1, 2, 5, 10, 30, 60, 300, 600) if span / step <= most), 1800)
            for second in range(0, int(span) + 1, step):
                x = float(self.x(self._first + second))
                text(f"{second // 60}:{second % 60:02}", x, self._ruler.bottom + 5 * px, 11 * px, DIM, 0.5)
        y, grades = self._names.bottom + 8 * px, chain(self._chart.grades, repeat(""))
        for move, (start, end), grade in zip(routine.passages(), self._edges.tolist(), grades):
            if end - start > 11 * px:
                size = min(20 * px, 0.9 * (end - start))
                taken = text(grade[:1], end - size / 4, y - px, size, TEACHERS if grade[1:] else BRIGHT, 1)
                if (room := end - start - taken - 16 * px) > 24 * px:
                    text(move.name, start + 7 * px, y, 14 * px, DIM, room=room)
