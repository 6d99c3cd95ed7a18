"""What each operation changes. Nothing here touches the book: it only saves the versions that the change will need."""

import re
from collections.abc import Iterable, Sequence
from statistics import median

from msgspec.structs import replace

from ....brain.outline import with_ids
from ....brain.project import Project
from ....brain.steps import Steps
from ....canon.store import Canon
from ....documents.document import SCENE_BREAK, is_scene_break
from ....documents.escaping import escape_inline, unmarked
from ....domain.book import MOST_UNITS, Unit
from ....domain.critique import Hand
from ....domain.errors import BadInput
from ....text.counting import count_words
from ....text.footnotes import joined_with_notes, with_their_notes
from ....text.paragraphs import joined, one_line, paragraphs
from ....text.quotes import occurrences
from .following import divided, remembered, united
from .stepping import Change, committed_version

_NOTE_LABEL = re.compile(r"\[\^[^\]\s]+\]")


def insert(project: Project, after: int, title: str, purpose: str, words: int | None) -> Change:
    units = list(project.units)
    neighbour = project.unit(after or 1)
    words = words or round(median([unit.words for unit in units if unit.words] or [0]))
    unit = _new(project, Unit("", title, purpose=one_line(purpose), words=words, part=neighbour.part))
    return Change(f"Insert “{unit.title}”", [*units[:after], unit, *units[after:]])


def move(project: Project, unit: Unit, to: int) -> Change:
    """A unit that lands among another part's units joins that part."""
    if (target := project.unit(to)).id == unit.id:
        raise BadInput(f"“{unit.title}” is number {to} already.")
    others = [other for other in project.units if other.id != unit.id]
    around = {other.part for other in others[max(0, to - 2) : to]}
    moved = unit if unit.part in around else replace(unit, part=target.part)
    return Change(f"Move “{unit.title}” from {unit.number} to {to}", [*others[: to - 1], moved, *others[to - 1 :]])


def amend(project: Project, unit: Unit, what: str, **fields: object) -> Change:
    return Change(what, [replace(other, **fields) if other.id == unit.id else other for other in project.units])


def delete(project: Project, doomed: Sequence[Unit], what: str) -> Change:
    _refuse_locked(doomed)
    names = {unit.id for unit in doomed}
    if len(names) == len(project.units):
        raise BadInput("That would leave the piece with nothing in it. To remove the whole project, use `delete`.")
    return Change(what, [unit for unit in project.units if unit.id not in names], dict.fromkeys(names, 0))


def unwrite(project: Project, units: Sequence[Unit], what: str) -> Change:
    """Take the units' text out and keep their blueprints. One that has no purpose is given its summary as one."""
    canon = Canon(project)
    written = [unit for unit in units if project.manuscript.current(unit) or project.history(unit).head]
    if not written:
        raise BadInput("There is no text there to take out. `run` writes it.")
    _refuse_locked(written)
    after = [replace(u, purpose=u.purpose or canon.summary(u).text) if u in written else u for u in project.units]
    return Change(what, after, {unit.id: 0 for unit in written})


def split(project: Project, unit: Unit, at: str, title: str) -> Change:
    _refuse_locked([unit])
    if not (version := committed_version(project, unit)):
        raise BadInput(f"“{unit.title}” is not in the book yet, so there is no text to split. Use `chapter insert`.")
    written = project.history(unit).by_paragraph(version)
    blocks = [text for text, _ in written]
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
    texts = {
        unit.id: _saved(project, unit, first, f"split before “{new.title}”", written, version),
        new.id: _saved(project, new, second, f"split from “{unit.title}”", written, model_of=(unit, version)),
    }
    canon = divided(remembered(Canon(project), unit)[unit.id], unit.id, new.id, second, first)
    after = [*units[: unit.number - 1], kept, new, *units[unit.number :]]
    return Change(f"Split “{unit.title}” in two", after, texts, canon)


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
            for key in ("purpose", "setup", "payoff", "notes")
        },
    )

    def relinked(u: Unit) -> Unit:
        needs = dict.fromkeys(unit.id if name == other.id else name for name in u.depends_on)
        return replace(u, depends_on=tuple(name for name in needs if name != u.id))

    after = [relinked(whole if u.id == unit.id else u) for u in project.units if u.id != other.id]
    what, (first, second) = (
        f"Merge “{other.title}” into “{unit.title}”",
        (committed_version(project, u) for u in (unit, other)),
    )
    if not (project.manuscript.current(unit) or project.manuscript.current(other)):
        return Change(what, after, {unit.id: 0, other.id: 0})
    if not (first and second):
        raise BadInput("Only one of the two is in the book. Finish the other with `run`, or use `chapter delete`.")
    a = project.history(unit).by_paragraph(first)
    b = project.history(other).by_paragraph(second)
    between = f"## {escape_inline(other.title)}" if keep_title else SCENE_BREAK
    text = joined(joined_with_notes([p for p, _ in a], [between, *(p for p, _ in b)]))
    written = [(between, b[0][1] if b else "author"), *a, *b]
    version = _saved(project, unit, text, f"merged with “{other.title}”", written, first, (other, second))
    canon = Canon(project)
    read = not {unit.id, other.id} & {u.id for u in canon.unread()}
    halves = remembered(canon, unit, other)
    held = united(halves[unit.id], halves[other.id], (unit.id, other.id), text, read=read)
    return Change(what, after, {unit.id: version, other.id: 0}, {unit.id: held})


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
    used = [u.id for step in Steps(project).all() for u in (*step.before, *step.after)]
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


def _saved(
    project: Project,
    unit: Unit,
    text: str,
    why: str,
    written: Sequence[tuple[str, Hand]],
    parent: int = 0,
    model_of: tuple[Unit, int] | None = None,
) -> int:
    """Save a version in which each paragraph keeps the hand that wrote it. If two did, the author's counts."""
    by_text: dict[str, Hand] = {
        _NOTE_LABEL.sub("", p): hand for p, hand in sorted(written, key=lambda pair: pair[1] != "engine")
    }
    hands = tuple[Hand, ...](by_text.get(_NOTE_LABEL.sub("", paragraph), "author") for paragraph in paragraphs(text))
    source = project.history(model_of[0])[model_of[1]] if model_of else project.history(unit)[parent]
    return project.history(unit).add(text, "author", why, parent=parent, hands=hands, model=source.model).number
