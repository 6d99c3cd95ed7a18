"""Where a concern joins the engine. Each `Specialist` subclass in a module of this package is found and used."""

import pkgutil
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from ...domain.book import Section, Unit
from ...domain.critique import Check, Review
from ...domain.questions import Answer

if TYPE_CHECKING:
    from ..desk import Desk
    from ..studio import Studio


class Specialist:
    """One instance lasts for one studio. Every hook is optional."""

    def __init__(self, studio: "Studio") -> None:
        self.studio, self.project = studio, studio.project

    async def begin(self) -> None:
        """The plan exists and writing is about to start or resume. The place to ask for consent."""

    def planning(self) -> list[Section]:
        """Guidance for the prompts that outline the piece."""
        return []

    def standing(self) -> list[Section]:
        """Part of the prefix of every writer and critic prompt. It must not vary from unit to unit."""
        return []

    def foresee(self, unit: Unit) -> None:
        """The unit comes up soon: start fetching what it needs, with `studio.beside`. May be called again."""

    async def briefing(self, unit: Unit, room: int) -> list[Section]:
        """Material for this unit's prompts, in at most `room` tokens."""
        return []

    async def dress(self, desk: "Desk", text: str) -> str:
        """Return a first draft with whatever code adds to it, such as its figure."""
        return text

    def tidy(self, fresh: list[str]) -> list[str]:
        """Return each paragraph that the engine has just written, with any rule that code can enforce applied."""
        return fresh

    def drafted(self, desk: "Desk") -> None:
        """The unit's first drafts are saved."""

    def check(self, desk: "Desk", text: str) -> list[Check]:
        """Gates that code runs for free, before the critic."""
        return []

    async def verify(self, desk: "Desk", text: str) -> list[Check]:
        """Gates that need a model, run beside the critic."""
        return []

    def allows(self, desk: "Desk", find: str, replacement: str) -> bool:
        """Whether one edit of a patch may be made."""
        return True

    def answered(self, unit: Unit, review: Review, answer: Answer) -> None:
        """The author answered an escalation."""

    async def committed(self, unit: Unit) -> None:
        """The unit is in the book. The next one waits for this, so long work belongs in `studio.beside`."""

    async def finish(self) -> None:
        """Every unit is committed. All specialists finish at once."""


@cache
def kinds() -> list[type[Specialist]]:
    modules = [import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__)]
    return [
        kind
        for module in modules
        for kind in vars(module).values()
        if isinstance(kind, type) and issubclass(kind, Specialist) and kind.__module__ == module.__name__
    ]
