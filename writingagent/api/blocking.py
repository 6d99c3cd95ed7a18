"""The same API for code that does not await."""

from pathlib import Path
from typing import Any, Unpack

from ..domain.events import Listener
from .agent import AsyncAgent, Piece
from .project import AsyncProject
from .results import WriteResult
from .waiting import blocking, wait


class Project:
    """`aio` is the async project behind it."""

    def __init__(self, aio: AsyncProject) -> None:
        self.aio, self.id, self.path = aio, aio.id, aio.path

    def __repr__(self) -> str:
        return repr(self.aio)

    do = blocking(AsyncProject.do)
    run = blocking(AsyncProject.run)
    status = blocking(AsyncProject.status)
    review = blocking(AsyncProject.review)
    revise = blocking(AsyncProject.revise)
    read = blocking(AsyncProject.read)
    word_count = blocking(AsyncProject.word_count)
    memory = blocking(AsyncProject.memory)
    evaluate = blocking(AsyncProject.evaluate)
    table_read = blocking(AsyncProject.table_read)
    consolidate = blocking(AsyncProject.consolidate)
    produce = blocking(AsyncProject.produce)
    export = blocking(AsyncProject.export)
    delete = blocking(AsyncProject.delete)


class Agent:
    """Takes what `AsyncAgent` takes, and keeps one as `aio`."""

    def __init__(self, **options: Any) -> None:
        self.aio = AsyncAgent(**options)

    do = blocking(AsyncAgent.do)
    plan = blocking(AsyncAgent.plan)
    write = blocking(AsyncAgent.write)

    def create(self, topic: str, *, progress: Listener | None = None, **piece: Unpack[Piece]) -> Project:
        """Plan and outline a piece, for its `run` to write."""
        return Project(wait(self.aio.create(topic, progress=progress, **piece)))

    def open(self, project_id: str) -> Project:
        return Project(self.aio.open(project_id))

    def projects(self) -> list[Project]:
        return [Project(project) for project in self.aio.projects()]


def write(topic: str, *, output: str | Path | None = None, **options: Any) -> WriteResult:
    """Go from a topic to a file. Takes the keywords of `Agent.write` and of `Agent`."""
    piece = {name: options.pop(name) for name in Piece.__annotations__ if name in options}
    return Agent(**options).write(topic, output=output, **piece)
