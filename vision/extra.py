"""The packages that only pictures need."""

from ..core.errors import missing_extra

try:
    from ai_edge_litert.interpreter import Interpreter
    from PIL import Image, ImageDraw
except ImportError as error:
    raise missing_extra(
        "webcams and videos need Pillow, and LiteRT, which is not made for Intel Macs or Windows on Arm",
        "camera",
        error,
    ) from error

__all__ = ["Image", "ImageDraw", "Interpreter"]
