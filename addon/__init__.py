"""Eightcount inside Blender. This is the only package that touches bpy."""

import atexit

import bpy

from . import authoring, live, menus, operator, preferences, properties, studio
from .authoring import capture, clip_operators, draft_operators
from .authoring import panels as authoring_panels
from .authoring import properties as draft_properties
from .live import operators as practice
from .studio import homework_operators, lesson_operators, review_panels
from .studio import panels as studio_panels

_CLASSES = (
    preferences.EightcountPreferences,
    operator.EIGHTCOUNT_OT_cancel,
    *(
        cls
        for module in (
            *(properties, draft_properties, capture, clip_operators, draft_operators, practice, lesson_operators),
            *(homework_operators, studio_panels, review_panels, authoring_panels, menus),
        )
        for cls in module.CLASSES
    ),
)
_ATTACHED = (properties, draft_properties, menus, authoring, studio)


def register() -> None:
    if _CLASSES[1].is_registered:
        return
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    for module in _ATTACHED:
        module.attach()
    # As a Python module, Blender 4.5 hangs on exit while an operator is registered.
    if not bpy.app.binary_path:
        atexit.register(unregister)


def unregister() -> None:
    if not _CLASSES[1].is_registered:
        return
    atexit.unregister(unregister)
    operator.abandon()
    live.stop()
    for module in reversed(_ATTACHED):
        module.detach()
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
