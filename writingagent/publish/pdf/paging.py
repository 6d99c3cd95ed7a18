"""Boxes to pages, with each footnote starting on the page of its mark."""

from collections.abc import Iterator, Sequence

from .boxes import Box, Patch, Plate

Placed = list[tuple[float, Box]]
_RULE_ROOM = 14.0
_RULE = Box(_RULE_ROOM, (Patch(0, _RULE_ROOM - 4, 60, 0.4),))
_ROUNDING = 0.01


def pages(boxes: Sequence[Box], depth: float, sink: float = 0) -> Iterator[Placed]:
    """Yield each page's boxes with their distance from the top. The first page starts `sink` down."""
    start, carried = 0, list[Box]()
    while start < len(boxes) or carried:
        head = boxes[start].head if start < len(boxes) else ()
        head = head if _height(head) < depth / 3 else ()
        end = _page_end(boxes, start, depth - sink - _height(head), carried)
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
            least, notes = (
                earlier + _height(box.notes[-1][: 2 if len(box.notes[-1]) > 3 else 3]),
                earlier + _height(box.notes[-1]),
            )
        if used + least + _RULE_ROOM * bool(least) > room + _ROUNDING:
            break
        end += 1
        if not box.keep or end == len(boxes):
            allowed, filled = end, used + notes
    cuts_a_figure = any(isinstance(mark, Plate) for box in boxes[allowed : end + 1] for mark in box.marks)
    if allowed > start and (filled > room / 2 or cuts_a_figure):
        return allowed
    return end if end > start or carried else start + 1


def _height(boxes: Sequence[Box]) -> float:
    return sum(box.extent for box in boxes)
