"""The messages between the bridge and its clients: a topic, then a JSON object. See docs/bridge.md."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np

from . import skeleton as sk
from .errors import EightcountError, naming
from .motion import Motion
from .names import LOOPBACK
from .scoring import JUDGED, Instant
from .vec import Array, unit

VERSION = 1
MAX_MESSAGE_BYTES, MAX_ROUTINE_BYTES = 1 << 20, 256 << 20
FRAME, STATUS, RESULT, MODEL, PICTURE, END = b"frame", b"status", b"result", b"model", b"picture", b"end"
KEYS = ("bridge_public", "bridge_secret", "client_public", "client_secret")


def address(port: int, host: str = LOOPBACK) -> str:
    return f"tcp://{host}:{port}"


def read_keys(path: Path) -> dict[str, bytes]:
    """The CURVE keys that a bridge and its client share."""
    with naming(path):
        try:
            keys = {name: json.loads(path.read_bytes())[name].encode("ascii") for name in KEYS}
        except (ValueError, LookupError, TypeError, AttributeError):
            keys = {}
        if {len(key) for key in keys.values()} != {40}:
            raise EightcountError("this is not a key file that a bridge wrote")
    return keys


class Offset:
    """How far this machine's clock is ahead of a sender's. The message that was quickest tells best."""

    def __init__(self) -> None:
        self.seconds, self._heard = np.inf, -np.inf

    def local(self, stamp: float, now: float) -> float:
        """Note that a message so stamped has arrived, and give the stamp on this machine's clock."""
        # The allowance lets two clocks drift apart.
        self.seconds, self._heard = min(self.seconds + 1e-3 * (now - self._heard), now - stamp), now
        return stamp + self.seconds


@dataclass(frozen=True, eq=False)
class Frame:
    body: Motion
    """One frame, stamped by the bridge's clock."""
    instant: Instant | None = None
    facing: float = 0.0
    """Degrees that turn the learner to face as the teacher does."""
    position: float = np.nan
    """Seconds into the routine that the frame answers."""


@dataclass(frozen=True)
class Status:
    """All that a client needs, so that one that joins late or misses messages is none the worse."""

    bridge: str = ""
    time: float = 0.0
    source: str = ""
    live: bool = False
    rate: float = 0.0
    frames: int = 0
    fault: str = ""
    guidance: str = ""
    warning: str = ""
    routine: str = ""
    mirrored: bool = False
    state: str = "waiting"
    run: int = 0
    position: float = 0.0
    start: float = 0.0
    cue: float = 0.0
    speed: float = 1.0
    take: str = ""
    total: float = np.nan
    grades: tuple[str, ...] = ()
    final: bool = False
    last_total: float = np.nan
    advice: tuple[str, ...] = ()
    delay: float = 0.0
    sound_delay: float = 0.0
    calibrations: int = 0
    calibrated: bool = False

    def to_json(self) -> dict[str, Any]:
        return {name: number(value, 4) if isinstance(value, float) else value for name, value in vars(self).items()}


def encode(content: Mapping[str, Any]) -> bytes:
    return json.dumps({"version": VERSION, **content}, separators=(",", ":"), allow_nan=False).encode()


def decode(payload: bytes) -> dict[str, Any]:
    if len(payload) > MAX_MESSAGE_BYTES:
        raise EightcountError(f"a message is larger than the limit of {MAX_MESSAGE_BYTES >> 20} MB")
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


def decode_status(payload: bytes) -> Status:
    content, values = decode(payload), {}
    for field in fields(Status):
        if (value := content.get(field.name)) is None:
            continue
        kind = type(field.default)
        if kind is tuple and isinstance(value, list):
            value = tuple(map(str, value))
        elif kind is float and isinstance(value, int | float):
            value = float(value) if abs(value) < 1e9 else None
        if type(value) is not kind:
            raise EightcountError(f"a status is malformed in its {field.name}")
        values[field.name] = value
    return Status(**values)


def encode_frame(frame: Frame) -> bytes:
    body = frame.body
    content: dict[str, Any] = {
        "time": number(body.times[0], 6),
        "position": number(frame.position, 4),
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


def frame_of(content: dict[str, Any]) -> Frame:
    """From a decoded message."""
    try:
        positions = _table(content["joints"], sk.JOINTS, (3,))
        confidence = np.fmin(_table(content.get("confidence", {}), sk.JOINTS, ()), 1).clip(0, 1)
        rotations = unit(_table(content["rotations"], sk.SEGMENTS, (4,)))[None] if "rotations" in content else None
        body = Motion.of([float(content["time"])], positions[None], confidence[None], rotations)
        others = {key: content.get(key) for key in ("score", "late_s", "facing", "position")}
        score, late, facing, position = _table(others, tuple(others), (), 1e5).tolist()
        instant = Instant(score, late, _table(content["errors"], JUDGED, ())) if "errors" in content else None
        return Frame(body, instant, facing if facing == facing else 0.0, position)
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise EightcountError(f"a frame is malformed ({type(error).__name__}: {error!s:.80})") from error


def _named(names: tuple[str, ...], values: Array, digits: int) -> dict[str, Any]:
    known = np.isfinite(values.reshape(len(names), -1)).all(1).tolist()
    return {name: value for name, value, keep in zip(names, values.round(digits).tolist(), known) if keep}


def _table(named: dict[str, Any], names: tuple[str, ...], shape: tuple[int, ...], most: float = 1e4) -> Array:
    blank = [np.nan] * shape[0] if shape else np.nan
    values = np.array([named.get(name, blank) for name in names], float).reshape(len(names), *shape)
    return np.where(np.abs(values) < most, values, np.nan)
