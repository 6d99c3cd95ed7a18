"""Page sizes, in points."""

from .book import Book

_NAMED = {"a4": (595.28, 841.89), "a5": (419.53, 595.28), "b-format": (365.67, 561.26), "letter": (612.0, 792.0)}


def page_size(book: Book, trim: str) -> tuple[float, float]:
    """A manuscript goes on office paper whatever the book's trim: letter where English is American, else A4."""
    if book.layout == "manuscript" and trim not in ("a4", "letter"):
        trim = "letter" if book.language.lower() in ("en", "en-us", "en-ca") else "a4"
    elif trim == "auto":
        trim = "a4" if book.layout == "article" else "5.5x8.5" if book.fiction else "6x9"
    if trim in _NAMED:
        return _NAMED[trim]
    width, height = trim.split("x")
    return float(width) * 72, float(height) * 72
