"""A Blender armature as the core's `Rig`, and its bone map."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..core import quat
from ..core.errors import EightcountError
from ..core.retarget import Target
from ..core.rigs.mapping import MAPPABLE, map_bones
from ..core.rigs.rig import Rig
from ..core.vec import Array
from . import rigify
from .bone_map import saved_bones


def matrices(bones: Any, attribute: str) -> Array:
    """`(bones, 4, 4)`."""
    flat = np.empty(len(bones) * 16, np.float32)
    bones.foreach_get(attribute, flat)
    return flat.reshape(-1, 4, 4).swapaxes(1, 2)


def read_rig(armature: Any) -> Rig:
    """In its rest pose, where its object puts it."""
    bones, generated = armature.data.bones, rigify.is_rigify(armature)
    parents = {bone.name: bone.parent and bone.parent.name for bone in bones}
    if generated:
        parents |= {name: control for name in parents if (control := rigify.leader(name)) in parents}
    names = [name for name, parent in parents.items() if parent is None]
    children: dict[str | None, list[str]] = {}
    for name, parent in parents.items():
        children.setdefault(parent, []).append(name)
    for name in names:
        names += children.get(name, [])
    index = {name: i for i, name in enumerate(names)}
    rest = np.array(armature.matrix_world) @ matrices(bones, "matrix_local")[[bones.find(name) for name in names]]
    constrained = {bone.name for bone in armature.pose.bones if bone.constraints}
    return Rig(
        tuple(names),
        tuple(index.get(parents[name], -1) for name in names),
        rest[:, :3, 3],
        quat.from_matrix(rest[:, :3, :3]),
        helpers=frozenset(index[bone.name] for bone in bones if not bone.use_deform)
        if any(b.use_deform for b in bones)
        else frozenset(),
        automatic=frozenset(
            index[name] for name in names if name in constrained or (generated and rigify.is_mechanism(name))
        ),
        connected=frozenset(index[bone.name] for bone in bones if bone.use_connect and bone.parent),
        hinged=frozenset(index[bone.name] for bone in bones if not bone.use_inherit_rotation),
    )


def chosen_bones(armature: Any, afresh: bool = False) -> dict[str, str]:
    """What is settled already: the saved map, less any bones since renamed, over what the rig's family fixes."""
    names = dict.fromkeys(MAPPABLE, "") | ({} if afresh else saved_bones(armature))
    known = rigify.controls(armature) if rigify.is_rigify(armature) else {}
    # Once the limbs are all there the map is whole, and a blank means "leave this joint out".
    whole = (
        all(names[f"{side}_{part}"] for side in ("left", "right") for part in ("hip", "knee", "ankle"))
        and names["pelvis"]
    )
    return known | {joint: name for joint, name in names.items() if name in armature.data.bones or (whole and not name)}


def target_of(armature: Any, chosen: Mapping[str, str]) -> Target:
    try:
        rig = read_rig(armature)
        return Target(rig, map_bones(rig, chosen), np.array(armature.matrix_world.translation))
    except EightcountError as error:
        raise EightcountError(f"armature {armature.name!r}: {error}") from error
