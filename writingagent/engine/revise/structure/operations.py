"""The change that each operation on the book's structure comes to. Nothing here writes anything."""

import re
from collections.abc import Iterable, Sequence
from statistics import median

from msgspec.structs import replace

from ....brain.authorship import is_authors
from ....brain.outline import with_ids
from ....brain.project import Project
from ....brain.restructuring import committed_version
from ....brain.steps import Steps, Swap
from ....canon.store import Canon
from ....documents.document import SCENE_BREAK, is_scene_break
from ....documents.escaping import escape_inline, unmarked
from ....domain.book import MOST_UNITS, Unit
from ....domain.changes import Change, Instate, Join, Rearrange, Split
from ....domain.errors import BadInput
from ....text.anchors import anchor_at
from ....text.counting import count_words
from ....text.footnotes import with_their_notes
from ....text.paragraphs import joined, one_line, paragraph_spans, paragraphs
from ....text.quotes import occurrences


def insert(project: Project, after: int, title: str, purpose: str, words: int | None) -> Change:
    units = list(project.units)
    neighbour = project.unit(after or 1)
    words = words or round(median([unit.words for unit in units if unit.words] or [0]))
    unit = _new(project, Unit("", title, purpose=one_line(purpose), words=words, part=neighbour.part))
    return _change(f"Insert “{unit.title}”", [*units[:after], unit, *units[after:]])


def move(project: Project, unit: Unit, to: int) -> Change:
    """A unit that lands among another part's units joins that part."""
    if (target := project.unit(to)).id == unit.id:
        raise BadInput(f"“{unit.title}” is number {to} already.")
    others = [other for other in project.units if other.id != unit.id]
    around = {other.part for other in others[max(0, to - 2) : to]}
    moved = unit if unit.part in around else replace(unit, part=target.part)
    return _change(f"Move “{unit.title}” from {unit.number} to {to}", [*others[: to - 1], moved, *others[to - 1 :]])


def amend(project: Project, unit: Unit, what: str, **fields: object) -> Change:
    return _change(what, [replace(other, **fields) if other.id == unit.id else other for other in project.units])


def delete(project: Project, doomed: Sequence[Unit], what: str) -> Change:
    _refuse_locked(doomed)
    names = {unit.id for unit in doomed}
    if len(names) == len(project.units):
        raise BadInput("That would leave the piece with nothing in it. To remove the whole project, use `delete`.")
    return _change(what, [unit for unit in project.units if unit.id not in names], *(Instate(u.id, 0) for u in doomed))


def unwrite(project: Project, units: Sequence[Unit], what: str) -> Change:
    """Take the units' text out and keep their blueprints. One that has no purpose is given its summary as one."""
    canon = Canon(project)
    written = [unit for unit in units if project.manuscript.current(unit) or project.history(unit).head]
    if not written:
        raise BadInput("There is no text there to take out. `run` writes it.")
    _refuse_locked(written)
    after = [replace(u, purpose=u.purpose or canon.summary(u).text) if u in written else u for u in project.units]
    return _change(what, after, *(Instate(unit.id, 0) for unit in written))


def split(project: Project, unit: Unit, at: str, title: str) -> Change:
    _refuse_locked([unit])
    if not (version := committed_version(project, unit.id)):
        raise BadInput(f"“{unit.title}” is not in the book yet, so there is no text to split. Use `chapter insert`.")
    text = project.history(unit).text(version)
    blocks, spans = paragraphs(text), paragraph_spans(text)
    cut = _paragraph_at(blocks, at)
    head, tail = blocks[:cut], blocks[cut:]
    if is_scene_break(tail[0]):
        del tail[0]
    elif head and is_scene_break(head[-1]):
        del head[-1]
    if tail and not title and (heading := re.fullmatch(r"#{1,6} +(.+)", tail[0])):
        title, tail = unmarked(heading[1]), tail[1:]
    first, second = map(joined, with_their_notes([head, tail]))
    if not head or not second or second.startswith("[^"):
        raise BadInput("One of the two halves would be empty. Choose a paragraph further from the ends.")
    words = round(unit.words * count_words(second) / max(1, count_words(first) + count_words(second)))
    new = _new(
        project,
        replace(
            unit,
            id="",
            title=title or f"{unit.title}, continued",
            words=words,
            depends_on=(unit.id,),
            setup="",
            notes="",
        ),
    )
    kept, units = replace(unit, words=unit.words - words), project.units
    between = anchor_at(text, (spans[len(head)][0], max(spans[len(head)][0], spans[-len(tail) - 1][1])), unit.id)
    after = [*units[: unit.number - 1], kept, new, *units[unit.number :]]
    return _change(f"Split “{unit.title}” in two", after, Split(between, new.id))


def merge(project: Project, unit: Unit, *, keep_title: bool) -> Change:
    """Join the next unit to this one. Whatever depended on either depends on the whole."""
    if unit.number == len(project.units):
        raise BadInput(f"“{unit.title}” is the last, so nothing follows it to merge with.")
    _refuse_locked([unit, other := project.unit(unit.number + 1)])
    whole = replace(
        unit,
        words=unit.words + other.words,
        beats=tuple(dict.fromkeys(unit.beats + other.beats)),
        cast=tuple(dict.fromkeys(unit.cast + other.cast)),
        depends_on=unit.depends_on + other.depends_on,
        counterargument=unit.counterargument or other.counterargument,
        **{
            key: " ".join(filter(None, dict.fromkeys((getattr(unit, key), getattr(other, key)))))
            for key in ("purpose", "setup", "payoff", "emotion")
        },
        viewpoint=unit.viewpoint or other.viewpoint,
        notes=joined(list(dict.fromkeys((unit.notes, other.notes)))),
    )

    def relinked(u: Unit) -> Unit:
        needs = dict.fromkeys(unit.id if name == other.id else name for name in u.depends_on)
        return replace(u, depends_on=tuple(name for name in needs if name != u.id))

    after = [relinked(whole if u.id == unit.id else u) for u in project.units if u.id != other.id]
    what, (first, second) = (
        f"Merge “{other.title}” into “{unit.title}”",
        (committed_version(project, u.id) for u in (unit, other)),
    )
    if not (project.manuscript.current(unit) or project.manuscript.current(other)):
        return _change(what, after, Instate(unit.id, 0), Instate(other.id, 0))
    if not (first and second):
        raise BadInput("Only one of the two is in the book. Finish the other with `run`, or use `chapter delete`.")
    between = f"## {escape_inline(other.title)}" if keep_title else SCENE_BREAK
    return _change(what, after, Join(unit.id, other.id, between))


def _refuse_locked(units: Iterable[Unit]) -> None:
    for unit in units:
        if unit.locked:
            raise BadInput(
                f"“{unit.title}” is locked, so nothing was changed. `chapter unlock {unit.number}` frees it."
            )


def _new(project: Project, unit: Unit) -> Unit:
    """Give a unit an id that no unit has had, since a step that is undone may bring an old one back."""
    if not (title := one_line(unit.title)):
        raise BadInput("Give it a title.")
    if len(project.units) >= MOST_UNITS:
        raise BadInput(f"A piece can have at most {MOST_UNITS:,} units. Merge or delete some first.")
    used = [u.id for step in Steps(project.folder).all() for u in (*step.before, *step.after)]
    used += [u.id for u in project.units] + [path.name for path in (project.folder / "versions").glob("u*")]
    return with_ids([replace(unit, title=title)], used)[0]


def _paragraph_at(blocks: Sequence[str], at: str) -> int:
    if at.strip().isdecimal() and len(at) < 8:
        if not 2 <= int(at) <= len(blocks):
            raise BadInput(f"Give a paragraph from 2 to {len(blocks)}, or some words from it.")
        return int(at) - 1
    found = [n for n, block in enumerate(blocks) if occurrences(block, at) or occurrences(unmarked(block), at)]
    if len(found) != 1:
        places = f" (paragraphs {', '.join(str(n + 1) for n in found[:12])})" if found else ""
        raise BadInput(
            f"{len(found) or 'No'} paragraphs hold “{at}”{places}. Give other words, or a paragraph's number."
        )
    return found[0]


def own_words_lost(project: Project, change: Change, spared: Sequence[Swap] = ()) -> list[Unit]:
    """Return the units whose locked text, or text of the author's, would be in the book no more.

    A text that `spared` put there does not count: it holds only what an undo brought back.
    """
    if any(isinstance(step, Split | Join) for step in change.steps):
        return []
    going = {step.unit for step in change.steps if isinstance(step, Instate)}
    for rearrange in (step for step in change.steps if isinstance(step, Rearrange)):
        going |= {unit.id for unit in project.units} - {unit.id for unit in rearrange.units}
    back = {project.history(swap.unit)[swap.after].digest for swap in spared if swap.after}
    versions = ((unit, project.manuscript.current(unit)) for unit in project.units if unit.id in going)
    return [u for u, v in versions if v and v.words and v.digest not in back and is_authors(v, locked=u.locked)]


def _change(what: str, after: Sequence[Unit], *steps: Instate | Split | Join) -> Change:
    return Change("structure", what, steps=(Rearrange(tuple(after)), *steps))
