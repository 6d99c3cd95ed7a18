"""Taking a step, with canon following it, and taking one back."""

from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from ....brain.history import now
from ....brain.project import Project
from ....brain.steps import Remembered, Step, Steps, Swap, rearranged
from ....canon.store import Canon
from ....domain.book import Unit
from ....domain.errors import BadInput
from ....text.paragraphs import paragraphs
from .flags import flags_for
from .following import refile, remembered


class Change(Struct, frozen=True):
    """`texts` gives the version that each affected unit is to have, or 0, and `canon` what is to be known of it."""

    what: str
    after: Sequence[Unit]
    texts: Mapping[str, int] = {}
    canon: Mapping[str, Remembered] = {}


def committed_version(project: Project, unit: Unit) -> int:
    """Return the version that stands in the book, or that did until its file went missing, or 0."""
    version = project.manuscript.current(unit) if project.manuscript.chapter(unit) else project.history(unit).head
    return version.number if version else 0


def take(project: Project, change: Change, undoing: Step | None = None) -> Step:
    """The caller holds the write lock from working out the change until this returns."""
    steps = Steps(project)
    canon = Canon(project)
    plan = project.plan
    before = project.units
    after = tuple(replace(unit, number=number) for number, unit in enumerate(change.after, 1))
    units = {unit.id: unit for unit in (*before, *after)}
    swaps = tuple(Swap(name, committed_version(project, units[name]), to) for name, to in change.texts.items())
    words = plan.words and max(0, plan.words + sum(u.words for u in after) - sum(u.words for u in before))
    sizes = (plan.units, plan.words), (max(len(after), plan.units + len(after) - len(before)), words)
    number = steps.next_number()
    step = Step(
        number=number,
        what=change.what,
        at=now(),
        before=before,
        after=after,
        swaps=swaps,
        sizes=sizes,
        moves=steps.moves(number, change.texts, undoing),
        canon=remembered(canon, *(units[swap.unit] for swap in swaps if swap.before)),
        flags=() if undoing and not undoing.undoes else flags_for(canon, after, swaps),
        undoes=undoing.number if undoing else 0,
    )
    steps.take(step)
    # Canon ignores units that are out of the book and reads changed ones again, so a crash here misleads no prompt.
    refile(canon, [units[name] for name in change.texts], change.canon)
    return step


def step_to_undo(project: Project, *, reverse: bool) -> Step:
    steps = Steps(project)
    standing = steps.in_force()
    if not reverse and not standing:
        raise BadInput("No change of structure is left to undo. To go back on a change of text, use `restore`.")
    if not reverse:
        return standing[-1]
    last = next(reversed(steps.all()), None)
    if last is None or not last.undoes or last.number in [step.number for step in standing]:
        raise BadInput("The last step was not an undo, so there is none to take back.")
    return last


def inverse(project: Project, step: Step) -> Change:
    """Return the change that takes a step back, leaving alone what has been done to the outline since."""
    after = rearranged(project.units, step.after, step.before)
    kept = {unit.id for unit in after}
    texts = {unit.id: 0 for unit in project.units if unit.id not in kept}
    texts |= {swap.unit: swap.before for swap in step.swaps if swap.unit in kept}
    return Change(f"Undo: {step.what}", after, texts, step.canon)


def own_words_lost(project: Project, change: Change, spared: Sequence[Swap] = ()) -> list[Unit]:
    """Return the units whose locked text, or text of the author's, would be in the book no more.

    The versions that `spared` put there do not count: they hold only what the change brings back.
    """
    units = {unit.id: unit for unit in (*project.units, *change.after)}
    staying = {p for name, to in change.texts.items() if to for p in paragraphs(project.history(units[name]).text(to))}
    lost = []
    for unit in project.units:
        if unit.id in change.texts and (version := project.manuscript.current(unit)):
            history = project.history(unit)
            made = [swap.after for swap in spared if swap.unit == unit.id and swap.after]
            known = staying | {p for number in made for p in paragraphs(history.text(number))}
            if any(p not in known and (h != "engine" or unit.locked) for p, h in history.by_paragraph(version.number)):
                lost.append(unit)
    return lost
