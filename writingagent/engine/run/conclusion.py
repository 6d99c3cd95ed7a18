"""The reports that a finished piece is left with."""

from ...brain.project import Project
from ...domain.errors import Overflow, Unreadable
from ...publish.cohesion import cohesion_report
from ...research.evidence import save_report
from ..assess.table_read import table_read
from ..context import Context
from ..revise.chapter import improve
from .closing import close_story


async def closing_read(context: Context) -> None:
    """Have the reading that the settings ask for, once in the life of a piece."""
    project, wanted = context.project, context.settings.table_read
    if wanted == "off" or project.demo or project.state.table_read:
        return
    if project.plan.fiction and (wanted != "auto" or _engine_wrote(project)):
        return await close_story(context)
    if wanted == "auto":
        return
    try:
        report = await table_read(context)
        context.notice(f"The table read is in {report.path}")
        if wanted == "revise" and (top := report.top):
            await improve(context, project.unit(top.unit), top.instruction, "This is the table read's top fix.")
    except (Unreadable, Overflow) as error:
        return context.notice(f"The table read is not finished; `tableread` tries again. {error}", "warn")
    with project.changing_state() as state:
        state.table_read = True


def _engine_wrote(project: Project) -> bool:
    versions = (project.manuscript.current(unit) for unit, _ in project.manuscript.chapters())
    return any(hand == "engine" for version in versions if version for hand, _ in version.spans)


def write_free_reports(project: Project) -> None:
    """Save the reports that need no model, where there is something for them to say."""
    chapters = [chapter for _, chapter in project.manuscript.chapters()]
    if project.plan.mode == "book" and len(chapters) > 1 and not project.demo:
        cohesion_report(project)
    if not project.plan.fiction and any("[@" in chapter.text for chapter in chapters):
        save_report(project)
