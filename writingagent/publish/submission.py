"""What the standard manuscript format puts on the first page, and at the top of the others."""

from ..text.blocks import prose
from ..text.counting import count_words
from .book import Book


def contact_lines(book: Book) -> list[str]:
    return [line for key in ("author", "address", "phone", "email") for line in book.facts.get(key, "").splitlines()]


def length_line(book: Book) -> str:
    """The count is rounded as editors expect: to a hundred words, or for a novel to a thousand."""
    words = sum(count_words(prose(chapter.blocks)) for chapter in book.chapters)
    rounded = round(words, -3 if words > 20_000 else -2) or words
    return f"about {rounded:,} words" if book.language.startswith("en") else f"≈ {rounded}"


def running_head(book: Book) -> str:
    """Return what stands before the page number: the surname and the start of the title."""
    title = " ".join(book.title.split()[:4])[:40].upper()
    return "".join(f"{part} / " for part in (*book.author.split()[-1:], title))
