"""Sections as HTML that is also well-formed XML. All text is escaped, and no tag comes from the manuscript."""

import re
from collections.abc import Callable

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

_TAGS = ((CODE, "code"), (ITALIC, "em"), (BOLD, "strong"), (STRUCK, "del"), (RAISED, "sup"))
# A kind of section, its EPUB type, and its ARIA role if it has one.
SEMANTICS = {
    "title": ("titlepage", ""), "copyright": ("copyright-page", ""), "contents": ("toc", ""), "figures": ("loi", ""),
    "notes": ("endnotes", ""), "about-the-author": ("contributors", ""),
} | {
    kind: (kind, f"doc-{kind}")
    for kind in ("chapter", "part", "dedication", "epigraph", "foreword", "preface", "afterword", "acknowledgments",
                 "appendix", "glossary", "bibliography", "index")
}  # fmt: skip


def escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def quoted(text: str) -> str:
    """Return an attribute's value, with its quotation marks."""
    return '"' + escape(text).replace('"', "&quot;") + '"'


class Markup:
    """`picture` gives a figure's address and `link` an anchor's. `top` is the heading level of a section's title."""

    def __init__(
        self,
        book: Book,
        picture: Callable[[str], str],
        link: Callable[[str], str] = "#{}".format,
        *,
        top: int = 2,
        epub: bool = False,
    ) -> None:
        self.book, self._picture, self._link, self._top, self._epub = book, picture, link, top, epub
        self._anchor, self._notes_before = "", 0

    def section(self, section: Division) -> str:
        self._anchor = section.anchor
        name, role = SEMANTICS.get(section.kind, ("", ""))
        head = ""
        if section.title:
            label = f'<p class="chapter-number">{escape(section.label)}</p>' if section.label else ""
            head = f"<header>{label}<h{self._top}>{escape(section.title)}</h{self._top}></header>\n"
        body = self.blocks(section.blocks) + self._notes(section)
        if self.book.layout == "article":
            self._notes_before += len(section.notes)
        kind = section.kind if name else "matter"
        attributes = f'id="{section.anchor}" class="{kind}-page"{self._type(name)}' + (
            f' role="{role}"' if role else ""
        )
        return f"<section {attributes}>\n{head}{body}</section>\n"

    def blocks(self, blocks: Blocks) -> str:
        return "".join(map(self.block, blocks))

    def block(self, block: Block) -> str:
        match block:
            case Paragraph(runs, role, anchor):
                tag, kind = "h1" if role == "title" else "p", "verse" if block.verse else role
                attributes = (f' class="{kind}"' if kind else "") + (f' id="{anchor}"' if anchor else "")
                return f"<{tag}{attributes}>{self.runs(runs)}</{tag}>\n"
            case Heading(runs, level, anchor):
                tag = f"h{self._top + level}"
                return f'<{tag} id="{anchor}" class="level-{level}">{self.runs(runs)}</{tag}>\n'
            case SceneBreak():
                return '<hr class="scene"/>\n'
            case Quote(blocks):
                return f"<blockquote>\n{self.blocks(blocks)}</blockquote>\n"
            case Listing(items, start):
                opening = "ul" if start is None else "ol" if start == 1 else f'ol start="{start}"'
                return f"<{opening}>\n{''.join(map(self._item, items))}</{opening[:2]}>\n"
            case Code(text, language):
                named = f' class="language-{language}"' if re.fullmatch(r"[\w+#-]+", language) else ""
                return f"<pre><code{named}>{escape(text)}</code></pre>\n"
            case Table():
                return self.table(block)
            case Figure(source, alt, caption, label, anchor):
                number = f'<span class="figure-number">{escape(label)}</span>' if label else ""
                legend = f"<figcaption>{number}{escape(caption)}</figcaption>" if caption else ""
                return (
                    f'<figure id="{anchor}"><img src="{self._picture(source)}" alt={quoted(alt)}/>{legend}</figure>\n'
                )
            case Entry():
                return f'<p class="entry depth-{block.level}">{self.runs(as_paragraph(block).runs)}</p>\n'

    def table(self, table: Table) -> str:
        def row(cells: tuple[Runs, ...], tag: str) -> str:
            aligned = zip(cells, table.aligns, strict=True)
            return f"<tr>{''.join(f'<{tag} class={quoted(a)}>{self.runs(c)}</{tag[:2]}>' for c, a in aligned)}</tr>\n"

        head = row(table.rows[0], 'th scope="col"')
        body = "".join(row(cells, "td") for cells in table.rows[1:])
        return f"<table>\n<thead>{head}</thead>\n{f'<tbody>{body}</tbody>' if body else ''}</table>\n"

    def runs(self, runs: Runs) -> str:
        return "".join(map(self._run, runs))

    def mark(self, note: int) -> str:
        place = f"{self._anchor}-n{note}"
        attributes = f'id="{place}-mark" href="#{place}" role="doc-noteref"{self._type("noteref")}'
        return f"<sup><a {attributes}>{self._notes_before + note}</a></sup>"

    def _run(self, run: Run) -> str:
        if run.note:
            return self.mark(run.note)
        text = escape(run.text).replace("\n", "<br/>\n")
        for style, tag in _TAGS if run.style else ():
            text = f"<{tag}>{text}</{tag}>" if run.style & style else text
        if run.href:
            return f"<a href={quoted(self._link(run.href[1:]) if run.href[0] == '#' else run.href)}>{text}</a>"
        return text

    def _item(self, blocks: Blocks) -> str:
        if blocks and isinstance(blocks[0], Paragraph) and not any(isinstance(b, Paragraph) for b in blocks[1:]):
            return f"<li>{self.runs(blocks[0].runs)}{self.blocks(blocks[1:])}</li>\n"
        return f"<li>{self.blocks(blocks)}</li>\n"

    def _notes(self, section: Division) -> str:
        notes = []
        for number, blocks in enumerate(section.notes, 1):
            place, text = f"{section.anchor}-n{number}", self.blocks(blocks)
            back = f'<a href="#{place}-mark" role="doc-backlink">{self._notes_before + number}.</a>'
            text = f"<p>{back} {text[3:]}" if text.startswith("<p>") else f"<p>{back}</p>{text}"
            notes.append(f'<aside id="{place}" role="doc-footnote"{self._type("footnote")}>{text}</aside>\n')
        return f'<section class="footnotes"{self._type("footnotes")}>\n{"".join(notes)}</section>\n' if notes else ""

    def _type(self, name: str) -> str:
        return f' epub:type="{name}"' if self._epub and name else ""


def direction(language: str) -> str:
    return "rtl" if language.partition("-")[0] in ("ar", "fa", "he", "ur") else "ltr"
