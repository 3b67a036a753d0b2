"""What the benchmarks share: where the recordings are, timing, and printing a table."""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

# Accuracy is measured with the tests' own instruments.
sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))

DATA = Path(os.environ.get("EIGHTCOUNT_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))
RIGS = sorted(path for path in (DATA / "rigs").glob("*") if path.suffix in (".glb", ".fbx", ".vrm"))


def best_of(count: int, run: Callable[[], object], prepare: Callable[[], object] = lambda: None) -> float:
    """Seconds for the quickest of some runs."""
    times = []
    for _ in range(count):
        prepare()
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return min(times)


def megabytes(kind: str) -> float:
    """Linux only. `getrusage` will not do: a child inherits its parent's peak."""
    return int(Path("/proc/self/status").read_text().split(f"{kind}:")[1].split()[0]) * 1024 / 1e6


def row(*cells: object) -> None:
    print(
        "| " + " | ".join(f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells) + " |", flush=True
    )
