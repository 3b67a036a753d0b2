"""What the sidebar's panels share."""

import textwrap
from typing import Any

import bpy


class Panel(bpy.types.Panel):
    bl_space_type, bl_region_type, bl_category = "VIEW_3D", "UI", "Eightcount"

    def form(self) -> Any:
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        return self.layout


def paragraph(layout: Any, words: str, icon: str = "NONE", most: int = 8) -> None:
    context, column = bpy.context, layout.column(align=True)
    column.scale_y = 0.85
    width = int((context.region.width / context.preferences.system.ui_scale - (60 if icon == "NONE" else 85)) / 6.2)
    for n, line in enumerate(textwrap.wrap(words[:2000], max(width, 10), max_lines=most, placeholder="…")):
        column.label(text=line, icon="BLANK1" if n and icon != "NONE" else icon, translate=False)


def big(layout: Any) -> Any:
    row = layout.row(align=True)
    row.scale_y, row.use_property_split = 1.5, False
    return row


def choices(layout: Any, owner: Any, name: str) -> None:
    row = layout.row(align=True)
    row.use_property_split = False
    row.prop(owner, name, expand=True)
