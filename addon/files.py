"""The files that only Blender reads and writes: .blend, FBX and glTF."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from .. import vision
from ..core import formats, names
from ..core.conventions import Options, Raw
from ..core.errors import EightcountError, naming
from ..core.files import check_name, check_readable, replacing
from ..core.formats import glb
from ..core.routine import Routine
from ..core.steps import Steps, finish
from .curves import keyed_channels
from .preferences import models_folder
from .sampling import frame_rate, is_animated, sample_armature

_DEFAULTS = Options()


def read_routine(path: Path | str, options: Options = _DEFAULTS) -> Routine:
    """Any supported file, those included that need Blender. The open file is left as it was."""
    return finish(reading(Path(path), options))


def reading(path: Path, options: Options = _DEFAULTS, routine: Routine | None = None) -> Steps[Routine]:
    """`read_routine` in steps. A video in which the `routine`'s music is heard is set to its clock."""
    if formats.is_from_camera(path):
        with models_folder():
            return (yield from vision.reading(path, options, routine))
    return formats.read_routine(path, options, _read_animation)


def start_afresh() -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


def open_avatar(path: Path) -> Any:
    """Replace the open file with this one, and return its armature."""
    check_readable(path)
    if path.suffix.lower() != ".blend":
        start_afresh()
        return bring_avatar(path)
    with naming(path), blender_errors():
        bpy.ops.wm.open_mainfile(filepath=str(path.resolve()), load_ui=False, use_scripts=False)
        return _choose([found for found in bpy.context.scene.objects if found.type == "ARMATURE"], None, "armature")


def bring_avatar(path: Path) -> Any:
    """Add the character in this file to the scene on show, and return its armature. A failure adds nothing."""
    check_readable(path)
    with naming(path), borrowed(keep=True) as new:
        if path.suffix.lower() not in names.BLENDER_SUFFIXES:
            raise EightcountError(f"an avatar must be one of {', '.join(names.BLENDER_SUFFIXES)}")
        if path.suffix.lower() == ".blend":
            with blender_errors(), bpy.data.libraries.load(str(path)) as (stored, wanted):
                wanted.objects = stored.objects
        else:
            _import(path)
        objects = [block for block in new() if isinstance(block, bpy.types.Object)]
        armature = _choose([found for found in objects if found.type == "ARMATURE"], None, "armature")
        for found in objects:
            if not found.users_collection and armature in (found, found.parent, found.find_armature()):
                bpy.context.collection.objects.link(found)
    bpy.context.view_layer.update()
    return armature


def save(path: Path, dancer: Any | None = None) -> None:
    """The open scene, with its active actions. `dancer` is the armature whose action is the one that matters."""
    check_name(path, names.SAVED_SUFFIXES)
    with replacing(path) as draft, blender_errors():
        name = str(draft)
        if draft.suffix == ".glb":
            _save_glb(draft, dancer)
        elif draft.suffix == ".fbx":
            # This little simplifying only drops the keys of channels that never change, which are most.
            bpy.ops.export_scene.fbx(
                filepath=name, add_leaf_bones=False, bake_anim_use_all_actions=False, bake_anim_use_nla_strips=False,
                bake_anim_simplify_factor=0.001, path_mode="COPY", embed_textures=True,
            )  # fmt: skip
        else:
            # The draft is saved in another folder than it ends up in, which relative paths would not survive.
            if bpy.data.filepath:
                bpy.ops.file.make_paths_absolute()
            bpy.ops.wm.save_as_mainfile(filepath=name, copy=True, compress=True, relative_remap=False)


def _save_glb(path: Path, dancer: Any | None) -> None:
    """Blender's exporter takes a tenth of a second for each second of dancing, so plain keys are added here."""
    scene, channels = bpy.context.scene, None
    frames = np.arange(scene.frame_start, scene.frame_end + 1)
    if dancer and any(child.find_armature() == dancer for child in scene.objects):
        channels = keyed_channels(dancer, list(dancer.pose.bones), frames)
    options = {"export_animation_mode": "ACTIVE_ACTIONS", "export_anim_slide_to_zero": True}
    bpy.ops.export_scene.gltf(filepath=str(path), export_animations=channels is None, **options)
    if dancer and channels:
        bones = {bone.name: (shifts, turns) for bone, (shifts, turns, _) in zip(dancer.pose.bones, channels)}
        name, times = dancer.animation_data.action.name, (frames - frames[0]) / frame_rate(scene)
        path.write_bytes(glb.with_animation(path.read_bytes(), name, times, bones))


@contextmanager
def blender_errors() -> Iterator[None]:
    try:
        # An importer prints a traceback before it raises.
        with redirect_stderr(io.StringIO()):
            yield
    except (RuntimeError, OSError) as error:
        lines = [line for line in str(error).splitlines() if line.strip() and not line.startswith(("Location", " "))]
        reason = (lines or ["no reason given"])[-1]
        raise EightcountError(
            f"Blender cannot use it, so it may be damaged or cut off ({reason.removeprefix('Error: ')})"
        ) from error


def _import(path: Path) -> None:
    with blender_errors():
        if path.suffix.lower() == ".fbx":
            bpy.ops.import_scene.fbx(filepath=str(path))
        else:
            bpy.ops.import_scene.gltf(filepath=str(path), disable_bone_shape=True)


def _read_animation(path: Path, options: Options) -> Raw:
    with borrowed() as new:
        scene = bpy.context.scene
        if path.suffix.lower() == ".blend":
            with blender_errors(), bpy.data.libraries.load(str(path)) as (stored, wanted):
                wanted.scenes = stored.scenes
            scene = next((scene for scene in wanted.scenes if any(o.type == "ARMATURE" for o in scene.objects)), scene)
        else:
            _import(path)
        animated = [o for o in new() if isinstance(o, bpy.types.Object) and o.type == "ARMATURE" and is_animated(o)]
        armature = _choose(animated, options.subject, "animated armature")
        return sample_armature(armature, frame_rate(scene), options.names).noting(f"armature {armature.name!r}")


@contextmanager
def borrowed(keep: bool = False) -> Iterator[Any]:
    """Let an importer use the open file, then undo its changes and, unless told to `keep` it, what it added."""
    context = bpy.context
    scene, mode, active, selected = (
        context.scene,
        context.mode,
        context.view_layer.objects.active,
        context.selected_objects,
    )
    timing = scene.render.fps, scene.render.fps_base, scene.frame_start, scene.frame_end
    before = set(blocks())
    if mode == "POSE":
        bpy.ops.object.mode_set(mode="OBJECT")

    def new() -> list[Any]:
        return [block for block in blocks() if block not in before]

    kept = False
    try:
        yield new
        kept = keep
    finally:
        bpy.data.batch_remove([] if kept else new())
        scene.render.fps, scene.render.fps_base, scene.frame_start, scene.frame_end = timing
        context.view_layer.objects.active = active
        for chosen in selected:
            chosen.select_set(True)
        if mode == "POSE":
            bpy.ops.object.mode_set(mode="POSE")


def blocks() -> Iterator[Any]:
    for collection in bpy.data.bl_rna.properties:
        if collection.type == "COLLECTION" and collection.identifier not in ("shape_keys", "all_ids"):
            yield from getattr(bpy.data, collection.identifier)


def _choose(armatures: list[Any], name: str | None, kind: str) -> Any:
    """The one named, or else the one that most plainly is the character."""
    if not armatures:
        raise EightcountError(f"the file has no {kind}")
    if name is None:
        return max(
            armatures, key=lambda found: (any(child.type == "MESH" for child in found.children), len(found.data.bones))
        )
    if not (named := [found for found in armatures if found.name == name]):
        raise EightcountError(f"there is no {kind} {name!r}; there are {', '.join(found.name for found in armatures)}")
    return named[0]
