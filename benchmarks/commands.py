"""Each command on five seconds and on thirty minutes of dancing at 30 Hz: its seconds, and its peak megabytes."""

import tempfile
from pathlib import Path

from common import row
from workloads import command, material

from eightcount.core.formats import read_motion, write_motion

if __name__ == "__main__":
    row("--help", *min(command("--help") for _ in range(3)))
    with tempfile.TemporaryDirectory() as name:
        folder, results = Path(name), {}
        for seconds in (5, 1800):
            routine, (take,) = material(seconds, folder)
            write_motion(read_motion(routine), bvh := folder / "dance.bvh")
            for title, line in {
                "convert, BVH to a table": ("convert", bvh, folder / "dance.csv"),
                "convert, a table to BVH": ("convert", folder / "dance.csv", folder / "again.bvh"),
                "score, two BVH files": ("score", bvh, folder / "again.bvh"),
                "score, a routine and a take": ("score", routine, take, "--json"),
                "report": ("report", routine, take, "-o", folder / "report.html"),
                "segment": ("segment", routine),
                "recognize --segment": ("recognize", take, "--model", routine, "--segment"),
                "retarget to .blend": ("retarget", bvh, "-o", folder / "dance.blend"),
            }.items():
                results.setdefault(title, []).extend(min(command(*line) for _ in range(3 if seconds < 10 else 1)))
        for title, figures in results.items():
            row(title, *figures)
