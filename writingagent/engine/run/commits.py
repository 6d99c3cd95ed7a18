"""Committing a project's work, and what it cost, to the brain's git history."""

from ...brain import repository
from ...brain.home import Home
from ...brain.project import Project
from ...domain.errors import WritingAgentError


def commit_brain(home: Home, project: Project, message: str) -> list[str]:
    """Return a warning for whatever was not committed. It never fails the work, and is slow, so call it in a thread."""
    try:
        project.ledger.save_totals()
        return repository.commit(home.user_folder, f"{project.id}: {message}")
    except (OSError, WritingAgentError) as error:
        return [f"{repository.NOT_UPDATED}: {error}"]
