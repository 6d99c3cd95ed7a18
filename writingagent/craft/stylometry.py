"""A passage as a vector of small habits: its common words, word pairs and character trigrams."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise
from math import fsum, sqrt
from operator import add, mul

import msgspec

from ..domain.assets import asset
from ..text.counting import UNSPACED
from .prose import Prose

Vector = list[float]
Counts = tuple[Counter[str], Counter[str], Counter[str]]

# About 1,000 words, with their punctuation.
WINDOW = 1150
NAME = "#"
SIZES = (1200, 1000, 1500)
CLIP = 2.5
# Quotation marks are left out, since they tell of the edition and not of the author.
_TOKEN = re.compile(rf"[{UNSPACED}]|[^\W\d{UNSPACED}]+(?:'[^\W\d]+)?|[,.;:!?—(，。；：！？、-]")


class Space(msgspec.Struct, frozen=True):
    """What is counted, and how it varies in prose at large.

    `drifts` are the directions in which one author's own passages differ most, such as speech against narration, or
    first person against third. They are taken out of a card, so that it holds the author and not the book.
    """

    features: tuple[list[str], list[str], list[str]]
    means: Vector
    spreads: Vector
    drifts: list[Vector] = []
    credit: str = ""

    def vector(self, tokens: Sequence[str]) -> Vector:
        scores = zip(shares(self.features, count(tokens)), self.means, self.spreads, strict=True)
        # No passage falls far below a mean, since a share stops at nothing. A subject's pet word can rise far above.
        return [z if (z := (share - mean) / spread) < CLIP else CLIP for share, mean, spread in scores]

    def direction(self, vectors: Iterable[Vector]) -> Vector:
        """Return the unit vector of what the passages have in common."""
        common = list(map(fsum, zip(*vectors, strict=True)))
        for drift in self.drifts:
            along = dot(common, drift)
            common = [value - along * part for value, part in zip(common, drift, strict=True)]
        length = sqrt(dot(common, common)) or 1
        return [value / length for value in common]


@cache
def english() -> Space:
    return msgspec.json.decode(asset("craft", "voice-space.json").read_bytes(), type=Space)


def space_of(tokens: Sequence[str]) -> Space:
    """Return a space for a language that has no shipped statistics: the samples' own commonest features, unscaled."""
    words, pairs, trigrams = (
        [f for f, _ in found.most_common(size)] for found, size in zip(count(tokens), SIZES, strict=True)
    )
    size = len(words) + len(pairs) + len(trigrams)
    return Space((words, pairs, trigrams), [0.0] * size, [1.0] * size)


def style_tokens(prose: Prose) -> list[str]:
    """Return the words in lower case and the punctuation, with every name alike."""
    tokens = _TOKEN.findall(prose.plain.replace(" - ", " — "))
    seen = set(tokens)
    inside = {word for before, word in pairwise(tokens) if word[0].isupper() and before not in ".!?"}
    names = {word for word in inside if word.lower() not in seen and word.partition("'")[0] != "I"}
    forms = {word: NAME if word in names else word.lower() for word in seen}
    return [forms[word] for word in tokens]


def windows(tokens: Sequence[str], most: int, size: int = WINDOW) -> list[Sequence[str]]:
    """Cut the tokens into equal parts of about the size given. Of more than `most`, an even spread is returned."""
    parts = max(1, round(len(tokens) / size))
    chosen = range(parts) if parts <= most else (index * parts // most for index in range(most))
    return [tokens[index * len(tokens) // parts : (index + 1) * len(tokens) // parts] for index in chosen]


def count(tokens: Sequence[str]) -> Counts:
    line = " ".join(tokens)
    return (
        Counter(tokens),
        Counter(map(" ".join, pairwise(tokens))),
        Counter(map(add, map(add, line, line[1:]), line[2:])),
    )


def shares(features: Sequence[Sequence[str]], counts: Counts) -> Vector:
    """Return the square root of each feature's share, which varies alike for rare and common ones."""
    found: Vector = []
    for names, counted in zip(features, counts, strict=True):
        total = counted.total() or 1
        found += [sqrt(times / total) if times else 0.0 for times in map(counted.get, names)]
    return found


def dot(a: Vector, b: Vector) -> float:
    return sum(map(mul, a, b))


def likeness(vector: Vector, direction: Vector) -> float:
    return dot(vector, direction) / (sqrt(dot(vector, vector)) or 1)
