"""Checking the whole canon against itself."""

import asyncio

from ...brain.project import Project
from ...canon import audit
from ...canon.report import Report, open_contradictions, report, write_report
from ...canon.store import Canon
from ...domain.errors import Overflow, Unreadable
from ..context import Context
from ..intake import take_in_edits


async def consolidate(context: Context) -> Report:
    """Compare each fact that is new with those it could clash with, and write `reports/continuity.md`."""

    async def judge(batches: list[audit.Batch]) -> None:
        while batches:
            try:
                await audit.judge(context.models, context.canon, batches.pop(0))
            except (Unreadable, Overflow) as error:
                context.notice(f"Some facts were not compared; `consolidate` tries again. {error}", "warn")

    async with context.auditing:
        take_in_edits(context.project, context.emit)
        batches = await asyncio.to_thread(audit.batches, context.canon, await context.models.window("auditor"))
        await context.together(*(judge(batches) for _ in range(min(audit.AT_ONCE, len(batches)))))
    return await asyncio.to_thread(findings, context.project)


def findings(project: Project) -> Report:
    """Return what is known with no model, and bring the report on disk up to date."""
    found = report(Canon(project), open_contradictions(project))
    write_report(project, found)
    return found
