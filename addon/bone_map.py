"""The armature that the panels are about, and the bone map that is saved with it."""

import json
from collections.abc import Mapping
from typing import Any


def active_armature(context: Any) -> Any:
    """The active armature, or the one that moves the active mesh, or None."""
    active = context.view_layer.objects.active
    return active and (active if active.type == "ARMATURE" else active.find_armature())


def saved_bones(armature: Any) -> dict[str, str]:
    """Joint to bone, as saved with the armature."""
    return json.loads(getattr(armature, "eightcount_bones", "") or "{}")


def save_bones(armature: Any, names: Mapping[str, str]) -> None:
    # One string, because Blender 5.2 loses a property group that was first set on a library override.
    armature.eightcount_bones = json.dumps({joint: name for joint, name in names.items() if name})
