"""The command line."""

import sys
from collections.abc import Sequence


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    # Imported here, so that Ctrl+C while starting up shows no traceback either.
    try:
        from .console import Console

        return Console(words).main()
    except KeyboardInterrupt:
        return 3
