"""The commands and their options."""

import argparse
from importlib import import_module
from pathlib import Path

from ..bridge.command import add_arguments
from . import cameras, recognition
from .options import add_judging, add_reading


def parser() -> argparse.ArgumentParser:
    root = argparse.ArgumentParser(prog="eightcount", description="A dance teacher inside Blender.")
    commands = root.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary)
        # NumPy and the rest are imported only when a command runs, so that --help answers at once.
        added.set_defaults(run=lambda args: getattr(import_module(".commands", __package__), name)(args))
        return added

    demo = command("demo", "write the sample routine's video, .blend and scores")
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

    score = command("score", "score learners against a teacher")
    score.add_argument("teacher", type=Path, metavar="TEACHER")
    score.add_argument("learners", type=Path, nargs="+", metavar="LEARNER")
    score.add_argument("--json", action="store_true", help="print a list with one object per learner")
    score.add_argument(
        "--level", action="store_true", help="take the files as one learner's, oldest first, and estimate their level"
    )
    add_judging(score)
    add_reading(score)

    render = command("render", "write a feedback video")
    render.add_argument("teacher", type=Path, metavar="TEACHER")
    render.add_argument("learner", type=Path, metavar="LEARNER")
    render.add_argument("-o", "--output", type=Path, required=True, metavar="OUT.mp4")
    render.add_argument("--blend", type=Path, metavar="OUT.blend", help="also save the stage")
    add_judging(render)
    add_reading(render)

    bridge = command("bridge", "stream a learner's skeleton and scores over ZeroMQ")
    add_arguments(bridge)
    add_judging(bridge, live=True)
    add_reading(bridge)
    recognition.add_commands(command)
    cameras.add_commands(command)
    return root
