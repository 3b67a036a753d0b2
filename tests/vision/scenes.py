"""The small synthetic films and camera rigs that the tests share."""

import json
from functools import cache

import numpy as np

from eightcount.core import quat, vec
from eightcount.core import skeleton as sk
from eightcount.vision.keypoints import LAYOUTS
from eightcount.vision.lenses import Camera
from filming import Dressed, film, shot_of
from support import dance, sample

START, SECONDS = 4.0, 3.0


def passage():
    return dance(START, START + SECONDS)


@cache
def actor():
    return Dressed(passage(), np.random.default_rng(3))


@cache
def shot():
    return shot_of(passage(), size=(640, 360))


@cache
def pictures():
    """The sample's passage, danced perfectly by a simulated learner."""
    return list(film(shot(), [actor()], len(passage())))


@cache
def lesson():
    return sample().excerpt(START, START + SECONDS)


def ring(count, distortion=(0, 0, 0, 0), fisheye=False):
    """Cameras all round the floor."""
    cameras = []
    for number in range(count):
        found = shot_of(passage(), 25 + 300 * number / count, 1.0 + 0.4 * (number % 3))
        inner = np.array([[found.focal, 0, 640], [0, found.focal, 360], [0, 0, 1]])
        outer = np.c_[found.turn, -found.turn @ found.place]
        cameras.append(Camera(f"cam{number}", inner, outer, np.r_[distortion, np.zeros(4)], fisheye, (1280, 720)))
    return cameras


def as_toml(cameras):
    tables = []
    for camera in cameras:
        turn = quat.from_matrix(camera.outer[:, :3])
        entry = {
            "size": camera.size,
            "matrix": camera.inner.tolist(),
            "distortions": camera.distortion[:4].tolist(),
            "rotation": (vec.unit(turn[1:]) * 2 * np.arccos(turn[0])).tolist(),
            "translation": camera.outer[:, 3].tolist(),
            "fisheye": camera.fisheye,
        }
        tables.append(f"[{camera.name}]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in entry.items()))
    return "\n".join(tables)


def keypoints(positions, layout):
    """`(frames, points, 3)` in the room, in a pose model's order."""
    p = positions.copy()
    p[:, sk.HEAD] += 0.39 * (p[:, sk.HEAD] - sk.centre(p, sk.SHOULDERS))
    out = np.stack([p[:, sk.INDEX.get(name, sk.NOSE)] for name in LAYOUTS[layout]], 1)
    for column, pair in {"BODY_25": {1: sk.SHOULDERS, 8: sk.HIPS}, "BODY_25B": {17: sk.SHOULDERS}}.get(
        layout, {}
    ).items():
        out[:, column] = sk.centre(p, pair)
    return out


def write_openpose(folder, *people):
    """Each person is `(frames, points, 2)` pixels. They are listed in another order on each frame."""
    folder.mkdir(parents=True)
    for frame, bodies in enumerate(zip(*people)):
        rows = [np.where(np.isnan(body[:, :1]), 0, np.c_[body, np.full(len(body), 0.8)]) for body in bodies]
        listed = [{"pose_keypoints_2d": row.ravel().tolist()} for row in np.roll(rows, frame, 0)]
        (folder / f"clip_{frame:012d}_keypoints.json").write_text(json.dumps({"version": 1.3, "people": listed}))
    return folder
