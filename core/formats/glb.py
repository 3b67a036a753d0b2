"""Binary glTF: its two parts, and adding a dance to a skeleton."""

import json
import struct
from collections.abc import Mapping
from typing import Any

import numpy as np

from .. import quat
from ..vec import Array, length

_FLOAT = 5126


def split(glb: bytes) -> tuple[dict[str, Any], bytes]:
    """What it describes, and the numbers and pictures that this points into."""
    (size,) = struct.unpack_from("<I", glb, 12)
    return json.loads(glb[20 : 20 + size]), glb[28 + size :]


def joined(content: dict[str, Any], data: bytes) -> bytes:
    text = json.dumps(content).encode()
    parts = {b"JSON": text + b" " * (-len(text) % 4), b"BIN\0": data + bytes(-len(data) % 4)}
    chunks = [struct.pack("<I4s", len(part), kind) + part for kind, part in parts.items() if part]
    return b"".join([struct.pack("<4s2I", b"glTF", 2, 12 + sum(map(len, chunks))), *chunks])


def with_animation(glb: bytes, name: str, times: Array, bones: Mapping[str, tuple[Array, Array]]) -> bytes:
    """`bones` have their shifts and turns from rest, in their own axes: for each of the times, or one for all."""
    content, data = split(glb)
    buffer, animation = bytearray(data), {"name": name, "channels": [], "samplers": []}

    def stored(values: Array, **about: object) -> int:
        view = {"buffer": 0, "byteOffset": len(buffer), "byteLength": 4 * values.size}
        buffer.extend(values.astype("<f4").tobytes())
        content["bufferViews"].append(view)
        kind = "SCALAR" if values.ndim == 1 else f"VEC{values.shape[1]}"
        where = {"bufferView": len(content["bufferViews"]) - 1, "componentType": _FLOAT}
        content["accessors"].append(where | {"count": len(values), "type": kind} | about)
        return len(content["accessors"]) - 1

    ends = times[[0, -1]].astype(np.float32).tolist()
    clocks = {n: stored(times[:n], min=ends[:1], max=[ends[n > 1]]) for n in sorted({1, len(times)})}
    for index in sorted({joint for skin in content["skins"] for joint in skin["joints"]}):
        if (node := content["nodes"][index]).get("name") not in bones:
            continue
        (shifts, turns), rest = bones[node["name"]], np.roll(np.array(node.get("rotation", (0, 0, 0, 1)), float), 1)
        places = node.get("translation", (0, 0, 0)) + quat.rotate(rest, shifts)
        for path, values, astray in (
            ("translation", places, length(shifts)),
            ("rotation", np.roll(quat.continuous(quat.multiply(rest, turns)), -1, 1), quat.angle(turns)),
        ):
            if astray.max() > 1e-6:
                target = {"node": index, "path": path}
                animation["channels"].append({"sampler": len(animation["samplers"]), "target": target})
                animation["samplers"].append({"input": clocks[len(values)], "output": stored(values)})
    content["buffers"][0]["byteLength"] = len(buffer)
    return joined(content | ({"animations": [animation]} if animation["channels"] else {}), bytes(buffer))
