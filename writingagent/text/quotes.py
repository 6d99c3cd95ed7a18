"""Finding a quotation in a text, and replacing it exactly."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable

from ..domain.anchors import Span

_DOUBLE, _SINGLE = '"“”„«»', "'‘’‚"
_EMPHASIS, _EMPHASIS_RUN = re.compile(r"[*_]"), re.compile(r"[*_]+")
_PLAIN = str.maketrans(dict.fromkeys(_DOUBLE, '"') | dict.fromkeys(_SINGLE, "'"))


def straightened(text: str) -> str:
    return text.translate(_PLAIN)


def normalised(text: str) -> str:
    """Return the text with one kind of space and of quotation mark."""
    return " ".join(straightened(text).split())


def occurrences(text: str, quote: str) -> list[Span]:
    """Return every place where the quote stands, whatever its spaces, quotation marks and emphasis."""
    return _matches(text, quote) or _without_emphasis(text, quote)


def places(text: str, quote: str) -> list[Span]:
    """Return every place where the quote stands. Marks or an ellipsis that a model put around it are ignored."""
    return occurrences(text, quote) or occurrences(text, quote.strip(f"{_DOUBLE}{_SINGLE}… ."))


def locate(text: str, quote: str) -> Span | None:
    """Return the first place where the quote stands, to see that it does. To keep or change a place, anchor it."""
    if quote.strip() and (start := text.find(quote)) >= 0:
        return start, start + len(quote)
    return next(iter(places(text, quote)), None)


def _matches(text: str, quote: str) -> list[Span]:
    words = normalised(quote).split()
    # Compiling a pattern costs far more than seeing that one of its words is missing.
    if not words or not all(word in text for word in words if '"' not in word and "'" not in word):
        return []
    pattern = r"\s+".join(map(re.escape, words)).replace('"', f"[{_DOUBLE}]").replace("'", f"[{_SINGLE}]")
    return [match.span() for match in re.finditer(pattern, text)]


def _without_emphasis(text: str, quote: str) -> list[Span]:
    """A span that holds one mark of a pair takes in the other, if that stands right beside it."""
    if not _EMPHASIS.search(text) and not _EMPHASIS.search(quote):
        return []
    if not (found := _matches(_EMPHASIS.sub("", text), _EMPHASIS.sub("", quote))):
        return []
    marks = [mark.start() - n for n, mark in enumerate(_EMPHASIS.finditer(text))]
    spans = []
    for first, last in found:
        start, end = first + bisect_right(marks, first), last + bisect_left(marks, last)
        if len(runs := _EMPHASIS_RUN.findall(text, start, end)) % 2 or len(runs) == 2:
            opened, closed = text[:start].endswith(runs[0]), text.startswith(runs[-1], end)
            closed = closed and (len(runs) == 2) == opened
            start -= len(runs[0]) * (opened and (closed or len(runs) % 2))
            end += len(runs[-1]) * closed
        spans.append((start, end))
    return spans


def apply_edits(
    text: str, edits: Iterable[tuple[str, str]], where: Callable[[str], list[Span]] | None = None
) -> tuple[str, list[tuple[str, str]]]:
    """Make each replacement whose passage stands exactly once, or else at the places that `where` gives for it.

    Return the text and the edits that were refused.
    """
    placed: list[tuple[int, int, str]] = []
    refused = []
    for find, replacement in dict.fromkeys(edits):
        spans = where(find) if where else occurrences(text, find)
        clashes = any(start < b and a < end for a, b in spans for start, end, _ in placed)
        if clashes or not spans or (len(spans) > 1 and not where):
            refused.append((find, replacement))
        else:
            placed += [(*span, replacement.strip()) for span in spans]
    for start, end, replacement in sorted(placed, reverse=True):
        text = text[:start] + replacement + text[end:] if replacement else closed_up(text[:start], text[end:])
    return text, refused


def closed_up(before: str, after: str) -> str:
    """Join the two sides of a deletion with the wider of the two gaps."""
    left, right = before.rstrip(), after.lstrip()
    gaps = before[len(left) :], after[: len(after) - len(right)]
    if not left or not right:
        return left + right
    gap = max(gaps, key=lambda gap: (gap.count("\n"), len(gap)))
    closes = right[0] in ",.;:!?”)" or (right[0] in "\"'’" and not right[1:2].strip() and not gaps[1])
    return left + (gap if "\n" in gap or not closes else "") + right
