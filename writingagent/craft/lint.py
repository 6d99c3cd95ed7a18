"""Everything that code can say about a text."""

from .layers import Register
from .prose import Mark

__all__ = ["Mark", "marks"]


def marks(text: str, register: str | Register = "", language: str = "en") -> list[Mark]:
    """Return the spans to highlight, in order."""
    return []
