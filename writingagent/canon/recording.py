"""Putting a reading on the pages, without losing what the author or a later unit did to them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from ..brain import files
from ..domain.book import Unit
from ..domain.canon import Entity, Fact, Reading, Summary
from ..domain.fingerprints import digest
from ..text.paragraphs import joined, one_line, paragraphs
from ..text.quotes import locate, normalised
from ..text.terms import stems
from .filing import Filing
from .merging import merge_pages
from .names import clash, key
from .pages import FOLDERS, blank_page, fileable, set_front
from .quotations import anchored
from .store import Canon
from .summaries import remove_summary, write_summary

NARRATOR = "Narrator"


def filed(canon: Canon, unit: str) -> list[Fact]:
    """Return the facts as readings of the unit gave them, before the author changed or deleted any."""
    return files.load(filed_path(canon, unit), list[Fact]) or []


def filed_path(canon: Canon, unit: str) -> Path:
    return canon.reading_path(unit)


def record_reading(canon: Canon, unit: Unit, text: str, reading: Reading) -> None:
    """Bring what canon says of a unit into line with a reading of its text."""
    with canon.project.writing():
        _record_reading(canon, unit, text, reading)


def _record_reading(canon: Canon, unit: Unit, text: str, reading: Reading) -> None:
    """The summary goes last, since it marks the unit as read."""
    filing, summary = Filing(canon), canon.summary(unit)
    committed = canon.project.manuscript.chapter(unit) is not None
    overruled = _overruled(canon, unit) if committed else []
    untouched = set(paragraphs(canon.text_read(unit))) if committed else set()
    untouched_text = joined([paragraph for paragraph in paragraphs(text) if paragraph in untouched])

    def old(fact: Fact, new: list[Fact]) -> Fact | None:
        if fact.unit != unit.id or fact.by_author:
            return fact
        kept = _after_reading(fact, new, text, untouched_text) if committed else None
        return kept and anchored(kept, text)

    if committed:
        # After a crash just below, a line that this reading replaced must not pass for one that the author deleted.
        files.save(filed_path(canon, unit.id), overruled)
    wanted = [(kind, fact) for kind, fact in reading.facts if not any(_same(o, fact) for o in overruled)]
    filing.file([(kind, anchored(fact, text)) for kind, fact in wanted], old)
    record_aliases(canon, reading.aliases)
    _record_endings(canon, unit, text, reading)
    canon.note_narrator(unit, reading.narrator)
    now = [f for entity in canon.entities() for f in entity.facts if f.unit == unit.id and not f.by_author]
    files.save(filed_path(canon, unit.id), overruled + now)
    if committed and summary.read and digest(text) not in (summary.read, summary.renamed):
        canon.note_edit_read(unit)
    if not summary.problem:
        kept = summary.by_author
        # Facts that a broken page could not take are filed from the journal, for nothing, once it is mended.
        read = "" if filing.blocked else digest(text)
        write_summary(
            canon.summary_path(unit), Summary(summary.text if kept else one_line(reading.summary), read, kept)
        )


def _overruled(canon: Canon, unit: Unit) -> list[Fact]:
    """Return the unit's facts that the author reworded, struck or deleted. Deleting its summary starts it afresh."""
    entities = canon.entities()
    lines = {fact.mark: fact for entity in entities for fact in entity.facts if fact.unit == unit.id}
    deleted = canon.summary_path(unit).exists() and not any(e.problem and not e.facts for e in entities)
    return [f for f in filed(canon, unit.id) if (lines[f.mark].by_author if f.mark in lines else deleted)]


def _after_reading(fact: Fact, new: list[Fact], text: str, untouched: str) -> Fact | None:
    """Return what becomes of a fact now that its unit is read again. If it is among the `new`, it is taken out."""
    marks = {"ended": fact.ended, "ending": fact.ending, "lapsed": fact.lapsed, "revealed": fact.revealed}
    twins = [other for other in new if other.mark == fact.mark] or [other for other in new if _same(fact, other)]
    if twins:
        new.remove(twins[0])
    # Readers vary, so what stands in a paragraph that was not edited stays as it is.
    if fact.verified and not fact.withdrawn and locate(untouched, fact.quote):
        return fact
    if twins:
        return replace(twins[0], repeats=fact.repeats, **marks)
    if not fact.verified:
        return None
    # The author changed a detail, which does not undo what a later unit did to it.
    for index, heir in enumerate(new if fact.ended and not fact.lapsed else ()):
        words, its = stems(fact.statement), stems(heir.statement)
        if heir.kind == fact.kind and (heir.attribute == fact.attribute != "" or len(words & its) > len(words ^ its)):
            new[index] = replace(heir, **marks)
    if not locate(text, fact.quote):
        return fact if fact.withdrawn else replace(fact, withdrawn=True)
    return fact if fact.ended else None


def readings_of(canon: Canon, units: Sequence[Unit]) -> dict[str, Reading]:
    """Return, by id, what is on file from each unit, in the form in which `record_reading` puts it back."""
    facts: dict[str, list[tuple[str, Fact]]] = defaultdict(list)
    endings: dict[str, list[tuple[str, str]]] = defaultdict(list)
    revealed: dict[str, list[str]] = defaultdict(list)
    for entity in canon.entities():
        for fact in entity.facts:
            if not fact.by_author:
                facts[fact.unit].append((entity.kind, fact))
            if not fact.lapsed:
                endings[fact.ended].append((fact.mark, fact.ending))
            if fact.is_false:
                revealed[fact.ended].append(fact.mark)
    return {
        u.id: Reading(canon.summary(u).text, tuple(facts[u.id]), (), tuple(endings[u.id]), tuple(revealed[u.id]))
        for u in units
    }


def forget(canon: Canon, units: Sequence[Unit]) -> None:
    """Drop the units' summaries, their facts and the endings that they made. What the author wrote stays."""
    gone = {unit.id for unit in units}

    def without(fact: Fact) -> Fact | None:
        if fact.ended in gone and fact.ended != fact.unit:
            fact = replace(fact, ended="", ending="", lapsed=False, revealed=False)
        if fact.unit in gone:
            return replace(fact, unit="") if fact.by_author else None
        return fact

    with canon.project.writing():
        touched = {entity.path for entity in canon.entities() if any(fact.unit in gone for fact in entity.facts)}
        for unit in units:
            if not (summary := canon.summary(unit)).by_author:
                remove_summary(canon.summary_path(unit))
            elif not summary.problem:
                write_summary(canon.summary_path(unit), Summary(summary.text, by_author=True))
            filed_path(canon, unit.id).unlink(missing_ok=True)
        canon.change(without)
        for page in canon.entities():
            if page.path in touched and files.read(Path(page.path)).split() == blank_page(page).split():
                Path(page.path).unlink()


def record_aliases(canon: Canon, aliases: Iterable[tuple[str, str]]) -> None:
    """Give each pair of names one page. The caller holds the project's write lock."""
    for pair in aliases:
        name, other = pair if canon.find(pair[0]) else pair[::-1]
        if not (entity := canon.find(name)) or entity.kind not in FOLDERS:
            continue
        twin = canon.names().exact(other)
        theirs = twin.names if twin else (other,)
        are_namesakes = entity.kind != "thread" and any(clash(a, b) for a in entity.names for b in theirs)
        if are_namesakes or {*map(key, entity.distinct)} & {*map(key, theirs)}:
            continue
        if twin is None:
            set_front(entity, aliases=[*entity.aliases, other])
        elif twin is not entity and twin.kind == entity.kind:
            kept, gone = sorted((entity, twin), key=_precedence)
            # A page that the author has written on is merged only by the author.
            if not (kept.problem or _is_authors(gone)):
                merge_pages(canon, kept, gone)


def _precedence(page: Entity) -> tuple[bool, bool, bool]:
    """A page of the bible, or one that no reading made, keeps its name. An unnamed narrator's gives its own up."""
    return not page.planned, any(fact.unit for fact in page.facts), key(page.name) == key(NARRATOR)


def _is_authors(page: Entity) -> bool:
    return bool(page.noted or page.planned or page.problem) or any(fact.by_author for fact in page.facts)


def _record_endings(canon: Canon, unit: Unit, text: str, reading: Reading) -> None:
    endings = dict(reading.endings)
    earlier = {"", *canon.numbers(unit.number - 1)}

    def ended(fact: Fact) -> Fact:
        if fact.ended == unit.id and fact.ending and fact.lapsed == bool(locate(text, fact.ending)):
            fact = replace(fact, lapsed=not fact.lapsed)
        if fact.mark and fact.mark in endings and fact.unit in earlier and (not fact.ended or fact.lapsed):
            revealed = fact.mark in reading.revealed
            return replace(fact, ended=unit.id, ending=endings[fact.mark], lapsed=False, revealed=revealed)
        return fact

    canon.change(ended)


def _same(old: Fact, new: Fact) -> bool:
    """Whether two readings of a unit found the same fact, in whatever words."""
    if old.statement == fileable(new.statement):
        return True
    alike = (old.kind, old.attribute, old.value) == (new.kind, new.attribute, new.value)
    return alike and bool(old.quote) and normalised(old.quote) == normalised(new.quote)
