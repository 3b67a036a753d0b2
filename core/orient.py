"""How each segment is turned, worked out from joint positions where the source does not say."""

import numpy as np

from . import quat, series
from . import skeleton as sk
from .motion import Motion
from .vec import Array, X, Y, Z, angle, cross, length, otherwise, signed_angle, smoothstep, unit, zeroed

# Where a limb is straight its twist is guessed by swinging from these mid-range poses. A swing is
# ambiguous only opposite its start, and opposite these no joint can reach.
_ARM = quat.multiply(quat.about(Z, np.radians(-45)), quat.about(X, np.radians(-25)))
_LEG = quat.about(X, np.radians(-30))
_MID_RANGE = np.array([_ARM, _ARM * (1, 1, -1, -1), _LEG, _LEG])
_FOOT = sk.REST[sk.TOES] - sk.REST[sk.ANKLES]
_HANGING = quat.between(sk.LIMB_AXIS, np.array([[0.2, 0, -1], [-0.2, 0, -1], -Z, -Z]))


def bend_trust(upper: Array, lower: Array) -> Array:
    """0 to 1: how well the plane of a limb, given as its two segments, shows its twist."""
    return zeroed(smoothstep(np.degrees(angle(upper, lower)), 10, 28))


def rotations_of(motion: Motion) -> Array:
    """`(frames, SEGMENTS, 4)` with nothing unknown: the motion's own rotations, or the best estimate.

    A part that was never seen follows its parent, and such a limb hangs.
    """
    if motion.rotations is not None and not np.isnan(motion.rotations[..., 0]).any():
        return motion.rotations
    points = series.fill(motion.positions)
    out = torso_rotations(points, motion.rotations)
    turn_limbs(points, out, motion.rate)
    _hands(points, out)
    _feet(points, out, motion.rate)
    return out


def torso_rotations(p: Array, given: Array | None) -> Array:
    """Those that are given, with their gaps bridged, and the rest of the torso's. A limb's may still be NaN."""
    out = np.full((len(p), len(sk.SEGMENTS), 4), np.nan) if given is None else given.copy()
    for index in () if given is None else np.flatnonzero(np.isfinite(given[..., 0]).any(0)):
        known = np.isfinite((segment := out[:, index])[:, 0])
        if not known.all():
            segment[known] = quat.continuous(segment[known])
            segment[:] = unit(series.fill(segment))
    hips, shoulders = sk.centre(p, sk.HIPS), sk.centre(p, sk.SHOULDERS)
    hip_line = otherwise(sk.across(p, sk.HIPS), sk.across(p, sk.SHOULDERS), X)
    shoulder_line = otherwise(sk.across(p, sk.SHOULDERS), hip_line)
    trunk = otherwise(shoulders - hips, p[:, sk.NECK] - p[:, sk.PELVIS], Z)
    low = unit(otherwise(p[:, sk.CHEST] - hips, trunk))
    high = unit(otherwise(p[:, sk.NECK] - p[:, sk.SPINE], trunk))
    # Trackers disagree on where the spine's joints sit, so its curve only half counts.
    ends = quat.frame(X, np.stack([hip_line, shoulder_line], 1), Z, np.stack([low, high], 1) + unit(trunk)[:, None])
    pelvis = out[:, sk.PELVIS] = otherwise(out[:, sk.PELVIS], ends[:, 0])
    chest = out[:, sk.CHEST] = otherwise(out[:, sk.CHEST], ends[:, 1])
    out[:, sk.SPINE] = otherwise(out[:, sk.SPINE], quat.aim(quat.blend(pelvis, chest, 0.5), Z, trunk))
    crown = otherwise(p[:, sk.HEAD_TOP] - p[:, sk.HEAD], p[:, sk.HEAD] - p[:, sk.NECK], high)
    face = otherwise(p[:, sk.NOSE] - p[:, sk.HEAD], quat.rotate(quat.aim(chest, Z, crown), sk.FORWARD))
    head = out[:, sk.HEAD] = otherwise(out[:, sk.HEAD], quat.frame(Z, crown, sk.FORWARD, face))
    out[:, sk.NECK] = otherwise(out[:, sk.NECK], quat.blend(chest, head, 0.5))
    # The shoulder girdle rises with an arm that goes above the horizontal.
    arms = unit(quat.unrotate(chest[:, None], p[:, sk.ELBOWS] - p[:, sk.SHOULDERS]))
    lift = np.radians(22) * smoothstep(zeroed(arms[..., 2]), -0.2, 1.0)
    out[:, sk.CLAVICLES] = otherwise(
        out[:, sk.CLAVICLES], quat.multiply(chest[:, None], quat.about(np.array([-Y, Y]), lift))
    )
    return out


def turn_limbs(p: Array, out: Array, rate: float, wands: Array | None = None) -> None:
    """Fill in the limbs that `torso_rotations` left.

    `wands` are `(frames, 4, 3)` directions fixed at any angle to each upper arm and thigh, which show the twist of a
    straight limb.
    """
    base = out[:, sk.LIMB_BASE]
    upper, lower = unit(p[:, sk.MIDDLE] - p[:, sk.UPPER]), unit(p[:, sk.LOWER] - p[:, sk.MIDDLE])
    guess = quat.aim(quat.multiply(base, _MID_RANGE), sk.LIMB_AXIS, upper)
    bend = quat.rotate(guess, sk.LIMB_BEND)
    measured, trust = zeroed(signed_angle(bend, lower, upper)), bend_trust(upper, lower)
    # A limb locked a little past straight has not turned half a circle.
    trust *= np.maximum(
        smoothstep(np.degrees(np.abs(measured)), 150, 110),
        zeroed(smoothstep(np.degrees(angle(upper, lower)), 30, 45)),
    )
    # Twists are averaged as points on the unit circle. A straight leg turns with its foot.
    prior = np.ones(measured.shape, complex)
    foot = unit(p[:, sk.TOES] - p[:, sk.ANKLES])
    sole = unit(otherwise(p[:, sk.TOES] - p[:, sk.HEELS], foot))
    instep = foot + otherwise(unit(p[:, sk.ANKLES] - p[:, sk.HEELS]), np.zeros(3)) + sole
    turnout = np.exp(1j * zeroed(signed_angle(-bend[:, 2:], instep, upper[:, 2:])))
    prior[:, 2:] = 0.1 + turnout * zeroed(smoothstep(length(cross(unit(instep), upper[:, 2:])), 0.1, 0.5))
    evidence = trust * np.exp(1j * measured)
    if wands is not None:
        pointing = np.exp(1j * zeroed(angles := signed_angle(bend, wands, upper))) * np.isfinite(angles)
        pointing *= np.exp(1j * np.angle(((evidence + 0.05 * prior) * pointing.conj()).sum(0)))
        prior = np.where(np.isfinite(angles), pointing + 0.5 * prior * (0, 0, 1, 1), prior)
    fallback = 4 * series.smooth(evidence, 0.15 * rate) + series.smooth(prior, 0.05 * rate)
    twist = np.angle(evidence + (1 - trust) * fallback / np.maximum(np.abs(fallback), 0.3))
    first = out[:, sk.UPPER] = otherwise(
        out[:, sk.UPPER], quat.multiply(quat.about(upper, twist), guess), quat.multiply(base, _HANGING)
    )
    out[:, sk.MIDDLE] = otherwise(out[:, sk.MIDDLE], quat.aim(first, sk.LIMB_AXIS, lower), first)


def _hands(p: Array, out: Array) -> None:
    forearms, along = out[:, sk.ELBOWS], p[:, sk.HANDS] - p[:, sk.WRISTS]
    out[:, sk.WRISTS] = otherwise(
        out[:, sk.WRISTS],
        quat.frame(sk.LIMB_AXIS[:2], along, sk.FORWARD, p[:, sk.THUMBS] - p[:, sk.WRISTS]),
        quat.aim(forearms, sk.LIMB_AXIS[:2], along),
        forearms,
    )


def _feet(p: Array, out: Array, rate: float) -> None:
    shins, foot = out[:, sk.KNEES], p[:, sk.TOES] - p[:, sk.ANKLES]
    feet = otherwise(
        out[:, sk.ANKLES], quat.frame(sk.FORWARD, p[:, sk.TOES] - p[:, sk.HEELS], Z, p[:, sk.ANKLES] - p[:, sk.HEELS])
    )
    if np.isnan(feet[..., 0]).any():
        # With no toe either, a foot near the floor is taken to lie flat on it.
        flat = quat.frame(Z, Z, X, quat.rotate(shins, X))
        low = zeroed(smoothstep(p[:, sk.ANKLES, 2], 0.3, 0.15))
        guess = otherwise(quat.frame(unit(_FOOT), foot, X, quat.rotate(shins, X)), quat.blend(shins, flat, low))
        feet = otherwise(feet, level_feet(guess, p, rate))
    out[:, sk.ANKLES] = feet
    out[:, sk.TOES] = otherwise(out[:, sk.TOES], feet)


def level_feet(feet: Array, positions: Array, rate: float) -> Array:
    """Correct `(frames, 2, 4)` foot rotations by a constant, so that a foot that stands is flat.

    Skeletons put the toe joint at different heights, and some rest with their feet rolled.
    """
    ankles = positions[:, sk.ANKLES]
    speed = length(series.rate_of_change(series.smooth(zeroed(ankles), 0.03 * rate), rate))
    upright = unit(positions[:, sk.KNEES] - ankles)[..., 2] > 0.85
    still = upright & (speed < 0.15) & np.isfinite(feet[..., 0])
    out = feet.copy()
    if still.sum() < 0.1 * rate:
        return out
    standing = still & (ankles[..., 2] < np.quantile(ankles[..., 2][still], 0.2) + 0.025)
    ups = [np.median(quat.unrotate(feet[rows, side], Z), 0) if rows.sum() >= 0.1 * rate else None
           for side, rows in enumerate(standing.T)]  # fmt: skip
    for side, (up, other) in enumerate(zip(ups, ups[::-1])):
        if up is None and other is not None:
            up = other * sk.MIRROR
        # Any steeper and the dancer is up on their toes.
        if up is not None and abs(up[1]) < np.sin(np.radians(28)) and up[2] > 0.7:
            out[:, side] = quat.multiply(feet[:, side], quat.between(Z, up))
    return out
