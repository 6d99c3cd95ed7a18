"""What a change of structure leaves without its footing. Code finds it, with no model."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import accumulate, pairwise, takewhile

from msgspec.structs import replace

from ....brain.locator import Locator
from ....brain.project import Project
from ....brain.steps import Steps
from ....canon.names import Mention
from ....canon.store import Canon
from ....domain.anchors import Anchor, Remark
from ....domain.book import Unit
from ....domain.canon import Entity
from ....domain.changes import Change, Instate, Join, Rearrange, Split
from ....text.anchors import anchor_at
from ....text.paragraphs import sentence_spans
from ....text.quotes import locate


def flags_for(canon: Canon, change: Change) -> tuple[Remark, ...]:
    """Compare the book as it is with the book as it is about to be."""
    after = next((step.units for step in change.steps if isinstance(step, Rearrange)), None)
    # A split or a merge leaves every word in its place.
    if after is None or any(isinstance(step, Split | Join) for step in change.steps):
        return ()
    project = canon.project
    texts = {unit.id: chapter.text for unit, chapter in project.manuscript.chapters()}
    gone = {step.unit for step in change.steps if isinstance(step, Instate) and not step.version}
    old = [unit for unit in project.units if unit.id in texts]
    new = [unit for unit in after if unit.id in texts and unit.id not in gone]
    flags = list(_seams(project.units, after, {unit.id: texts[unit.id] for unit in new}, gone))
    if [unit.id for unit in old] != [unit.id for unit in new]:
        titles = {unit.id: unit.title for unit in old}
        places = {unit.id: n for n, unit in enumerate(new)}
        was = {unit.id: n for n, unit in enumerate(old)}
        names, stayed = canon.names(), _never_passed(new, was)
        mentions = cache(lambda unit: tuple(names.mentions(texts[unit])))
        # Only something that is named in a unit that has left, or been passed, can be first met somewhere else.
        unsettled = {found.entity.path for unit in was.keys() - stayed for found in mentions(unit)}
        introduced, met = (_first_met(units, unsettled, mentions) for units in (old, new))
        for entity in canon.entities():
            flags += _out_of_order(entity, was, places, titles)
            if entity.path in met:
                flags += _unintroduced(entity, introduced[entity.path][0], *met[entity.path], texts)
    return tuple(_placed(flag, texts[flag.anchor.page]) for flag in dict.fromkeys(flags))


def broken_links(project: Project) -> list[Remark]:
    """Return each blueprint's dependencies that are missing, later than it, or unwritten though it is written."""
    units = {unit.id: unit for unit in project.units}
    written = project.manuscript.paths()
    titles = {unit.id: unit.title for step in Steps(project.folder).all() for unit in step.before}
    flags = []
    for unit in project.units:
        for name in unit.depends_on:
            if not (needed := units.get(name)):
                flags.append(_flag(unit.id, f"It depends on “{titles.get(name, name)}”, which is not in the book."))
            elif needed.number > unit.number:
                flags.append(_flag(unit.id, f"It depends on “{needed.title}”, which comes after it."))
            elif unit.id in written and name not in written:
                flags.append(_flag(unit.id, f"It depends on “{needed.title}”, which has no text now."))
    return flags


def open_flags(project: Project) -> list[Remark]:
    """Return the broken links, and the flags of steps in force whose passages have not been changed since."""
    locator, written = Locator(project), project.manuscript.paths()
    raised = ((flag, locator.find(flag.anchor)) for step in Steps(project.folder).in_force() for flag in step.remarks)
    standing = [
        replace(flag, anchor=anchor_at(locator.text(place.page), place[1:], place.page))
        for flag, place in raised
        if place and place.page in written
    ]
    return list(dict.fromkeys([*broken_links(project), *standing]))


def _flag(unit: str, problem: str, quote: str = "") -> Remark:
    return Remark("structure", problem, Anchor(quote, unit))


def _placed(flag: Remark, text: str) -> Remark:
    """These are about where something first stands, so of several copies the first is meant."""
    span = locate(text, flag.quote)
    return replace(flag, anchor=anchor_at(text, span, flag.anchor.page)) if span else flag


def _seams(before: Sequence[Unit], after: Sequence[Unit], texts: dict[str, str], gone: set[str]) -> Iterator[Remark]:
    followed = {b.id: a for a, b in pairwise([None, *before]) if b}
    for earlier, unit in pairwise([None, *after]):
        if not unit or unit.id not in texts:
            continue
        was, opening = followed[unit.id], _first_sentence(texts[unit.id])
        if (was and was.id) != (earlier and earlier.id):
            place = f"follows “{earlier.title}”" if earlier else "opens the book"
            yield _flag(unit.id, f"It now {place}. Check how it begins.", opening)
        elif earlier and earlier.id in gone:
            yield _flag(unit.id, f"It follows “{earlier.title}”, which is to be written again.", opening)


def _first_sentence(text: str) -> str:
    return next((text[start:end] for start, end in sentence_spans(text[:400])), "")


def _out_of_order(entity: Entity, was: dict[str, int], now: dict[str, int], titles: dict[str, str]) -> Iterator[Remark]:
    """A fact must come before what ends it, and a thread's setup before the rest of it."""
    facts = [fact for fact in entity.facts if not fact.withdrawn and fact.unit in was]
    setups = [fact for fact in facts if fact.kind == "setup"]
    pairs = [(fact, fact.ended, fact.ending) for fact in facts if fact.ended in was and not fact.lapsed]
    pairs += [(setup, f.unit, f.quote) for setup in setups[:1] for f in facts if f.kind in ("advance", "payoff")]
    for fact, unit, quote in pairs:
        if unit in now and was[fact.unit] < was[unit] and now.get(fact.unit, len(now)) > now[unit]:
            fate = "now comes later" if fact.unit in now else "is out of the book"
            yield _flag(unit, f"This builds on “{titles[fact.unit]}”, which {fate}: {fact.statement}", quote)


def _never_passed(new: Sequence[Unit], was: dict[str, int]) -> set[str]:
    """Return the ids of the units that come after nothing that they used to come before."""
    places = [was[unit.id] for unit in new]
    return {unit.id for unit, latest in zip(new, accumulate(places, max), strict=True) if was[unit.id] == latest}


def _first_met(
    units: Sequence[Unit], pages: set[str], mentions: Callable[[str], Sequence[Mention]]
) -> dict[str, tuple[Unit, int]]:
    """Map each of the pages to the unit, and the place in it, where it is first named."""
    met: dict[str, tuple[Unit, int]] = {}
    for unit in takewhile(lambda _: len(met) < len(pages), units):
        for found in mentions(unit.id):
            if found.entity.path in pages:
                met.setdefault(found.entity.path, (unit, found.start))
    return met


def _unintroduced(entity: Entity, introduced: Unit, met: Unit, at: int, texts: dict[str, str]) -> Iterator[Remark]:
    """Someone or something that the reader now meets somewhere other than where it was introduced."""
    if entity.kind in ("character", "location", "object", "faction") and introduced.id != met.id:
        sentence = next((texts[met.id][a:b] for a, b in sentence_spans(texts[met.id]) if b > at), entity.name)
        problem = f"{entity.name} is now first met here, but was introduced in “{introduced.title}”."
        yield _flag(met.id, problem, sentence[:300])
