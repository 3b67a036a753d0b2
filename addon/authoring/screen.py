"""Keeping the choreographer's work in view."""

import itertools
from collections.abc import Iterator
from typing import Any

import bpy
from mathutils import Euler, Vector

from ..operator import later
from ..studio.workspace import showing_sidebar

_TIMELINE = 150


def reveal_tools() -> None:
    """The choreographer's: our sidebar, and a timeline that is tall enough to show markers and counts."""
    if not bpy.app.background:
        later(itertools.chain(showing_sidebar(), _heightening_timeline()))


def _heightening_timeline() -> Iterator[None]:
    window, wanted = bpy.context.window_manager.windows[0], _TIMELINE * bpy.context.preferences.system.ui_scale
    areas = {area.ui_type: area for area in window.screen.areas}
    line, above = areas.get("TIMELINE"), areas.get("VIEW_3D")
    if (
        line
        and above
        and line.height < 0.7 * wanted
        and (line.x, line.width) == (above.x, above.width)
        and line.y < above.y
    ):
        # No operator moves an edge unless the mouse is on it.
        with bpy.context.temp_override(window=window, area=line):
            bpy.ops.screen.area_close()
        with bpy.context.temp_override(window=window, area=above):
            bpy.ops.screen.area_split(direction="HORIZONTAL", factor=min(wanted / above.height, 0.4))
        yield
        window.screen.areas[-1].ui_type = "TIMELINE"
        # Blender crashes on hiding a region that it has not yet laid out.
        yield from [None] * 2
        if (line := window.screen.areas[-1]).ui_type == "TIMELINE":
            with bpy.context.temp_override(window=window, area=line):
                line.spaces.active.show_region_ui = line.spaces.active.show_region_channels = False
    yield
    fit_timeline()


def fit_timeline() -> None:
    for window in () if bpy.app.background else bpy.context.window_manager.windows:
        for area in (area for area in window.screen.areas if area.ui_type == "TIMELINE"):
            with bpy.context.temp_override(window=window, area=area, region=area.regions[-1]):
                bpy.ops.action.view_all()


def face(armature: Any) -> None:
    """Look at a new teacher from the front, and not through the cube that Blender starts with."""
    cube = bpy.context.view_layer.objects.get("Cube")
    if cube and not bpy.data.filepath and cube.matrix_world.is_identity and tuple(cube.dimensions) == (2, 2, 2):
        cube.hide_set(True)
    for window in () if bpy.app.background else bpy.context.window_manager.windows:
        for eye in (area.spaces.active.region_3d for area in window.screen.areas if area.type == "VIEW_3D"):
            eye.view_location, eye.view_distance = armature.location + Vector((0.3, 0, 0.95)), 5
            eye.view_perspective, eye.view_rotation = "PERSP", Euler((1.43, 0, 0)).to_quaternion()
