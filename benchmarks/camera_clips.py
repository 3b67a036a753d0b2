"""The camera benchmarks' synthetic clips: CMU dances on Sintel, filmed once and kept in a temporary folder.

The depth network never sees the test clips' dancers (49, 61 and 131), nor the development clips.
"""

import sys
import tarfile
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from common import DATA

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests" / "vision"))

from eightcount.core import quat, vec
from eightcount.core.conventions import heading
from eightcount.core.formats import read_motion, write_routine
from eightcount.core.motion import Motion
from eightcount.core.routine import Routine
from eightcount.core.simulate import retimed
from eightcount.sample_scenes import first_steps
from filming import Rigged, Shot, film, shot_of, write_video

KEPT = Path(tempfile.gettempdir(), "eightcount-camera-clips")
TEST_DANCERS = ("49", "61", "131")


@dataclass(frozen=True)
class Clip:
    trial: str
    start: float
    around: float
    """Degrees from the dancer's front, then the camera's height, and its view in degrees."""
    height: float
    degrees: float
    seconds: float = 6.0
    speed: float = 1.0


DEVELOPMENT = (
    Clip("05_02", 1.5, 0, 1.2, 65),
    Clip("05_12", 5, 20, 0.8, 70),
    Clip("05_04", 2, -25, 1.5, 60),
    Clip("60_03_scaled", 2, 10, 1.0, 65),
    Clip("indian_07", 4, -10, 1.3, 72),
    Clip("indian_13", 4, 30, 0.6, 58),
)
# Slowed until each is a held pose. The depth network has seen these trials, on another body.
HELD = (
    Clip("05_03", 1.5, 10, 1.1, 66, 3, 0.05),
    Clip("05_05", 4, -20, 1.4, 62, 3, 0.05),
    Clip("05_08", 2.5, 0, 0.9, 70, 3, 0.05),
    Clip("05_10", 4, 25, 1.2, 64, 3, 0.05),
    Clip("05_18", 4, -10, 1.0, 68, 3, 0.05),
    Clip("94_01", 12, 15, 1.3, 60, 3, 0.05),
    Clip("indian_04", 8, -25, 0.8, 72, 3, 0.05),
    Clip("indian_14", 6, 5, 1.5, 65, 3, 0.05),
)
# Their frames were looked at to find what the reader gets wrong, so they are no fair test.
STUDIED = (
    Clip("49_09", 3, 0, 1.2, 65),
    Clip("49_10", 2, 15, 0.8, 72),
    Clip("49_22", 2, -20, 1.5, 60),
    Clip("49_02", 2, 10, 1.0, 68),
    Clip("61_10_scaled", 2, -10, 1.3, 70),
    Clip("61_05_scaled", 2, 30, 0.7, 58),
    Clip("131_01", 1, 0, 1.1, 62),
    Clip("131_02", 2, -30, 1.6, 75),
    Clip("49_09", 9, 10, 1.0, 68),
    Clip("49_11", 2, -15, 1.3, 62),
    Clip("49_18", 1, 0, 1.1, 70),
    Clip("49_03", 3, 20, 0.8, 65),
    Clip("61_02_scaled", 2, -20, 1.5, 60),
    Clip("61_07_scaled", 2, 5, 0.9, 72),
    Clip("61_11_scaled", 2, 25, 1.2, 66),
    Clip("131_01", 3.5, -10, 1.4, 64),
)
# The starts and cameras were drawn at random.
TEST = (
    Clip("49_13", 0, -20, 0.9, 65),
    Clip("49_19", 1, 25, 1.3, 65),
    Clip("49_22", 4.5, -20, 1.2, 68),
    Clip("49_02", 8.5, 15, 1.1, 60),
    Clip("61_01_scaled", 11.5, 10, 1.5, 60),
    Clip("61_04_scaled", 7, -5, 0.9, 69),
    Clip("61_12_scaled", 4.5, 20, 1.4, 69),
    Clip("131_02", 4.5, 20, 1.5, 61),
)


@cache
def trials() -> dict[str, Path]:
    if not (unpacked := KEPT / "cmu").exists():
        with tarfile.open(DATA / "cmu/more-dances.tar.xz") as archive:
            archive.extractall(unpacked, filter="data")
    return {path.stem: path for folder in (DATA / "cmu", unpacked) for path in sorted(folder.glob("*.bvh"))}


def training_motions() -> dict[str, Motion]:
    held = {clip.trial for clip in DEVELOPMENT}
    paths = [path for name, path in trials().items() if name not in held and name.split("_")[0] not in TEST_DANCERS]
    # Those with a hyphen are trials that are there already, on other skeletons.
    paths = [path for path in paths if "-" not in path.stem] + [DATA / "cmu/85_02.c3d", DATA / "cmu/85_12.c3d"]
    motions = {path.stem: read_motion(path) for path in paths} | {"sample": first_steps.routine().motion}
    return {name: motion.resampled(15) for name, motion in motions.items()}


@cache
def teacher_of(clip: Clip) -> Motion:
    """The capture itself, facing the front."""
    whole = read_motion(trials()[clip.trial])
    motion = retimed(
        whole, lambda t: clip.speed * t + clip.start, min(clip.seconds, (whole.duration - clip.start) / clip.speed)
    )
    return motion.moved(quat.about(vec.Z, -heading(motion)))


@cache
def _sintel() -> Rigged:
    from eightcount import addon

    addon.register()
    return Rigged(DATA / "rigs/human-sintel.glb")


def filmed(clip: Clip, danced: Motion | None = None, label: str = "") -> tuple[Path, Motion, Shot]:
    """The video, what the rig did in it, and the camera. A `danced` motion, with its label, replaces the capture."""
    video = KEPT / f"{clip.trial}-{clip.start:g}-{clip.seconds:g}{label}.mp4"
    if not (known := video.with_suffix(".routine")).exists():
        truth = _sintel().dance(danced or teacher_of(clip))
        shot = shot_of(truth, clip.around, clip.height, clip.degrees)
        write_video(video, film(shot, [_sintel()], len(truth), int(np.abs(clip.around))))
        write_routine(Routine(video.stem, truth), known)
    truth = read_motion(known)
    return video, truth, shot_of(truth, clip.around, clip.height, clip.degrees)
