"""Real people: Pose2Sim's four cameras against its own result, one at a time and together, and vailá's two."""

import numpy as np
from common import DATA, row

from eightcount import vision
from eightcount.core import vec
from eightcount.core.conventions import Options
from eightcount.core.formats import read_motion
from eightcount.core.scoring import score
from eightcount.core.steps import finish
from eightcount.vision import calibration, linking, openpose, several, uncertainty
from eightcount.vision.keypoints import BODY
from eightcount.vision.rays import intersect, misses_of, planes_of

FOLDER = DATA / "multicam/pose2sim"
THEIRS = [18, 15, 6, 0, 19, 16, 7, 1, 20, 17, 8, 2]

if __name__ == "__main__":
    teacher, options = read_motion(FOLDER / "Balancing_for_IK.trc"), Options(rate=60)
    videos, folders = (several.views_in([FOLDER / name]) for name in ("videos", "pose"))
    row("Camera", "Video's score", "OpenPose's score")
    for paths in zip(videos, folders):
        row(paths[0].stem, *(score(teacher, vision.read(path, options).motion).total for path in paths))

    row(
        "Views",
        "From the TRC, median cm",
        "Reprojection, median px",
        "With rejected views",
        "Views kept",
        "Uncertainty",
    )
    cameras = calibration.read_cameras(FOLDER / "Calib_qualisys.toml")
    # The TRC is the calibration's room with Y up.
    theirs = np.loadtxt(FOLDER / "Balancing_for_IK.trc", skiprows=5)[:, 2:].reshape(100, -1, 3)[:, THEIRS][
        ..., [2, 0, 1]
    ]
    seen = np.stack([linking.dancer(finish(openpose.reading(folder)), None)[0] for folder in folders], 2)
    plain = intersect(cameras, planes_of(cameras, seen), np.ones(4))[0]
    apart = float(100 * np.nanmedian(vec.length(plain[:, BODY] - theirs)))
    row("Plain triangulation", apart, float(np.nanmedian(misses_of(cameras, plain, seen))), "", 1, "")
    dlt = DATA / "multicam/dlt"
    pair = [calibration.read_cameras(path)[0] for path in sorted(dlt.glob("*.dlt3d"))]
    for name, paths, used in (
        ("OpenPose", folders, cameras),
        ("Videos", videos, cameras),
        ("vailá", sorted(dlt.glob("*.csv")), pair),
    ):
        result = finish(several.triangulating(paths, used, options))
        apart = float(100 * np.nanmedian(vec.length(result.found.points[:, BODY] - theirs))) if used is cameras else ""
        figures = uncertainty.summary(result, [])
        row(
            name, apart, *(figures[key] for key in ("median_px", "median_px_all_views", "views_kept", "uncertainty_px"))
        )
