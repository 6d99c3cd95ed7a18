"""Trying the chosen models on a short piece, and reporting how they did."""

import time
from typing import Annotated

from msgspec import Struct, json

from ...brain import files
from ...brain.project import Project
from ...domain.book import Mode, Unit
from ...domain.critique import GATES
from ...domain.questions import Absent
from ...domain.views import Action, Block, Fields, Item, Items, Note, Result, Table, View
from ..read.money import Spending, spend
from ..session import Session
from ..table import command

_TOPICS = {
    "book": "A locksmith is hired to open the house that she grew up in",
    "article": "Why public libraries should lend tools as well as books",
}
# The trial measures the models, so nothing goes to the web and nothing is made beyond the piece.
_PLAIN = {"research": "off", "images": "off", "auto_promote": False}


class Judged(Struct, frozen=True):
    """`first` and `last` say which gates the first reviewed draft and the final text passed."""

    number: int
    words: int
    target: int
    reviews: int
    first: dict[str, bool]
    last: dict[str, bool]
    scores: dict[str, int]
    findings: tuple[str, ...]
    unverified: int


class Trial(Result, frozen=True):
    project: str
    seconds: int
    cached_share: float
    units: tuple[Judged, ...]
    spending: Spending
    report: str
    paused: str

    @property
    def exit_status(self) -> int:
        return 3 if self.paused else 0

    def view(self) -> View:
        from ...engine.estimate import duration

        def passed(gate: str, verdicts: list[dict[str, bool]]) -> str:
            ran = [verdict[gate] for verdict in verdicts if gate in verdict]
            return f"{sum(ran)} of {len(ran)} passed" if ran else "not run"

        units, spending = self.units, self.spending
        gates = tuple((g, passed(g, [u.first for u in units]), passed(g, [u.last for u in units])) for g in GATES)
        rows = tuple(
            (
                str(u.number),
                f"{u.words:,} of {u.target:,}",
                str(u.reviews),
                ", ".join(f"{k} {v}" for k, v in u.scores.items()),
            )
            for u in units
        )
        quotes = ("Quotes not found", f"{sum(unit.unverified for unit in units)} among the critic's findings")
        blocks: list[Block] = [
            Fields(
                (
                    ("Models", ", ".join(s.label for s in spending.by["model"])),
                    ("Time", duration(self.seconds)),
                    *spending.facts,
                    quotes,
                )
            ),
            Table(("Gate", "First draft", "Final text"), gates, "Gates"),
            Table(("Unit", "Words", "Reviews", "Scores of 5"), rows, "Units"),
        ]
        if found := tuple(Item(problem, unit=unit.number) for unit in units for problem in unit.findings):
            blocks.append(Items(found, "What blocked a draft"))
        blocks += [spending.bars("role"), *([Note(self.paused, "warn")] if self.paused else [])]
        blocks.append(Note(f"Gates are a model's opinion, so read the piece too. These figures are in {self.report}."))
        return View(f"Trial: {self.project}", tuple(blocks), (Action("Read it", "read"),))


@command("Set up", "spends")
async def trial(
    session: Session,
    topic: Annotated[str, "What to write about. Default: a sample topic."] = "",
    *,
    mode: Annotated[Mode, "What to write."] = "book",
    chapters: Annotated[int, "How many chapters or sections."] = 3,
    words: Annotated[int, "The length of the whole piece."] = 1800,
) -> Trial:
    """Write a short piece with your models, and report its gate results, cost and cache share."""
    from ..write.interview import Wishes
    from ..write.run import run, start

    started, session = time.monotonic(), session.branch()
    session.overrides, session.author = _PLAIN | session.overrides, Absent()
    project = await start(session, Wishes(topic or _TOPICS[mode], mode, chapters, words), (), None, deliver="")
    status, spending = await run(session), spend(session)
    path = project.folder / "reports" / "trial.json"
    share = spending.cached_tokens / max(1, spending.prompt_tokens)
    units = tuple(judged for unit in project.units if (judged := _judged(project, unit)))
    result = Trial(
        project=project.id,
        seconds=round(time.monotonic() - started),
        cached_share=round(share, 3),
        units=units,
        spending=spending,
        report=str(path),
        paused=status.paused,
    )
    files.write(path, json.format(json.encode(result)))
    return result


def _judged(project: Project, unit: Unit) -> Judged | None:
    critiques = [version.critique for version in project.history(unit).versions if version.critique]
    if not critiques or not (final := project.manuscript.current(unit)):
        return None
    last = final.critique or critiques[-1]
    findings = [f for critique in critiques for f in critique.findings]
    return Judged(
        number=unit.number,
        words=final.words,
        target=unit.words,
        reviews=len(critiques),
        first={**critiques[0].gates},
        last={**last.gates},
        scores=last.scores,
        findings=tuple(dict.fromkeys(f.problem for f in findings if f.blocking)),
        unverified=sum(not f.verified for f in findings),
    )
