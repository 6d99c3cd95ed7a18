"""Time, cost and memory of writing a whole piece on the stand-in host: `python -m bench.writing --help`.

The floor is the time that the host needs for one draft of each unit, one after another. Times are simulated seconds,
from the first request to the last reply. Our own CPU time is multiplied by the speed, so keep that at 25 or less.
"""

import argparse
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from bench.standin import StandIn
from bench.standin.answers import FLAW, ending


def write(args):
    with StandIn(speed=args.speed, flawed=range(2, args.units + 1, 2)) as host, tempfile.TemporaryDirectory() as folder:
        out, dice = Path(folder, "piece.md"), random.Random(1)
        settings = ["research=off", "images=off", "auto_promote=false", *args.set]
        words = ["write", "A harbour town", "--mode", args.mode, "--chapters", str(args.units), "--yes"]
        words += ["--words", str(args.units * args.words), "--output", str(out), *(f"--set={s}" for s in settings)]
        for kills_left in range(args.kills, -1, -1):
            before = len(host.asked)
            with subprocess.Popen(
                [sys.executable, "-m", "writingagent", *words],
                env=os.environ | host.environment(Path(folder, "home")),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            ) as process:
                while kills_left and len(host.asked) == before and process.poll() is None:
                    time.sleep(0.005)
                if kills_left:
                    time.sleep(dice.uniform(0, args.words / 20) / args.speed)
                    process.kill()
            words = ["run", "--yes"]
        return host.asked, out.read_text(encoding="utf-8") if out.exists() else ""


def report(args):
    asked, piece = write(args)
    drafts = {call.unit: call for call in reversed(asked) if call.step == "draft" and call.answered}.values()
    floor = sum(call.ended - call.started for call in drafts) * args.speed
    seconds = (max(call.ended for call in asked) - asked[0].started) * args.speed
    usd, answered = sum(call.usd for call in asked), Counter(call.text for call in asked if call.answered)
    whole = sum(piece.count(ending(number)) == 1 for number in range(1, args.units + 1))
    print(f"whole units     {whole} of {args.units}, with {piece.count(FLAW)} flaws left")
    print(f"time            {seconds:.0f} s, {seconds / floor:.2f} of the floor ({floor:.0f} s)")
    print(f"cost            ${usd:.3f}, {usd / sum(call.usd for call in drafts):.2f} of one draft of each unit")
    print(f"calls           {len(asked)}, of which {answered.total() - len(answered)} were answered twice")
    print(f"largest prompt  {max(len(call.text) for call in asked) // 4:,} tokens")
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> (20 if sys.platform == "darwin" else 10)
    print(f"peak memory     {peak} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mode", choices=["book", "article"], default="book")
    parser.add_argument("--units", type=int, default=12)
    parser.add_argument("--words", type=int, default=2000, help="in each unit")
    parser.add_argument("--speed", type=float, default=25)
    parser.add_argument("--kills", type=int, default=0, help="kill the process this often, at random, and run again")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    report(parser.parse_args())
