"""Making a text fit a limit: in pieces, or cut short."""

from collections.abc import Iterator
from math import ceil

from .counting import count_tokens
from .paragraphs import one_line, sentence_spans


def in_pieces(text: str, room: int) -> Iterator[str]:
    """Cut a text into even pieces of at most `room` tokens, at a paragraph, else a sentence, else a word."""
    while (tokens := count_tokens(text)) > room:
        size = len(text) // ceil(tokens / room)
        end = text.rfind("\n\n", size // 2, size)
        if end < 0:
            stops = [stop for _, stop in sentence_spans(text[:size])[:-1] if stop > size // 2]
            end = max(stops, default=text.rfind(" ", size // 2, size) + 1 or size)
        yield text[:end]
        text = text[end:].lstrip()
    yield text


def cut(text: str, tokens: int) -> str:
    """Return as much of the start of the text as fits."""
    size = count_tokens(text)
    return text if size <= tokens else text[: len(text) * tokens // size].rstrip() + "…"


def shortened(text: str, characters: int) -> str:
    """Return the text on one line that fits, ending at a word unless that would lose most of it."""
    text = one_line(text[: characters * 4])
    if len(text) <= characters:
        return text
    words = text[:characters].rpartition(" ")[0]
    return (words if len(words) >= characters // 2 else text[: characters - 1]).rstrip(",;: ") + "…"
