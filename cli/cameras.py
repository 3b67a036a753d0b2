"""The commands for cameras."""

import argparse
import os
from pathlib import Path

from .options import AddCommand


def add_commands(command: AddCommand) -> None:
    model = command("pose-model", "download the pose model that reads webcams and videos")
    model.add_argument("-o", "--output", type=Path, metavar="DIR", help="default: where it is looked for")
    model.set_defaults(run=_pose_model)


def _pose_model(args: argparse.Namespace) -> None:
    from ..vision import weights

    folder = args.output or Path(os.environ.get(weights.CHOSEN_FOLDER) or weights.FOLDER)
    weights.fetch(folder)
    print(folder)
