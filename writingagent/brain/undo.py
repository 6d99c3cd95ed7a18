"""The inverse of a step: the change that takes back what it did, and leaves what has been done since."""

from collections.abc import Sequence

from msgspec.structs import replace

from ..domain.anchors import Anchor
from ..domain.changes import Change, Edit, Instate, Join, Rearrange, Source, Split
from ..domain.errors import BadInput
from ..domain.fingerprints import digest
from ..text.anchors import anchor_at, edits_between
from ..text.paragraphs import paragraph_spans, paragraphs
from .bases import Bases
from .locator import Locator
from .project import Project
from .restructuring import committed_version
from .steps import Step, Steps, Swap, rearranged


def steps_to_undo(project: Project, number: int | None = None, *, reverse: bool = False) -> list[Step]:
    """Return the parts of one change, latest first: the last, the one with this step, or the last undo."""
    steps = Steps(project.folder)
    standing = steps.in_force()
    if reverse:
        restored = {number for step in steps.all() for number in step.undoes}
        later = (step for step in reversed(steps.all()) if step.changes_anything and step.number not in restored)
        last = next((s for s in later if not (s.undoes and s.number in [t.number for t in standing])), None)
        if last is None or not last.undoes:
            raise BadInput("The last step was not an undo, so there is none to take back.")
        return [last]
    if not standing:
        raise BadInput("No change is left to undo. To go back on typing or an outside edit, use `restore`.")
    chosen = standing[-1] if number is None else next((step for step in standing if step.number == number), None)
    if not chosen:
        raise BadInput(f"There is no step {number} to undo. `undo --list` shows those that there are.")
    units = {swap.unit for swap in chosen.swaps if chosen.shape != "edits"}
    for later in (step for step in reversed(standing) if step.number > chosen.number and step.shape != "edits"):
        if units & {swap.unit for swap in later.swaps}:
            raise BadInput(f"Step {later.number} builds on that one: {later.what}. Undo it first.")
    return [step for step in reversed(standing) if step is chosen or (step.change and step.change == chosen.change)]


def inverse(project: Project, parts: Sequence[Step]) -> Change:
    step, locator = parts[0], Locator(project)
    change = Change("undo", f"Undo: {step.what.removeprefix('Undo: ')}", undoes=tuple(part.number for part in parts))
    outline = (Rearrange(tuple(rearranged(project.units, step.after, step.before))),) if step.before else ()
    sources = tuple(Source(swap.unit, swap.before) for part in parts for swap in part.swaps if swap.before)
    untouched = all(locator.text(swap.unit) == _texts(project, swap)[1] for swap in step.swaps)
    if step.shape == "edits" and not (untouched and step.swaps and not sources):
        edits = tuple(edit for part in parts for edit in _edits_back(project, part))
        names = {new: old for part in parts for old, new in part.names.items()}
        return replace(change, edits=edits, steps=outline, sources=sources, names=names)
    if step.shape in ("split", "join") and untouched:
        change = replace(change, sources=sources)
    if step.shape == "split":
        return replace(change, steps=(*outline, _join_again(project, step)))
    if step.shape == "join":
        return replace(change, steps=(*outline, _split_again(project, locator, step)))
    back = [Instate(swap.unit, swap.before) for swap in step.swaps]
    kept = {unit.id for unit in (outline[0].units if outline else project.units)}
    return replace(change, steps=(*outline, *(each for each in back if each.unit in kept or not each.version)))


def _edits_back(project: Project, step: Step) -> list[Edit]:
    bases, edits = Bases(project.folder), []
    for swap in step.swaps:
        before, after = _texts(project, swap)
        edits += edits_between(after, before, swap.unit)
    for rewrite in step.pages:
        before, after = bases.text(rewrite.before), bases.text(rewrite.after)
        edits += edits_between(after, before, rewrite.page) if before is not None and after is not None else ()
    return edits


def _texts(project: Project, swap: Swap) -> tuple[str, str]:
    history = project.history(swap.unit)
    return history.text(swap.before) if swap.before else "", history.text(swap.after) if swap.after else ""


def _join_again(project: Project, step: Step) -> Join:
    """What the split dropped between the halves, such as a scene break, goes back between them."""
    _require(project, step, *step.swaps)
    whole, first = map(paragraphs, _texts(project, step.swaps[0]))
    second = paragraphs(_texts(project, step.swaps[1])[1])
    start = next((n for n, (a, b) in enumerate(zip(whole, first, strict=False)) if a != b), len(first))
    end = whole.index(second[0], start) if second and second[0] in whole[start:] else start
    return Join(step.swaps[0].unit, step.swaps[1].unit, "\n\n".join(whole[start:end]))


def _split_again(project: Project, locator: Locator, step: Step) -> Split:
    """Cut before what the join put between the halves, or else before what is left of the second half."""
    _require(project, step, step.swaps[0])
    unit, other = step.swaps[0].unit, step.swaps[1].unit
    (first, whole), second = _texts(project, step.swaps[0]), paragraphs(_texts(project, step.swaps[1])[0])
    spans, now = paragraph_spans(whole), locator.text(unit)
    blocks = [whole[start:end] for start, end in spans]
    seam = next(
        (n for n, (a, b) in enumerate(zip(blocks, paragraphs(first), strict=False)) if a != b), len(paragraphs(first))
    )
    between = blocks[seam : seam + 1] != second[:1]
    here = paragraph_spans(now)
    for index, (start, end) in enumerate(spans[seam:]):
        for part in ((start, end), (start, min(end, start + 20)), (max(start, end - 20), end)):
            if (place := locator.find(anchor_at(whole, part, unit))) and place.page == unit:
                low, high = next(span for span in here if span[1] >= place.end)
                dropped = between and index == 0 and now[low:high] == blocks[seam]
                return Split(anchor_at(now, (low, high if dropped else low), unit), other)
    return Split(Anchor("", unit, basis=digest(now), start=len(now)), other)


def _require(project: Project, step: Step, *swaps: Swap) -> None:
    listed = {unit.id for unit in project.units}
    if not all(swap.unit in listed and committed_version(project, swap.unit) for swap in swaps):
        raise BadInput(
            f"“{step.what}” cannot be undone while a chapter that it made is not in the book. Put it back first."
        )
