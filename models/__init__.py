"""Movement recognition. This is the only package that imports PyTorch, and the shipped encoder runs without it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .following import Sighted, recognise_moves

__all__ = ["Sighted", "recognise_moves"]


def __getattr__(name: str) -> Any:
    # On demand, so that --help can list the architectures without NumPy.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(".following", __name__), name)
