"""Prose for the craft tests."""

import random

from writingagent.craft.golden import cases
from writingagent.craft.library import Library

CASES = {case.id: case.text for case in cases(Library())}
SLOP = CASES["tells-lighthouse"]
PLAIN = "\n\n".join(text for name, text in CASES.items() if name.startswith(("sound", "continuity")))
_THINGS = ("garden", "letter", "fortune", "parish", "carriage", "estate", "sermon", "harvest", "library", "dinner")
_QUALITIES = ("considerable", "respectable", "indifferent", "handsome", "melancholy", "tolerable")
_FRAMES = (
    "It was, however, upon the {a} of which he had spoken that her {q} hopes were fixed;",
    "she had indeed no {a}, nor any {b} to which she might have been thought equal;",
    "and such was the {q} state of the {a}, that he could scarcely be persuaded of it.",
    "He was very {q}, and had been so ever since the {a}.",
    "Of the {a} she would say nothing, though it must be owned that the {b} was {q}.",
)


def stately(words, seed=0):
    """A made-up author with strong habits."""
    dice, blocks = random.Random(seed), []
    while sum(len(block.split()) for block in blocks) < words:
        frames = [*_FRAMES[:3], *dice.choices(_FRAMES[3:], k=dice.randint(0, 3))]
        filled = (f.format(a=dice.choice(_THINGS), b=dice.choice(_THINGS), q=dice.choice(_QUALITIES)) for f in frames)
        blocks.append(" ".join(filled))
    return "\n\n".join(blocks)


def saved(path, text, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, **{"encoding": "utf-8"} | options)
    return path
