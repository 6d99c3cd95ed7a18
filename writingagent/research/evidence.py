"""The evidence report: the thesis, then each claim with its quote and source. It needs no model."""

from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from ..brain.copies import regenerate
from ..brain.project import Project
from ..domain.anchors import Anchor
from ..text.anchors import anchor_at
from ..text.paragraphs import joined
from .claims import Claim, Support, Verdicts, claims_in
from .escaping import autolink, literal
from .inventions import is_scene, needs_source
from .marks import marks_in
from .ranking import DOUBTFUL, authority, citation_counts, influence
from .sources import Library

State = Literal["supported", "unsupported", "unchecked", "no source"]


class Traced(Struct, frozen=True):
    """`quotes` support the claim or, if it is unsupported, are the nearest that its source comes."""

    unit: int
    claim: str
    state: State
    cites: tuple[str, ...]
    quotes: tuple[Support, ...] = ()
    problem: str = ""
    anchor: Anchor = Anchor()


class Ranked(Struct, frozen=True):
    id: str
    label: str
    place: str
    origin: str
    read: str
    words: int
    citations: int
    influence: int
    authority: int


def ranked_sources(project: Project) -> list[Ranked]:
    """Return every source, the most influential first."""
    sources = Library(project).all()
    counts = citation_counts(chapter.text for _, chapter in project.manuscript.chapters())
    scored = ((sources[name], score) for name, score in influence(project, sources, counts).items())
    return [
        Ranked(s.id, s.label, s.url or s.file, s.origin, s.read, s.words, counts[s.id], score, authority(s))
        for s, score in scored
    ]


def checkable(text: str, *, fiction: bool = False) -> list[Claim]:
    """Return the sentences that cite a source or should. Nothing in fiction needs one."""
    if fiction:
        return [claim for claim in claims_in(text) if claim.ids] if marks_in(text) else []
    scene = is_scene(text)
    return [claim for claim in claims_in(text) if claim.ids or needs_source(claim.bare, scene=scene, lead=claim.lead)]


def trace(project: Project) -> list[Traced]:
    sources, record = Library(project).all(), Verdicts(project)

    def traced(number: int, claim: Claim) -> Traced:
        verdict = record.on(claim, sources)
        if lost := [name for name in claim.ids if name not in sources]:
            return Traced(number, claim.text, "no source", claim.ids, problem=f"There is no source called {lost[0]}.")
        if not claim.ids:
            return Traced(number, claim.text, "no source", (), verdict.instead if verdict else (), "It cites nothing.")
        if not verdict:
            return Traced(number, claim.text, "unchecked", claim.ids, problem="This wording has no verdict yet.")
        quotes = verdict.support or verdict.instead or ((verdict.nearest,) if verdict.nearest else ())
        state = "unsupported" if verdict.problem else "supported"
        return Traced(number, claim.text, state, claim.ids, quotes, verdict.problem)

    return [
        replace(traced(unit.number, claim), anchor=anchor_at(chapter.text, claim.span, unit.id))
        for unit, chapter in project.manuscript.chapters()
        for claim in checkable(chapter.text, fiction=project.plan.fiction)
    ]


def save_report(project: Project) -> tuple[list[Traced], list[Ranked], Path]:
    claims = trace(project)
    sources = ranked_sources(project)
    path = project.folder / "reports" / "evidence.md"
    regenerate(project, path, report(project, claims, sources))
    return claims, sources, path


def report(project: Project, claims: list[Traced], sources: list[Ranked]) -> str:
    """Return the report as markdown."""
    labels, heading = {source.id: source.label for source in sources}, 0
    blocks = [
        f"# Evidence for {literal(project.plan.title)}",
        "## Thesis",
        literal(project.plan.goal) or "None is set.",
    ]
    for claim in claims:
        if claim.unit != heading:
            heading = claim.unit
            blocks.append(f"## {heading}. {literal(project.unit(heading).title)}")
        blocks.append(
            f"**{claim.state.capitalize()}:** {literal(Claim(claim.claim).bare)} {literal(claim.problem)}".strip()
        )
        blocks += [f"> {literal(q.quote)}\n>\n> — {literal(labels.get(q.source, q.source))}" for q in claim.quotes]
    lines = [
        f"{n}. {literal(s.label)} {autolink(s.place) if '://' in s.place else ''}".rstrip()
        + f" — influence {s.influence}, authority {s.authority}"
        + ("; a site of doubtful authority" if s.authority < DOUBTFUL else "")
        + ("; only a snippet was read" if s.read == "snippet" else "")
        for n, s in enumerate((source for source in sources if source.citations), 1)
    ]
    return joined([*blocks, "## Sources, by influence", "\n".join(lines) or "Nothing is cited."]) + "\n"
