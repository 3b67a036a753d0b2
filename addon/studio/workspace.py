"""A workspace with nothing in it but the dancers and our sidebar. The user's own are left as they are."""

import contextlib
from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

from ...core.heat import linear
from ...core.vec import Array
from ..draw.canvas import BACKDROP, Box
from ..operator import later
from . import ROLE, scene

_HOME = "eightcount_home"
_HIDDEN = (
    "axis_x",
    "axis_y",
    "cursor",
    "text",
    "extras",
    "bones",
    "object_origins",
    "relationship_lines",
    "outline_selected",
)
_LENS = 70


def opening(context: Any) -> Iterator[None]:
    """Blender changes workspaces and closes areas between events, so each step waits for a tick."""
    if bpy.app.background:
        return
    if (window := scene.window()) and not window.workspace.get(ROLE):
        before, home = set(bpy.data.workspaces), window.workspace.name
        with context.temp_override(window=window):
            bpy.ops.workspace.duplicate()
        (made,) = set(bpy.data.workspaces) - before
        made[ROLE], made[_HOME], made.name, made.object_mode, made.use_pin_scene = (
            "studio",
            home,
            "Lesson",
            "OBJECT",
            False,
        )
    while not ((window := scene.window()) and window.workspace.get(ROLE)):
        yield
    while (window := scene.window()) and _close_one(window):
        yield
    if window:
        window.screen.areas[0].ui_type = "VIEW_3D"
        # Blender crashes on hiding a region that it has not yet laid out.
        yield from [None] * 2
    if area := view():
        _clear(area.spaces.active)
        yield from showing_sidebar()


def showing_sidebar() -> Iterator[None]:
    """A sidebar has tabs only once it has been drawn."""
    for _ in range(60):
        areas = (area for window in bpy.context.window_manager.windows for area in window.screen.areas)
        if area := view() or next((area for area in areas if area.type == "VIEW_3D"), None):
            area.spaces.active.show_region_ui = True
            sidebar = next(region for region in area.regions if region.type == "UI")
            if sidebar.active_panel_category == "Eightcount":
                return
            with contextlib.suppress(TypeError, AttributeError):
                sidebar.active_panel_category = "Eightcount"
            area.tag_redraw()
        yield


def close(context: Any) -> None:
    for ours in [found for found in bpy.data.workspaces if found.get(ROLE)]:
        home = bpy.data.workspaces.get(ours.get(_HOME, "")) or next(
            (found for found in bpy.data.workspaces if not found.get(ROLE)), None
        )
        for window in context.window_manager.windows if home else ():
            if window.workspace == ours:
                window.workspace = home
        later(_discarding())


def _discarding() -> Iterator[None]:
    yield from [None] * 4
    shown = {window.workspace for window in bpy.context.window_manager.windows}
    bpy.data.batch_remove([found for found in bpy.data.workspaces if found.get(ROLE) and found not in shown])


def view() -> Any | None:
    window = scene.window()
    areas = window.screen.areas if window and window.workspace.get(ROLE) else ()
    return next((area for area in areas if area.type == "VIEW_3D"), None)


def free_area(area: Any) -> Box:
    """The part of the view that no header, toolbar or sidebar lies over."""
    main = area.regions[-1]
    left, bottom, right, top = 0, 0, main.width, main.height
    for region in area.regions if bpy.context.preferences.system.use_region_overlap else ():
        if region.width > 1 and region.height > 1 and region.type in ("TOOLS", "UI", "HEADER", "TOOL_HEADER"):
            x, y = region.x - main.x, region.y - main.y
            if region.alignment == "LEFT":
                left = max(left, x + region.width)
            elif region.alignment == "RIGHT":
                right = min(right, x)
            elif region.alignment == "TOP":
                top = min(top, y)
            elif region.alignment == "BOTTOM":
                bottom = max(bottom, y + region.height)
    return Box(left, bottom, max(right, left + 100), max(top, bottom + 100))


def look(area: Any, rotation: Array, box: Box, metres: tuple[float, float], textured: bool) -> None:
    """Follow the focus, with so many metres across and up filling this box of the view."""
    space, main, focus = area.spaces.active, area.regions[-1], scene.avatar("focus")
    per_pixel = max(metres[0] / box.width, metres[1] / box.height)
    eye = space.region_3d
    eye.view_perspective, eye.view_rotation, space.lens, space.lock_object = "PERSP", rotation, _LENS, focus
    # The viewport's sensor is 72 mm along its longer side.
    eye.view_distance = per_pixel * max(main.width, main.height) * _LENS / 72
    off_centre = (main.width / 2 - box.middle, (main.height - box.bottom - box.top) / 2, 0)
    if focus:
        focus.delta_location = eye.view_rotation @ Vector(off_centre) * per_pixel
    space.shading.color_type = "TEXTURE" if textured else "VERTEX"


def _close_one(window: Any) -> bool:
    areas = sorted(window.screen.areas, key=lambda area: area.width * area.height)
    for area in areas[:-1]:
        with bpy.context.temp_override(window=window, area=area):
            if bpy.ops.screen.area_close.poll() and bpy.ops.screen.area_close() == {"FINISHED"}:
                return True
    return False


def _clear(space: Any) -> None:
    space.show_region_header = space.show_region_toolbar = space.show_region_tool_header = False
    space.show_gizmo, space.show_gizmo_navigate, space.overlay.show_overlays = True, False, True
    for name in _HIDDEN:
        setattr(space.overlay, f"show_{name}", False)
    shading = space.shading
    shading.type, shading.show_xray, shading.show_object_outline, shading.background_type = (
        "SOLID",
        False,
        False,
        "VIEWPORT",
    )
    shading.light, shading.studio_light = "STUDIO", "paint.sl"
    shading.background_color = linear(1.3 * np.array(BACKDROP[:3]))
