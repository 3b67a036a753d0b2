"""The commands for cameras."""

import argparse
import json
from functools import partial
from pathlib import Path

from ..core.errors import EightcountError
from ..core.steps import finish
from .options import AddCommand, add_reading


def add_commands(command: AddCommand) -> None:
    several = command("triangulate", "make one motion from several calibrated cameras")
    add = several.add_argument
    add(
        "views",
        type=Path,
        nargs="+",
        metavar="VIEW",
        help="each camera's OpenPose folder, landmark table or video; or one folder of them",
    )
    add("-o", "--output", type=Path, required=True, metavar="OUT", help=".csv, .bvh or .routine")
    how = several.add_mutually_exclusive_group(required=True).add_argument
    how(
        "--calibration", type=Path, nargs="+", metavar="FILE", help="Pose2Sim's .toml, or DLT files in the views' order"
    )
    how("--control", type=Path, metavar="POINTS", help="calibrate from these rows of x, y and z; needs --marked")
    add("--marked", type=Path, nargs="+", default=[], metavar="PIXELS", help="where each camera saw the control points")
    add("--uncertainty", type=Path, metavar="OUT.csv", help="write each point's uncertainty")
    add("--json", action="store_true", help="print the uncertainty as an object")
    add_reading(several)
    several.set_defaults(run=triangulate)

    skeleton = command("skeleton", "write a copy of a video with the skeleton drawn on whoever is followed")
    skeleton.add_argument("video", type=Path, metavar="VIDEO")
    skeleton.add_argument("-o", "--output", type=Path, required=True, metavar="OUT.mp4")
    add_reading(skeleton)
    skeleton.set_defaults(run=draw_skeleton)

    model = command("pose-model", "download the pose model that reads webcams and videos")
    model.add_argument("-o", "--output", type=Path, metavar="DIR", help="default: where it is looked for")
    model.set_defaults(run=fetch_model)


def triangulate(args: argparse.Namespace) -> None:
    from ..core import formats
    from ..core.routine import Routine
    from ..vision import calibration, several, uncertainty
    from .inputs import keep_inputs, options_of
    from .output import note, progress, show

    views = several.views_in(args.views)
    if args.output.suffix.lower() not in (".csv", ".bvh", ".routine"):
        raise EightcountError(f"{args.output}: the name must end in .csv, .bvh or .routine")
    if bool(args.control) != bool(args.marked):
        raise EightcountError("--control and --marked go together")
    if args.uncertainty and args.uncertainty.resolve() == args.output.resolve():
        raise EightcountError(f"{args.output}: the motion and its uncertainty need a file each")
    for output in filter(None, (args.output, args.uncertainty)):
        keep_inputs(output, *views, *(args.calibration or ()), args.control, *args.marked)
    fitted = calibration.calibrate(args.control, args.marked) if args.control else []
    cameras = [camera for camera, _ in fitted] or [
        camera for path in args.calibration for camera in calibration.read_cameras(path)
    ]
    result = finish(several.triangulating(views, cameras, options_of(args)), partial(progress, title="Triangulating"))
    if args.output.suffix.lower() == ".routine":
        formats.write_routine(Routine(args.output.stem, result.motion), args.output)
    else:
        formats.write_motion(result.motion, args.output)
    if args.uncertainty:
        uncertainty.write_points(result, args.uncertainty)
    summary = uncertainty.summary(result, [miss for _, miss in fitted])
    note(f"{args.output}: {'; '.join(result.motion.notes)}")
    show(json.dumps(summary) if args.json else uncertainty.describe(summary))


def draw_skeleton(args: argparse.Namespace) -> None:
    from ..vision.drawing import drawing
    from .inputs import keep_inputs, options_of
    from .output import progress

    keep_inputs(args.output, args.video)
    finish(drawing(args.video, args.output, options_of(args)), partial(progress, title=args.video.name))


def fetch_model(args: argparse.Namespace) -> None:
    from ..vision import weights
    from .output import show

    weights.fetch(folder := args.output or weights.folder())
    show(folder)
