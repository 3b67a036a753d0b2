"""The feedback video and the report, against Blender's quickest engine rendering the same stage without the overlay.

The dances are CMU's, the learners simulated from them. `--long` adds the peak memory of a nine-minute video.
"""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from functools import reduce
from pathlib import Path

import av
import bpy
import numpy as np
from common import DATA, best_of, row

from eightcount import addon
from eightcount.addon import files, video
from eightcount.addon.video.scene import build_stage
from eightcount.core import editing, simulate
from eightcount.core.assessment import assess
from eightcount.core.formats import read_motion, read_routine, write_routine
from eightcount.core.media import sound
from eightcount.core.routine import Move, Routine
from support import take_of

FRAMES = 10


def material(seconds: int, folder: Path, learners: int = 1) -> tuple[Path, list[Path]]:
    """A routine with a move to every eight counts and a click to every second, and takes of it."""
    clips = [read_motion(DATA / f"cmu/{name}.bvh").resampled(30) for name in ("05_18", "49_10", "94_01", "05_02")]
    once = reduce(editing.join, clips)
    motion = editing.trim(reduce(editing.join, [once] * (int(seconds / once.duration) + 1)), 0, seconds)
    moves = tuple(Move(f"Move {start // 4 + 1}", start, start + 4) for start in range(0, seconds, 4))
    routine = Routine("Long", motion, moves, 120, music=sound.wav(sound.clicks(np.arange(1.0, seconds))))
    write_routine(routine, path := folder / f"{seconds}.routine")
    routine, takes = read_routine(path), [folder / f"{seconds}-{number}.take" for number in range(learners)]
    for number, take in enumerate(takes):
        random, danced = np.random.default_rng(number), motion
        for joint in ("left_shoulder", "right_elbow", "left_hip"):
            start = random.uniform(0, seconds - 2)
            danced = simulate.with_fault(danced, simulate.Fault(joint, 40, start, start + 2))
        take.write_bytes(take_of(routine, simulate.with_noise(danced, random, 0.003), f"Learner {number}"))
    return path, takes


def command(*arguments: object) -> tuple[float, float]:
    """Its seconds, and its peak megabytes."""
    start, peak = time.perf_counter(), 0
    with subprocess.Popen(
        [sys.executable, "-m", "eightcount.cli", *map(str, arguments)], stdout=subprocess.DEVNULL
    ) as child:
        while child.poll() is None:
            status = Path(f"/proc/{child.pid}/status").read_text()
            peak = max([peak, *(int(line.split()[1]) for line in status.splitlines() if line.startswith("VmHWM"))])
            time.sleep(0.05)
    assert child.returncode == 0
    return time.perf_counter() - start, peak * 1024 / 1e6


def workbench(routine: Path, take: Path, folder: Path) -> float:
    """Seconds a frame, at its default anti-aliasing."""
    files.start_afresh()
    taken = assess(replace(read_routine(routine), music=b""), read_routine(take))
    build_stage(bpy.context, video.stage_of(taken, video.Style()), (1280, 720))
    bpy.data.batch_remove([bpy.data.objects[name] for name in ("Timeline", "Playhead")])
    scene = bpy.context.scene
    scene.render.engine, scene.frame_end, scene.render.filepath = "BLENDER_WORKBENCH", FRAMES, f"{folder}{os.sep}theirs"
    scene.render.image_settings.file_format = "JPEG"
    return best_of(2, lambda: bpy.ops.render.render(animation=True)) / FRAMES


def drift(path: Path, second: int) -> float:
    """Milliseconds by which that second's click is heard after its frame is shown."""
    with av.open(str(path)) as container:
        stream = container.streams.video[0]
        shown = sorted(packet.pts for packet in container.demux(stream) if packet.size)[30 * second] * stream.time_base
    heard = np.abs(sound.decode(path.read_bytes(), 1, 1, second - 0.5)[:, 0]) > 0.2
    return 1e3 * (second - 0.5 + heard.argmax() / sound.RATE - float(shown))


if __name__ == "__main__":
    addon.register()
    with tempfile.TemporaryDirectory() as name:
        folder, theirs = Path(name), 0.0
        for seconds in (12, 180, *[540] * ("--long" in sys.argv)):
            routine, takes = material(seconds, folder, 30 if seconds == 180 else 1)
            if not theirs:
                row("Workbench, ms a frame", 1e3 * (theirs := workbench(routine, takes[0], folder)))
            ours, peak = command("render", routine, takes[0], "-o", folder / "ours.mp4", "--arrows")
            # Workbench is charged for the dance alone; we for starting, scoring and the ending too.
            row(
                f"{seconds} s: the command's seconds, times Workbench, peak MB",
                ours,
                theirs * 30 * seconds / ours,
                peak,
            )
            if seconds == 180:
                row("Sound after picture at 2:59, ms", drift(folder / "ours.mp4", 179))
                row(
                    "A class of 30, to a report: seconds, peak MB",
                    *command("report", routine, *takes, "-o", folder / "class.html"),
                )
