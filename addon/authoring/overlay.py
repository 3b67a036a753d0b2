"""The counts, in the choreographer's viewport and timeline."""

from typing import Any

from ..draw.canvas import ACCENT, BRIGHT, DIM, Shapes
from ..draw.text import text
from ..sampling import frame_rate
from ..studio.workspace import free_area
from . import marker_at
from .draft import counts_of


def draw_count(context: Any) -> None:
    scene, area, px = context.scene, free_area(context.area), context.preferences.system.ui_scale
    if context.space_data.overlay.show_overlays:
        count = counts_of(scene).count_at((scene.frame_current + 0.5 - scene.frame_start) / frame_rate(scene))
        text(str(count), area.middle, area.top - 56 * px, 52 * px, ACCENT if count == 1 else BRIGHT, 0.5)
        if marker := marker_at(scene):
            text(marker.name, area.middle, area.top - 80 * px, 16 * px, BRIGHT, 0.5, area.width / 2)


def draw_ruler(context: Any) -> None:
    scene, region, px, shapes = context.scene, context.region, context.preferences.system.ui_scale, Shapes()
    counts, rate, view = counts_of(scene), frame_rate(scene), region.view2d
    first, last = ((view.region_to_view(x, 0)[0] - scene.frame_start) / rate for x in (0, region.width))
    spacing = region.width / max(float(counts.beat_at(last) - counts.beat_at(first)), 1e-3)
    if spacing * counts.bar < 8 * px:
        return
    beats, top = counts.beats_within(first, last), region.height - 23 * px
    beats = beats[(beats % counts.bar == 0) | (spacing > 12 * px)]
    xs = (counts.time_of(beats) - first) / (last - first) * region.width
    shapes.uprights(xs[beats % counts.bar == 0], px, 0, top, (*ACCENT[:3], 0.6))
    shapes.uprights(xs[beats % counts.bar != 0], px, top - 14 * px, top, (1, 1, 1, 0.3))
    shapes.draw()
    for beat, x in zip(beats.astype(int) % counts.bar, xs):
        text(str(beat + 1), x + 3 * px, top - 12 * px, 11 * px, DIM if beat else ACCENT)
