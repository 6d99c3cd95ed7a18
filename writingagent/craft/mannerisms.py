"""Tells that are a shape of sentence or paragraph, whatever its words."""

import re
from collections.abc import Iterator
from itertools import groupby

from .prose import Prose

_CLAUSE = r"[^.!?;:\n\"]"
_SUBJECT = r"(?:it|this|that|they|he|she|we|you|i)"
_PHRASE_START = r"(?:a|an|the|of|in|with|for|from|as|because|by|out|to|through)"
_IS_NOT = r"n(?:(?:(?<=isn)|(?<=wasn)|(?<=ren))'t|(?:(?<=['i]s n)|(?<=was n)|(?<=re n))ot)"
_BODY = r"(?:voice|eyes|gaze|tone|face|expression|hands?|fingers|heart|breath|mind|words|movements|smile|brow)"
_UPSHOT = r"(?:result|answer|catch|problem|truth|reason|secret|twist|kicker|(?:best|worst) +part)"
_ITEM = r"(?!(?:and|but|or|which|who|though|i|he|she|it|we|they|was|had) )[\w'-]+(?: +[\w'-]+){0,2}"
_NOT_PARTICIPLES = r"(?:some|any|no|every)thing|during|including|according|morning|evening|king|being"
# Each pattern starts with a literal, which lets the scan skip to it. The group, if there is one, is what is marked.
_SHAPES = [
    (rule, re.compile(pattern))
    for rule, pattern in (
        ("contrast", rf"not +(?:just|only|merely|simply)\b{_CLAUSE}{{1,90}}?(?:\bbut\b|[;—] *{_SUBJECT}\b)"),
        ("contrast", rf"not(?<!\wnot)(?<!d not) +{_PHRASE_START}\b{_CLAUSE}{{1,50}}?[,—] *but\b"),
        ("contrast", rf"{_IS_NOT} {_CLAUSE}{{1,60}}[.;,—] *{_SUBJECT}(?:'s|'re| +(?:is|was|are|were))\b(?! +not)"),
        ("contrast", rf"not(?:(?<=[.—] not)|(?<=[—\n]not)) +{_CLAUSE}{{1,40}}[.,—] +(?:not|just|but|only)\b"),
        ("contrast", rf"no(?<!\wno) +longer\b{_CLAUSE}{{1,50}}[,;—] *(?:but|{_SUBJECT} +(?:is|was))\b"),
        ("tail", rf", +((?:his|her|their|its|my) +{_BODY}\b{_CLAUSE}{{1,60}})"),
        ("tail", rf", +((?!{_NOT_PARTICIPLES})[a-z]{{3,}}ing +{_CLAUSE}{{3,120}})\."),
        ("reveal", rf"the(?<!\wthe) +{_UPSHOT}(?:\?|:) +\w"),
        ("dash", r"—(?! *[\"'\n])"),
    )
]  # fmt: skip
_LAST_TWO = re.compile(rf", +{_ITEM}, +(?:and|or) +{_ITEM}(?= *[.,;:!?—\n])")
_AFTER_A_MARKER = re.compile(r"\S +\Z")
_LAST_WORD = re.compile(r"[\w'-]*$")
_FRAGMENT, _RUN, _ONE_LINE = 4, 3, 9


def shapes(prose: Prose) -> Iterator[tuple[int, int, str]]:
    """Yield the start, end and rule of each mannerism."""
    lower, reached = prose.lower, set[tuple[str, int]]()
    for rule, pattern in _SHAPES:
        for found in pattern.finditer(lower):
            start, end = found.span(found.lastindex or 0)
            if rule == "contrast":
                start = _word_start(lower, start)
            # Two patterns of one rule may find the same sentence.
            place = rule, start if rule == "dash" else prose.sentence_at(start)[0]
            if place not in reached:
                reached.add(place)
                yield start, end, rule
    for found in _LAST_TWO.finditer(lower):
        sentence = prose.sentence_at(found.start())
        if lower.count(",", max(sentence[0], found.start() - 300), min(sentence[1], found.end() + 300)) <= 4:
            yield _word_start(lower, found.start()), found.end(), "triplet"
    yield from _clipped(prose)


def _word_start(text: str, offset: int) -> int:
    found = _LAST_WORD.search(text, max(0, offset - 20), offset)
    return found.start() if found else offset


def _clipped(prose: Prose) -> Iterator[tuple[int, int, str]]:
    def told(start: int, end: int) -> bool:
        return prose.lower[end - 1] == "." and '"' not in prose.narration[start:end]

    sentences = zip(prose.sentences, prose.lengths, strict=True)
    for clipped, group in groupby(sentences, lambda item: item[1] <= _FRAGMENT and told(*item[0])):
        if clipped and len(run := list(group)) >= _RUN:
            yield run[0][0][0], run[-1][0][1], "fragments"
    for start, end in prose.paragraphs:
        listed = _AFTER_A_MARKER.search(prose.text, max(0, start - 3), start)
        if told(start, end) and not listed and len(prose.plain[start:end].split(maxsplit=_ONE_LINE)) <= _ONE_LINE:
            yield start, end, "one-liner"
