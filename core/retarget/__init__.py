"""Putting a motion onto a rig."""

from .pose import Keys, Pose
from .target import Target

__all__ = ["Keys", "Pose", "Target"]
