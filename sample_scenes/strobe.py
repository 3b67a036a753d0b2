"""A picture for an introduction: some moments of a dance in a row, as under a strobe."""

import struct
import zlib
from collections.abc import Sequence

import numpy as np

from ..core import skeleton as sk
from ..core.motion import Motion
from ..core.vec import Array, dot, length

_WIDTH, _HEIGHT, _PER_METRE = 1000, 560, 225
_BACK, _FIRST, _LAST = np.array([(26, 28, 38), (86, 130, 220), (255, 214, 130)])
_RADII = {"spine": 0.1, "chest": 0.1, "neck": 0.06, "head": 0.04, "head_top": 0.08, "clavicle": 0.06, "shoulder": 0.05,
          "elbow": 0.04, "wrist": 0.03,
          "hand": 0.025, "hip": 0.07, "knee": 0.062, "ankle": 0.045, "toe": 0.028}  # fmt: skip


def strobe(motion: Motion, times: Sequence[float]) -> bytes:
    """A PNG file."""
    picture = np.tile(_BACK.astype(np.float32), (_HEIGHT, _WIDTH, 1))
    for share, pose in zip(np.linspace(0, 1, len(times)), motion.at(np.array(times)).positions):
        # From a little to one side, so that a step forward shows.
        across = (pose - pose[sk.PELVIS]) @ (0.87, -0.5, 0)
        points = np.c_[_WIDTH * (0.17 + 0.6 * share) + _PER_METRE * across, _HEIGHT - 45 - _PER_METRE * pose[:, 2]]
        points[sk.HEAD_TOP] += 0.4 * (points[sk.HEAD] - points[sk.HEAD_TOP])
        for joint in np.argsort(-pose[:, 1]):
            name = sk.JOINTS[joint]
            if radius := _RADII.get(name.removeprefix("left_").removeprefix("right_")):
                colour = (_FIRST + share * (_LAST - _FIRST)) * (0.72 if name.startswith("right") else 1)
                _limb(picture, points[sk.PARENTS[joint]], points[joint], radius * _PER_METRE, colour)
    return _png(picture.round().astype(np.uint8))


def _limb(picture: Array, start: Array, end: Array, radius: float, colour: Array) -> None:
    edges = np.minimum(start, end) - radius - 1, np.maximum(start, end) + radius + 2
    (left, top), (right, bottom) = np.clip(edges, 0, (_WIDTH, _HEIGHT)).astype(int)
    offsets, span = np.stack(np.meshgrid(np.arange(left, right), np.arange(top, bottom)), -1) - start, end - start
    along = (dot(offsets, span) / (span @ span + 1e-9)).clip(0, 1)
    cover = (radius + 0.5 - length(offsets - along[..., None] * span)).clip(0, 1)
    picture[top:bottom, left:right] += cover[..., None] * (colour - picture[top:bottom, left:right])


def _png(pixels: Array) -> bytes:
    rows = np.pad(pixels.reshape(_HEIGHT, -1), ((0, 0), (1, 0))).tobytes()
    chunks = (b"IHDR" + struct.pack(">2I5B", _WIDTH, _HEIGHT, 8, 2, 0, 0, 0), b"IDAT" + zlib.compress(rows, 1), b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )
