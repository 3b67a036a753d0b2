"""A rig, prepared to take any motion."""

from dataclasses import dataclass

import numpy as np

from .. import quat, series
from .. import skeleton as sk
from ..errors import EightcountError
from ..motion import Motion
from ..names import FINGER_JOINTS
from ..orient import rotations_of
from ..rigs.calibrate import calibrate, gather, point_bones
from ..rigs.fingers import finger_axes
from ..rigs.names import parse
from ..rigs.rig import Bones, Rig
from ..vec import Array, dot, length, otherwise, smoothstep, unit
from .feet import Legs
from .pose import Pose

_TWISTING = np.r_[sk.UPPER, sk.ELBOWS]
_TWIST_BASES, _TWISTED = np.r_[sk.LIMB_BASE, sk.ELBOWS], np.r_[sk.UPPER, sk.WRISTS]
_TWIST_AXES = np.r_[sk.LIMB_AXIS, sk.LIMB_AXIS[:2]]


@dataclass(frozen=True)
class _Follower:
    """A bone with no joint of its own, which takes a share of what its segment does."""

    bone: int
    segment: int
    share: float


class Target:
    """Each segment is turned in the room as the dancer's was, so rest poses and bone rolls drop out."""

    def __init__(self, rig: Rig, bones: Bones, origin: Array | None = None) -> None:
        """`origin` is the spot over which the motion's own origin comes to lie."""
        if missing := [sk.JOINTS[joint] for joint in (sk.PELVIS, *sk.HIPS) if sk.JOINTS[joint] not in bones]:
            raise EightcountError(f"an avatar needs a bone for {', '.join(missing)}")
        self.rig, self.bones = rig, bones
        marks = point_bones(rig, bones)
        self._segment_bones = marks[: len(sk.SEGMENTS)]
        points, rotations = gather(rig.heads, marks), gather(rig.rotations, self._segment_bones)
        rest = quat.multiply(rotations, calibrate(points, rotations, points[None], rotations[None]))
        rest[sk.TOES] = otherwise(rest[sk.TOES], rest[sk.ANKLES])
        rest = otherwise(rest, rest[sk.PELVIS])
        self._from_rest = quat.inverse(rest)
        self._legs = Legs(points, rest, np.zeros(3) if origin is None else origin)
        self._in_spine = self._find_spine()
        self._twisters = self._find_twisters(points)
        self._twisting = self._twist_axes()
        self._fingers = {
            FINGER_JOINTS.index(joint): (bones[joint], quat.rotate(rig.rotations[bones[joint]], axis))
            for joint, axis in finger_axes(rig, bones).items()
        }
        self._layouts: dict[tuple[int, ...], tuple[list[int], list[int]]] = {}

    @property
    def names(self) -> dict[str, str]:
        """Joint to the name of its bone."""
        return {joint: self.rig.names[bone] for joint, bone in self.bones.items()}

    def pose(self, motion: Motion, hold_feet: bool = True, size: float | None = None) -> Pose:
        """Retarget evenly spaced frames.

        Holding the feet looks ahead in time, so a live frame goes without; it passes the dancer's
        `size` instead, which one frame tells only roughly.
        """
        rotations = rotations_of(motion)
        segments = quat.multiply(rotations, self._from_rest)
        root = self._legs.place(motion, segments, size or np.nan_to_num(motion.size(), nan=1.0), hold_feet)
        turns = {int(bone): segments[:, segment] for segment, bone in enumerate(self._segment_bones) if bone >= 0}
        for above, follower in self._in_spine:
            turns[follower.bone] = quat.blend(segments[:, above], segments[:, follower.segment], follower.share)
        turns |= self._twist(segments, rotations)
        if motion.fingers is not None:
            turns |= self._curl(motion.fingers, segments, rotations)
        if (posed := tuple(turns)) not in self._layouts:
            self._layouts[posed] = self._layout(set(posed))
        order, carriers = self._layouts[posed]
        return Pose(self.rig, order, carriers, np.stack([turns[bone] for bone in order], 1), root)

    def _mapped_parent(self, segment: int) -> int:
        parent = sk.PARENTS[segment]
        while parent > 0 and self._segment_bones[parent] < 0:
            parent = sk.PARENTS[parent]
        return int(parent)

    def _find_spine(self) -> list[tuple[int, _Follower]]:
        """Further spine and neck bones share out the bend, by how far along they are."""
        rig, out = self.rig, []
        for segment in (sk.SPINE, sk.CHEST, sk.HEAD):
            above = self._mapped_parent(segment)
            top, bottom = self._segment_bones[above], self._segment_bones[segment]
            # A hip may hang from a bone between, which must then stay with the pelvis.
            fixed = rig.automatic | {*rig.with_ancestors(list(self._segment_bones[sk.HIPS]))}
            for bone in rig.between(top, bottom) if bottom >= 0 else ():
                before, after = rig.distance(top, bone), rig.distance(bone, bottom)
                if bone not in fixed and before > 0:
                    out.append((above, _Follower(bone, segment, before / (before + after))))
        return out

    def _find_twisters(self, points: Array) -> list[_Follower]:
        """Twist bones spread the turn of a wrist along the forearm, and ease that of a shoulder or hip."""
        rig, out = self.rig, []
        for segment, end in zip(_TWISTING, np.r_[sk.MIDDLE, sk.WRISTS]):
            start, stop = int(self._segment_bones[segment]), int(self._segment_bones[end])
            if start < 0:
                continue
            forearm, span = segment in sk.ELBOWS, points[end] - points[segment]
            in_chain = rig.between(start, stop)
            aside = set(rig.below(start)) - {*in_chain, stop, *rig.below(stop)}
            named = [b for b in sorted(aside) if {"twist", "roll"} & {*parse(rig.names[b]).words}]
            twisters = named + in_chain * forearm
            for bone in twisters:
                along = float(np.clip(dot(rig.heads[bone] - points[segment], span) / dot(span, span), 0, 1))
                if bone not in rig.automatic:
                    out.append(_Follower(bone, segment, min(0.9, along + 0.2) if forearm else -0.6 * (1 - along)))
            if forearm and not twisters:
                out.append(_Follower(start, segment, 0.5))
        return out

    def _twist_axes(self) -> tuple[Array, Array]:
        """For each twister, its column in `_TWISTING`, and the line that it turns about at rest."""
        columns = np.array([np.argmax(twister.segment == _TWISTING) for twister in self._twisters], int)
        about = quat.rotate(quat.inverse(self._from_rest[_TWISTING[columns]]), _TWIST_AXES[columns])
        for i, twister in enumerate(self._twisters):
            # A bone in the chain turns about the line to the wrist, which then stays in place.
            if twister.segment in sk.ELBOWS:
                wrist = int(self._segment_bones[sk.WRISTS[int(twister.segment == sk.ELBOWS[1])]])
                if twister.bone in self.rig.path(wrist) and self.rig.distance(twister.bone, wrist) > 0:
                    about[i] = unit(self.rig.heads[wrist] - self.rig.heads[twister.bone])
        return columns, about

    def _twist(self, segments: Array, rotations: Array) -> dict[int, Array]:
        if not self._twisters:
            return {}
        joints = quat.relative(rotations[:, _TWIST_BASES], rotations[:, _TWISTED])
        angles = quat.twist(joints, _TWIST_AXES)
        # Near half a turn, or with the limb swung right over, the twist's sign is arbitrary: let it fade.
        swung = np.hypot(joints[..., 0], dot(joints[..., 1:], _TWIST_AXES))
        angles *= smoothstep(np.degrees(np.abs(angles)), 180, 130) * smoothstep(swung, 0.1, 0.4)
        (columns, about), shares = self._twisting, [twister.share for twister in self._twisters]
        turns = quat.multiply(segments[:, _TWISTING[columns]], quat.about(about, angles[:, columns] * shares))
        return {twister.bone: turns[:, i] for i, twister in enumerate(self._twisters)}

    def _curl(self, fingers: Array, segments: Array, rotations: Array) -> dict[int, Array]:
        directions, out = series.fill(fingers.reshape(len(fingers), -1, 3)), {}
        for slot, (bone, at_rest) in self._fingers.items():
            wrist = sk.WRISTS[slot // 15]
            if length(directions[0, slot]) > 0:
                before = self._fingers.get(slot - 1, (-1,))[0] if slot % 3 else -1
                direction = quat.rotate(rotations[:, wrist], directions[:, slot])
                out[bone] = quat.aim(out.get(before, segments[:, wrist]), at_rest, direction)
        return out

    def _layout(self, posed: set[int]) -> tuple[list[int], list[int]]:
        """Order the posed bones so that each comes after the one that carries it."""
        pelvis = self.bones["pelvis"]
        carrier = {}
        for bone in posed - {pelvis}:
            ancestors = [ancestor for ancestor in self.rig.path(bone)[:-1] if ancestor in posed]
            carrier[bone] = ancestors[-1] if ancestors else pelvis
        for segment, bone in enumerate(self._segment_bones[1:].tolist(), 1):
            # A hand or foot that hangs from the root must still stay on the end of its limb.
            if bone >= 0 and (parent := int(self._segment_bones[self._mapped_parent(segment)])) not in self.rig.path(
                bone
            ):
                carrier[bone] = parent
        order = [pelvis]
        for bone in order:
            order += sorted(child for child, parent in carrier.items() if parent == bone)
        if len(order) < len(posed):
            raise EightcountError("the bone map goes against the rig's hierarchy: a joint hangs above its parent")
        return order, [-1, *(order.index(carrier[bone]) for bone in order[1:])]
