"""Where each box of a diagram goes. Boxes are sized from their text and placed in a grid, so none can overlap."""

from itertools import pairwise
from math import ceil

from .routing import LANE, detours, route
from .shapes import Box, Drawing, Point, boxed, least_width, level
from .spec import Diagram

# At this width, 16-point text stays legible on a book's page.
WIDTH, MARGIN = 640, 14
_GAP, _ACROSS = 18, 3


def lay_out(diagram: Diagram) -> Drawing:
    diagram = diagram.tidied()
    drawing = {"flow": _flow, "layers": _layers, "cycle": _cycle, "comparison": _comparison}[diagram.kind](diagram)
    x, y, below = MARGIN, drawing.height + _GAP, drawing.height
    for group in diagram.groups:
        key = boxed(group, "key", 280, snug=True)
        if x + 32 + key.width > drawing.width - MARGIN:
            x, y = MARGIN, below + 6
        key.x, key.y = x + 32, y
        drawing.boxes += [Box("swatch", (), 24, 15, group, x, y + 2), key]
        x, below = key.right + 22, max(below, key.bottom)
    drawing.height = below + MARGIN
    return drawing


def _flow(diagram: Diagram) -> Drawing:
    ranks = _ranks(diagram)
    rows: list[list[int]] = []
    for rank in sorted(set(ranks)):
        above = {node: place for row in rows for place, node in enumerate(row)}

        def under(node: int, above: dict[int, int] = above) -> float:
            parents = [above[edge.start] for edge in diagram.edges if edge.end == node and edge.start in above]
            return sum(parents) / max(1, len(parents))

        rows += _wrapped(sorted((node for node, own in enumerate(ranks) if own == rank), key=under))
    return _grid(diagram, rows, MARGIN)[0]


def _ranks(diagram: Diagram) -> list[int]:
    """Rank by the longest path. An edge that would close a loop is left out, so that feedback reverses nothing."""
    below: list[set[int]] = [{node} for node in range(len(diagram.nodes))]
    ranks, forward = [0] * len(below), []
    for edge in sorted(diagram.edges, key=lambda edge: edge.start > edge.end):
        if edge.start not in below[edge.end]:
            forward.append(edge)
            below = [reach | below[edge.end] if edge.start in reach else reach for reach in below]
    for _ in ranks:
        for edge in forward:
            ranks[edge.end] = max(ranks[edge.end], ranks[edge.start] + 1)
    return ranks


def _layers(diagram: Diagram) -> Drawing:
    members = {group: [n for n, node in enumerate(diagram.nodes) if node.group == group] for group in diagram.groups}
    column = least_width(members, "heading")
    headings = {group: boxed(group, "heading", column) for group in members}
    rows = [row for nodes in members.values() for row in _wrapped(nodes)]
    drawing, boxes = _grid(diagram, rows, MARGIN + column + 4, {members[g][0]: h.height for g, h in headings.items()})
    for group, nodes in members.items():
        top = boxes[nodes[0]].y - 7
        bottom = boxes[nodes[-1]].bottom + 7
        heading = headings[group]
        drawing.bands.append(Box("node", (), drawing.width - 12, bottom - top, group, 6, top))
        drawing.boxes.append(heading.centred_on(MARGIN + heading.width / 2, (top + bottom) / 2))
    return drawing


def _wrapped(nodes: list[int]) -> list[list[int]]:
    size = len(nodes) if len(nodes) <= _ACROSS + 1 else ceil(len(nodes) / ceil(len(nodes) / _ACROSS))
    return [nodes[start : start + size] for start in range(0, len(nodes), size)]


def _grid(
    diagram: Diagram, rows: list[list[int]], left: float, least: dict[int, float] | None = None
) -> tuple[Drawing, list[Box]]:
    """Centre each row between `left` and the lanes. `least` gives the heights that some boxes must have."""
    lanes, most = len(detours(rows, diagram.edges)), max(map(len, rows))
    beside = (LANE * (lanes + 1) if lanes else 0) + MARGIN
    room = max(
        WIDTH - left - beside, most * (least_width((node.label for node in diagram.nodes), "node") + _GAP) - _GAP
    )
    width = min(250, (room + _GAP) / most - _GAP)
    boxes = [boxed(node.label, "node", width, node.group) for node in diagram.nodes]
    for row in rows:
        start = left + (room + _GAP - len(row) * (width + _GAP)) / 2
        for place, node in enumerate(row):
            boxes[node].x = start + place * (width + _GAP)
            boxes[node].height = max(boxes[node].height, (least or {}).get(node, 0))
    drawing = Drawing(left + room + beside, MARGIN)
    route(drawing, boxes, rows, diagram.edges)
    return drawing, boxes


def _cycle(diagram: Diagram) -> Drawing:
    """A ring, clockwise from the top: down the right side and up the left, so that twelve steps still fit a page."""
    order, width = _ring(diagram), 215
    labels = {(edge.start, edge.end): edge.label for edge in diagram.edges}
    ring = [boxed(diagram.nodes[node].label, "node", width, diagram.nodes[node].group) for node in order]
    names = [labels.get(step, "") for step in pairwise([*order, order[0]])]
    tags = [boxed(name, "tag", 130, snug=True) if name else None for name in names]
    gap = 40 + max([0, *(tag.height for tag in tags if tag)])
    drawing = Drawing(WIDTH, boxes=[*ring, *filter(None, tags)])
    y = MARGIN + max(0, gap - 80) / 2
    if crowned := len(ring) % 2:
        ring[0].x = (WIDTH - width) / 2
        y = level([ring[0]], y) + gap
    sides = ring[1:] if crowned else [*ring[1:], ring[0]]
    for row in range(len(sides) // 2):
        sides[row].x, sides[-1 - row].x = WIDTH - MARGIN - width, MARGIN
        y = level([sides[row], sides[-1 - row]], y) + gap
    for (start, end), tag in zip(pairwise([*ring, ring[0]]), tags, strict=True):
        (x1, y1), (x2, y2) = start.centre, end.centre
        if y1 == y2:
            points: list[Point] = [(start.right, y1), (end.x, y2)] if x1 < x2 else [(start.x, y1), (end.right, y2)]
        elif x1 == x2:
            points = [(x1, start.bottom), (x2, end.y)] if y1 < y2 else [(x1, start.y), (x2, end.bottom)]
        else:
            points = [(start.right, y1), (x2, y1), (x2, end.y)] if y1 < y2 else [(x1, start.y), (x1, y2), (end.x, y2)]
        drawing.arrows.append(points)
        upper, lower = sorted((start, end), key=lambda box: box.y)
        if tag:
            tag.centred_on(*((WIDTH / 2, y1) if y1 == y2 else (lower.centre[0], (upper.bottom + lower.y) / 2)))
    drawing.height = max(box.bottom for box in drawing.boxes)
    return drawing


def _ring(diagram: Diagram) -> list[int]:
    """Follow the edges from the first node. Where they give out, the list's own order goes on."""
    order, left = [0], list(range(1, len(diagram.nodes)))
    while left:
        onward = [edge.end for edge in diagram.edges if edge.start == order[-1] and edge.end in left]
        order.append(min(onward or left))
        left.remove(order[-1])
    return order


def _comparison(diagram: Diagram) -> Drawing:
    groups = diagram.groups
    needed = least_width(groups, "heading"), least_width((node.label for node in diagram.nodes), "node")
    width = max((WIDTH - 2 * MARGIN + _GAP) / len(groups) - _GAP, *needed)
    columns = [
        [
            boxed(group, "heading", width, group),
            *(boxed(n.label, "node", width, group) for n in diagram.nodes if n.group == group),
        ]
        for group in groups
    ]
    drawing = Drawing(len(groups) * (width + _GAP) - _GAP + 2 * MARGIN, MARGIN - 10, [b for c in columns for b in c])
    for row in range(max(map(len, columns))):
        drawing.height = level([column[row] for column in columns if row < len(column)], drawing.height + 10)
    for place, column in enumerate(columns):
        for box in column:
            box.x = MARGIN + place * (width + _GAP)
    return drawing
