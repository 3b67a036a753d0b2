"""A routine's avatar: binary glTF, cut down to what a body needs, since it may come from a stranger."""

import json
import struct
from collections.abc import Mapping
from typing import Any

from ..errors import EightcountError
from ..media import pictures
from ..rigs.rig import MAX_BONES, MAX_DEPTH
from . import glb

_MOST_POINTS, _MOST_NODES, _MOST_PIXELS = 30_000_000, 2 * MAX_BONES, 500_000_000
_KEPT = {"asset", "scene", "scenes", "nodes", "meshes", "skins", "materials", "textures", "samplers", "images",
         "accessors", "bufferViews", "buffers"}  # fmt: skip


def with_bones(avatar: bytes, bones: Mapping[str, str]) -> bytes:
    content, data = glb.split(avatar)
    return glb.joined(content | {"extras": {"bones": dict(bones)}}, data)


def checked(avatar: bytes) -> tuple[bytes, dict[str, str]]:
    """Fit to hand to an importer, with no link to another file and no custom property; and its bone map."""
    try:
        content, data = glb.split(avatar)
        bones = {str(joint): str(bone) for joint, bone in content.get("extras", {}).get("bones", {}).items()}
        content = json.loads(json.dumps({key: content[key] for key in _KEPT & content.keys()}), object_hook=_plain)
        parts = sum(len(content.get(kind, ())) for kind in ("nodes", "meshes", "skins", "materials", "images"))
        if parts > _MOST_NODES or _points(content) > _MOST_POINTS or _has_vast_textures(content, data):
            limits = f"{_MOST_POINTS:,} points, {_MOST_NODES:,} parts or {_MOST_PIXELS:,} pixels"
            raise EightcountError(f"the routine's avatar is beyond the limit of {limits}")
        _check_tree(content["nodes"])
    except (struct.error, ValueError, LookupError, TypeError, AttributeError, RecursionError, OverflowError) as error:
        raise EightcountError(f"the routine's avatar is damaged ({error})") from error
    return glb.joined(content, data), bones


def _plain(entry: dict[str, Any]) -> dict[str, Any]:
    if "uri" in entry:
        raise EightcountError("the routine's avatar links to another file")
    return {key: value for key, value in entry.items() if key not in ("extras", "extensions", "camera")}


def _points(content: dict[str, Any]) -> int:
    """A small file can use the same numbers over and over."""
    counts = [abs(int(accessor["count"])) for accessor in content.get("accessors", ())]
    sizes = [
        sum(counts[part["attributes"]["POSITION"]] * (1 + len(part.get("targets", ()))) for part in mesh["primitives"])
        + sum(counts[part["indices"]] for part in mesh["primitives"] if "indices" in part)
        for mesh in content.get("meshes", ())
    ]
    return sum(counts) + sum(sizes[node["mesh"]] for node in content["nodes"] if "mesh" in node)


def _has_vast_textures(content: dict[str, Any], data: bytes) -> bool:
    pixels = size = 0
    for image in content.get("images", ()):
        view = content["bufferViews"][image["bufferView"]]
        picture = bytes(memoryview(data)[view.get("byteOffset", 0) :][: view["byteLength"]])
        if (size := size + len(picture)) > 2 * len(data):
            raise ValueError("its textures overlap")
        if (pixels := pixels + pictures.pixels(picture)) > _MOST_PIXELS:
            return True
    return False


def _check_tree(nodes: list[dict[str, Any]]) -> None:
    children = [child for node in nodes for child in node.get("children", ())]
    level, reached = set(range(len(nodes))) - set(children), 0
    for _ in range(MAX_DEPTH if len(children) == len(set(children)) else 0):
        reached, level = reached + len(level), {child for node in level for child in nodes[node].get("children", ())}
    if reached != len(nodes):
        raise ValueError("its parts do not form a tree")
