"""How long every command takes, by front end and length of book: `python -m bench.commands --help`.

Each column plays bench/commands.txt in a new process, on its own copy of a book, against a stand-in host that answers
at once. The command line starts Python for every command; the other front ends stay open, as they do for an author.
Growth is the epic's time over the novel's, which is a tenth as long, so much more than 10 is worse than linear.
"""

import argparse
import asyncio
import io
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import asynccontextmanager
from multiprocessing import get_context
from pathlib import Path

from bench.books import novel
from bench.standin import StandIn
from bench.standin.answers import filler
from writingagent.brain.home import Home
from writingagent.commands import Session, commands
from writingagent.commands.parsing import parse, split
from writingagent.domain.errors import WritingAgentError
from writingagent.text.paragraphs import joined

SIZES = {"small": (4, 600), "novel": (100, 2000), "epic": (1000, 2000)}
USUAL = "api:small", "api:novel", "api:epic", "cli:novel", "line:novel", "cockpit:novel"
OFFLINE = {"research": "off", "images": "off", "find_local": False, "auto_promote": False, "bell": False}
SCRIPT = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines()


@asynccontextmanager
async def api(environment):
    from writingagent.api import AsyncAgent

    agent = AsyncAgent(environment=environment)

    async def do(line):
        typed = parse(split(line))
        return getattr(await agent.do(typed.name, **typed.arguments), "paused", "")

    yield do


@asynccontextmanager
async def cli(environment):
    async def do(line):
        words = [sys.executable, "-m", "writingagent", *split(line), "--yes"]
        done = subprocess.run(words, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        return done.returncode and f"exit {done.returncode}: {done.stderr[-200:]}"

    yield do


@asynccontextmanager
async def line(environment):
    from writingagent.linemode.keyboard import Keyboard
    from writingagent.linemode.shell import Shell
    from writingagent.linemode.terminal import Output

    typed, ready, said = asyncio.Queue(), asyncio.Queue(), io.StringIO()

    class Piped(Keyboard):
        async def line(self):
            ready.put_nowait(shell._status and said.getvalue()[-200:])
            return await typed.get()

    async def do(line):
        typed.put_nowait(line)
        return await ready.get()

    keyboard = Piped()
    keyboard.live = False
    shell = Shell(Session(Home(environment), yes=True), keyboard, Output(said))
    talking = asyncio.create_task(shell.run())
    await ready.get()
    yield do
    typed.put_nowait(None)
    await talking


@asynccontextmanager
async def cockpit(environment):
    """From the typed line until its result is drawn and the panes have read the project again."""
    from writingagent.screens.app import Cockpit

    app = Cockpit(Session(Home(environment), yes=True))

    async def settled():
        while app.workspace and (app.workspace.reading or not app.workspace.status):
            await asyncio.sleep(0.005)
        drawn = asyncio.Event()
        app.call_after_refresh(drawn.set)
        await drawn.wait()

    async def do(line):
        typed = parse(split(line))
        while len(app.screen_stack) > 1:
            await app.pop_screen()
        if app.workspace:
            app.workspace.views.clear()
        result = await app.attempt(app.dispatcher.run(typed.command, typed.arguments))
        await settled()
        return getattr(result, "paused", "") if result else app.notices.kept[-1].text

    async with app.run_test(size=(140, 40)):
        await settled()
        yield do


FRONTS = {front.__name__: front for front in (api, cli, line, cockpit)}


def processor():
    return time.process_time() + sum(os.times()[2:4])


def make_book(folder, size):
    """Make a home with the book in it, and beside it the files that the script takes in."""
    home = Home({"WRITINGAGENT_HOME": str(folder / "home")})
    home.store_settings(OFFLINE)
    chapters = novel(home, *SIZES[size]).manuscript.chapters()
    (folder / "manuscript.md").write_text(joined([f"# {u.title}\n\n{c.text}" for u, c in chapters]), encoding="utf-8")
    (folder / "notes.md").write_text(joined(["The ferry sank in 1911.", *filler(2500, "notes")]), encoding="utf-8")


def play(column, lines, book, environment, clock):
    """Return each line's seconds, or the reason why it failed."""
    front, size = column.split(":")
    folder, units = Path(environment["WRITINGAGENT_HOME"]).parent, SIZES[size][0]
    shutil.copytree(book, folder)

    async def session():
        found = {}
        async with FRONTS[front](environment) as do:
            for line in lines:
                sample = next(folder.glob("home/brain/users/*/voice/*/notes*"), Path("none")).name
                typed, started = line.format(out=folder.as_posix(), last=units, next=units + 1, sample=sample), clock()
                try:
                    fault = await do(typed)
                except WritingAgentError as error:
                    fault = str(error)
                found[line] = fault or clock() - started
        return found

    return asyncio.run(session())


def lines_for(column, only):
    lines = [line for line in SCRIPT if line[0] not in "#!"]
    if only:
        lines = [line for line in lines if line.removeprefix("- ").startswith(tuple(only))]
    elif column.endswith(":epic"):
        lines = [line for line in lines if line[0] != "-"]
    return [line.removeprefix("- ") for line in lines]


def measure(args):
    # An installed program starts from compiled modules.
    outer = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    clock, columns = processor if args.cpu else time.perf_counter, {}
    with (
        tempfile.TemporaryDirectory() as scratch,
        StandIn() as host,
        ProcessPoolExecutor(args.jobs, get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        books = {size: Path(scratch, size) for size in SIZES if any(size in column for column in args.columns)}
        list(pool.map(make_book, books.values(), books))
        for number, column in enumerate(args.columns):
            environment = outer | host.environment(Path(scratch, str(number), "home"))
            book = books[column.partition(":")[2]]
            columns[column] = pool.submit(play, column, lines_for(column, args.only), book, environment, clock)
        return {column: work.result() for column, work in columns.items()}


def report(columns, args):
    pairs = [(f"{f}:novel", f"{f}:epic") for f in FRONTS if {f"{f}:novel", f"{f}:epic"} <= columns.keys()]
    heads = [*columns, *(f"{small.partition(':')[0]} growth" for small, _ in pairs)]
    print(f"{'processor' if args.cpu else 'wall'} ms".ljust(22), *heads, sep="  ")
    for line in lines_for("", args.only):
        times = {column: spent for column, found in columns.items() if isinstance(spent := found.get(line), float)}
        cells = [f"{times[c] * 1000:,.0f}" if c in times else "failed" if line in columns[c] else "-" for c in columns]
        cells += [f"{times[b] / times[a]:.1f}" if times.get(a) and b in times else "-" for a, b in pairs]
        if max(times.values(), default=0) * 1000 >= args.over or "failed" in cells:
            print(line[:22].ljust(22), *(c.rjust(len(h)) for c, h in zip(cells, heads, strict=True)), sep="  ")
    faults = [(c, line, why) for c, found in columns.items() for line, why in found.items() if isinstance(why, str)]
    for column, line, why in faults:
        print(f"failed in {column}: {line}: {why}")
    timed = {parse(split(re.sub(r"{\w+}", "1", line))).name for line in lines_for("", ())}
    excused = {line[2:].partition(":")[0] for line in SCRIPT if line[0] == "!"}
    forgotten = sorted(commands().keys() - timed - excused)
    print(f"The script has {len(timed)} of {len(commands())} commands. Left out: {', '.join(sorted(excused))}.")
    if forgotten:
        print(f"Neither timed nor excused in commands.txt: {', '.join(forgotten)}.")
    return bool(faults or forgotten)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    every = [f"{front}:{size}" for front in FRONTS for size in SIZES]
    parser.add_argument("--columns", nargs="+", choices=every, default=USUAL, metavar="COLUMN", help=" ".join(every))
    parser.add_argument("--only", nargs="+", default=(), metavar="START", help="play only the lines that start so")
    parser.add_argument("--over", type=float, default=0, metavar="MS", help="print only the rows that reach this")
    parser.add_argument("--cpu", action="store_true", help="processor time, which holds on a busy machine")
    parser.add_argument("--jobs", type=int, default=2, help="columns played at once")
    arguments = parser.parse_args()
    sys.exit(report(measure(arguments), arguments))
