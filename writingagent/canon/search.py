"""Looking things up in a book's prose and in its canon."""

import re
from collections import defaultdict
from collections.abc import Collection
from functools import lru_cache

from msgspec import Struct

from ..brain.index import Hit, Index, Sources
from ..domain.anchors import Anchor, Quoting, Span
from ..domain.canon import Fact
from ..domain.fingerprints import digest
from ..text.anchors import anchor_within
from ..text.paragraphs import paragraph_spans, paragraphs, sentence_spans
from ..text.terms import stem, terms
from .store import Canon

_LONGEST_EXCERPT = 400


class Found(Struct, Quoting, frozen=True):
    """A passage, or with `entity` a line of canon. `anchor` is the place to go to."""

    unit: int
    text: str
    anchor: Anchor
    entity: str = ""


def search(canon: Canon, query: str, limit: int) -> list[Found]:
    """Return the passages that hold the query's words, then the lines of canon that do."""
    numbers = canon.numbers()
    facts = {wording(fact): (number, fact) for number, fact in canon.facts()}
    facts |= {wording(note): (0, note) for entity in canon.entities() for note in entity.noted}
    cache = canon.project.cache
    lines = [
        Found(0 if fact.by_author else number, f"{fact.entity}: {fact.statement}", fact.anchor, fact.entity)
        for hit in Index(cache / "facts.sqlite").matching(_fact_sources(canon), query, 2 * limit)
        if hit.text in facts
        for number, fact in [facts[hit.text]]
    ]
    hits = Index(cache / "prose.sqlite").matching(_prose_sources(canon), query, limit)
    prose = []
    for hit in [hit for hit in hits if hit.source in numbers][: limit - min(len(lines), limit // 3)]:
        excerpt, sentence = _excerpt(hit.text, query)
        place = paragraph_of(canon, hit)
        anchor = anchor_within(*place, sentence, hit.source) if place else Anchor(sentence, hit.source)
        prose.append(Found(numbers[hit.source], excerpt, anchor))
    return prose + lines[: limit - len(prose)]


def paragraph_of(canon: Canon, hit: Hit) -> tuple[str, Span] | None:
    """Return the text of a hit's unit and where its paragraph stands, unless that has changed since the search."""
    text = canon.project.manuscript.text(canon.project.unit(hit.source))
    spans = _paragraph_spans(text)[hit.position : hit.position + 1]
    return (text, spans[0]) if spans and text[slice(*spans[0])] == hit.text else None


def passages_about(canon: Canon, text: str, limit: int, among: Collection[str]) -> list[Hit]:
    """Return the paragraphs of the given units that share the most telling words with the text."""
    return Index(canon.project.cache / "prose.sqlite").related(_prose_sources(canon), text, limit, among)


def passages_with(canon: Canon, words: str, limit: int) -> list[Hit]:
    return Index(canon.project.cache / "prose.sqlite").matching(_prose_sources(canon), words, limit)


def wordings_about(canon: Canon, text: str, limit: int, among: Collection[str]) -> list[str]:
    """Return the `wording` of the facts of the given units that share the most telling words with the text."""
    hits = Index(canon.project.cache / "facts.sqlite").related(_fact_sources(canon), text, limit, among)
    return [hit.text for hit in hits]


def wording(fact: Fact) -> str:
    """Return the fact as a line that names what it is about."""
    return fact.statement if fact.entity in fact.statement else f"{fact.entity}: {fact.statement}"


def around(paragraph: str, words: Collection[str]) -> tuple[str, str]:
    """Return the paragraph, or of a long one the part that holds most of the stems, and the sentence that does."""
    spans = sentence_spans(paragraph) or [(0, len(paragraph))]

    def held(span: tuple[int, int]) -> int:
        text = " " + " ".join(terms(paragraph[slice(*span)]))
        return sum(f" {word}" in text for word in words)

    start, end = max(spans, key=held)
    if len(paragraph) <= _LONGEST_EXCERPT:
        return paragraph, paragraph[start:end]
    if end - start > _LONGEST_EXCERPT:
        step = _LONGEST_EXCERPT // 2
        start, end = max(((at, min(end, at + 2 * step)) for at in range(start, end, step)), key=held)
    last = max(stop for _, stop in [(0, end), *spans] if stop - start <= _LONGEST_EXCERPT)
    return paragraph[start:last], paragraph[start:end]


def _excerpt(paragraph: str, query: str) -> tuple[str, str]:
    words = [stem(" ".join(terms(word))) for word in query.split()]
    text, sentence = around(paragraph, [*words, " ".join(terms(query))])
    return re.sub(r"\s*\n\s*", " ", text), sentence


@lru_cache(maxsize=1 << 9)
def _paragraph_spans(text: str) -> list[Span]:
    return paragraph_spans(text)


def _prose_sources(canon: Canon) -> Sources:
    return {u.id: (c.digest, lambda c=c: paragraphs(c.text)) for u, c in canon.project.manuscript.chapters()}


def _fact_sources(canon: Canon) -> Sources:
    """Every fact is indexed, whether or not it holds, so that one index serves canon as of any unit."""
    by_unit: dict[str, list[str]] = defaultdict(list)
    for entity in canon.entities():
        for fact in (*entity.facts, *entity.noted):
            if not fact.withdrawn:
                by_unit[fact.unit].append(wording(fact))
    return {unit: (digest(*lines), lambda lines=lines: lines) for unit, lines in by_unit.items()}
