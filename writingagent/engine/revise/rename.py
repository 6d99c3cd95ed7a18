"""A rename as a change: one edit for each place that names someone, on every page of the book."""

import re
from collections import defaultdict
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from ...brain import files
from ...brain.locator import Locator, is_unit
from ...brain.project import Project
from ...brain.undo import inverse, steps_to_undo
from ...canon.names import key
from ...canon.namings import Naming
from ...canon.pages import fact_on
from ...canon.rewording import namings_for, renames_to
from ...canon.store import Canon
from ...domain.anchors import Anchor, Remark, Span
from ...domain.changes import Change, Edit
from ...domain.errors import BadInput, Damaged
from ...text.anchors import edits_of
from ...text.masks import BLANK, FRONT_MATTER, blanked, prose_of
from ...text.paragraphs import one_line, sentence_spans
from ...text.trace import Splice, spliced

_OUTLINE_FIELD = re.compile(
    r"^[-*+][ \t]+(?:id *:.*|arc \d+|(?:purpose|cast|depends on|words|beats|part|viewpoint|setup|payoff|emotion) *:)",
    re.M | re.I,
)
# Canon renames these itself, with the page.
_PAGE_NAMES = re.compile(r"^(?:type|name|aliases|distinct|formerly|tags|cssclasses) *:.*(?:\n[ \t-]+ .*)*", re.M | re.I)
_IN_SINGLE_QUOTES = re.compile(r"[\w -]+: +'")


class Rename(Struct, frozen=True):
    """`passages` are the chapters' sentences, each with its new wording as the fix. `forms` are left alone."""

    change: Change
    passages: tuple[Remark, ...]
    forms: tuple[str, ...]


def rename_of(project: Project, old: str, new: str) -> Rename:
    """Work out a rename, and write nothing."""
    canon, locator = Canon(project), Locator(project)
    old, new = one_line(old), one_line(new)
    _check(canon, old, new)
    prose = _prose(canon, locator)
    namings = namings_for(canon, old, new, [locator.text(unit.id) for unit in project.units] + _notes(prose))
    given, numbers = _given_by_rename(project, locator, old), {unit.id: unit.number for unit in project.units}
    edits, passages = list[Edit](), list[Remark]()
    for page, words in prose.items():
        text = locator.text(page)
        places = [_as_written(text, place, given[page]) for place in namings.places(words)]
        anchored = edits_of(text, [place.splice for place in places], page)
        edits += [replace(edit, doubt=place.doubt) for edit, place in zip(anchored, places, strict=True)]
        if page in numbers and places:
            passages += _passages(text, places, page, numbers[page])
    forms = namings.other_forms()
    if not edits and not any(namings.renamed(name) != name for entity in canon.entities() for name in entity.names):
        hint = f"Rename each of its forms: {', '.join(forms[:5])}." if forms else "`search` finds its spelling."
        raise BadInput(f"Nothing in this book is called {old}. {hint}")
    change = Change("rename", f"Rename {old} to {new}.", tuple(edits), names={old: new})
    return Rename(change, tuple(passages), tuple(forms))


def _check(canon: Canon, old: str, new: str) -> None:
    if old == new or not (_is_name(old) and _is_name(new)):
        raise BadInput("Give two different names, in words and with their capitals, as in `rename Mara Nora`.")
    if problems := canon.problems():
        raise Damaged(f"{problems[0]} Nothing is renamed until every page can be written.")
    taken, entity = canon.names().exact(new), canon.find(old)
    # A page that has the old name among its former ones is theirs, with places still to rename.
    is_theirs = taken and (
        taken is entity or {*key(old)} & {word for name in taken.formerly for word in key(name)} == {*key(old)}
    )
    if taken and not is_theirs and key(new) in map(key, taken.names):
        raise BadInput(f"{new} already has a page. If the two are one person, use `canon merge`.")


def _is_name(words: str) -> bool:
    """A common word or a number could be a field of the outline, and these marks mean something in a page."""
    return any(map(str.isalpha, words)) and not words.islower() and not set(words) & set('"<>[]{}|\\:;#,`@')


def _prose(canon: Canon, locator: Locator) -> dict[str, str]:
    """Return, by page and in the order of a review, the words in which a name is changed by an edit."""
    project = canon.project

    def page_of(path: Path) -> str:
        return path.relative_to(project.folder).as_posix()

    loose = [page_of(path) for folder in ("matter", "promo") for path in files.pages_in(project.folder / folder)]
    pages = [*(unit.id for unit in project.units), "plan.md", "outline.md", "instructions.md", *loose]
    prose = {page: prose_of(locator.text(page)) for page in pages}
    prose["outline.md"] = _OUTLINE_FIELD.sub(blanked, prose["outline.md"])
    for entity in canon.entities():
        page = page_of(Path(entity.path))
        prose[page] = prose_of(_authors_part(locator.text(page), entity.name if entity.kind != "note" else ""))
    for unit in (unit for unit in project.units if canon.summary(unit).by_author):
        page = page_of(canon.summary_path(unit))
        prose[page] = prose_of(FRONT_MATTER.sub(blanked, locator.text(page)))
    units = [page for page in prose if is_unit(page)]
    return {page: prose[page] for page in (*units, *sorted(prose.keys() - {*units}))}


def _notes(prose: dict[str, str]) -> list[str]:
    return [text for page, text in prose.items() if not is_unit(page)]


def _authors_part(text: str, name: str) -> str:
    """Blank out what canon itself keeps on a page: its names, its heading and the engine's lines."""
    if name:
        text = FRONT_MATTER.sub(lambda front: _PAGE_NAMES.sub(blanked, front[0]), text)
        text = re.sub(rf"^# +{re.escape(name)} *$", blanked, text, count=1, flags=re.M)
    lines = ((line, fact_on(line, name)) for line in text.split("\n"))
    return "\n".join(BLANK * len(line) if fact and not fact.by_author else line for line, fact in lines)


def _given_by_rename(project: Project, locator: Locator, name: str) -> dict[str, list[Span]]:
    """Return, by page, the places where an earlier rename put this name. They are surely theirs."""
    spans = defaultdict[str, list[Span]](list)
    for step in renames_to(project, name):
        for page, splice, state in locator.placed(inverse(project, steps_to_undo(project, step.number)).edits):
            if state == "fits":
                spans[page].append((splice.start, splice.end))
    return spans


def _as_written(text: str, place: Naming, given: list[Span]) -> Naming:
    if any(start < place.end and place.start < end for start, end in given):
        place = place._replace(doubt="")
    front = FRONT_MATTER.match(text)
    if front and place.end < front.end() and _IN_SINGLE_QUOTES.match(text, text.rfind("\n", 0, place.start) + 1):
        place = place._replace(text=place.text.replace("'", "''"))
    return place


def _passages(text: str, places: list[Naming], page: str, number: int) -> list[Remark]:
    """Return a remark for the sure places of each sentence, and one for each place in doubt."""
    found, left = [], list(reversed(places))
    for start, end in sentence_spans(text):
        own = []
        while left and left[-1].start < end:
            own.append(left.pop())
        sure = [place for place in own if not place.doubt]
        for group in filter(None, [sure, *([place] for place in own if place.doubt)]):
            sentence = text[start : max(end, group[-1].end)]
            renamed = spliced(sentence, [Splice(p.start - start, p.end - start, p.text) for p in group])
            found.append(Remark("rename", group[0].doubt, Anchor(sentence, page), renamed, unit=number))
    return found
