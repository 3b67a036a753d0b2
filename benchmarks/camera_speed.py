"""How fast a video is read and views are triangulated. Under a minute, once the clips are filmed."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from camera_clips import TEST, filmed, teacher_of
from common import DATA, best_of, row

from eightcount import vision
from eightcount.vision.triangulation import reconstruct
from scenes import ring


def one_by_one(cameras: list, views: list[np.ndarray]) -> None:
    """The usual way: an SVD for each point, with no lens, rejection or refinement."""
    matrices = np.array([camera.inner @ camera.outer for camera in cameras])
    for point in np.stack([view[:, 0] for view in views], 2).reshape(-1, len(cameras), 3):
        np.linalg.svd(((point[:, :2, None] * matrices[:, 2:] - matrices[:, :2]) * point[:, 2:, None]).reshape(-1, 4))


if __name__ == "__main__":
    row("Video", "Frames a second", "The same, by processor time", "Through `eightcount convert`")
    videos = {"720p, one dancer": filmed(TEST[4])[0], "1768 x 994, two people": DATA / "media/sports2d_demo.mp4"}
    for name, path in videos.items():
        began, used = time.perf_counter(), time.process_time()
        frames = len(vision.read(path).motion)
        wall, used = time.perf_counter() - began, time.process_time() - used
        with tempfile.TemporaryDirectory() as folder:
            line = [sys.executable, "-m", "eightcount.cli", "convert", path, Path(folder, "a.csv")]
            whole = best_of(1, lambda line=line: subprocess.run(line, check=True, capture_output=True))
        row(name, frames / wall, frames / used, frames / whole)

    row("Cameras", "Frames", "People", "Frames a second", "An SVD for each point")
    random, dance = np.random.default_rng(0), teacher_of(TEST[4]).positions
    for count, frames, people in ((2, 5000, 1), (4, 200, 1), (4, 5000, 1), (4, 2000, 3), (8, 1000, 1)):
        cameras, points = ring(count), dance[np.abs(np.arange(frames) % 360 - 180)]
        points = points[:, None] + np.arange(people)[:, None, None] * (0.9, 0.6, 0)
        pixels = [camera.pixels(points) + random.normal(0, 2, (*points.shape[:3], 2)) for camera in cameras]
        views = [np.concatenate([view, np.ones((*view.shape[:3], 1))], -1) for view in pixels]
        ours = best_of(1, lambda cameras=cameras, views=views: reconstruct(cameras, views))
        usual = best_of(1, lambda cameras=cameras, views=views: one_by_one(cameras, [view[:200] for view in views]))
        row(count, frames, people, round(frames / ours), round(200 / usual))
