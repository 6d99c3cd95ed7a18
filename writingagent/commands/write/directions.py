"""Hearing three directions for a topic before any project is made."""

from pathlib import Path

from msgspec import Struct

from ...brain.project import Project
from ...domain.questions import Absent
from ...domain.views import Action, Item, Items, Result, View
from ..session import Session
from ..table import command
from .interview import Wishes, interview
from .run import Language, ModeOption, Topic


class Approach(Struct, frozen=True):
    title: str
    pitch: str


class Approaches(Result, frozen=True):
    topic: str
    mode: str
    directions: tuple[Approach, ...]

    def view(self) -> View:
        start = {"topic": self.topic, "mode": self.mode}
        items = tuple(
            Item(
                d.title,
                d.pitch,
                actions=(Action("Plan this one", "new", start | {"title": d.title, "pitch": d.pitch}),),
            )
            for d in self.directions
        )
        return View("Directions", (Items(items),), items[0].actions)


@command("Write", "spends")
async def directions(session: Session, topic: Topic, *, mode: ModeOption = None, language: Language = "") -> Approaches:
    """Propose three directions for a topic, without starting a project."""
    from tempfile import TemporaryDirectory

    plan = await interview(Absent(), Wishes(topic, mode, language=language))
    models = await session.models()
    from ...engine.context import Context
    from ...engine.plan.directions import propose_directions

    with TemporaryDirectory() as folder:
        sketch = Project(Path(folder), Path(folder))
        sketch.save_plan(plan)
        context = Context(session.home, sketch, lambda: session.settings_of(None), models, Absent(), session.emit)
        try:
            found = await propose_directions(context)
        finally:
            await context.close()
    return Approaches(topic, plan.mode, tuple(Approach(direction.title, direction.pitch) for direction in found))
