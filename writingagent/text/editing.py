"""Exact edits that the author describes in words."""

from ..domain.errors import BadInput
from .anchors import chosen
from .paragraphs import joined, paragraphs


def with_paragraph(text: str, number: int, new: str, *, after: bool = False) -> str:
    """Replace a paragraph, which an empty text removes, or add one after it."""
    blocks = paragraphs(text)
    if not 1 - after <= number <= len(blocks):
        raise BadInput(f"There is no paragraph {number}. This text has {len(blocks)}.")
    return joined([*blocks[: number - (not after)], new.strip("\n"), *blocks[number:]])


def with_words(text: str, old: str, new: str, occurrence: int | None = None) -> str:
    """Replace one copy of some words. Spaces given at their ends are replaced too, where the text has them."""
    start, end = chosen(text, old, occurrence, "").span
    lead, trail = old[: len(old) - len(old.lstrip())], old[len(old.rstrip()) :]
    return text[:start].removesuffix(lead) + new + text[end:].removeprefix(trail)
