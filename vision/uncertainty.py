"""How far a triangulation can be trusted: for each point, each marker, each camera and as a whole."""

from pathlib import Path
from typing import Any

import numpy as np

from ..core import series
from ..core import skeleton as sk
from ..core.files import replacing
from ..core.scoring.result import rounded
from .several import Triangulated


def summary(result: Triangulated, calibration_misses: list[float]) -> dict[str, Any]:
    found, millimetres = result.found, 1000 * result.metres
    kept, markers = np.where(found.kept, found.misses, np.nan), found.uncertainty(0)
    cameras = [
        {
            "name": camera.name,
            "median_px": rounded(series.median(kept[..., c]), 2),
            "points": int(found.kept[..., c].sum()),
        }
        for c, camera in enumerate(result.cameras)
    ]
    for camera, miss in zip(cameras, calibration_misses):
        camera["calibration_px"] = round(miss, 2)
    return {
        "frames": len(result.motion),
        "uncertainty_px": rounded(float(found.uncertainty(0, 1)), 2),
        "median_px": rounded(series.median(kept), 2),
        "median_px_all_views": rounded(series.median(found.misses), 2),
        "spread_mm": rounded(millimetres * series.median(found.spread)),
        "views_kept": round(float(found.kept.sum() / found.offered), 3),
        "markers": {
            sk.JOINTS[joint]: {
                "uncertainty_px": rounded(markers[joint], 2),
                "spread_mm": rounded(millimetres * series.median(found.spread[:, joint])),
                "seen": round(float(found.kept[:, joint].any(1).mean()), 3),
            }
            for joint in np.flatnonzero(np.isfinite(markers))
        },
        "cameras": cameras,
    }


def describe(figures: dict[str, Any]) -> str:
    lines = [
        f"Uncertainty {figures['uncertainty_px']:.1f} px, or about {figures['spread_mm']:.0f} mm, with "
        f"{figures['views_kept']:.0%} of the views kept",
        f"Median reprojection error {figures['median_px']:.1f} px, or {figures['median_px_all_views']:.1f} px "
        "counting the views that were rejected",
    ]
    for name, marker in figures["markers"].items():
        lines.append(
            f"  {name:15}{marker['uncertainty_px']:6.1f} px{marker['spread_mm']:5.0f} mm{marker['seen']:6.0%} seen"
        )
    for camera in figures["cameras"]:
        used = f"{camera['median_px']:.1f} px over {camera['points']} points" if camera["points"] else "never used"
        calibration = f"; calibrated to {camera['calibration_px']:.1f} px" if "calibration_px" in camera else ""
        lines.append(f"  {camera['name']}: {used}{calibration}")
    return "\n".join(lines)


def write_points(result: Triangulated, path: Path) -> None:
    """A row for each frame, and for each joint its uncertainty in pixels, its spread in millimetres and its views."""
    found, joints = result.found, np.flatnonzero(result.found.kept.any((0, 2)))
    cells = np.stack([found.uncertainty(), 1000 * result.metres * found.spread, found.kept.sum(2)], -1)[:, joints]
    header = ["time", *(f"{sk.JOINTS[joint]}_{what}" for joint in joints for what in ("px", "mm", "views"))]
    row = "%.6f" + ",%.2f,%.1f,%d" * len(joints) + "\n"
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        file.write(",".join(header) + "\n")
        file.writelines(
            (row % (time, *frame.ravel().tolist())).replace("nan", "")
            for time, frame in zip(result.motion.times, cells)
        )
