"""Writing one unit's part of `outline.md`: afresh, or by changing only the lines that a change concerns."""

import re
from difflib import SequenceMatcher

from msgspec.structs import replace

from ..domain.book import Unit
from ..text.paragraphs import one_line
from .blueprint import (
    ASIDE,
    BETWEEN,
    LISTED,
    NAMES,
    OPENING,
    PROSE,
    SWITCHES,
    Entry,
    entries_in,
    heading_parts,
    key_of,
    note_text,
    read_blueprint,
)
from .pages import changed_fields

_ORDER = ("id", "part", "purpose", "viewpoint", "setup", "payoff", "emotion", *NAMES, "words", *SWITCHES, "beats")
_LONE_OPENING = re.compile(f"(?!{ASIDE}){OPENING}.*")


def render_blueprint(unit: Unit) -> str:
    lines = [_heading(unit), ""]
    lines += [entry.text for key in _ORDER for entry in _new_entries(unit, key)]
    if notes := unit.notes.strip():
        lines += ["", _as_notes(notes)]
    return "\n".join(lines) + "\n"


def amend_blueprint(block: str, old: Unit, new: Unit, short: bool) -> str:
    """Return the block that was read as `old`, changed to say `new`."""
    heading, _, body = block.partition("\n")
    number, _ = heading_parts(heading, short)
    if new.title != old.title:
        heading = _heading(new)
    elif number:
        heading = heading.replace(number, str(new.number), 1)
    if replace(old, number=new.number, title=new.title) == new:
        return f"{heading}\n{body}"
    changed, entries = changed_fields(old, new), entries_in(body)
    if "notes" in changed:
        entries = _with_notes(entries, new.notes)
    for key in filter(changed.__contains__, _ORDER):
        _set(entries, new, key)
    amended, fresh = "\n".join([heading, *(entry.text for entry in entries)]), render_blueprint(new)
    # A line can take another meaning from a new neighbour. Then the layout gives way, and every word stays.
    return amended if _meaning(amended, short) == _meaning(fresh, short) else fresh


def without_stray_marks(text: str) -> str:
    """Escape each line that opens a fence or a comment which the text does not close."""
    pieces = (entry.text for entry in entries_in(text))
    return "\n".join(f"\\{piece}" if _LONE_OPENING.fullmatch(piece) else piece for piece in pieces)


def without_asides(text: str) -> str:
    """Escape the headings in fences and comments, so that they need no hiding."""
    return re.sub(r"^(?=## )", r"\\", text, flags=re.M)


def _heading(unit: Unit) -> str:
    return f"## {unit.number}. {one_line(unit.title)}"


def _meaning(block: str, short: bool) -> Unit:
    unit = read_blueprint(block, 0, short)
    texts = {key: one_line(value) for key in unit.__struct_fields__ if isinstance(value := getattr(unit, key), str)}
    lists = {key: tuple(map(one_line, getattr(unit, key))) for key in (*NAMES, "beats")}
    return replace(unit, **texts, **lists)


def _items(unit: Unit, key: str) -> list[str]:
    value = getattr(unit, key)
    return [item for item in (value.split(BETWEEN) if key in PROSE else value) if item.strip()]


def _spelled(key: str, items: list[str]) -> str:
    lone_comma = key in NAMES and len(items) == 1 and "," in items[0]
    return one_line(BETWEEN.join(items)) + ";" * lone_comma


def _value(unit: Unit, key: str) -> str:
    value = getattr(unit, key)
    if key in LISTED:
        return _spelled(key, _items(unit, key))
    return ("yes" if value else "no") if key in SWITCHES else one_line(str(value))


def _label(key: str) -> str:
    return f"- {key.replace('_', ' ')}: "


def _entry(key: str, label: str, value: str) -> Entry:
    gap = "" if label[-1].isspace() else " "
    return Entry(f"{label}{gap}{value}".rstrip(), key, label, value)


def _new_entries(unit: Unit, key: str) -> list[Entry]:
    if not getattr(unit, key) or not _value(unit, key):
        return []
    if key == "beats":
        return [_entry(key, _label(key), ""), *(_entry(key, "  - ", one_line(beat)) for beat in _items(unit, key))]
    return [_entry(key, _label(key), _value(unit, key))]


def _as_notes(text: str) -> str:
    """Escape the lines that would be read as a field or a heading."""
    pieces = (entry.text for entry in entries_in(text))
    return "\n".join(f"\\{piece}" if piece.startswith("## ") or key_of(piece) else piece for piece in pieces)


def _set(entries: list[Entry], unit: Unit, key: str) -> None:
    places = [place for place, entry in enumerate(entries) if entry.key == key]
    if not places:
        _add(entries, key, _new_entries(unit, key))
    elif key == "beats" or len(places) > 1:
        _set_items(entries, places, key, _items(unit, key))
    elif getattr(unit, key) or _is_needed(entries, places[0]):
        entries[places[0]] = _entry(key, entries[places[0]].label, _value(unit, key))
    else:
        del entries[places[0]]


def _is_needed(entries: list[Entry], place: int) -> bool:
    """Whether an emptied field must stay, because a note hangs from it or an earlier line would count again."""
    hangs = any(entry.indented for entry in entries[place + 1 : place + 2])
    return hangs or any(key_of(entry.text) == entries[place].key for entry in entries[:place])


def _add(entries: list[Entry], key: str, added: list[Entry]) -> None:
    """Put a field after those that usually go before it, and after whatever hangs from them."""
    earlier = _ORDER[: _ORDER.index(key)]
    fields = [place for place, entry in enumerate(entries) if entry.key]
    if above := [place for place in fields if entries[place].key in earlier]:
        place = _past(entries, above[-1] + 1)
    elif fields:
        place = fields[0]
    else:
        gap = [Entry("")] if entries[0].text.strip() else []
        place, added = 0, [Entry(""), *added, *gap]
    entries[place:place] = added


def _past(entries: list[Entry], place: int) -> int:
    for index, entry in enumerate(entries[place:], place + 1):
        if entry.indented:
            place = index
        elif entry.text.strip():
            break
    return place


def _set_items(entries: list[Entry], places: list[int], key: str, items: list[str]) -> None:
    """Keep each line whose items are still there, and write the others where the lines that they replace stood."""
    bullets = [entries[place].label for place in places if entries[place].indented]
    lines: dict[int, list[Entry]] = {place: [] for place in places}

    def write(place: int, found: list[str]) -> None:
        if key == "beats" or entries[place].indented:
            label = bullets[0] if bullets else "  - "
            lines[place] += [_entry(key, label, _spelled(key, [item])) for item in found]
        elif found:
            lines[place].append(_entry(key, _label(key), _spelled(key, found)))

    done, vacant = 0, None
    for place in places:
        own = entries[place].items
        at = next((n for n in range(done, len(items) + 1) if items[n : n + len(own)] == own), None)
        if at is None:
            vacant = place if vacant is None else vacant
            if key == "beats" and not entries[place].indented:
                lines[place].append(_entry(key, entries[place].label, ""))
            continue
        if own:
            write(place if vacant is None else vacant, items[done:at])
            done, vacant = at + len(own), None
        lines[place].append(entries[place])
    write(places[-1] if vacant is None else vacant, items[done:])
    entries[:] = [line for place, entry in enumerate(entries) for line in lines.get(place, [entry])]


def _with_notes(entries: list[Entry], notes: str) -> list[Entry]:
    """Change the notes line by line, each where it stands. What is added at their end goes last."""
    places = [place for place, entry in enumerate(entries) if not entry.key and entry.text.strip()]
    new = entries_in(_as_notes(notes.strip()))
    filled = [place for place, entry in enumerate(new) if entry.text.strip()]
    before = [note_text([entries[place]]).strip() for place in places]
    after = [note_text([new[place]]).strip() for place in filled]
    end = max((place for place, entry in enumerate(entries) if entry.text.strip()), default=-1) + 1
    entries = list(entries)
    for kind, start, stop, first, last in reversed(SequenceMatcher(None, before, after, autojunk=False).get_opcodes()):
        if kind == "equal":
            continue
        added = new[filled[first] : filled[last - 1] + 1] if last > first else []
        if start == len(places):
            entries[end:end] = [Entry(""), *added]
            continue
        for place in reversed(places[start:stop]):
            del entries[place]
        entries[places[start] : places[start]] = added
    return entries
