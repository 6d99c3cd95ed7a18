"""What must survive a change of wording: numbers, names, citations, quotations and code."""

import re

from ..text.quotes import normalised
from .prose import CITATION, CODE, Prose
from .stylometry import english

_EXACT = re.compile(rf"{CODE}|{CITATION}|(?<=\])\([^()\n]*\)|https?://[^\s)]*[\w/]|\d(?:[\d,.:]*\d)?%?", re.M)
_SPELLED = re.compile(
    r"\b(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen|"
    r"(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|million|billion|dozen)\b"
)
_SUBJECT = re.compile(r"\b([A-Z][a-z]+)(?:'s| +(?:[a-z]+ed|was|had|said|felt|saw|heard|took|let|knew|went))\b")
_WORD = re.compile(r"[^\W\d_]{2,}")


def names_in(text: str) -> set[str]:
    """Return the words that have a capital where no sentence or speech begins, or that open as a subject would."""
    prose = Prose(text)
    starts = {start for start, _ in prose.sentences}
    capitals = (found for found in _WORD.finditer(prose.plain) if found[0][0].isupper() and found.start() not in starts)
    inside = {found[0] for found in capitals if prose.plain[found.start() - 1] not in "\"'«"}
    common = {*english().features[0], *_WORD.findall(text)}
    return inside | {word for word in _SUBJECT.findall(prose.plain) if word.lower() not in common}


def lost(before: str, after: str, *, quotations: bool, names: set[str] | None = None) -> list[str]:
    """Return what `after` no longer has, and any figure or citation that it made up."""
    old, new = Prose(before), Prose(after)
    had, has = ({found[0] for found in _EXACT.finditer(text)} for text in (before, after))
    missing = (had ^ has) | (set(_SPELLED.findall(old.lower)) - set(_SPELLED.findall(new.lower)))
    # German gives every noun a capital, so there a capital does not show a name.
    if old.language != "de":
        missing |= (names or names_in(before)) & (set(_WORD.findall(old.plain)) - set(_WORD.findall(new.plain)))
    if quotations:
        spoken = (
            normalised(old.plain[slice(*found.span())]).strip("\"',.") for found in re.finditer('"+', old.narration)
        )
        kept = normalised(new.plain)
        missing |= {words for words in spoken if words not in kept}
    return sorted(missing)
