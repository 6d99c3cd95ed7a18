"""Canon follows the text: out of the book, back into it, and from one unit to another."""

from collections.abc import Callable, Mapping, Sequence

from msgspec.structs import replace

from ....brain.steps import Remembered
from ....canon.recording import forget, readings_of, record_reading
from ....canon.store import Canon
from ....canon.summaries import write_summary
from ....domain.book import Unit
from ....domain.canon import Fact, Reading, Summary
from ....domain.fingerprints import digest
from ....text.quotes import locate


def remembered(canon: Canon, *units: Unit) -> dict[str, Remembered]:
    """Return what canon holds of each unit, by its id."""
    readings = readings_of(canon, units)
    own = [fact for entity in canon.entities() for fact in entity.facts if fact.by_author and fact.unit]
    return {
        unit.id: Remembered(readings[unit.id], canon.summary(unit), tuple(f for f in own if f.unit == unit.id))
        for unit in units
    }


def refile(canon: Canon, units: Sequence[Unit], held: Mapping[str, Remembered]) -> None:
    """Make canon forget the units, and then hold what is given about those of them that are in the book."""
    forget(canon, units)
    back = [(unit, chapter) for unit, chapter in canon.project.manuscript.chapters() if unit.id in held]
    for unit, chapter in back:
        record_reading(canon, unit, chapter.text, held[unit.id].reading)
        summary, path = held[unit.id].summary, canon.summary_path(unit)
        if summary.text:
            write_summary(path, summary)
        else:
            path.unlink(missing_ok=True)
    if homes := {(fact.entity, fact.statement): unit.id for unit, _ in back for fact in held[unit.id].own}:
        canon.change(
            lambda fact: (
                replace(fact, unit=homes[fact.entity, fact.statement])
                if fact.by_author and not fact.unit and (fact.entity, fact.statement) in homes
                else fact
            )
        )


def divided(whole: Remembered, first: str, second: str, second_text: str, first_text: str) -> dict[str, Remembered]:
    """Give each fact to the half that holds its quote. Both halves are read again, for their summaries."""

    def home(quote: str) -> str:
        return second if locate(second_text, quote) and not locate(first_text, quote) else first

    moved = _rehomed(whole, lambda unit, quote: home(quote) if unit == first else unit)
    return {
        unit: Remembered(
            Reading(
                "",
                tuple(pair for pair in moved.reading.facts if pair[1].unit == unit),
                (),
                tuple(ending for ending in moved.reading.endings if home(ending[1]) == unit),
            ),
            whole.summary if unit == first else Summary(),
            tuple(fact for fact in moved.own if fact.unit == unit),
        )
        for unit in (first, second)
    }


def united(first: Remembered, second: Remembered, ids: tuple[str, str], text: str, *, read: bool) -> Remembered:
    """With `read`, canon was up to date with both units, so nothing need be paid for to read the whole."""
    a, b = (_rehomed(half, lambda unit, _: ids[0] if unit == ids[1] else unit) for half in (first, second))
    summary = Summary(
        f"{a.summary.text} {b.summary.text}".strip(),
        digest(text) if read else a.summary.read,
        by_author=a.summary.by_author or b.summary.by_author,
    )
    reading = Reading("", a.reading.facts + b.reading.facts, (), a.reading.endings + b.reading.endings)
    return Remembered(reading, summary, a.own + b.own)


def _rehomed(held: Remembered, home: Callable[[str, str], str]) -> Remembered:
    def moved(fact: Fact) -> Fact:
        return replace(fact, unit=home(fact.unit, fact.quote), ended=home(fact.ended, fact.ending))

    reading = replace(held.reading, facts=tuple((kind, moved(fact)) for kind, fact in held.reading.facts))
    return replace(held, reading=reading, own=tuple(map(moved, held.own)))
