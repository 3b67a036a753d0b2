"""The messages between the bridge and its clients: a topic, then a JSON object. See docs/bridge.md."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import skeleton as sk
from .errors import EightcountError
from .motion import Motion
from .scoring import JUDGED, Instant
from .vec import Array, unit

VERSION = 1
DEFAULT_PORT = 5858
MAX_MESSAGE_BYTES = 1 << 20
FRAME, END = b"frame", b"end"


def address(port: int) -> str:
    return f"tcp://127.0.0.1:{port}"


@dataclass(frozen=True, eq=False)
class Frame:
    body: Motion
    """One frame."""
    instant: Instant | None = None
    facing: float = 0.0
    """Degrees that turn the learner to face as the teacher does."""


def encode(content: dict[str, Any]) -> bytes:
    return json.dumps({"version": VERSION} | content, separators=(",", ":"), allow_nan=False).encode()


def decode(payload: bytes) -> dict[str, Any]:
    try:
        content = json.loads(payload)
    except (ValueError, RecursionError) as error:
        raise EightcountError("a message is not JSON") from error
    if not isinstance(content, dict):
        raise EightcountError("a message is not a JSON object")
    if content.get("version", VERSION) != VERSION:
        raise EightcountError(f"a message is not of version {VERSION}; use the same Eightcount on both sides")
    return content


def number(value: float | Array, digits: int) -> float | None:
    return round(float(value), digits) if np.isfinite(value) else None


def encode_frame(frame: Frame) -> bytes:
    body = frame.body
    content: dict[str, Any] = {
        "time": number(body.times[0], 6),
        "joints": _named(sk.JOINTS, body.positions[0], 4),
        "confidence": _named(sk.JOINTS, body.confidence[0] + 0 * body.positions[0, :, 0], 2),
    }
    if body.rotations is not None:
        content["rotations"] = _named(sk.SEGMENTS, body.rotations[0], 5)
    if frame.instant is not None:
        content |= {
            "score": number(frame.instant.score, 1),
            "late_s": number(frame.instant.late, 3),
            "errors": _named(JUDGED, frame.instant.errors, 1),
            "facing": number(frame.facing, 1),
        }
    return encode(content)


def decode_frame(payload: bytes) -> Frame:
    content = decode(payload)
    try:
        positions = _table(content["joints"], sk.JOINTS, (3,))
        confidence = np.nan_to_num(_table(content.get("confidence", {}), sk.JOINTS, ()), nan=1.0)
        rotations = unit(_table(content["rotations"], sk.SEGMENTS, (4,)))[None] if "rotations" in content else None
        body = Motion.of([float(content["time"])], positions[None], confidence[None], rotations)
        if "errors" not in content:
            return Frame(body)
        score, late, facing = np.array([content.get(key) for key in ("score", "late_s", "facing")], float).tolist()
        return Frame(
            body, Instant(score, late, _table(content["errors"], JUDGED, ())), facing if abs(facing) <= 360 else 0.0
        )
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise EightcountError(f"a frame is malformed ({type(error).__name__}: {error})") from error


def _named(names: tuple[str, ...], values: Array, digits: int) -> dict[str, Any]:
    known = np.isfinite(values.reshape(len(names), -1)).all(1)
    return {name: value for name, value, keep in zip(names, values.round(digits).tolist(), known) if keep}


def _table(named: dict[str, Any], names: tuple[str, ...], shape: tuple[int, ...]) -> Array:
    blank = np.full(shape, np.nan).tolist()
    values = np.array([named.get(name, blank) for name in names], float).reshape(len(names), *shape)
    return np.where(np.abs(values) < 1e4, values, np.nan)
