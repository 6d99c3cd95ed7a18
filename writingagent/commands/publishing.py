"""Exporting."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from ..brain import files
from ..domain.errors import BadInput
from ..domain.views import Done
from .session import Session
from .table import command


def check_destination(output: Path) -> None:
    """Refuse, before any money is spent, a file that could not be exported to."""
    if output.suffix.lower() != ".md":
        raise BadInput(f"{output.name} is not a format that can be exported. Use .md.")


async def deliver(session: Session, output: Path | None) -> list[Path]:
    """End a `write`: export the finished piece, and return the files made."""
    return [_markdown(session, output)]


@command("Publish", "changes")
def export(
    session: Session, formats: Annotated[Sequence[str], "The formats."], *,
    output: Annotated[Path | None, "The file to write."] = None,
) -> Done:  # fmt: skip
    """Export the piece as it stands."""
    if list(formats) != ["md"]:
        raise BadInput("Use md.")
    return Done(f"Saved {_markdown(session, output)}")


def _markdown(session: Session, output: Path | None) -> Path:
    project = session.project
    output = output or project.folder / "exports" / f"{project.id}.md"
    parts = [f"# {project.plan.title}", *(f"## {u.title}\n\n{c.text}" for u, c in project.manuscript.chapters())]
    files.write(output, "\n\n".join(parts) + "\n")
    return output
