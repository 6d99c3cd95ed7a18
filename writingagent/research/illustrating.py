"""Making a unit's figure: a picture from the first source that has one, and otherwise a diagram."""

import asyncio
from collections.abc import Callable
from typing import Annotated

from msgspec import Struct
from pydantic import BaseModel, BeforeValidator

from ..domain.addresses import without_secrets
from ..domain.assets import prompt
from ..domain.book import Unit
from ..hosts.calls import Call
from ..hosts.models import Models
from ..hosts.replies import upto
from ..text.language import language_name
from ..text.paragraphs import one_line
from ..text.terms import keywords
from .briefs import about
from .consent import image_sources
from .diagrams.drawing import png
from .diagrams.layout import lay_out
from .diagrams.spec import MOST_EDGES, MOST_NODES, Diagram, Edge, Kind, Node
from .escaping import inert
from .figures import Figure, Figures
from .marks import without_marks
from .pictures import download, find_pictures, generate
from .services import Services, catalogue
from .web import Unreachable

_Name = Annotated[str, BeforeValidator(str)]


class Illustration(BaseModel):
    search: str = upto(60, default="")
    scene: str = upto(250, default="")


class _Node(BaseModel):
    id: _Name = upto(12)
    label: str = upto(60)
    group: str = upto(30, default="")


class _Edge(BaseModel):
    source: _Name = upto(12)
    target: _Name = upto(12)
    label: str = upto(24, default="")


class Sketch(BaseModel):
    kind: Annotated[Kind, BeforeValidator(lambda kind: str(kind).lower())] = "flow"
    nodes: list[_Node] = upto(MOST_NODES, max_length=MOST_NODES)
    edges: list[_Edge] = upto(MOST_EDGES, default=[], max_length=MOST_EDGES)
    caption: str = upto(160, default="")
    alt: str = upto(300, default="")


class Illustrator(Struct, frozen=True):
    models: Models
    services: Services
    figures: Figures
    warn: Callable[[str], None]

    async def picture(self, unit: Unit) -> Figure | None:
        if not (names := image_sources(self.services.settings())):
            return None
        wish = await self.models.structured(self._call("illustration", unit), Illustration)
        for name in names if wish.search.strip() else ():
            try:
                found = self._generated(unit, wish) if name == "generate" else self._found(unit, name, wish.search)
                if figure := await found:
                    return figure
            except Unreachable as error:
                self.warn(f"Figures: {error}")
        return None

    async def diagram(self, unit: Unit, material: str) -> Figure | None:
        sketch = await self.models.structured(self._call("diagram", unit, material), Sketch)
        nodes = [node for node in sketch.nodes if node.label.strip()]
        places = {node.id: place for place, node in enumerate(nodes)}
        diagram = Diagram(
            sketch.kind,
            tuple(Node(without_marks(node.label), node.group) for node in nodes),
            tuple(Edge(places.get(e.source, -1), places.get(e.target, -1), e.label) for e in sketch.edges),
        ).tidied()
        if len(nodes) < 2 or (diagram.kind == "flow" and not diagram.edges):
            return None
        labels = "; ".join(filter(None, [*(part.label for part in (*diagram.nodes, *diagram.edges)), *diagram.groups]))
        alt, caption = (one_line(without_marks(text)) for text in (sketch.alt or labels, sketch.caption))
        content = await asyncio.to_thread(lambda: png(lay_out(diagram)))
        return self.figures.add(Figure(alt, caption, unit=unit.id, labels=labels), content, ".png")

    async def _found(self, unit: Unit, name: str, query: str) -> Figure | None:
        """Keep the best picture and one spare. Nobody has seen them, so their words are the service's own."""
        wanted, kept = {word[:5] for word in keywords(query)}, list[Figure]()
        pictures = await find_pictures(self.services, name, one_line(query))
        for picture in (p for p in pictures if wanted & {word[:5] for word in keywords(p.about)}):
            if len(kept) == 2 or self._has(picture.page):
                continue
            try:
                content, suffix = await download(self.services, picture)
            except Unreachable as error:
                self.warn(f"Figures: {error}")
                continue
            # Another unit may have taken it while it was downloading.
            if not self._has(picture.page):
                terms = picture.licence + (f" ({picture.licence_url})" if picture.licence_url else "")
                credit = f"{picture.creator[:120] or 'Creator unknown'}, {terms}, via {catalogue()[name].title}"
                words, credit = inert(picture.about[:200]), inert(f"{credit}: {picture.page}")
                figure = Figure(words, words, credit, picture.licence, picture.page, unit.id, bool(kept))
                kept.append(self.figures.add(figure, content, suffix))
        return next(iter(kept), None)

    async def _generated(self, unit: Unit, wish: Illustration) -> Figure:
        model = self.services.settings().image_model
        scene = one_line(wish.scene or wish.search)
        content, suffix = await generate(self.services, prompt("figure_generate", scene=scene))
        return self.figures.add(Figure(scene, "", f"Generated by {model}", unit=unit.id), content, suffix)

    def _has(self, page: str) -> bool:
        return any(figure.url == without_secrets(page) for figure in self.figures.all())

    def _call(self, step: str, unit: Unit, *parts: str) -> Call:
        plan = self.figures.project.plan
        task = prompt(f"figure_{step}", noun=plan.noun, language=language_name(plan.language) or "the piece's language")
        return Call("researcher", step, task, (about(plan, unit), *parts), 2500, unit.id, temperature=0.3)
