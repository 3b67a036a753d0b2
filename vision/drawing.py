"""The camera's picture with the skeleton on it."""

import io
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from ..core import skeleton as sk
from ..core.conventions import Options
from ..core.errors import naming
from ..core.files import check_name, replacing
from ..core.motion import SEEN
from ..core.steps import Steps, part
from ..core.vec import Array
from .extra import Image, ImageDraw
from .keypoints import BODY
from .video import opened
from .watching import watching

_BONES = [
    *zip(BODY, np.r_[sk.MIDDLE, sk.LOWER, sk.HANDS, sk.TOES]),
    *zip(sk.SHOULDERS, sk.HIPS),
    sk.SHOULDERS,
    sk.HIPS,
]
_SEEN, _GUESSED, _EDGE = (90, 225, 235), (150, 150, 150), (15, 20, 35)
_MILLISECOND = Fraction(1, 1000)


def with_skeleton(picture: Image.Image, pixels: Array | None, trust: Array | None, longest: int) -> Image.Image:
    """A copy that is no larger than `longest` either way, with even sides."""
    scale = min(longest / max(picture.size), 1)
    width, height = (max(2 * int(side * scale / 2), 2) for side in picture.size)
    out = picture.resize((width, height), Image.Resampling.BILINEAR, reducing_gap=1).convert("RGB")
    if pixels is None or trust is None or np.isnan(pixels[sk.UPPER]).any():
        return out
    pen, thick, points = ImageDraw.Draw(out), max(round(max(out.size) / 220), 2), (pixels * scale).clip(-1e4, 1e4)
    for edge in (2, 0):
        for a, b in _BONES:
            colour = _EDGE if edge else _SEEN if min(trust[a], trust[b]) >= SEEN else _GUESSED
            pen.line(points[[a, b]].ravel().tolist(), colour, thick + edge)
    for joint in BODY:
        pen.ellipse([*(points[joint] - thick), *(points[joint] + thick)], "white" if trust[joint] >= SEEN else _GUESSED)
    return out


def as_in_a_mirror(picture: Image.Image) -> bytes:
    """A JPEG file."""
    picture.transpose(Image.Transpose.FLIP_LEFT_RIGHT).save(content := io.BytesIO(), "JPEG", quality=75)
    return content.getvalue()


def drawing(path: Path, output: Path, options: Options) -> Steps[None]:
    """Write a silent copy of a video with the skeleton on it."""
    check_name(output, (".mp4",))
    with naming(path):
        seen = (yield from part(watching(path, options.subject, options.selfie), 0, 0.7)).seen
    with (
        opened(path, options.selfie) as video,
        replacing(output) as draft,
        av.open(str(draft), "w", "mp4") as container,
    ):
        stream = container.add_stream("libx264", 30, options={"preset": "veryfast"})
        codec = stream.codec_context
        codec.pix_fmt, codec.time_base = "yuv420p", _MILLISECOND
        for index, (time, frame) in zip(range(len(seen)), video.frames()):
            picture = with_skeleton(video.picture(frame), seen.pixels[index], seen.trust[index], 1280)
            if not index:
                codec.width, codec.height = picture.size
            drawn = av.VideoFrame.from_ndarray(np.asarray(picture), "rgb24")
            drawn.pts, drawn.time_base = round(1000 * (time - seen.times[0])), _MILLISECOND
            container.mux(stream.encode(drawn))
            yield 0.7 + 0.29 * index / len(seen)
        container.mux(stream.encode())
    yield 1.0
