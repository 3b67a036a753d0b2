"""Long routines, takes and captures to time things on. The dances are CMU's, and the learners simulated from them."""

import ctypes
import io
import os
import re
import subprocess
import sys
import time
from functools import cache, reduce
from itertools import cycle, islice
from pathlib import Path

import av
import c3d
import numpy as np
from common import DATA, megabytes

from eightcount.core import editing, simulate
from eightcount.core.formats import read_motion, read_routine, write_routine
from eightcount.core.formats.c3d_file import _Reader
from eightcount.core.media import sound
from eightcount.core.routine import Move, Routine
from support import take_of

PROFILED = ("05_18", "49_10", "94_01", "05_02")
"""The dances that the code was made quick on."""
OTHERS = ("131_01", "05_11", "49_21", "60_10_scaled", "05_06")


def material(
    seconds: int, folder: Path, learners: int = 1, dances: tuple[str, ...] = PROFILED, music: bytes = b""
) -> tuple[Path, list[Path]]:
    """A routine with a move to every eight counts and, without music, a click to every second; and takes of it."""
    clips = [read_motion(DATA / f"cmu/{name}.bvh").resampled(30) for name in dances]
    once = reduce(editing.join, clips)
    motion = editing.trim(reduce(editing.join, [once] * (int(seconds / once.duration) + 1)), 0, seconds)
    moves = tuple(Move(f"Move {start // 4 + 1}", start, start + 4) for start in range(0, seconds, 4))
    music = music or sound.wav(sound.clicks(np.arange(1.0, seconds)))
    write_routine(Routine("Long", motion, moves, 120, music=music), path := folder / f"{seconds}.routine")
    routine, takes = read_routine(path), [folder / f"{seconds}-{number}.take" for number in range(learners)]
    for number, take in enumerate(takes):
        random, danced = np.random.default_rng(number), motion
        for joint in ("left_shoulder", "right_elbow", "left_hip"):
            start = random.uniform(0, seconds - 2)
            danced = simulate.with_fault(danced, simulate.Fault(joint, 40, start, start + 2))
        take.write_bytes(take_of(routine, simulate.with_noise(danced, random, 0.003), f"Learner {number}"))
    return path, takes


def song(seconds: int) -> bytes:
    """A recorded tune as an MP3, over and over."""
    return _tune(min(seconds + 1, 60)) * (seconds // 60 + 1)


@cache
def _tune(seconds: int) -> bytes:
    samples = sound.decode((DATA / "media/Kevin_MacLeod_-_Vibe_Ace.ogg").read_bytes(), 1, seconds)
    with av.open(file := io.BytesIO(), "w", "mp3", options={"write_xing": "0", "id3v2_version": "0"}) as container:
        stream = container.add_stream("libmp3lame", sound.RATE)
        for block in np.array_split(samples, len(samples) // 1000):
            frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(block.T), "fltp", "stereo")
            frame.sample_rate = sound.RATE
            container.mux(stream.encode(frame))
    return file.getvalue()


def captures(seconds: int, folder: Path) -> dict[str, Path]:
    """Recordings as their makers wrote them, with the frames repeated to this length."""

    def repeated(name: str, first_row: str, rate: int, row: str = "{2}") -> Path:
        text = (DATA / name).read_text()
        start = re.search(first_row, text, re.M).start()
        head = re.sub(r"Frames: \d+", f"Frames: {seconds * rate}", text[:start])
        rows = re.split(r"^\d+\n", text[start:], flags=re.M)[1:] if name.endswith("amc") else text[start:].splitlines()
        if "{1" in row:
            rows = [re.sub(r"^([^,\t]*[,\t]){2}", "", line) for line in rows if line.strip()]
        with (path := folder / Path(name).name).open("w") as file:
            file.write(head)
            for n, line in enumerate(islice(cycle(rows[1:]), seconds * rate)):
                file.write(row.format(n + 1, n / rate, line.rstrip("\n")) + "\n")
        return path

    (folder / "05.asf").write_bytes((DATA / "cmu/05.asf").read_bytes())
    return {
        "BVH at 120 Hz": repeated("cmu/05_13.bvh", r"(?<=Time: \.0083333\n)", 120),
        "AMC at 120 Hz": repeated("cmu/05_13.amc", r"^1$", 120, "{0}\n{2}"),
        "TRC of 41 markers": repeated("markers/ballet_reduced.trc", r"^1\t", 30, "{0}\t{1:.4f}\t{2}"),
        "C3D of 41 markers at 120 Hz": _c3d(seconds, folder),
    }


def _c3d(seconds: int, folder: Path) -> Path:
    with (DATA / "cmu/05_13.c3d").open("rb") as file:
        reader = _Reader(file)
        frames = [(points[:41].copy(), np.zeros((0, 0))) for _, points, _ in reader.read_frames()]
        labels = reader.strings("LABELS")[:41]
    writer = c3d.Writer(120)
    writer.set_point_labels(labels)
    writer._frames = list(islice(cycle(frames), 120 * seconds))
    with (path := folder / "markers.c3d").open("wb") as file:
        writer.write(file)
    return path


def command(*arguments: object) -> tuple[float, float]:
    """Its seconds, and its peak megabytes."""
    start, peak = time.perf_counter(), 0
    with subprocess.Popen(
        [sys.executable, "-m", "eightcount.cli", *map(str, arguments)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    ) as child:
        while child.poll() is None:
            status = Path(f"/proc/{child.pid}/status").read_text()
            peak = max([peak, *(int(line.split()[1]) for line in status.splitlines() if line.startswith("VmHWM"))])
            time.sleep(0.005)
    assert child.returncode == 0, arguments
    return time.perf_counter() - start, peak * 1024 / 1e6


def call(function: object, *arguments: object, **options: object) -> tuple[float, float]:
    """Its seconds, and the most megabytes by which it grew this process."""
    # Memory that is free but still held would hide what the call takes.
    ctypes.CDLL("libc.so.6").malloc_trim(0)
    Path(f"/proc/{os.getpid()}/clear_refs").write_text("5")
    before, start = megabytes("VmRSS"), time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - start, megabytes("VmHWM") - before
