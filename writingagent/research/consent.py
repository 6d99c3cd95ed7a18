"""Whether anything may leave the machine. Only a setting says so, and only the author's own answer becomes one."""

from typing import Literal

from ..brain.project import Project
from ..domain.questions import Author, Choice, Question
from ..domain.settings import Settings

Depth = Literal["off", "shallow", "deep"]


def depth(project: Project, settings: Settings) -> Depth:
    """Return how far web research may go."""
    chosen = _chosen(project, settings, "research")
    return "off" if project.demo else "deep" if chosen == "deep" else "shallow" if chosen == "shallow" else "off"


def illustrates(project: Project, settings: Settings) -> bool:
    return not project.demo and not project.plan.fiction and _chosen(project, settings, "images") == "on"


def undecided(project: Project, settings: Settings) -> list[str]:
    """Return the settings that still wait for the author's word."""
    if project.demo or _chosen(project, settings, "research") == "off":
        return []
    names = ("research",) if project.plan.fiction else ("research", "images")
    return [name for name in names if _chosen(project, settings, name) == "auto"]


def image_sources(settings: Settings) -> list[str]:
    return [name for name in settings.image_sources.replace(",", " ").split() if name != "none"]


async def ask_consent(project: Project, settings: Settings, author: Author) -> None:
    """Put the one question, if it is open and someone is there, and keep the answer with the project."""
    if not (open_ := undecided(project, settings)) or not author.present:
        return
    from .services import catalogue

    pictures = " and ".join(catalogue()[name].title for name in image_sources(settings))
    uses = {
        "research": f"Searches about its subject would go to {catalogue()[settings.search_service].title}.",
        "images": f"Pictures would be sought from {pictures}." if pictures else "Figures would be drawn here.",
    }
    if "research" in open_:
        text = "May the web be searched for this piece?"
        yes = (
            Choice("shallow", "Yes", "y", "One search for each part, using the results' snippets."),
            Choice("deep", "Yes, in depth", "d", "Several searches, whole pages and a brief. It costs a little more."),
        )
    else:
        text, yes = "Shall this piece have figures?", (Choice("on", "Yes", "y"),)
    question = Question(" ".join([text, *(uses[name] for name in open_)]), (*yes, Choice("off", "No", "n")), "off")
    answer = (await author.ask(question)).choice
    answer = answer if answer in [choice.id for choice in yes] else "off"
    values = {"research": answer, "images": "off" if answer == "off" else "on"}
    project.store_settings({name: values[name] for name in open_})


def _chosen(project: Project, settings: Settings, name: str) -> str:
    """An answer that was given stands, even for a command that was started with auto."""
    value = getattr(settings, name)
    return project.own_settings.get(name, value) if value == "auto" else value
