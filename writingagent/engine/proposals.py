"""Changes that wait for the author's yes: the only way that the engine alters the author's words."""

from collections.abc import Collection

from ..brain.project import Project
from ..domain.book import Unit, named
from ..domain.critique import Review
from ..domain.errors import BadInput
from ..domain.questions import Author, Choice, Question
from ..domain.views import Changes, Note, View, counted
from ..text.diff import hunks, with_hunks
from ..text.merge import merge
from ..text.paragraphs import one_line


def is_engines_to_change(project: Project, unit: Unit, base: int, version: int) -> bool:
    """Whether `version` may replace `base` with nobody asked."""
    history = project.history(unit)
    return not project.unit(unit.id).locked and not history.changes_authors_words(base, history.text(version))


def propose(project: Project, unit: Unit, base: int, version: int, reason: str) -> Review:
    """Leave `version` as a diff against `base` for the author to accept or reject."""
    history = project.history(unit)
    changes = [
        f"## Change {n}, paragraph {h.number}\n\nBefore:\n\n{_quoted(h.before)}\n\nAfter:\n\n{_quoted(h.after)}"
        for n, h in enumerate(hunks(history.text(base), history.text(version)), 1)
    ]
    body = "\n\n".join([f"# A change to {unit.title}", reason, *changes])
    return project.reviews.open(unit.id, "diff", reason, version, body, base)


def offer(project: Project, unit: Unit, base: int, version: int, reason: str) -> Review | None:
    """Make the change if it touches only the engine's own text. Otherwise propose it, and return the review."""
    current = project.manuscript.current(unit)
    if current and current.number == base and is_engines_to_change(project, unit, base, version):
        project.manuscript.put(unit, version, over=base)
        return None
    return propose(project, unit, base, version, reason)


def summary(before: str, after: str) -> str:
    found = hunks(before, after)
    added = sum(not h.before for h in found)
    removed = sum(not h.after for h in found)
    return f"{counted(len(found) - added - removed, 'paragraph')} changed, {added} added, {removed} removed."


def diff_view(project: Project, review: Review) -> View:
    unit = project.unit(review.unit)
    before, after = map(project.history(unit).text, (review.base, review.version))
    title = f"A change to {named(project.plan.noun, unit.number, unit.title)}"
    return View(title, (Note(f"{review.reason} {summary(before, after)}"), Changes(before, after)))


async def put_to_author(project: Project, review: Review, author: Author) -> bool:
    """Show a diff and carry out the answer. Return whether it was settled. An absent author settles nothing."""
    choices = (
        Choice("accept", "Accept every change", "a"),
        Choice("some", "Accept some changes", "h", asks="Which changes? Give their numbers, such as 1, 3."),
        Choice("reject", "Reject them all", "x"),
        Choice("later", "Decide later", "l"),
    )
    number, versions = project.unit(review.unit).number, (review.base, review.version)
    answer = await author.ask(
        Question("Take this change?", choices, "later", "diff", diff_view(project, review), number, versions)
    )
    if answer.choice != "later":
        settle(project, review, None if answer.choice == "accept" else hunk_numbers(answer.text))
    return answer.choice != "later"


def hunk_numbers(text: str) -> set[int]:
    words = text.replace(",", " ").split()
    if not all(word.isdecimal() for word in words):
        raise BadInput(
            f"{text!r} is not a list of change numbers, such as 1, 3. The diff is still waiting in `review`."
        )
    return set(map(int, words))


def settle(project: Project, review: Review, accepted: Collection[int] | None) -> None:
    """Apply the accepted hunks of a diff, or all of them for None, to the unit's text as it now stands."""
    unit = project.unit(review.unit)
    history = project.history(unit)
    if accepted is not None and not accepted and not all(map(history.intact, (review.base, review.version))):
        return project.reviews.close(review, "rejected")
    before, after = history.text(review.base), history.text(review.version)
    every = range(1, len(hunks(before, after)) + 1)
    taken = sorted(every if accepted is None else accepted)
    if unknown := [number for number in taken if number not in every]:
        raise BadInput(f"There is no change {unknown[0]}: this diff has {len(every)}. It is still waiting in `review`.")
    with project.writing():
        if taken:
            _apply(project, unit, review, after if len(taken) == len(every) else with_hunks(before, after, taken))
        else:
            # An instruction whose result was refused must not go on shaping later work.
            for instruction in project.instructions:
                if instruction.unit == unit.id and one_line(history[review.version].why).endswith(instruction.text):
                    project.withdraw(instruction)
        which = "" if len(taken) == len(every) else " " + ", ".join(map(str, taken))
        project.reviews.close(review, f"accepted{which}" if taken else "rejected")


def _apply(project: Project, unit: Unit, review: Review, text: str) -> None:
    """Paragraphs that were edited since the diff was made stay as they are, and are asked about in a new diff."""
    history, current = project.history(unit), project.manuscript.current(unit)
    over, version = current.number if current else review.base, history[review.version]
    merged = merge(history.text(review.base), history.text(over), text)
    why = f"accepted from version {version.number}"
    if merged.text == history.text(over):
        version = history[over]
    elif (over, merged.text) != (version.parent, history.text(version.number)):
        version = history.add(merged.text, version.by, why, parent=over)
    project.manuscript.put(unit, version.number, over=over)
    if not merged.clean:
        theirs = history.add(
            merged.theirs, history[review.version].by, "the other side of a merge", parent=version.number
        )
        propose(
            project, unit, version.number, theirs.number, "You have edited these paragraphs since, so they were left."
        )


def _quoted(paragraph: str) -> str:
    return "> " + (paragraph or "(nothing)").replace("\n", "\n> ")
