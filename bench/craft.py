"""The voice and tell figures, measured through `lint --json`.

    python -m bench.craft DATA

The shipped statistics were counted from this same data, so on it these figures are optimistic. For held-out ones, run
`python -m bench.craft_fitting DATA`, or give this script a folder of other authors and models.
"""

import argparse
import json
import os
import re
import resource
import subprocess
import sys
from collections import Counter
from math import sqrt
from operator import mul
from pathlib import Path
from statistics import fmean, pstdev
from tempfile import TemporaryDirectory, mkdtemp

from .craft_data import auc, cut, federalist, labelled, novels


class Linting:
    def __init__(self, scratch):
        self.scratch = scratch

    def folder(self, texts):
        folder = Path(mkdtemp(dir=self.scratch))
        for number, text in enumerate(texts):
            (folder / f"{number:05}.txt").write_text(text, encoding="utf-8")
        return folder

    def __call__(self, texts, samples=()):
        voice = ["--voice", self.folder(samples)] if samples else []
        command = [sys.executable, "-m", "writingagent", "lint", self.folder(texts), "--json", *voice]
        environment = os.environ | {"WRITINGAGENT_HOME": self.scratch}
        return json.loads(subprocess.run(command, env=environment, capture_output=True, check=True).stdout)


class Delta:
    """The baseline: cosine Delta on the 150 commonest words, scaled over all the passages."""

    def __init__(self, passages):
        counts = list(map(self.count, passages))
        self.words = [word for word, _ in Counter(w for counted in counts for w in counted.elements()).most_common(150)]
        self.scales = [(fmean(column), pstdev(column)) for column in zip(*map(self.shares, counts), strict=True)]

    def count(self, text):
        return Counter(re.findall("[a-z]+", text.lower()))

    def shares(self, counted):
        total = counted.total()
        return [counted[word] / total for word in self.words]

    def scores(self, text):
        return [(x - mean) / sd for x, (mean, sd) in zip(self.shares(self.count(text)), self.scales, strict=True)]

    def __call__(self, samples, passages):
        card = self.scores("\n".join(samples))
        return [sum(map(mul, card, z)) / sqrt(sum(map(mul, z, z))) for z in map(self.scores, passages)]


def voice(lint, authors):
    ours, theirs, rejected = [], [], ([], [])
    delta = Delta([p for works in authors.values() for work in works for p in cut(work, 1000)])
    for name, works in authors.items():
        for held, work in enumerate(works):
            samples = [cut(other, 3000)[0] for other in works if other is not work]
            own = cut(work, 1000)
            strangers = [p for other in authors if other != name for p in cut(authors[other][held], 1000)[held::5]]
            found = lint(own + strangers, samples)
            for figures, scores in (
                (ours, [f["voice_score"] for f in found]),
                (theirs, delta(samples, own + strangers)),
            ):
                figures.append(auc(scores[: len(own)], scores[len(own) :]))
            for number, file in enumerate(found):
                rejected[number >= len(own)].append(file["voice"]["passed"] is False)
    print(f"Voice AUC {fmean(ours):.3f}, against {fmean(theirs):.3f} for cosine Delta")
    print(f"The voice gate fails {fmean(rejected[0]):.1%} of the author's and {fmean(rejected[1]):.1%} of others'")


def disputed(lint, papers):
    madison, hamilton = (lint(papers["disputed"], papers[name]) for name in ("Madison", "Hamilton"))
    closer = sum(m["voice_score"] > h["voice_score"] for m, h in zip(madison, hamilton, strict=True))
    print(f"Federalist: {closer} of {len(madison)} disputed papers are closer to Madison")


def tells(lint, passages):
    found = list(zip(passages, lint([passage.text for passage in passages]), strict=True))
    for kind in ("", *sorted({passage.kind for passage in passages})):
        model, human = ([f for p, f in found if kind in p.kind and bool(p.generator) == side] for side in (True, False))
        scores = ([file["tell_score"] for file in side] for side in (model, human))
        caught, failing = (fmean(not file["tell_passed"] for file in side) for side in (model, human))
        print(
            f"Tell AUC, {kind or 'all'}: {auc(*scores):.3f}; gate fails {failing:.1%} of human, {caught:.1%} of model"
        )


def speed(lint, authors):
    def seconds(texts, samples):
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        lint(texts, samples)
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before

    whole = "\n\n".join(work for works in authors.values() for work in works)
    for samples in ((), cut(whole, 3000)[:2]):
        start = min(seconds(cut(whole, 20)[:1], samples) for _ in range(5))
        # One short text takes less time than start-up varies by, so twenty different ones are averaged.
        for words, count in ((5_000, 20), (200_000, 1)):
            taken = (min(seconds(cut(whole, words)[:count], samples) for _ in range(5)) - start) / count
            what = f"{words:,} words{' with a voice' * bool(samples)}"
            print(f"Lint of {what}: {1000 * taken:.0f} ms of CPU, {taken / start:.2f} times start-up")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=("voice", "federalist", "tells", "speed"))
    given = parser.parse_args()
    parts = {
        "voice": (voice, novels),
        "federalist": (disputed, federalist),
        "tells": (tells, labelled),
        "speed": (speed, novels),
    }
    with TemporaryDirectory() as scratch:
        for name, (measure, read) in parts.items():
            if given.only in (None, name):
                measure(Linting(scratch), read(given.data))


if __name__ == "__main__":
    main()
