"""Keeping the book true to itself: contradictions, and the effect of a changed fact."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

from msgspec import Struct

from ...brain.project import Project
from ...domain.anchors import Anchor, Quoting
from ...domain.canon import Reliance
from ...domain.errors import BadInput
from ...domain.events import FilesChanged, Noticed
from ...domain.views import Action, Bars, Block, Done, Item, Items, Note, Result, View, counted
from ..session import Session
from ..table import command

if TYPE_CHECKING:
    from ...canon.report import Report
    from ...domain.canon import Fact


class Side(Struct, Quoting, frozen=True):
    """`unit` is 0 for a line of the author's, which has no quote."""

    statement: str
    unit: int
    anchor: Anchor
    where: str


class Clash(Struct, frozen=True):
    id: str
    reason: str
    first: Side
    second: Side


class Audit(Result, frozen=True):
    """`checked` and `unchecked` say what was compared and what was not. `waiting` counts facts yet to be compared."""

    contradictions: tuple[Clash, ...]
    duplicates: tuple[Side, ...]
    loose_threads: tuple[Side, ...]
    salience: dict[str, float]
    unread: int
    mended: int = 0
    waiting: int = 0
    verdict: str = ""
    checked: str = ""
    unchecked: str = ""

    def view(self) -> View:
        def item(side: Side, *actions: Action) -> Item:
            return Item(side.statement, side.where, side.unit, side.quote, actions=actions, anchor=side.anchor)

        def sides(clash: Clash) -> tuple[Item, ...]:
            both = Action("Both stand", "resolve", {"contradiction": clash.id, "right": "both"})
            return tuple(
                item(side, Action("This is right", "resolve", {"contradiction": clash.id, "right": name}), both)
                for name, side in (("first", clash.first), ("second", clash.second))
            )

        blocks: list[Block] = [Note(f"Mended {counted(self.mended, 'contradiction')}.", "good")] if self.mended else []
        blocks += [Items(sides(c), f"{c.reason} ({c.id})") for c in self.contradictions] or [Note(self.verdict)]
        blocks.append(Note(f"Checked: {self.checked}"))
        blocks.append(Note(f"Not checked: {self.unchecked}", "warn" if self.unread or self.waiting else ""))
        lists = {
            "Threads with no payoff, or not as planned": self.loose_threads,
            "Facts that repeat earlier ones": self.duplicates,
        }
        blocks += [Items(tuple(map(item, found)), heading) for heading, found in lists.items() if found]
        bars = tuple((name, weight, f"{weight:.2f}") for name, weight in self.salience.items())
        if bars:
            blocks.append(Bars(bars, "What matters most now"))
        steps = (Action("Read what is new", "sync"),) if self.unread else ()
        if self.waiting:
            steps += (Action("Compare the rest", "consolidate"),)
        return View("Continuity", tuple(blocks), steps)


def _audit(project: Project, found: "Report", mended: int = 0) -> Audit:
    from ...canon.audit import provenance
    from ...canon.report import all_clear
    from ...canon.store import Canon

    canon = Canon(project)
    numbers, noun = canon.numbers(), project.plan.noun

    def side(fact: "Fact") -> Side:
        number = 0 if fact.by_author else numbers.get(fact.unit, 0)
        return Side(fact.statement, number, fact.anchor, provenance(project, fact))

    loose = (
        Side(
            t.entity.name,
            t.last,
            t.steps[-1][1].anchor if t.last else Anchor(),
            f"last in {noun} {t.last}" if t.last else "",
        )
        for t in found.loose_threads
    )
    return Audit(
        contradictions=tuple(Clash(c.id, c.reason, side(c.first), side(c.second)) for c in found.contradictions),
        duplicates=tuple(map(side, found.duplicates)),
        loose_threads=tuple(loose),
        salience=dict(found.salience),
        unread=found.coverage.unread,
        mended=mended,
        waiting=found.coverage.waiting,
        verdict="" if found.contradictions else all_clear(found.coverage),
        checked=found.coverage.checked,
        unchecked=found.coverage.unchecked,
    )


@command("Canon", "spends")
async def consolidate(
    session: Session, *, repair: Annotated[bool, "With nobody to ask, patch the engine's own text to agree."] = False
) -> Audit:
    """Check the whole canon for contradictions, repeated facts and threads with no payoff."""
    async with session.context() as context:
        from ...engine.assess import continuity
        from ...engine.revise import contradictions

        found, mended = await continuity.consolidate(context), 0
        if found.contradictions and (repair or context.asks):
            mended = await contradictions.repair(context, found.contradictions)
            found = continuity.findings(context.project)
    return _audit(session.project, found, mended)


@command("Canon")
def contradictions(session: Session) -> Audit:
    """Show the open contradictions, each as two quotes. It needs no model."""
    from ...engine.assess.continuity import findings
    from ...engine.intake import take_in_edits

    take_in_edits(session.project, session.emit)
    return _audit(session.project, findings(session.project))


@command("Canon", "spends")
async def resolve(
    session: Session,
    contradiction: Annotated[str, "Its id, as `contradictions` gives it."],
    right: Annotated[Literal["first", "second", "both"], "The side that is right."],
) -> Done:
    """Say which side of a contradiction is right. The other is patched to agree."""
    from ...canon.audit import Comparisons
    from ...canon.report import open_contradictions
    from ...engine.revise.contradictions import decide

    if not (clash := next((c for c in open_contradictions(session.project) if c.id == contradiction), None)):
        raise BadInput(f"No open contradiction has the id {contradiction}. `contradictions` lists them.")
    rest = (Action("See the rest", "contradictions"),)
    if right == "both":
        Comparisons(session.project).dismiss(clash)
        return Done("Both stand, and this is not raised again.", rest)
    async with session.context() as context:
        if await decide(context, clash, right):
            return Done("That contradiction is mended.", rest)
    return Done("The text is unchanged for now.", (Action("See what is waiting", "review"), *rest))


class ChangedFact(Struct, frozen=True):
    entity: str
    was: str
    now: str
    unit: int
    passages: tuple[Reliance, ...]


class Impact(Result, frozen=True):
    """`last_edited` is the number of the unit that the author changed last, or 0."""

    changes: tuple[ChangedFact, ...]
    accepted: int = 0
    last_edited: int = 0

    def data(self) -> Any:
        document = super().data()
        for shown, change in zip(document["changes"], self.changes, strict=True):
            shown["passages"] = [
                {"unit": p.unit, "quote": p.quote, "review": p.review, "certain": p.certain} for p in change.passages
            ]
        return document

    def view(self) -> View:
        def item(passage: Reliance) -> Item:
            detail = "a patch is waiting" if passage.review else "may rely on it; no patch"
            review = (Action("See its patch", "review", {"chapter": passage.unit}),) if passage.review else ()
            tone = "warn" if passage.certain else ""
            return Item(passage.quote, detail, passage.unit, passage.quote, tone, review, anchor=passage.anchor)

        blocks: list[Block] = (
            [Note(f"You took {counted(self.accepted, 'patch', 'patches')}.", "good")] if self.accepted else []
        )
        blocks += [
            Items(tuple(map(item, c.passages)), f"No longer so: {c.was}")
            if c.passages
            else Note(f"No passage is left that relies on: {c.was}")
            for c in self.changes
        ]
        passages = [passage for change in self.changes for passage in change.passages]
        steps = (Action("Go through the patches", "review"),) if any(passage.review for passage in passages) else ()
        if passages:
            steps += (Action("I have dealt with these", "impact", {"done": True}),)
        if not blocks:
            blocks.append(Note("No fact in canon has changed. Canon does not record every detail."))
            if self.last_edited:
                steps += (Action("Trace each sentence of your last edit", "impact", {"chapter": self.last_edited}),)
        return View("What your edits affect", tuple(blocks), steps)


@command("Canon", "spends")
async def impact(
    session: Session,
    *,
    chapter: Annotated[int | None, "Also trace each sentence of this chapter's last change, in canon or not."] = None,
    free: Annotated[bool, "Use no model: patch only repeats of the changed words."] = False,
    done: Annotated[bool, "Stop listing the changes made so far."] = False,
) -> Result:
    """List the passages that relied on a fact that you changed, with a patch for each to accept or reject."""
    from ...canon.altered import altered, follow, settle
    from ...canon.store import Canon
    from ...engine import proposals
    from ...engine.intake import take_in_edits
    from ...engine.revise.impact import trace

    project = session.project
    take_in_edits(project, session.emit)
    canon, accepted = Canon(project), 0
    if chapter is not None:
        follow(canon, project.unit(chapter))
    if done:
        settle(canon, altered(canon))
        return Done("Those changes are no longer listed. Any patches are still waiting in `review`.")
    if not free and altered(canon) and session.is_ready():
        async with session.context() as context:
            effects = await trace(canon, context.models)
    else:
        effects = await trace(canon, None)
        if effects and not free:
            session.emit(Noticed("No model is set up, so only passages that repeat the changed words have a patch."))
    offered = {passage.review for effect in effects for passage in effect.passages}
    for review in (r for r in project.reviews.waiting() if r.id in offered and session.author.present):
        proposal = proposals.rebased(project, review)
        if not proposal.hunks or any(hunk.doubt for hunk in proposal.hunks):
            project.reviews.close(review, "out of date")
            session.emit(Noticed("That paragraph has changed since. Run `impact` again for a fresh patch.", "warn"))
        elif (landed := await proposals.put_to_author(project, review, session.author)) and landed.made:
            accepted += 1
            session.emit(FilesChanged(tuple(unit.number for unit in project.units if unit.id in landed.versions)))
    numbers = canon.numbers()
    waiting = {"", *(review.id for review in project.reviews.waiting())}
    found = (
        ChangedFact(
            e.change.fact.entity,
            e.change.fact.statement,
            e.change.after,
            numbers.get(e.change.fact.unit, 0),
            tuple(p for p in e.passages if p.review in waiting),
        )
        for e in effects
    )
    heads = {unit.number: project.history(unit).head for unit in project.units}
    edited = {number: head.at for number, head in heads.items() if head and head.by == "author" and head.parent}
    return Impact(tuple(found), accepted, 0 if chapter else max(edited, key=edited.__getitem__, default=0))
