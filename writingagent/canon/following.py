"""Canon follows the text: out of the book, back into it, and from one unit to another."""

from collections.abc import Callable, Mapping, Sequence

from msgspec.structs import replace

from ..brain.steps import Remembered, Step, Steps
from ..domain.anchors import Anchor
from ..domain.book import Unit
from ..domain.canon import Fact, Reading, Summary
from ..domain.fingerprints import digest
from ..text.anchors import anchor_at, find
from ..text.paragraphs import joined
from ..text.quotes import locate, places
from .recording import forget, readings_of, record_reading
from .renaming import follow_names
from .store import Canon
from .summaries import remove_summary, write_summary


def follow_steps(canon: Canon) -> None:
    """Bring canon up to the last step that has landed. If this is cut short it can be done again."""
    steps = Steps(canon.project.folder)
    with canon.project.writing():
        for step in steps.all(after=steps.reached("canon")):
            if step.names or step.origin == "rename":
                follow_names(canon, step)
            if step.shape != "edits":
                _follow(canon, steps, step)
            steps.reach("canon", step.number)


def _follow(canon: Canon, steps: Steps, step: Step) -> None:
    project = canon.project
    known = {unit.id: unit for unit in (*step.before, *step.after, *project.units)}
    units = [known.get(swap.unit) or Unit(swap.unit, "") for swap in step.swaps]
    if (held := step.canon) is None:
        # Written down first, since what follows takes it off the pages.
        held = _remembered(canon, *(unit for unit, swap in zip(units, step.swaps, strict=True) if swap.before))
        steps.save(replace(step, canon=held))
    texts = [project.history(swap.unit).recalled(swap.after) if swap.after else "" for swap in step.swaps]
    undone = steps.get(step.undoes[0]) if step.undoes else None
    if undone and (step.shape == "units" or _is_exact(canon, step, undone)):
        due = _with_own_summaries(undone.canon or {}, held)
        for unit in (unit for unit in units if step.shape == "split" and unit.id in due and unit.id in held):
            # The two summaries that a join made one of go back to their own pages.
            write_summary(canon.summary_path(unit), due[unit.id].summary)
    elif step.shape == "split":
        due = _divided(held[units[0].id], units[0].id, units[1].id, texts[1], texts[0])
    elif step.shape == "join":
        read = all(_was_read(canon, held[swap.unit].summary, swap.unit, swap.before) for swap in step.swaps)
        ids = units[0].id, units[1].id
        due = {ids[0]: _united(held[ids[0]], held[ids[1]], ids, texts[0], read=read)}
    else:
        due = {}
    _refile(canon, units, due)


def _is_exact(canon: Canon, undo: Step, undone: Step) -> bool:
    """Whether an undo has brought back the very texts that there were before."""
    history = canon.project.history
    then = {swap.unit: history(swap.unit)[swap.before].digest for swap in undone.swaps if swap.before}
    return then == {swap.unit: history(swap.unit)[swap.after].digest for swap in undo.swaps if swap.after}


def _was_read(canon: Canon, summary: Summary, unit: str, version: int) -> bool:
    return canon.project.history(unit)[version].digest in (summary.read, summary.renamed)


def _with_own_summaries(then: Mapping[str, Remembered], now: Mapping[str, Remembered]) -> dict[str, Remembered]:
    """A summary that the author has written since a step outlasts its undoing."""
    made = {
        " ".join(filter(None, (held.summary.text for held in then.values()))),
        *(h.summary.text for h in then.values()),
    }
    own = {unit: held.summary for unit, held in now.items() if held.summary.by_author and held.summary.text not in made}
    return {
        unit: replace(held, summary=replace(own[unit], read=held.summary.read)) if unit in own else held
        for unit, held in then.items()
    }


def _remembered(canon: Canon, *units: Unit) -> dict[str, Remembered]:
    """Return what canon holds of each unit, by its id."""
    readings = readings_of(canon, units)
    own = [fact for entity in canon.entities() for fact in entity.facts if fact.by_author and fact.unit]
    return {
        unit.id: Remembered(readings[unit.id], canon.summary(unit), tuple(f for f in own if f.unit == unit.id))
        for unit in units
    }


def _refile(canon: Canon, units: Sequence[Unit], held: Mapping[str, Remembered]) -> None:
    """Make canon forget the units, and then hold what is given about those of them that are in the book."""
    forget(canon, units)
    back = [(unit, chapter) for unit, chapter in canon.project.manuscript.chapters() if unit.id in held]
    for unit, chapter in back:
        record_reading(canon, unit, chapter.text, held[unit.id].reading)
        summary, path = held[unit.id].summary, canon.summary_path(unit)
        if summary.text and (summary.by_author or not canon.summary(unit).by_author):
            write_summary(path, summary)
        elif not canon.summary(unit).by_author:
            remove_summary(path)
    if homes := {(fact.entity, fact.statement): unit.id for unit, _ in back for fact in held[unit.id].own}:
        canon.change(
            lambda fact: (
                replace(fact, unit=homes[fact.entity, fact.statement])
                if fact.by_author and not fact.unit and (fact.entity, fact.statement) in homes
                else fact
            )
        )


def _divided(whole: Remembered, first: str, second: str, second_text: str, first_text: str) -> dict[str, Remembered]:
    """Give each fact to the half that holds its quote. Both halves are read again, for their summaries."""

    def home(anchor: Anchor) -> str:
        if anchor.repeated and (span := find(anchor, joined([first_text, second_text]))):
            return second if span[0] > len(first_text) else first
        return second if locate(second_text, anchor.quote) and not locate(first_text, anchor.quote) else first

    moved = _rehomed(whole, lambda anchor: home(anchor) if anchor.page == first else anchor.page)
    return {
        unit: Remembered(
            Reading(
                "",
                tuple(pair for pair in moved.reading.facts if pair[1].unit == unit),
                (),
                tuple(ending for ending in moved.reading.endings if home(Anchor(ending[1])) == unit),
                moved.reading.revealed,
            ),
            whole.summary if unit == first else Summary(),
            tuple(fact for fact in moved.own if fact.unit == unit),
        )
        for unit in (first, second)
    }


def _united(first: Remembered, second: Remembered, ids: tuple[str, str], text: str, *, read: bool) -> Remembered:
    """With `read`, canon was up to date with both units, so nothing need be paid for to read the whole."""
    halves = first, replace(second, reading=_at_the_end(second.reading, text))
    a, b = (_rehomed(half, lambda anchor: ids[0] if anchor.page == ids[1] else anchor.page) for half in halves)
    summary = Summary(
        f"{a.summary.text} {b.summary.text}".strip(),
        digest(text) if read else a.summary.read,
        by_author=a.summary.by_author or b.summary.by_author,
    )
    endings, revealed = a.reading.endings + b.reading.endings, a.reading.revealed + b.reading.revealed
    reading = Reading("", a.reading.facts + b.reading.facts, (), endings, revealed)
    return Remembered(reading, summary, a.own + b.own)


def _at_the_end(reading: Reading, text: str) -> Reading:
    """A quote that stood once in the second of two joined units is now the last of its copies."""

    def placed(fact: Fact) -> Fact:
        copies = [] if fact.anchor.repeated or fact.withdrawn else places(text, fact.quote)
        return fact.at(anchor_at(text, copies[-1], fact.unit)) if len(copies) > 1 else fact

    return replace(reading, facts=tuple((kind, placed(fact)) for kind, fact in reading.facts))


def _rehomed(held: Remembered, home: Callable[[Anchor], str]) -> Remembered:
    def moved(fact: Fact) -> Fact:
        return replace(fact, unit=home(fact.anchor), ended=home(Anchor(fact.ending, fact.ended)))

    reading = replace(held.reading, facts=tuple((kind, moved(fact)) for kind, fact in held.reading.facts))
    return replace(held, reading=reading, own=tuple(map(moved, held.own)))
