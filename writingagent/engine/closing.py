"""The reports that a finished piece is left with."""

from ..brain.project import Project
from ..domain.errors import Overflow, Unreadable
from ..publish.cohesion import cohesion_report
from ..research.evidence import save_report
from .revision import improve
from .studio import Studio
from .tableread import TOP_FIX, table_read


async def closing_read(studio: Studio) -> None:
    """Have the table read that the settings ask for, once in the life of a piece."""
    project, wanted = studio.project, studio.settings.table_read
    if wanted == "off" or project.demo or project.recall("table_read"):
        return
    try:
        report = await table_read(studio)
        studio.notice(f"The table read is in {report.path}")
        if wanted == "revise" and (top := report.groups.get(TOP_FIX)):
            await improve(studio, project.unit(top[0].unit), top[0].instruction, "This is the table read's top fix.")
    except (Unreadable, Overflow) as error:
        return studio.notice(f"The table read is not finished; `tableread` tries again. {error}", "warn")
    project.remember("table_read", True)


def write_free_reports(project: Project) -> None:
    """Save the reports that need no model, where there is something for them to say."""
    chapters = [chapter for _, chapter in project.manuscript.chapters()]
    if project.plan.mode == "book" and len(chapters) > 1 and not project.demo:
        cohesion_report(project)
    if not project.plan.fiction and any("[@" in chapter.text for chapter in chapters):
        save_report(project)
