"""The options that several commands share."""

import argparse
from collections.abc import Callable

AddCommand = Callable[[str, str], argparse.ArgumentParser]
"""Takes a command's name and its summary."""


def add_reading(parser: argparse.ArgumentParser) -> None:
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
    group.add_argument(
        "--subject", metavar="NAME", help="whom to read, where a file has several people; in a video, 1 is leftmost"
    )
    group.add_argument(
        "--lens", type=float, metavar="DEGREES", help="a video's view along its longer side (default: 65)"
    )
    group.add_argument("--selfie", action=argparse.BooleanOptionalAction, help="a video shows a mirror image")
    group.add_argument(
        "--name", action="append", default=[], metavar="OURS=THEIRS", help="a marker or joint that is not recognised"
    )


def add_judging(parser: argparse.ArgumentParser, live: bool = False) -> None:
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
