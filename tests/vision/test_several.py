"""Triangulation, on simulated cameras with known answers and on the public recordings."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eightcount.core import skeleton as sk
from eightcount.core import vec
from eightcount.core.conventions import Options
from eightcount.core.errors import EightcountError
from eightcount.core.formats import read_motion
from eightcount.core.steps import finish
from eightcount.vision import calibration, several, tables
from eightcount.vision.keypoints import BODY
from eightcount.vision.lenses import Camera, calibrated
from eightcount.vision.triangulation import reconstruct
from filming import Shot, film, write_video
from scenes import actor, as_toml, keypoints, passage, ring, write_openpose
from support import command, recorded, recording

BARREL = (-0.25, 0.06, 0.002, -0.001)


def views_of(cameras, noise=0.0):
    random, p = np.random.default_rng(0), passage().positions
    pixels = [camera.pixels(p) + random.normal(0, noise, (*p.shape[:2], 2)) for camera in cameras]
    return [np.concatenate([view, np.ones((*p.shape[:2], 1))], -1)[:, None] for view in pixels]


def misses(points):
    return vec.length(points - passage().positions[: len(points)])[:, BODY]


def triangulate(paths, cameras):
    return finish(several.triangulating(paths, cameras, Options(rate=30)))


@given(st.floats(-0.3, 0.1), st.floats(-0.003, 0.003), st.booleans())
def test_undoing_a_lens_gives_back_the_ray(k1, p1, fisheye):
    camera = ring(1, (k1 / (4 if fisheye else 1), 0.03, p1, p1), fisheye)[0]
    seen = passage().positions[::20] @ camera.outer[:, :3].T + camera.outer[:, 3]
    assert camera.plane(camera.pixels(passage().positions[::20])) == pytest.approx(
        seen[..., :2] / seen[..., 2:], abs=1e-5
    )


@pytest.mark.parametrize("fisheye", [False, True])
def test_distorted_views_meet_at_the_true_points(fisheye):
    cameras = ring(3, BARREL, fisheye)
    assert misses(reconstruct(cameras, views_of(cameras)).points).max() < 1e-5
    plain = [replace(camera, distortion=np.zeros(8), fisheye=False) for camera in cameras]
    assert np.nanmax(misses(reconstruct(plain, views_of(cameras)).points)) > 0.005


def test_a_wild_view_is_rejected_and_exchanged_legs_are_put_back():
    cameras = ring(4)
    views, legs = views_of(cameras, 1.0), np.r_[sk.KNEES, sk.ANKLES, sk.TOES, sk.HEELS]
    views[0][:, 0, sk.WRISTS[0], :2] += 90
    views[1][20:40, 0, legs] = views[1][20:40, 0][:, sk.OPPOSITE[legs]]
    found = reconstruct(cameras, views)
    assert misses(found.points).max() < 0.03
    assert not found.kept[:, sk.WRISTS[0], 0].any()
    assert found.kept[20:40, sk.ANKLES, 1].mean() > 0.9


def test_a_view_counts_by_its_confidence():
    cameras = ring(3)
    views = views_of(cameras)
    views[0][..., 1] += 8
    sure = misses(reconstruct(cameras, views).points).mean()
    views[0][..., 2] = 0.3
    assert misses(reconstruct(cameras, views).points).mean() < 0.3 * sure


def test_the_uncertainty_is_the_root_mean_square_miss_and_the_spread_is_the_real_error():
    cameras = ring(4)
    found = reconstruct(cameras, views := views_of(cameras, 2.0))
    squares = np.stack([((c.pixels(found.points) - v[:, 0, :, :2]) ** 2).sum(-1) for c, v in zip(cameras, views)], -1)
    for axes in ((), (0,), (0, 1)):
        assert found.uncertainty(*axes) == pytest.approx(np.sqrt(squares.mean((*axes, 2))))
    assert np.median(found.spread[:, BODY]) == pytest.approx(np.sqrt((misses(found.points) ** 2).mean()), rel=0.2)


@pytest.mark.parametrize("layout", ["COCO-17", "COCO-18", "BODY_25", "BODY_25B", "HALPE-26"])
def test_each_layout_is_recognised_and_a_bystander_in_every_view_is_left_out(layout, tmp_path):
    cameras, points = ring(3, BARREL), keypoints(passage().positions[:30], layout)
    bystander = 0.8 * points[:1].repeat(30, 0) + (1.0, 0.9, 0)
    folders = [write_openpose(tmp_path / c.name, c.pixels(points), c.pixels(bystander)) for c in cameras]
    (tmp_path / "c.toml").write_text(as_toml(cameras))
    motion = triangulate(folders, calibration.read_cameras(tmp_path / "c.toml")).motion
    assert layout in motion.notes
    assert misses(motion.positions).max() < 1e-3


def test_cameras_in_the_wrong_order_or_number_are_refused(tmp_path):
    cameras, points = ring(3), keypoints(passage().positions[:20], "BODY_25")
    folders = [write_openpose(tmp_path / camera.name, camera.pixels(points)) for camera in cameras]
    with pytest.raises(EightcountError, match="seems to be cam1, cam0, cam2"):
        triangulate(folders, cameras[1::-1] + cameras[2:])
    with pytest.raises(EightcountError, match="do not agree"):
        triangulate(
            folders, [replace(c, inner=c.inner + 150 * n * np.outer(vec.Y, vec.Z)) for n, c in enumerate(cameras)]
        )
    with pytest.raises(EightcountError, match="3 recordings, and the calibration has 2"):
        triangulate(folders, cameras[:2])


def test_control_points_give_the_camera_and_its_lens():
    camera, points = ring(1, (-0.2, 0, 0, 0))[0], np.random.default_rng(0).uniform((-1.2, -1, 0), (1.2, 1, 2), (20, 3))
    found, miss = calibrated("a", points, camera.pixels(points))
    assert miss < 0.01
    assert found.distortion[0] == pytest.approx(-0.2, abs=0.005)
    for few, words in ((points[:5], "takes 6"), (points * (1, 1, 0), "one plane")):
        with pytest.raises(EightcountError, match=words):
            calibrated("a", few, camera.pixels(few))


@pytest.mark.parametrize(
    "saved",
    [
        lambda rows: "\n".join(",".join(row) for row in zip(*rows)),
        lambda rows: "\n".join(" ".join(row) for row in rows),
        lambda rows: "\ufeffOur studio\r\n\r\n" + "\r\n".join(";".join(row).replace(".", ",") + ";" for row in rows),
    ],
)
def test_dlt_parameters_are_read_however_they_were_saved(saved, tmp_path):
    cameras = ring(2)
    matrices = [(camera.inner @ camera.outer).ravel() for camera in cameras]
    (path := tmp_path / "a.csv").write_text(saved([[f"{x:.10g}" for x in m[:11] / m[11]] for m in matrices]), "utf-8")
    assert misses(reconstruct(calibration.read_cameras(path), views_of(cameras)).points).max() < 1e-5


def test_a_larger_bystander_never_takes_the_dancers_place_even_while_a_pose_is_held():
    cameras, frames = ring(3), np.r_[np.abs(np.arange(360) % 180 - 90), np.full(400, 90)]
    dancer = passage().positions[frames]
    bodies = np.stack([1.1 * dancer[:1].repeat(len(frames), 0) + (1.0, 0.9, 0), dancer], 1)
    found = reconstruct(cameras, [np.insert(camera.pixels(bodies), 2, 1, -1) for camera in cameras])
    assert vec.length(found.points - dancer)[:, BODY].max() < 1e-3


def test_videos_that_start_apart_are_brought_together_by_their_sound(tmp_path):
    cameras, paths = ring(4)[:2], []
    random = np.random.default_rng(0)
    sound = np.concatenate(
        [np.sin(np.arange(4410) * random.uniform(0.05, 0.4)) * np.linspace(0.5, 0, 4410) for _ in range(30)]
    )
    for camera, first in zip(cameras, (0, 12)):
        shot = Shot(
            -camera.outer[:, :3].T @ camera.outer[:, 3], camera.outer[:, :3], camera.inner[0, 0] / 2, (640, 360)
        )
        pictures = list(film(shot, [actor()], 60, step=3))[first // 3 :]
        times, heard = np.arange(len(pictures)) / 10, sound[first * 1470 : 60 * 1470]
        paths.append(write_video(tmp_path / f"{camera.name}.mp4", pictures, times, sound=heard))
    motion = triangulate(paths, cameras).motion
    assert "synchronised by sound (+0.00, +0.40 s)" in motion.notes
    assert np.nanmedian(vec.length(motion.positions - passage().positions[:60:3])[:, BODY]) < 0.05


def test_four_real_cameras_agree_with_pose2sim(tmp_path):
    folder = recording("multicam/pose2sim")
    given = ("--calibration", folder / "Calib_qualisys.toml", "--rate", 60, "--uncertainty", tmp_path / "u.csv")
    done = command("triangulate", folder / "pose", *given, "-o", tmp_path / "a.csv", "--json")
    figures = json.loads(done.stdout)
    assert figures["median_px_all_views"] < 15
    assert figures["views_kept"] > 0.9
    ours = read_motion(tmp_path / "a.csv", Options(turn=0)).positions[:, BODY]
    theirs = np.loadtxt(folder / "Balancing_for_IK.trc", skiprows=5)[:, 2:].reshape(100, -1, 3)[..., [2, 0, 1]]
    assert np.nanmedian(vec.length(ours - theirs[:, [18, 15, 6, 0, 19, 16, 7, 1, 20, 17, 8, 2]])) < 0.03
    table = np.genfromtxt(tmp_path / "u.csv", delimiter=",", names=True)
    marker = np.sqrt(np.average(table["left_knee_px"] ** 2, weights=table["left_knee_views"]))
    assert marker == pytest.approx(figures["markers"]["left_knee"]["uncertainty_px"], abs=0.02)


def test_the_top_of_the_head_in_a_trc_file_is_not_taken_for_its_joint():
    p = recorded("multicam/pose2sim/Balancing_for_IK.trc").positions[0]
    assert p[sk.HEAD, 2] < p[sk.NOSE, 2] + 0.03 < p[sk.HEAD_TOP, 2]


def test_real_landmark_tables_and_control_points():
    folder = recording("multicam/dlt")
    cameras = [calibration.read_cameras(folder / f"cam{n}_dlt_calib.dlt3d")[0] for n in (1, 2)]
    result = triangulate(sorted(folder.glob("cam0*.csv")), cameras)
    assert np.nanmedian(result.found.misses) < 2.8
    assert result.motion.size() == pytest.approx(1, abs=0.2)
    control, marked = folder / "calib8/ref3d_realworld/ref3d_realworld.csv", sorted(folder.glob("calib8/pixel*/*"))
    for (_, miss), path, theirs in zip(
        calibration.calibrate(control, marked), marked, sorted(folder.glob("calib8/dlt3d/*"))
    ):
        apart = calibration.read_cameras(theirs)[0].pixels(tables.read_control_points(control)) - tables.read_marked(
            path
        )
        assert miss < np.sqrt(vec.dot(apart, apart).mean())


def test_a_projection_is_split_into_a_lens_and_a_true_turn():
    camera = ring(1)[0]
    found = Camera.of("a", -3 * camera.inner @ camera.outer)
    assert np.c_[found.inner, found.outer] == pytest.approx(np.c_[camera.inner, camera.outer], abs=1e-6)


@pytest.mark.parametrize("named", [False, True])
def test_landmark_columns_are_found_by_their_titles_in_any_order(named, tmp_path):
    cameras, paths = ring(2), [tmp_path / "a.csv", tmp_path / "b.csv"]
    points = passage().positions[:5] if named else keypoints(passage().positions[:5], "BlazePose")
    titles = [f"{name}_{axis}" for name in (sk.JOINTS if named else (f"P{n}" for n in range(33))) for axis in "XY"]
    for camera, path in zip(cameras, paths):
        rows = [
            [*titles, "Frame", "Notes"],
            *([*row.ravel(), n, "fine"] for n, row in enumerate(camera.pixels(points))),
        ]
        path.write_text("Take one\n" + "\n".join("\t".join(map(str, row[::-1])) for row in rows))
    assert misses(triangulate(paths, cameras).motion.positions).max() < 1e-4
