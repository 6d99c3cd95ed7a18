"""Telling whose a file in `chapters/` is: by its remembered name, its id, its text or its title, and never by guess."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from ..domain.book import Unit
from ..domain.errors import Damaged
from ..domain.fingerprints import digest
from ..text.names import slug
from ..text.overlap import Overlap
from . import copy_names, files
from .history import History
from .links import TEXT_SUFFIXES

_OWN_NAME = re.compile(r"(u\d+)(?:-.*)?\.(?i:md)")
_LEADING_ID = re.compile(r"(u\d+)(?![^\W_])", re.IGNORECASE)
_LEADING_NUMBER = re.compile(r"^(?:(?:chapter|section|ch)-?)?\d+-")
# A text is a unit's when it shares this much with it, and this much more than with any other.
_ALIKE, _LEAD = 0.6, 0.1


class Names(Struct, frozen=True):
    """What is remembered. `others` were seen while every chapter had its file, so none of them is a renamed one."""

    chapters: dict[str, str] = {}
    others: tuple[str, ...] = ()


class LooseFile(Struct, frozen=True):
    """A file of prose that is no unit's. `unit` is the id of the one that its name points to, if any."""

    name: str
    unit: str
    is_copy: bool


def usual_name(unit: Unit) -> str:
    return f"{unit.id}-{slug(unit.title)}.md"


def is_text(name: str) -> bool:
    """Whether a file could serve as a chapter: plain text, in the folder itself."""
    is_plain = os.path.basename(name) == name and "\0" not in name  # noqa: PTH119
    return is_plain and name.lower().endswith(TEXT_SUFFIXES) and not name.startswith(".")


class Matching:
    """One look at the folder. The outline, the histories and the files are read only where names leave a doubt."""

    def __init__(
        self,
        folder: Path,
        present: Collection[str],
        known: Names,
        units: Callable[[], Sequence[Unit]],
        history: Callable[[Unit], History],
    ) -> None:
        self._folder = folder
        self._present = present
        self._known = known
        self._read_units = units
        self._history = history
        self._texts: dict[str, str] = {}
        self.held = {unit: name for unit, name in known.chapters.items() if name in present}

    def settle(self, unchanged: Collection[str]) -> None:
        """Fill in `held`. The `unchanged` names are known to be the same files as at the last look."""
        self._match_names()
        doubtful = [
            name
            for unit, name in self.held.items()
            if name not in unchanged and not name.startswith(f"{unit}-") and not self._is_head(unit, name)
        ]
        if doubtful:
            self._follow_swaps(doubtful)
        if self._free():
            self._match_contents()

    def loose(self) -> tuple[LooseFile, ...]:
        found = []
        for name in self._free():
            stem = Path(name.removesuffix(".icloud")).stem.lstrip(".")
            pointed = (self._named(other) or self._titled(other) for other in (stem, *copy_names.originals(stem)))
            unit = next(filter(None, pointed), "")
            is_copy = bool(unit) and is_text(name) and self._is_copy(name, unit)
            found.append(LooseFile(name, unit, is_copy))
        return tuple(found)

    def names(self) -> Names:
        """Return what to remember. A unit without a file keeps its name, for when its text is put back."""
        taken = set(self.held.values())
        absent = {
            unit: name
            for unit, name in self._known.chapters.items()
            if unit not in self.held and name not in taken and (unit in self._units or self._past(unit).versions)
        }
        others = self._free()
        if others and self._lost():
            others = [name for name in others if name in self._others]
        return Names(dict(sorted((absent | self.held).items())), tuple(others))

    def _match_names(self) -> None:
        claims: dict[str, list[str]] = defaultdict(list)
        for name in filter(is_text, self._free()):
            own = _OWN_NAME.fullmatch(name)
            unit = own[1] if own else self._named(Path(name).stem)
            if unit and unit not in self.held:
                claims[unit].append(name)
        for unit, names in claims.items():
            if name := self._choose(unit, names):
                self.held[unit] = name

    def _choose(self, unit: str, names: list[str]) -> str:
        """Return the one file, of those named for the unit, that is its text, or nothing."""
        former = self._known.chapters.get(unit, "")
        if not former and len(names) == 1 and not copy_names.originals(Path(names[0]).stem) and self._is_new(names[0]):
            return names[0]
        for name in names:
            if copy_names.folded(name) == copy_names.folded(former) and self._is_new(name):
                return name
        usual = usual_name(self._units[unit]) if unit in self._units else ""
        fit = [name for name in names if self._may_succeed(name, unit)]
        if not former and usual in names and (usual in fit or not fit):
            return usual
        if len(fit) > 1 and not former:
            fit = [name for name in fit if self._is_head(unit, name)]
        return fit[0] if len(fit) == 1 else ""

    def _follow_swaps(self, doubtful: list[str]) -> None:
        """An author who renumbers files gives one chapter's name to another. The text shows where each went."""
        holders = {name: unit for unit, name in self.held.items()}
        wanted = [*(holders[name] for name in doubtful), *self._lost()]
        if len(wanted) < 2:
            return
        owners = self._owners(doubtful, wanted, holders)
        counts = Counter(owners.values())
        moved = {name: unit for name, unit in owners.items() if unit != holders[name] and counts[unit] == 1}
        for name in moved:
            del self.held[holders[name]]
        self.held |= {unit: name for name, unit in moved.items()}

    def _match_contents(self) -> None:
        lost = self._lost()
        if not lost:
            return
        names = [name for name in self._free() if is_text(name) and self._text(name)]
        owners = self._owners(names, lost, {})
        claims: dict[str, list[str]] = defaultdict(list)
        for name in names:
            stem = Path(name).stem
            unit = owners.get(name) or self._titled(stem)
            if unit in lost and self._leading_id(stem) in ("", unit) and self._may_succeed(name, unit):
                claims[unit].append(name)
        self.held |= {unit: found[0] for unit, found in claims.items() if len(found) == 1}

    def _owners(self, names: list[str], wanted: list[str], holders: dict[str, str]) -> dict[str, str]:
        """Map each file to the unit whose last text it clearly is. Other units are read only to rule out a rival."""
        heads: dict[str, list[str]] = defaultdict(list)
        for unit in wanted:
            if head := self._past(unit).head:
                heads[head.digest].append(unit)
        same = {name: heads.get(digest(self._text(name)), []) for name in names}
        owners = {name: units[0] for name, units in same.items() if len(units) == 1}
        edited = [name for name, units in same.items() if not units]
        if not edited:
            return owners
        overlap = Overlap({name: self._text(name) for name in edited})
        scores: dict[str, dict[str, float]] = defaultdict(dict)

        def compare(units: Iterable[str]) -> dict[str, str]:
            for unit in units:
                for name, share in overlap.shares(self._head_text(unit)).items():
                    scores[name][unit] = share
            return {name: leader for name in edited if (leader := _leader(scores[name]))}

        leaders = compare(wanted)
        if any(holders.get(name) != unit for name, unit in leaders.items()):
            leaders = compare(self._units.keys() - set(wanted))
        return owners | leaders

    def _may_succeed(self, name: str, unit: str) -> bool:
        """Whether the file could be the unit's own under a new name, rather than a copy that was left behind."""
        if self._is_copy(name, unit):
            return False
        return self._is_head(unit, name) or (self._is_new(name) and not self._is_stale(name, unit))

    def _is_new(self, name: str) -> bool:
        return name not in self._others

    def _is_copy(self, name: str, unit: str) -> bool:
        if copy_names.is_marked(name):
            return True
        stem = Path(name).stem
        originals = {copy_names.folded(original) for original in copy_names.originals(stem)}
        if not originals or self._titled(stem) == unit:
            return False
        own = [self._known.chapters.get(unit, ""), self.held.get(unit, "")]
        if unit in self._units:
            own.append(usual_name(self._units[unit]))
        return bool(originals & _stems(own) or originals & self._unclaimed_stems)

    def _is_stale(self, name: str, unit: str) -> bool:
        """Whether the file is nearer to another of the unit's texts than to the one that last stood in the book."""
        history = self._past(unit)
        head = history.head
        if not head:
            return False
        text = self._text(name)
        mark = digest(text)
        if any(version.digest == mark for version in history.versions):
            return True
        overlap = Overlap({name: text})
        shares = {v.number: overlap.shares(history.recalled(v.number)).get(name, 0.0) for v in history.versions}
        nearest = max(shares.values())
        return nearest >= _ALIKE and nearest > shares[head.number]

    def _is_head(self, unit: str, name: str) -> bool:
        head = self._past(unit).head
        return head is not None and head.digest == digest(self._text(name))

    def _named(self, stem: str) -> str:
        return self._leading_id(stem) or self._by_former_stem.get(copy_names.folded(stem), "")

    def _leading_id(self, stem: str) -> str:
        unit = leading_id(stem)
        return unit if unit in self._units else ""

    def _titled(self, stem: str) -> str:
        title = slug(stem)
        return self._by_title.get(title) or self._by_title.get(_LEADING_NUMBER.sub("", title), "")

    def _free(self) -> list[str]:
        return sorted(set(self._present).difference(self.held.values()))

    def _lost(self) -> list[str]:
        """Return the units that had a file and have none."""
        vacant = (unit for unit in self._units if unit not in self.held)
        return [unit for unit in vacant if unit in self._known.chapters or self._past(unit).head]

    def _text(self, name: str) -> str:
        if name not in self._texts:
            self._texts[name] = ""
            with suppress(Damaged, OSError):
                self._texts[name] = files.read(self._folder / name).strip("\n")
        return self._texts[name]

    def _head_text(self, unit: str) -> str:
        history = self._past(unit)
        return history.recalled(history.head.number) if history.head else ""

    def _past(self, unit: str) -> History:
        return self._history(Unit(unit, ""))

    @cached_property
    def _others(self) -> set[str]:
        return set(self._known.others)

    @cached_property
    def _unclaimed_stems(self) -> set[str]:
        return _stems(set(self._present).difference(self._known.chapters.values()))

    @cached_property
    def _units(self) -> dict[str, Unit]:
        return {unit.id: unit for unit in self._read_units()}

    @cached_property
    def _by_title(self) -> dict[str, str]:
        return _unique((slug(unit.title), unit.id) for unit in self._units.values() if unit.title)

    @cached_property
    def _by_former_stem(self) -> dict[str, str]:
        listed = (item for item in self._known.chapters.items() if item[0] in self._units)
        return _unique((copy_names.folded(Path(name).stem), unit) for unit, name in listed)


def leading_id(name: str) -> str:
    """Return the unit's id that a file's name starts with, or nothing."""
    found = _LEADING_ID.match(name)
    return found[1].lower() if found else ""


def _stems(names: Iterable[str]) -> set[str]:
    return {copy_names.folded(Path(name).stem) for name in names}


def _leader(scores: dict[str, float]) -> str:
    best, second, *_ = [*sorted(scores.values(), reverse=True), 0.0, 0.0]
    return max(scores, key=scores.__getitem__) if best >= _ALIKE and best - second >= _LEAD else ""


def _unique(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Make a map in which a key that comes twice leads to nothing."""
    found: dict[str, str] = {}
    for key, value in pairs:
        found[key] = "" if key in found else value
    return found
