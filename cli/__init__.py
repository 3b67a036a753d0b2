"""The `eightcount` command."""

import sys
from collections.abc import Sequence

from ..core.errors import EightcountError
from .arguments import parser


def main(arguments: Sequence[str] | None = None) -> int:
    args = parser().parse_args(arguments)
    # NumPy and the rest are imported only now, so that --help answers at once.
    from . import commands

    try:
        return getattr(commands, args.command)(args) or 0
    except EightcountError as error:
        commands.complain(error)
        return 1
    except KeyboardInterrupt:
        print("eightcount: stopped", file=sys.stderr)
        return 130
