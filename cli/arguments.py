"""The commands and their options."""

import argparse
from pathlib import Path

from ..bridge.command import add_arguments


def parser() -> argparse.ArgumentParser:
    root = argparse.ArgumentParser(prog="eightcount", description="A dance teacher inside Blender.")
    commands = root.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary)

    demo = command("demo", "write the sample routine's video, .blend and scores")
    demo.add_argument("-o", "--output", type=Path, default=Path("demo"), metavar="DIR", help="default: demo")

    convert = command("convert", "write any motion as a joint table or BVH")
    convert.add_argument("input", type=Path, metavar="IN")
    convert.add_argument("output", type=Path, metavar="OUT", help=".csv or .bvh")
    _reading(convert)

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
    _reading(retarget)

    score = command("score", "score learners against a teacher")
    score.add_argument("teacher", type=Path, metavar="TEACHER")
    score.add_argument("learners", type=Path, nargs="+", metavar="LEARNER")
    score.add_argument("--json", action="store_true", help="print a list with one object per learner")
    score.add_argument(
        "--level", action="store_true", help="take the files as one learner's, oldest first, and estimate their level"
    )
    _judging(score)
    _reading(score)

    render = command("render", "write a feedback video")
    render.add_argument("teacher", type=Path, metavar="TEACHER")
    render.add_argument("learner", type=Path, metavar="LEARNER")
    render.add_argument("-o", "--output", type=Path, required=True, metavar="OUT.mp4")
    render.add_argument("--blend", type=Path, metavar="OUT.blend", help="also save the stage")
    _judging(render)
    _reading(render)

    bridge = command("bridge", "stream a learner's skeleton and scores over ZeroMQ")
    add_arguments(bridge)
    _judging(bridge, live=True)
    _reading(bridge)
    return root


def _reading(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "reading motion", "Each is worked out unless given, and applies to every motion named."
    )
    group.add_argument("--unit", metavar="UNIT", help="m, dm, cm, mm, in, ft, cmu, or metres per unit")
    group.add_argument("--up", metavar="AXIS", help="x, y or z; for a negative one, --up=-y")
    group.add_argument("--floor", type=float, metavar="METRES", help="the floor's height in the file")
    group.add_argument("--turn", type=float, metavar="DEGREES", help="anticlockwise, seen from above")
    group.add_argument("--rate", type=float, metavar="HZ", help="the file's frames per second")
    group.add_argument(
        "--skip", type=int, metavar="FRAMES", help="drop these from the start; 0 keeps an added rest pose"
    )
    group.add_argument("--subject", metavar="NAME", help="whom to read, where a file has several people")
    group.add_argument(
        "--name", action="append", default=[], metavar="OURS=THEIRS", help="a marker or joint that is not recognised"
    )


def _judging(parser: argparse.ArgumentParser, live: bool = False) -> None:
    group = parser.add_argument_group("judging")
    group.add_argument("--strictness", default="normal", metavar="LEVEL", help="gentle, normal (default) or strict")
    group.add_argument(
        "--exclude",
        action="append",
        default=[],
        metavar="JOINT",
        help="do not judge this joint, or legs, left_arm and so on",
    )
    group.add_argument(
        "--limit", action="append", default=[], metavar="JOINT=DEGREES", help="never ask for more than this"
    )
    if live:
        return
    group.add_argument("--no-mirror", action="store_true", help="dancing in mirror image is a mistake")
    group.add_argument(
        "--delay",
        type=float,
        metavar="SECONDS",
        help="the takes were danced to the routine's playback, which starts this far in: being late costs",
    )
