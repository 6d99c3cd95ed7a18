"""`outline.md`: one heading and a list of fields for each unit. Anything else that the author writes is kept."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from ..domain.book import Unit
from ..text.paragraphs import one_line

_HEADING = re.compile(r"^## +(?:\d+\. +)?(.*)$", re.M)
_FIELD = re.compile(r"[-*] +([A-Za-z_ ]+): *(.*)")
_BEAT = re.compile(r"\s+(?:[-*]|\d+\.) +(.*)")
_TEXTS = ("part", "purpose", "viewpoint", "setup", "payoff", "emotion")
_LISTS = ("cast", "depends_on")
_FLAGS = ("counterargument", "unnumbered", "locked")
UNIT_ID = re.compile(r"u\d+")


class Outline(Struct, frozen=True):
    units: tuple[Unit, ...] = ()
    preamble: str = "# Outline"


def parse_outline(text: str) -> Outline:
    """Read the outline. A unit that the author added or copied comes back with no id."""
    preamble, *pieces = _HEADING.split(text)
    units, seen = [], set()
    for number, (title, body) in enumerate(zip(pieces[::2], pieces[1::2], strict=True), 1):
        unit = _parse_unit(title.strip(), body, number)
        units.append(replace(unit, id="") if unit.id in seen else unit)
        seen.add(unit.id)
    return Outline(tuple(units), preamble.strip() or Outline().preamble)


def render_outline(outline: Outline) -> str:
    return "\n\n".join([outline.preamble, *map(_render_unit, outline.units, range(1, len(outline.units) + 1))]) + "\n"


def with_ids(units: Iterable[Unit], used: Iterable[str]) -> tuple[Unit, ...]:
    """Number the units, and give each new one an id that the project has never used."""
    units = list(units)
    last = max((int(known[1:]) for known in [*used, *(u.id for u in units)] if UNIT_ID.fullmatch(known)), default=0)
    return tuple(
        replace(unit, number=number, id=unit.id or f"u{(last := last + 1):03}") for number, unit in enumerate(units, 1)
    )


# Adding one blueprint reads and writes the whole outline, so the others must cost next to nothing.
@lru_cache(maxsize=1 << 12)
def _parse_unit(title: str, body: str, number: int) -> Unit:
    values: dict[str, Any] = {"id": ""}
    beats: list[str] = []
    notes: list[str] = []
    key = ""
    for line in body.splitlines():
        if key == "beats" and (beat := _BEAT.fullmatch(line)):
            beats.append(beat[1].strip())
            continue
        field = _FIELD.fullmatch(line.rstrip())
        key, value = (field[1].strip().lower().replace(" ", "_"), field[2]) if field else ("", "")
        if key in _TEXTS or (key == "id" and UNIT_ID.fullmatch(value)):
            values[key] = value
        elif key in _LISTS:
            values[key] = tuple(filter(None, map(str.strip, value.split(";" if ";" in value else ","))))
        elif key in _FLAGS:
            values[key] = value.lower() in ("yes", "true")
        elif key == "words" and re.fullmatch(r"[0-9][0-9, ]{0,10}", value):
            values[key] = int(re.sub(r"\D", "", value))
        elif key == "beats":
            beats += [value] if value else []
        else:
            notes.append(line)
    return Unit(title=title, number=number, beats=tuple(beats), notes="\n".join(notes).strip(), **values)


@lru_cache(maxsize=1 << 12)
def _render_unit(unit: Unit, number: int) -> str:
    values = {"id": unit.id} | {key: getattr(unit, key) for key in _TEXTS}
    for key in _LISTS:
        names = getattr(unit, key)
        values[key] = "; ".join(names) + (";" if len(names) == 1 and "," in names[0] else "")
    values |= {"words": str(unit.words or "")} | {key: "yes" if getattr(unit, key) else "" for key in _FLAGS}
    lines = [f"## {number}. {one_line(unit.title)}", ""]
    lines += [f"- {key.replace('_', ' ')}: {one_line(value)}" for key, value in values.items() if value.strip()]
    if unit.beats:
        lines += ["- beats:", *(f"  - {one_line(beat)}" for beat in unit.beats)]
    return "\n".join(lines + (["", unit.notes] if unit.notes else []))
