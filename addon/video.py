"""The feedback video: the stage drawn offscreen, frame by frame, into H.264."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import gpu
import numpy as np
from mathutils import Matrix

from ..core import heat
from ..core.files import replacing
from ..core.framing import follow
from ..core.stage import Stage
from ..core.vec import Array
from . import compat
from .draw import hud
from .draw.canvas import Box
from .draw.figures import FigureView, Painter

SIZE = (1280, 720)
BACKDROP = (0.10, 0.108, 0.15, 1.0)
_BT709 = 1


def render_video(stage: Stage, path: Path, progress: Callable[[int, int], None] = lambda done, of: None) -> None:
    # Imported here because it takes longer than all the rest of enabling the add-on.
    import av

    with replacing(path) as draft, av.open(str(draft), "w", "mp4", options={"movflags": "+faststart"}) as container:
        stream = container.add_stream("libx264", stage.rate, options={"crf": "19", "preset": "veryfast"})
        stream.width, stream.height, stream.pix_fmt = *SIZE, "yuv420p"
        codec = stream.codec_context
        codec.colorspace = codec.color_primaries = codec.color_trc = _BT709
        codec.thread_type = "FRAME"
        converter = av.video.reformatter.VideoReformatter()  # pyright: ignore[reportAttributeAccessIssue]
        for done, pixels in enumerate(pictures(stage), 1):
            picture = av.VideoFrame.from_numpy_buffer(pixels, "rgba")
            container.mux(stream.encode(converter.reformat(picture, format="yuv420p", dst_colorspace="ITU709")))
            progress(done, len(stage))
        container.mux(stream.encode())


def pictures(stage: Stage, frames: list[int] | None = None, size: tuple[int, int] = SIZE) -> Iterator[Array]:
    """`(height, width, 4)` bytes, top row first."""
    compat.start_gpu()
    width, height = size
    area, line = Box(0, 0, width, height), stage.score.timeline
    px = hud.scale_of(area)
    bottom, top = round(hud.BOTTOM * px), height - round(hud.TOP * px)
    panels = [Box(left, bottom, left + width // 2, top) for left in (0, width // 2)]
    painter, figures = Painter(width // 2, top - bottom), (stage.teacher, stage.learner)
    # Each has a camera of their own, so both are seen from exactly the same side wherever they travel.
    shots = [follow(figure.outline, panels[0].width / panels[0].height, stage.rate) for figure in figures]
    halves = np.maximum(shots[0].halves, shots[1].halves)
    teacher, learner = (
        FigureView(painter, figure, replace(shot, halves=halves), panel)
        for figure, shot, panel in zip(figures, shots, panels)
    )
    names = (stage.teacher.name, stage.learner.name + " (in mirror image)" * stage.score.mirrored)
    labels = [(name, panel.left + panel.width / 2, (hud.BOTTOM + 12) * px) for name, panel in zip(names, panels)]
    overlay, weights = hud.Hud(stage.routine), heat.heat_weights(stage.learner.body)

    screen, buffer = gpu.types.GPUOffScreen(width, height), gpu.types.Buffer("UBYTE", width * height * 4)
    to_pixels = Matrix(((2 / width, 0, 0, -1), (0, 2 / height, 0, -1), (0, 0, 1, 0), (0, 0, 0, 1)))
    try:
        for frame in range(len(stage)) if frames is None else frames:
            with screen.bind(), gpu.matrix.push_pop(), gpu.matrix.push_pop_projection():
                target = gpu.state.active_framebuffer_get()
                target.clear(color=BACKDROP)
                teacher.draw(frame, heat.TEACHER)
                learner.draw(frame, heat.skin_colours(weights, line.errors[frame]))
                gpu.matrix.load_identity()
                gpu.matrix.load_projection_matrix(to_pixels)
                overlay.draw(area, _moment(stage, frame, labels))
                target.read_color(0, 0, width, height, 4, 0, "UBYTE", data=buffer)
            yield np.frombuffer(buffer, np.uint8).reshape(height, width, 4)[::-1].copy()
    finally:
        screen.free()
        painter.canvas.free()


def _moment(stage: Stage, frame: int, labels: list[tuple[str, float, float]]) -> hud.Moment:
    score, line = stage.score, stage.score.timeline
    grades = [move.grade or "" for move in score.moves if move.end <= line.times[frame] + 0.05]
    remark = _remark(stage, frame)
    return hud.Moment(line.times[frame], line.scores[frame], line.scores, score.total, labels, remark, grades)


def _remark(stage: Stage, frame: int) -> str:
    """The two are shown in step, so what that hides is said in words."""
    line = stage.score.timeline
    if np.isnan(line.learner_times[frame]):
        return "not danced"
    late = line.late[frame]
    return f"{abs(late):.1f} s {'late' if late > 0 else 'early'}" if abs(late) >= 0.15 else ""
