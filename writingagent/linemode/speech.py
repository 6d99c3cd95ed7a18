"""A view as whole sentences, for the ear."""

import re
from collections.abc import Iterator

from ..commands.parsing import spelled
from ..domain.views import Bars, Block, Changes, Fields, Hunk, Item, Items, Note, Prose, Table, View, counted
from ..text.diff import Pair, word_runs
from ..text.excerpts import numbered
from ..text.harmless import harmless
from ..text.paragraphs import one_line, paragraphs

_TONES = {"warn": "Warning: ", "bad": "Problem: "}
_ENDED = re.compile(r"""[.!?…:。！？]["'”’»)`*_]*$""")
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3})([^\s*](?:[^*]*[^\s*])?)\1(?![\w*])")
_CONTEXT = 3
_MOST_ROWS = 6


def sentence(text: str) -> str:
    text = closed(text)
    return text[:1].upper() + text[1:]


def closed(text: str) -> str:
    """End a line without touching its first word, which may be an id or a setting."""
    text = one_line(text)
    return text + ("." if text and not _ENDED.search(text) else "")


def spoken(view: View) -> list[str]:
    """Return the view's lines. Items are numbered straight through it, as `items_of` lists them."""
    lines, first = [closed(view.title)], 1
    for block in view.blocks:
        lines += _block(block, first)
        first += len(block.items) if isinstance(block, Items) else 0
    return [harmless(line) for line in lines if line]


def abridged(view: View) -> View:
    """Return the view with each long table put off until it is asked for."""
    blocks = (
        Note(f"A table of {len(block.rows):,} rows is left out. Type again to hear it.")
        if isinstance(block, Table) and len(block.rows) > _MOST_ROWS
        else block
        for block in view.blocks
    )
    return View(view.title, tuple(blocks), view.next)


def spoken_steps(view: View) -> list[str]:
    return [harmless(f"Next: {step.label}, with {spelled(step)}") for step in view.next]


def items_of(view: View) -> list[Item]:
    return [item for block in view.blocks if isinstance(block, Items) for item in block.items]


def spoken_item(item: Item) -> str:
    place = f"In chapter {item.unit}" if item.unit else "Quote"
    quoted = one_line(item.quote) not in one_line(item.text)
    unplaced = item.unit and not re.search(rf"(?i)\b(chapter|section) {item.unit}\b", item.text)
    where = f"{place}: “{one_line(item.quote)}”" if quoted else f"Chapter {item.unit}" if unplaced else ""
    return " ".join(filter(None, map(closed, (item.text, where, item.detail))))


def spoken_paragraph(paragraph: str) -> str:
    if re.fullmatch(r"\s*([*_-]\s*){3,}", paragraph):
        return "Scene break."
    if heading := re.fullmatch(r"#{1,6} +(.*)", paragraph):
        return closed(f"Heading: {heading[1]}")
    return paragraph if "`" in paragraph else _EMPHASIS.sub(r"\2", paragraph)


def spoken_edit(hunk: Hunk, shown: Pair) -> str:
    doubt = f" In doubt: {closed(hunk.doubt)} It reads: {closed(' '.join(shown.before.split()))}"
    return spoken_change(shown) + (doubt if hunk.doubt else "")


def spoken_change(hunk: Pair) -> str:
    if not hunk.before:
        return closed(f"Added, at paragraph {hunk.number}: '{hunk.after}'")
    if not hunk.after:
        return closed(f"Removed, at paragraph {hunk.number}: '{hunk.before}'")
    changes = []
    before = ""
    removed = ""
    added = ""
    for kind, text in [*word_runs(hunk.before, hunk.after), ("same", "")]:
        if kind == "same":
            changes.append(_phrase(one_line(removed), one_line(added), " ".join(before.split()[-_CONTEXT:])[-40:]))
            before, removed, added = text, "", ""
        elif kind == "removed":
            removed += text
        else:
            added += text
    return f"Paragraph {hunk.number}: {'; '.join(filter(None, changes)) or 'only the spacing changed'}."


def _phrase(removed: str, added: str, after: str) -> str:
    if removed and added:
        return f"'{removed}' became '{added}'"
    place = f"after '{after}'" if after else "at the start"
    return f"'{removed}' was removed {place}" if removed else f"'{added}' was added {place}" if added else ""


def _row(columns: tuple[str, ...], row: tuple[str, ...]) -> str:
    """Return "Chapter 4. Low Water. State: planned. 900 words.", naming a column only where the ear needs it."""
    parts = []
    for index, (name, cell) in enumerate(zip(columns, row, strict=False)):
        if name == "Words" and cell.replace(",", "").isdecimal():
            parts.append(counted(int(cell.replace(",", "")), "word"))
        elif index == 0 and name and cell.isdecimal():
            parts.append(f"{name} {cell}")
        elif cell and cell not in parts[:1]:
            parts.append(f"{name}: {cell}" if name not in ("", "Title") else cell)
    return " ".join(map(sentence, parts))


def _block(block: Block, first: int) -> Iterator[str]:
    if not isinstance(block, Note | Prose | Items):
        yield sentence(block.heading)
    match block:
        case Note(text, tone):
            yield from (_TONES.get(tone, "") + text).splitlines()
        case Prose(markdown):
            yield from map(spoken_paragraph, paragraphs(markdown))
        case Fields(pairs):
            yield from (sentence(f"{name}: {value or 'none'}") for name, value in pairs)
        case Items(items, heading):
            yield sentence(f"{heading}, {counted(len(items), 'item')}" if heading else counted(len(items), "item"))
            yield from (f"{number}. {spoken_item(item)}" for number, item in enumerate(items, first))
        case Table(columns, rows):
            yield from (_row(columns, row) for row in rows)
        case Bars(bars):
            yield from (closed(f"{label}: {shown}") for label, _, shown in bars)
        case Changes():
            found = numbered(block)
            yield "" if found else "The two texts are the same."
            total = "" if block.edits and block.heading else f" of {len(found)}"
            yield from (f"Change {hunk.number}{total}. {spoken_edit(hunk, shown)}" for hunk, shown in found)
