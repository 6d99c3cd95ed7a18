"""What a piece will cost, and what it has cost."""

from typing import TYPE_CHECKING

from .session import Session

if TYPE_CHECKING:
    from ..engine.estimating import Estimate


def estimate_of(session: Session) -> "Estimate":
    """Estimate the rest of the run, with no network. It reads the book, so call it in a thread."""
    from ..engine import estimating
    from ..hosts.casting import parts_for
    from ..hosts.catalog import catalog
    from ..hosts.notebook import Notebook
    from ..hosts.prices import FREE, completed
    from ..hosts.protocol import ModelInfo, Role
    from .setup import is_ready

    home, project, settings = session.home, session.project, session.settings

    def known(role: Role) -> tuple[str, ModelInfo]:
        if project.demo or not is_ready(session):
            return "", ModelInfo(prices=FREE if project.demo else None)
        part = parts_for(role, settings, home)[0]
        listed = Notebook(home.cache, part.host).about(part.model).info
        return part.model, completed(listed, part.host, part.model, catalog(home).models.get(part.model))

    return estimating.estimate(project, settings, {role: known(role) for role in estimating.ESTIMATED_ROLES})
