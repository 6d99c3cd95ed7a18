"""A half-lived-in project of any length, with canon, for the benchmarks to work on."""

import random

from bench.standin.answers import PEOPLE, filler
from writingagent.canon.filing import add_facts
from writingagent.canon.store import Canon
from writingagent.canon.summaries import write_summary
from writingagent.domain.book import Plan, Unit
from writingagent.domain.canon import Fact, Summary
from writingagent.domain.fingerprints import digest
from writingagent.text.paragraphs import joined

_SYLLABLES = "ba dor fen gal hix jun kel lom nar pol ras sul tev wim yor".split()  # noqa: SIM905
_DOINGS = "bought borrowed mended lost found painted sold hid polished inherited".split()  # noqa: SIM905
_THINGS = "kettle ladder blanket stool compass barrel shawl lantern spade basket mirror clock rake trunk".split()  # noqa: SIM905
_FACTS_OF_LEADS, _FACTS_OF_OTHERS, _UNITS_TO_A_NEWCOMER = 6, 4, 3


def coined(dice):
    return "".join(dice.choices(_SYLLABLES, k=3)).capitalize()


def novel(home, units, words):
    """Every unit has ten facts. Three leads are there throughout, and the rest of the cast grows with the book."""
    dice, others = random.Random(1), []
    plan = Plan("Harbour", "book", True, "en", "literary", "", units, units * words, "## Premise\n\nA harbour town.")
    project = home.create(plan, {})
    project.change_outline(
        lambda _: [
            Unit("", f"Day {n + 1}", purpose=f"The {dice.choice(_THINGS)} is sold.", cast=(PEOPLE[n % 3],), words=words)
            for n in range(units)
        ]
    )
    with project.changing_state() as state:
        state.outline_accepted = True
    with project.changing_state() as state:
        state.outlined = True
    canon, facts = Canon(project), []
    for unit in project.units:
        if unit.number % _UNITS_TO_A_NEWCOMER == 1:
            others.append(f"{coined(dice)} {coined(dice)}")
        cast = dice.choices(PEOPLE, k=_FACTS_OF_LEADS) + dice.choices(others[-5:], k=_FACTS_OF_OTHERS)
        lines = [f"{who} {dice.choice(_DOINGS)} a {dice.choice(_THINGS)} at {coined(dice)}." for who in cast]
        text = joined([f"It began on day {unit.number}.", *filler(words - 7 * len(lines), unit.id), *lines])
        project.manuscript.adopt(unit, text, "draft", "draft 1")
        write_summary(canon.summary_path(unit), Summary(" ".join(filler(100, unit.title)), digest(text)))
        facts += [Fact(who, line, "event", unit.id, line) for who, line in zip(cast, lines, strict=True)]
    add_facts(canon, (("character", fact) for fact in facts))
    home.use(project)
    return project
