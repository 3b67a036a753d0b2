"""Joints that a source lacks, placed from those that it has."""

from dataclasses import replace

import numpy as np

from . import quat, series
from . import skeleton as sk
from .motion import Motion
from .vec import dot, length, unit

# Each missing joint lies this share of the way from the middle of one set of joints to another's.
_BETWEEN = (
    (sk.PELVIS, sk.HIPS, sk.HIPS, 0.0),
    (sk.NECK, [sk.PELVIS], sk.SHOULDERS, 1.1),
    (sk.SPINE, [sk.PELVIS], [sk.CHEST], 0.45),
    (sk.CHEST, [sk.SPINE], [sk.NECK], 0.37),
    (sk.SPINE, [sk.PELVIS], [sk.NECK], 0.23),
    (sk.CHEST, [sk.PELVIS], [sk.NECK], 0.52),
    (sk.CLAVICLES[0], sk.SHOULDERS, sk.SHOULDERS[:1], 0.15),
    (sk.CLAVICLES[1], sk.SHOULDERS, sk.SHOULDERS[1:], 0.15),
)
_UP_TO_CROWN = 0.47


def derive_joints(motion: Motion) -> Motion:
    """Fill in the torso's joints that are never seen."""
    if not np.isnan(motion.positions[:, [row[0] for row in _BETWEEN], 0]).all(0).any():
        return motion
    positions, confidence = motion.positions.copy(), motion.confidence.copy()
    for joint, start, end, share in _BETWEEN:
        if np.isnan(positions[:, joint, 0]).all():
            a, b = positions[:, start].mean(1), positions[:, end].mean(1)
            positions[:, joint] = a + share * (b - a)
            confidence[:, joint] = confidence[:, [*start, *end]].min(1)
    return replace(motion, positions=positions, confidence=confidence)


def with_crown_renamed(motion: Motion) -> Motion:
    """Pose models call the top of the head "head". Ours is where the head turns, which is below the nose."""
    p = motion.positions
    shoulders = sk.centre(p, sk.SHOULDERS)
    above = dot(p[:, sk.HEAD] - p[:, sk.NOSE], unit(p[:, sk.HEAD] - shoulders))
    trunk = series.median(length(shoulders - sk.centre(p, sk.HIPS)))
    if np.isfinite(p[:, sk.HEAD_TOP]).any() or not series.median(above) > 0.15 * trunk:
        return motion
    p, confidence = p.copy(), motion.confidence.copy()
    p[:, sk.HEAD_TOP], confidence[:, sk.HEAD_TOP] = p[:, sk.HEAD], confidence[:, sk.HEAD]
    p[:, sk.HEAD] = shoulders + _UP_TO_CROWN * (p[:, sk.HEAD] - shoulders)
    return replace(motion, positions=p, confidence=confidence)


def derive_landmarks(motion: Motion, size: float | None = None) -> Motion:
    """Place the landmarks from known rotations, so that they mean the same on every skeleton."""
    if motion.rotations is None:
        return motion
    positions, confidence = motion.positions.copy(), motion.confidence.copy()
    offsets = (size or np.nan_to_num(motion.size(), nan=1.0)) * (sk.REST - sk.REST[sk.PARENTS])
    toeless = [toe for toe in sk.TOES if np.isnan(positions[:, toe, 0]).all()]
    for ankle, toe, heel in zip(sk.ANKLES, sk.TOES, sk.HEELS):
        # Level with the toe, so that heel to toe is the line of the sole.
        drop = quat.unrotate(motion.rotations[:, ankle], positions[:, toe] - positions[:, ankle])[:, 2]
        offsets[heel, 2] = min(series.median(drop, float(offsets[heel, 2])), 0.4 * offsets[heel, 2])
    for joint in (*toeless, *range(len(sk.SEGMENTS), len(sk.JOINTS))):
        parent = sk.PARENTS[joint]
        placed = positions[:, parent] + quat.rotate(motion.rotations[:, parent], offsets[joint])
        known = np.isfinite(placed[:, 0])
        positions[known, joint], confidence[known, joint] = placed[known], confidence[known, parent]
    return replace(motion, positions=positions, confidence=confidence)
