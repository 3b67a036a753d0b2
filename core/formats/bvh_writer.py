"""Writing a motion as BVH: Y up, centimetres, a T-pose at rest, the dancer's own proportions."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from .. import quat, series
from .. import skeleton as sk
from ..avatar.bones import finger_rest
from ..motion import Motion
from ..names import FINGER_JOINTS
from ..orient import rotations_of
from ..vec import Array, X, otherwise
from .text import write_rows

_Y_UP = quat.about(X, -np.pi / 2)
_CENTIMETRES = 100 * quat.to_matrix(_Y_UP)
# The names that most programs know how to map.
_NAMES = {"pelvis": "Hips", "spine": "Spine", "chest": "Chest", "neck": "Neck", "head": "Head"} | {
    f"{side}_{part}": side.title() + name
    for side in sk.SIDES
    for part, name in {
        "clavicle": "Shoulder", "shoulder": "Arm", "elbow": "ForeArm", "wrist": "Hand",
        "hip": "UpLeg", "knee": "Leg", "ankle": "Foot", "toe": "ToeBase",
    }.items()
}  # fmt: skip

_Node = tuple[str, int, Array, Array | None]
"""Name, parent, offset, and rotations in the room; None for an end site."""


def write(motion: Motion, path: Path) -> None:
    motion = motion.resampled(motion.rate)
    rotations, points = rotations_of(motion), series.fill(motion.positions)
    nodes = _nodes(motion, points, rotations)
    columns = [points[:, sk.PELVIS] @ _CENTIMETRES.T]

    def describe(index: int, indent: str) -> Iterator[str]:
        name, parent, offset, turn = nodes[index]
        yield indent + ("End Site" if turn is None else f"{'ROOT' if parent < 0 else 'JOINT'} {name}")
        yield indent + "{"
        yield indent + "  OFFSET {:.4f} {:.4f} {:.4f}".format(*_CENTIMETRES @ offset)
        if turn is not None:
            moves = "6 Xposition Yposition Zposition" if parent < 0 else "3"
            yield f"{indent}  CHANNELS {moves} Zrotation Xrotation Yrotation"
            above = None if parent < 0 else nodes[parent][3]
            local = turn if above is None else quat.relative(above, turn)
            local = quat.multiply(quat.multiply(_Y_UP, local), quat.inverse(_Y_UP))
            columns.append(np.degrees(np.unwrap(quat.to_euler(local, "zxy"), axis=0)))
        for child, node in enumerate(nodes):
            if node[1] == index:
                yield from describe(child, indent + "  ")
        yield indent + "}"

    header = ["HIERARCHY", *describe(0, ""), "MOTION", f"Frames: {len(motion)}", f"Frame Time: {1 / motion.rate:.9f}"]
    with path.open("wb") as file:
        file.write("\n".join([*header, ""]).encode())
        write_rows(file, " ", *((np.nan_to_num(values), 4) for values in columns))


def _nodes(motion: Motion, points: Array, rotations: Array) -> list[_Node]:
    parents, size = np.maximum(sk.PARENTS, 0), motion.size()
    samples = series.spread(len(motion), 300)
    measured = quat.unrotate(rotations[samples][:, parents], points[samples] - points[samples][:, parents])
    offsets = otherwise(series.average(measured), size * (sk.REST - sk.REST[parents]))
    present = np.isfinite(points[0, :, 0])
    for joint in reversed(range(1, len(sk.JOINTS))):
        present[parents[joint]] |= present[joint]
    nodes: list[_Node] = []
    place = {-1: -1}
    for joint, name in enumerate(sk.SEGMENTS):
        if present[joint]:
            place[joint] = len(nodes)
            nodes.append((_NAMES[name], place[int(sk.PARENTS[joint])], offsets[joint], rotations[:, joint]))
    ends: dict[int, Array] = {int(toe): 0.06 * size * sk.FORWARD for toe in sk.TOES}
    ends[sk.HEAD] = offsets[sk.HEAD_TOP]
    for side, wrist in enumerate(sk.WRISTS):
        if motion.fingers is None or np.isnan(motion.fingers[:, side]).all() or wrist not in place:
            ends[wrist] = offsets[sk.HANDS[side]]
            continue
        for finger, rest in enumerate(size * finger_rest()[side]):
            parent, turn = place[wrist], rotations[:, wrist]
            steps = np.diff(rest, axis=0, prepend=np.zeros((1, 3)))
            for bone in range(3):
                direction = quat.rotate(rotations[:, wrist], series.fill(motion.fingers[:, side, finger, bone]))
                turn = otherwise(quat.aim(turn, steps[bone + 1], direction), turn)
                side_name, part, n = FINGER_JOINTS[side * 15 + finger * 3 + bone].title().split("_")
                nodes.append((f"{side_name}Hand{part.replace('Little', 'Pinky')}{n}", parent, steps[bone], turn))
                parent = len(nodes) - 1
            nodes.append(("", parent, steps[3], None))
    nodes.extend(("", place[joint], offset, None) for joint, offset in ends.items() if joint in place)
    return nodes
