"""Seconds and peak megabytes of the cameras' commands and functions, on 5 seconds and on 30 minutes.

The keypoints are simulated from CMU's dances, with noise, gaps, exchanged legs and a bystander.
"""

import argparse
import json
import tempfile
import time
from fractions import Fraction
from functools import partial
from pathlib import Path

import av
import numpy as np
from camera_clips import DEVELOPMENT, filmed, teacher_of
from common import DATA, best_of, row
from workloads import OTHERS, call, command, material, song

from eightcount import vision
from eightcount.core import formats
from eightcount.core.conventions import Options
from eightcount.core.media import sound
from eightcount.core.routine import Routine
from eightcount.core.simulate import retimed
from eightcount.core.steps import finish
from eightcount.vision import hearing
from eightcount.vision.lenses import Camera
from eightcount.vision.triangulation import reconstruct
from scenes import as_toml, keypoints, ring

SHORT, LONG = 5, 1800
RANDOM = np.random.default_rng(0)
LEGS, EXCHANGED = np.r_[10, 11, 13, 14, 19:25], np.r_[13, 14, 10, 11, 22:25, 19:22]


def detected(camera: Camera, points: np.ndarray) -> np.ndarray:
    """BODY_25, with OpenPose's faults."""
    pixels = camera.pixels(points) + RANDOM.normal(0, 2, (*points.shape[:2], 2))
    muddled = np.flatnonzero(RANDOM.random(len(points)) < 0.02)[:, None]
    pixels[muddled, LEGS] = pixels[muddled, EXCHANGED]
    found = np.dstack([pixels, RANDOM.uniform(0.5, 0.9, points.shape[:2])])
    return np.nan_to_num(found * (RANDOM.random((*points.shape[:2], 1)) > 0.03)).round(3).reshape(len(points), -1)


def write_keypoints(routine: Path, folder: Path) -> None:
    """For each of four cameras: a folder of OpenPose's files, and a table. For the first, one file too."""
    p = formats.read_motion(routine).positions
    # The joined dances wander out of any camera's view.
    p = p - p[:, :1] * (1, 1, 0) + 0.3 * np.sin(np.arange(len(p)) / 50)[:, None, None] * (1, 1, 0)
    dancer, cameras = keypoints(p, "BODY_25"), ring(4, (-0.1, 0.02, 0, 0))
    bystander = np.broadcast_to(0.85 * dancer[0] + (1.1, 0.9, 0), dancer.shape)
    header = ",".join(["frame", *(f"p{n}_{axis}" for n in range(25) for axis in ("x", "y", "confidence"))])
    for camera in reversed(cameras):
        people = detected(camera, dancer), detected(camera, bystander)
        frames = [
            json.dumps({"people": [{"pose_keypoints_2d": body.tolist()} for body in bodies[:: RANDOM.choice((1, -1))]]})
            for bodies in zip(*people)
        ]
        (folder / "pose" / camera.name).mkdir(parents=True)
        for number, frame in enumerate(frames):
            (folder / "pose" / camera.name / f"clip_{number:012d}_keypoints.json").write_text(frame)
        table = np.c_[np.arange(len(p)), people[0]]
        np.savetxt(folder / f"{camera.name}.csv", table, "%g", ",", header=header, comments="")
    (folder / "listed.json").write_text(f"[{','.join(frames)}]")
    (folder / "calibration.toml").write_text(as_toml(cameras))


def looped(seconds: int, folder: Path, pictures: bool = True) -> tuple[Path, Path]:
    """A routine, and a 720p film of it with its music: one clip over and over, to a tune that never repeats."""
    clip, strikes = DEVELOPMENT[3], np.cumsum(RANDOM.uniform(0.1, 0.4, 5 * seconds))
    strikes = strikes[strikes < seconds]
    music = sound.clicks(strikes, RANDOM.random(len(strikes)) < 0.5)
    with av.open(str(filmed(clip)[0])) as source, av.open(str(video := folder / "film.mp4"), "w") as film:
        stream = film.add_stream_from_template(source.streams.video[0])
        audio = film.add_stream("aac", sound.RATE, {"aac_coder": "fast"}, layout="mono")
        packets = [packet for packet in source.demux(video=0) if packet.size]
        for frame in range(30 * seconds if pictures else 1):
            packet = av.Packet(bytes(original := packets[frame % len(packets)]))
            packet.pts = packet.dts = frame
            packet.time_base, packet.stream, packet.is_keyframe = Fraction(1, 30), stream, original.is_keyframe
            film.mux(packet)
        start = 0
        for samples in filter(len, music):
            block = av.AudioFrame.from_ndarray(samples[None, :, 0].astype(np.float32), "flt", "mono")
            block.sample_rate, block.pts, start = sound.RATE, start, start + len(samples)
            film.mux(audio.encode(block))
        film.mux(audio.encode())
    motion = retimed(teacher_of(clip), lambda t: t % (len(packets) / 30), seconds)
    formats.write_routine(Routine("Looped", motion, music=hearing.soundtrack(video)[0]), folder / "film.routine")
    return folder / "film.routine", video


def show(job: str, seconds: int, cost: tuple[float, float]) -> None:
    row(job, seconds, round(cost[0], 2), round(cost[1]))


def of_keypoints(seconds: int, folder: Path) -> None:
    routine = material(seconds, folder, 0, OTHERS, song(seconds))[0]
    write_keypoints(routine, folder)
    one, out = folder / "pose/cam0", ("-o", folder / "out.csv", "--rate", 30)
    several = (*out, "--calibration", folder / "calibration.toml")
    for job, arguments in {
        "`convert` an OpenPose folder of two people": ("convert", one, *out[1:]),
        "`convert` the same in one file": ("convert", folder / "listed.json", *out[1:]),
        "`score` the folder": ("score", routine, one, "--rate", 30),
        "`triangulate` four such folders": ("triangulate", folder / "pose", *several),
        "`triangulate` four tables": ("triangulate", *sorted(folder.glob("cam*.csv")), *several),
    }.items():
        show(job, seconds, command(*arguments))
    show("`vision.read` the folder", seconds, call(vision.read, one, Options(rate=30)))


def of_sound(seconds: int, folder: Path) -> None:
    routine, video = looped(seconds, folder, pictures=False)
    routine = formats.read_routine(routine)
    assert abs(finish(hearing.routine_starts(video, routine))[0]) < 0.05
    show("Finding the music in a video", seconds, call(finish, hearing.routine_starts(video, routine)))


def of_video(seconds: int, folder: Path) -> None:
    routine, video = looped(seconds, folder)
    show("`score` a 720p video, with its music", seconds, command("score", routine, video))
    if seconds == SHORT:
        show("`convert` it", seconds, command("convert", video, folder / "out.csv"))
        show("`skeleton` of it", seconds, command("skeleton", video, "-o", folder / "out.mp4"))


def rates() -> None:
    row("Video", "Frames a second", "The same, by processor time")
    for name, path in (
        ("720p", filmed(DEVELOPMENT[3])[0]),
        ("1768 x 994, two people", DATA / "media/sports2d_demo.mp4"),
    ):
        began, used = time.perf_counter(), time.process_time()
        frames = len(vision.read(path).motion)
        row(name, frames / (time.perf_counter() - began), frames / (time.process_time() - used))
    row("Cameras", "People", "Frames a second", "An SVD for each point, given the right person")
    dance = teacher_of(DEVELOPMENT[3]).positions[np.abs(np.arange(2000) % 360 - 180)]
    for number, people in ((2, 1), (4, 1), (8, 1), (4, 3), (24, 6)):
        cameras = ring(number)
        points = dance[: 200 if number > 8 else None, None] + np.arange(people)[:, None, None] * (0.45, 0.3, 0)
        pixels = [camera.pixels(points) + RANDOM.normal(0, 2, (*points.shape[:3], 2)) for camera in cameras]
        views = [np.concatenate([view, np.ones((*view.shape[:3], 1))], -1) for view in pixels]
        ours, usual = (best_of(1, partial(way, cameras, views)) for way in (reconstruct, one_by_one))
        row(number, people, round(len(points) / ours), round(200 / usual))


def one_by_one(cameras: list[Camera], views: list[np.ndarray]) -> None:
    """The usual way, on 200 frames: an SVD for each point, with no lens, rejection or refinement."""
    matrices = np.array([camera.inner @ camera.outer for camera in cameras])
    for point in np.stack([view[:200, 0] for view in views], 2).reshape(-1, len(cameras), 3):
        np.linalg.svd(((point[:, :2, None] * matrices[:, 2:] - matrices[:, :2]) * point[:, 2:, None]).reshape(-1, 4))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--short", action="store_true", help="leave out the 30 minutes, which take five")
    parser.add_argument(
        "--long-video", action="store_true", help="only score 30 minutes of video, which takes 20 or more"
    )
    args = parser.parse_args()
    jobs = [(of_keypoints, SHORT), (of_sound, SHORT), (of_video, SHORT)]
    jobs += [(of_keypoints, LONG), (of_sound, LONG)] * (not args.short)
    row("Job", "Input, s", "Seconds", "Peak, MB")
    for job, seconds in [(of_video, LONG)] if args.long_video else jobs:
        with tempfile.TemporaryDirectory() as folder:
            job(seconds, Path(folder))
    if not args.long_video:
        rates()
