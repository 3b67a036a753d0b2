"""The shared overlay, in the 3D viewport."""

from functools import lru_cache

import bpy
import numpy as np
from bpy_extras.view3d_utils import location_3d_to_region_2d

from ...core import calibration
from ...core.scoring.points import grade
from ..draw import cards
from ..draw.canvas import Box
from ..draw.hud import Hud, Moment
from . import studio
from .practice import Practice

_hud = lru_cache(1)(Hud)


def draw_overlay(session: Practice) -> None:
    context, frame, status = bpy.context, session.frame, session.status
    if context.scene != studio.scene():
        return
    labels = []
    for role, name in (("teacher", "Teacher"), ("learner", session.learner_name)):
        if (armature := studio.avatar(role)) and (pelvis := armature.pose.bones.get("pelvis")):
            under = armature.matrix_world @ pelvis.head
            under.z = armature.matrix_world.translation.z - 0.22
            if point := location_3d_to_region_2d(context.region, context.region_data, under):
                labels.append((name, point.x, point.y))
    area, time = _free_area(context), studio.seconds(context.scene.frame_current)
    score = frame.instant.score if frame and frame.instant and status.state == "playing" and status.rate else np.nan
    total = status.total if np.isfinite(status.total) else None
    moment = Moment(
        min(max(time, 0), session.routine.motion.duration),
        score,
        session.scores,
        total,
        labels,
        session.link.model,
        status.grades,
    )
    _hud(session.routine).draw(area, moment)
    _speak(session, area)


def _speak(session: Practice, area: Box) -> None:
    """The one thing that the learner most needs to read."""
    status, routine, position = session.status, session.routine, session.link.position()
    if session.fault:
        cards.banner(area, session.fault, size=26)
    elif status.state == "calibrating":
        by_eye = position > calibration.HEARD[-1] + calibration.PERIOD / 2
        cards.banner(area, "Now clap as the discs meet" if by_eye else "Clap on every click, with wide arms")
        if by_eye:
            cards.hands(area, abs(np.sin(np.pi * (position - calibration.SEEN[0]) / calibration.PERIOD)))
    elif status.state == "playing" and position < status.cue:
        count = routine.count_at(position) or int(np.ceil((status.cue - position) / routine.counts.seconds_at(0)))
        last = [f"Last time: {_verdict(status.last_total)}", status.advice[0]] if status.advice else []
        cards.banner(area, str(count), last, size=90)
    elif status.state == "playing":
        cards.banner(area, status.guidance)
    elif session.armed or session.notice:
        cards.banner(area, session.notice or status.guidance or "Stay there", [status.warning])
    elif status.state == "paused":
        cards.banner(area, "Paused")
    elif status.final:
        cards.banner(area, _verdict(status.total), status.advice[:4])


def _verdict(total: float) -> str:
    return f"{total:.0f}, grade {grade(total)}" if np.isfinite(total) else "No grade"


def _free_area(context: bpy.types.Context) -> Box:
    """The part of the view that no header, toolbar, sidebar or gizmo lies over."""
    view = context.region
    left, bottom, right, top = 0, 0, view.width, view.height
    for region in context.area.regions if context.preferences.system.use_region_overlap else ():
        if region.width > 1 and region.height > 1 and region.type in ("TOOLS", "UI", "HEADER", "TOOL_HEADER"):
            x, y = region.x - view.x, region.y - view.y
            if region.alignment == "LEFT":
                left = max(left, x + region.width)
            elif region.alignment == "RIGHT":
                right = min(right, x)
            elif region.alignment == "TOP":
                top = min(top, y)
            elif region.alignment == "BOTTOM":
                bottom = max(bottom, y + region.height)
    if context.space_data.show_gizmo and context.space_data.show_gizmo_navigate:
        right -= round(100 * context.preferences.system.ui_scale)
    return Box(left, bottom, max(right, left + 100), max(top, bottom + 100))
