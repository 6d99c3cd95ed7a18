"""Tracing claims to their sources."""

from collections import Counter
from typing import TYPE_CHECKING

from ...domain.views import Action, Item, Items, Note, Result, View, counted
from ..session import Session
from ..table import AnyChapter, command

if TYPE_CHECKING:
    from ...research.evidence import Ranked, Traced


class Evidence(Result, frozen=True):
    thesis: str
    claims: "tuple[Traced, ...]"
    sources: "tuple[Ranked, ...]"
    path: str

    def view(self) -> View:
        labels = {source.id: source.label for source in self.sources}
        states = Counter(c.state for c in self.claims)

        def item(claim: "Traced") -> Item:
            quotes = [f"[@{found.source}] says: “{found.quote}”" for found in claim.quotes]
            tone = "good" if claim.state == "supported" else "warn" if claim.state == "unchecked" else "bad"
            said = claim.problem or f"Supported by {', '.join(labels[name] for name in claim.cites)}."
            return Item(said, " ".join(quotes), claim.unit, claim.claim, tone, anchor=claim.anchor)

        order = [state for state in ("unsupported", "no source", "unchecked", "supported") if states[state]]
        tally = ", ".join(f"{states[state]} {state}" for state in order).replace("no source", "with no source")
        found = f"{counted(len(self.claims), 'claim')}: {tally}" if tally else "No sentence cites or needs a source"
        blocks = (
            Note(f"Thesis: {self.thesis or 'none is set.'}"),
            Note(f"{found}. The report is {self.path}"),
            *(Items(tuple(item(c) for c in self.claims if c.state == state), state.capitalize()) for state in order),
        )
        following = Action("Check the rest", "verify") if states["unchecked"] else Action("List the sources", "sources")
        return View("Evidence", blocks, (following,))


@command("Research")
def evidence(session: Session) -> Evidence:
    """Write the thesis, then each claim with its quote and source, to reports/evidence.md. Needs no model."""
    from ...research.evidence import save_report

    project = session.project
    claims, sources, path = save_report(project)
    return Evidence(project.plan.goal, tuple(claims), tuple(sources), str(path))


@command("Research", "spends")
async def verify(session: Session, *, chapter: AnyChapter = None) -> Evidence:
    """Check the claims that are new or changed against their sources. Your text is not touched."""
    from msgspec.structs import replace

    project = session.project
    units = [unit for unit, _ in project.manuscript.chapters()] if chapter is None else [project.unit(chapter)]
    async with session.context() as context:
        from ...engine.draft.claims import verdicts_on
        from ...research.evidence import checkable

        for unit in units:
            claims = checkable(project.manuscript.text(unit), fiction=project.plan.fiction)
            if None in (await verdicts_on(context, claims, unit.id)).values():
                context.notice(f"The verifier left claims of {project.name_of(unit)} unanswered.", "warn")
    found = evidence(session)
    return replace(found, claims=tuple(claim for claim in found.claims if chapter in (None, claim.unit)))
