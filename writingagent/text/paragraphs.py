"""Paragraphs and sentences."""

import re

_FENCE = re.compile(r"^ {0,3}(?:```|~~~)", re.M)
_BREAK = re.compile(r"(\n(?:[ \t]*\n)+)")
_SENTENCE_END = re.compile(
    r"""(?<!\bMr)(?<!\bMrs)(?<!\bMs)(?<!\bDr)(?<!\bSt)(?<![.!?…])[.!?…]++["'”’»)*_]*+"""
    r"""(?=\s++[^a-z\s]|\s*+$)|[。！？]+[」』”]*|\n\n"""
)


def paragraphs(text: str) -> list[str]:
    """Split at blank lines. A fenced code block stays in one piece."""
    pieces = _BREAK.split(text.strip("\n"))
    found: list[str] = []
    fenced = False
    for index in range(0, len(pieces), 2):
        piece = pieces[index]
        if fenced:
            found[-1] += pieces[index - 1] + piece
        elif piece.strip():
            found.append(piece)
        if "```" in piece or "~~~" in piece:
            fenced ^= len(_FENCE.findall(piece)) % 2 == 1
    return found


def paragraph_spans(text: str) -> list[tuple[int, int]]:
    """Return the start and end of each paragraph."""
    spans, end = [], 0
    for paragraph in paragraphs(text):
        start = text.index(paragraph, end)
        end = start + len(paragraph)
        spans.append((start, end))
    return spans


def joined(blocks: list[str] | tuple[str, ...]) -> str:
    return "\n\n".join(block for block in blocks if block)


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Return the start and end of each sentence."""
    spans, start = [], 0
    for end in [*(match.end() for match in _SENTENCE_END.finditer(text)), len(text)]:
        piece = text[start:end]
        if kept := piece.strip():
            first = end - len(piece.lstrip())
            spans.append((first, first + len(kept)))
        start = end
    return spans


def ending(text: str, characters: int) -> str:
    """Return as much of the end of the text as fits, starting at a paragraph where one is near."""
    if len(text) <= characters:
        return text
    tail = text[len(text) - max(0, characters) :]
    return tail.partition("\n\n")[2] or tail


def one_line(text: str) -> str:
    return " ".join(text.split())
