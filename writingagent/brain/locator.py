"""Following anchors from the text that they were made in to the book as it now stands."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Literal, NamedTuple

from msgspec.structs import replace

from ..domain.anchors import Anchor, Span
from ..domain.changes import Edit, Source
from ..domain.critique import Borrowing
from ..domain.fingerprints import digest
from ..text.anchors import core, find, fitted, is_paragraph, widened
from ..text.quotes import occurrences
from ..text.trace import Splice, is_telling, traced
from . import files
from .bases import Bases
from .outline import UNIT_ID
from .project import Project

# A longer run of versions is crossed in this many strides.
_MOST_STRIDES = 48


class Place(NamedTuple):
    page: str
    start: int
    end: int


class Placed(NamedTuple):
    """An edit in the text as it now stands.

    One that "clashes" takes the place of words that have changed since, and one that is "cut" brings back words that
    have been cut. One that is "gone" has no place, is made already, or is part of another's clash.
    """

    page: str
    splice: Splice
    state: Literal["fits", "clashes", "cut", "gone"]


class _Sighting(NamedTuple):
    """The last text in which some words were seen whole."""

    page: str
    text: str
    span: Span


_GONE = Placed("", Splice(0, 0, ""), "gone")


def is_unit(page: str) -> bool:
    return bool(UNIT_ID.fullmatch(page))


class Locator:
    """Holds for one moment: it reads each page once. `heads` are versions to take as standing, or 0 for none."""

    def __init__(self, project: Project, heads: Mapping[str, int] | None = None) -> None:
        self._project, self._heads = project, dict(heads or {})
        self._units = {unit.id: unit for unit in project.units}
        self._texts: dict[str, tuple[str, str]] = {}
        self._chains: dict[tuple[str, int], list[tuple[int, str]]] = {}

    def version(self, unit: str) -> int:
        """Return the version that is committed or in hand, or 0."""
        if unit not in self._heads:
            current = self._project.manuscript.current(self._units[unit]) if unit in self._units else None
            self._heads[unit] = current.number if current else 0
        return self._heads[unit]

    def text(self, page: str) -> str:
        return self._read(page)[0]

    def find(self, anchor: Anchor) -> Place | None:
        """Return where the anchor's words are now, unless they are gone or it cannot be told which copy is meant."""
        seen = self._follow(anchor, anchor.span)
        if seen and not self._is_present(seen):
            seen = self._pasted(seen)
        return Place(seen.page, *seen.span) if seen else None

    def placed(self, edits: Sequence[Edit]) -> list[Placed]:
        """Rebase each of the edits."""
        placed = [_GONE] * len(edits)
        lost = defaultdict[tuple[str, str], list[tuple[int, Splice]]](list)
        for index, edit in enumerate(edits):
            anchor = edit.anchor
            if not is_unit(anchor.page):
                anchor = replace(anchor, page=Bases(self._project.folder).home(anchor.page))
            if self._has(anchor.page) and self._is_unchanged(anchor):
                placed[index] = Placed(anchor.page, Splice(*anchor.span, edit.text), "fits")
            elif (seen := self._follow(anchor, core(anchor))) and self._has(seen.page):
                splice = fitted(edit, seen.text, seen.span)
                if splice and self._is_present(seen):
                    placed[index] = Placed(seen.page, self._in_old_order(edit, seen.page, splice), "fits")
                elif anchor.quote:
                    lost[seen.page, seen.text].append((index, splice or Splice(*seen.span, edit.text.strip())))
                else:
                    point = traced(seen.text, self.text(seen.page)).reach(*seen.span)[1][1]
                    splice = fitted(edit, self.text(seen.page), (point, point))
                    placed[index] = Placed(seen.page, splice, "clashes") if splice else _GONE
        for (page, text), own in lost.items():
            for members, splice in widened(traced(text, self.text(page)), [splice for _, splice in own]):
                there = self.text(page)[splice.start : splice.end].strip()
                placed[own[min(members)][0]] = Placed(page, splice, "clashes" if there else "cut")
        placed = [p if self.text(p.page)[p.splice.start : p.splice.end] != p.splice.text else _GONE for p in placed]
        return _apart(_with_moves_tied(edits, placed))

    def _in_old_order(self, edit: Edit, page: str, splice: Splice) -> Splice:
        """A paragraph that comes back goes after any that are back in its place and once stood before it."""
        if not (is_unit(page) and is_paragraph(edit) and (words := edit.text.strip())):
            return splice
        history, text, at = self._project.history(page), self.text(page), splice.start
        texts = {version.digest: history.recalled(version.number) for version in history.versions[-_MOST_STRIDES:]}
        then, earlier = texts.get(edit.anchor.basis, text), [old for old in texts.values() if words in old]
        following = re.compile(r"\s*(.+)" if splice.text.startswith("\n") else r"(.+)\s*")
        while (found := following.match(text, at)) and found[1] not in then:
            if not any(0 <= old.find(found[1]) < old.find(words) for old in earlier):
                break
            at = found.end()
        return fitted(edit, text, (at, at)) or splice if at != splice.start else splice

    def _has(self, page: str) -> bool:
        if is_unit(page):
            return page in self._units or bool(self._heads.get(page))
        return files.is_inner(page)

    def _read(self, page: str) -> tuple[str, str]:
        if page not in self._texts:
            if is_unit(page):
                text = self._project.history(page).text(number) if (number := self.version(page)) else ""
            else:
                text = files.read(self._project.folder / page) if self._has(page) else ""
            self._texts[page] = text, digest(text)
        return self._texts[page]

    def _is_unchanged(self, anchor: Anchor) -> bool:
        text, mark = self._read(anchor.page)
        return anchor.basis == mark and text[slice(*anchor.span)] == anchor.quote

    def _is_present(self, seen: _Sighting) -> bool:
        return self._has(seen.page) and seen.text == self.text(seen.page)

    def _follow(self, anchor: Anchor, span: Span) -> _Sighting | None:
        page, now = anchor.page, self.text(anchor.page)
        if self._is_unchanged(anchor):
            return _Sighting(page, now, span)
        history = self._project.history(page) if is_unit(page) else None
        for version in reversed(history.versions) if history else ():
            if history and version.digest == anchor.basis and history.intact(version.number):
                return self._through(Source(page, version.number), span, set())
        if (base := Bases(self._project.folder).text(anchor.basis)) is not None:
            carried = traced(base, now).carry(*span)
            return _Sighting(page, now, carried) if carried else _Sighting(page, base, span)
        if (found := find(anchor, now)) is None:
            return None
        exact = now[slice(*found)] == anchor.quote
        return _Sighting(
            page, now, (found[0] + span[0] - anchor.start, found[0] + span[1] - anchor.start) if exact else found
        )

    def _through(self, source: Source, span: Span, tried: set[Source]) -> _Sighting:
        """Carry a span through each later version. Where it leaves its unit, follow it to one that took it."""
        tried.add(source)
        unit, chain = source.unit, self._chain(source)
        spans = [span]
        for (_, before), (_, after) in pairwise(chain):
            if (carried := traced(before, after).carry(*spans[-1])) is None:
                break
            spans.append(carried)
        last = _Sighting(unit, chain[len(spans) - 1][1], spans[-1])
        if len(spans) == len(chain) and self.version(unit):
            return last
        elsewhere = [
            self._through(taker, there, tried)
            for (number, _), held in reversed(list(zip(chain, spans, strict=False)))
            for taker, there in self._takers(Source(unit, number), held)
            if taker not in tried
        ]
        present = {seen for seen in elsewhere if self._is_present(seen)}
        if len(present) == 1:
            return present.pop()
        # Words that were cut may have been brought back.
        if self.version(unit) and (back := traced(last.text, self.text(unit)).carry(*last.span)):
            return _Sighting(unit, self.text(unit), back)
        return next((seen for seen in elsewhere if not present and self._has(seen.page)), last)

    def _pasted(self, cut: _Sighting) -> _Sighting | None:
        """Follow repeated words that were cut and pasted. The paste is on record as taken from a copy that stayed."""
        words, now = cut.text[slice(*cut.span)], self.text(cut.page)
        if not (is_unit(cut.page) and is_telling(words) and words in now):
            return None
        mark = digest(cut.text)
        last = [version.number for version in self._project.history(cut.page).versions if version.digest == mark][-1:]
        found = {
            self._through(taker, there, set())
            for version in last
            for number, text in self._chain(Source(cut.page, version))
            for copy in occurrences(text, words)
            if traced(text, now).carry(*copy)
            for taker, there in self._takers(Source(cut.page, number), copy)
        }
        present = [seen for seen in found if self._is_present(seen) and seen.page != cut.page]
        return present[0] if len(present) == 1 else None

    def _chain(self, source: Source) -> list[tuple[int, str]]:
        """Return the number and text of each version from this one to its unit's last."""
        if source not in self._chains:
            history = self._project.history(source.unit)
            last = self.version(source.unit) or history.versions[-1].number
            numbers = [version.number for version in history.lineage(last)][::-1]
            # From a version that the text did not come from, the way leads back to one that it did.
            back = [version.number for version in history.lineage(source.version)]
            fork = next((number for number in back if number in numbers), None)
            between = [*back[1 : back.index(fork) + 1], *numbers[numbers.index(fork) + 1 :]] if fork else [last]
            lent = (
                {number for unit, number in self._borrowings if unit == source.unit}
                if len(between) > _MOST_STRIDES
                else ()
            )
            stride = 1 + len(between) // _MOST_STRIDES
            wanted = [n for index, n in enumerate(between) if index % stride == 0 or n == last or n in lent]
            self._chains[source] = [(n, history.text(n)) for n in (source.version, *wanted) if history.intact(n)]
        return self._chains[source]

    def _takers(self, source: Source, span: Span) -> Iterator[tuple[Source, Span]]:
        for taker, taken in self._borrowings.get(source, ()):
            holds = taken.old <= span[0] and span[1] <= taken.old + taken.size
            if holds and self._project.history(taker.unit).intact(taker.version):
                yield taker, (span[0] - taken.old + taken.new, span[1] - taken.old + taken.new)

    @cached_property
    def _borrowings(self) -> dict[tuple[str, int], list[tuple[Source, Borrowing]]]:
        """For each version, the versions of other units that took words from it."""
        found = defaultdict(list)
        for folder in (self._project.folder / "versions").glob("u*"):
            for version in self._project.history(folder.name).versions:
                for taken in version.borrowed:
                    if taken.unit != folder.name:
                        found[taken.unit, taken.version].append((Source(folder.name, version.number), taken))
        return found


def _with_moves_tied(edits: Sequence[Edit], placed: list[Placed]) -> list[Placed]:
    """A move is a cut and an addition. If the words have changed since, adding the old ones would double them."""
    stuck = [e.anchor.quote.strip() for e, p in zip(edits, placed, strict=True) if p.state != "fits"]
    stuck = [words for words in stuck if is_telling(words)]
    return [
        p._replace(state="clashes") if p.state == "fits" and any(words in p.splice.text for words in stuck) else p
        for p in placed
    ]


def _apart(placed: list[Placed]) -> list[Placed]:
    """An edit that fits, but lies within another's place, clashes with it."""
    reached: dict[str, int] = {}
    for index in sorted(range(len(placed)), key=lambda n: (placed[n].state != "fits", placed[n].splice[:2])):
        page, splice, state = placed[index]
        if state == "fits":
            if splice.start < reached.get(page, 0):
                placed[index] = Placed(page, splice, "clashes")
            else:
                reached[page] = splice.end
    return placed
