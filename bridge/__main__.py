"""`python -m eightcount.bridge`: how the add-on starts the bridge on Blender's own Python."""

import argparse
import sys

from .. import vision
from ..core.errors import EightcountError
from ..core.scoring import Settings
from .command import add_arguments, run

parser = argparse.ArgumentParser(prog="eightcount.bridge")
add_arguments(parser)
try:
    run(args := parser.parse_args(), vision.read, Settings(mirrored=args.mirrored))
except EightcountError as error:
    sys.exit(str(error))
