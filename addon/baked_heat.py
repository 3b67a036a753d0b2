"""The heatmap as keyed geometry nodes, so that a saved file plays without the add-on."""

from typing import Any

import bpy
import numpy as np

from ..core import heat
from ..core.avatar.mannequin import Mannequin
from ..core.scoring import JUDGED
from ..core.vec import Array
from .avatar import COLOUR
from .keys import ActionWriter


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


def bake_heat(skin: Any, body: Mannequin, errors: Array, first_frame: int) -> None:
    """Key `(frames, JUDGED)` errors. The nodes do what `heat.skin_colours` does."""
    graph, weights = _Graph(), heat.heat_weights(body)
    for name, values in (*((f"heat {joint}", column) for joint, column in zip(JUDGED, weights.T)), ("ink", body.ink)):
        skin.data.attributes.new(name, "FLOAT", "POINT").data.foreach_set(
            "value", np.ascontiguousarray(values, np.float32)
        )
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
    graph.node("NodeGroupOutput", {0: stored.outputs[0]})
    skin.modifiers.new("Heat", "NODES").node_group = graph.tree


def _rgba(colour: Array) -> tuple[float, ...]:
    return (*heat.linear(colour).tolist(), 1.0)
