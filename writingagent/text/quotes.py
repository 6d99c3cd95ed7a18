"""Finding a quotation in a text, and replacing it exactly."""

import re
from collections.abc import Iterable

_DOUBLE, _SINGLE = '"“”„«»', "'‘’‚"
_PLAIN = str.maketrans(dict.fromkeys(_DOUBLE, '"') | dict.fromkeys(_SINGLE, "'"))

Span = tuple[int, int]


def normalised(text: str) -> str:
    """Return the text with one kind of space and of quotation mark."""
    return " ".join(text.translate(_PLAIN).split())


def occurrences(text: str, quote: str) -> list[Span]:
    """Return every place where the quote stands, whatever its spaces and quotation marks."""
    words = normalised(quote).split()
    # Compiling a pattern costs far more than seeing that one of its words is missing.
    if not words or not all(word in text for word in words if '"' not in word and "'" not in word):
        return []
    pattern = r"\s+".join(map(re.escape, words)).replace('"', f"[{_DOUBLE}]").replace("'", f"[{_SINGLE}]")
    return [match.span() for match in re.finditer(pattern, text)]


def locate(text: str, quote: str) -> Span | None:
    """Return the first place where the quote stands. Marks or an ellipsis that a model put around it are ignored."""
    if quote.strip() and (start := text.find(quote)) >= 0:
        return start, start + len(quote)
    found = occurrences(text, quote) or occurrences(text, quote.strip(f"{_DOUBLE}{_SINGLE}… ."))
    return found[0] if found else None


def apply_edits(text: str, edits: Iterable[tuple[str, str]]) -> tuple[str, list[tuple[str, str]]]:
    """Make each replacement whose passage stands exactly once. Return the text and the edits that were refused."""
    placed: list[tuple[int, int, str]] = []
    refused = []
    for find, replacement in dict.fromkeys(edits):
        spans = occurrences(text, find)
        if len(spans) != 1 or any(start < spans[0][1] and spans[0][0] < end for start, end, _ in placed):
            refused.append((find, replacement))
        else:
            placed.append((*spans[0], replacement.strip()))
    for start, end, replacement in sorted(placed, reverse=True):
        text = text[:start] + replacement + text[end:] if replacement else _closed_up(text[:start], text[end:])
    return text, refused


def _closed_up(before: str, after: str) -> str:
    """Join the two sides of a deletion with the wider of the two gaps."""
    left, right = before.rstrip(), after.lstrip()
    gaps = before[len(left) :], after[: len(after) - len(right)]
    if not left or not right:
        return left + right
    gap = max(gaps, key=lambda gap: (gap.count("\n"), len(gap)))
    return left + (gap if "\n" in gap or right[0] not in ",.;:!?" else "") + right
