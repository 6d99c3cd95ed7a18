"""How fast the cockpit is, on a 200,000-word project and on a small one: `python -m bench.cockpit`.

The real command runs on a pseudo-terminal, and every time is from the key sent to the bytes that come back.
It needs Linux, for the terminal and for `/proc`.
"""

import fcntl
import os
import pty
import random
import re
import select
import signal
import struct
import subprocess
import sys
import tempfile
import termios
import time
from pathlib import Path
from statistics import median, quantiles

from bench.standin import StandIn
from writingagent.brain.home import Home
from writingagent.brain.saves import save
from writingagent.domain.book import Plan, Unit

EMPTY_APP = """
from textual.app import App
from textual.widgets import Static
class Empty(App):
    def compose(self):
        yield Static("Opening1")
Empty().run()
"""
WORDS = [
    "the",
    "a",
    "of",
    "and",
    "she",
    "he",
    "it",
    "was",
    "had",
    "in",
    "on",
    "at",
    "by",
    "harbour",
    "ferry",
    "lantern",
    "rope",
    "tide",
    "bell",
    "letter",
    "salt",
    "window",
    "ledger",
    "stair",
    "kettle",
    "gull",
    "bridge",
    "counted",
    "carried",
    "waited",
    "opened",
    "mended",
    "folded",
    "watched",
    "kept",
    "slowly",
    "never",
    "again",
    "before",
    "grey",
    "cold",
    "narrow",
    "morning",
    "evening",
    "daughter",
    "keeper",
    "stranger",
    "promise",
    "debt",
    "weather",
    "silence",
]
ESCAPES = re.compile(rb"\x1b\[[0-?]*[ -/]*[@-~]")
UP, DOWN, BACK_TAB, ESCAPE = "\x1b[A", "\x1b[B", "\x1b[Z", "\x1b"
LAUNCHES, KEYS = 7, 60


def prose(rng, words, opening):
    def sentence():
        return " ".join(rng.choices(WORDS, k=12)).capitalize() + "."

    return opening + " " + "\n\n".join(" ".join(sentence() for _ in range(7)) for _ in range(words // 84))


def make_project(environment, units, words):
    """Chapter 1 has 5,000 words and two versions that differ in every paragraph. Three chapters are still to write."""
    rng, home = random.Random(1), Home(environment)
    home.store_settings({"research": "off", "images": "off", "auto_promote": False, "autonomous": True, "bell": False})
    plan = Plan("The Harbour", "book", True, "en", "literary", "", units + 3, words + 15_000, "## Premise\n\nA town.")
    project = home.create(plan, {})
    home.use(project)
    project.change_outline(lambda _: [Unit("", f"Day {n}", words=5000) for n in range(1, units + 4)])
    with project.changing_state() as state:
        state.outline_accepted = True
    for unit in project.units[:units]:
        text = prose(rng, 5040 if unit.number == 1 else (words - 5000) // (units - 1) + 42, f"Opening{unit.number}")
        project.manuscript.adopt(unit, text, "draft", "draft 1")
        if unit.number == 1:
            save(project, unit.id, re.sub(r"\b(rope|tide|bell|cold)\b", "anchor", text), origin="patch")


class Terminal:
    def __init__(self, environment, *arguments):
        self.fd, child = pty.openpty()
        fcntl.ioctl(child, termios.TIOCSWINSZ, struct.pack("HHHH", 40, 140, 0, 0))
        self.began = time.perf_counter()
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), child)
        self.process = subprocess.Popen([sys.executable, *arguments], env=environment, **streams)
        os.close(child)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.send_signal(signal.SIGKILL)
        self.process.wait()
        os.close(self.fd)

    def until(self, words="", patience=180):
        """Read until the words are drawn, or with none until anything is, and return the time."""
        seen = b""
        while select.select([self.fd], [], [], patience)[0]:
            seen += os.read(self.fd, 1 << 16)
            if (text := ESCAPES.sub(b"", seen)).strip() and words.encode() in text:
                return time.perf_counter()
        raise TimeoutError(f"The cockpit never drew {words!r}.")

    def rest(self, seconds):
        end = time.perf_counter() + seconds
        while (left := end - time.perf_counter()) > 0:
            if select.select([self.fd], [], [], left)[0]:
                os.read(self.fd, 1 << 16)

    def press(self, keys, words="", rest=0.12):
        began = time.perf_counter()
        os.write(self.fd, keys.encode())
        taken = self.until(words) - began
        self.rest(rest)
        return taken

    def cpu(self):
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def peak_memory(self):
        return int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())[1]) / 1024


def launch(environment, *arguments):
    with Terminal(environment, *arguments) as terminal:
        return terminal.until("Opening1") - terminal.began


def command(environment, *words):
    began = time.perf_counter()
    subprocess.run([sys.executable, "-m", "writingagent", *words], env=environment, capture_output=True, check=True)
    return time.perf_counter() - began


def typing(terminal):
    """Each key is a letter that is nowhere else on the screen, so no other redraw is mistaken for it."""
    terminal.press("e", "editing", rest=1)
    times = [terminal.press(letter, letter) for letter in map(chr, range(0x410, 0x410 + KEYS))]
    terminal.press(ESCAPE, rest=1)
    return times


def outside_save(terminal, environment):
    project = (home := Home(environment)).open(home.last_used())
    path = project.manuscript.path(project.unit(1))
    text, began = path.read_text(), time.perf_counter()
    path.write_text(text.replace("Opening1", "Opening1 Elsewhere").replace("anchor", "mooring"))
    taken = terminal.until("Elsewhere") - began
    terminal.rest(1)
    return taken


def p95(times):
    return quantiles(times, n=20)[-1]


def show(name, value, unit, target):
    print(f"  {name:<44}{value:8.2f} {unit:<3} target {target:<5} {'met' if value <= target else 'MISSED'}", flush=True)


def measure(host, units, words):
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | host.environment(folder) | {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
        make_project(environment, units, words)
        host.speed = 0
        command(environment, "sync", "--yes")
        print(f"{words:,} words in {units} units")
        pairs = [
            (launch(environment, "-c", EMPTY_APP), launch(environment, "-m", "writingagent")) for _ in range(LAUNCHES)
        ]
        empty, ours = map(min, zip(*pairs, strict=True))
        show(f"launch ({ours:.2f} s; empty app {empty:.2f} s)", ours / empty, "x", 2.5)
        for word in ("--help", "status"):
            show(word, min(command(environment, word) for _ in range(5)), "s", 0.2)
        with Terminal(environment, "-m", "writingagent") as terminal:
            terminal.until("Opening1")
            terminal.rest(6)
            before = terminal.cpu()
            terminal.rest(10)
            show("idle CPU", (terminal.cpu() - before) * 10, "%", 1)
            show("outside save to screen", 1000 * outside_save(terminal, environment), "ms", 500)
            terminal.press("v", "Paragraph 1", rest=1)
            terminal.press(ESCAPE, rest=0.5)
            diffs = [
                (terminal.press("v", "Paragraph 1", rest=0.5), terminal.press(ESCAPE, rest=0.5))[0] for _ in range(5)
            ]
            show("5,000-word diff, opening the timeline", 1000 * median(diffs), "ms", 100)
            turns = [terminal.press(key, f"Opening{n}", rest=0.3) for key, n in (("]", 2), ("[", 1)) * 20]
            show("unit switch, p95", 1000 * p95(turns), "ms", 100)
            show("key to paint, reading, p95", 1000 * p95([terminal.press(DOWN) for _ in range(KEYS)]), "ms", 50)
            terminal.press("/", "as you type", rest=2)
            searches = []
            for word in ("lantern", "ferry", "keeper", "Opening2", "ledger", "gull", "promise"):
                searches.append(terminal.press(f"\x1b[200~{word}\x1b[201~", "In the text", rest=0.5))
                terminal.press("\x15", "as you type", rest=0.3)
            show("search, median", 1000 * median(searches), "ms", 100)
            terminal.press(ESCAPE, rest=0.5)
            terminal.press("g", rest=0.3)
            show("key to paint, editing, p95", 1000 * p95(typing(terminal)), "ms", 50)
            host.speed = 4
            terminal.press("r", "being written", rest=1)
            terminal.press(BACK_TAB, "▌", rest=0.5)
            streamed = [terminal.press(key, "▌") for key in (UP, DOWN) * (KEYS // 2)]
            show("key to paint, beside a streaming draft, p95", 1000 * p95(streamed), "ms", 50)
            terminal.press("[", rest=0.5)
            show("key to paint, editing during a run, p95", 1000 * p95(typing(terminal)), "ms", 50)
            show("peak memory", terminal.peak_memory(), "MB", 250)


if __name__ == "__main__":
    with StandIn() as stand_in:
        for size in ((135, 200_000), (3, 9_000)):
            measure(stand_in, *size)
