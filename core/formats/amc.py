"""Acclaim motion (AMC), with the skeleton (ASF) that lies beside it."""

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import islice
from pathlib import Path, PureWindowsPath

import numpy as np

from .. import quat
from ..conventions import Options, Raw
from ..errors import EightcountError, naming
from ..files import check_readable, read_text
from ..motion import check_frames
from ..names import UNITS
from ..rigs.capture import capture
from ..rigs.rig import Rig, check_bones, forward_kinematics
from ..vec import Array
from .text import Lines, each_line, ends_a_line, number, read_rows

_USUAL_RATE = 120.0
_LINES_AT_ONCE, _MOST_SKELETON_BYTES = 100_000, 16 << 20
_BLOCK = re.compile(r"\bbegin\b((?:(?!\bbegin\b).)*?)\bend\b", re.S)


@dataclass(frozen=True)
class _Bone:
    name: str
    parent: int
    offset: Array
    axes: Array
    """The rotation in whose axes its angles are given."""
    channels: list[str]


def read(path: Path, options: Options) -> Raw:
    skeleton = _skeleton_file(path)
    with naming(skeleton):
        bones, unit = _read_skeleton(skeleton)
    tables, frames, stated, radians = _read_frames(path, bones, skeleton.name)

    def local(bone: _Bone, span: slice | Array) -> tuple[Array, Array]:
        if bone.name not in tables:
            return bone.offset, quat.IDENTITY
        values = dict(zip(bone.channels, (rows := tables[bone.name][span]).T))
        turns = [channel for channel in reversed(bone.channels) if channel in ("rx", "ry", "rz")]
        angles = np.array([values[channel] for channel in turns]).reshape(len(turns), len(rows)).T
        turn = quat.from_euler(angles if radians else np.radians(angles), "".join(channel[1] for channel in turns))
        moves = np.stack([values.get(f"t{axis}", np.zeros(len(rows))) for axis in "xyz"], 1)
        return bone.offset + moves, quat.multiply(quat.multiply(bone.axes, turn), quat.inverse(bone.axes))

    parents, everything = tuple(bone.parent for bone in bones), list(range(len(bones)))
    heads, turns = forward_kinematics(
        parents, {i: (bone.offset, quat.IDENTITY) for i, bone in enumerate(bones)}, everything, 1
    )
    rig = Rig(tuple(bone.name for bone in bones), parents, heads[0], turns[0])

    times = np.arange(frames) / (stated or _USUAL_RATE)

    def poses(wanted: list[int], span: slice | Array) -> tuple[Array, Array]:
        own = {bone: local(bones[bone], span) for bone in rig.with_ancestors(wanted)}
        return forward_kinematics(parents, own, wanted, len(times[span]))

    motion = capture(rig, times, poses, chosen=options.names)
    return Raw(motion, unit, "+y").noting(
        f"skeleton {skeleton.name}", *["the file states no frame rate"] * (not stated)
    )


def _read_frames(path: Path, bones: list[_Bone], skeleton: str) -> tuple[dict[str, Array], int, float, bool]:
    """Each bone's channels; the number of frames; the rate, or 0 if none is stated; and whether it is in radians."""
    widths, frames, stated, radians = {bone.name: len(bone.channels) for bone in bones}, 0, 0.0, False
    parts: dict[str, list[Array]] = defaultdict(list)
    lines = each_line(path)
    while block := list(islice(lines, _LINES_AT_ONCE)):
        rows: dict[str, Lines] = defaultdict(list)
        for n, line in block:
            word, _, rest = line.lower().strip().replace("\t", " ").partition(" ")
            if word in widths and frames:
                rows[word].append((n, rest or "?"))
            elif word.isdecimal():
                check_frames(frames := frames + 1)
            elif word == ":samples-per-second":
                stated = number(rest, n)
            elif word == ":radians":
                radians = True
            elif frames and word and word[0] not in "#:":
                if n == block[-1][0] and not ends_a_line(path):
                    raise EightcountError(f"the file is cut off: it ends within line {n}")
                raise EightcountError(f"{skeleton} is not its skeleton: it lacks {word[:40]}")
        for name, found in rows.items():
            parts[name].append(read_rows(found, widths[name]))
    if not parts:
        raise EightcountError("this is not an AMC file, or it is cut off: it has no frames")
    tables = {name: np.concatenate(parts.pop(name)) for name in list(parts)}
    for name, table in tables.items():
        if len(table) != frames:
            raise EightcountError(f"the file is cut off: {name} has {len(table)} of {frames} frames")
    if not ends_a_line(path) and (absent := [name for name, width in widths.items() if width and name not in tables]):
        raise EightcountError(f"the file is cut off: it ends before {absent[0]}")
    return tables, frames, stated, radians


def _skeleton_file(path: Path) -> Path:
    """The one of the same name or subject number, the one named in the header, or the only one in the folder."""
    files = {file.stem.lower(): file for file in sorted(path.parent.iterdir()) if file.suffix.lower() == ".asf"}
    head = "\n".join(line[:500] for _, line in islice(each_line(path), 20))
    named = re.search(r"^#!OML:ASF\s+(.+?)\s*$", head, re.I | re.M)
    for stem in (path.stem, path.stem.split("_")[0], PureWindowsPath(named[1]).stem if named else ""):
        if stem.lower() in files:
            return files[stem.lower()]
    if len(files) != 1:
        raise EightcountError(f"its skeleton was not found: put it beside this file as {path.stem}.asf")
    return next(iter(files.values()))


def _read_skeleton(path: Path) -> tuple[list[_Bone], float]:
    check_readable(path, _MOST_SKELETON_BYTES)
    text = re.sub("#.*", "", read_text(path).lower())
    sections = dict(re.findall(r"^[ \t]*:(\w+)([^:]*)", text, re.M))

    def fields(block: str) -> dict[str, list[str]]:
        return {words[0]: words[1:] for line in block.splitlines() if (words := line.split())}

    try:
        units, root = fields(sections.get("units", "")), fields(sections["root"])
        scale = 1.0 if units.get("angle", ["deg"])[0].startswith("rad") else np.pi / 180

        def axes(angles: list[str], order: str) -> Array:
            order = order[::-1]
            return quat.from_euler(scale * np.array([float(angles["xyz".index(axis)]) for axis in order]), order)

        data = {(bone := fields(block))["name"][0]: bone for block in _BLOCK.findall(sections["bonedata"])}
        family = fields(_BLOCK.findall(sections["hierarchy"])[0])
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
            check_bones(len(bones))
        return bones, UNITS["in"] / float(units.get("length", ["1"])[0])
    except (LookupError, ValueError, ZeroDivisionError) as error:
        raise EightcountError(f"the skeleton is damaged or cut off ({type(error).__name__}: {error})") from error
