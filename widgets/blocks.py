"""The blocks of a `View`, as rows."""

import re
from functools import cache

from msgspec.structs import replace
from rich.cells import cell_len
from rich.text import Text

from writingagent.domain.views import Bars, Block, Changes, Fields, Item, Items, Note, Prose, Table, View

from .layout import BLANK, TONE_MARKS, Row, columns, heading, paragraph, plain, spread, wrapped
from .markdown import prose_rows

_FIGURE = re.compile(r"[-+~$]*[\d.,]+ ?[%s]?|unknown|")
_NARROWEST = 7


def view_rows(view: View, *, numbered: bool = False) -> list[Row]:
    """With `numbered`, entries begin with their unit's number instead of linking to it."""
    rows: list[Row] = []
    for block in view.blocks:
        title = getattr(block, "heading", "")
        if numbered and isinstance(block, Items):
            block = Items(tuple(replace(item, text=f"{item.unit}. {item.text}", unit=0) for item in block.items))
        rows += [*([heading(title)] if title else []), *_block_rows(block), BLANK]
    return rows[:-1]


def item_row(item: Item, *, place: bool = True) -> Row:
    lead = plain(TONE_MARKS[item.tone] or "· ", item.tone or "muted")
    quote = f"“{item.quote}”" if item.quote and item.quote not in item.text else ""
    where = plain(f"→ {item.unit}" if item.unit and place else "", "accent")

    def lay(width: int) -> list[Text]:
        first, *rest = wrapped(plain(item.text), width - where.cell_len - bool(where), lead)
        more = Text("\n").join(filter(None, (plain(item.detail, "muted"), plain(quote, "quote"))))
        return [spread(first, where, width), *rest, *(wrapped(more, width, "  ") if more else ())]

    return Row(lay, item)


def _block_rows(block: Block) -> list[Row]:
    match block:
        case Note(text, tone):
            return [paragraph(plain(text, tone), lead=plain(TONE_MARKS[tone], tone))]
        case Prose(markdown):
            return prose_rows(markdown)
        case Fields(pairs):
            widest = min(28, max((cell_len(name) for name, _ in pairs), default=0))
            return [_field(name, value, widest) for name, value in pairs]
        case Items(items):
            return list(map(item_row, items))
        case Table():
            return _table(block)
        case Bars():
            return _bars(block)
        case Changes():
            from .changes import edit_rows

            return edit_rows(block)


def _field(name: str, value: str, widest: int) -> Row:
    def lay(width: int) -> list[Text]:
        left = min(widest, width // 2)
        right = width - left - 2
        return columns((wrapped(plain(name, "muted"), left), wrapped(plain(value), right)), (left, right))

    return Row(lay)


def _table(table: Table) -> list[Row]:
    count = len(table.columns)
    rows = [(*row, *[""] * count)[:count] for row in table.rows]
    natural = [max(1, *map(cell_len, column)) for column in zip(table.columns, *rows, strict=True)]
    figures = [all(_FIGURE.fullmatch(row[index]) for row in rows) for index in range(count)]

    @cache
    def widths(width: int) -> list[int]:
        """The widest columns give way first."""
        room = width - 2 * (count - 1)
        most = next((most for most in range(width, 1, -1) if sum(min(n, most) for n in natural) <= room), 2)
        return [min(n, most) for n in natural]

    def cramped(width: int) -> bool:
        return any(size < min(whole, _NARROWEST) for size, whole in zip(widths(width), natural, strict=True))

    def line(cells: tuple[str, ...], style: str = "") -> Row:
        def lay(width: int) -> list[Text]:
            if cramped(width):
                return [] if style else _record(table.columns, cells, width)
            laid = [
                wrapped(plain(cell.rjust(size) if figure else cell, style), size)
                for cell, size, figure in zip(cells, widths(width), figures, strict=True)
            ]
            return columns(laid, widths(width))

        return Row(lay)

    rule = Row(lambda width: [] if cramped(width) else [plain("  ".join("─" * n for n in widths(width)), "rule")])
    return [line(table.columns, "key"), rule, *map(line, rows)]


def _record(names: tuple[str, ...], cells: tuple[str, ...], width: int) -> list[Text]:
    """Return a table's row as running text, for where its columns cannot fit."""
    pairs = [plain(f"{name}: ", "muted") + plain(cell) for name, cell in zip(names, cells, strict=True) if cell]
    return [*wrapped(plain(cells[0], "bold"), width), *wrapped(Text(", ").join(pairs[bool(cells[0]) :]), width, "  ")]


def _bars(chart: Bars) -> list[Row]:
    labels = max((cell_len(label) for label, _, _ in chart.bars), default=0)
    readings = max((cell_len(reading) for _, _, reading in chart.bars), default=0)
    most = max((abs(size) for _, size, _ in chart.bars), default=0) or 1

    def bar(label: str, size: float, reading: str) -> Row:
        def lay(width: int) -> list[Text]:
            left, right = min(labels, width // 3), min(readings, width // 2)
            room = max(4, min(50, width - left - right - 4))
            drawn = plain(("▇" * round(abs(size) / most * room) or ("▏" if size else "")) + " ", "primary")
            rest = width - left - 2
            return columns((wrapped(plain(label), left), wrapped(drawn + plain(reading, "muted"), rest)), (left, rest))

        return Row(lay)

    return [bar(*entry) for entry in chart.bars]
