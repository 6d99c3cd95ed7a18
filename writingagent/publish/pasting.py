"""Copy to paste into Medium or Substack: a bare page with only what their editors keep."""

from ..text.blocks import Block, Code, Figure, Heading, Paragraph, Table
from .book import Book, Division
from .formats.html import page
from .formats.markup import Markup, escape
from .formats.text import table

# How many levels of heading are used under the title.
PLATFORMS = {"medium": 2, "substack": 4}
_STYLES = "body { max-width: 40em; margin: 2em auto; font-family: Georgia, serif; }\n"


class _Pasted(Markup):
    """The editors have no tables and lose anchors, and their pictures must be uploaded."""

    def __init__(self, book: Book, levels: int) -> None:
        super().__init__(book, str)
        self._deepest = levels + 1

    def section(self, section: Division) -> str:
        heading = f"<h2>{escape(section.title)}</h2>\n" if section.title else ""
        notes = [
            f"<p>[{number}] {self.blocks(note).removeprefix('<p>')}"
            for number, note in enumerate(section.notes, self._notes_before + 1)
        ]
        text = heading + self.blocks(section.blocks) + "".join(notes)
        self._notes_before += len(notes)
        return text

    def block(self, block: Block) -> str:
        match block:
            case Table():
                return super().block(Code(table(block)))
            case Figure():
                return f"<p><em>{escape(f'[Upload images/{block.source} here] {block.legend}')}</em></p>\n"
            case Heading(runs, level):
                return f"<h{min(self._deepest, level + 2)}>{self.runs(runs)}</h{min(self._deepest, level + 2)}>\n"
            case Paragraph(_, "byline"):
                return ""
        return super().block(block)

    def mark(self, note: int) -> str:
        return f"[{self._notes_before + note}]"


def paste_ready(book: Book, platform: str) -> str:
    markup = _Pasted(book, PLATFORMS[platform])
    sections = [s for s in book.sections if s.place == "body" or s.kind in ("title", "notes", "bibliography")]
    return page(book, "".join(map(markup.section, sections)), _STYLES)
