"""Boxes to pages, with each footnote starting on the page of its mark."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from .boxes import Box, Line, Patch, spaced

Placed = list[tuple[float, Box]]
_RULE_ROOM = 14.0
_RULE = Box(_RULE_ROOM, (Patch(0, _RULE_ROOM - 4, 60, 0.4),))
_ROUNDING = 0.01
_MOST_MOVED = 80


def pages(boxes: list[Box], depth: float, sink: float = 0) -> Iterator[Placed]:
    """Yield each page's boxes with their distance from the top. The first page starts `sink` down."""
    start, carried = 0, list[Box]()
    while start < len(boxes) or carried:
        head = boxes[start].head if start < len(boxes) else ()
        head = head if _height(head) < depth / 3 else ()
        room = depth - sink - _height(head)
        end = _page_end(boxes, start, room, carried)
        if start < end < len(boxes) and boxes[end].floats:
            end += _flow_past(boxes, start, end, room, carried)
        placed, y = [], sink
        for box in (*head, *boxes[start:end]):
            y += box.space if placed else 0
            placed.append((y, box))
            y += box.height
        notes = carried + [line for box in boxes[start:end] for note in box.notes for line in note]
        taken, height = 0, _RULE_ROOM
        while taken < len(notes) and (y + height + notes[taken].extent <= depth + _ROUNDING or not (placed or taken)):
            height, taken = height + notes[taken].extent, taken + 1
        y = depth - height
        for box in (_RULE, *notes[:taken]) if taken else ():
            placed.append((y + box.space, box))
            y += box.extent
        yield placed
        start, carried, sink = end, notes[taken:], 0


def _flow_past(boxes: list[Box], start: int, figure: int, room: float, carried: Sequence[Box]) -> int:
    """Fill the gap before a figure that does not fit with the text after it, and return how many boxes moved."""
    after = figure + boxes[figure].floats
    text = list(takewhile(_is_text, boxes[after : after + _MOST_MOVED]))
    while text and text[-1].keep:
        text.pop()
    moved = max(0, _page_end(boxes[start:figure] + text, 0, room, carried) - (figure - start))
    if after + moved == len(boxes):
        return 0
    if moved:
        spaced(boxes[after + moved : after + moved + 1], text[0].space)
        boxes[figure : after + moved] = text[:moved] + boxes[figure:after]
    return moved


def _is_text(box: Box) -> bool:
    return not box.anchor and all(isinstance(mark, Line) for mark in box.marks)


def _page_end(boxes: Sequence[Box], start: int, room: float, carried: Sequence[Box]) -> int:
    """Return where the page ends: at the last place that is allowed, unless that would leave it nearly empty."""
    used, notes = 0.0, _height(carried)
    allowed = end = start
    filled = 0.0
    while end < len(boxes):
        box = boxes[end]
        used += box.extent if end > start else box.height
        least = notes
        if box.notes:
            # The last of its notes may run on to the next page, after two lines.
            earlier = notes + sum(map(_height, box.notes[:-1]))
            least = earlier + _height(box.notes[-1][: 2 if len(box.notes[-1]) > 3 else 3])
            notes = earlier + _height(box.notes[-1])
        if used + least + (_RULE_ROOM if least else 0) > room + _ROUNDING:
            break
        end += 1
        if not box.keep or end == len(boxes):
            allowed, filled = end, used + notes
    cuts_a_figure = any(box.floats for box in boxes[allowed : end + 1])
    if allowed > start and (filled > room / 2 or cuts_a_figure):
        return allowed
    return end if end > start or carried else start + 1


def _height(boxes: Sequence[Box]) -> float:
    return sum(box.extent for box in boxes)
