"""What a diagram says, with no geometry."""

from typing import Literal

from msgspec import Struct

from ...text.fitting import shortened

Kind = Literal["flow", "layers", "cycle", "comparison"]
MOST_NODES, MOST_EDGES, MOST_GROUPS = 12, 16, 6


class Node(Struct, frozen=True):
    label: str
    group: str = ""


class Edge(Struct, frozen=True):
    """The ends are places in the list of nodes."""

    start: int
    end: int
    label: str = ""


class Diagram(Struct, frozen=True):
    kind: Kind
    nodes: tuple[Node, ...]
    edges: tuple[Edge, ...] = ()

    @property
    def groups(self) -> list[str]:
        return list(dict.fromkeys(node.group for node in self.nodes if node.group))

    def tidied(self) -> "Diagram":
        """Return a diagram that can be drawn. One whose kind does not suit its nodes becomes a flow."""
        nodes = [Node(_short(node.label, 90), _short(node.group, 40)) for node in self.nodes[:MOST_NODES]]
        groups = Diagram(self.kind, tuple(nodes)).groups[:MOST_GROUPS]
        nodes = [node if node.group in groups else Node(node.label) for node in nodes]
        edges = {
            (edge.start, edge.end): Edge(edge.start, edge.end, _short(edge.label, 30))
            for edge in self.edges
            if edge.start != edge.end and 0 <= edge.start < len(nodes) and 0 <= edge.end < len(nodes)
        }
        grouped = len(groups) >= 2 and all(node.group for node in nodes)
        suits = {"cycle": len(nodes) >= 3, "layers": grouped, "comparison": grouped and len(groups) <= 4}
        return Diagram(self.kind if suits.get(self.kind) else "flow", tuple(nodes), tuple(edges.values())[:MOST_EDGES])


def _short(text: str, longest: int) -> str:
    return shortened("".join(letter if letter.isprintable() else " " for letter in text), longest)
