"""Acclaim motion (AMC), with the skeleton (ASF) that lies beside it."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

import numpy as np

from .. import quat
from ..conventions import UNITS, Options, Raw
from ..errors import EightcountError, naming
from ..files import check_readable, read_text
from ..rigs.capture import capture
from ..rigs.rig import MAX_BONES, Rig, forward_kinematics
from ..vec import Array
from .text import number, read_rows

_USUAL_RATE = 120.0


@dataclass(frozen=True)
class _Bone:
    name: str
    parent: int
    offset: Array
    axes: Array
    """The rotation in whose axes its angles are given."""
    channels: list[str]


def read(path: Path, options: Options) -> Raw:
    text = read_text(path)
    skeleton = _skeleton_file(path, text[:2000])
    with naming(skeleton):
        bones, unit = _read_skeleton(skeleton)
    rows: dict[str, list[tuple[int, str]]] = defaultdict(list)
    frames, stated, radians = 0, None, False
    for n, line in enumerate(text.lower().splitlines(), 1):
        word, _, rest = line.strip().replace("\t", " ").partition(" ")
        if word.isdecimal():
            frames += 1
        elif word == ":samples-per-second":
            stated = number(rest, n)
        elif word == ":radians":
            radians = True
        elif frames and word and word[0] not in "#:":
            rows[word].append((n, rest or "?"))
    if not frames or not rows:
        raise EightcountError("this is not an AMC file, or it is cut off: it has no frames")
    for name, found in rows.items():
        if len(found) != frames:
            raise EightcountError(f"the file is cut off: {name} has {len(found)} of {frames} frames")
    if not text.endswith("\n") and (absent := [bone.name for bone in bones if bone.channels and bone.name not in rows]):
        raise EightcountError(f"the file is cut off: it ends before {absent[0]}")
    if unknown := rows.keys() - {bone.name for bone in bones}:
        raise EightcountError(f"{skeleton.name} is not its skeleton: it lacks {', '.join(sorted(unknown))}")

    def local(bone: _Bone) -> tuple[Array, Array]:
        if bone.name not in rows:
            return bone.offset, quat.IDENTITY
        values = dict(zip(bone.channels, read_rows(rows[bone.name], len(bone.channels)).T))
        turns = [channel for channel in reversed(bone.channels) if channel in ("rx", "ry", "rz")]
        angles = np.array([values[channel] for channel in turns]).reshape(len(turns), frames).T
        turn = quat.from_euler(angles if radians else np.radians(angles), "".join(channel[1] for channel in turns))
        moves = np.stack([values.get(f"t{axis}", np.zeros(frames)) for axis in "xyz"], 1)
        return bone.offset + moves, quat.multiply(quat.multiply(bone.axes, turn), quat.inverse(bone.axes))

    parents, everything = tuple(bone.parent for bone in bones), list(range(len(bones)))
    heads, turns = forward_kinematics(
        parents, {i: (bone.offset, quat.IDENTITY) for i, bone in enumerate(bones)}, everything, 1
    )
    rig = Rig(tuple(bone.name for bone in bones), parents, heads[0], turns[0])

    def poses(wanted: list[int]) -> tuple[Array, Array]:
        return forward_kinematics(
            parents, {bone: local(bones[bone]) for bone in rig.with_ancestors(wanted)}, wanted, frames
        )

    motion = capture(rig, np.arange(frames) / (stated or _USUAL_RATE), poses, chosen=options.names)
    return Raw(motion, unit, "+y").noting(
        f"skeleton {skeleton.name}", *["the file states no frame rate"] * (not stated)
    )


def _skeleton_file(path: Path, head: str) -> Path:
    """The one of the same name or subject number, the one named in the header, or the only one in the folder."""
    files = {file.stem.lower(): file for file in sorted(path.parent.iterdir()) if file.suffix.lower() == ".asf"}
    named = re.search(r"^#!OML:ASF\s+(.+?)\s*$", head, re.I | re.M)
    for stem in (path.stem, path.stem.split("_")[0], PureWindowsPath(named[1]).stem if named else ""):
        if stem.lower() in files:
            return files[stem.lower()]
    if len(files) != 1:
        raise EightcountError(f"its skeleton was not found: put it beside this file as {path.stem}.asf")
    return next(iter(files.values()))


def _read_skeleton(path: Path) -> tuple[list[_Bone], float]:
    check_readable(path)
    text = re.sub("#.*", "", read_text(path).lower())
    sections = dict(re.findall(r"^\s*:(\w+)([^:]*)", text, re.M))

    def fields(block: str) -> dict[str, list[str]]:
        return {words[0]: words[1:] for line in block.splitlines() if (words := line.split())}

    try:
        units, root = fields(sections.get("units", "")), fields(sections["root"])
        scale = 1.0 if units.get("angle", ["deg"])[0].startswith("rad") else np.pi / 180

        def axes(angles: list[str], order: str) -> Array:
            order = order[::-1]
            return quat.from_euler(scale * np.array([float(angles["xyz".index(axis)]) for axis in order]), order)

        data = {
            (bone := fields(block))["name"][0]: bone
            for block in re.findall(r"\bbegin\b(.*?)\bend\b", sections["bonedata"], re.S)
        }
        family = fields(re.findall(r"\bbegin\b(.*?)\bend\b", sections["hierarchy"], re.S)[0])
        bones = [_Bone("root", -1, np.zeros(3), axes(root["orientation"], root["axis"][0]), root["order"])]
        reach = {"root": np.zeros(3)}
        for index, bone in enumerate(bones):
            if bone.name not in reach:
                continue
            for child in family.get(bone.name, []):
                own = data.pop(child)
                reach[child] = float(own["length"][0]) * np.array(own["direction"], float).reshape(3)
                bones.append(
                    _Bone(child, index, reach[bone.name], axes(own["axis"], own["axis"][3]), own.get("dof", []))
                )
            if bone.name not in family:
                bones.append(_Bone(f"{bone.name}_end", index, reach[bone.name], quat.IDENTITY, []))
            if len(bones) > MAX_BONES:
                raise EightcountError(f"the skeleton has more than the limit of {MAX_BONES} joints")
        return bones, UNITS["in"] / float(units.get("length", ["1"])[0])
    except (LookupError, ValueError, ZeroDivisionError) as error:
        raise EightcountError(f"the skeleton is damaged or cut off ({type(error).__name__}: {error})") from error
