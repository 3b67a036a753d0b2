"""Each picture of a feedback video, drawn offscreen."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import gpu
import numpy as np
from mathutils import Matrix

from ...core import film
from ...core.framing import Shot, follow
from ...core.stage import Stage
from ...core.vec import Array
from ...models import Sighted, recognise_moves
from .. import compat
from ..draw import shaders
from ..draw.canvas import BACKDROP, BRIGHT, DIM, SQUARE, Box, Shapes, batch
from ..draw.figures import Painter
from ..draw.hud import Hud
from ..draw.summary import summary
from ..draw.text import text

if TYPE_CHECKING:
    from . import Style

_CAPTION_ROOM = 26
_STRETCH = 1200


class Screen:
    """An offscreen picture to draw on in pixels."""

    def __init__(self, width: int, height: int) -> None:
        compat.start_gpu()
        self.area, self._size = Box(0, 0, width, height), (width, height)
        self.offscreen, self._buffer = (
            gpu.types.GPUOffScreen(width, height),
            gpu.types.Buffer("UBYTE", width * height * 4),
        )
        self._to_pixels = Matrix(((2 / width, 0, 0, -1), (0, 2 / height, 0, -1), (0, 0, 1, 0), (0, 0, 0, 1)))

    @contextmanager
    def drawing(self) -> Iterator[None]:
        with self.offscreen.bind(), gpu.matrix.push_pop(), gpu.matrix.push_pop_projection():
            gpu.state.active_framebuffer_get().clear(color=BACKDROP)
            gpu.matrix.load_identity()
            gpu.matrix.load_projection_matrix(self._to_pixels)
            yield

    def read(self) -> Array:
        """`(height, width, 4)` bytes, top row first."""
        with self.offscreen.bind():
            gpu.state.active_framebuffer_get().read_color(0, 0, *self._size, 4, 0, "UBYTE", data=self._buffer)
        return np.frombuffer(self._buffer, np.uint8).reshape(*self._size[::-1], 4)[::-1].copy()


class Projector:
    def __init__(self, stage: Stage, style: "Style") -> None:
        self._stage, self._style = stage, style
        self._sighted: tuple[int, list[Sighted]] = (-1, [])
        self._screen, self._fixed, self._copy = Screen(*style.size), Screen(*style.size), shaders.copy()
        self._hud, self._px = Hud(stage.assessment, self._screen.area), self._screen.area.px
        with self._fixed.drawing():
            self._hud.draw_fixed()
        self._panels = _panels(
            self._hud.floor._replace(bottom=self._hud.floor.bottom + round(_CAPTION_ROOM * self._px)), stage.ghost
        )
        self._sequences = [(sequence, self._shots(sequence)) for sequence in film.sequences(stage, style.ending)]
        self._summary: Array | None = None
        size = round(self._panels[0].width), round(self._panels[0].height)
        if style.eevee:
            from .eevee import Eevee

            self._painter: Any = Eevee(stage, size)
        else:
            self._painter = Painter(*size)

    def __len__(self) -> int:
        summary_frames = film.SUMMARY_SECONDS * self._stage.rate * self._style.ending
        return sum(len(sequence.stage) for sequence, _ in self._sequences) + summary_frames

    def picture(self, number: int) -> Array:
        """`(height, width, 4)` bytes, top row first; the same array while the picture stands still."""
        for sequence, shots in self._sequences:
            if number < len(sequence.stage):
                self._draw(sequence, shots, number)
                return self._screen.read()
            number -= len(sequence.stage)
        if self._summary is None:
            with self._screen.drawing():
                summary(self._screen.area, self._stage.assessment)
            self._summary = self._screen.read()
        return self._summary

    def close(self) -> None:
        self._painter.close()
        for screen in (self._screen, self._fixed):
            screen.offscreen.free()

    def _shots(self, sequence: film.Sequence) -> list[Shot]:
        """Each has a camera of their own, so both are seen from exactly the same side wherever they travel."""
        stage, aspect = sequence.stage, self._panels[0].width / self._panels[0].height
        outlines = [stage.teacher.outline, stage.learner.outline]
        if stage.ghost:
            return [follow(np.concatenate(outlines, 1), aspect, stage.rate, sequence.yaw)]
        yaws = (-sequence.yaw if stage.assessment.score.mirrored else sequence.yaw, sequence.yaw)
        shots = [follow(outline, aspect, stage.rate, yaw) for outline, yaw in zip(outlines, yaws)]
        return [replace(shot, halves=np.maximum(shots[0].halves, shots[1].halves)) for shot in shots]

    def _draw(self, sequence: film.Sequence, shots: list[Shot], frame: int) -> None:
        stage, px, floor, correction = sequence.stage, self._px, self._hud.floor, sequence.correction
        score, row = stage.assessment.score, stage.rows[frame]
        teacher, learner = (stage.teacher, None), (stage.learner, score.timeline.errors[row])
        casts = [(learner, teacher)] if stage.ghost else [(teacher,), (learner,)]
        views = [
            (panel, shot, frame, sequence.frames[frame], cast) for panel, shot, cast in zip(self._panels, shots, casts)
        ]
        for view in views:
            self._painter.prepare(*view)
        with self._screen.drawing():
            for view in views:
                self._painter.draw(*view)
            self._copy_fixed()
            if self._style.arrows:
                self._point(film.arrows(stage, frame, correction and correction.joint), shots[-1], frame)
            sighted = [] if correction else self._sighting(frame)
            remarks = ["with the teacher as a ghost"] * stage.ghost + ["in mirror image"] * score.mirrored + sighted
            for panel, (name, *below) in zip(self._panels[::-1], ([stage.learner.name, *remarks], ["Teacher"])):
                text(name, panel.left + 24 * px, panel.top - 28 * px, 18 * px, BRIGHT, room=panel.width - 160 * px)
                for line, words in enumerate(below):
                    text(words, panel.left + 24 * px, panel.top - (50 + 19 * line) * px, 14 * px, DIM, room=220 * px)
            text(sequence.title, floor.right - 24 * px, floor.top - 54 * px, 18 * px, BRIGHT, 1)
            self._hud.draw_moment(stage.times[frame], row, correction and film.sentence(correction.words))

    def _sighting(self, frame: int) -> list[str]:
        """What the recogniser makes of the learner, among the moves that are near in the routine."""
        stage, take, stretch = self._stage, self._stage.assessment, frame // _STRETCH
        # A stretch at a time, so that no one frame keeps Blender waiting for all of it.
        if stretch != self._sighted[0] and len(take.routine.moves) > 1:
            ends = [stretch * _STRETCH, min((stretch + 1) * _STRETCH, len(stage)) - 1]
            (start, end), (first, last) = stage.times[ends], stage.take_times[ends]
            danced = take.motion[(take.motion.times >= first - 2) & (take.motion.times <= last + 2)]
            near = take.routine.excerpt(max(start - 5, 0), end + 5)
            self._sighted = stretch, recognise_moves(near, danced) if len(danced) > 1 else []
        span = next((span for span in self._sighted[1] if span.start <= stage.take_times[frame] <= span.end), None)
        return film.sighting(span.label, span.confidence, span.resemblance) if span else []

    def _copy_fixed(self) -> None:
        """Setting the timeline and its words anew would take a third of a frame's time."""
        boxes = (self._hud.bar, self._hud.timeline.box)
        corners = np.concatenate([(box.left, box.bottom) + SQUARE * (box.width, box.height) for box in boxes])
        self._copy.uniform_sampler("image", self._fixed.offscreen.texture_color)
        batch(pos=2 * corners / self._screen.area[2:] - 1).draw(self._copy)

    def _point(self, arcs: list[Array], shot: Shot, frame: int) -> None:
        panel, shapes = self._panels[-1], Shapes()
        camera = shot.matrix(frame, panel.width / panel.height)
        for arc in arcs:
            clip = arc @ (camera[:, :3] @ shot.turn).T + camera[:, 3]
            points = (panel.left, panel.bottom) + (clip[:, :2] / clip[:, 3:] + 1) / 2 * (panel.width, panel.height)
            if np.hypot(*(points[-1] - points[0])) > 14 * self._px:
                shapes.arrow(points, 3.5 * self._px, BRIGHT)
        shapes.draw()


def _panels(floor: Box, ghost: bool) -> list[Box]:
    """The teacher's and the learner's, of one size."""
    if ghost:
        return [floor]
    if floor.width > floor.height:
        return [floor._replace(left=left, right=left + floor.width // 2) for left in (0, floor.width // 2)]
    half = floor.height // 2
    return [floor._replace(bottom=top - half, top=top) for top in (floor.top, floor.top - half)]
