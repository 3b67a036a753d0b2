"""A routine's avatar: binary glTF, cut down to what a body needs, since it may come from a stranger."""

import json
import struct
from collections.abc import Mapping
from typing import Any

from ..errors import EightcountError

_MOST_NUMBERS, _MOST_NODES = 100_000_000, 10_000
_KEPT = {"asset", "scene", "scenes", "nodes", "meshes", "skins", "materials", "textures", "samplers", "images",
         "accessors", "bufferViews", "buffers"}  # fmt: skip


def with_bones(glb: bytes, bones: Mapping[str, str]) -> bytes:
    content, rest = _split(glb)
    return _joined(content | {"extras": {"bones": dict(bones)}}, rest)


def checked(glb: bytes) -> tuple[bytes, dict[str, str]]:
    """Fit to hand to an importer, with no link to another file and no custom property; and its bone map."""
    try:
        content, rest = _split(glb)
        bones = {str(joint): str(bone) for joint, bone in content.get("extras", {}).get("bones", {}).items()}
        content = json.loads(json.dumps({key: content[key] for key in _KEPT & content.keys()}), object_hook=_plain)
        counts = [abs(int(accessor["count"])) for accessor in content.get("accessors", ())]
        # A small file can use the same numbers over and over.
        sizes = [
            sum(
                counts[part["attributes"]["POSITION"]] * (1 + len(part.get("targets", ())))
                for part in mesh["primitives"]
            )
            + sum(counts[part["indices"]] for part in mesh["primitives"] if "indices" in part)
            for mesh in content.get("meshes", ())
        ]
        used = sum(counts) + sum(sizes[node["mesh"]] for node in content["nodes"] if "mesh" in node)
    except (struct.error, ValueError, LookupError, TypeError, AttributeError, RecursionError, OverflowError) as error:
        raise EightcountError(f"the routine's avatar is damaged ({error})") from error
    if used > _MOST_NUMBERS or len(content["nodes"]) > _MOST_NODES:
        raise EightcountError(
            f"the routine's avatar is beyond the limit of {_MOST_NUMBERS:,} points or {_MOST_NODES:,} parts"
        )
    return _joined(content, rest), bones


def _plain(entry: dict[str, Any]) -> dict[str, Any]:
    if "uri" in entry:
        raise EightcountError("the routine's avatar links to another file")
    return {key: value for key, value in entry.items() if key not in ("extras", "extensions", "camera")}


def _split(glb: bytes) -> tuple[dict[str, Any], bytes]:
    (size,) = struct.unpack_from("<I", glb, 12)
    return json.loads(glb[20 : 20 + size]), glb[20 + size :]


def _joined(content: dict[str, Any], rest: bytes) -> bytes:
    text = json.dumps(content).encode()
    text += b" " * (-len(text) % 4)
    return struct.pack("<4s3I4s", b"glTF", 2, 20 + len(text) + len(rest), len(text), b"JSON") + text + rest
