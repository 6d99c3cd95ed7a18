"""Renaming someone through the whole book, with no model."""

from typing import Annotated

from msgspec import Struct

from ...domain.errors import BadInput
from ...domain.events import FilesChanged
from ...domain.questions import Choice, Question
from ...domain.views import Action, Block, Done, Item, Items, Note, Result, View, counted
from ..session import Session
from ..table import command

_CHOICES = (
    Choice("each", "Go through them one by one", "o"),
    Choice("all", "Accept them all", "a"),
    Choice("later", "Leave them in review", "l"),
    Choice("cancel", "Rename nothing", "x"),
)


class Naming(Struct, frozen=True):
    """A sentence that has the old name, and how it reads with the new."""

    unit: int
    quote: str
    renamed: str


class Renamed(Result, frozen=True):
    """`changed` and `waiting` are unit numbers. `left` are words like the old name, which were not touched."""

    old: str
    new: str
    passages: tuple[Naming, ...]
    changed: tuple[int, ...]
    waiting: tuple[int, ...]
    left: tuple[str, ...]
    noun: str

    def view(self) -> View:
        text = f" So {'does' if len(self.changed) == 1 else 'do'} {counted(len(self.changed), self.noun)}."
        done = f"Canon, the plan and the outline now say {self.new}." + (text if self.changed else "")
        blocks: list[Block] = [Note(done, "good")]
        if self.waiting:
            items = tuple(Item(p.renamed, "", p.unit, p.quote) for p in self.passages if p.unit in self.waiting)
            blocks.append(Items(items, f"Waiting for you, in {counted(len(self.waiting), self.noun)}"))
        if self.left:
            blocks.append(Note(f"Left as they are, to rename if they are forms of it: {', '.join(self.left)}.", "warn"))
        steps = (Action("Go through the changes", "review"),) if self.waiting else ()
        return View(f"{self.old} becomes {self.new}", tuple(blocks), steps)


@command("Canon", "changes")
async def rename(
    session: Session, old: Annotated[str, "The name as it is."], new: Annotated[str, "The name as it should be."]
) -> Result:
    """Rename someone in the text, canon, plan and outline. Your own words change only by a diff that you accept."""
    import asyncio

    from ...brain import repository
    from ...canon.renaming import Renaming
    from ...canon.store import Canon
    from ...engine import proposals
    from ...engine.intake import take_in_edits
    from ...text.paragraphs import sentence_spans

    project, author = session.project, session.author
    take_in_edits(project, session.emit)
    canon = Canon(project)
    renaming = Renaming(canon, old, new)
    texts = {unit: project.manuscript.text(unit) for unit in project.units}
    units = [unit for unit, text in texts.items() if renaming(text) != text]
    if not units and not renaming.entity and renaming(project.plan.body) == project.plan.body:
        raise BadInput(f"Nothing in this book is called {old}. `search` finds its spelling.")
    sentences = ((unit.number, texts[unit][slice(*span)]) for unit in units for span in sentence_spans(texts[unit]))
    passages = tuple(Naming(number, text, after) for number, text in sentences if (after := renaming(text)) != text)
    listed = View(f"{old} becomes {new}", (Items(tuple(Item(p.renamed, "", p.unit, p.quote) for p in passages)),))
    question = Question(f"{counted(len(passages), 'passage')} will change.", _CHOICES, "each", view=listed)
    how = (await author.ask(question)).choice if author.present and passages else ""
    if how == "cancel":
        return Done("Nothing was renamed.")
    from ...brain.changes import submit
    from ...brain.locator import Locator
    from ...domain.changes import Change
    from ...text.anchors import edits_between

    locator = Locator(project)
    pages = [*(unit.id for unit in units), "plan.md", "outline.md", "instructions.md"]
    edits = tuple(e for page in pages for e in edits_between(locator.text(page), renaming(locator.text(page)), page))
    with project.running():
        await asyncio.to_thread(repository.commit, session.home.user_folder, f"{project.id}: Before renaming {old}")
        change = Change("rename", f"Rename {old} to {new}", edits, names={old: new})
        landed = submit(project, change, "given" if how == "all" else "ask" if how else "")
    if how == "each" and landed.waiting:
        await proposals.put_to_author(project, landed.waiting, author)
    take_in_edits(project, session.emit)
    reviews = [landed.waiting]
    canon.follow_edits()
    changed = tuple(unit.number for unit in units if project.manuscript.text(unit) != texts[unit])
    session.emit(FilesChanged(changed))
    waiting = tuple(u.number for r in project.reviews.waiting() if r in reviews for u in proposals.units_of(project, r))
    left = {form for unit in project.units for form in renaming.other_forms(renaming(project.manuscript.text(unit)))}
    return Renamed(old, new, passages, changed, waiting, tuple(sorted(left)), project.plan.noun)
