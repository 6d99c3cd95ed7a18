"""Choosing passages of the author's to show the writer, and noticing when a draft copies one."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from math import log, sqrt

from ..text.counting import UNSPACED, count_words
from ..text.paragraphs import joined, paragraphs, sentence_spans
from ..text.quotes import Span
from ..text.terms import keywords

_ENOUGH, _LONGEST, _FEWEST = 110, 220, 12
_RELEVANCE = 0.6
_CANDIDATES = 200
_WORD = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")
_RUN, _RUN_OF_CHARACTERS = 9, 16

Weights = dict[str, float]


class Passages:
    def __init__(self, texts: Iterable[str]) -> None:
        self.texts = list(dict.fromkeys(passage for text in texts for passage in _cut(text)))
        words = [keywords(text) for text in self.texts]
        found = Counter(word for each in words for word in each)
        self._rarity = {word: log(1 + len(words) / times) for word, times in found.items()}
        self._weights = [self._weighed(each) for each in words]

    def nearest(self, query: str, count: int) -> list[str]:
        """Pick by maximal marginal relevance: each is like the query, and unlike those already picked."""
        wanted = self._weighed(keywords(query))
        relevance = [_cosine(wanted, weights) for weights in self._weights]
        best = max(relevance, default=0) or 1
        overlap = dict.fromkeys(sorted(range(len(relevance)), key=lambda i: -relevance[i])[:_CANDIDATES], 0.0)
        picked: list[int] = []
        while overlap and len(picked) < count:
            picked.append(
                max(
                    overlap,
                    key=lambda i: _RELEVANCE * relevance[i] / best * (1 - overlap[i]) - (1 - _RELEVANCE) * overlap[i],
                )
            )
            last = self._weights[picked[-1]]
            overlap = {i: max(most, _cosine(last, self._weights[i])) for i, most in overlap.items() if i != picked[-1]}
        return [self.texts[index] for index in picked]

    def _weighed(self, words: Sequence[str]) -> Weights:
        weights = {word: self._rarity[word] for word in words if word in self._rarity}
        length = sqrt(sum(weight**2 for weight in weights.values()))
        return {word: weight / length for word, weight in weights.items()}


def copied(text: str, sources: Iterable[str]) -> list[Span]:
    """Return each stretch of the text that repeats a source word for word, whatever its case and punctuation."""
    size = _RUN_OF_CHARACTERS if re.search(f"[{UNSPACED}]{{4}}", text) else _RUN
    known = {run for source in sources for run in _runs(_WORD.findall(source), size)}
    words, spans = list(_WORD.finditer(text)) if known else [], list[Span]()
    for index, run in enumerate(_runs([word[0] for word in words], size)):
        if run in known:
            start, end = words[index].start(), words[index + size - 1].end()
            spans.append((spans.pop()[0] if spans and spans[-1][1] > start else start, end))
    return spans


def _runs(words: list[str], size: int) -> Iterator[tuple[str, ...]]:
    lowered = [word.lower() for word in words]
    return zip(*(lowered[skip:] for skip in range(size)), strict=False)


def _cut(text: str) -> Iterator[str]:
    """Yield runs of whole paragraphs, word for word. A very long paragraph is cut between sentences."""
    run: list[str] = []
    words = 0
    for block in paragraphs(text):
        for piece in () if block.startswith(("#", "```", "![", "|")) else _pieces(block):
            run.append(piece)
            if (words := words + count_words(piece)) >= _ENOUGH:
                yield joined(run)
                run, words = [], 0
    if words >= _FEWEST:
        yield joined(run)


def _pieces(block: str) -> Iterator[str]:
    start = 0
    for _, end in sentence_spans(block) if count_words(block) > _LONGEST else ():
        if count_words(block[start:end]) >= _ENOUGH:
            yield block[start:end].strip()
            start = end
    if rest := block[start:].strip():
        yield rest


def _cosine(a: Weights, b: Weights) -> float:
    return sum(a[word] * b[word] for word in a.keys() & b.keys())
