"""A body in a room from one camera's view of it. The teacher's motion has no part in this."""

from dataclasses import dataclass, replace

import numpy as np

from ..core import series
from ..core import skeleton as sk
from ..core.conventions import CLEARANCE
from ..core.derive import derive_joints
from ..core.errors import EightcountError
from ..core.motion import SEEN, Motion
from ..core.scoring import joints
from ..core.scoring.depth import TIPS
from ..core.scoring.track import TRUNK, spans_of
from ..core.vec import Array, X, Y, Z, cross, dot, length, otherwise, reject, smoothstep, unit, zeroed
from .figure import LENGTHS, joints_of, with_head_lowered
from .keypoints import BODY, Sightings
from .lifting import Lifted, lift
from .sides import unswapped

USUAL_LENS = 65.0
"""Degrees along the picture's longer side, for a webcam or a phone's main camera."""
_GAUGE = np.r_[TRUNK, joints.THIGHS, joints.SHINS]
_TOO_FAINT = 0.02
_UNCLEAR = np.where(np.isin(range(len(sk.JOINTS)), sk.UPPER), 0, 0.5)
"""A joint with less clarity is not seen. Shoulders and hips are placed well enough by the body around them."""
LONGEST_JUMP = 0.9
_STEADYING, _PACING, CLEARING = 0.04, 0.3, 0.15
"""Seconds, all four."""
_LEAST_JUMP = (0.03, 0.08)
"""Metres: below the first a foot is on the floor, and above the second it is as high as it looks."""


@dataclass(frozen=True, eq=False)
class Optics:
    centre: Array
    focal: float
    """Pixels, as is the centre."""

    @classmethod
    def of(cls, size: tuple[int, int], degrees: float | None = None) -> "Optics":
        return cls(np.array(size) / 2, max(size) / 2 / np.tan(np.radians(degrees or USUAL_LENS) / 2))

    def rays(self, pixels: Array) -> Array:
        return np.concatenate([(pixels - self.centre) / self.focal, np.ones((*pixels.shape[:-1], 1))], -1)


@dataclass(frozen=True, eq=False)
class Setting:
    """What stays the same while someone dances."""

    up: Array
    """In the camera's axes: right, down and ahead."""
    lengths: Array
    """`(SPANS,)` metres. One camera cannot tell a tall dancer from a near one, so everyone is of standard size."""

    @property
    def to_room(self) -> Array:
        """Rows: the room's axes. The camera looks along Y."""
        ahead = unit(reject(Z, self.up))
        return np.array([cross(ahead, self.up), ahead, self.up])


@dataclass(frozen=True, eq=False)
class Views:
    """Sightings as a camera would have them that turned to look at the hips, with its horizon level."""

    axes: Array
    """`(frames, 3, 3)`: that camera's, as rows."""
    plane: Array
    """`(frames, JOINTS, 2)`, one unit ahead of it."""
    trust: Array

    @classmethod
    def of(cls, seen: Sightings, optics: Optics, up: Array) -> "Views":
        rays = optics.rays(with_head_lowered(seen.pixels))
        ahead = unit(otherwise(sk.centre(rays, sk.HIPS), series.average(rays, 1), Z))
        down = -unit(reject(up, ahead))
        axes = np.stack([cross(down, ahead), down, ahead], 1)
        rays = rays @ axes.swapaxes(1, 2)
        # What the pose model makes up beyond the picture's edge is of no use, but the trunk must have ends.
        faint = (seen.trust < _TOO_FAINT) & ~np.isin(range(len(sk.JOINTS)), sk.UPPER)
        plane = np.where(faint[..., None], np.nan, rays[..., :2] / np.maximum(rays[..., 2:], 0.1))
        return cls(axes, plane, seen.trust * ~faint)

    def lifted(self, up: Array | None, lengths: Array = LENGTHS) -> Lifted:
        return lift(self.plane, self.trust, self.axes @ (np.full(3, np.nan) if up is None else up), lengths)

    def hips(self, spans: Array) -> Array:
        """`(frames, 3)` in these axes: where a body with these spans must be to look as it does."""
        body, plane = joints_of(spans)[:, BODY], self.plane[:, BODY]
        weights = ((self.trust[:, BODY] + 0.02) * np.isfinite(plane[..., 0]))[..., None]
        weights, plane = weights / (weights.sum(1, keepdims=True) + 1e-9), zeroed(plane)
        flat = body[..., :2] - plane * body[..., 2:]
        middle, wanted = (weights * plane).sum(1, keepdims=True), (weights * flat).sum(1, keepdims=True)
        away = (weights * (flat - wanted) ** 2).sum((1, 2)) / (
            (weights * (plane - middle) * (flat - wanted)).sum((1, 2)) + 1e-9
        )
        away = away.clip(0.3, 100)[:, None]
        return np.c_[middle[:, 0] * away - wanted[:, 0], away]


def is_whole(seen: Sightings) -> Array:
    """Whether each frame shows the body from shoulders to feet, unlike those of someone who is at the camera."""
    return (seen.trust[:, [sk.SHOULDERS, sk.ANKLES]] >= SEEN).any(2).all(1)


def survey(seen: Sightings, optics: Optics) -> Setting:
    """From a sample of frames, without a calibration pose."""
    whole = np.flatnonzero(is_whole(seen))
    usable = whole if len(whole) >= min(0.1 * len(seen), 10) else np.arange(len(seen))
    seen = seen[usable[series.spread(len(usable), 300)]]
    # A phone on its side may not have said so.
    x, y = zeroed(
        series.average(unit(spans_of(seen.pixels)[:, TRUNK] - spans_of(seen.pixels)[:, joints.THIGHS].mean(1)))
    )
    level = -Y if np.hypot(x, y) < 0.8 or y < -0.45 else Y if y > 0.8 else np.sign(x) * X
    views = Views.of(seen, optics, level)
    up = _upright(unit(np.einsum("fi,fij->j", views.lifted(None).up, views.axes)), level)
    views = Views.of(seen, optics, up)
    lengths = LENGTHS
    for _ in range(2):
        lengths = _measured(views, views.lifted(up, lengths).directions, lengths)
    return Setting(up, lengths)


def _measured(views: Views, directions: Array, lengths: Array) -> Array:
    """Each span's length, the same on both sides, from the frames that show it plainly."""
    spans, across = directions * lengths[:, None], length(directions[..., :2])
    depths = views.hips(spans)[:, None, 2:] + joints_of(spans)[..., 2:]
    flat = length(spans_of(np.where(views.trust[..., None] >= SEEN, views.plane * depths, np.nan)))
    shares = np.where(across > 0.6, flat / np.maximum(across, 0.6) / LENGTHS, np.nan)
    shares = np.nan_to_num(series.medians(np.r_[shares, shares[:, joints.OPPOSITE]]), nan=1.0).clip(0.7, 1.35)
    return LENGTHS * shares / np.average(shares[_GAUGE], weights=LENGTHS[_GAUGE])


def _upright(found: Array, level: Array) -> Array:
    """People set a camera's horizon level, so a small roll is the dancer's own lean."""
    side = cross(level, Z)
    roll = float(dot(found, side))
    return unit(found - side * roll * smoothstep(abs(np.degrees(roll)), 12, 5))


def bodies(times: Array, views: Views, lifted: Lifted, hips: Array, setting: Setting, clarity: Array | None) -> Motion:
    """In the room's axes, from the camera. `clarity` has been steadied; without it, no depth is to be judged."""
    to_room = views.axes @ setting.to_room.T
    positions = (joints_of(lifted.directions * setting.lengths[:, None]) + hips[:, None]) @ to_room
    doubt, radians, trust = np.zeros(views.trust.shape), np.full(lifted.doubts.shape, np.pi), views.trust
    if clarity is not None:
        radians, trust = lifted.doubts, np.where(clarity < _UNCLEAR, np.minimum(trust, 0.9 * SEEN), trust)
    doubt[:, sk.OPPOSITE[TIPS]] = radians
    doubt[:, TIPS] = radians
    return derive_joints(Motion.of(times, positions, trust, doubt=doubt[..., None] * to_room[:, None, 2]))


def soles(motion: Motion) -> Array:
    """How high the lowest part of the body is, whichever it stands or lies on."""
    return np.fmin.reduce(motion.positions[..., 2] - CLEARANCE, axis=1)


def landed(motion: Motion, floor: Array) -> Motion:
    """On a floor at zero, given where it seems to be on each frame. Joints that were not even glimpsed are dropped."""
    lowest = soles(motion)
    jumps = (lowest - floor) * smoothstep(lowest - floor, *_LEAST_JUMP)
    glimpsed = np.where(motion.confidence < _TOO_FAINT, np.nan, 1)
    glimpsed[:, : sk.HEAD] = glimpsed[:, sk.UPPER] = 1
    return replace(motion, positions=(motion.positions + (jumps - lowest)[:, None, None] * Z) * glimpsed[..., None])


def recover(seen: Sightings, optics: Optics) -> Motion:
    """A whole recording, in which the frames with nobody in them are NaN."""
    found = np.flatnonzero(np.isfinite(seen.pixels[:, sk.UPPER, 0]).sum(1) >= 2)
    if not len(found):
        raise EightcountError("nobody is in view")
    rate, own = 1 / series.median(np.diff(seen.times), 1 / 30), unswapped(seen[found])
    setting = survey(own, optics)

    def stretch(span: slice) -> tuple[Array, Array, Array]:
        shape, inside = (
            (span.stop - span.start, len(sk.JOINTS)),
            slice(*np.searchsorted(found, (span.start, span.stop))),
        )
        positions, confidence, doubt = np.full((*shape, 3), np.nan), np.zeros(shape), np.zeros((*shape, 3))
        if len(rows := found[inside] - span.start):
            part = _placed(own[inside], rows, rate, optics, setting)
            positions[rows], confidence[rows], doubt[rows] = part.positions, part.confidence, part.doubt
        return positions, confidence * np.isfinite(positions[..., 0]), doubt

    # The margin is as far as the smoothing and the floor reach.
    margin = round((3 * (_PACING + _STEADYING) + LONGEST_JUMP) * rate) + 2
    positions, confidence, doubt = series.in_blocks(len(seen), stretch, margin)
    tilt = np.degrees(np.arcsin(-setting.up[2]))
    note = f"the camera looks {'down' if tilt > 0 else 'up'} by about {abs(tilt):.0f} degrees"
    return Motion(seen.times, positions, confidence, notes=(note,), doubt=doubt)


def _placed(seen: Sightings, rows: Array, rate: float, optics: Optics, setting: Setting) -> Motion:
    """`rows` are these frames' places among all those of a stretch of the recording."""

    def everywhere(values: Array) -> Array:
        out = np.full((rows[-1] + 1, *values.shape[1:]), np.nan)
        out[rows] = values
        return out

    def smooth(values: Array, seconds: float) -> Array:
        return series.smooth_seen(everywhere(values), seconds * rate)[rows]

    views = Views.of(seen, optics, setting.up)
    lifted = views.lifted(setting.up, setting.lengths)
    sure = lifted.doubts[..., None] ** -2
    lifted = replace(lifted, directions=unit(smooth(lifted.directions * sure, _STEADYING)))
    hips = views.hips(lifted.directions * setting.lengths[:, None])
    # Distance is told from size, which is far less exact than the direction, but changes only as fast as a body can.
    hips *= np.exp(smooth(np.log(hips[:, 2:]), _PACING)) / hips[:, 2:]
    hips = np.einsum("fij,fj->fi", views.axes, smooth(np.einsum("fi,fij->fj", hips, views.axes), _STEADYING))
    clarity = None if seen.clarity is None else smooth(seen.clarity, CLEARING)
    motion = bodies(seen.times, views, lifted, hips, setting, clarity)
    # The floor is whatever is left of the lowest point's path once every rise as brief as a jump is taken out.
    reach = round(LONGEST_JUMP * rate / 2)
    floor = series.widen(-series.widen(-series.fill(everywhere(soles(motion))), reach), reach)
    return landed(motion, floor[rows])
