"""A view as lines for the eye."""

import os
import re
import shlex
from collections.abc import Iterator
from itertools import zip_longest

from ..commands.parsing import spelled
from ..domain.views import Action, Bars, Block, Changes, Fields, Items, Note, Prose, Table, View
from ..text.harmless import harmless
from ..text.paragraphs import one_line
from .ink import Ink, cells, padded

_FIGURE = re.compile(r"[-+~$]*[\d,.]+ ?[%s×]?|")
_PLAIN = re.compile(r"[\w-]+").fullmatch
_MARKS = {"removed": ("[-", "-]"), "added": ("{+", "+}")}
_MARKED = re.compile(r"(\[-.*?-\]|\{\+.*?\+\})", re.S)
_BAR = 28
_CONTEXT = 60


def drawn(view: View, ink: Ink) -> list[str]:
    groups = [ink.wrapped(view.title, "bold")] if view.title else []
    for earlier, block in zip((None, *view.blocks), view.blocks, strict=False):
        heading = "" if isinstance(block, Note | Prose) else block.heading
        lines = ([ink(heading, "accent")] if heading else []) + list(_block(block, ink))
        if isinstance(earlier, Note) and isinstance(block, Note) and block.tone and block.tone == earlier.tone:
            groups[-1] += lines
        else:
            groups.append(lines)
    groups.append([ink("  or: " if n else "next: ", "dim") + _hint(step, ink) for n, step in enumerate(view.next)])
    return [line for group in groups if group for line in ("", *group)][1:]


def _hint(action: Action, ink: Ink) -> str:
    return ink(_for_a_shell(action), "accent") + ink(f"  # {one_line(action.label)}", "dim")


def _for_a_shell(action: Action) -> str:
    if os.name == "nt":
        return f"writing-agent {spelled(action)}"
    return f"writing-agent {spelled(action, lambda word: word if _PLAIN(word) else shlex.quote(word))}"


def _block(block: Block, ink: Ink) -> Iterator[str]:
    match block:
        case Note(text, tone):
            yield from ink.wrapped(text, tone)
        case Prose(markdown):
            for line in markdown.split("\n"):
                yield from ink.wrapped(line, "bold" if line.startswith("#") else "")
        case Fields(pairs):
            width = max((cells(name) for name, _ in pairs), default=0) + 2
            for name, value in pairs:
                yield from ink.wrapped(value, first=ink(padded(name, width), "dim"), indent=width)
        case Items():
            yield from _items(block, ink)
        case Table():
            yield from _table(block, ink)
        case Bars(bars):
            width = max((cells(bar[0]) for bar in bars), default=0)
            most = max((bar[1] for bar in bars), default=0)
            for label, size, shown in bars:
                bar = "█" * max(size > 0, round(_BAR * size / most) if most > 0 else 0)
                first = f"{ink(padded(label, width))}  {ink(bar.ljust(_BAR), 'accent')}  "
                yield from ink.wrapped(shown, first=first, indent=width + _BAR + 4)
        case Changes():
            yield from _changes(block, ink)


def _items(block: Items, ink: Ink) -> Iterator[str]:
    indent = len(str(len(block.items))) + 2
    for number, item in enumerate(block.items, 1):
        text = next((_for_a_shell(action) for action in item.actions[:1] if item.text == spelled(action)), item.text)
        yield from ink.wrapped(text, item.tone, ink(f"{number}. ".rjust(indent), "dim"), indent)
        place = f"ch {item.unit}" if item.unit else ""
        lines = (f"“{one_line(item.quote)}” {place}".rstrip(), item.detail)
        quoted = one_line(item.quote) not in one_line(text)
        for line in filter(None, lines if quoted else (" · ".join(filter(None, (place, item.detail))),)):
            yield from ink.wrapped(line, "dim", indent=indent)


def _table(table: Table, ink: Ink) -> Iterator[str]:
    rows = [[one_line(harmless(cell)) for cell in row] for row in (table.columns, *table.rows)]
    columns = list(zip_longest(*rows, fillvalue=""))
    widths = [max(map(cells, column)) for column in columns]
    figures = [all(map(_FIGURE.fullmatch, column[1:])) for column in columns]
    while ink.width and sum(widths) + 2 * len(widths) - 2 > ink.width and (widest := max(widths)) > 12:
        widths[widths.index(widest)] -= max(1, widest // 20)
    for number, row in enumerate(rows):
        for line in zip_longest(*map(ink.folded, row, widths), fillvalue=""):
            shown = (
                padded(cell, width, right=right) for cell, width, right in zip(line, widths, figures, strict=False)
            )
            yield ink("  ".join(shown).rstrip(), "" if number else "dim")


def _changes(changes: Changes, ink: Ink) -> Iterator[str]:
    from ..text.diff import word_runs
    from ..text.excerpts import numbered

    if not (found := numbered(changes)):
        yield "The two texts are the same."
    for hunk, shown in found:
        yield ink(f"Change {hunk.number}, paragraph {shown.number}", "dim")
        if hunk.doubt:
            yield from (ink(line, "warn") for line in ink.wrapped(f"In doubt: {harmless(hunk.doubt)}", indent=2))
        runs = word_runs(harmless(shown.before), harmless(shown.after))
        marked = "".join(
            _shortened(text, n > 0, n < len(runs) - 1) if kind == "same" else text.join(_MARKS[kind])
            for n, (kind, text) in enumerate(runs)
        )
        pieces = _MARKED.split("\n".join(ink.wrapped(marked, indent=2)))
        yield "".join(ink(p, "" if n % 2 == 0 else "bad" if p[0] == "[" else "good") for n, p in enumerate(pieces))


def _shortened(text: str, follows: bool, leads: bool) -> str:
    """Keep only the ends of an unchanged run that touch a change."""
    if len(text) < 3 * _CONTEXT:
        return text
    head, tail = text[:_CONTEXT], text[-_CONTEXT:]
    head, tail = head.rpartition(" ")[0] or head, tail.partition(" ")[2] or tail
    return (f"{head} " if follows else "") + "…" + (f" {tail}" if leads else "")
