"""`outline.md`: one heading and a list of fields for each unit. Anything else that the author writes stays in place."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from ..domain.book import Unit
from .blueprint import ASIDE, OPENING, UNIT_ID, entries_in, note_text, read_blueprint
from .blueprint_writer import amend_blueprint, render_blueprint, without_asides, without_stray_marks
from .removed_blueprints import RemovedBlueprints

ARC = re.compile(r"^[-*] +Arc \d+\b.*$", re.M | re.I)
_TITLE = "# Outline"
_SHORT = 500
_HEADING = re.compile(r"\n(?=## )")
_OPENING = re.compile(rf"\n(?={OPENING})")
_ASIDE = re.compile(ASIDE, re.M)
_ID_LINE = re.compile(r"\n[-*+][ \t\xa0]+(?i:id) *:[ \t\xa0]*(u\d+)[ \t]*$", re.M)


class Outline(Struct, frozen=True):
    units: tuple[Unit, ...] = ()
    preamble: str = _TITLE

    @property
    def notes(self) -> str:
        """What the author wrote above the units, other than the arcs. Headings alone say nothing."""
        lines = [line for line in ARC.sub("", self.preamble).split("\n") if line.strip() and line != _TITLE]
        return "" if all(line.startswith("# ") for line in lines) else "\n".join(lines)


def parse_outline(text: str) -> Outline:
    """Read the outline. A unit that the author added or copied comes back with no id."""
    preamble, blocks = _cut(text)
    return Outline(_read(blocks), preamble.strip() or _TITLE)


def with_ids(units: Iterable[Unit], used: Iterable[str]) -> tuple[Unit, ...]:
    """Number the units, and give each new one an id that the project has never used."""
    numbered = [unit if unit.number == place else replace(unit, number=place) for place, unit in enumerate(units, 1)]
    if all(unit.id for unit in numbered):
        return tuple(numbered)
    known = filter(UNIT_ID.fullmatch, {*used, *(unit.id for unit in numbered)})
    last = max((int(name[1:]) for name in known), default=0)
    return tuple(unit if unit.id else replace(unit, id=f"u{(last := last + 1):03}") for unit in numbered)


def rewrite_outline(
    text: str,
    change: Callable[[list[Unit]], Iterable[Unit]],
    used: Sequence[str] = (),
    removed: RemovedBlueprints | None = None,
) -> str:
    """Return the text with its list of units changed. New units get ids that are not among the `used`."""
    preamble, blocks = _cut(text if text.strip() else f"{_TITLE}\n")
    read = _read(blocks)
    if not all(unit.id for unit in read):
        used = [*used, *_ID_LINE.findall(text)]
    before = with_ids(read, used)
    after = with_ids(change(list(before)), [*used, *(unit.id for unit in before)])
    if after == read:
        return text or preamble
    preamble, after = _leave_parts(preamble, before, after)
    places = {unit.id: place for place, unit in enumerate(before)}
    if removed:
        staying = {unit.id for unit in after}
        for unit, block in zip(before, blocks, strict=True):
            if unit.id not in staying and block.rstrip() != render_blueprint(unit).rstrip():
                removed.keep(unit.id, block)
    in_order = [unit.id for unit in read] == [unit.id for unit in after]
    pieces: list[tuple[int | None, str]] = [(-1, preamble)]
    for unit in after:
        if (place := places.get(unit.id)) is None:
            pieces.append((None, _new_block(unit, removed)))
        elif unit == read[place] and (in_order or blocks[place].startswith(f"## {unit.number}. ")):
            pieces.append((place, blocks[place]))
        else:
            pieces.append((place, amend_blueprint(blocks[place], read[place], unit, len(blocks) < _SHORT)))
    return _joined(_spaced(pieces, len(blocks)))


def rewrite_preamble(text: str, change: Callable[[str], str]) -> str:
    """Return the text with what stands above the units changed."""
    preamble, blocks = _cut(text)
    old = preamble.strip() or _TITLE
    if (new := change(old)) == old:
        return text
    if preamble.strip():
        return _joined([preamble.replace(old, new, 1), *blocks])
    return _joined([new + ("\n\n" if blocks else "\n"), *blocks])


def _new_block(unit: Unit, removed: RemovedBlueprints | None) -> str:
    """A unit that is put back gets the lines that it had, changed to say what its record does."""
    block = removed.block(unit.id) if removed else ""
    if not block.startswith("## ") or _cut(block)[1] != [block]:
        return render_blueprint(unit)
    return amend_blueprint(block, read_blueprint(block, unit.number, True), unit, True)


def _cut(text: str) -> tuple[str, list[str]]:
    """Return the preamble and each unit's block, which together are the whole text."""
    starts = [found.start() for found in _HEADING.finditer(f"\n{text}")]
    if hidden := _hidden_headings(text):
        starts = [start for start in starts if start not in hidden]
    preamble, *blocks = (text[start:end] for start, end in pairwise([0, *starts, len(text)]))
    return preamble, blocks


def _hidden_headings(text: str) -> set[int]:
    """Return where headings stand in fences and comments."""
    hidden: set[int] = set()
    ids: Counter[str] = Counter()
    end = 0
    for opening in _OPENING.finditer(f"\n{text}"):
        if opening.start() < end or not (aside := _ASIDE.match(text, opening.start())):
            continue
        if headings := [found.end() for found in _HEADING.finditer(text, *aside.span())]:
            ids = ids or Counter(_ID_LINE.findall(text))
            if _hides_a_unit(text, aside, ids):
                continue
        hidden.update(headings)
        end = aside.end()
    return hidden


def _hides_a_unit(text: str, aside: re.Match[str], ids: Counter[str]) -> bool:
    """Two stray marks make no fence if it would hold an id that is no copy, or would make one unit of two."""

    def only_in(start: int, end: int) -> int:
        return sum(ids[name] == count for name, count in Counter(_ID_LINE.findall(text, start, end)).items())

    above, below = text.rfind("\n## ", 0, aside.start()), text.find("\n## ", aside.end())
    return only_in(*aside.span()) > 0 or only_in(max(above, 0), below if below > 0 else len(text)) > 1


def _read(blocks: list[str]) -> tuple[Unit, ...]:
    """An id belongs to the first unit that gives it plainly, and failing that to the first that gives it at all."""
    short = len(blocks) < _SHORT
    units = [read_blueprint(block, number, short) for number, block in enumerate(blocks, 1)]
    if len({unit.id for unit in units}) == len(units):
        return tuple(units)
    owners: dict[str, Unit] = {}
    for unit in sorted(units, key=lambda unit: unit.id not in _ID_LINE.findall(blocks[unit.number - 1])):
        owners.setdefault(unit.id, unit)
    return tuple(unit if owners[unit.id] is unit else replace(unit, id="") for unit in units)


def _leave_parts(preamble: str, before: Sequence[Unit], after: Sequence[Unit]) -> tuple[str, tuple[Unit, ...]]:
    """A heading such as `# Part Two` ends a unit's notes without being about that unit. It stays when the unit goes,
    and is not doubled when the unit comes back."""
    old, units = {unit.id for unit in before}, {unit.id: unit for unit in after}
    first = preamble

    def gained(part: str) -> int:
        was = first.count(part) + sum(unit.notes.count(part) for unit in before)
        return preamble.count(part) + sum(unit.notes.count(part) for unit in units.values()) - was

    for unit in reversed(after):
        if unit.id in old or not (part := _part_in(unit)) or gained(part) <= 0:
            continue
        holders = [other for other in units.values() if other.id in old and other.notes.endswith(part)]
        if holder := min(holders, key=lambda other: abs(other.number - unit.number), default=None):
            units[holder.id] = replace(holder, notes=holder.notes.removesuffix(part).rstrip())
        elif preamble.rstrip().endswith(part):
            preamble = preamble.rstrip().removesuffix(part)
    previous = None
    for unit in before:
        if unit.id in units:
            previous = units[unit.id]
        elif (part := _part_in(unit)) and gained(part) < 0:
            if previous:
                previous = units[previous.id] = replace(previous, notes=f"{previous.notes}\n\n{part}".lstrip())
            else:
                preamble = f"{preamble.rstrip()}\n\n{part}\n\n".lstrip()
    return preamble, tuple(units.values())


def _part_in(unit: Unit) -> str:
    entries = entries_in(unit.notes) if "# " in unit.notes else []
    first = next((place for place, entry in enumerate(entries) if entry.text.startswith("# ")), len(entries))
    return note_text(entries[first:])


def _spaced(pieces: Sequence[tuple[int | None, str]], count: int) -> list[str]:
    """Each piece comes with its place among the old blocks. One that has a new neighbour ends in a blank line."""
    texts = []
    for (place, text), (following, _) in pairwise([*pieces, (count, "")]):
        if text and (place is None or following != place + 1):
            text = text.rstrip("\n") + ("\n" if following == count else "\n\n")
        texts.append(text)
    return texts


def _joined(pieces: list[str]) -> str:
    """In a new order, stray fences could pair up. If that would change which units there are, they are escaped."""
    for escape in (without_stray_marks, without_asides):
        text = "".join(pieces)
        if not _OPENING.search(f"\n{text}") or _cut(text)[1] == pieces[1:]:
            return text
        blocks = (block.partition("\n") for block in pieces[1:])
        pieces = [escape(pieces[0]), *(f"{heading}\n{escape(body)}" for heading, _, body in blocks)]
    return "".join(pieces)
