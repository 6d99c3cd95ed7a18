"""Plain text. A paragraph is one line, emphasis is between underscores, and code is exactly as written."""

from unicodedata import east_asian_width

from ...text.blocks import (
    BOLD,
    CODE,
    ITALIC,
    RAISED,
    STRUCK,
    Block,
    Blocks,
    Code,
    Entry,
    Figure,
    Heading,
    Listing,
    Paragraph,
    Quote,
    Run,
    Runs,
    SceneBreak,
    Table,
)
from ..apparatus import as_paragraph
from ..book import Book, Division
from ..options import Options
from .markdown import indented

_MARKS = ((ITALIC, "_"), (BOLD, "*"), (STRUCK, "~"))
_WIDEST_RULE = 72


def render(book: Book, options: Options) -> bytes:
    return ("\n\n\n".join(map(_section, book.sections)) + "\n").encode()


def _section(section: Division) -> str:
    heading = "\n".join(filter(None, [section.label, _underlined(section.title, "=")])) if section.title else ""
    notes = [indented(_blocks(note), f"[{number}] ", "    ") for number, note in enumerate(section.notes, 1)]
    return "\n\n".join(filter(None, [heading, _blocks(section.blocks), *notes]))


def _blocks(blocks: Blocks) -> str:
    return "".join(_block(block) + ("\n" if isinstance(block, Entry) else "\n\n") for block in blocks).rstrip("\n")


def _block(block: Block) -> str:
    match block:
        case Paragraph(runs):
            return _runs(runs)
        case Heading(runs):
            return _underlined(_runs(runs), "-")
        case SceneBreak():
            return "* * *"
        case Quote(blocks):
            return indented(_blocks(blocks), "    ", "    ")
        case Listing(items, start):
            marks = ["- " if start is None else f"{start + n}. " for n in range(len(items))]
            return "\n".join(indented(_blocks(i), m, " " * len(m)) for i, m in zip(items, marks, strict=True))
        case Code(text):
            return text
        case Table():
            return table(block)
        case Figure():
            return f"[{block.legend or block.alt}]"
        case Entry():
            return "  " * block.level + _runs(as_paragraph(block).runs)


def table(block: Table) -> str:
    """Return the table in aligned columns."""
    rows = [[_runs(cell).replace("\n", " ") for cell in row] for row in block.rows]
    widths = [min(_WIDEST_RULE, max(map(_width, column))) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])

    def padded(cell: str, width: int, align: str) -> str:
        spare = max(0, width - _width(cell))
        before = {"left": 0, "center": spare // 2, "right": spare}[align]
        return " " * before + cell + " " * (spare - before)

    return "\n".join("  ".join(map(padded, row, widths, block.aligns)).rstrip() for row in rows)


def _runs(runs: Runs) -> str:
    return "".join(map(_run, runs))


def _run(run: Run) -> str:
    if run.note or run.style & RAISED:
        return f"[{run.note or run.text}]"
    text = run.text
    if run.style and not run.style & CODE and (core := text.strip()):
        marks = "".join(mark for style, mark in _MARKS if run.style & style)
        text = text.replace(core, marks + core + marks[::-1], 1)
    shown = run.href[:1] in ("", "#") or run.href.removeprefix("mailto:") == run.text
    return text if shown else f"{text} ({run.href})"


def _underlined(text: str, rule: str) -> str:
    return f"{text}\n{rule * min(_WIDEST_RULE, _width(text))}"


def _width(text: str) -> int:
    return sum(2 if east_asian_width(letter) in "WF" else 1 for letter in text)
