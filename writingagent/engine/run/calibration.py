"""Putting golden cases through the real gates, each as a draft in a throwaway project."""

import asyncio
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

from ...brain.episodes import Progress
from ...brain.home import Home
from ...brain.project import Project
from ...brain.saves import save
from ...craft.golden import Case
from ...craft.layers import Register
from ...craft.library import Library
from ...craft.prose import Prose
from ...domain.book import Plan, Unit
from ...domain.critique import Critique, Finding
from ...domain.events import Listener, Noticed
from ...domain.fingerprints import digest
from ...domain.questions import Absent
from ...hosts.models import Models
from ...hosts.together import together
from ..context import Context
from ..draft.critic import judge
from ..draft.desk import Desk
from ..specialists.continuity import Continuity
from ..specialists.grounding import Grounding
from ..specialists.mechanics import Mechanics
from ..specialists.research import Researcher
from ..specialists.style import Stylist

_AT_ONCE = 6
_GATEKEEPERS = (Mechanics, Continuity, Stylist, Researcher, Grounding)
_ALIKE_FOR_ALL = {
    "research": "off", "images": "off", "semantic": False, "field": "", "persona": "", "emotion": "",
    "voice_gate": "strict",
}  # fmt: skip


async def judge_cases(
    home: Home, cases: Sequence[Case], overrides: Mapping[str, Any], models: Models | None, emit: Listener
) -> list[tuple[Case, Sequence[Finding]]]:
    """Return each case with its findings. With no `models`, only code's checks are run."""
    seats, results = asyncio.Semaphore(_AT_ONCE), []

    async def judged(case: Case, folder: Path) -> None:
        async with seats:
            desk = await asyncio.to_thread(_desk, home, folder, case, overrides, models)
            if models:
                best = await judge(desk, [desk.progress.current])
                results.append((case, (desk.history[best].critique or Critique()).findings))
                if len(results) % 10 == 0:
                    emit(Noticed(f"Judged {len(results)} of {len(cases)} cases."))
            else:
                checks = [
                    check for specialist in desk.context.specialists for check in specialist.check(desk, case.text)
                ]
                results.append((case, [finding for check in checks for finding in check.findings]))

    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        await together(*(judged(case, Path(folder, str(number))) for number, case in enumerate(cases)))
    return sorted(results, key=lambda result: result[0].id)


def _desk(home: Home, folder: Path, case: Case, overrides: Mapping[str, Any], models: Models | None) -> Desk:
    """Nothing that the critic is shown, not even a title, gives away the case's name or its label."""
    kind = Library(home).get(Register, case.register).kind
    fiction = kind == "fiction" or (kind == "any" and Prose(case.text).is_story)
    project = Project(folder / "project", folder / "cache")
    titles = ["One", "Two"][: 1 + bool(case.before)]
    body = f"## {'Premise' if fiction else 'Claim'}\n\n{case.purpose}\n\n## Length\n\nThe parts are short by design."
    project.save_plan(Plan("Untitled", "book" if fiction else "article", fiction, "en", units=len(titles), body=body))
    project.change_outline(lambda _: [Unit("", title, purpose=case.purpose) for title in titles])
    if case.before:
        save(project, project.units[0].id, case.before)
    unit = project.units[-1]
    settings = home.settings(None, {**overrides, **_ALIKE_FOR_ALL, "register": case.register, "rubric": not fiction})
    # Code's checks never touch the models.
    context = Context(home, project, lambda: settings, cast(Models, models), Absent(), lambda _: None)
    context.specialists = [kind(context) for kind in _GATEKEEPERS]
    # The journal must not answer for one judge with another's verdicts.
    take = int(digest(models.router.routes("critic")[0].model)[:8], 16) if models else 0
    draft = project.history(unit).add(case.text, "draft", "a golden case").number
    return Desk(context, unit, Progress(take, as_of=unit.number - 1, target=case.words, current=draft), keeps=False)
