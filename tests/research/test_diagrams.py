from io import BytesIO
from itertools import combinations, pairwise
from typing import get_args

from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageOps

from writingagent.research.diagrams.drawing import png
from writingagent.research.diagrams.layout import lay_out
from writingagent.research.diagrams.shapes import LEADING, Box, Drawing, width_of
from writingagent.research.diagrams.spec import MOST_NODES, Diagram, Edge, Kind, Node

words = st.sampled_from(
    ["silt", "a", "Infrastructure", "W" * 45, "Прилив", "潮汐带走泥沙" * 4, "<b>&", "\ufffe\x00", "il.l"]
)
labels = st.lists(words, min_size=1, max_size=12).map(" ".join)


@st.composite
def diagrams(draw):
    groups = st.sampled_from(draw(st.lists(labels | st.just(""), min_size=1, max_size=8)))
    size = draw(st.integers(1, 14))
    nodes = draw(st.lists(st.builds(Node, labels, groups), min_size=size, max_size=size))
    ends, count = st.integers(0, size), draw(st.integers(0, 20))
    edges = draw(st.lists(st.builds(Edge, ends, ends, labels | st.just("")), min_size=count, max_size=count))
    return Diagram(draw(st.sampled_from(get_args(Kind))), tuple(nodes), tuple(edges))


def overlap(a, b):
    return a.x < b.right - 0.01 and b.x < a.right - 0.01 and a.y < b.bottom - 0.01 and b.y < a.bottom - 0.01


@settings(max_examples=150)
@given(diagrams())
def test_nothing_overlaps_or_overflows(diagram):
    drawing = lay_out(diagram)
    nodes = [box for box in drawing.boxes if box.role == "node"]
    assert len(nodes) == min(len(diagram.nodes), MOST_NODES)
    assert len([box for box in drawing.boxes if box.role == "key"]) == len(diagram.tidied().groups)
    for boxes in (drawing.boxes, drawing.bands):
        assert not [pair for pair in combinations(boxes, 2) if overlap(*pair)]
    for box in drawing.boxes:
        assert 0 <= box.x <= box.right <= drawing.width + 0.01
        assert 0 <= box.y <= box.bottom <= drawing.height + 0.01
        assert all(width_of(line, box.role) <= box.width + 0.01 for line in box.lines)
        assert len(box.lines) * box.size * LEADING <= box.height + 0.01
    for (x1, y1), (x2, y2) in (step for arrow in drawing.arrows for step in pairwise(arrow)):
        line = Box("tag", (), abs(x2 - x1), abs(y2 - y1), x=min(x1, x2), y=min(y1, y2))
        assert not any(overlap(line, node) for node in nodes)
        assert 0 <= line.x <= line.right <= drawing.width


@settings(max_examples=8)
@given(labels)
def test_painted_text_stays_inside_the_box_that_was_measured(label):
    (box,) = lay_out(Diagram("flow", (Node(label),))).boxes
    bare = Box("node", box.lines, 0, 0).centred_on(800, 100)
    left, top, right, bottom = (
        ImageOps.invert(Image.open(BytesIO(png(Drawing(1600, 200, [bare]))))).getbbox() or (0,) * 4
    )
    assert right - left <= box.width
    assert bottom - top <= box.height


def test_a_feedback_arrow_does_not_reverse_a_flow():
    nodes = tuple(map(Node, "abc"))
    boxes = lay_out(Diagram("flow", nodes, (Edge(2, 0), Edge(0, 1), Edge(1, 2)))).boxes
    assert [box.lines[0] for box in sorted(boxes, key=lambda box: box.y)] == ["a", "b", "c"]
