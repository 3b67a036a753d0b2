"""Everything that differs between Blender 4.3, 4.5 and 5.2."""

import os
from typing import Any

import bpy
import gpu

EEVEE = "BLENDER_EEVEE" if bpy.app.version >= (5, 0) else "BLENDER_EEVEE_NEXT"
STRIP_START = "content_start" if bpy.app.version >= (5, 1) else "frame_start"
_SLOTS = bpy.app.version >= (4, 4)


def assign_action(owner: Any, name: str) -> Any:
    """Give a data-block a new, empty action, and return its F-curves."""
    action = bpy.data.actions.new(name)
    animation = owner.animation_data_create()
    animation.action = action
    if not _SLOTS:
        return action.fcurves
    animation.action_slot = slot = action.slots.new(owner.id_type, owner.name)
    return action.layers.new("Layer").strips.new(type="KEYFRAME").channelbag(slot, ensure=True).fcurves


def new_curve(curves: Any, owner: Any, path: str, index: int, group: str) -> Any:
    if not _SLOTS:
        return curves.new(path, index=index, action_group=group)
    if bpy.app.version >= (5, 0):
        return curves.new(path, index=index, group_name=group)
    curve, groups = curves.new(path, index=index), owner.animation_data.action.layers[0].strips[0].channelbags[0].groups
    curve.group = groups.get(group) or groups.new(group)
    return curve


def curves_of(animation: Any) -> list[Any]:
    """Those of its action that move its owner."""
    if not _SLOTS:
        return list(animation.action.fcurves)
    bags = (bag for layer in animation.action.layers for strip in layer.strips for bag in strip.channelbags)
    return [curve for bag in bags if bag.slot_handle == animation.action_slot_handle for curve in bag.fcurves]


def strips(scene: Any) -> Any:
    editor = scene.sequence_editor or scene.sequence_editor_create()
    return editor.strips if _SLOTS else editor.sequences


def node_tree(owner: Any) -> Any:
    """Of a new material or world."""
    if bpy.app.version < (5, 0):
        owner.use_nodes = True
    return owner.node_tree


def start_gpu() -> None:
    """Make the `gpu` module usable where there is no window."""
    if not bpy.app.background:
        return
    # EGL reports an error for each version of OpenGL that is tried before one that works.
    errors = os.dup(2)
    with open(os.devnull, "w") as nowhere:  # noqa: PTH123
        os.dup2(nowhere.fileno(), 2)
    try:
        getattr(gpu, "init", _render_once)()
    finally:
        os.dup2(errors, 2)
        os.close(errors)


def _render_once() -> None:
    """Before 5.2 only a render opens a graphics context."""
    scene, lens = bpy.data.scenes.new("Eightcount"), bpy.data.cameras.new("Eightcount")
    scene.camera = camera = bpy.data.objects.new("Eightcount", lens)
    scene.render.engine, scene.display.render_aa = "BLENDER_WORKBENCH", "OFF"
    scene.render.resolution_x = scene.render.resolution_y = 4
    try:
        bpy.ops.render.render(scene=scene.name)
    finally:
        bpy.data.batch_remove([scene, camera, lens])
