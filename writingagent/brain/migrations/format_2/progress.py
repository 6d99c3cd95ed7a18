"""Where the work stands: `run/state.json` becomes a typed record, and no fingerprint rests on a `repr`."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from ....domain.book import Unit
from ....domain.errors import Damaged
from ....domain.fingerprints import digest, digest_of
from ... import files
from ...episodes import Progress
from ...outline import parse_outline
from ...pages import split_page
from ...state import State
from .records import read_record

_DRAFTED = "drafted "


def converted_episodes(folder: Path) -> Iterator[tuple[Path, Progress]]:
    """An empty `follows` takes the present premises, so that a draft which has not been reviewed is kept."""
    shelved = (folder / "versions" / "steps").glob("*/run/episodes/u*.json")
    for path in sorted([*(folder / "run" / "episodes").glob("u*.json"), *shelved]):
        if (progress := read_record(path, Progress)) and progress.follows:
            progress.follows = ""
            yield path, progress


def converted_state(folder: Path) -> State | None:
    if (old := read_record(folder / "run" / "state.json", dict[str, Any])) is None:
        return None
    if drafted := {key.removeprefix(_DRAFTED): mark for key, mark in old.items() if key.startswith(_DRAFTED)}:
        old["drafted"] = drafted
    if isinstance(restyling := old.get("restyling"), dict):
        old["restyle"] = restyling | {"source": restyling.get("from")}
    state = msgspec.convert({key: value for key, value in old.items() if _fits(key, value)}, State)
    units = _units(folder)
    outlined = {digest(repr(unit)): digest_of(unit) for unit in units}
    state.as_outlined = [outlined.get(mark, mark) for mark in state.as_outlined]
    for unit in (unit for unit in units if unit.id in state.divergence_settled):
        summary = _summary(folder, unit)
        if state.divergence_settled[unit.id] == digest(unit.purpose, repr(unit.beats), summary):
            state.divergence_settled[unit.id] = digest(unit.purpose, *unit.beats, summary)
    studied = _fault_marks(folder)
    state.faults_studied = [studied.get(mark, mark) for mark in state.faults_studied]
    return state


def _fits(key: str, value: object) -> bool:
    """Format 1 took a null, or a value of the wrong kind, as none."""
    with suppress(msgspec.ValidationError):
        msgspec.convert({key: value}, State)
        return True
    return False


def _units(folder: Path) -> tuple[Unit, ...]:
    with suppress(Damaged):
        return parse_outline(files.read(folder / "outline.md")).units
    return ()


def _summary(folder: Path, unit: Unit) -> str:
    path = folder / "summaries" / f"{unit.id}.md"
    with suppress(Damaged):
        return split_page(files.read(path), path)[1].strip()
    return ""


class _Fault(msgspec.Struct):
    gate: str
    problem: str


class _Faults(msgspec.Struct):
    faults: list[_Fault]


def _fault_marks(folder: Path) -> dict[str, str]:
    saved = read_record(folder / "run" / "faults.json", _Faults)
    return {
        digest(f"Fault(gate={fault.gate!r}, problem={fault.problem!r})"): digest(fault.problem)
        for fault in (saved.faults if saved else ())
    }
