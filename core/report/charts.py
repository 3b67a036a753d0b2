"""The report's drawings. Their words are HTML beside the SVG, so that they keep their size on a phone."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from .. import heat, series
from ..assessment import Assessment
from ..vec import Array
from .markup import Html, css, tag

_COLUMNS = 240
# From the front, each joint as the part that it moves: two ends and a width. The dancer's left is on the right.
_BODY = {"pelvis": (-9, 97, 9, 97, 22), "spine": (0, 80, 0, 74, 30), "chest": (-10, 53, 10, 53, 26),
         "neck": (0, 40, 0, 32, 9), "head": (0, 17, 0, 19, 22), "shoulder": (26, 49, 37, 76, 11),
         "elbow": (40, 83, 49, 108, 9), "wrist": (52, 116, 54, 122, 8), "hip": (11, 113, 14, 148, 16),
         "knee": (15, 162, 16, 196, 12), "ankle": (17, 207, 25, 210, 9)}  # fmt: skip


def timeline(take: Assessment) -> Html:
    line, duration = take.score.timeline, max(take.routine.motion.duration, 1e-3)
    starts = np.unique(series.spread(len(line.times), _COLUMNS))
    scores, late = np.fmin.reduceat(line.scores, starts), np.nan_to_num(line.late[starts]).clip(-0.3, 0.3)

    def at(start: float, end: float | None = None) -> str:
        return f"left:{100 * start / duration:.2f}%" + (f";width:{100 * (end - start) / duration:.2f}%" if end else "")

    names = [
        tag("span", tag("b", move.grade), " ", tag("bdi", move.name), style=at(move.start, move.end), title=move.name)
        for move in take.score.moves
    ]
    lanes = [
        ("", tag("div.names", names)),
        (
            "Score",
            [
                _plot("score", _area(100 - scores, 100)),
                *(tag("i.mark", style=at(t), title=words) for t, words in take.comments),
            ],
        ),
        ("Late", _plot("half late", _area(100 - late.clip(0) / 0.003, 100))),
        ("Early", _plot("half early", _area(-late.clip(None, 0) / 0.003, 0))),
    ]
    for name, degrees in zip(heat.PARTS, np.fmax.reduceat(heat.part_errors(line.errors), starts).T):
        x, cells = 0.0, []
        for colour, same in groupby(map(css, heat.error_colours(5 * np.round(degrees / 5)))):
            width = 100 * len(list(same)) / len(degrees)
            cells.append(tag("rect", x=f"{x:.2f}", width=f"{100 - x:.2f}", height=100, fill=colour))
            x += width
        lanes.append((name, _plot("strip", cells)))
    lanes.append(("", tag("div.ends", tag("span", clock(take.start)), tag("span", clock(take.start + duration)))))
    rows = [[tag("span", name), tag("div", lane)] for name, lane in lanes]
    return tag(
        "div.timeline", rows, role="img", aria_label="The score, lateness and each part's error through the take"
    )


def body_map(take: Assessment) -> Html:
    parts = []
    for (joint, mean), errors in zip(take.score.joints.items(), take.score.timeline.errors.T):
        x1, y1, x2, y2, width = _BODY[joint.split("_")[-1]]
        side, worst = -1 if joint.startswith("right") else 1, np.nan if mean is None else np.nanquantile(errors, 0.95)
        said = "not seen" if mean is None else f"{worst:.0f}° at its worst, {mean:.0f}° on average"
        ends = {"x1": side * x1, "y1": y1, "x2": side * x2, "y2": y2}
        title = tag("title", f"{joint.replace('_', ' ').capitalize()}: {said}")
        parts.append(tag("line", title, stroke=css(heat.error_colours(np.array(worst))), stroke_width=width, **ends))
    sides = [tag("text", word, x=x, y=30) for word, x in (("Right", -44), ("Left", 44))]
    ramp = f"background:linear-gradient(90deg,{','.join(map(css, heat.COLOURS))})"
    return tag(
        "figure",
        tag("svg.body", parts, sides, viewBox="-70 0 140 220", role="img", aria_label="Each joint's error"),
        tag("div.ramp", style=ramp),
        tag("div.ends", tag("span", "0°"), tag("span", f"{heat.DEGREES[-1]}° or more")),
        tag("figcaption", "Each joint in its worst twentieth of the take. Grey was not seen."),
    )


def totals(takes: Sequence[Assessment]) -> Html:
    """A bar for each."""
    bars = [
        tag(
            "div",
            tag("b", f"{total:.0f}"),
            tag("i", style=f"height:{total:.0f}px"),
            tag("small", take.date[5:10] or number),
        )
        for number, take in enumerate(takes, 1)
        if (total := take.score.total) is not None
    ]
    return tag("div.bars", bars)


def clock(seconds: float) -> str:
    return f"{int(seconds) // 60}:{int(seconds) % 60:02}"


def _plot(kind: str, content: object) -> Html:
    return tag(f"svg.{kind.replace(' ', '.')}", content, viewBox="0 0 100 100", preserveAspectRatio="none")


def _area(heights: Array, base: float) -> Html:
    xs, outlines = np.linspace(0, 100, len(heights)), []
    for start, stop in series.runs(np.isfinite(heights)):
        points = " ".join(f"{x:.1f},{y:.0f}" for x, y in zip(xs[start:stop], heights[start:stop]))
        outlines.append(f"M{xs[start]:.1f},{base} {points} {xs[stop - 1]:.1f},{base}Z")
    return tag("path", d="".join(outlines))
