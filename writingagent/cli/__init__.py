"""The command line."""

import gc
import sys
from collections.abc import Sequence


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    # At Python's default, a search for cycles walks every imported module again and again, for up to 60 ms at a time.
    gc.set_threshold(20_000)
    # Imported here, so that Ctrl+C while starting up shows no traceback either.
    try:
        from .console import Console

        return Console(words).main()
    except KeyboardInterrupt:
        return 3
