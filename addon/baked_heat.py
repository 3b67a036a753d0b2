"""The heatmap as keyed geometry nodes, so that a saved file plays without the add-on."""

from typing import Any

import bpy
import numpy as np

from ..core import heat
from ..core.avatar.skin import Skin
from ..core.scoring import JUDGED
from ..core.vec import Array
from . import compat
from .avatar import COLOUR
from .keys import ActionWriter

_SHARE = "heat share"


class _Graph:
    def __init__(self) -> None:
        self.tree = bpy.data.node_groups.new("Eightcount heat", "GeometryNodeTree")
        for way in ("INPUT", "OUTPUT"):
            self.tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")

    def node(self, kind: str, inputs: dict[Any, Any] | None = None, **settings: Any) -> Any:
        node = self.tree.nodes.new(kind)
        count = len(self.tree.nodes)
        node.location = (200 * (count // 2), -220 * (count % 2))
        for name, value in settings.items():
            setattr(node, name, value)
        for key, value in (inputs or {}).items():
            if isinstance(value, bpy.types.NodeSocket):
                self.tree.links.new(value, node.inputs[key])
            else:
                node.inputs[key].default_value = value
        return node

    def attribute(self, name: str) -> Any:
        return self.node("GeometryNodeInputNamedAttribute", {"Name": name}, data_type="FLOAT").outputs["Attribute"]

    def mix(self, share: Any, a: Any, b: Any) -> Any:
        # The colour sockets share their names with those of the other data types.
        return self.node("ShaderNodeMix", {0: share, 6: a, 7: b}, data_type="RGBA").outputs[2]


def bake_heat(parts: list[Any], skin: Skin, errors: Array, first_frame: int, textured: bool = False) -> None:
    """Key `(frames, JUDGED)` errors on the skin's meshes. The nodes do what `heat.skin_colours` does.

    `textured` meshes keep their own materials wherever all is well.
    """
    graph, columns = _Graph(), np.c_[heat.heat_weights(skin), skin.ink]
    for part, own in zip(parts, np.split(columns, np.cumsum([len(part.data.vertices) for part in parts]))):
        if part.data.users > 1:
            part.data = part.data.copy()
        for name, values in zip(
            (*(f"heat {joint}" for joint in JUDGED), "ink"), np.ascontiguousarray(own.T, np.float32)
        ):
            part.data.attributes.new(name, "FLOAT", "POINT").data.foreach_set("value", values)
    writer = ActionWriter(graph.tree, "Joint errors", first_frame + np.arange(len(errors)))
    total: Any = (0.0, 0.0, 0.0)
    for joint, keys in zip(JUDGED, heat.joint_heat(errors).swapaxes(0, 1)):
        inputs = {0: graph.attribute(f"heat {joint}"), 2: total}
        node = graph.node("ShaderNodeVectorMath", inputs, operation="MULTIPLY_ADD", label=joint)
        writer.write(node.inputs[1].path_from_id("default_value"), keys, joint)
        total = node.outputs[0]
    degrees, seen, _ = graph.node("ShaderNodeSeparateXYZ", {0: total}).outputs
    full = graph.node("ShaderNodeMath", {0: seen, 1: float(heat.DEGREES[-1])}, operation="MULTIPLY").outputs[0]
    ramp = graph.node(
        "ShaderNodeValToRGB", {0: graph.node("ShaderNodeMath", {0: degrees, 1: full}, operation="DIVIDE").outputs[0]}
    )
    stops = ramp.color_ramp.elements
    for share in heat.DEGREES[1:-1] / heat.DEGREES[-1]:
        stops.new(share)
    for stop, colour in zip(stops, heat.COLOURS):
        stop.color = _rgba(colour)
    colour = graph.mix(graph.attribute("ink"), graph.mix(seen, _rgba(heat.UNSEEN), ramp.outputs[0]), _rgba(heat.INK))
    inputs = {"Geometry": graph.node("NodeGroupInput").outputs[0], "Name": COLOUR, "Value": colour}
    stored = graph.node("GeometryNodeStoreNamedAttribute", inputs, data_type="FLOAT_COLOR")
    if textured:
        share = graph.node("ShaderNodeMapRange", {0: degrees, 1: 4.0, 2: 16.0, 4: 0.9}).outputs[0]
        stored = graph.node("GeometryNodeStoreNamedAttribute", {0: stored.outputs[0], "Name": _SHARE, "Value": share})
        for material in {slot.material for part in parts for slot in part.material_slots if slot.material}:
            colour = mix_in(material, "ShaderNodeBsdfDiffuse", attribute(material, _SHARE).outputs["Fac"]).inputs[0]
            material.node_tree.links.new(attribute(material, COLOUR).outputs["Color"], colour)
    graph.node("NodeGroupOutput", {0: stored.outputs[0]})
    for part in parts:
        part.modifiers.new("Heat", "NODES").node_group = graph.tree


def attribute(material: Any, name: str) -> Any:
    node = compat.node_tree(material).nodes.new("ShaderNodeAttribute")
    node.attribute_name = name
    return node


def mix_in(material: Any, kind: str, share: Any) -> Any:
    """Put a new shader node over whatever the material shows, by a number or a socket, and return it."""
    tree = compat.node_tree(material)
    surface, mixer, added = tree.get_output_node("ALL").inputs[0], *map(tree.nodes.new, ("ShaderNodeMixShader", kind))
    for link in surface.links:
        tree.links.new(link.from_socket, mixer.inputs[1])
    tree.links.new(added.outputs[0], mixer.inputs[2])
    tree.links.new(mixer.outputs[0], surface)
    if isinstance(share, float):
        mixer.inputs[0].default_value = share
    else:
        tree.links.new(share, mixer.inputs[0])
    return added


def _rgba(colour: Array) -> tuple[float, ...]:
    return (*heat.linear(colour).tolist(), 1.0)
