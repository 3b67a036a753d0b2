"""Optical markers: from labelled points to joint centres and rotations."""

from .labels import has_pelvis
from .solver import solve

__all__ = ["has_pelvis", "solve"]
