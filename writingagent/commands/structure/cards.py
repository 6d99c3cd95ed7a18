"""Cards, the controller's trace, and keeping the outline true."""

from collections.abc import Sequence
from typing import Annotated, Literal

from ...domain.errors import BadInput
from ...domain.events import FilesChanged
from ...domain.views import Action, Done, Item, Items, Note, Result, Table, View, counted, dollars
from ...engine.draft.cards import edits
from ...engine.draft.cards.tree import ROOT, Card, cards_of
from ...engine.run.control.trace import Decided, decisions
from ..session import Session
from ..table import AnyChapter, Chapter, command

CardId = Annotated[str, "The card, such as 1.2."]
_RUN = (Action("Work the cards", "run"),)


class Cards(Result, frozen=True):
    units: dict[int, tuple[Card, ...]]

    def view(self) -> View:
        blocks = tuple(Items(tuple(_item(n, card) for card in cards), f"Number {n}") for n, cards in self.units.items())
        hint = Note("There are no cards. The engine makes them when planning is recursive, or add one with `card add`.")
        return View("Cards", blocks or (hint,))


def _item(unit: int, card: Card) -> Item:
    facts = [
        card.state,
        *([counted(card.words, "word")] if card.words else []),
        *(f"needs {name}" for name in card.needs),
    ]
    memo = f". {card.result}" if card.kind != "write" and card.result else ""
    where = {"chapter": unit, "card": card.id}
    actions = (
        Action("Edit", "card edit", where | {"goal": "GOAL"}),
        Action("Add under it", "card add", {"chapter": unit, "under": card.id}),
        Action("Split", "card split", where),
        Action("Drop", "card drop", where),
    )
    return Item(
        f"{card.id} {card.kind}: {card.goal}",
        ", ".join(facts) + memo,
        tone="good" if card.state == "done" else "",
        actions=actions,
    )


@command("Structure")
def cards(session: Session, *, chapter: AnyChapter = None) -> Cards:
    """Show the cards of a chapter, or of all, with their states, needs and memos."""
    project = session.project
    units = project.units if chapter is None else [project.unit(chapter)]
    return Cards({unit.number: tuple(found) for unit in units if (found := cards_of(project, unit))})


@command("Structure", "changes", "card add")
def add_card(
    session: Session,
    goal: Annotated[str, "What the card should write, settle or look up."],
    *,
    chapter: Chapter,
    kind: Annotated[Literal["write", "think", "task"], "Prose, a private memo, or a look-up."] = "write",
    words: Annotated[int, "The length of a write card."] = 400,
    under: Annotated[str, "The card that it belongs to. Default: the chapter's own."] = ROOT,
) -> Done:
    """Add a card. On a chapter that is already written this is a follow-up request, which grows the same tree."""
    card = edits.add(session.project, session.project.unit(chapter), kind, goal, _length(words), under)
    return _changed(session, f"Added card {card.id}.")


@command("Structure", "changes", "card edit")
def edit_card(
    session: Session,
    card: CardId,
    *,
    chapter: Chapter,
    goal: Annotated[str, "Its new goal."] = "",
    memo: Annotated[str, "Your own result for a think or task card."] = "",
    words: Annotated[int | None, "Its new length."] = None,
) -> Done:
    """Change a card. The cards that need it are updated at the next run."""
    edits.edit(
        session.project, session.project.unit(chapter), card, goal, memo, None if words is None else _length(words)
    )
    return _changed(session, f"Changed card {card}.")


@command("Structure", "changes", "card split")
def split_card(
    session: Session, card: CardId, goals: Annotated[Sequence[str], "A goal for each part."], *, chapter: Chapter
) -> Done:
    """Split a card into parts that share its length."""
    edits.split(session.project, session.project.unit(chapter), card, list(goals))
    return _changed(session, f"Split card {card} in {len(goals)}.")


@command("Structure", "changes", "card drop")
def drop_card(session: Session, card: CardId, *, chapter: Chapter) -> Done:
    """Take a card and its children out of the tree."""
    edits.drop(session.project, session.project.unit(chapter), card)
    return _changed(session, f"Dropped card {card}.")


def _length(words: int) -> int:
    if not 1 <= words <= 50_000:
        raise BadInput(f"A card takes from 1 to 50,000 words, not {words:,}.")
    return words


def _changed(session: Session, message: str) -> Done:
    session.emit(FilesChanged())
    return Done(message, _RUN)


class Trace(Result, frozen=True):
    decisions: tuple[Decided, ...]

    def view(self) -> View:
        rows = tuple(
            (d.at[11:19], d.policy, d.action, str(d.unit or ""), dollars(d.usd), d.reason) for d in self.decisions
        )
        table = Table(("Time (UTC)", "Policy", "Action", "Unit", "Cost", "Reason"), rows)
        return View("Activity", (table if rows else Note("The engine has made no decisions yet."),))


@command("Read")
def trace(session: Session) -> Trace:
    """Show the engine's activity: each decision, with its reason and cost."""
    return Trace(tuple(decisions(session.project)))


@command("Structure", "spends")
async def reoutline(
    session: Session, guidance: Annotated[str, "What should be different, in this outline only."] = ""
) -> Done:
    """Plan the unwritten chapters again, from what was really written. The old outline is kept in versions."""
    project = session.project
    with project.running():
        async with session.context() as context:
            from ...engine.plan.outline import discard_unwritten, extend_outline, outline_gate

            discard_unwritten(project, [guidance.strip()])
            await extend_outline(context)
            await outline_gate(context)
    return Done(f"The outline has {counted(len(project.units), project.plan.noun)}.", (Action("Write", "run"),))


class Divergences(Result, frozen=True):
    open: dict[int, str]
    settled: int

    def view(self) -> View:
        def choices(unit: int) -> tuple[Action, ...]:
            return tuple(
                Action(f"The {w} wins", "reconcile", {"chapter": unit, "winner": w}) for w in ("text", "outline")
            )

        items = tuple(Item(difference, unit=unit, actions=choices(unit)) for unit, difference in self.open.items())
        agreed = Note(f"Settled {counted(self.settled, 'difference')}." if self.settled else "Text and outline agree.")
        return View(
            "Text and outline",
            (Items(items) if items else agreed,),
            (Action("Plan the rest again", "reoutline"),) if self.settled else (),
        )


@command("Structure", "spends")
async def reconcile(
    session: Session,
    *,
    chapter: AnyChapter = None,
    winner: Annotated[Literal["text", "outline"] | None, "Which is right where they differ."] = None,
) -> Divergences:
    """Find where the text has left the outline, and choose which wins."""
    project, left, settled = session.project, {}, 0
    async with session.context() as context:
        from ...engine.plan.divergence import ask_which_wins, divergences, let_win
        from ...engine.sync import read_unread

        await read_unread(context)
        for unit, comparison in await divergences(
            context, list(project.units) if chapter is None else [project.unit(chapter)]
        ):
            if (chosen := winner or await ask_which_wins(context, unit, comparison)) == "later":
                left[unit.number] = comparison.difference or ""
            else:
                await let_win(context, unit, comparison, chosen)
                settled += 1
    return Divergences(left, settled)
