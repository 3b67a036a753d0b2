"""Eightcount inside Blender. This is the only package that touches bpy."""

import atexit

import bpy

from . import live, operators, panels, preferences, properties
from .live import operators as practice

_CLASSES = (
    *properties.CLASSES,
    preferences.EightcountPreferences,
    *operators.CLASSES,
    *practice.CLASSES,
    *panels.CLASSES,
)


def register() -> None:
    if _CLASSES[0].is_registered:
        return
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    properties.attach()
    bpy.types.TOPBAR_MT_file_import.append(panels.import_menu)
    # As a Python module, Blender 4.5 hangs on exit while an operator is registered.
    if not bpy.app.binary_path:
        atexit.register(unregister)


def unregister() -> None:
    if not _CLASSES[0].is_registered:
        return
    atexit.unregister(unregister)
    live.stop()
    bpy.types.TOPBAR_MT_file_import.remove(panels.import_menu)
    properties.detach()
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
