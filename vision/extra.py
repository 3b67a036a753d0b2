"""The packages that only pictures need."""

from ..core.errors import EightcountError

try:
    from ai_edge_litert.interpreter import Interpreter
    from PIL import Image, ImageDraw
except ImportError as error:
    raise EightcountError(
        f"webcams and videos need LiteRT and Pillow ({error}): in the project's folder run "
        '"python run.py setup", or "pip install \'.[camera]\'". LiteRT is not made for Intel Macs or Windows on Arm'
    ) from error

__all__ = ["Image", "ImageDraw", "Interpreter"]
