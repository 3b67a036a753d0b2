"""The feedback video and the report, against Workbench rendering the same stage without the overlay."""

import os
import tempfile
from dataclasses import replace
from pathlib import Path

import av
import bpy
import numpy as np
from common import best_of, row
from workloads import command, material

from eightcount import addon
from eightcount.addon import files, video
from eightcount.addon.video.scene import build_stage
from eightcount.core.assessment import assess
from eightcount.core.formats import read_routine
from eightcount.core.media import sound

FRAMES = 10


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
        for seconds in (12, 180):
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
