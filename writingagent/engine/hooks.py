"""The moments at which a specialist takes part in the engine's work."""

from typing import Generic, TypeVar

from ..domain.book import Section, Unit
from ..domain.critique import Check, Review
from ..domain.questions import Answer

D = TypeVar("D")


class Hooks(Generic[D]):
    """One instance lasts for one context. Every hook is optional. `D` is the desk, which is built on the context."""

    async def start(self) -> None:
        """A run starts, and nothing has been spent yet."""

    async def begin(self) -> None:
        """The plan exists and writing is about to start or resume. The place to ask for consent."""

    def planning(self) -> list[Section]:
        """Guidance for the prompts that outline the piece."""
        return []

    def standing(self) -> list[Section]:
        """Part of the prefix of every writer and critic prompt. It must not vary from unit to unit."""
        return []

    def foresee(self, unit: Unit) -> None:
        """The unit comes up soon: start fetching what it needs, with `context.beside`. May be called again."""

    async def briefing(self, unit: Unit, room: int) -> list[Section]:
        """Material for this unit's prompts, in at most `room` tokens."""
        return []

    async def dress(self, desk: D, text: str) -> str:
        """Return a first draft with whatever code adds to it, such as its figure."""
        return text

    def tidy(self, fresh: list[str]) -> list[str]:
        """Return each paragraph that the engine has just written, with any rule that code can enforce applied."""
        return fresh

    def drafted(self, desk: D) -> None:
        """The unit's first drafts are saved."""

    def check(self, desk: D, text: str) -> list[Check]:
        """Gates that code runs for free, before the critic."""
        return []

    async def verify(self, desk: D, text: str) -> list[Check]:
        """Gates that need a model, run beside the critic."""
        return []

    def allows(self, desk: D, find: str, replacement: str) -> bool:
        """Whether one edit of a patch may be made."""
        return True

    def answered(self, unit: Unit, review: Review, answer: Answer) -> None:
        """The author answered an escalation."""

    async def committed(self, unit: Unit) -> None:
        """The unit is in the book. The next one waits for this, so long work belongs in `context.beside`."""

    async def finish(self) -> None:
        """Every unit is committed. All specialists finish at once."""
