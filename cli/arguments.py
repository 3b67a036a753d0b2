"""The commands and their options."""

import argparse
from importlib import import_module
from pathlib import Path

from ..bridge.command import add_arguments
from . import cameras, recognition
from .options import add_judging, add_reading


def _lines(size: str) -> int:
    if (lines := size.lower().replace("4k", "2160").removesuffix("p")) not in ("720", "1080", "1440", "2160"):
        raise argparse.ArgumentTypeError("choose 720, 1080, 1440 or 4k")
    return int(lines)


def parser() -> argparse.ArgumentParser:
    root = argparse.ArgumentParser(prog="eightcount", description="A dance teacher inside Blender.")
    commands = root.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, module: str = ".commands") -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary)
        # NumPy and the rest are imported only when a command runs, so that --help answers at once.
        added.set_defaults(run=lambda args: getattr(import_module(module, __package__), name)(args))
        return added

    demo = command("demo", "write the sample routine's video, .blend, report and scores", ".feedback")
    demo.add_argument("-o", "--output", type=Path, default=Path("demo"), metavar="DIR", help="default: demo")

    convert = command("convert", "write any motion as a joint table or BVH")
    convert.add_argument("input", type=Path, metavar="IN")
    convert.add_argument("output", type=Path, metavar="OUT", help=".csv or .bvh")
    add_reading(convert)

    retarget = command("retarget", "put a motion onto an avatar")
    retarget.add_argument("motion", type=Path, metavar="MOTION")
    retarget.add_argument(
        "--avatar", type=Path, metavar="RIG", help=".blend, .fbx, .glb, .gltf or .vrm (default: our mannequin)"
    )
    retarget.add_argument("-o", "--output", type=Path, required=True, metavar="OUT", help=".blend, .glb or .fbx")
    retarget.add_argument("--fps", type=float, help="frames per second to key (default: the motion's own)")
    retarget.add_argument(
        "--bone", action="append", default=[], metavar="JOINT=BONE", help="the avatar's bone for a joint"
    )
    retarget.add_argument("--free-feet", action="store_true", help="do not hold planted feet")
    add_reading(retarget)

    score = command("score", "score learners against a teacher", ".feedback")
    score.add_argument("teacher", type=Path, metavar="TEACHER")
    score.add_argument("learners", type=Path, nargs="+", metavar="LEARNER")
    score.add_argument("--json", action="store_true", help="print a list with one object per learner")
    score.add_argument(
        "--level", action="store_true", help="take the files as one learner's, oldest first, and estimate their level"
    )
    add_judging(score)
    add_reading(score)

    render = command("render", "write a feedback video", ".feedback")
    render.add_argument("teacher", type=Path, metavar="TEACHER")
    render.add_argument("learner", type=Path, metavar="LEARNER")
    render.add_argument("-o", "--output", type=Path, required=True, metavar="OUT.mp4")
    render.add_argument("--blend", type=Path, metavar="OUT.blend", help="also save the stage")
    add = render.add_argument
    add("--avatar", type=Path, metavar="RIG", help="default: the routine's, or our mannequin")
    add("--size", dest="lines", type=_lines, default=720, metavar="LINES", help="720 (default), 1080, 1440 or 4k")
    add("--portrait", action="store_true", help="upright, for a phone")
    add("--ghost", action="store_true", help="the teacher over the learner, not beside them")
    add("--as-danced", action="store_true", help="leave the learner as early, late or slow as they were")
    add("--arrows", action="store_true", help="from where a limb is to where it should be")
    add("--no-ending", dest="ending", action="store_false", help="no replays and no summary")
    add("--eevee", action="store_true", help="slow, but with the avatar's own textures")
    add("--called", metavar="NAME", help="the learner's name (default: the take's, or the file's)")
    add_judging(render)
    add_reading(render)

    report = command("report", "write one page about a learner or a class", ".feedback")
    report.add_argument("teacher", type=Path, metavar="TEACHER")
    report.add_argument("learners", type=Path, nargs="+", metavar="LEARNER", help="a motion, or a folder of takes")
    report.add_argument("-o", "--output", type=Path, required=True, metavar="OUT.html", help="or .csv")
    report.add_argument("--csv", type=Path, metavar="OUT.csv", help="also write the scores as a table")
    report.add_argument("--called", metavar="NAME", help="all the files are this learner's, oldest first")
    add_judging(report)
    add_reading(report)

    segment = command("segment", "propose how to split a motion into moves")
    add = segment.add_argument
    add("motion", type=Path, metavar="MOTION")
    add("--moves", type=int, metavar="N", help="how many (default: as many as are found)")
    add("--tempo", type=float, metavar="BPM", help="start each on a count (default: a routine's own counts)")
    add("--first-count", type=float, default=0.0, metavar="SECONDS", help="with --tempo: when count 1 falls")
    add("--json", action="store_true", help="print a list of {name, start, end}")
    add("-o", "--output", type=Path, metavar="OUT.routine", help="also write the motion with these moves")
    add_reading(segment)

    bridge = command("bridge", "stream a learner's skeleton and scores over ZeroMQ")
    add_arguments(bridge)
    add_judging(bridge, live=True)
    add_reading(bridge)
    recognition.add_commands(command)
    cameras.add_commands(command)
    return root
