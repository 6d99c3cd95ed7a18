"""Renaming someone through the whole book, with no model."""

from collections import Counter
from typing import Annotated, Any

from ...domain.anchors import Remark
from ...domain.events import FilesChanged
from ...domain.views import Action, Block, Fields, Note, Result, View, counted
from ..session import Session
from ..table import command

_MOST_NAMED, _MOST_LISTED = 6, 8


class Renamed(Result, frozen=True):
    """`changed` and `waiting` are unit numbers, and `pages` and `pages_waiting` the other pages.

    `made`, `undecided` and `declined` count places, and `doubtful` those of the last two that are in doubt, which
    `doubts` counts by reason. `canon` says whether it changed. `left` are untouched words like the old name.
    """

    old: str
    new: str
    passages: tuple[Remark, ...]
    changed: tuple[int, ...]
    waiting: tuple[int, ...]
    left: tuple[str, ...]
    noun: str
    pages: tuple[str, ...] = ()
    pages_waiting: tuple[str, ...] = ()
    made: int = 0
    undecided: int = 0
    declined: int = 0
    doubtful: int = 0
    doubts: tuple[tuple[str, int], ...] = ()
    canon: bool = False
    step: int = 0
    review: int = 0

    def data(self) -> Any:
        data = super().data()
        return data | {"passages": [passage | {"renamed": passage["fix"]} for passage in data["passages"]]}

    def view(self) -> View:
        blocks: list[Block] = [Note(self._done(), "good" if self.step else "")]
        if self.undecided:
            verb = "waits" if self.undecided == 1 else "wait"
            where = self._where(self.waiting, self.pages_waiting)
            blocks.append(Note(f"{counted(self.undecided, 'place')} {verb} for you in `review`: {where}."))
        if self.declined and (self.step or self.undecided):
            blocks.append(Note(f"{counted(self.declined, 'place')} kept the old name."))
        if self.doubtful and (self.step or self.undecided):
            blocks += self._doubts()
        if self.left and (self.step or self.undecided):
            blocks.append(Note(f"Left as they are, to rename if they are forms of it: {', '.join(self.left)}.", "warn"))
        steps = [Action("Go through them", "review", {"number": self.review})] if self.undecided else []
        steps += [Action("Undo", "undo", {"step": self.step})] if self.step else []
        return View(f"Rename {self.old} to {self.new}", tuple(blocks), tuple(steps))

    def _done(self) -> str:
        if not self.step:
            return "Nothing has changed yet, in the text or in canon." if self.undecided else "Nothing was renamed."
        where = self._where(self.changed, self.pages)
        text = f"{counted(self.made, 'place')} changed: {where}." if self.made else "The text is unchanged."
        return f"{text} {'Canon followed.' if self.canon else 'Canon had nothing to change.'}"

    def _doubts(self) -> list[Block]:
        said = f"Of those, {self.doubtful:,} {'is' if self.doubtful == 1 else 'are'} in doubt."
        fate = " A place in doubt changes only if you pick it." * bool(self.undecided)
        reasons = Fields(tuple((counted(count, "place"), doubt) for doubt, count in self.doubts[:_MOST_LISTED]))
        return [Note(said + fate, "warn"), reasons]

    def _where(self, units: tuple[int, ...], pages: tuple[str, ...]) -> str:
        numbered = f"{self.noun}{'s' * (len(units) > 1)} {', '.join(map(str, units))}"
        chapters = counted(len(units), self.noun) if len(units) > _MOST_NAMED else numbered
        others = [counted(len(pages), "other page")] if len(pages) > _MOST_NAMED else list(pages)
        return "; ".join([chapters, *others] if units else others)


@command("Canon", "changes", once=True)
async def rename(
    session: Session, old: Annotated[str, "The name as it is."], new: Annotated[str, "The name as it should be."]
) -> Result:
    """Rename someone through the whole book. Your own words, and places in doubt, change only if you accept them."""
    import asyncio

    from ...brain import repository
    from ...brain.changes import Landed, submit
    from ...canon.rewording import Rewording
    from ...engine import proposals
    from ...engine.intake import take_in_edits
    from ...engine.revise.rename import Rename, rename_of

    project, author = session.project, session.author

    def submitted() -> tuple[Rename, Landed]:
        with project.running():
            take_in_edits(project, session.emit)
            found = rename_of(project, old, new)
            repository.commit(session.home.user_folder, f"{project.id}: Before renaming {old}")
            outcome = submit(project, found.change, "ask" if author.present else "")
        return found, outcome if isinstance(outcome, Landed) else Landed(waiting=outcome.waiting)

    found, landed = await asyncio.to_thread(submitted)
    asked = landed.waiting if author.present else None
    if asked:
        landed = await proposals.put_to_author(project, asked, author) or landed
    await asyncio.to_thread(take_in_edits, project, session.emit)
    changed = tuple(unit.number for unit in project.units if unit.id in landed.versions)
    session.emit(FilesChanged(changed))
    rest = proposals.rebased(project, landed.waiting) if landed.waiting else None
    hunks, pages = (rest.hunks, list(rest.pages)) if rest else ([], [])
    numbers = {unit.id: unit.number for unit in project.units}
    rewording = Rewording.of(project, landed.step)
    answers = (
        project.reviews.change(review) for review in project.reviews.answered() if asked and review.id == asked.id
    )
    refused = [edit for answer in answers if answer for edit in answer.edits]
    doubts = Counter(place.doubt for place in (*hunks, *refused) if place.doubt)
    return Renamed(
        old=old,
        new=new,
        passages=found.passages,
        changed=changed,
        waiting=tuple(numbers[page] for page in pages if page in numbers),
        left=found.forms,
        noun=project.plan.noun,
        pages=landed.pages,
        pages_waiting=tuple(page for page in pages if page not in numbers),
        made=landed.made,
        undecided=len(hunks),
        declined=len(refused),
        doubtful=doubts.total(),
        doubts=tuple(doubts.most_common()),
        canon=bool(rewording.pages or rewording.table()),
        step=landed.step,
        review=landed.waiting.number if landed.waiting else 0,
    )
