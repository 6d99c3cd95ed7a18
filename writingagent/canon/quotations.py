"""Following the words that canon quotes through the edits that it has not read yet."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache, cached_property, lru_cache
from itertools import islice

from msgspec.structs import replace

from ..brain.locator import Locator
from ..brain.project import Project
from ..domain.anchors import Anchor
from ..domain.book import Unit
from ..domain.canon import Fact, Summary
from ..text.anchors import anchor_at, find
from ..text.quotes import locate, places
from .respelling import respelled

# How far back a quote is looked for, in versions of its unit.
_MOST_VERSIONS = 200


def anchored(fact: Fact, text: str) -> Fact:
    """Tie a fact to one copy of its quote. If it names none, that is the first, where the fact was established."""
    if not fact.quote or not fact.verified or fact.withdrawn:
        return fact
    fact = replace(fact, read_in="") if fact.read_in else fact
    if _copies(text, fact.quote) == 1:
        return fact.at(Anchor(fact.quote, fact.unit)) if fact.anchor.repeated else fact
    span = find(fact.anchor, text) or locate(text, fact.quote)
    return fact.at(anchor_at(text, span, fact.unit)) if span else fact


class Quotations:
    """Holds for one moment. History is opened only for a quote that is repeated, or that may have changed units."""

    def __init__(self, project: Project, summaries: Mapping[str, Summary], text_read: Callable[[Unit], str]) -> None:
        self._project, self._summaries = project, summaries
        chapters = project.manuscript.chapters()
        self._units = {unit.id: unit for unit, _ in chapters}
        self._texts = {unit.id: chapter.text for unit, chapter in chapters}
        self._read = cache(lambda unit: text_read(self._units[unit]))
        known = [(unit.id, chapter.digest, summaries.get(unit.id, Summary())) for unit, chapter in chapters]
        self._edited = {unit for unit, mark, summary in known if summary.read != mark or summary.names}
        self._unread = [unit for unit, mark, summary in known if mark not in (summary.read, summary.renamed)]

    def checked(self, fact: Fact) -> Fact:
        """Return the fact as the text now bears it out. It is the same object if nothing has changed."""
        if fact.quote and fact.verified and self._in_doubt(fact.unit, fact.withdrawn or bool(fact.read_in)):
            was = fact.anchor
            now = self._followed(was) or self._returned(fact)
            if (now or was, not now) != (was, fact.withdrawn):
                home, placed = fact.read_in or fact.unit, fact.at(now or was)
                fact = replace(placed, withdrawn=not now, read_in="" if placed.unit == home else home)
        if fact.ending and self._in_doubt(fact.ended, fact.lapsed):
            lapsed = not self._spelling(Anchor(fact.ending, fact.ended))
            fact = fact if lapsed == fact.lapsed else replace(fact, lapsed=lapsed)
        return fact

    def _in_doubt(self, unit: str, is_unsettled: bool) -> bool:
        return unit in self._edited or (is_unsettled and unit in self._texts)

    def _spelling(self, anchor: Anchor) -> str:
        names = self._summaries.get(anchor.page, Summary()).names
        return _spelling(self._texts[anchor.page], anchor.quote, tuple(names.items()))

    def _followed(self, anchor: Anchor) -> Anchor | None:
        text, quote = self._texts[anchor.page], self._spelling(anchor)
        if quote and quote != anchor.quote:
            return self._renamed(anchor, quote)
        if quote and anchor.repeated and _found(anchor, text):
            return anchor
        if quote and not anchor.repeated and _copies(text, quote) == 1 >= _copies(self._read(anchor.page), quote):
            return anchor
        return self._traced(anchor)

    def _renamed(self, anchor: Anchor, quote: str) -> Anchor | None:
        """A rename changes the words of every copy, and leaves them in their order."""
        text = self._texts[anchor.page]
        copies = places(text, quote)
        if not anchor.repeated:
            return anchor_at(text, copies[0], anchor.page) if len(copies) > 1 else Anchor(quote, anchor.page)
        for earlier in self._lineage(anchor.page):
            if span := _found(anchor, earlier):
                before = places(earlier, anchor.quote)
                is_alike = len(before) == len(copies) and span in before
                return anchor_at(text, copies[before.index(span)], anchor.page) if is_alike else None
        return None

    def _traced(self, anchor: Anchor) -> Anchor | None:
        """Follow the words from a text that held them, to their own unit or to one that has gained them."""
        page, quote = anchor.page, anchor.quote
        stands = bool(self._spelling(anchor))
        holders = (unit for unit in self._unread if unit != page and _exact_copies(self._texts[unit], quote))
        takers = [u for u in holders if _exact_copies(self._texts[u], quote) > _exact_copies(self._read(u), quote)]
        if not stands and not takers:
            return None
        # A text that was saved outside the app has no version until it is asked for.
        for unit in (page, *takers):
            self._locator.version(unit)
        if not (source := self._source(anchor)):
            first = None if anchor.repeated else locate(self._texts[page], quote)
            return anchor_at(self._texts[page], first, page) if first else None
        if not (place := self._locator.find(source)) or place.page not in (page, *takers):
            return None
        now = anchor_at(self._locator.text(place.page), (place.start, place.end), place.page)
        # Until the unit is read again, the last copy left must still be told from those in the text that was read.
        return replace(now, repeated=now.repeated or _copies(self._read(place.page), now.quote) > 1)

    def _returned(self, fact: Fact) -> Anchor | None:
        """Find words that have gone back to the unit in which they were read."""
        if (home := fact.read_in) not in self._texts:
            return None
        text = self._texts[home]
        is_whole = _copies(text, fact.quote) >= _copies(self._read(home), fact.quote) > 0
        return anchor_at(text, span, home) if is_whole and (span := locate(text, fact.quote)) else None

    def _source(self, anchor: Anchor) -> Anchor | None:
        """Place the anchor in the earliest text since its unit was read from which its words can be followed."""
        read = self._read(anchor.page)
        if not anchor.repeated and (span := locate(read, anchor.quote)):
            return anchor_at(read, span, anchor.page)
        seen = None
        for text in self._lineage(anchor.page):
            if span := _found(anchor, text):
                seen = text, span
            if seen and (not span or text == read):
                break
        return anchor_at(*seen, anchor.page) if seen else None

    def _lineage(self, unit: str) -> Iterator[str]:
        history = self._project.history(unit)
        versions = islice(history.lineage(self._locator.version(unit)), _MOST_VERSIONS)
        return (history.recalled(version.number) for version in versions)

    @cached_property
    def _locator(self) -> Locator:
        return Locator(self._project)


# Every prompt asks these again.
_found = lru_cache(maxsize=1 << 12)(find)
_exact_copies = lru_cache(maxsize=1 << 16)(str.count)


@lru_cache(maxsize=1 << 15)
def _copies(text: str, quote: str) -> int:
    return text.count(quote) or len(places(text, quote))


@lru_cache(maxsize=1 << 15)
def _spelling(text: str, quote: str, renames: tuple[tuple[str, str], ...]) -> str:
    """Return the quote as the text has it, which may be with a rename made or undone."""
    forms = (respelled(quote, names) for names in ({}, dict(renames), {new: old for old, new in renames}))
    return next((form for form in forms if locate(text, form)), "")
