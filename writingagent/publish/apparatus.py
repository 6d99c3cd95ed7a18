"""The lists that are computed at every export: contents, figures, endnotes and index."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from ..text.blocks import (
    RAISED,
    Block,
    Blocks,
    Entry,
    Figure,
    Heading,
    Listing,
    Paragraph,
    Run,
    Runs,
    leaves,
    opening_runs,
    plain,
    prose,
    with_runs,
)
from ..text.terms import terms
from .book import Division


def contents(sections: Sequence[Division]) -> Blocks:
    entries, in_part = [], False
    for section in sections:
        in_part = section.kind == "part" or (in_part and section.place == "body")
        if section.title and section.kind != "contents":
            level = int(in_part and section.kind == "chapter")
            entries.append(Entry(section.title, ((section.anchor, section.name),), section.number, level))
    return tuple(entries)


def figure_list(sections: Sequence[Division]) -> Blocks:
    figures = [block for section in sections for block in leaves(section.blocks) if isinstance(block, Figure)]
    return tuple(Entry(f.legend, ((f.anchor, f.legend),)) for f in figures if f.caption)


def endnotes(section: Division) -> tuple[Division, Blocks]:
    """Return the chapter with links in place of its footnotes, and the notes under its title."""

    def linked(runs: Runs) -> Runs:
        return tuple(Run(str(r.note), RAISED, f"#{section.anchor}-e{r.note}") if r.note else r for r in runs)

    blocks: list[Block] = [Heading((Run(section.name),), 2, f"{section.anchor}-notes")] if section.notes else []
    for number, note in enumerate(section.notes, 1):
        first, rest = opening_runs(note)
        back = Run(f"{number}.", href=f"#{section.anchor}")
        blocks += [Paragraph((back, Run(" "), *first), "hanging", f"{section.anchor}-e{number}"), *rest]
    return replace(section, blocks=with_runs(section.blocks, linked), notes=()), tuple(blocks)


class Finder:
    """Finds which of an index's terms a text has, in one pass over the text. A term's other names follow a `;`."""

    def __init__(self, entries: Iterable[str]) -> None:
        self._by_first_word: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for entry in entries:
            for words in filter(None, map(terms, entry.split(";"))):
                self._by_first_word[words[0]].append((entry, f" {' '.join(words)} "))

    def found_in(self, text: str) -> set[str]:
        words = terms(text)
        spaced = f" {' '.join(words)} "
        present = self._by_first_word.keys() & words
        return {entry for word in present for entry, phrase in self._by_first_word[word] if phrase in spaced}


def index(listed: Blocks, chapters: Sequence[Division]) -> Blocks:
    """Turn the page's list of terms into entries. A term that the text never uses is left out."""
    wanted = [plain(b.runs) for b in leaves(b for b in listed if isinstance(b, Listing)) if isinstance(b, Paragraph)]
    finder, places = Finder(wanted), defaultdict(list)
    for chapter in chapters:
        for entry in finder.found_in(prose(chapter.blocks)):
            places[entry].append((chapter.anchor, chapter.number or chapter.title))
    entries = [Entry(entry, tuple(places[entry]), term=True) for entry in sorted(places, key=lambda e: (terms(e), e))]
    return (*(block for block in listed if not isinstance(block, Listing)), *entries) if entries else ()


def headword(entry: Entry) -> str:
    return entry.text.partition(";")[0].strip()


def as_paragraph(entry: Entry) -> Paragraph:
    """Return an entry as linked text, for formats that have no page numbers."""
    links = [Run(name, href=f"#{anchor}") for anchor, name in entry.places]
    if entry.term:
        links = [Run(headword(entry)), *(run for link in links for run in (Run(", "), link))]
    return Paragraph(tuple(links), "hanging")
