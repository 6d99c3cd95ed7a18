"""Export speed and memory, and with `--check`, whether real books survive every format.

python -m bench.publish NOVEL.txt [--words 150000] [--times 10]
python -m bench.publish --check FOLDER
"""

import argparse
import asyncio
import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path

from tests.publish.readback import epubcheck, letters, read_back, survives
from writingagent.brain.home import Home
from writingagent.commands import Session, commands
from writingagent.documents import read_document
from writingagent.domain.book import Plan, Unit
from writingagent.publish.formats import FORMATS
from writingagent.text.blocks import prose
from writingagent.text.markdown import parse
from writingagent.text.paragraphs import paragraphs

CHAPTER_WORDS = 3000
# A child's peak memory starts from its parent's, so a small process does the measuring.
METER = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print([time.perf_counter() - started, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024])
"""


def run(home, *words):
    """Return the seconds, CPU seconds and peak megabytes of one command, start-up included."""
    command = [sys.executable, "-S", "-c", METER, sys.executable, "-m", "writingagent", *map(str, words)]
    environment = os.environ | home.environment | {"PYTHONDONTWRITEBYTECODE": ""}
    return json.loads(subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout)


def book_of(home, source, words):
    """Make a book of the source's paragraphs, with straight quotation marks and two footnotes a chapter."""
    text = read_document(source).markdown.translate(str.maketrans("“”‘’", "\"\"''"))
    blocks = cycle(block for block in paragraphs(text) if block[0].isalpha() or block[0] == '"')
    project = home.create(Plan(f"A Book of {words} Words", language="en"), {})
    home.use(project)
    project.change_outline(lambda _: [Unit("", f"The Tale of Day {n}") for n in range(words // CHAPTER_WORDS)])
    (project.folder / "chapters").mkdir(exist_ok=True)
    for unit in project.units:
        taken = []
        while sum(block.count(" ") + 1 for block in taken) < CHAPTER_WORDS:
            taken.append(next(blocks))
        body = (
            f"{taken[0]}[^1]\n\n" + "\n\n".join(taken[1:]) + "[^2]\n\n[^1]: A first note.\n\n[^2]: A *second* note.\n"
        )
        project.manuscript.usual_path(unit).write_text(body, encoding="utf-8")


async def longest_stall(home):
    """Return the longest that an event loop, such as the cockpit's, waits while every format is exported."""
    work, longest = asyncio.create_task(commands()["export"].invoke(Session(home), {"formats": ["all"]})), 0
    while not work.done():
        started = time.perf_counter()
        await asyncio.sleep(0.005)
        longest = max(longest, time.perf_counter() - started)
    work.result()
    return longest


def speed(home, source, words, times):
    book_of(home, source, words)
    print(f"longest stall of the event loop: {asyncio.run(longest_stall(home)) * 1000:.0f} ms")
    lines = {"start-up": ["--version"]} | {known.name: ["export", known.name] for known in FORMATS}
    best = {name: [min(f) for f in zip(*(run(home, *c) for _ in range(3)), strict=True)] for name, c in lines.items()}
    if times > 1:
        book_of(home, source, words * times)
    for name, (seconds, cpu, memory) in best.items():
        ratio = cpu / best["start-up"][1]
        line = f"{name:9} {seconds:5.2f} s, {cpu:5.2f} s CPU ({ratio:4.1f} x start-up), {memory:4.0f} MB"
        if times > 1 and name != "start-up":
            _, more_cpu, more_memory = run(home, *lines[name])
            line += f"; at {times} x the words, CPU x {more_cpu / cpu:.1f} and memory x {more_memory / memory:.1f}"
        print(line, flush=True)


def units_of(project):
    return [(letters(u.title), letters(prose(parse(c.text).blocks))) for u, c in project.manuscript.chapters()]


def check(home, folder):
    for source in sorted(folder.glob("*.txt")):
        run(home, "import", source, "--yes")
        project = home.open(home.last_used())
        command = [sys.executable, "-m", "writingagent", "export", "all", "--json"]
        result = json.loads(subprocess.run(command, env=os.environ | home.environment, capture_output=True).stdout)
        wanted = [prose(parse(chapter.text).blocks) for _, chapter in project.manuscript.chapters()]
        print(f"{source.name}: {len(wanted)} units; epubcheck: {epubcheck(Path(result['files']['epub'])) or 'clean'}")
        for name, path in result["files"].items():
            found = letters(read_back(Path(path)))
            print(f"  {name}: {sum(survives(text, found) for text in wanted)} of {len(wanted)} units read back whole")
        for name in ("docx", "epub"):
            run(home, "import", result["files"][name], "--yes")
            again = units_of(home.open(home.last_used()))
            same = sum(a == b for a, b in zip(units_of(project), again, strict=False))
            print(f"  {name} imported again: {len(again)} units, {same} with the same title and letters")
        for name, why in result["failures"].items():
            print(f"  {name}: not made. {why}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("source", type=Path)
    parser.add_argument("--check", action="store_true")
    parser.add_argument("--words", type=int, default=150_000)
    parser.add_argument("--times", type=int, default=10)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        home = Home({"WRITINGAGENT_HOME": folder})
        check(home, given.source) if given.check else speed(home, given.source, given.words, given.times)


if __name__ == "__main__":
    main()
