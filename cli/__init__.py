"""The `eightcount` command."""

import sys
from collections.abc import Sequence

from ..core.errors import EightcountError
from .arguments import parser


def main(arguments: Sequence[str] | None = None) -> int:
    args = parser().parse_args(arguments)
    try:
        return args.run(args) or 0
    except EightcountError as error:
        from .output import complain

        complain(error)
        return 1
    except KeyboardInterrupt:
        print("eightcount: stopped", file=sys.stderr)
        return 130
