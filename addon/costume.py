"""A user's own avatar: into a routine as glTF, out of one again, and as a `Skin` to draw."""

import tempfile
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..core import skeleton as sk
from ..core.avatar.skin import Skin
from ..core.errors import EightcountError
from ..core.formats import avatar_file
from ..core.vec import Array, length, unit
from . import compat, files, rigify
from .armature import chosen_bones, target_of
from .bone_map import save_bones


def meshes_of(armature: Any) -> list[Any]:
    """Those that it moves, and that are rendered."""
    moved = {*armature.children_recursive, *(found for found in bpy.data.objects if found.find_armature() == armature)}
    return sorted(
        (found for found in moved if found.type == "MESH" and not found.hide_render), key=lambda found: found.name
    )


def pack(armature: Any) -> bytes:
    """At rest, with its meshes, textures and bone map."""
    names = target_of(armature, chosen_bones(armature)).names
    if generated := rigify.is_rigify(armature):
        names = {joint: name.replace("ORG-", "DEF-") for joint, name in rigify.moved_bones(armature, names).items()}
    # A collection of its own leaves the user's selection alone, and takes in what they have hidden.
    collection = bpy.data.collections.new("Eightcount avatar")
    try:
        for part in (armature, *meshes_of(armature)):
            collection.objects.link(part)
        with tempfile.TemporaryDirectory() as folder, files.blender_errors():
            path = Path(folder, "avatar.glb")
            bpy.ops.export_scene.gltf(
                filepath=str(path), collection=collection.name, export_animations=False, export_morph=False,
                export_def_bones=generated, export_apply=True,
            )  # fmt: skip
            return avatar_file.with_bones(path.read_bytes(), names)
    finally:
        bpy.data.collections.remove(collection)


def pack_file(path: Path) -> bytes:
    with files.borrowed():
        return pack(files.bring_avatar(path))


def unpack(avatar: bytes) -> Any:
    """Into the scene on show, at life size over the origin. Returns its armature."""
    glb, bones = avatar_file.checked(avatar)
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "avatar.glb")).write_bytes(glb)
        try:
            armature = files.bring_avatar(path)
        except EightcountError as error:
            raise EightcountError(f"the routine's avatar: {str(error).removeprefix(f'{path}: ')}") from error
    for material in {slot.material for part in meshes_of(armature) for slot in part.material_slots} - {None}:
        # The solid view shows this where there is no texture.
        for node in (node for node in compat.node_tree(material).nodes if node.type == "BSDF_PRINCIPLED"):
            material.diffuse_color = node.inputs["Base Color"].default_value
    world, armature.parent = armature.matrix_world.copy(), None
    armature.matrix_world, armature.location = world, (0, 0, 0)
    save_bones(armature, bones)
    bpy.context.view_layer.update()
    target = target_of(armature, chosen_bones(armature))
    ankle, head = (target.rig.heads[target.bones.get(joint, 0)] for joint in ("left_ankle", "head"))
    if (height := length(head - ankle)) > 1e-6:
        armature.scale *= float(length(sk.REST[sk.HEAD] - sk.REST[sk.ANKLES[0]]) / height)
    bpy.context.view_layer.update()
    return armature


def read_skin(armature: Any) -> Skin:
    """Its vertices are those of `meshes_of`, in turn."""
    target = target_of(armature, chosen_bones(armature))
    index, parts, first = {name: bone for bone, name in enumerate(target.rig.names)}, [], 0
    for part in meshes_of(armature):
        mesh, placement = part.data, np.array(_rest_placement(part, armature))
        points = _read(mesh.vertices, "co", np.float32) @ placement[:3, :3].T + placement[:3, 3]
        normals = unit(_read(mesh.vertex_normals, "vector", np.float32) @ np.linalg.pinv(placement[:3, :3]))
        groups = [index.get(group.name) for group in part.vertex_groups]
        bones, weights = np.full((len(points), 4), index.get(part.parent_bone, 0)), np.zeros((len(points), 4))
        weights[:, 0] = 1e-6
        for row, vertex in enumerate(mesh.vertices):
            held = sorted(
                ((g.weight, groups[g.group]) for g in vertex.groups if groups[g.group] is not None), reverse=True
            )
            for column, (weight, bone) in enumerate(held[:4]):
                weights[row, column], bones[row, column] = weight + 1e-6, bone
        triangles = first + _read(mesh.loop_triangles, "vertices", np.int32)
        parts.append(
            (points, normals, triangles, bones, weights / weights.sum(1, keepdims=True), np.zeros(len(points)))
        )
        first += len(points)
    if not first:
        raise EightcountError("the avatar has no mesh")
    return Skin(target, *map(np.concatenate, zip(*parts)))


def _rest_placement(part: Any, armature: Any) -> Any:
    if part.parent == armature and (bone := armature.pose.bones.get(part.parent_bone)):
        posed, rest = (armature.matrix_world @ matrix for matrix in (bone.matrix, bone.bone.matrix_local))
        return rest @ posed.inverted_safe() @ part.matrix_world
    return part.matrix_world


def _read(items: Any, attribute: str, kind: type) -> Array:
    flat = np.empty(3 * len(items), kind)
    items.foreach_get(attribute, flat)
    return flat.reshape(-1, 3)
