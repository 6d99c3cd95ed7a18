"""Canon's figures: `python -m bench.canon recall`, `scale`, `search BOOK`, `watch`, `aliases DIR`, `continuity FILE`.

No model is involved but the sentence model, in `recall`. Facts are filed as a perfect reader would file them.
"""

import asyncio
import json
import random
import re
import sys
import tempfile
import time
from collections import Counter
from itertools import combinations
from pathlib import Path
from statistics import median

from bench.standin.answers import filler
from writingagent.brain import files
from writingagent.brain.home import Home
from writingagent.canon.clashes import in_draft, name_slips
from writingagent.canon.filing import add_facts
from writingagent.canon.recording import record_reading
from writingagent.canon.search import search
from writingagent.canon.slice import build_slice
from writingagent.canon.store import Canon
from writingagent.domain.book import Plan, Unit
from writingagent.domain.canon import Fact, Reading
from writingagent.engine.assess.continuity import open_contradictions
from writingagent.engine.intake import take_in_edits
from writingagent.engine.watcher import watch as watching
from writingagent.text.paragraphs import joined, paragraphs
from writingagent.text.similarity import embedder

PEOPLE = ("Mara", "Jonas", "Tilde")
_DOINGS = "bought borrowed mended lost found painted sold hid polished inherited".split()  # noqa: SIM905
_SORTS = "brass oak torn blue heavy cheap foreign small wet old".split()  # noqa: SIM905
_THINGS = "kettle ladder blanket stool compass barrel shawl lantern spade basket mirror clock rake trunk bucket".split()  # noqa: SIM905
_PLACES = "market quay inn station mill school ferry farm".split()  # noqa: SIM905


def book(home, texts):
    project = home.create(Plan(title="Bench", language="en", units=len(texts)), {})
    project.change_outline(lambda _: [Unit("", f"Day {n}") for n in range(len(texts))])
    for unit, text in zip(project.units, texts, strict=True):
        files.write(project.manuscript.usual_path(unit), text + "\n")
    project.manuscript.take_in_edits()
    return Canon(project)


def story(home, length, planted=()):
    """A book with eight facts in each unit, among which the planted ones are scattered over all but its end."""
    dice = random.Random(1)

    def chore(who):
        return who, "{} {} a {} {} at the {}.".format(who, *map(dice.choice, (_DOINGS, _SORTS, _THINGS, _PLACES)))

    lines = [[chore(dice.choice(PEOPLE)) for _ in range(8)] for _ in range(length)]
    for case in planted:
        dice.choice(lines[:-5]).append(case)
    canon = book(home, [joined([*filler(1900, n), *(line for _, line in some)]) for n, some in enumerate(lines)])
    for (unit, chapter), some in zip(canon.project.manuscript.chapters(), lines, strict=True):
        facts = tuple(("character", Fact(who, line, "event", unit.id, line)) for who, line in some)
        record_reading(canon, unit, chapter.text, Reading(" ".join(filler(100, unit.id)), facts))
    return canon


def cpu(work, times=5):
    spent = []
    for _ in range(times):
        start = time.process_time()
        work()
        spent.append(time.process_time() - start)
    return median(spent)


def recall(home):
    """How often the slice for chapter 61 holds the fact that its blueprint needs, in its own words and in others."""
    cases = json.loads(Path(__file__).with_name("recall.json").read_text(encoding="utf-8"))["cases"]
    canon = story(home, 60, [(owner, fact) for owner, fact, _ in cases])
    for name, model in {"words only": None, "with semantic": embedder()}.items():
        if name == "with semantic" and not model:
            print("with semantic: the extra is not installed")
            continue
        for wording, index in (("same words", 1), ("paraphrased", 2)):
            found = 0
            for case in cases:
                unit = Unit("", "Next", 61, case[index], cast=tuple(who for who in PEOPLE if who in case[2]))
                found += any(case[1] in section.text for section in build_slice(canon, unit, 60, 2000, model))
            print(f"{name}, {wording}: {found} of {len(cases)}")


def scale(home, *lengths):
    """CPU time of canon's work for one more unit. A ratio no greater than that of the lengths is linear."""
    first = None
    for length in map(int, lengths or (200, 1350)):
        canon = story(home, length)
        project, turns = canon.project, iter(range(10**6))
        last, unit = project.units[-1], Unit("", "Next", length + 1, "Mara sells the brass kettle.", cast=PEOPLE[:2])

        def one_unit(canon=canon, project=project, last=last, unit=unit, turns=turns):
            text = project.manuscript.text(last)
            facts = (("character", Fact("Mara", f"Mara took turn {next(turns)}.", "event", last.id, text[:30])),)
            record_reading(canon, last, text, Reading("A turn.", facts))
            take_in_edits(project, lambda _: None)
            canon.fingerprint(last.number)
            build_slice(canon, unit, last.number, 2000)
            list(in_draft(canon, last.number, text))

        one_unit()
        spent = cpu(one_unit)
        first = first or (length, spent)
        print(f"{length} units: {spent * 1000:.0f} ms, {spent / first[1]:.1f}x for {length / first[0]:.1f}x the length")


def search_(home, path):
    """Each keystroke of some queries, against a scan of the same text by regular expression."""
    blocks = paragraphs(files.read(Path(path)))
    canon, text = (
        book(home, [joined(blocks[start : start + 20]) for start in range(0, len(blocks), 20)]),
        joined(blocks),
    )
    print(f"first search, which builds the index: {cpu(lambda: search(canon, 'x', 50), 1) * 1000:.0f} ms")
    queries = [" ".join(block.split()[:3])[:16] for block in blocks[100 :: len(blocks) // 6]] + ["the s"]
    typed = [query[:end] for query in queries for end in range(1, len(query) + 1)]
    times = sorted(cpu(lambda q=q: (canon.follow_edits(), search(canon, q, 50)), 1) for q in typed)
    scan = cpu(lambda: re.findall(r"\w*whale\w*", text, re.I))
    print(f"{len(text.split()):,} words, {len(typed)} keystrokes")
    print(f"median {median(times) * 1000:.0f} ms, worst {times[-1] * 1000:.0f} ms")
    print(f"median against one scan: {median(times) / scan:.2f}x")


def watch(home):
    """Seconds from an outside save to the event that redraws the panes, in a book of 60 units."""
    project = story(home, 60).project

    async def waits():
        loop, events, found = asyncio.get_running_loop(), asyncio.Queue(), []
        task = asyncio.create_task(watching(project, lambda e: loop.call_soon_threadsafe(events.put_nowait, e)))
        await asyncio.sleep(1)
        for unit, chapter in project.manuscript.chapters()[:10]:
            start = time.monotonic()
            chapter.path.write_text(chapter.text[:-20], encoding="utf-8")
            while unit.number not in (await events.get()).units:
                pass
            found.append(time.monotonic() - start)
            await asyncio.sleep(0.4)
        task.cancel()
        return found

    found = asyncio.run(waits())
    print(f"median {median(found):.2f} s, worst {max(found):.2f} s")


def aliases(home, folder):
    """Code's merging alone, with no reader's aliases, against LitBank's characters. Names come in text order."""
    counts = Counter()
    for path in sorted(Path(folder).glob("*.characters.json")):
        owners = {name: person["id"] for person in json.loads(files.read(path)) for name in person["aliases"]}
        text, canon = files.read(path.with_name(path.name.split(".")[0] + ".txt")), book(home, ["Text."])
        add_facts(canon, (("character", Fact(name, f"Called {name}.")) for name in sorted(owners, key=text.find)))
        for one, other in combinations(owners, 2):
            counts[owners[one] == owners[other], canon.find(one) is canon.find(other)] += 1
    print(f"names of one person merged: {counts[True, True]} of {counts[True, True] + counts[True, False]} pairs")
    print(f"different people merged: {counts[False, True]} of {counts[False, True] + counts[False, False]} pairs")


def continuity(home, path):
    """Code's checks alone on ConStory-Bench's stories. Canon is given each name that a story uses five times."""
    found = labelled = other = 0
    for line in files.read(Path(path)).splitlines():
        tale = json.loads(line)
        text, canon = tale["text"], book(home, [tale["text"]])
        names = Counter(re.findall(r"(?<=[a-z,] )[A-Z][a-z]+(?: [A-Z][a-z]+)?", text))
        add_facts(canon, (("character", Fact(name, f"Called {name}.")) for name, times in names.items() if times >= 5))
        flags = [word for word, _ in name_slips(canon.entities(), text)]
        flags += [clash.second.quote for clash in open_contradictions(canon.project)]
        quotes = [error["quote"] for error in tale["errors"]]
        found, labelled = found + sum(any(flag in quote for flag in flags) for quote in quotes), labelled + len(quotes)
        other += sum(not any(flag in quote for quote in quotes) for flag in flags)
        print(f"{tale['id']}: {flags}")
    print(f"model-labelled errors found: {found} of {labelled}; other flags: {other}")


if __name__ == "__main__":
    benches = {bench.__name__.rstrip("_"): bench for bench in (recall, scale, search_, watch, aliases, continuity)}
    if len(sys.argv) < 2 or sys.argv[1] not in benches:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        benches[sys.argv[1]](Home({"WRITINGAGENT_HOME": scratch}), *sys.argv[2:])
