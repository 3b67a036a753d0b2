"""One camera's recording as a routine."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..core import series
from ..core import skeleton as sk
from ..core.conventions import Options, Raw, normalise
from ..core.errors import EightcountError
from ..core.motion import SEEN, Motion
from ..core.routine import Routine
from ..core.scoring import Clock, Settings, score
from ..core.steps import Steps, part
from ..core.take import Playback, Take
from ..core.vec import zeroed
from . import WARNING, linking, openpose
from .detections import times_of
from .keypoints import Sightings
from .monocular import Optics, recover
from .rays import heights_of

if TYPE_CHECKING:
    from .watching import Watched

_USUAL_DISTANCE = 2.0
"""In body heights, where the size of the picture is not known."""


def from_video(path: Path, options: Options, routine: Routine | None) -> Steps[Routine]:
    """Read by itself, a video brings its sound as its music, so that learners' videos can be synchronised to it."""
    from . import hearing
    from .watching import watching

    watched = yield from watching(path, options.subject, options.selfie)
    motion, began = motion_of(watched, options), float(watched.seen.times[options.skip or 0])
    if routine is None:
        music, late = hearing.soundtrack(path)
        return Routine(path.stem, motion, music=music, music_start=began - late if music else 0.0)
    if not routine.music:
        return Routine(path.stem, motion)
    starts = (yield from hearing.routine_starts(path, routine)) - began
    # The scorer's clock starts no later than an hour into a take.
    if not len(starts := starts[np.abs(starts) < 3600]):
        return Routine(path.stem, motion.noting("the routine's music is not heard in it"))
    # Music that repeats itself exactly fits in several places, and the dancing tells which.
    near = score(routine, motion).lag_s if len(starts) > 1 else None
    lead = float(starts[0 if near is None else np.abs(starts - near).argmin()])
    motion = motion.noting(f"synchronised by its sound: the routine starts at {lead:.2f} s")
    # A playback states its side, as one that was danced live does.
    sides = Settings(mirrored=score(routine, motion, Settings(clock=Clock(lead))).mirrored)
    playback = Playback.of(routine, 0.0, routine.motion.duration, 1.0, sides)
    return Take(path.stem, motion, measured=motion, playback=playback, lead=lead)


def motion_of(watched: "Watched", options: Options) -> Motion:
    motion = recover(_skipping(watched.seen, options), Optics.of(watched.size, options.lens))
    return _finished(motion.noting(*watched.notes), options)


def from_openpose(path: Path, options: Options) -> Steps[Routine]:
    found = (yield from part(openpose.reading(path), 0, 0.6)).in_pixels(None)
    times, guessed = times_of(found.frames, options.rate)
    points, chosen = linking.dancer(found, options.subject)
    notes = [f"OpenPose {found.layout}, judged in the plane of the picture", *chosen, *guessed]
    # A series of numbered files is called after its folder.
    name = (
        path.resolve().name
        if path.is_dir()
        else path.resolve().parent.name
        if openpose.is_one_of_many(path)
        else path.stem
    )
    del found
    seen = _skipping(Sightings(times, points[..., :2], zeroed(points[..., 2])), options)
    sample = seen.pixels[series.spread(len(seen), 5000)]
    middle = np.array([series.median(sample[..., axis], 0.0) for axis in range(2)])
    yield 0.7
    motion = recover(seen, Optics(middle, _USUAL_DISTANCE * max(series.median(heights_of(sample), 1.0), 1.0)))
    return Routine(name or "OpenPose", _finished(motion.noting(*notes), options))


def _skipping(seen: Sightings, options: Options) -> Sightings:
    if (options.skip or 0) >= len(seen):
        raise EightcountError(f"skipping {options.skip} frames leaves none of {len(seen)}")
    return seen[options.skip :]


def _finished(motion: Motion, options: Options) -> Motion:
    """Units, axes, floor and times are known, whatever the options say of the other motions that are named."""
    found = np.isfinite(motion.positions[:, sk.PELVIS, 0])
    seen = motion.confidence[found] >= SEEN
    if seen[:, sk.KNEES].any(1).mean() < 0.3:
        motion = motion.noting(
            f"{WARNING}only half of the body is in view, so the legs are not judged; film from further back"
        )
    elif seen[:, sk.ANKLES].any(1).mean() < 0.3:
        motion = motion.noting(
            f"{WARNING}the feet are out of view, so the knees are not judged; film from further back"
        )
    if found.mean() < 0.5:
        motion = motion.noting(f"{WARNING}nobody is in view for {1 - found.mean():.0%} of the time")
    notes = motion.notes
    motion = normalise(Raw(motion), Options(unit=1.0, up="+z", floor=0.0, turn=options.turn, skip=0))
    return replace(motion, notes=(motion.notes[len(notes)], *notes, motion.notes[-1]))
