"""Several cameras' recordings, with their calibration, as one motion."""

import re
from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..core import series
from ..core import skeleton as sk
from ..core.conventions import Options, Raw, normalise
from ..core.errors import EightcountError, naming
from ..core.formats import VIDEO_SUFFIXES, is_from_camera
from ..core.motion import Motion
from ..core.steps import finish
from ..core.vec import Array
from . import WARNING, openpose, tables
from .figure import with_head_lowered
from .keypoints import layout_of, on_joints
from .lenses import Camera, calibrated
from .matching import better_order
from .openpose import Detections
from .recording import USUAL_RATE
from .triangulation import Reconstruction, reconstruct

MOST_CAMERAS = 24
_MOST_RATE = 120
_PARTS = {"foot_index": "toe", "big_toe": "toe", "small_toe": "toe", "index": "hand", "pinky": "hand"}
_ALSO_CALLED = {f"{side}_{theirs}": f"{side}_{ours}" for theirs, ours in _PARTS.items() for side in sk.SIDES}
_ALSO_CALLED |= {"left_ear": "head", "right_ear": "head"}


@dataclass(frozen=True, eq=False)
class Triangulated:
    motion: Motion
    found: Reconstruction
    metres: float
    """To one of the calibration's units."""
    cameras: list[Camera]


def in_order(paths: Sequence[Path]) -> list[Path]:
    """With camera 10 after camera 9."""
    return sorted(paths, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(12), path.name.lower()))


def views_in(paths: Sequence[Path]) -> list[Path]:
    """The paths as given; or, for a single folder, the recordings in it."""
    if len(paths) == 1 and paths[0].is_dir():
        inside = [path for path in paths[0].iterdir() if not path.name.startswith(".")]
        kinds = [path for path in inside if path.is_dir() and is_from_camera(path)]
        kinds = kinds or [path for path in inside if path.suffix.lower() in VIDEO_SUFFIXES]
        paths = in_order(kinds or [path for path in inside if path.suffix.lower() in (".csv", ".tsv")])
    if not 2 <= len(paths) <= MOST_CAMERAS:
        raise EightcountError(f"triangulating takes the recordings of 2 to {MOST_CAMERAS} cameras, not {len(paths)}")
    return list(paths)


def calibrate(control: Path, marked: Sequence[Path]) -> list[tuple[Camera, float]]:
    """Each camera, from where it saw the control points, with its miss in pixels."""
    points, out = tables.read_control_points(control), []
    for path in marked:
        pixels = series.medians(_unseen_as_nan(tables.read_landmarks(path)[1]))[:, :2]
        with naming(path):
            if len(pixels) != len(points):
                raise EightcountError(f"it marks {len(pixels)} points, and {control.name} has {len(points)}")
            out.append(calibrated(path.stem, points, pixels))
    return out


def triangulating(paths: list[Path], cameras: list[Camera], options: Options) -> Generator[float, None, Triangulated]:
    if len(cameras) != len(paths):
        raise EightcountError(f"there are {len(paths)} recordings, and the calibration has {len(cameras)} cameras")
    views, notes = [], []
    for done, (path, camera) in enumerate(zip(paths, cameras)):
        with naming(path):
            work = _detections(path, camera, options)
            try:
                while True:
                    yield (done + next(work)) / len(paths)
            except StopIteration as result:
                views.append(result.value)
    if all(path.suffix.lower() in VIDEO_SUFFIXES for path in paths):
        views = _synchronised(paths, views, notes)
    times, views = _on_one_clock(views, options.rate, notes)
    if order := better_order(cameras, [view.points for view in views]):
        names = ", ".join(paths[view].name for view in order)
        raise EightcountError(f"the recordings are not in the calibration's order, which seems to be {names}")
    found = reconstruct(cameras, [view.points for view in views])
    if not found.kept.any() or found.kept.sum() < 0.35 * found.offered or found.misfit > 0.025:
        raise EightcountError(
            "the cameras do not agree on where the dancer is: check that the recordings are in the calibration's "
            "order, start at the same moment, and have the size that was calibrated"
        )
    motion = Motion.of(times, with_head_lowered(found.points)).noting(
        f"{len(cameras)} cameras", views[0].layout, *notes
    )
    size = motion.size()
    # Nothing is moved unless it has to be, so that the result lies in the calibration's own room.
    motion = normalise(Raw(motion, finished=True), replace(options, rate=None, skip=0))
    yield 1.0
    return Triangulated(motion, found, float(np.nan_to_num(motion.size() / size, nan=options.unit or 1.0)), cameras)


def _detections(path: Path, camera: Camera, options: Options) -> Generator[float, None, Detections]:
    if path.suffix.lower() in VIDEO_SUFFIXES:
        from .watching import watching

        watched = yield from watching(path, options.subject, options.selfie, _MOST_RATE)
        seen, scale = watched.seen, watched.shrinkage
        if camera.size:
            across, down = np.array(camera.size) / watched.size
            if abs(across / down - 1) > 0.03:
                sizes = (
                    " x ".join(f"{side:.0f}" for side in size)
                    for size in (np.multiply(watched.size, scale), camera.size)
                )
                raise EightcountError("the video is {}, and its camera was calibrated at {}".format(*sizes))
            scale = min(across, down)
        points = np.concatenate([seen.pixels * scale, seen.trust[..., None]], -1)
        return Detections(np.arange(len(seen)), points[:, None], "BlazePose", seen.times)
    return openpose.read(path) if is_from_camera(path) else _table(path, camera)


def _table(path: Path, camera: Camera) -> Detections:
    names, values, frames, times = tables.read_landmarks(path)
    values, joints = _unseen_as_nan(values), [re.sub(r"[\s.-]+", "_", name) for name in names]
    if np.nanquantile(np.r_[0, values[..., :2].ravel()], 0.95) < 2:
        if camera.size is None:
            raise EightcountError("the landmarks are shares of the picture, and must be in pixels")
        values[..., :2] *= camera.size
    if len({*joints} & {*sk.JOINTS}) >= 4:
        points, layout = on_joints(values, [_ALSO_CALLED.get(name, name) for name in joints]), "named joints"
    else:
        points = on_joints(values, layout := layout_of(values[series.spread(len(values), 200), :, :2]))
    frames = np.arange(len(values)) if frames is None else frames
    if (
        not (np.diff(frames) >= 1).all()
        or not 0 <= frames[0] <= frames[-1] <= 1e12
        or np.ptp(frames) > openpose.MOST_FRAMES
    ):
        raise EightcountError(
            f"every row needs a frame number; they must rise, and span no more than {openpose.MOST_FRAMES:,}"
        )
    if times is not None and not (np.diff(times) > 0).all():
        raise EightcountError("the times do not rise")
    return Detections(frames.astype(int), points[:, None], layout, times)


def _unseen_as_nan(values: Array) -> Array:
    """Trackers write zeros for what they did not see."""
    return np.where(np.isfinite(values).all(-1, keepdims=True) & values[..., :2].any(-1, keepdims=True), values, np.nan)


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
            outside = (times < clock[0] - 0.01) | (times > clock[-1] + 0.01)
            points = np.where(outside[:, None, None, None], np.nan, series.sample(view.points, place))
            out.append(replace(view, points=points))
        return times - times[0], out
    if rate is None:
        notes.append(f"{WARNING}taken as {USUAL_RATE:g} frames a second (--rate)")
    frames, out = np.unique(np.concatenate([view.frames for view in views])), []
    for view in views:
        points = np.full((len(frames), *view.points.shape[1:]), np.nan)
        points[np.searchsorted(frames, view.frames)] = view.points
        out.append(replace(view, points=points))
    return (frames - frames[0]) / (rate or USUAL_RATE), out
