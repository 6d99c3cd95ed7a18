"""Markdown, with the notes numbered through the whole piece."""

import re
from urllib.parse import quote

from ...documents.escaping import escape_inline, escape_line_starts
from ...research.escaping import literal
from ...text.blocks import (
    BOLD,
    CODE,
    ITALIC,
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
    leaves,
    plain,
)
from ...text.code import fence_for
from ..apparatus import as_paragraph
from ..book import Book, Division
from ..options import Options

_MARKS = ((STRUCK, "~~"), (BOLD, "**"), (ITALIC, "*"))
_MAYBE_MARKUP = re.compile(r"[\\*_`\[\]<&~]")
_ALIGNS = {"left": "---", "center": ":-:", "right": "--:"}


def render(book: Book, options: Options) -> bytes:
    names = {section.anchor: section.title for section in book.sections}
    names |= {b.anchor: plain(b.runs) for s in book.sections for b in leaves(s.blocks) if isinstance(b, Heading)}
    writer = Markdown(names, quote(options.pictures))
    return ("\n\n".join(map(writer.section, book.sections)) + "\n").encode()


def escape(text: str) -> str:
    return escape_inline(text) if _MAYBE_MARKUP.search(text) else text


def indented(text: str, first: str, rest: str) -> str:
    """Prefix every line, leaving no space at the end of an empty one."""
    head, *others = text.split("\n")
    return "\n".join([first + head, *(rest + line if line else rest.rstrip() for line in others)])


class Markdown:
    """`headings` gives the text of the heading at each anchor, which is how markdown links to it."""

    def __init__(self, headings: dict[str, str], pictures: str) -> None:
        self._headings = headings
        self._pictures = pictures
        self._notes_before = 0

    def section(self, section: Division) -> str:
        heading = f"{'#' if section.kind == 'part' else '##'} {escape(section.title)}" if section.title else ""
        notes = [
            indented(self.blocks(note), f"[^{number}]: ", "    ")
            for number, note in enumerate(section.notes, self._notes_before + 1)
        ]
        text = "\n\n".join(filter(None, [heading, self.blocks(section.blocks), *notes]))
        self._notes_before += len(notes)
        return text

    def blocks(self, blocks: Blocks) -> str:
        pieces, last = [], None
        for block in blocks:
            pieces += ["\n" if isinstance(block, Entry) and isinstance(last, Entry) else "\n\n", self._block(block)]
            last = block
        return "".join(pieces[1:])

    def _block(self, block: Block) -> str:
        match block:
            case Paragraph(runs, "title"):
                return f"# {self._runs(runs)}"
            case Paragraph(runs):
                text = self._runs(runs)
                if "\n" in text or not text[:1].isalpha():
                    text = escape_line_starts(text).replace("\n", "\\\n")
                return text
            case Heading(runs, level):
                return f"{'#' * (level + 2)} {self._runs(runs)}".replace("\n", " ")
            case SceneBreak():
                return "* * *"
            case Quote(blocks):
                return indented(self.blocks(blocks), "> ", "> ")
            case Listing(items, start):
                marks = ["- " if start is None else f"{start + n}. " for n in range(len(items))]
                texts = [indented(self.blocks(i), m, " " * len(m)) for i, m in zip(items, marks, strict=True)]
                return ("\n\n" if any(len(item) > 1 for item in items) else "\n").join(texts)
            case Code(text, language):
                fence = fence_for(text, 3)
                return f"{fence}{language.replace('`', '')}\n{text}\n{fence}"
            case Table(rows, aligns):
                cells = [[self._runs(cell).replace("|", "\\|").replace("\n", "<br>") for cell in row] for row in rows]
                cells.insert(1, [_ALIGNS[align] for align in aligns])
                return "\n".join(f"| {' | '.join(row)} |" for row in cells)
            case Figure(source, alt):
                title = ' "' + re.sub(r'["\\]', r"\\\g<0>", block.legend) + '"' if block.caption else ""
                return f"![{literal(alt)}]({self._pictures}/{source}{title})"
            case Entry():
                return f"{'  ' * block.level}- {self._runs(as_paragraph(block).runs)}"

    def _runs(self, runs: Runs) -> str:
        """A mark stays open over as many runs as share it, and no space comes just inside one."""
        if len(runs) == 1 and not (runs[0].style or runs[0].href or runs[0].note):
            return escape(runs[0].text)
        pieces: list[str] = []
        opened: list[tuple[int, str]] = []
        gap = ""
        for index, run in enumerate((*runs, Run("", note=-1))):
            core = run.text if run.style & CODE else run.text.strip()
            if not (core or run.note):
                gap += run.text
                continue
            while any(not run.style & style for style, _ in opened):
                pieces.append(opened.pop()[1])
            fresh = [mark for mark in _MARKS if run.style & mark[0] and mark not in opened]
            fresh.sort(key=lambda mark: not (runs[index + 1 : index + 2] and runs[index + 1].style & mark[0]))
            lead, _, trail = run.text.partition(core) if core else ("", "", "")
            pieces += [gap + lead, *(mark for _, mark in fresh), self._core(run, core) if run.note >= 0 else ""]
            opened, gap = opened + fresh, trail
        return "".join(pieces)

    def _core(self, run: Run, text: str) -> str:
        if run.note:
            return f"[^{self._notes_before + run.note}]"
        if run.style & CODE:
            pad = " " if "`" in text or (text[0] == text[-1] == " " and not text.isspace()) else ""
            text = f"{fence_for(text, 1)}{pad}{text}{pad}{fence_for(text, 1)}"
        else:
            text = literal(text) if run.href else escape(text)
        if run.href[:1] != "#":
            return f"[{text}]({run.href.replace('(', '%28').replace(')', '%29')})" if run.href else text
        if heading := self._headings.get(run.href[1:]):
            place = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
            return f"[{text}](#{place})"
        return f"\\[{text}\\]" if text.isdecimal() else text
