"""The tell score: a sum of named parts, each a rate of highlighted spans or a measure of the whole text.

It is an aid to style. It cannot say who wrote something.
"""

from collections import Counter
from collections.abc import Collection, Mapping
from functools import cache
from math import exp, sqrt

import msgspec
from msgspec import Struct

from ..domain.anchors import Mark
from ..domain.assets import asset
from .lexicon import Lexicon
from .mannerisms import shapes
from .prose import Prose, variation

MEASURES = ("flat-rhythm", "flat-paragraphs", "vocabulary")
_FEWEST_SENTENCES, _FEWEST_PARAGRAPHS = 8, 5
_SHORTEST_TO_GATE = 100
# Log-odds are divided by this before they are squashed, so that scores do not pile up at 0 and 100.
_SOFTENING = 3


class Scale(Struct, frozen=True):
    """`usual` is each part's mean in human prose, `leanings` each word's log-odds, and `limit` the gate's mark."""

    weights: dict[str, float]
    usual: dict[str, float]
    leanings: dict[str, float]
    bias: float
    limit: float
    credit: str = ""

    def points(self, values: Mapping[str, float]) -> dict[str, float]:
        return {n: self.weights[n] * (value - self.usual[n]) for n, value in values.items() if n in self.weights}

    def score(self, points: float) -> float:
        return round(100 / (1 + exp(-(self.bias + points) / _SOFTENING)), 2)


class Part(Struct, frozen=True):
    """`points` is what the part adds to the score's log-odds, beyond what human prose usually has."""

    name: str
    points: float
    count: int
    note: str


class Tells(Struct, frozen=True):
    score: float
    limit: float
    passed: bool
    parts: tuple[Part, ...]
    marks: tuple[Mark, ...]


@cache
def shipped_scale() -> Scale:
    return msgspec.json.decode(asset("craft", "tell-scale.json").read_bytes(), type=Scale)


def tell_marks(prose: Prose, lexicon: Lexicon) -> list[Mark]:
    found = [Mark(start, end, rule, lexicon.rules[rule].note) for start, end, rule in shapes(prose)]
    return sorted(
        [*found, *(m for m in lexicon.marks(prose) if m.rule != "stock-name" or prose.plain[m.start].isupper())]
    )


def values_of(prose: Prose, marks: Collection[Mark], lexicon: Lexicon) -> dict[str, float]:
    """Return each part but the vocabulary. Rates are square-rooted, so that no one habit carries the score."""
    counts = Counter(mark.rule for mark in marks)
    counts["stock-name"] = len({prose.lower[m.start : m.end] for m in marks if m.rule == "stock-name"})
    values = {name: sqrt(prose.rate(counts[name]) + 1) for name in lexicon.rules if name not in MEASURES}
    if len(prose.lengths) >= _FEWEST_SENTENCES:
        values["flat-rhythm"] = -min(0.8, variation(prose.lengths))
    if len(prose.paragraphs) >= _FEWEST_PARAGRAPHS:
        values["flat-paragraphs"] = -min(0.9, variation([end - start for start, end in prose.paragraphs]))
    return values


def lean(tokens: list[str], leanings: Mapping[str, float]) -> float:
    """Return the mean leaning of a text's words. A word counts once in a stretch, so a subject cannot tilt it."""
    stretches = (set(tokens[start : start + 700]) for start in range(0, len(tokens), 700))
    words = [word for stretch in stretches for word in stretch]
    return sum(leanings.get(word, 0) for word in words) / max(150, len(words))


def measured(prose: Prose, marks: Collection[Mark], lexicon: Lexicon) -> dict[str, float]:
    return values_of(prose, marks, lexicon) | {"vocabulary": lean(prose.tokens, shipped_scale().leanings)}


def find_tells(
    prose: Prose,
    lexicon: Lexicon,
    allowed: Collection[str] = (),
    own: Mapping[str, float] | None = None,
    names: Collection[str] = (),
) -> Tells:
    """Score English prose, leaving out the `allowed` rules and the `names` that the book has settled on.

    `own` is what the author's samples measure: the mark rises by whatever of the score is their own habit.
    """
    scale = shipped_scale()
    marks = [
        mark
        for mark in tell_marks(prose, lexicon)
        if mark.rule not in allowed
        and (mark.rule != "stock-name" or prose.lower[mark.start : mark.end].split()[-1] not in names)
    ]
    points = {n: p for n, p in scale.points(measured(prose, marks, lexicon)).items() if n not in allowed}
    excused = sum(max(0, min(habit, points.get(name, 0))) for name, habit in scale.points(own or {}).items())
    counts = Counter(mark.rule for mark in marks)
    notes = {name: lexicon.rules[name].note for name in points}
    favoured = sorted(scale.leanings.keys() & set(prose.tokens), key=lambda word: (-scale.leanings[word], word))[:8]
    if points.get("vocabulary", 0) > 0:
        notes["vocabulary"] += f" Most of all: {', '.join(favoured)}."
    parts = [Part(name, round(p, 2), counts[name], notes[name]) for name, p in points.items()]
    score = scale.score(sum(points.values()))
    limit = scale.score(scale.limit + excused)
    passed = score <= limit or prose.words < _SHORTEST_TO_GATE
    return Tells(score, limit, passed, tuple(sorted(parts, key=lambda part: -part.points)), tuple(marks))
