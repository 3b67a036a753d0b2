"""Reading Biovision hierarchy files."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from .. import quat
from ..conventions import Options, Raw
from ..errors import EightcountError
from ..rigs.capture import capture
from ..rigs.rig import Rig, check_bones, forward_kinematics
from ..vec import Array, length
from .text import Lines, number, read_lines, read_rows

_CHANNEL = re.compile("([xyz])(position|rotation|scale)")


@dataclass
class _Joint:
    name: str
    parent: int
    offset: Array = field(default_factory=lambda: np.zeros(3))
    channels: dict[str, list[tuple[str, int]]] = field(default_factory=dict)
    """Position or rotation, to its axes and their columns."""


def read(path: Path, options: Options) -> Raw:
    joints, values, rate = _contents(read_lines(path, " \t\f\v\xa0"))

    parents = tuple(joint.parent for joint in joints)
    everything, adds = list(range(len(joints))), _positions_add(joints, values)
    rest = forward_kinematics(parents, {i: (j.offset, quat.IDENTITY) for i, j in enumerate(joints)}, everything, 1)
    rig = Rig(tuple(joint.name for joint in joints), parents, rest[0][0], rest[1][0])

    def posed(wanted: list[int], rows: Array) -> tuple[Array, Array]:
        local = {bone: _local(joints[bone], rows, adds) for bone in rig.with_ancestors(wanted)}
        return forward_kinematics(parents, local, wanted, len(rows))

    whole = np.isfinite(values).all(1).argmax()
    first, times = posed(everything, np.nan_to_num(values[whole : whole + 1]))[0][0], np.arange(len(values)) / rate
    return Raw(capture(rig, times, lambda wanted, frames: posed(wanted, values[frames]), first, options.names), up="+y")


def _contents(lines: Lines) -> tuple[list[_Joint], Array, float]:
    """The joints, a row of channels for each frame, and the rate."""
    start = next((i for i, (_, line) in enumerate(lines) if line.upper().split(None, 1)[:1] == ["MOTION"]), len(lines))
    joints, width = _hierarchy(lines[:start])
    count, rate = _timing(lines[start + 1 : start + 3])
    if len(lines) <= start + 3:
        raise EightcountError("the file is cut off: it has no frames")
    values = read_rows(lines[start + 3 :], width)
    # Some writers count the last frame's number, or an end that they never wrote, so one less is no cut.
    if len(values) < count - 1:
        raise EightcountError(f"the file is cut off: it has {len(values)} of its {count} frames")
    values[np.isinf(values)] = np.nan
    return joints, values, rate


def _hierarchy(lines: Lines) -> tuple[list[_Joint], int]:
    joints: list[_Joint] = []
    open_joints, width = [-1], 0
    tokens = ((n, word) for n, line in lines for word in line.replace("{", " { ").replace("}", " } ").split())
    for line, word in tokens:
        keyword = word.upper()
        if keyword in ("ROOT", "JOINT", "END") and (joints or keyword == "ROOT"):
            name = " ".join(iter(lambda: _next(tokens)[1], "{"))
            parent = open_joints[-1]
            joints.append(_Joint(f"{joints[parent].name}_end" if keyword == "END" else name, parent))
            open_joints.append(len(joints) - 1)
            check_bones(len(joints))
        elif len(open_joints) == 1:
            continue
        elif keyword == "OFFSET":
            joints[open_joints[-1]].offset = np.array([number(_next(tokens)[1], line) for _ in range(3)])
            if not np.isfinite(joints[open_joints[-1]].offset).all():
                raise EightcountError(f"line {line}: the offset is not a number")
        elif keyword == "CHANNELS":
            if not (count := _next(tokens)[1]).isdecimal():
                raise EightcountError(f"line {line}: {count[:40]!r} is not a number of channels")
            for _ in range(int(count[:6])):
                name = _next(tokens)[1]
                if not (channel := _CHANNEL.fullmatch(name.lower())):
                    raise EightcountError(f"line {line}: {name[:40]!r} is not a channel")
                joints[open_joints[-1]].channels.setdefault(channel[2], []).append((channel[1], width))
                width += 1
        elif keyword == "}":
            open_joints.pop()
        else:
            raise EightcountError(f"line {line}: {word[:40]!r} is out of place, or the file is cut off")
    if not joints:
        raise EightcountError("this is not a BVH file: it has no ROOT")
    if len(open_joints) > 1:
        raise EightcountError("the file is cut off: its hierarchy does not close")
    return joints, width


def _next(tokens: Iterator[tuple[int, str]]) -> tuple[int, str]:
    if (token := next(tokens, None)) is None:
        raise EightcountError("the file is cut off: its hierarchy does not close")
    return token


def _timing(lines: Lines) -> tuple[int, float]:
    text = " ".join(word for _, line in lines for word in line.split())
    if not (found := re.fullmatch(r"\s*frames\s*:?\s*(\d{1,12})\s*frame\s*time\s*:?\s*(\S+)\s*", text, re.I)):
        raise EightcountError("the file is cut off, or lacks MOTION with its Frames and Frame Time")
    step = number(found[2], lines[1][0])
    if not 1e-5 < step < np.inf:
        raise EightcountError(f"line {lines[1][0]}: a frame time of {step} s is impossible")
    # 0.008333 stands for 120 Hz; over ten minutes the difference is three frames.
    return int(found[1]), round(1 / step) if abs(round(1 / step) * step - 1) < 1e-4 else 1 / step


def _positions_add(joints: list[_Joint], values: Array) -> bool:
    """Whether position channels add to the offsets, as MakeHuman's do, or stand in for them, as most do."""
    moved = [joint for joint in joints if joint.parent >= 0 and "position" in joint.channels and joint.offset.any()]
    small = [length(values[0, [c for _, c in j.channels["position"]]]) < 0.3 * length(j.offset) for j in moved]
    return bool(2 * sum(small) > len(small))


def _local(joint: _Joint, values: Array, adds: bool) -> tuple[Array, Array]:
    offset, rotation = joint.offset, quat.IDENTITY
    if moves := joint.channels.get("position"):
        offset = np.tile(joint.offset, (len(values), 1))
        for axis, column in moves:
            i = "xyz".index(axis)
            offset[:, i] = values[:, column] + adds * joint.offset[i]
    if turns := joint.channels.get("rotation"):
        axes, columns = zip(*turns)
        rotation = quat.from_euler(np.radians(values[:, columns]), "".join(axes))
    return offset, rotation
