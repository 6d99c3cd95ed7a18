"""Rows of boxes, with arrows that run only in the gaps between rows and in lanes beside them."""

from collections.abc import Sequence

from msgspec import Struct

from .shapes import Box, Drawing, Point, boxed, level
from .spec import Edge

LANE = 11
_CLEARANCE = 13


class _Run(Struct):
    """The level stretch of an arrow in one gap."""

    start: float
    end: float
    tag: Box | None = None
    y: float = 0

    @property
    def reach(self) -> tuple[float, float]:
        low, high = sorted((self.start, self.end))
        return (min(low, self.tag.x) - 6, max(high, self.tag.right) + 6) if self.tag else (low - 6, high + 6)


def detours(rows: Sequence[Sequence[int]], edges: Sequence[Edge]) -> list[Edge]:
    """Return the edges that need a lane, the shortest first: all but those that lead to the next row."""
    row_of = {node: number for number, row in enumerate(rows) for node in row}
    far = [edge for edge in edges if row_of[edge.end] - row_of[edge.start] != 1]
    return sorted(far, key=lambda edge: abs(row_of[edge.end] - row_of[edge.start]))


def route(drawing: Drawing, boxes: Sequence[Box], rows: Sequence[Sequence[int]], edges: Sequence[Edge]) -> None:
    """Stack rows whose boxes have their places across, and join them. Gap n lies above row n."""
    row_of = {node: number for number, row in enumerate(rows) for node in row}
    left, right = min(box.x for box in boxes), max(box.right for box in boxes)
    lanes = {edge: right + LANE * number for number, edge in enumerate(detours(rows, edges), 2)}
    leaves, enters = _ports(boxes, edges, lanes)
    gaps: list[list[_Run]] = [[] for _ in range(len(rows) + 1)]
    runs: dict[Edge, list[_Run]] = {}
    for edge in edges:
        first = _Run(leaves[edge], lanes.get(edge, enters[edge]))
        if edge.label:
            first.tag = boxed(edge.label, "tag", 150, snug=True)
            first.tag.centred_on((first.start + first.end) / 2, 0)
            first.tag.x = max(left, min(first.tag.x, drawing.width - first.tag.width))
        runs[edge] = [first, _Run(lanes[edge], enters[edge])] if edge in lanes else [first]
        for run, gap in zip(runs[edge], (row_of[edge.start] + 1, row_of[edge.end]), strict=False):
            gaps[gap].append(run)
    y = drawing.height
    for number, gap in enumerate(gaps):
        y = _fill(gap, y) if gap else y + 30 * (0 < number < len(rows))
        y = level([boxes[node] for node in rows[number]], y) if number < len(rows) else y
    for edge, stretches in runs.items():
        turns: list[Point] = [(x, run.y) for run in stretches for x in (run.start, run.end)]
        drawing.arrows.append([(leaves[edge], boxes[edge.start].bottom), *turns, (enters[edge], boxes[edge.end].y)])
        drawing.boxes += [run.tag for run in stretches if run.tag]
    drawing.boxes += boxes
    drawing.height = y


def _ports(
    boxes: Sequence[Box], edges: Sequence[Edge], lanes: dict[Edge, float]
) -> tuple[dict[Edge, float], dict[Edge, float]]:
    """Spread each box's arrows along its lower and upper sides, in the order of where they are going."""

    def spread(box: Box, far_ends: dict[Edge, float]) -> dict[Edge, float]:
        ordered = sorted(far_ends, key=lambda edge: lanes.get(edge, far_ends[edge]))
        return {edge: box.x + box.width * n / (len(ordered) + 1) for n, edge in enumerate(ordered, 1)}

    leaves, enters = dict[Edge, float](), dict[Edge, float]()
    for node, box in enumerate(boxes):
        leaves |= spread(box, {edge: boxes[edge.end].x for edge in edges if edge.start == node})
        enters |= spread(box, {edge: boxes[edge.start].x for edge in edges if edge.end == node})
    for edge in edges:
        start, end = boxes[edge.start], boxes[edge.end]
        if edge not in lanes and start.x == end.x and sum(other.end == edge.end for other in edges) == 1:
            enters[edge] = leaves[edge]
        elif edge not in lanes and start.x == end.x and sum(other.start == edge.start for other in edges) == 1:
            leaves[edge] = enters[edge]
    for edge in edges:
        # Two arrows on one upright line would read as one.
        rivals = (o for o in edges if o != edge and boxes[o.start] is not boxes[edge.end])
        if enters[edge] != leaves[edge] and any(abs(leaves[o] - enters[edge]) < 4 for o in rivals):
            enters[edge] += 8
    return leaves, enters


def _fill(gap: list[_Run], y: float) -> float:
    """Give runs that would touch a track each, and return where the gap ends."""
    tracks: list[list[_Run]] = []
    for run in sorted(gap, key=lambda run: -run.start if run.end > run.start else run.start):
        low, high = run.reach
        free = next((t for t in tracks if all(high < other.reach[0] or other.reach[1] < low for other in t)), None)
        if free is None:
            tracks.append([run])
        else:
            free.append(run)
    y += _CLEARANCE - 4
    for track in tracks:
        height = max(run.tag.height + 2 if run.tag else 10 for run in track)
        for run in track:
            run.y = y + height / 2
            if run.tag:
                run.tag.y = run.y - run.tag.height / 2
        y += height
    return y + _CLEARANCE + 3
