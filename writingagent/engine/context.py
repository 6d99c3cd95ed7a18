"""Everything that a piece of engine work is given."""

import asyncio
from collections.abc import Callable, Coroutine, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from ..brain.project import Project
from ..canon.store import Canon
from ..domain.events import Listener, Noticed, Stage, StageBegan
from ..domain.questions import Author
from ..domain.settings import Settings
from ..domain.views import Tone
from ..hosts.together import together
from .hooks import Hooks
from .research import Research

if TYPE_CHECKING:
    from ..brain.home import Home
    from ..hosts.models import Models
    from ..text.similarity import Embedder

T = TypeVar("T")


class Context:
    def __init__(
        self,
        home: "Home",
        project: Project,
        settings: Callable[[], Settings],
        models: "Models",
        author: Author,
        emit: Listener,
    ) -> None:
        self.home, self.project, self.models, self.author, self.emit = home, project, models, author, emit
        self.canon = Canon(project)
        self.research = Research(home, project, settings, emit)
        self.specialists: Sequence[Hooks[Any]] = ()
        # Two checks of continuity at once would both pay for the same pairs.
        self.auditing = asyncio.Lock()
        self._settings = settings
        self._tasks: set[asyncio.Task[Any]] = set()

    @property
    def settings(self) -> Settings:
        return self._settings()

    @property
    def asks(self) -> bool:
        """Whether questions may be put to the author now."""
        return self.author.present and not self.settings.autonomous

    @property
    def embedder(self) -> "Embedder | None":
        """The embedding model, if the author has turned it on. Loading it is slow, so first ask from a thread."""
        from ..text.similarity import embedder

        return embedder(self.settings.embedding_model) if self.settings.semantic and not self.project.demo else None

    def notice(self, text: str, tone: Tone = "") -> None:
        self.emit(Noticed(text, tone))

    def began(self, stage: Stage, unit: int = 0) -> None:
        self.emit(StageBegan(stage, unit, self.project.plan.noun))

    def beside(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Start work that runs beside the rest. Await it to get its result or error; `close` cancels what is left."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._ended)
        return task

    async def together(self, *work: Coroutine[Any, Any, T]) -> list[T]:
        """Run things at once, as work that `close` cancels."""
        return await together(*map(self.beside, work))

    async def close(self) -> None:
        while self._tasks:
            for task in self._tasks:
                task.cancel()
            await asyncio.wait(self._tasks)
        await self.models.router.close()

    def _ended(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        if not task.cancelled():
            task.exception()  # Work that nobody waits for any more must not log its error at exit.
