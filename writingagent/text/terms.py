"""Words as search and ranking see them."""

import itertools
import re
import unicodedata
from collections.abc import Set
from functools import lru_cache

from .counting import UNSPACED

_TERM = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]{{2,}}")
_ACCENTS = re.compile("[\u0300-\u036f]")
_STOP = frozenset(
    """a about after all also an and any are as at be been before but by can could did do does for from had has have he
    her here him his how i if in into is it its me more my no not now of on one only or our out over said she so some
    than that the their them then there these they this those to up upon us very was we were what when where which while
    who why will with would you your
    au aux avec ce dans de des du elle en est et il la le les ne par pas pour que qui sa se ses sur un une
    das dem den der ein eine er ist mit sie und von zu con del el las los por su una
    был была было во да его ее же за из их как ко на не но он она они от по со то что это""".split()  # noqa: SIM905
)
_ENDING = re.compile(
    r"(?<=[a-z]{4})(?:ies|ied|ing|ed|es|e|(?<!s)s|y)$|(?<=[a-z]{2}[^s])s$"
    r"|(?<=[а-я]{3})(?:[ая]ми|[ое]го|[оеыи]му|[ыи]ми|[аяоеыи][мх]|[ое]в|[аяоеыиую][иеяю]|[аяоеыиуюь])$"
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


def stem(term: str) -> str:
    """Return a term without its English, French or Russian ending, as the start that its other forms share."""
    return _ENDING.sub("", term)


@lru_cache(maxsize=1 << 15)
def stems(text: str) -> frozenset[str]:
    """Return the telling words in a form in which a word's inflections are equal."""
    return frozenset(map(stem, keywords(text)))


def overlap(a: Set[str], b: Set[str]) -> float:
    """Return the share of two sets' words that both have."""
    return len(a & b) / (len(a | b) or 1)
