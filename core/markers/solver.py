"""From markers on the skin to a skeleton. Lengths are metres on the standard body, scaled by the dancer's size."""

from collections.abc import Mapping

import numpy as np

from .. import quat, series
from .. import skeleton as sk
from ..conventions import Options, Raw
from ..errors import EightcountError
from ..motion import Motion
from ..orient import torso_rotations, turn_limbs
from ..vec import Array, X, Y, Z, cross, dot, length, otherwise, reject, unit
from . import clusters
from .centres import pivot
from .gaps import fill_gaps, frame_of
from .labels import identify

# From the marker on the outside of an elbow, knee or ankle to the joint's centre, in the segment's axes.
_TO_MIDDLE = np.array([-0.035 * Z, -0.035 * Z, -0.055 * X, 0.055 * X])
_TO_ANKLE = np.array([-0.042 * X, 0.042 * X])
_UNDER_BAR = 0.02
"""Plug-in Gait's wrist markers are on a bar across the back of the wrist, half its thickness from the centre."""


class _Markers:
    """`(frames, 3)` by name, all NaN for one that the set lacks."""

    def __init__(self, tracks: dict[str, Array], frames: int, wrist_bar: bool) -> None:
        self.tracks, self.wrist_bar, self._absent = tracks, wrist_bar, np.full((frames, 3), np.nan)

    def __getitem__(self, name: str) -> Array:
        return self.tracks.get(name, self._absent)

    def pair(self, name: str) -> Array:
        """`(frames, 2, 3)`, left and right."""
        return np.stack([self["L" + name], self["R" + name]], 1)

    def middle(self, name: str) -> Array:
        return self.pair(name).mean(1)

    def across(self, name: str) -> Array:
        return self["L" + name] - self["R" + name]


def solve(times: Array, points: Mapping[str, Array], options: Options) -> Raw:
    """`points` are `(frames, 3)` by the file's labels, in any units; NaN or all zeros is a gap."""
    visible = {label: np.isfinite(track).all(1) & track.any(1) for label, track in points.items()}
    labels, notes = identify(
        {label: int(mask.sum()) for label, mask in visible.items()}, options.subject, options.names
    )
    by_clusters = set(clusters.NEEDED) <= labels.keys() and bool(_missing(labels))
    if (missing := _missing(labels)) and not by_clusters:
        unknown = [label for label in points if label not in labels.values()]
        raise EightcountError(
            f"markers are missing: {', '.join(missing)}. If they go by other labels, name them, as in "
            f"--name {missing[0].split()[0]}={unknown[0] if unknown else 'LABEL'}"
            + (f" (not recognised: {', '.join(unknown[:12])}{', ...' * (len(unknown) > 12)})" if unknown else "")
        )
    # In memory each marker's frames lie together, since that is how they are used.
    stacked = np.stack(
        [np.where(visible[label][:, None], points[label], np.nan) for label in labels.values()], dtype=float
    ).swapaxes(0, 1)
    gaps = np.isnan(stacked[..., 0]).sum()
    fill_gaps(stacked, 1 / series.median(np.diff(times), 1.0))
    tracks = dict(zip(labels, stacked.swapaxes(0, 1)))
    if by_clusters:
        motion = Motion.of(times, _fixed_lengths(clusters.cluster_joints(tracks)))
    else:
        wrist_bar = any("WRA" in labels.get(side + "WRA", "").upper() for side in "LR")
        motion = _from_landmarks(times, _Markers(tracks, len(times), wrist_bar))
    notes.append(f"{len(labels)} markers of {len(points)} points")
    if mended := int(gaps - np.isnan(stacked[..., 0]).sum()):
        notes.append(f"{mended} marker positions filled in")
    return Raw(motion).noting(*notes)


def _missing(labels: Mapping[str, str]) -> list[str]:
    missing = [side + name for name in ("ASI", "KNE", "ANK") for side in "LR" if side + name not in labels]
    return missing + ["LPSI and RPSI (or SACR)"] * (not ({"LPSI", "RPSI"} <= labels.keys() or "SACR" in labels))


def _from_landmarks(times: Array, m: _Markers) -> Motion:
    size = series.median(length(m.pair("KNE") - m.pair("ANK"))) / 0.40
    if not size > 0:
        raise EightcountError("no knee marker is ever seen together with its ankle's")
    p, turns = np.full((len(times), len(sk.JOINTS), 3), np.nan), np.full((len(times), len(sk.SEGMENTS), 4), np.nan)
    _pelvis(m, size, p, turns)
    _upper_body(m, size, p, turns)
    _limbs(times, m, size, p, turns)
    p = _fixed_lengths(p)
    # A rotation means nothing where its joint was not seen.
    return Motion.of(times, p, rotations=turns + 0 * p[:, : len(sk.SEGMENTS), :1])


def _pelvis(m: _Markers, size: float, p: Array, turns: Array) -> None:
    front, back = m.middle("ASI"), otherwise(m.middle("PSI"), m["SACR"])
    frame = quat.frame(X, m.across("ASI") + np.nan_to_num(m.across("PSI")), Y, back - front)
    width, depth = series.median(length(m.across("ASI"))), series.median(length(back - front))
    if not width + depth > 0:
        raise EightcountError("the markers of the pelvis are never all seen together")
    # Harrington's regression (2007), from the front of the pelvis; markers on a belt sit wider than the bone.
    width, depth = min(width, 0.27 * size), min(depth, 0.22 * size)
    guess = np.array([0.33 * width + 0.007 * size, 0.24 * depth + 0.010 * size, -0.30 * width - 0.011 * size])
    knees = quat.unrotate(frame[:, None], m.pair("KNE") - front[:, None])
    # One hip serves for both, as a mirror image, which doubles the movement that shows where it is.
    hip = pivot(knees * np.array([(1, 1, 1), sk.MIRROR]), guess, 0.06 * size)
    hip = guess + np.clip(hip - guess, -0.04 * size, 0.04 * size)
    p[:, sk.HIPS] = front[:, None] + quat.rotate(frame[:, None], np.array([hip, hip * sk.MIRROR]))
    trunk = otherwise(m.middle("SHO"), (m["C7"] + m["CLAV"]) / 2) - sk.centre(p, sk.HIPS)
    turns[:, sk.PELVIS] = _upright(frame, trunk, -10, 12)
    p[:, sk.PELVIS] = sk.centre(p, sk.HIPS) + quat.rotate(turns[:, sk.PELVIS], 0.06 * size * Z)


def _upright(frame: Array, up: Array, usual: float, leeway: float) -> Array:
    """Pitch a segment by a constant, within `leeway` degrees of the usual, so that it mostly points `up`."""
    own = quat.unrotate(frame, up)
    pitch = series.median(np.degrees(np.arctan2(-own[:, 1], own[:, 2])), usual)
    return quat.multiply(frame, quat.about(X, np.radians(np.clip(pitch, usual - leeway, usual + leeway))))


def _upper_body(m: _Markers, size: float, p: Array, turns: Array) -> None:
    trunk = otherwise(m.middle("SHO"), (m["C7"] + m["CLAV"]) / 2) - sk.centre(p, sk.HIPS)
    top, bottom = (m["C7"] + m["CLAV"]) / 2, (m["T10"] + m["STRN"]) / 2
    ribs = quat.frame(Z, top - bottom, Y, m["C7"] + m["T10"] - m["CLAV"] - m["STRN"])
    by_shoulders = quat.frame(Z, trunk, X, m.across("SHO"))
    # The rib markers give the steadier frame, but it is the shoulders that say where its sides are.
    offset = quat.relative(ribs, by_shoulders)
    if (both := np.isfinite(offset[:, 0])).any():
        offset = quat.mean(offset[both])
        ribs = quat.multiply(
            ribs, quat.blend(quat.IDENTITY, offset, min(1, np.radians(20) / (quat.angle(offset) + 1e-9)))
        )
    turns[:, sk.CHEST] = chest = otherwise(ribs, by_shoulders)

    # The ball of the shoulder is under its marker and a little in front. The skin there lags behind the bone.
    up = quat.rotate(chest, Z)[:, None]
    arms = np.nan_to_num(unit(m.pair("ELB") - m.pair("SHO")))
    p[:, sk.SHOULDERS] = m.pair("SHO") + size * (
        0.02 * reject(arms, up) + quat.rotate(chest, -0.012 * Y - 0.045 * Z)[:, None]
    )
    p[:, sk.NECK] = otherwise(top + 0.02 * size * up[:, 0], sk.centre(p, sk.SHOULDERS) + 0.055 * size * up[:, 0])
    p[:, sk.CHEST] = p[:, sk.NECK] - 0.23 * size * up[:, 0]

    band = quat.frame(X, m.across("FHD") + m.across("BHD"), Y, m.middle("BHD") - m.middle("FHD"))
    head, centre = _upright(band, trunk, 0, 15), (m.middle("FHD") + m.middle("BHD")) / 2
    on_head = [track for name, track in m.tracks.items() if name.endswith("HD") or name.startswith("HEAD")]
    if np.isnan(head).all() and len(on_head) >= 3:
        # Markers placed anyhow on the head: on average it is taken to face as the chest does.
        frame = frame_of(*on_head[:3])
        if (both := np.isfinite(frame[:, 0] + chest[:, 0])).any():
            head, centre = quat.multiply(frame, quat.mean(quat.relative(frame, chest)[both])), np.mean(on_head[:3], 0)
    turns[:, sk.HEAD], p[:, sk.HEAD] = head, centre + size * quat.rotate(head, 0.015 * Y - 0.09 * Z)


def _limbs(times: Array, m: _Markers, size: float, p: Array, turns: Array) -> None:
    def limbs(arm: str, leg: str) -> Array:
        return np.concatenate([m.pair(arm), m.pair(leg)], 1)

    outer, wrists = limbs("ELB", "KNE"), (m.pair("WRA") + m.pair("WRB")) / 2
    middles, ankles = (outer + limbs("ELM", "KNM")) / 2, (m.pair("ANK") + m.pair("MED")) / 2
    balls = otherwise((m.pair("MT1") + m.pair("MT5")) / 2, m.pair("TOE"), m.pair("TIP"), m.pair("MT5"))
    p[:, sk.WRISTS], p[:, sk.TOES] = otherwise(wrists, m.pair("WRI"), m.pair("WRA"), m.pair("WRB")), balls
    thumbward = m.pair("WRA") - m.pair("WRB")
    if m.wrist_bar:
        palmward = unit(cross(wrists - m.pair("ELB"), thumbward)) * np.array([[1], [-1]])
        p[:, sk.WRISTS] += _UNDER_BAR * size * np.nan_to_num(palmward)
    p[:, sk.MIDDLE], p[:, sk.ANKLES] = otherwise(middles, outer), otherwise(ankles, m.pair("ANK"))
    # Which way is inward depends on the limb's twist, and the twist on the centres, so each refines the other.
    solved, rate = torso_rotations(series.fill(p), turns), Motion.of(times, p).rate
    for _ in range(3):
        upper = unit(p[:, sk.MIDDLE] - p[:, sk.UPPER])
        wands = reject(limbs("UPA", "THI") - p[:, sk.UPPER], upper)
        wands = otherwise(outer - middles, np.where(length(wands)[..., None] > 0.025 * size, wands, np.nan))
        solved[:, sk.UPPER] = solved[:, sk.MIDDLE] = np.nan
        turn_limbs(series.fill(p), solved, rate, wands)
        p[:, sk.MIDDLE] = otherwise(middles, outer + size * quat.rotate(solved[:, sk.UPPER], _TO_MIDDLE))
        p[:, sk.ANKLES] = otherwise(ankles, m.pair("ANK") + size * quat.rotate(solved[:, sk.KNEES], _TO_ANKLE))
    turns[:, sk.UPPER] = quat.aim(solved[:, sk.UPPER], sk.LIMB_AXIS, p[:, sk.MIDDLE] - p[:, sk.UPPER])
    turns[:, sk.MIDDLE] = quat.aim(turns[:, sk.UPPER], sk.LIMB_AXIS, p[:, sk.LOWER] - p[:, sk.MIDDLE])

    # Sets disagree on which side of the wrist is "in"; a hand does not spend its time turned right round.
    agrees = series.average(dot(unit(thumbward), quat.rotate(turns[:, sk.ELBOWS], sk.FORWARD)))
    thumbward *= np.where(agrees < -0.2, -1, 1)[:, None]
    knuckles = otherwise((m.pair("FIN") + m.pair("HM5")) / 2, m.pair("FIN"), m.pair("HM5"))
    along = otherwise(knuckles - otherwise(wrists, p[:, sk.WRISTS]), p[:, sk.WRISTS] - p[:, sk.ELBOWS])
    turns[:, sk.WRISTS] = quat.frame(sk.LIMB_AXIS[:2], along, sk.FORWARD, thumbward)

    sideways = otherwise((m.pair("MT5") - m.pair("MT1")) * np.array([[1], [-1]]), quat.rotate(turns[:, sk.KNEES], X))
    sole = unit(balls - m.pair("HEE"))
    turns[:, sk.ANKLES] = quat.frame(sk.FORWARD, sole, X, sideways)
    # Some sets put the toe marker out on the toes, beyond the ball of the foot.
    beyond = np.fmax(series.average(length(balls - m.pair("HEE"))) - 0.195 * size, 0)[:, None]
    p[:, sk.TOES] = balls - np.nan_to_num(beyond * sole + 0.02 * size * unit(cross(sole, sideways)))


def _fixed_lengths(p: Array) -> Array:
    """Keep each limb's directions but give it one length, and move the body so that the feet stay where they were."""
    out = p.copy()
    for joints in (sk.MIDDLE, sk.LOWER, sk.TOES):
        bones = p[:, joints] - p[:, sk.PARENTS[joints]]
        lengths = np.array([series.median(column) for column in length(bones).T])
        out[:, joints] = otherwise(out[:, sk.PARENTS[joints]] + unit(bones) * lengths[:, None], p[:, joints])
    return out + np.nan_to_num(series.fill(series.average((p - out)[:, sk.ANKLES], 1)))[:, None]
