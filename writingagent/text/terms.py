"""Words as search and ranking see them."""

import itertools
import re
import unicodedata

from .counting import UNSPACED

_TERM = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]{{2,}}")
_ACCENTS = re.compile("[\u0300-\u036f]")
_STOP = frozenset(
    [
        "a",
        "about",
        "after",
        "all",
        "also",
        "an",
        "and",
        "any",
        "are",
        "as",
        "at",
        "be",
        "been",
        "before",
        "but",
        "by",
        "can",
        "could",
        "did",
        "do",
        "does",
        "for",
        "from",
        "had",
        "has",
        "have",
        "he",
        "her",
        "here",
        "him",
        "his",
        "how",
        "i",
        "if",
        "in",
        "into",
        "is",
        "it",
        "its",
        "me",
        "more",
        "my",
        "no",
        "not",
        "now",
        "of",
        "on",
        "one",
        "only",
        "or",
        "our",
        "out",
        "over",
        "said",
        "she",
        "so",
        "some",
        "than",
        "that",
        "the",
        "their",
        "them",
        "then",
        "there",
        "these",
        "they",
        "this",
        "those",
        "to",
        "up",
        "upon",
        "us",
        "very",
        "was",
        "we",
        "were",
        "what",
        "when",
        "where",
        "which",
        "while",
        "who",
        "why",
        "will",
        "with",
        "would",
        "you",
        "your",
    ]
)


def terms(text: str) -> list[str]:
    """Return the words in lower case without accents. Each Chinese or Japanese character is one."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", text)))
    return _TERM.findall(text.casefold())


def keywords(text: str) -> list[str]:
    """Return the distinct telling words, with pairs of characters for Chinese and Japanese."""
    pairs = [f"{a} {b}" for run in _UNSPACED_RUN.findall(text) for a, b in itertools.pairwise(run)]
    return list(dict.fromkeys([term for term in terms(text) if len(term) > 1 and term not in _STOP] + pairs))
