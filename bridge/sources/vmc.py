"""The Virtual Motion Capture protocol: Unity's humanoid bones, as local transforms, in OSC over UDP."""

import logging
import socket
from collections.abc import Iterator

import numpy as np
from pythonosc import osc_message

from ...core import quat
from ...core import skeleton as sk
from ...core.errors import EightcountError
from ...core.motion import Motion
from ...core.names import LOOPBACK, VMC_PORT
from ...core.vec import Array, unit
from ..transport import Stretch
from .base import MOST_AT_ONCE, Sighting, Source

_BONE, _ROOT, _OK = "/VMC/Ext/Bone/Pos", "/VMC/Ext/Root/Pos", "/VMC/Ext/OK"
_LIMBS = {"clavicle": "Shoulder", "shoulder": "UpperArm", "elbow": "LowerArm", "wrist": "Hand",
          "hip": "UpperLeg", "knee": "LowerLeg", "ankle": "Foot", "toe": "Toes"}  # fmt: skip
_NAMES = {"pelvis": "Hips", "spine": "Spine", "chest": "Chest", "neck": "Neck", "head": "Head"} | {
    f"{side}_{part}": side.title() + name for side in sk.SIDES for part, name in _LIMBS.items()
}
# A row to each of our segments, then one for the bone that Unity may have above the chest, and one for the root.
_ROWS = {_NAMES[joint].lower(): row for row, joint in enumerate(sk.SEGMENTS)} | {"upperchest": len(sk.SEGMENTS)}
_UPPER_CHEST, _GROUND = len(sk.SEGMENTS), len(sk.SEGMENTS) + 1
_PARENTS = np.r_[_GROUND, sk.PARENTS[1 : len(sk.SEGMENTS)], sk.CHEST]
_PARENTS[[sk.NECK, *sk.CLAVICLES]] = _UPPER_CHEST
_LEVELS = [[sk.PELVIS]]
while _level := np.flatnonzero(np.isin(_PARENTS, _LEVELS[-1])).tolist():
    _LEVELS.append(_level)
_OPTIONAL = [sk.SPINE, sk.CHEST, _UPPER_CHEST, sk.NECK, *sk.CLAVICLES]
_STANDARD = np.r_[sk.REST[:1], (sk.REST - sk.REST[sk.PARENTS])[1 : len(sk.SEGMENTS)], np.zeros((2, 3))]
_ENDS = np.isin(range(len(sk.SEGMENTS)), (sk.HEAD, *sk.WRISTS, *sk.ANKLES))
_STALE, _QUIET = 0.5, 0.02


class Vmc(Source):
    name = "VMC"

    def __init__(self, where: str) -> None:
        super().__init__()
        host, _, port = where.rpartition(":")
        where = f"{host or LOOPBACK}, port {port or VMC_PORT}"
        self._silence = f"No tracker is sending VMC to {where}"
        self.waitable = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        try:
            self.waitable.bind((host or LOOPBACK, int(port or VMC_PORT)))
        except (OSError, ValueError, OverflowError, TypeError) as error:
            self.close()
            reason = getattr(error, "strerror", "that is no port")
            raise EightcountError(
                f"VMC cannot be received on {where} ({reason}); choose another with vmc:PORT"
            ) from error
        self.waitable.setblocking(False)
        self.waitable.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4 << 20)
        # python-osc would print a warning for each type that it does not know.
        logging.getLogger().addHandler(logging.NullHandler())
        self._values, self._times = np.zeros((_GROUND + 1, 7)), np.full(_GROUND + 1, -np.inf)
        self._fresh: set[int] = set()
        self._expected: set[int] = set()
        self._sender, self._tracking = "", True

    def read(self, now: float, playback: Stretch) -> Iterator[Sighting]:
        for _ in range(10 * MOST_AT_ONCE):
            try:
                datagram, (sender, _) = self.waitable.recvfrom(65536)
            except (BlockingIOError, ConnectionResetError):
                break
            # Two phones in one room must not be taken for one body.
            if sender != self._sender and now - self._heard < 2:
                continue
            try:
                for message in _messages(datagram):
                    yield from self._take(osc_message.OscMessage(message), sender)
            except (osc_message.ParseError, ValueError, TypeError, OverflowError):
                self._skip(now, "it is not OSC as VMC sends it")
        if self._clock() >= self.due():
            yield self._finish()

    def due(self) -> float:
        return self._heard + _QUIET if self._fresh else np.inf

    def _take(self, message: osc_message.OscMessage, sender: str) -> Iterator[Sighting]:
        """Nothing marks the end of a frame: it is over once each bone has come, or one comes again."""
        if message.address == _OK:
            self._tracking = message.params[3:4] != [0]
            return
        name, *numbers = message.params
        if (row := _GROUND if message.address == _ROOT else _ROWS.get(str(name).lower())) is None:
            return
        if len(numbers) < 7 or not all(abs(value) < 1e3 for value in numbers[:7]):
            raise ValueError(numbers)
        if row in self._fresh:
            yield self._finish()
        self._sender, self._heard = sender, self._clock()
        self._values[row], self._times[row] = numbers[:7], self._heard
        if row != _GROUND:
            self._fresh.add(row)
            if self._fresh == self._expected:
                yield self._finish()

    def _finish(self) -> Sighting:
        sent = self._heard - self._times < _STALE
        self._fresh, self._expected = set(), set(np.flatnonzero(sent[:_GROUND]).tolist())
        # The root stays where it was last put.
        sent[_GROUND] = np.isfinite(self._times[_GROUND])
        seen = self._tracking and sent[sk.PELVIS]
        return Sighting(self._heard, {0: _body(self._values, sent)} if seen else {})


def _messages(datagram: bytes) -> Iterator[bytes]:
    """Those of interest, out of any bundles. python-osc's own unpacking never returns from a negative size."""
    waiting = [memoryview(datagram)]
    while waiting:
        packet = waiting.pop()
        if packet[:8] == b"#bundle\0":
            parts, start = [], 16
            while start < len(packet):
                end = start + 4 + int.from_bytes(packet[start : start + 4])
                if end > len(packet):
                    raise ValueError("a bundle is cut off")
                parts.append(packet[start + 4 : end])
                start = end
            waiting += reversed(parts)
        elif packet[:1] != b"/":
            raise ValueError("not a message")
        elif bytes(packet[:20]).partition(b"\0")[0].decode() in (_BONE, _ROOT, _OK):
            yield bytes(packet)


def _body(values: Array, sent: Array) -> Motion:
    """Unity is left-handed, with Y up and a body that faces Z."""
    offsets = values[:, [0, 2, 1]] * (-1, -1, 1) * sent[:, None]
    turns = np.where(sent[:, None] & values[:, 3:].any(1)[:, None], values[:, [6, 3, 5, 4]], quat.IDENTITY)
    turns = unit(turns * (1, 1, 1, -1))
    # Some trackers send only rotations, and leave the bones' lengths to the receiver.
    if not offsets[np.r_[sk.MIDDLE, sk.LOWER]].any():
        offsets[1:_GROUND] = _STANDARD[1:_GROUND]
        offsets[0] = offsets[0] if offsets[0].any() else _STANDARD[0]
    # Only an avatar whose bones rest along the room's axes gives rotations that mean the same as ours.
    aligned = (np.einsum("ij,ij->i", unit(offsets[sk.MIDDLE]), sk.LIMB_AXIS) > 0.9) | ~sent[sk.MIDDLE]
    needed = ~np.isin(range(_GROUND), _OPTIONAL)
    offsets[:_GROUND][needed & ~sent[:_GROUND]] = np.nan
    for rows in _LEVELS:
        above = _PARENTS[rows]
        offsets[rows] = offsets[above] + quat.rotate(turns[above], offsets[rows])
        turns[rows] = quat.multiply(turns[above], turns[rows])
    positions, count = np.full((1, len(sk.JOINTS), 3), np.nan), len(sk.SEGMENTS)
    positions[0, :count] = np.where(sent[:count, None], offsets[:count], np.nan)
    known = _ENDS & sent[:count] & aligned.all()
    return Motion.of([0], positions, rotations=np.where(known[:, None], turns[:count], np.nan)[None])
