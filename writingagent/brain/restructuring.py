"""What a change's steps of structure come to: the versions that they need, and the step that puts them in place."""

from collections.abc import Iterable

from msgspec.structs import replace

from ..domain.book import Unit
from ..domain.changes import Change, Instate, Join, Rearrange, Split
from ..domain.errors import BadInput, Conflict
from ..text.footnotes import joined_with_notes, with_their_notes
from ..text.paragraphs import joined, paragraphs
from .locator import Locator
from .project import Project
from .steps import Step, Steps


def restructured(project: Project, change: Change, step: Step) -> tuple[Step, dict[str, int]]:
    """Return the step with its outline and its shape, and the version that each affected unit is to have, or 0."""
    locator, heads = Locator(project), dict[str, int]()
    for each in change.steps:
        match each:
            case Rearrange():
                step = _with_outline(project, step, each)
            case Instate(unit, version):
                heads[unit] = version and _instated(project, change, locator, each)
                if change.origin in ("structure", "undo"):
                    step = replace(step, shape="units")
            case Split():
                heads |= _split(project, change, locator, each)
                step = replace(step, shape="split")
            case Join():
                heads |= _joined(project, change, locator, each)
                step = replace(step, shape="join")
    kept = {unit.id for unit in step.after}
    leaving = [unit.id for unit in step.before if unit.id not in kept]
    if leaving and step.shape == "edits":
        step = replace(step, shape="units")
    heads |= {name: 0 for name in leaving if name not in heads}
    if step.shape != "edits":
        step = replace(step, moves=_moves(project, step, heads))
    return step, heads


def committed_version(project: Project, unit: str) -> int:
    """Return the version that stands in the book, or that did until its file went missing, or 0."""
    if unit in project.manuscript.paths() and any(listed.id == unit for listed in project.units):
        project.manuscript.current(project.unit(unit))
    head = project.history(unit).head
    return head.number if head else 0


def reshaping(project: Project, unit: Unit, base: int, head: int) -> tuple[set[str], set[str]] | None:
    """Return the units that were joined to this one between two of its versions, and those that were split from it."""
    history = project.history(unit)
    missed = {v.number for v in history.lineage(head)} - {v.number for v in history.lineage(base)}
    joined, split = set[str](), set[str]()
    for step in Steps(project.folder).all():
        if step.shape in ("split", "join") and step.swaps[0].unit == unit.id and step.swaps[0].after in missed:
            (split if step.shape == "split" else joined).symmetric_difference_update({step.swaps[1].unit})
    return (joined - split, split - joined) if joined != split else None


def _with_outline(project: Project, step: Step, rearrange: Rearrange) -> Step:
    plan, before = project.plan, project.units
    after = tuple(replace(unit, number=number) for number, unit in enumerate(rearrange.units, 1))
    words = plan.words and max(0, plan.words + sum(u.words for u in after) - sum(u.words for u in before))
    sizes = (plan.units, plan.words), (max(len(after), plan.units + len(after) - len(before)), words)
    return replace(step, before=before, after=after, sizes=sizes if sizes[0] != sizes[1] else None)


def _instated(project: Project, change: Change, locator: Locator, instate: Instate) -> int:
    """An old text comes back as a new version, so that the history only goes forward and anchors can follow it."""
    history = project.history(instate.unit)
    old = history[instate.version]
    if change.origin != "restore":
        return old.number
    unit, current = project.unit(instate.unit), locator.version(instate.unit)
    if current and (reshaped := reshaping(project, unit, old.number, current)):
        harm = (
            "take the chapter that was merged into it out of the book" if reshaped[0] else "repeat what was split off"
        )
        raise BadInput(
            f"Nothing was changed: version {old.number} of “{unit.title}” would {harm}. Take back that step first "
            "(`undo --list` shows it), or bring back only some edits with --hunks."
        )
    return history.add(
        history.text(old.number),
        "restore",
        f"restored from version {old.number}",
        parent=locator.version(instate.unit) or committed_version(project, instate.unit) or old.number,
        lenders=[history.lender(old.number, named=True)],
        spans=old.spans,
        critique=old.critique,
    ).number


def _split(project: Project, change: Change, locator: Locator, split: Split) -> dict[str, int]:
    if not (place := locator.find(split.at)):
        raise Conflict("The place to split at has changed, so nothing was split. Give it again.")
    text, version = locator.text(place.page), locator.version(place.page)
    history = project.history(place.page)
    first, second = map(joined, with_their_notes([paragraphs(text[: place.start]), paragraphs(text[place.end :])]))
    first, second = _as_before(project, change, place.page, first), _as_before(project, change, split.into, second)
    lenders = [history.lender(version, named=True)]
    # A unit that a join took away carries on from its last text, which an editor may still have open.
    undone = filter(None, map(Steps(project.folder).get, change.undoes))
    last = next((swap.before for step in undone for swap in step.swaps if swap.unit == split.into), 0)
    into = project.history(split.into)
    return {
        place.page: history.add(first, "structure", change.reason, parent=version, lenders=lenders).number,
        split.into: into.add(second, "structure", change.reason, parent=last, afresh=True, lenders=lenders).number,
    }


def _joined(project: Project, change: Change, locator: Locator, join: Join) -> dict[str, int]:
    versions = {name: locator.version(name) or committed_version(project, name) for name in (join.unit, join.other)}
    first, second = (project.history(name).text(number) if number else "" for name, number in versions.items())
    text = joined(joined_with_notes(paragraphs(first), [*paragraphs(join.between), *paragraphs(second)]))
    text = _as_before(project, change, join.unit, text)
    lenders = [
        project.history(name).lender(number, named=True) for name, number in reversed(versions.items()) if number
    ]
    whole = project.history(join.unit).add(
        text, "structure", change.reason, parent=versions[join.unit], lenders=lenders
    )
    return {join.unit: whole.number, join.other: 0}


def _as_before(project: Project, change: Change, unit: str, text: str) -> str:
    """An undo with nothing to rebase names the very texts to go back to, with their spacing and their notes."""
    return next((project.history(unit).text(number) for name, number in change.sources if name == unit), text)


def _moves(project: Project, step: Step, units: Iterable[str]) -> tuple[tuple[str, str], ...]:
    """Plan to shelve the units' drafts, cards and questions, and to restore what the undone step shelved.

    A waiting change stays if its words do: it follows them.
    """
    root, reviews = project.folder, project.reviews
    paths = []
    for unit in units:
        paths += [root / "run" / "episodes" / f"{unit}.json", root / "cards" / unit]
        for review in reviews.waiting(unit):
            if review.kind != "diff" or (step.shape == "units" and not review.units and not step.undoes):
                paths += [reviews.path(review), reviews.path(review).with_suffix(".json")]
    names = [path.relative_to(root).as_posix() for path in paths if path.exists()]
    shelved = [(name, f"versions/steps/{step.number:04}/{name}") for name in names]
    undone = (Steps(root).get(number) for number in step.undoes)
    earlier = [move for other in undone if other for move in other.moves]
    return (*shelved, *((shelf, name) for name, shelf in earlier if shelf.startswith("versions/")))
