"""Exact edits that the author describes in words."""

from ..domain.errors import BadInput
from .paragraphs import joined, paragraphs

_STRAIGHT = str.maketrans("‘’“”", "''\"\"")


def with_paragraph(text: str, number: int, new: str, *, after: bool = False) -> str:
    """Replace a paragraph, which an empty text removes, or add one after it."""
    blocks = paragraphs(text)
    if not 1 - after <= number <= len(blocks):
        raise BadInput(f"There is no paragraph {number}. This text has {len(blocks)}.")
    return joined([*blocks[: number - (not after)], new.strip("\n"), *blocks[number:]])


def with_words(text: str, old: str, new: str) -> str:
    """Replace words that stand exactly once. Straight quotation marks match curly ones."""
    plain, wanted = text.translate(_STRAIGHT), old.translate(_STRAIGHT)
    if not wanted or (start := plain.find(wanted)) < 0:
        raise BadInput(f"“{old}” is not in the text, so nothing was changed. Give the words exactly.")
    if start != plain.rfind(wanted):
        raise BadInput(f"“{old}” stands more than once, so nothing was changed. Give more of the words around it.")
    return text[:start] + new + text[start + len(old) :]
