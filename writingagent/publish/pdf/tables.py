"""Tables, ruled above and below. Cells wrap, and the head is repeated on each page."""

from itertools import accumulate, zip_longest
from typing import cast

from msgspec.structs import replace

from ...text.blocks import BOLD, Run, Runs, Table
from .boxes import Box, Patch, kept
from .composing import Composer
from .design import Align, Style

_ROW_KEPT_WHOLE = 8


def table_boxes(table: Table, composer: Composer, style: Style) -> list[Box]:
    room = composer.measure - style.left - style.right
    size = style.size * (0.88 if len(table.aligns) < 6 else 0.74)
    body = Style(size, size * 1.38)
    pad = min(size * 0.55, room / len(table.aligns) / 6)
    widths = _widths(table, composer, replace(body, flags=BOLD), room, 2 * pad)
    lefts = list(accumulate(widths, initial=style.left + (room - sum(widths)) / 2))

    def rule(weight: float, grey: float = 0) -> Box:
        return Box(size * 0.7, (Patch(lefts[0], size * 0.35, sum(widths), weight, grey),))

    def row(cells: tuple[Runs, ...], flags: int = 0) -> list[Box]:
        columns = []
        for cell, align, left, end in zip(cells, table.aligns, lefts, lefts[1:], strict=False):
            within = replace(
                body, align=cast(Align, align), flags=flags, left=left + pad, right=composer.measure - end + pad
            )
            columns.append(composer.lines(cell, within))
        strips = [[box for box in strip if box] for strip in zip_longest(*columns)]
        return [
            Box(
                body.leading,
                tuple(mark for box in strip for mark in box.marks),
                keep=len(strips) <= _ROW_KEPT_WHOLE,
                notes=tuple(note for box in strip for note in box.notes),
            )
            for strip in strips
        ]

    boxes = kept([rule(0.8), *row(table.rows[0], BOLD), rule(0.4)])
    head = tuple(replace(box, notes=()) for box in boxes)
    for number, cells in enumerate(table.rows[1:], 2):
        lines = [replace(box, head=head) for box in row(cells)]
        lines[-1].keep = True
        boxes += [*lines, rule(0.8) if number == len(table.rows) else rule(0.25, 0.75)]
    boxes[-1].keep = False
    return boxes


def _widths(table: Table, composer: Composer, style: Style, room: float, padding: float) -> list[float]:
    """Each column gets room for its longest word, or all of a short text, and the rest is shared out."""
    most, least = [], []
    for column in zip(*table.rows, strict=True):
        words = sorted(
            (Run(w, r.style) for cell in column for r in cell for w in r.text.split()), key=lambda r: len(r.text)
        )
        most.append(max(composer.width(cell, style) for cell in column) + padding + 0.1)
        longest = max((composer.width((word,), style) for word in words[-3:]), default=0)
        short = most[-1] < room / len(table.aligns) * 0.8
        least.append(most[-1] if short else min(longest + padding + 0.1, room / 3, most[-1]))
    if sum(most) <= room:
        return most
    if sum(least) >= room:
        return [width * room / sum(least) for width in least]
    share = (room - sum(least)) / (sum(most) - sum(least))
    return [low + (high - low) * share for low, high in zip(least, most, strict=True)]
