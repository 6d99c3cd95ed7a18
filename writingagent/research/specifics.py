"""What code can tell about a claim with no model: whether its quote, its numbers and its quotations are in a source."""

import re
from collections.abc import Iterable, Sequence

from ..text.paragraphs import one_line, sentence_spans
from ..text.quotes import locate
from ..text.terms import terms
from .claims import Support
from .numbers import numbers_in, shares_in
from .sources import Passage

_QUOTED = re.compile(r'"([^"]+)"|「([^」]+)」|(?<!\w)\'(\w(?:[^\']|(?<=\w)\'(?=\w))*)\'(?!\w)')
_OMISSION = re.compile(r"…|\. ?\. ?\.|\[[^\]]*\]")
_NOT_SAID = re.compile(r"\]\([^)\s]*\)|\[\^[^\]]*\]|https?://\S+|^\d{1,2}[.)] ")
_CHANGE = re.compile(r"\bfrom (.{1,40}?) to (\S+(?: [mb]illion)?)", re.I)
_FEWEST_WORDS = 3


def support_for(quote: str, passages: Iterable[Passage]) -> Support | None:
    """Find a quote in the passages, and widen it to whole sentences so that no "not" or unit is cut off."""
    if len(terms(quote)) < _FEWEST_WORDS:
        return None
    for passage in passages:
        # Emphasis is the source's formatting, which a model may or may not copy.
        text = passage.text if locate(passage.text, quote) else passage.text.replace("*", "").replace("\\", "")
        if span := locate(text, quote):
            around = [(start, end) for start, end in sentence_spans(text) if start < span[1] and span[0] < end]
            return Support(passage.source.id, one_line(text[around[0][0] : around[-1][1]]))
    return None


def numbers_missing(claim: str, quote: str, around: str = "") -> list[str]:
    """Return the claim's numbers that the quote does not give. A year may come from the text around it."""
    claimed, given = numbers_in(_NOT_SAID.sub(" ", claim)), numbers_in(quote)
    missing = [number for number in claimed if not any(map(number.agrees_with, given))]
    spare = [other for other in given if not any(number.agrees_with(other) for number in claimed)]
    years = [] if any(other.is_year for other in spare) else numbers_in(around)
    # A small count in words is an error only where the source gives another in its place.
    rivals = [other for other in spare if other.values[0] != 1 and not other.is_year]
    shares, given_shares = shares_in(claim), shares_in(quote)
    return [words for share, words in shares.items() if given_shares and share not in given_shares] + [
        number.shown
        for number in missing
        if not (number.casual and (number.values[0] == 1 or all(other.unit != number.unit for other in rivals)))
        and not (number.is_year and any(map(number.agrees_with, years)))
    ]


def is_reversed(claim: str, quote: str) -> bool:
    """Whether the claim runs from one number to another, and the quote runs the other way."""

    def changes(text: str) -> set[tuple[object, ...]]:
        ends = ([number.values for side in found for number in numbers_in(side)[:1]] for found in _CHANGE.findall(text))
        return {tuple(pair) for pair in ends if len(pair) == 2}

    given = changes(quote)
    return any(pair[::-1] in given for pair in changes(claim) - given)


def quotations_in(claim: str) -> list[str]:
    """Return what a normalised claim presents as someone's exact words. A word or two in quotation marks is not."""
    quoted = ["".join(groups) for groups in _QUOTED.findall(claim)]
    if claim.startswith(">") and not quoted:
        quoted = [re.sub(r"(?:> |(?<=[.!?] ))(?:—|--)[^>]*$", "", claim)]
    return [words for words in quoted if len(terms(words)) >= _FEWEST_WORDS]


def quotations_missing(claim: str, texts: Sequence[str]) -> list[str]:
    """Return the claim's quotations that no text has word for word. Marked omissions and insertions are allowed."""
    if not (quotations := quotations_in(claim)):
        return []
    wording = [f" {' '.join(terms(text))} " for text in texts]
    return [words for words in quotations if not any(_holds(text, words) for text in wording)]


def _holds(wording: str, quotation: str) -> bool:
    position = 0
    for part in filter(None, map(terms, _OMISSION.split(re.sub(r"\[(\w)\](?=\w)", r"\1", quotation)))):
        if (position := wording.find(f" {' '.join(part)} ", position)) < 0:
            return False
    return True
