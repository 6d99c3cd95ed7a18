"""One user's projects and settings, for a program."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypedDict, Unpack

from ..brain.home import Home
from ..commands import Session
from ..commands.write.directions import Approach, Approaches
from ..domain.book import Mode
from ..domain.errors import BadInput
from ..domain.events import Listener
from ..domain.questions import Author
from ..domain.settings import checked
from ..domain.views import Result
from .project import AsyncProject, carried_out
from .results import Status, WriteResult

Selector = Callable[[list[Approach]], Approach | int]


class Piece(TypedDict, total=False):
    """What can be said of a new piece. `approach` is 1 to 3, one from `plan`, or a function that picks from three."""

    mode: Mode
    chapters: int
    words: int
    title: str
    language: str
    audience: str
    requirements: str | Mapping[str, str]
    sources: Sequence[str | Path]
    approach: int | Approach | Selector


class AsyncAgent:
    """Nobody is asked anything unless an `author` is given. Any other keyword is a setting.

    `models` is one model for every role. `environment` stands in for the process's own variables.
    """

    def __init__(
        self,
        *,
        user: str = "",
        home: str | Path | None = None,
        settings: Mapping[str, Any] | None = None,
        models: str = "",
        demo: bool = False,
        author: Author | None = None,
        progress: Listener | None = None,
        environment: Mapping[str, str] | None = None,
        **overrides: Any,
    ) -> None:
        variables = dict(os.environ if environment is None else environment)
        self._home = Home(variables | ({"WRITINGAGENT_HOME": str(home)} if home else {}), user)
        chosen = {"model": models, "fast_model": models} if models else {}
        self._settings = checked(dict(settings or {}) | chosen | overrides)
        self._demo, self._author, self._progress = demo, author, progress

    async def plan(self, topic: str, *, mode: Mode | None = None, n: int = 3, language: str = "") -> list[Approach]:
        """Propose up to three directions, without making a project."""
        if not 1 <= n <= 3:
            raise BadInput(f"n is from 1 to 3, not {n}.")
        found = await self.do("directions", topic=topic, mode=mode, language=language)
        assert isinstance(found, Approaches)
        return list(found.directions[:n])

    async def create(self, topic: str, *, progress: Listener | None = None, **piece: Unpack[Piece]) -> AsyncProject:
        """Plan and outline a piece, for its `run` to write."""
        arguments = await self._arguments(topic, piece)
        return self.open(Status.of(await carried_out(self._session("", progress), "new", arguments)).id)

    async def write(
        self, topic: str, *, output: str | Path | None = None, progress: Listener | None = None, **piece: Unpack[Piece]
    ) -> WriteResult:
        """Write a whole piece without stopping, and export it in the format of `output`'s suffix."""
        arguments = await self._arguments(topic, piece) | {"output": output}
        session = self._session("", progress)
        session.overrides["autonomous"] = True
        status = Status.of(await carried_out(session, "write", arguments))
        return WriteResult(status.id, status, Path(status.files[0]) if status.files else None)

    def open(self, project_id: str) -> AsyncProject:
        return AsyncProject(self._home.open(project_id), lambda progress: self._session(project_id, progress))

    def projects(self) -> list[AsyncProject]:
        return [self.open(project_id) for project_id in self._home.project_ids()]

    async def do(self, command: str, /, **arguments: Any) -> Result:
        """Run any command by its name, with its options as keywords."""
        return await carried_out(self._session("", None), command, arguments)

    def _session(self, project_id: str, progress: Listener | None) -> Session:
        return Session(
            self._home,
            self._author,
            progress or self._progress or (lambda _: None),
            project_id=project_id,
            overrides=self._settings,
            demo=self._demo,
            yes=self._author is None,
        )

    async def _arguments(self, topic: str, piece: Piece) -> dict[str, Any]:
        given: dict[str, Any] = dict(piece)
        approach, wishes = given.pop("approach", None), given.pop("requirements", "")
        if callable(approach):
            offered = await self.plan(topic, mode=piece.get("mode"), language=piece.get("language", ""))
            approach = approach(offered)
            approach = (
                offered[approach - 1] if isinstance(approach, int) and 1 <= approach <= len(offered) else approach
            )
        chosen = (
            {"title": approach.title, "pitch": approach.pitch} if isinstance(approach, Approach) else {"pick": approach}
        )
        if isinstance(wishes, Mapping):
            wishes = "; ".join(f"{name}: {value}" for name, value in wishes.items())
        return {"topic": topic, "requirements": wishes, "source": given.pop("sources", None)} | chosen | given
