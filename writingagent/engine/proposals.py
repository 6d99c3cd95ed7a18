"""Showing a waiting change to the author, and submitting what they take of it."""

from collections import defaultdict
from collections.abc import Collection

from msgspec import Struct
from msgspec.structs import replace

from ..brain.changes import Landed, Verdict, submit
from ..brain.locator import Locator, is_unit
from ..brain.project import Project
from ..canon.following import follow_steps
from ..canon.store import Canon
from ..domain.book import Unit, named
from ..domain.changes import Change, Edit
from ..domain.critique import Review
from ..domain.errors import BadInput, Conflict
from ..domain.questions import Author, Choice, Question
from ..domain.views import Changes, Hunk, Note, View, counted
from ..text.anchors import edits_of
from ..text.trace import Splice, spliced

_CHANGED_SINCE = "This passage has changed since."
_CHOICES = (
    Choice("accept", "Accept every change", "a"),
    Choice("some", "Accept some changes", "h", asks="Which changes? Give their numbers, such as 1, 3."),
    Choice("reject", "Reject them all", "x"),
    Choice("later", "Decide later", "l"),
)


class Proposal(Struct, frozen=True):
    """A waiting change as it would apply now. `pages` hold the edits that are in question, in the book's order."""

    review: Review
    change: Change
    pages: dict[str, Changes]

    @property
    def hunks(self) -> list[Hunk]:
        return [hunk for block in self.pages.values() for hunk in block.edits]


def rebased(project: Project, review: Review, only: Unit | None = None) -> Proposal:
    """Each edit keeps its number for as long as it waits, whatever happens to the others."""
    change = project.reviews.change(review) or Change("unknown", review.reason)
    locator, found = Locator(project), defaultdict[str, list[Hunk]](list)
    for number, (edit, (page, splice, state)) in enumerate(
        zip(change.edits, locator.placed(change.edits), strict=True), 1
    ):
        if (state == "fits" or (state == "clashes" and change.origin != "rename")) and (not only or only.id == page):
            found[page].append(Hunk(number, *splice, edit.doubt if state == "fits" else _CHANGED_SINCE))
    units = {unit.id: unit for unit in project.units}
    pages = {}
    for page in sorted(found, key=lambda page: (page not in units, units[page].number if page in units else 0, page)):
        text, own = locator.text(page), sorted(found[page], key=lambda hunk: (hunk.start, hunk.end))
        after = spliced(text, (Splice(h.start, h.end, h.text) for h in own if not h.doubt))
        name = named(project.plan.noun, units[page].number, units[page].title) if page in units else page
        pages[page] = Changes(text, after, name[0].upper() + name[1:] if page in units else name, tuple(own))
    return Proposal(review, change, pages)


def units_of(project: Project, review: Review) -> list[Unit]:
    """Return the units that a review is about. A change follows its words to wherever they are now."""
    pages = rebased(project, review).pages if review.kind == "diff" else {}
    return [unit for unit in project.units if unit.id in (pages or (review.unit, *review.units))]


def view_of(project: Project, proposal: Proposal) -> View:
    blocks, reason = list(proposal.pages.values()), proposal.review.reason
    if not blocks:
        return View("A change", (Note(f"{reason} None of its edits has a place in the text any more.", "warn"),))
    doubtful = sum(bool(hunk.doubt) for hunk in proposal.hunks)
    size = f"{counted(len(proposal.hunks), 'edit')}."
    if doubtful:
        size += f" {doubtful} in doubt, and made only if you pick {'it' if doubtful == 1 else 'them'}."
    units = sum(map(is_unit, proposal.pages))
    if len(blocks) == 1:
        name = blocks[0].heading
        title = name[0].lower() + name[1:] if units else name
        return View(f"A change to {title}", (Note(f"{reason} {size}"), replace(blocks[0], heading="")))
    parts = (
        counted(units, project.plan.noun) * bool(units),
        counted(len(blocks) - units, "page") * (len(blocks) > units),
    )
    return View(f"A change to {' and '.join(filter(None, parts))}", (Note(f"{reason} {size}"), *blocks))


async def put_to_author(project: Project, review: Review, author: Author, only: Unit | None = None) -> Landed | None:
    """Show a change and carry out the answer. An absent author settles nothing."""
    proposal = rebased(project, review, only)
    units = [unit for unit in project.units if unit.id in proposal.pages]
    doubted = any(hunk.doubt for hunk in proposal.hunks) and proposal.change.origin == "rename"
    choices = (Choice("accept", "Accept all that are not in doubt", "a"), *_CHOICES[1:]) if doubted else _CHOICES
    question = Question("Take this change?", choices, "later", "diff", view_of(project, proposal))
    answer = await author.ask(replace(question, unit=units[0].number if units else 0))
    if answer.choice == "later":
        return None
    taken = None if answer.choice == "accept" else hunk_numbers(answer.text)
    return settle(project, _as_seen(proposal), taken, answer.later, only=bool(only))


def hunk_numbers(text: str) -> set[int]:
    words = text.replace(",", " ").split()
    if not all(word.isdecimal() and len(word) < 10 for word in words):
        raise BadInput(f"{text!r} is not a list of change numbers, such as 1, 3. Nothing was changed.")
    return set(map(int, words))


def settle(
    project: Project,
    proposal: Proposal,
    taken: Collection[int] | None,
    later: Collection[int] = (),
    *,
    only: bool = False,
) -> Landed:
    """Make the edits with these numbers, or for None all that are not in doubt, and refuse the rest.

    Those left for `later` go on waiting, as with `only` do those that the proposal does not show.
    """
    change = proposal.change
    edits = dict(enumerate(change.edits, 1))
    asked = {hunk.number for hunk in proposal.hunks} if only else edits.keys()
    if taken is None:
        taken = {number for number in asked if not edits[number].doubt}
    if unknown := sorted(set(taken) - asked):
        raise BadInput(f"There is no change {unknown[0]} among these {len(asked)}. They are still waiting in `review`.")
    undecided = {*later, *(edits.keys() - asked)} - set(taken)

    def those(numbers: Collection[int]) -> tuple[Edit, ...]:
        return tuple(edit for number, edit in edits.items() if number in numbers)

    verdict = Verdict(proposal.review, those(asked - {*taken, *undecided}), those(undecided))
    accepted = tuple(replace(edit, doubt="") for edit in those(set(taken)))
    with project.writing():
        if proposal.review.id not in {review.id for review in project.reviews.waiting()}:
            raise Conflict("That change was answered elsewhere meanwhile, so this answer changed nothing.")
        landed = submit(project, replace(change, edits=accepted), verdict)
    assert isinstance(landed, Landed)
    if change.names or change.origin == "rename":
        follow_steps(Canon(project))
    return landed


def _as_seen(proposal: Proposal) -> Proposal:
    """Anchor the edits in the texts that the author was shown, so that one that clashed is theirs to take."""
    edits = list(proposal.change.edits)
    for page, block in proposal.pages.items():
        splices = [Splice(hunk.start, hunk.end, hunk.text) for hunk in block.edits]
        for hunk, edit in zip(block.edits, edits_of(block.before, splices, page), strict=True):
            edits[hunk.number - 1] = replace(edit, doubt=hunk.doubt)
    return replace(proposal, change=replace(proposal.change, edits=tuple(edits)))
