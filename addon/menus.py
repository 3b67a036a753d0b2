"""The ways in: the Eightcount menu, File > Import and Export, and files dropped on the window."""

from typing import Any

import bpy

from ..core import names


class EIGHTCOUNT_MT_main(bpy.types.Menu):
    bl_label = "Eightcount"

    def draw(self, context: Any) -> None:
        layout = self.layout
        layout.operator("eightcount.try_sample", icon="PLAY")
        layout.operator_menu_enum("eightcount.open_sample", "lesson", icon="ASSET_MANAGER")
        layout.operator("eightcount.open_lesson", text="Open a Routine...", icon="FILE_FOLDER")
        layout.separator()
        layout.operator("eightcount.show_tools", icon="ARMATURE_DATA")
        layout.operator("eightcount.edit_routine", text="Edit a Routine...", icon="GREASEPENCIL")
        layout.separator()
        layout.operator("eightcount.stop", icon="X")


def _dropped(name: str, operator: str, suffixes: tuple[str, ...]) -> type:
    def poll_drop(cls: type, context: Any) -> bool:
        return bool(context.area) and context.area.type == "VIEW_3D"

    fields = {"bl_label": name, "bl_import_operator": operator, "bl_file_extensions": ";".join(suffixes)}
    return type(
        f"EIGHTCOUNT_FH_{operator.split('.')[1]}",
        (bpy.types.FileHandler,),
        fields | {"poll_drop": classmethod(poll_drop)},
    )


def _main(menu: Any, context: Any) -> None:
    menu.layout.menu("EIGHTCOUNT_MT_main")


def _import(menu: Any, context: Any) -> None:
    menu.layout.operator("eightcount.import_motion", text="Motion Capture (Eightcount)")
    menu.layout.operator("eightcount.edit_routine", text="Routine (Eightcount)")


def _export(menu: Any, context: Any) -> None:
    menu.layout.operator("eightcount.export_routine", text="Routine (Eightcount)")


CLASSES = (
    EIGHTCOUNT_MT_main,
    _dropped("Motion Capture", "eightcount.import_motion", (*names.READERS, ".fbx", ".glb")),
    _dropped("Routine", "eightcount.open_lesson", (".routine",)),
    _dropped("Take", "eightcount.open_take", (".take",)),
)
_ENTRIES = {"TOPBAR_MT_editor_menus": _main, "TOPBAR_MT_file_import": _import, "TOPBAR_MT_file_export": _export}


def attach() -> None:
    for menu, draw in _ENTRIES.items():
        getattr(bpy.types, menu).append(draw)


def detach() -> None:
    for menu, draw in _ENTRIES.items():
        getattr(bpy.types, menu).remove(draw)
