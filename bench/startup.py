"""How long `--help` and `status` take, against a Python that does nothing: `python -m bench.startup`."""

import os
import statistics
import subprocess
import sys
import tempfile
import time

from bench.standin.answers import filler
from writingagent.brain.home import Home
from writingagent.commands import commands
from writingagent.domain.book import Plan, Unit

ROUNDS = 15


def book(home, units, words):
    project = home.create(Plan(f"A book of {units}", language="en", units=units, words=units * words), {})
    project.change_outline(lambda _: [Unit("", f"Day {n}", purpose=filler(40, n)[0]) for n in range(1, units + 1)])
    for unit in project.units:
        project.manuscript.adopt(unit, "\n\n".join(filler(words, unit.id)), "draft", "draft 1")
    return project.id


def timed(words, environment):
    """Return wall and processor seconds."""
    started, before = time.perf_counter(), os.times()
    subprocess.run([sys.executable, *words], env=environment, stdout=subprocess.DEVNULL, check=True)
    after = os.times()
    return time.perf_counter() - started, sum(after[2:4]) - sum(before[2:4])


def main():
    with tempfile.TemporaryDirectory() as folder:
        # An installed program starts from compiled modules.
        environment = os.environ | {"WRITINGAGENT_HOME": folder, "PYTHONDONTWRITEBYTECODE": ""}
        home, program = Home(environment), ["-m", "writingagent"]
        cases = {
            "an empty Python": ["-c", "pass"],
            "--help": [*program, "--help"],
            "status, 3 units": [*program, "status", "--project", book(home, 3, 600)],
            "status, 135 units and 200,000 words": [*program, "status", "--project", book(home, 135, 1481)],
        }
        rounds = [[timed(words, environment) for words in cases.values()] for _ in range(ROUNDS + 1)][1:]
    print(f"{len(commands())} commands; {ROUNDS} interleaved rounds; the target is 0.2 s.")
    walls = [statistics.median(wall for wall, _ in times) for times in zip(*rounds, strict=True)]
    for name, wall, times in zip(cases, walls, zip(*rounds, strict=True), strict=True):
        processor = statistics.mean(used for _, used in times)
        print(f"{name:38}{wall:.3f} s, {wall / walls[0]:4.1f} times the empty one; processor {processor:.3f} s")


if __name__ == "__main__":
    main()
