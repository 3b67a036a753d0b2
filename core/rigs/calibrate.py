"""How each bone's own axes lie in the body, whatever the rest pose and the bone rolls."""

import numpy as np

from .. import quat, series
from .. import skeleton as sk
from ..motion import Motion
from ..orient import bend_trust, rotations_of
from ..vec import Array, X, Z, cross, dot, length, otherwise, reject, unit
from .names import parse
from .rig import Bones, Rig

_KNUCKLES = [f"{side}_{finger}_1" for finger in ("index", "little") for side in sk.SIDES]
POINTS = (*sk.JOINTS, *_KNUCKLES)
"""What calibration looks at: the joints, then the outer knuckles, which show how a palm is turned."""


def point_bones(rig: Rig, bones: Bones) -> Array:
    """For each of `POINTS` the bone that marks it, or -1."""
    found = dict(bones)
    if "head" in bones and len(above := rig.children[bones["head"]]) == 1 and not rig.children[above[0]]:
        found["head_top"] = above[0]
    for side in sk.SIDES:
        if (wrist := bones.get(f"{side}_wrist")) is None:
            continue
        forearm = rig.distance(wrist, bones[f"{side}_elbow"])
        beyond = [bone for bone in rig.below(wrist) if rig.distance(wrist, bone) > 0.08 * forearm]
        thumb = [bone for bone in beyond if "thumb" in "".join(parse(rig.names[bone]).words)]
        if hand := [
            bone
            for bone in beyond
            if bone not in thumb and bone not in rig.helpers and parse(rig.names[bone]).part != "wrist"
        ]:
            found[f"{side}_hand"] = bones.get(f"{side}_middle_1", bones.get(f"{side}_index_1", hand[0]))
        if thumb:
            found[f"{side}_thumb"] = thumb[min(1, len(thumb) - 1)]
    return np.array([found.get(name, -1) for name in POINTS])


def gather(values: Array, bones: Array) -> Array:
    """`values[..., bones, :]`, with NaN where the bone is -1."""
    return np.where(bones[:, None] >= 0, values[..., bones, :], np.nan)


def calibrate(rest_points: Array, rest_rotations: Array, points: Array, rotations: Array) -> Array:
    """`(SEGMENTS, 4)` offsets: a bone's rotation times its offset is its segment's rotation.

    Takes `POINTS` and bone rotations per segment, in the rest pose and in some frames of the motion;
    for a rig that has no motion, pass its rest pose as the one frame.
    """
    facing = standing(rest_points)
    if facing is None:
        estimate = rotations_of(Motion.of(np.arange(len(points)), points[:, : len(sk.JOINTS)]))
        offsets = quat.mean(np.nan_to_num(quat.relative(rotations, estimate)))
    else:
        offsets = quat.relative(rest_rotations, _standing_rotations(rest_points, facing))

    def own(segments: Array, vectors: Array, weights: Array | float = 1.0) -> Array:
        """The average of directions in the room, in the bones' own frames."""
        return series.average(quat.unrotate(rotations[:, segments], unit(vectors)) * np.asarray(weights)[..., None])

    upper, lower = points[:, sk.MIDDLE] - points[:, sk.UPPER], points[:, sk.LOWER] - points[:, sk.MIDDLE]
    # Any real bend shows the hinge better than a rest pose can.
    bend = own(sk.UPPER, reject(lower, unit(upper)), bend_trust(upper, lower))
    assumed = quat.rotate(offsets[sk.UPPER], sk.LIMB_BEND)
    offsets[sk.UPPER] = quat.frame(sk.LIMB_AXIS, own(sk.UPPER, upper), sk.LIMB_BEND, bend + 0.02 * assumed)
    offsets[sk.MIDDLE] = quat.frame(
        sk.LIMB_AXIS,
        own(sk.MIDDLE, lower),
        cross(sk.LIMB_AXIS, sk.LIMB_BEND),
        own(
            sk.MIDDLE,
            quat.rotate(quat.multiply(rotations[:, sk.UPPER], offsets[sk.UPPER]), cross(sk.LIMB_AXIS, sk.LIMB_BEND)),
        ),
    )
    index, little = points[:, -4:-2], points[:, -2:]
    hands = offsets[sk.WRISTS]
    along = otherwise(own(sk.WRISTS, points[:, sk.HANDS] - points[:, sk.WRISTS]), quat.rotate(hands, sk.LIMB_AXIS[:2]))
    thumbward = otherwise(own(sk.WRISTS, index - little), quat.rotate(hands, sk.FORWARD))
    if facing is None or np.isfinite(index - little).all():
        offsets[sk.WRISTS] = quat.frame(sk.LIMB_AXIS[:2], along, sk.FORWARD, thumbward)
    return offsets


def standing(points: Array) -> Array | None:
    """Which way a pose faces if it stands upright, as most rest poses do; None for a heap of bones."""
    hips, shoulders = sk.centre(points, sk.HIPS), sk.centre(points, sk.SHOULDERS)
    legs = unit(np.r_[points[sk.HIPS] - points[sk.KNEES], points[sk.KNEES] - points[sk.ANKLES]])
    up = unit(otherwise(shoulders, hips) - otherwise(sk.centre(points, sk.ANKLES), points[sk.PELVIS]))
    hip_line, shoulder_line = unit(sk.across(points, sk.HIPS)), unit(sk.across(points, sk.SHOULDERS))
    left = otherwise(hip_line, shoulder_line)
    # Comparisons with a missing part are false, and so raise no objection.
    if (
        (dot(legs, up) < 0.8).any()
        or dot(unit(shoulders - hips), up) < 0.9
        or dot(hip_line, shoulder_line) < 0.9
        or not (abs(dot(left, up)) < 0.2 and length(up) > 0)
    ):
        return None
    # A figure is modelled upright along an axis; the line from its ankles to its shoulders need not be.
    nearest = np.round(up)
    return quat.frame(Z, nearest if dot(unit(nearest), up) > 0.97 and length(nearest) == 1 else up, X, left)


def _standing_rotations(p: Array, facing: Array) -> Array:
    """The segments' rotations in an upright pose: the torso is neutral, and the feet are flat."""
    out = np.tile(facing, (len(sk.SEGMENTS), 1))
    out[sk.UPPER] = quat.aim(facing, sk.LIMB_AXIS, p[sk.MIDDLE] - p[sk.UPPER])
    out[sk.MIDDLE] = quat.aim(out[sk.UPPER], sk.LIMB_AXIS, p[sk.LOWER] - p[sk.MIDDLE])
    out[sk.WRISTS] = out[sk.ELBOWS]
    up = quat.rotate(facing, Z)
    toes = otherwise(reject(p[sk.TOES] - p[sk.ANKLES], up), np.zeros(3))
    ahead = toes + 0.02 * length(p[sk.KNEES] - p[sk.ANKLES])[:, None] * quat.rotate(facing, sk.FORWARD)
    out[sk.ANKLES] = out[sk.TOES] = quat.frame(Z, up, sk.FORWARD, ahead)
    return out
