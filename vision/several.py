"""Several cameras' recordings, with their calibration, as one motion."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..core import series
from ..core import skeleton as sk
from ..core.conventions import Options, Raw, normalise
from ..core.errors import EightcountError, naming
from ..core.formats import VIDEO_SUFFIXES, is_from_camera
from ..core.motion import Motion
from ..core.steps import Steps, finish, part
from ..core.vec import Array
from . import openpose, tables
from .detections import Detections, check_frames, times_of
from .figure import with_head_lowered
from .lenses import MOST_CAMERAS, Camera
from .matching import better_order
from .triangulation import Reconstruction, reconstruct

_MOST_RATE = 120
_LONGEST_GAP = 0.5
"""Seconds between two of a camera's frames, beyond which it is not taken to have seen what lay between."""


@dataclass(frozen=True, eq=False)
class Triangulated:
    motion: Motion
    found: Reconstruction
    metres: float
    """To one of the calibration's units."""
    cameras: list[Camera]


def views_in(paths: Sequence[Path]) -> list[Path]:
    """The paths as given; or, for a single folder, the recordings in it, with camera 10 after camera 9."""
    if len(paths) == 1 and paths[0].is_dir():
        with naming(paths[0]):
            inside = [path for path in paths[0].iterdir() if not path.name.startswith(".")]
            found = [path for path in inside if path.is_dir() and is_from_camera(path)]
        for suffixes in (VIDEO_SUFFIXES, (".csv", ".tsv"), (".json",)):
            found = found or [path for path in inside if path.suffix.lower() in suffixes]
        paths = sorted(found, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(12), path.name.lower()))
    if not 2 <= len(paths) <= MOST_CAMERAS:
        raise EightcountError(f"triangulating takes the recordings of 2 to {MOST_CAMERAS} cameras, not {len(paths)}")
    return list(paths)


def triangulating(paths: list[Path], cameras: list[Camera], options: Options) -> Steps[Triangulated]:
    if len(cameras) != len(paths):
        raise EightcountError(f"there are {len(paths)} recordings, and the calibration has {len(cameras)} cameras")
    views, notes = [], []
    for done, (path, camera) in enumerate(zip(paths, cameras)):
        with naming(path):
            work = _detections(path, camera, options)
            views.append((yield from part(work, 0.9 * done / len(paths), 0.9 * (done + 1) / len(paths))))
    if all(path.suffix.lower() in VIDEO_SUFFIXES for path in paths):
        views = _synchronised(paths, views, notes)
    times, views = _on_one_clock(views, options.rate, notes)
    if order := better_order(cameras, views):
        names = ", ".join(paths[view].name for view in order)
        raise EightcountError(f"the recordings are not in the calibration's order, which seems to be {names}")
    found = reconstruct(cameras, views)
    if not found.kept.any() or found.kept.sum() < 0.35 * found.offered or found.misfit > 0.025:
        raise EightcountError(
            "the cameras do not agree on where the dancer is: check that the recordings are in the calibration's "
            "order, start at the same moment, and have the size that was calibrated"
        )
    motion = Motion.of(times, with_head_lowered(found.points)).noting(
        f"{len(cameras)} cameras", views[0].layout, *notes
    )
    del views
    size = motion.size()
    # Nothing is moved unless it has to be, so that the result lies in the calibration's own room.
    motion = normalise(Raw(motion, finished=True), replace(options, rate=None, skip=0))
    yield 1.0
    return Triangulated(motion, found, float(np.nan_to_num(motion.size() / size, nan=options.unit or 1.0)), cameras)


def _detections(path: Path, camera: Camera, options: Options) -> Steps[Detections]:
    if path.suffix.lower() not in VIDEO_SUFFIXES:
        found = (yield from openpose.reading(path)) if is_from_camera(path) else tables.read_landmarks(path)
        return found.in_pixels(camera.size)
    from .watching import watching

    watched = yield from watching(path, options.subject, options.selfie, _MOST_RATE)
    seen, scale = watched.seen, watched.shrinkage
    if camera.size:
        across, down = np.array(camera.size) / watched.size
        if abs(across - down) > 0.03 * down:
            sizes = "the video is {:.0f} x {:.0f}, and its camera was calibrated at {:.0f} x {:.0f}"
            raise EightcountError(sizes.format(*np.multiply(watched.size, scale), *camera.size))
        scale = min(across, down)
    return _alone(np.dstack([seen.pixels * scale, seen.trust]), seen.times, "BlazePose")


def _alone(points: Array, times: Array, layout: str) -> Detections:
    frames = np.arange(len(points))
    return replace(Detections.of(frames, points, np.ones_like(frames), sk.JOINTS), layout=layout, times=times)


def _synchronised(paths: list[Path], views: list[Detections], notes: list[str]) -> list[Detections]:
    from . import hearing

    sounds = [finish(hearing.video_onsets(path)) for path in paths]
    lags = [hearing.matches(sounds[0], sound) for sound in sounds[1:]]
    if not all(map(len, lags)):
        notes.append("taken to start together")
        return views
    lags = [0.0, *(float(lag[0]) for lag in lags)]
    notes.append(f"synchronised by sound ({', '.join(f'{lag:+.2f}' for lag in lags)} s)")
    return [replace(view, times=np.add(view.times, lag)) for view, lag in zip(views, lags) if view.times is not None]


def _on_one_clock(views: list[Detections], rate: float | None, notes: list[str]) -> tuple[Array, list[Detections]]:
    """By their times where all have them, at the first camera's; otherwise by their frame numbers."""
    clocks = [view.times for view in views if view.times is not None and len(view.times) > 1]
    if len(clocks) == len(views):
        times, out = clocks[0], []
        for view, clock in zip(views, clocks):
            place = np.interp(times, clock, np.arange(len(clock)))
            gaps = clock[np.ceil(place).astype(int)] - clock[place.astype(int)]
            points = series.sample(view[:][:, 0], place)
            points[(times < clock[0] - 0.01) | (times > clock[-1] + 0.01) | (gaps > _LONGEST_GAP)] = np.nan
            out.append(_alone(points, times, view.layout))
        return times - times[0], out
    frames, out = np.unique(np.concatenate([view.frames for view in views])), []
    check_frames(frames.tolist())
    times, guessed = times_of(frames, rate)
    notes += guessed
    for view in views:
        people = np.full((len(frames), view.people.shape[1]), -1)
        people[np.searchsorted(frames, view.frames)] = view.people
        out.append(replace(view, frames=frames, people=people))
    return times, out
