"""The options of the commands that train and use recognisers."""

import argparse
from importlib import import_module
from pathlib import Path

from ..models.architectures import ARCHITECTURES, DEFAULT
from .options import AddCommand, add_reading

_FOLDER = "a subfolder of takes for each move; or UTKinect, UTD-MHAD or NTU RGB+D as published"
_MODEL = "from train; or a routine, whose moves are known from its one demonstration"


def add_commands(command: AddCommand) -> None:
    def added(name: str, summary: str) -> argparse.ArgumentParser:
        parser = command(name, summary)
        parser.set_defaults(run=lambda args: getattr(import_module(".recognition_commands", __package__), name)(args))
        return parser

    train = added("train", "learn to recognise moves from labelled takes")
    train.add_argument("folder", type=Path, metavar="FOLDER", help=_FOLDER)
    train.add_argument("-o", "--output", type=Path, required=True, metavar="MODEL")
    _add_training(train)
    add_reading(train)

    recognize = added("recognize", "name the move in each motion")
    recognize.add_argument("motions", type=Path, nargs="+", metavar="MOTION")
    recognize.add_argument("--model", type=Path, metavar="MODEL", help=f"{_MODEL} (default: the sample routine)")
    recognize.add_argument("--segment", action="store_true", help="each motion has many moves: say when each is danced")
    recognize.add_argument("--json", action="store_true", help="print a list with one object per motion")
    add_reading(recognize)

    evaluate = added("evaluate", "measure a recogniser on labelled takes")
    evaluate.add_argument("folder", type=Path, metavar="FOLDER", help=_FOLDER)
    evaluate.add_argument("--model", type=Path, metavar="MODEL", help=f"{_MODEL} (default: cross-validate --arch)")
    evaluate.add_argument("-o", "--output", type=Path, metavar="OUT.svg", help="draw the confusion matrix")
    evaluate.add_argument("--json", action="store_true", help="print one object")
    _add_training(evaluate)
    add_reading(evaluate)


def _add_training(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--people", metavar="A,B", help="use only these people's takes")
    add("--arch", metavar="NAME", help=f"{', '.join(ARCHITECTURES)} (default: {DEFAULT})")
    add("--steps", type=int, metavar="N", help="batches to train a network on (default: by the number of takes)")
    add("--seed", type=int, default=0, metavar="N")
    add("--device", metavar="NAME", help="cpu, cuda, cuda:1 or mps (default: an NVIDIA GPU if there is one)")
