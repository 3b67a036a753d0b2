"""What surrounds a scored take, in the review and the video: title, score, legend, timeline and captions."""

import numpy as np

from ...core import film, heat
from ...core.assessment import Assessment
from ...core.vec import Array
from . import cards
from .canvas import ACCENT, BRIGHT, DIM, PANEL, TEACHERS, Box, Shapes
from .text import text
from .timeline import Chart, Timeline

_TOP, _MARGIN = 64, 24
_OFF_THE_BEAT = 0.12


class Hud:
    def __init__(self, assessment: Assessment, area: Box, earlier: Array | None = None) -> None:
        self._assessment, self._px = assessment, (px := area.px)
        self.timeline = Timeline(assessment.routine, Chart.of(assessment, earlier), area)
        self._narrow = area.width < 900 * px
        self.bar = area._replace(bottom=round(area.top - (_TOP + 44 * self._narrow) * px))
        self.floor = area._replace(bottom=self.timeline.box.top, top=self.bar.bottom)
        """What is left for the dancers."""
        self._middle = area.right - 130 * px if self._narrow else area.middle

    def draw_fixed(self) -> None:
        bar, px, score, shapes = self.bar, self._px, self._assessment.score, Shapes()
        right, top = bar.right - 106 * px, bar.bottom + (34 if self._narrow else 44) * px
        legend = Box(right - 180 * px, top - 10 * px, right, top)
        ramp, colours = (
            np.linspace(legend.left, right, len(heat.DEGREES)),
            np.c_[heat.COLOURS, np.ones(len(heat.DEGREES))],
        )
        shapes.box(bar, PANEL)
        low, high = (np.c_[ramp, 0 * ramp + y].round() for y in (legend.bottom, top))
        shapes.band(low, high, colours, colours)
        shapes.box(legend._replace(left=right + 40 * px, right=right + 68 * px), (*heat.UNSEEN, 1))
        shapes.draw()
        marks = [f"{degrees}°" + "+" * int(degrees == heat.DEGREES[-1]) for degrees in heat.DEGREES]
        for words, x in zip((*marks, "not seen"), (*ramp, right + 54 * px)):
            text(words, x, legend.bottom - 16 * px, 12 * px, DIM, 0.5)
        text("Joint error", legend.left - 14 * px, legend.bottom, 14 * px, DIM, 1)
        self._title(self._assessment.routine.name, 29, 20, BRIGHT)
        self._figure(score.total, 52, TEACHERS if score.awarded else BRIGHT, f" {score.grade or ''}")
        for label, x in (("now", -52), ("total", 52)):
            text(label, self._middle + x * px, bar.top - 54 * px, 13 * px, DIM, 0.5)
        self.timeline.draw()

    def draw_moment(self, time: float, row: int, said: str | None = None) -> None:
        """The teacher is at `time`, and the learner at this row of the score. `said` replaces the captions."""
        routine, line, px, shapes = self._assessment.routine, self._assessment.score.timeline, self._px, Shapes()
        self.timeline.add_playhead(shapes, time, line.scores[row])
        shapes.draw()
        move, count = routine.move_at(time), routine.count_at(time)
        self._title(" · ".join(part for part in (move and move.name, count and f"count {count}") if part), 50, 15, DIM)
        self._figure(line.scores[row], -52, BRIGHT)
        late = line.late[row]
        remark = f"{abs(late):.1f} s {'late' if late > 0 else 'early'}" if abs(late) >= _OFF_THE_BEAT else ""
        remark = "not danced" if np.isnan(line.learner_times[row]) else remark
        text(remark, self.floor.right - _MARGIN * px, self.floor.top - 28 * px, 18 * px, ACCENT, 1)
        cards.captions(self.floor, px, film.captions(self._assessment, time) if said is None else [(said, False)])

    def _title(self, words: str, down: float, size: float, colour: tuple) -> None:
        left, px = self.bar.left + _MARGIN * self._px, self._px
        text(words, left, self.bar.top - down * px, size * px, colour, room=self._middle - left - 100 * px)

    def _figure(self, value: float | None, x: float, colour: tuple, after: str = "") -> None:
        words = "\N{EN DASH}" if value is None or np.isnan(value) else f"{value:.0f}"
        text(words + after, self._middle + x * self._px, self.bar.top - 37 * self._px, 32 * self._px, colour, 0.5)
