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
    except MemoryError:
        print("eightcount: there is not enough memory for this", file=sys.stderr)
        return 1
    except BrokenPipeError:
        # Whoever was reading, such as `head`, has had enough.
        return 141
    except KeyboardInterrupt:
        print("eightcount: stopped", file=sys.stderr)
        return 130
