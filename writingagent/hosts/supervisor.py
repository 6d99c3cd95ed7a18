"""Runs a command for as long as its own input stays open, so that a server never outlives a process that is killed."""

import os
import subprocess
import sys
import threading


def keep(command: list[str]) -> int:
    with subprocess.Popen(command, stdin=subprocess.DEVNULL) as child:

        def watch() -> None:
            os.read(sys.stdin.fileno(), 1)
            child.kill()

        threading.Thread(target=watch, daemon=True).start()
        return child.wait()


if __name__ == "__main__":
    sys.exit(keep(sys.argv[1:]))
