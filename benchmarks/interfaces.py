"""Each command, operator and public function on five seconds and on thirty minutes: seconds, and peak megabytes.

A command's memory is its whole process's; that of the others is what they add. Arguments choose among the three kinds.
"""

import argparse
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from common import DATA, row
from workloads import OTHERS, PROFILED, call, captures, command, material, song

from eightcount.core import editing, formats, scoring
from eightcount.core.assessment import assess
from eightcount.core.report import write_report
from eightcount.core.segment import propose_moves

Rows = Iterator[tuple[str, tuple[float, float]]]


def commands(seconds: int, folder: Path) -> Rows:
    routine, take, bvh = folder / f"{seconds}.routine", folder / f"{seconds}-0.take", folder / "dance.bvh"
    formats.write_motion(formats.read_motion(routine), bvh)
    recorded = [path for path in folder.glob("captures/*") if path.suffix != ".asf"]
    lines = {
        **{f"`convert`, recorded {path.suffix} to a table": ("convert", path, folder / "out.csv") for path in recorded},
        "`convert`, BVH to a table": ("convert", bvh, folder / "dance.csv"),
        "`convert`, a table to BVH": ("convert", folder / "dance.csv", folder / "again.bvh"),
        "`score`, two BVH files": ("score", bvh, folder / "again.bvh"),
        "`score --json`, a routine and a take": ("score", routine, take, "--json"),
        "`report`": ("report", routine, take, "-o", folder / "report.html"),
        "`segment`": ("segment", routine),
        "`retarget` to .blend": ("retarget", bvh, "-o", folder / "dance.blend"),
        "`retarget` to .glb": ("retarget", bvh, "-o", folder / "dance.glb"),
        "`retarget` to .fbx": ("retarget", bvh, "-o", folder / "dance.fbx"),
        **{
            f"`convert`, {suffix} to a table": ("convert", folder / f"dance{suffix}", folder / "out.csv")
            for suffix in (".blend", ".glb", ".fbx")
        },
    }
    for title, line in lines.items():
        yield title, min(command(*line) for _ in range(3 if seconds < 10 else 1))


def render(seconds: int, folder: Path) -> Rows:
    inputs = folder / f"{seconds}.routine", folder / f"{seconds}-0.take"
    yield "`render --blend`", command("render", *inputs, "-o", folder / "out.mp4", "--blend", folder / "stage.blend")


def functions(seconds: int, folder: Path) -> Rows:
    paths = folder / f"{seconds}.routine", folder / f"{seconds}-0.take"
    routine, take = map(formats.read_routine, paths)
    found = assess(routine, take)
    for title, line in {
        "`read_routine`, a routine": (formats.read_routine, paths[0]),
        "`read_routine`, a take": (formats.read_routine, paths[1]),
        "`write_routine`": (formats.write_routine, routine, folder / "out.routine"),
        "`write_motion`, a table": (formats.write_motion, routine.motion, folder / "out.csv"),
        "`write_motion`, BVH": (formats.write_motion, routine.motion, folder / "out.bvh"),
        "`score`": (scoring.score, routine, take.measured),
        "`assess`": (assess, routine, take),
        "`write_report`": (write_report, routine, [found], folder / "out.html"),
        "`propose_moves`": (propose_moves, replace(routine, moves=())),
        "`editing.mirror`": (editing.mirror, routine.motion, 1, 3),
    }.items():
        yield title, call(*line)


def operators(seconds: int, folder: Path) -> Rows:
    import bpy

    from eightcount import addon
    from eightcount.addon import files, live, studio
    from eightcount.addon.preferences import preferences

    def settled(**choices: object) -> None:
        scene, chosen = bpy.context.scene, bpy.context.scene.eightcount
        for name, value in choices.items():
            setattr(chosen, name, value)
        while studio.tick() and (studio.lesson.review.pending or abs(scene.render.fps_base * chosen.speed - 1) > 1e-3):
            assert not studio.lesson.fault

    def streaming() -> None:
        bpy.ops.eightcount.practise()
        while live.tick() and live.session.status.state != "playing":
            pass

    def each(**operators: dict) -> Rows:
        for name, fields in operators.items():
            texts = {key: str(value) if isinstance(value, Path) else value for key, value in fields.items()}
            yield f"`{name}`", call(getattr(bpy.ops.eightcount, name), **texts)

    addon.register()
    files.start_afresh()
    routine, take = folder / f"{seconds}.routine", folder / f"{seconds}-0.take"
    (music := folder / "song.mp3").write_bytes(song(seconds))
    preferences().takes, bpy.context.scene.render.fps = str(folder / "takes"), 30
    yield from each(import_motion={"filepath": routine}, find_bones={}, add_music={"filepath": music}, find_counts={})
    yield from each(propose_moves={"number": seconds // 4 + 1}, snap_moves={})
    bpy.context.scene.frame_current = 20
    yield from each(
        mirror={},
        retime={"speed": 1.1},
        cut_move={},
        append_clip={"filepath": DATA / "cmu/05_03.bvh"},
        choose_avatar={"filepath": DATA / "rigs/human-female.glb"},
        export_routine={"filepath": folder / "out.routine"},
    )
    files.start_afresh()
    yield from each(edit_routine={"filepath": routine})
    files.start_afresh()
    yield from each(open_lesson={"filepath": routine})
    yield "Watch at another speed", call(settled, speed=0.75)
    settled(speed=1)
    preferences().source, bpy.context.scene.eightcount.learner = "replay", str(take)
    yield "`practise`, until the count-in", call(streaming)
    yield "Review, until the take is on show", call(settled, mode="REVIEW")
    yield from each(
        hand_in={"filepath": folder / "in.take", "learner": "Learner"},
        open_take={"filepath": folder / "in.take"},
    )
    settled()
    yield from each(comment={"text": "Longer"}, grade={"grade": "B"}, report={"filepath": folder / "out.html"}, stop={})


if __name__ == "__main__":
    kinds = {kind.__name__: kind for kind in (commands, functions, operators, render)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", default=list(kinds)[:3], help=f"of {', '.join(kinds)}")
    parser.add_argument("--profiled", action="store_true", help="the dances that the code was made quick on")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="for the inputs, to be used again")
    args = parser.parse_args()
    row("`--help`", *min(command("--help") for _ in range(3)))
    with tempfile.TemporaryDirectory() as scratch:
        folders = {seconds: Path(args.keep or scratch, str(seconds)) for seconds in (5, 1800)}
        for seconds, folder in folders.items():
            if not folder.exists():
                (folder / "captures").mkdir(parents=True)
                material(seconds, folder, 1, PROFILED if args.profiled else OTHERS, song(seconds))
                captures(seconds, folder / "captures")
        for kind in args.kinds:
            short = dict(kinds[kind](5, folders[5]))
            for title, (time, peak) in kinds[kind](1800, folders[1800]):
                row(title, f"{short[title][0]:.2f} s, {short[title][1]:,.0f} MB", f"{time:.1f} s, {peak:,.0f} MB")
