"""The mannequin as Blender objects, and its skin's colour."""

from typing import Any

import bpy
import numpy as np

from ..core import heat
from ..core import skeleton as sk
from ..core.avatar.mannequin import Mannequin
from ..core.vec import Array, Z
from . import compat

COLOUR = "Colour"
"""The colour attribute that the material, and the solid view, show."""
_WEIGHT_STEPS = 200


def create_avatar(context: Any, body: Mannequin, name: str, colour: Array = heat.TEACHER) -> Any:
    """A new armature with its skinned mesh, selected and active."""
    if context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    armature = _armature(context, body, name)
    skin = bpy.data.objects.new(f"{name} skin", _mesh(body, name))
    context.collection.objects.link(skin)
    skin.parent = armature
    skin.modifiers.new("Armature", "ARMATURE").object = armature
    # A vertex group takes one weight a call, so vertices of equal weight go in together.
    for bone, weights in zip(body.rig.names, np.rint(body.weights.T * _WEIGHT_STEPS)):
        group, vertices = skin.vertex_groups.new(name=bone), np.flatnonzero(weights)
        for step in np.unique(weights[vertices]):
            group.add(vertices[weights[vertices] == step].tolist(), step / _WEIGHT_STEPS, "REPLACE")
    paint(skin, heat.inked(colour, body.ink))
    return armature


def skin_of(armature: Any) -> Any | None:
    return next(
        (child for child in armature.children if child.type == "MESH" and COLOUR in child.data.attributes), None
    )


def paint(skin: Any, colours: Array, rows: Array | None = None) -> None:
    """`(n, 3)` sRGB: one for each vertex, or with the row of each vertex given."""
    values = np.ones((len(colours), 4), np.float32)
    values[:, :3] = heat.linear(colours)
    skin.data.attributes[COLOUR].data.foreach_set("color", (values if rows is None else values.take(rows, 0)).ravel())
    skin.data.update_tag()


def show_colours(screens: Any) -> None:
    """Solid views show a colour attribute only when told to."""
    for screen in screens:
        for area in screen.areas:
            if area.type == "VIEW_3D":
                area.spaces.active.shading.color_type = "VERTEX"


def _armature(context: Any, body: Mannequin, name: str) -> Any:
    armature = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    armature.data.display_type = "STICK"
    context.collection.objects.link(armature)
    for other in context.selected_objects:
        other.select_set(False)
    armature.select_set(True)
    context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    bones = [armature.data.edit_bones.new(bone) for bone in body.rig.names]
    for bone, parent, head, tail in zip(bones, body.rig.parents, body.rig.heads, body.tails):
        bone.head, bone.tail, bone.parent = head, tail, bones[parent] if parent >= 0 else None
        bone.align_roll(sk.FORWARD if abs(bone.vector.normalized().z) > 0.8 else Z)
    bpy.ops.object.mode_set(mode="OBJECT")
    return armature


def _mesh(body: Mannequin, name: str) -> Any:
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(body.vertices.tolist(), [], body.quads.tolist(), shade_flat=False)
    mesh.color_attributes.new(COLOUR, "FLOAT_COLOR", "POINT")
    mesh.color_attributes.active_color_name = mesh.color_attributes.default_color_name = COLOUR
    mesh.materials.append(bpy.data.materials.get("Eightcount skin") or _material())
    return mesh


def _material() -> Any:
    material = bpy.data.materials.new("Eightcount skin")
    material.diffuse_color, material.roughness = (*heat.linear(heat.TEACHER), 1), 0.5
    tree = compat.node_tree(material)
    shader = next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED")
    colour = tree.nodes.new("ShaderNodeVertexColor")
    colour.layer_name, colour.location = COLOUR, (-250, 250)
    tree.links.new(colour.outputs["Color"], shader.inputs["Base Color"])
    return material
