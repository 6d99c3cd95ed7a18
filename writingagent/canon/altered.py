"""Facts that an edit has changed: in a chapter, where their quotes are gone, or on a page."""

from collections.abc import Iterator
from difflib import get_close_matches
from functools import cache, partial

from msgspec import Struct

from ..brain.history import History
from ..domain.book import Unit
from ..domain.canon import Fact
from ..domain.errors import BadInput
from ..domain.fingerprints import digest
from ..text.anchors import find
from ..text.diff import hunks
from ..text.paragraphs import sentence_spans
from ..text.quotes import locate
from ..text.terms import stems
from .recording import filed
from .store import Canon


class Alteration(Struct, frozen=True):
    """`before` and `after` are the words that changed: a paragraph, or a line of a page. A cut leaves no `after`."""

    fact: Fact
    before: str
    after: str
    on_page: bool = False

    @property
    def id(self) -> str:
        return digest(self.fact.statement, self.after if self.on_page else "")


def altered(canon: Canon) -> list[Alteration]:
    """Return the changes that the author has not yet finished with."""
    settled = set(canon.project.state.impact_settled)
    recorded = [*_in_text(canon, settled), *_on_pages(canon)]
    return [change for change in (*recorded, *_followed(canon, recorded)) if change.id not in settled]


def follow(canon: Canon, unit: Unit) -> None:
    """Count each sentence that the unit's last change replaced as a fact. A run of the author's saves is one change."""
    project, history = canon.project, canon.project.history(unit)
    if not (head := history.head) or not (base := head.parent):
        raise BadInput(f"{project.name_of(unit).capitalize()} has not been changed since it was written.")
    while head.by == history[base].by == "author" and history[base].parent:
        base = history[base].parent
    with project.changing_state() as state:
        state.impact_followed[unit.id] = base, head.number


def settle(canon: Canon, changes: list[Alteration]) -> None:
    with canon.project.changing_state() as state:
        state.impact_settled = sorted({*state.impact_settled, *(change.id for change in changes)})


def _in_text(canon: Canon, settled: set[str]) -> Iterator[Alteration]:
    project = canon.project
    numbers = canon.numbers()
    changes = cache(hunks)
    for fact in (fact for entity in canon.entities() for fact in entity.facts):
        if (
            fact.withdrawn
            and not fact.by_author
            and fact.unit in numbers
            and Alteration(fact, "", "").id not in settled
        ):
            unit = project.unit(fact.unit)
            holds = partial(find, fact.anchor) if fact.anchor.repeated else partial(locate, quote=fact.quote)
            was = next(filter(holds, _earlier_texts(project.history(unit))), "")
            found, words = changes(was, project.manuscript.text(unit)), stems(fact.quote)
            hunk = next((hunk for hunk in found if locate(hunk.before, fact.quote)), None)
            # A paragraph that was rewritten or moved shows as one cut and another added.
            moved = (other.after for other in found if 2 * len(stems(other.after) & words) > len(words))
            yield Alteration(fact, hunk.before if hunk else fact.quote, (hunk and hunk.after) or next(moved, ""))


def _followed(canon: Canon, recorded: list[Alteration]) -> Iterator[Alteration]:
    project, numbers = canon.project, canon.numbers()
    for unit_id, versions in project.state.impact_followed.items():
        if unit_id not in numbers:
            continue
        unit = project.unit(unit_id)
        now = project.manuscript.text(unit)
        quotes = [c.fact.quote for c in recorded if c.fact.unit == unit_id]
        for hunk in hunks(*map(project.history(unit).text, versions)):
            for was in (hunk.before[start:end] for start, end in sentence_spans(hunk.before)):
                if not locate(now, was) and not any(locate(was, quote) for quote in quotes):
                    mention = next(canon.names().mentions(f"{was}\n\n{hunk.before}"), None)
                    fact = Fact(mention.entity.name if mention else "", was, unit=unit_id, quote=was)
                    yield Alteration(fact, hunk.before, hunk.after)


def _earlier_texts(history: History) -> Iterator[str]:
    """Yield the texts that the present one came from, nearest first, and only then the other drafts."""
    number = history.head.parent if history.head else 0
    while number:
        yield history.recalled(number)
        number = history[number].parent
    yield from (history.recalled(version.number) for version in reversed(history.versions))


def _on_pages(canon: Canon) -> Iterator[Alteration]:
    numbers, entities = canon.numbers(), canon.entities()
    own = [fact for entity in entities for fact in entity.facts if fact.by_author]
    for fact in (fact for fact in own if fact.unit in numbers):
        for was in filed(canon, fact.unit):
            if was.mark == fact.mark and (fact.withdrawn or was.statement != fact.statement):
                yield Alteration(was, was.statement, "" if fact.withdrawn else fact.statement, True)
    standing = {fact.statement for fact in own if not fact.withdrawn}
    seen = canon.project.state.authors_lines
    for statement, name in seen.items():
        if statement not in standing and (entity := canon.find(name)) and not entity.problem:
            lines = [fact.statement for fact in entity.facts if fact.by_author and not fact.withdrawn]
            # A line that was saved half typed, or was only added to, has not changed.
            if not any(statement.rstrip(". ") in line for line in seen if seen[line] == name and line != statement):
                after = next(iter(get_close_matches(statement, lines, 1)), "")
                yield Alteration(Fact(entity.name, statement, by_author=True), statement, after, True)
