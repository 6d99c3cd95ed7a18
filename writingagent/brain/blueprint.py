"""Reading one unit's part of `outline.md`. Every line of it is part of a field, or else a note."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from msgspec import Struct

from ..domain.book import MOST_UNITS, Unit

# A field of the first three kinds may be given many times, and adds up. Of any other, the last line counts.
PROSE = ("purpose", "setup", "payoff")
NAMES = ("cast", "depends_on")
LISTED = (*PROSE, *NAMES, "beats")
_LABELS = ("part", "viewpoint", "emotion")
SWITCHES = ("counterargument", "unnumbered", "locked")
BETWEEN = "; "

UNIT_ID = re.compile(r"u\d+")
_HEADING = re.compile(r"## +(?:(\d+)\. +)?(.*)")
_FIELD = re.compile(r"([-*+][ \t\xa0]+([A-Za-z_ ]+):[ \t\xa0]*)(.*)")
_BULLET = re.compile(r"(\s+(?:[-*+]|\d+[.)])\s+)(.*)")
# A closed fence or comment, in which nothing is a heading or a field.
ASIDE = (
    r"[ \t]*+(?:(?P<fence>`{3,}+|~{3,}+)[^`\n]*\n(?:.*\n)*?[ \t]*(?P=fence)[`~]*[ \t]*$"
    r"|<!--(?:(?!<!--)[\s\S])*?-->.*|%%(?:(?!%%)[\s\S])*%%.*)"
)
OPENING = r"[ \t]*+(?:```|~~~|<!--|%%)"
# A backslash makes a note of a line that would be a heading, a field or the start of an aside.
_ESCAPE = re.compile(rf"^\\(?=## |[-*+][ \t\xa0]+[A-Za-z_ ]+:|{OPENING})", re.M)
_PIECE = re.compile(rf"^(?:(?P<aside>{ASIDE})|.*)", re.M)
_REMARKED_ID = re.compile(r"[-*+] +id *: *(u\d+)(?:\s.*)?", re.I)
_SWITCH = {"yes": True, "true": True, "no": False, "false": False, "": False}


class Entry(Struct):
    """A line with those that continue it, or an aside. `label` is what stands before the value. A note has no `key`."""

    text: str
    key: str = ""
    label: str = ""
    value: str = ""

    @property
    def items(self) -> list[str]:
        """What the entry adds to a field that adds up."""
        if self.key in NAMES:
            names = self.value.split(";" if ";" in self.value else ",")
            return list(filter(None, map(str.strip, names)))
        if not self.value:
            return []
        return self.value.split(BETWEEN) if self.key in PROSE else [self.value]

    @property
    def indented(self) -> bool:
        return self.text[:1].isspace() and bool(self.text.strip())


# Adding one blueprint reads the whole outline, so the others must cost next to nothing.
@lru_cache(maxsize=2 * MOST_UNITS)
def read_blueprint(block: str, number: int, short: bool) -> Unit:
    """Read a heading and what is under it. In a `short` outline, a number as high as a year is part of the title."""
    heading, _, body = block.partition("\n")
    entries = entries_in(body)
    values: dict[str, Any] = {"id": _remarked_id(entries)}
    items: dict[str, list[str]] = {}
    for entry in entries:
        if entry.key in LISTED:
            items.setdefault(entry.key, []).extend(entry.items)
        elif entry.key:
            values[entry.key] = _single(entry.key, entry.value)
    values |= {key: BETWEEN.join(found) if key in PROSE else tuple(found) for key, found in items.items()}
    notes = note_text(entry for entry in entries if not entry.key).strip()
    return Unit(title=heading_parts(heading, short)[1], number=number, notes=notes, **values)


def heading_parts(heading: str, short: bool) -> tuple[str, str]:
    """Return a heading's number, if it has one, and its title."""
    found = _HEADING.match(heading)
    assert found
    if short and len(found[1] or "") > 3:
        return "", heading[found.start(1) :].strip()
    return found[1] or "", found[2].strip()


def entries_in(body: str) -> list[Entry]:
    """Cut the text under a heading into entries. Joined by line breaks, they are that text again."""
    entries: list[Entry] = []
    counting: dict[str, Entry] = {}
    listing = ""
    for piece in _PIECE.finditer(body):
        entry = Entry(piece[0])
        if piece["aside"] or not entry.indented:
            entry = _field(entry.text)
            if entry.text.strip() and not entry.indented:
                listing = entry.key if entry.key == "beats" or (entry.key in LISTED and not entry.value) else ""
        elif bullet := _BULLET.fullmatch(entry.text):
            entry = Entry(entry.text, listing, bullet[1], bullet[2].strip())
        elif entries and _runs_on(last := entries[-1]):
            last.text, last.value = f"{last.text}\n{entry.text}", f"{last.value} {entry.text.strip()}".strip()
            continue
        if entry.key and entry.key not in LISTED:
            if entry.key in counting:
                counting[entry.key].key = ""
            counting[entry.key] = entry
        entries.append(entry)
    return entries


def note_text(entries: Iterable[Entry]) -> str:
    return _ESCAPE.sub("", "\n".join(entry.text for entry in entries))


def key_of(text: str) -> str:
    """Return the field that a text's first line would set, or nothing."""
    return _field(text.partition("\n")[0]).key


def _field(line: str) -> Entry:
    if not (found := _FIELD.fullmatch(line)):
        return Entry(line)
    key, value = found[2].strip().lower().replace(" ", "_"), found[3].strip()
    return Entry(line, key, found[1], value) if key in LISTED or _single(key, value) is not None else Entry(line)


def _single(key: str, value: str) -> str | int | bool | None:
    """Return the value of a field that has only one, or None if this is no such field or no value that it takes."""
    if key in _LABELS or (key == "id" and UNIT_ID.fullmatch(value)):
        return value
    if key == "words" and re.fullmatch(r"[0-9][0-9, ]{0,10}", value):
        return int(re.sub(r"\D", "", value))
    return _SWITCH.get(value.lower()) if key in SWITCHES else None


def _runs_on(entry: Entry) -> bool:
    if entry.key in NAMES:
        return entry.value[-1:] in ("", ",", ";")
    return entry.key in LISTED


def _remarked_id(entries: list[Entry]) -> str:
    """An id with a remark after it is a note, but still ties the unit to its text."""
    found = (_REMARKED_ID.fullmatch(entry.text) for entry in entries if not entry.key)
    return next((match[1].lower() for match in found if match), "")
