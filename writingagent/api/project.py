"""One project, for a program. It is only a handle: everything is read from the files."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from ..brain.project import Project
from ..commands import Session, commands
from ..commands.canon.pages import Memory
from ..commands.parsing import unknown_command
from ..commands.publish.export import Exported
from ..commands.read.text import Text
from ..domain.errors import BadInput
from ..domain.events import Listener
from ..domain.questions import Absent, Answer, Question
from ..domain.views import Changes, Result
from .results import Status

R = TypeVar("R", bound=Result)


async def carried_out(session: Session, name: str, arguments: Mapping[str, Any]) -> Result:
    if name not in commands():
        raise unknown_command(name)
    return await commands()[name].invoke(session, arguments)


class _Confirming:
    """Puts a diff to a function, and takes the default for anything else."""

    present = True

    def __init__(self, confirm: Callable[[str, str], bool]) -> None:
        self._confirm = confirm

    async def ask(self, question: Question) -> Answer:
        for block in question.view.blocks if question.kind == "diff" and question.view else ():
            if isinstance(block, Changes):
                return Answer("accept" if self._confirm(block.before, block.after) else "reject")
        return await Absent().ask(question)


class AsyncProject:
    def __init__(self, project: Project, session: Callable[[Listener | None], Session]) -> None:
        self.id = project.id
        self.path = project.folder
        self._session = session

    def __repr__(self) -> str:
        return f"<Project {self.id}>"

    async def do(self, command: str, /, **arguments: Any) -> Result:
        """Run any command on this project by its name, with its options as keywords."""
        return await carried_out(self._session(None), command, arguments)

    async def run(
        self, *, progress: Listener | None = None, autonomous: bool | None = None, force: bool = False
    ) -> Status:
        """Write until the piece is done or pauses. `force` first approves, as it is, any draft that waits."""
        first = {review.unit: review for review in reversed((await self.status()).reviews)} if force else {}
        for unit, review in first.items():
            if review.kind != "diff":
                await self.review(unit, approve=True)
        session = self._session(progress)
        return Status.of(await carried_out(session, "run", {"autonomous": autonomous, "manual": autonomous is False}))

    async def status(self) -> Status:
        return Status.of(await self.do("status"))

    async def review(self, unit: int, instruction: str = "", *, approve: bool = False) -> Result:
        """Answer an escalation, for the next run to act on. With no instruction, the critic's findings are mended."""
        return await self.do(
            "review", chapter=unit, instruction=instruction, accept=approve, fix=not (instruction or approve)
        )

    async def revise(
        self,
        unit: int,
        instruction: str,
        *,
        passage: str = "",
        occurrence: int | None = None,
        confirm: Callable[[str, str], bool] | None = None,
    ) -> Result:
        """Change a committed unit. `confirm` gets the text before and after, and says whether to take the change."""
        session = self._session(None)
        session.author = _Confirming(confirm) if confirm else session.author
        arguments = {"chapter": unit, "instruction": instruction, "passage": passage, "occurrence": occurrence}
        return await carried_out(session, "revise", arguments)

    async def read(
        self, unit: int | None = None, *, manuscript: bool = False, summary: bool = False, version: int | None = None
    ) -> str:
        """Return a unit's text, or with no unit the whole manuscript."""
        return (await self._typed(Text, "read", chapter=None if manuscript else unit, summary=summary, v=version)).text

    async def word_count(self) -> int:
        return (await self.status()).words

    async def memory(self, *, as_of: int | None = None) -> Memory:
        return await self._typed(Memory, "memory", as_of=as_of)

    async def evaluate(self) -> Result:
        """Have the whole piece judged, as `eval` does."""
        return await self.do("eval")

    async def table_read(self, *, persona: str | None = None) -> Result:
        """Hear how a reader takes the piece, as `tableread` does."""
        return await self.do("tableread", as_=persona)

    async def consolidate(self) -> Result:
        """Check canon for duplicates and contradictions."""
        return await self.do("consolidate")

    async def produce(self) -> Result:
        """Make the front and back matter."""
        return await self.do("produce")

    async def export(self, format: str, output: str | Path | None = None) -> Path:
        """Export the piece as it stands, and return the file."""
        if format == "all":
            raise BadInput('export makes one file. For every format, use do("export", formats="all").')
        return Path(next(iter((await self._typed(Exported, "export", formats=format, output=output)).files.values())))

    async def delete(self) -> None:
        """Move the project to the trash."""
        await self.do("delete", id=self.id)

    async def _typed(self, kind: type[R], command: str, /, **arguments: Any) -> R:
        result = await self.do(command, **arguments)
        assert isinstance(result, kind)
        return result
