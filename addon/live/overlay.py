"""The shared overlay, in the 3D viewport."""

from functools import lru_cache

import bpy
import numpy as np
from bpy_extras.view3d_utils import location_3d_to_region_2d

from ..draw.canvas import Box
from ..draw.hud import Hud, Moment
from . import studio
from .practice import Practice

_hud = lru_cache(1)(Hud)


def draw_overlay(session: Practice) -> None:
    context, frame = bpy.context, session.frame
    if context.scene != studio.scene():
        return
    labels = []
    for role, name in (("teacher", "Teacher"), ("learner", session.learner_name)):
        if (armature := studio.avatar(role)) and (pelvis := armature.pose.bones.get("pelvis")):
            under = armature.matrix_world @ pelvis.head
            under.z = armature.matrix_world.translation.z - 0.22
            if point := location_3d_to_region_2d(context.region, context.region_data, under):
                labels.append((name, point.x, point.y))
    time = 0.0 if frame is None else min(float(frame.body.times[0]), session.routine.motion.duration)
    score = frame.instant.score if frame and frame.instant and session.streaming else np.nan
    remark = "" if session.status == "Streaming" else session.status
    _hud(session.routine).draw(_free_area(context), Moment(time, score, session.scores, session.total, labels, remark))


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
