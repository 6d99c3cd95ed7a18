"""The sentences elsewhere in a book that speak of the same rare things as a text."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import zip_longest
from pathlib import Path

from msgspec import Struct

from ..text.counting import count_tokens
from ..text.paragraphs import one_line, paragraphs, sentence_spans
from ..text.similarity import Embedder
from ..text.terms import keywords, stem
from .search import around

# A word that follows one of these, or has a capital inside a sentence, most likely names a thing or a person.
_POINTED_AT = re.compile(
    r"(?:\b(?:the|an?|his|her|their|my|your|our|le|la|les|une?|du|son|sa|ses|der|die|das|el|los|las) |\w['’]s )"
    r"(?=(\w+)(?: (\w+))?)",
    re.I,
)
_CAPITALISED = re.compile(r"(?<=[\w,;] )[A-ZÀ-ÞА-Я]\w+")
_ABSTRACT = re.compile(r"(?:[ts]ion|ness|ment|[ae]nc|it|ship|ous|ful|less|[ai]bl|iv|est|ent|ant|ical|ial|ual)$")
_LEAST_WEIGHT, _ABSTRACT_WEIGHT, _SECOND_WORD = 0.08, 0.3, 0.4
# Marks a stem where it names a thing, since "the well" is rare in a book in which "well" is everywhere.
_AS_A_THING = "#"
_COMMONEST, _COMMON_SHARE = 40, 0.01
_TOGETHER = 0.5
_USUAL_TOKENS = 6
_BY_MEANING, _LEAST_LIKENESS = 3, 0.4


class Passage(Struct, frozen=True, order=True):
    """A sentence, or the telling part of a long one. `place` counts the sentences of its unit."""

    unit: int
    place: int
    text: str


class _Sentences(Struct, frozen=True):
    """One text taken apart. `holding` gives the sentences that have each stem, and `named` how often it is a thing."""

    texts: list[str]
    stems: list[frozenset[str]]
    holding: dict[str, list[int]]
    named: dict[str, float]


def related(
    text: str, units: Mapping[int, str], budget: int, model: Embedder | None = None, store: Path | None = None
) -> list[Passage]:
    """Return the passages of these units, given by number, that bear most on the text and fit in `budget` tokens.

    They come in the book's order. With a `model`, part of the room goes to those that are close in meaning alone.
    """
    if budget <= 0 or not units:
        return []
    own = _taken_apart(text)
    book = {number: _taken_apart(unit) for number, unit in units.items()}
    ranked = _by_words(own, book)
    if model:
        ranked = _blended(ranked, _by_meaning(own, book, model, store))
    kept: dict[str, Passage] = {}
    for passage in ranked:
        cost = count_tokens(passage.text) + 1
        if cost > budget:
            break
        if passage.text not in kept:
            kept[passage.text] = passage
            budget -= cost
    return sorted(kept.values())


@lru_cache(maxsize=512)
def _taken_apart(text: str) -> _Sentences:
    texts = [one_line(block[start:end]) for block in paragraphs(text) for start, end in sentence_spans(block)]
    found = _Sentences(texts, [], defaultdict(list), defaultdict(float))
    for place, sentence in enumerate(texts):
        things = {word: share for word, share in _things(sentence).items() if word}
        stems = frozenset([*map(_stem, keywords(sentence)), *(word + _AS_A_THING for word in things)])
        found.stems.append(stems)
        for word in stems:
            found.holding[word].append(place)
        for word, share in things.items():
            found.named[word] += share
            found.named[word + _AS_A_THING] += share
    return found


@lru_cache(maxsize=1 << 16)
def _stem(term: str) -> str:
    return stem(term)


@lru_cache(maxsize=1 << 16)
def _stem_of(word: str) -> str:
    return next(map(_stem, keywords(word)), "")


def _things(sentence: str) -> dict[str, float]:
    """Return how surely each of these stems names something, from 0 to 1."""
    things: dict[str, float] = {}
    for first, second in _POINTED_AT.findall(sentence):
        things.setdefault(_stem_of(second), _SECOND_WORD)
        things[_stem_of(first)] = 1.0
    return things | dict.fromkeys(map(_stem_of, _CAPITALISED.findall(sentence)), 1.0)


def _weights(own: _Sentences, book: Mapping[int, _Sentences]) -> dict[str, float]:
    """For each rare stem of the text, how much it says that one other sentence has it too."""
    commonest = max(_COMMONEST, _COMMON_SHARE * sum(len(unit.texts) for unit in book.values()))
    weights = {}
    for word, places in own.holding.items():
        count = sum(len(unit.holding.get(word, ())) for unit in book.values())
        if not 0 < count <= commonest:
            continue
        named = own.named.get(word, 0) + sum(unit.named.get(word, 0) for unit in book.values())
        bare = word.removesuffix(_AS_A_THING)
        concrete = _ABSTRACT_WEIGHT if len(bare) > 5 and _ABSTRACT.search(bare) else 1
        weights[word] = concrete * max(_LEAST_WEIGHT, named / (count + len(places))) / count
    return weights


def _by_words(own: _Sentences, book: Mapping[int, _Sentences]) -> Iterator[Passage]:
    """A sentence is worth what it shares with any one sentence of the text, for the room that it takes."""
    weights = _weights(own, book)
    scored = []
    for number, unit in book.items():
        for place in {place for word in weights for place in unit.holding.get(word, ())}:
            shared: dict[int, dict[str, float]] = defaultdict(dict)
            for word in sorted(weights.keys() & unit.stems[place], key=weights.__getitem__):
                for asking in own.holding[word]:
                    shared[asking][word.removesuffix(_AS_A_THING)] = weights[word]
            worth, words = max((_worth(sorted(found.values())), sorted(found)) for found in shared.values())
            scored.append((-worth / (count_tokens(unit.texts[place]) + _USUAL_TOKENS), number, place, words))
    for _, number, place, words in sorted(scored):
        yield Passage(number, place, _excerpt(book[number].texts[place], words))


def _worth(weights: list[float]) -> float:
    """Two words in common say more than either twice. The weights come in rising order."""
    rest = weights[:-1]
    return sum(weights) + _TOGETHER * (max(weights) * sum(rest)) ** 0.5 * len(rest)


def _excerpt(sentence: str, words: list[str]) -> str:
    part, _ = around(sentence, words)
    return f"{'' if sentence.startswith(part) else '…'}{part}{'' if sentence.endswith(part) else '…'}"


def _by_meaning(
    own: _Sentences, book: Mapping[int, _Sentences], model: Embedder, store: Path | None
) -> Iterator[Passage]:
    places = [Passage(number, place, text) for number, unit in book.items() for place, text in enumerate(unit.texts)]
    likeness = Counter[int]()
    for nearest in model.nearest(own.texts, [passage.text for passage in places], _BY_MEANING, store):
        for index, score in nearest:
            if score >= _LEAST_LIKENESS:
                likeness[index] = max(likeness[index], round(score * 1000))
    for index, _ in likeness.most_common():
        passage = places[index]
        yield Passage(passage.unit, passage.place, _excerpt(passage.text, []))


def _blended(by_words: Iterator[Passage], by_meaning: Iterator[Passage]) -> Iterator[Passage]:
    """Take three by their words for each one by its meaning."""
    rows = zip_longest(by_words, by_words, by_words, by_meaning)
    return (passage for row in rows for passage in row if passage)
