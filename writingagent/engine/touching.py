"""Small changes that are made without a new review."""

from ..brain.project import Project
from ..domain.book import Unit
from ..domain.critique import Review, Version
from .proposals import offer


def touch_up(
    project: Project, unit: Unit, base: Version, text: str, why: str, model: str = "", usd: float | None = 0.0
) -> Review | None:
    """Save the text as a patch of `base`, and offer it. What the critic left unresolved still stands."""
    history = project.history(unit)
    version = history.add(
        text, "engine", why, parent=base.number, patch=True, model=model, usd=usd, caveats=base.caveats
    )
    if base.critique:
        history.judge(version.number, base.critique)
    return offer(project, unit, base.number, version.number, f"This {why}.")
