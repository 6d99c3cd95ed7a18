"""Checking the whole canon against itself."""

import asyncio

from ...brain.project import Project
from ...canon import audit
from ...canon.clashes import plain_clashes
from ...canon.coverage import coverage
from ...canon.report import Report, all_clear, report, write_report
from ...canon.store import Canon
from ...domain.canon import Contradiction
from ...domain.errors import Overflow, Unreadable
from ...domain.views import counted
from ..context import Context
from ..intake import take_in_edits


def open_contradictions(project: Project) -> list[Contradiction]:
    """Return the contradictions that code sees now or a model found before, as far as they still stand. It is free."""
    canon = Canon(project)
    ledger = audit.Ledger(project)
    found = {clash.id: clash for clash in (*ledger.contradictions(canon), *plain_clashes(canon))}
    return [clash for clash in found.values() if clash.id not in ledger.dismissed]


def continuity_status(project: Project) -> str:
    """Say what is open, what was compared and what was not. It is free, and empty while nothing is written."""
    seen = coverage(Canon(project))
    if not seen.units:
        return ""
    found = open_contradictions(project)
    verdict = f"{counted(len(found), 'contradiction')} open: see `contradictions`." if found else all_clear(seen)
    return f"{verdict} {seen}"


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
