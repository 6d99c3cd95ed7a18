"""Histories: hands by the paragraph become spans, and what was only said in `why` becomes fields."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from ....domain.anchors import Anchor
from ....domain.changes import ENGINES, Origin, Source
from ....domain.critique import Borrowing, Critique, Finding, Hand, Hands, Version
from ....domain.errors import Damaged
from ....domain.fingerprints import digest
from ....text.anchors import anchor_of
from ....text.hands import Writer, Written, attributed
from ....text.paragraphs import paragraph_spans
from ... import files
from ...history import Log
from ...steps import Step
from .origins import instruction_of, origin_of, taken_from
from .records import OldLog, OldVersion, read_record

_CHAPTER = re.compile(r"(u\d+)(?:-.*)?")
# A text that is lost has no length to go by, and its one span must reach its end if it is found again.
_LONGEST_WORD = 40


class Histories:
    """Every history of format 1 in a project, converted. `chapters` are the texts in the book, by unit."""

    def __init__(self, folder: Path, steps: Iterable[Step]) -> None:
        self._folder = folder
        paths = sorted((folder / "versions").glob("u*/history.json"))
        self._old = {path.parent.name: log for path in paths if (log := read_record(path, OldLog))}
        self._new: dict[str, dict[int, Version]] = {unit: {} for unit in self._old}
        self._lenders: dict[Source, Source] = {}
        self.chapters = _chapters(folder)
        # Words pass between units in the order of the steps, and a lender is converted before its borrower.
        for step in steps:
            if step.shape in ("split", "join") and not step.undoes:
                giver, taker = step.swaps if step.shape == "split" else reversed(step.swaps)
                self._convert(giver.unit, giver.before)
                self._lenders[Source(taker.unit, taker.after)] = Source(giver.unit, giver.before)
                self._convert(taker.unit, taker.after)
        for unit in self._old:
            self._convert(unit)

    def logs(self) -> dict[str, Log]:
        return {unit: Log(tuple(self._new[unit].values()), old.head) for unit, old in self._old.items()}

    def version(self, unit: str, number: int) -> Version | None:
        return self._new.get(unit, {}).get(number)

    def text(self, unit: str, number: int) -> str | None:
        """Return a version's text, unless it is lost."""
        version = self.version(unit, number)
        return self._text(unit, number, version.digest) if version else None

    def came_from_elsewhere(self, unit: str) -> bool:
        """Whether a chapter that has no history came with a copy of the brain, and so may be anyone's."""
        run = self._folder / "run"
        read_elsewhere = not (run / "readings" / f"{unit}.json").exists()
        was_read = (self._folder / "summaries" / f"{unit}.md").exists()
        return not (run / "state.json").exists() or (was_read and read_elsewhere)

    def _text(self, unit: str, number: int, mark: str) -> str | None:
        for text in (_read(self._folder / "versions" / unit / f"{number:04}.md"), self.chapters.get(unit)):
            if text is not None and digest(text) == mark:
                return text
        return None

    def _convert(self, unit: str, last: int | None = None) -> None:
        for old in self._old[unit].versions if unit in self._old else ():
            if old.number not in self._new[unit] and (last is None or old.number <= last):
                self._new[unit][old.number] = self._version(unit, old)

    def _version(self, unit: str, old: OldVersion) -> Version:
        text = self._text(unit, old.number, old.digest)
        origin, instruction = origin_of(old), instruction_of(old)
        taken = self.version(unit, taken_from(old))
        if taken and origin != "restore":
            origin, instruction = taken.origin, taken.instruction
        if origin == "outside" and not old.parent and self.came_from_elsewhere(unit):
            origin = "unknown"
        lender = Source(unit, taken.number) if taken else self._lenders.get(Source(unit, old.number))
        parent = Source(unit, old.parent)
        earlier = [version for source in (parent, lender) if source and (version := self.version(*source))]
        spans, borrowed = _spans(text, ("unknown",) if origin == "unknown" else old.hands, old.words), ()
        # Format 1 passed for the author's whatever descends from a text of unknown hands.
        doubtful = any(hand == "unknown" for version in earlier for hand, _ in version.spans)
        if text is not None and (doubtful or lender):
            traced, borrowed = self._traced(text, origin, parent, lender)
            spans = traced if doubtful else spans
        models = {old.model, *(model for version in earlier for model in version.models)}
        return Version(
            old.number,
            old.digest,
            origin,
            "unknown" if origin == "unknown" else old.by,
            old.why,
            old.at,
            old.words,
            spans,
            old.root,
            parent=old.parent,
            borrowed=borrowed,
            instruction=instruction,
            model=old.model,
            models=tuple(sorted(models - {""})),
            usd=old.usd,
            caveats=_findings(old.caveats, text or "", unit),
            critique=_critique(old.critique, text or "", unit),
        )

    def _traced(
        self, text: str, origin: Origin, parent: Source, lender: Source | None
    ) -> tuple[Hands, tuple[Borrowing, ...]]:
        lent = self._written(lender, named=True) if lender else None
        hands, blocks = attributed(text, _writer(origin), self._written(parent), [lent] if lent else [])
        return hands, tuple(Borrowing(*lender, *block) for _, block in blocks) if lender else ()

    def _written(self, source: Source, *, named: bool = False) -> Written | None:
        version, text = self.version(*source), self.text(*source)
        return Written(text, version.spans, named) if version and text is not None else None


def _read(path: Path) -> str | None:
    with suppress(Damaged):
        return files.read(path).strip("\n")
    return None


def _chapters(folder: Path) -> dict[str, str]:
    """Format 1 knew a chapter's file by the id at the start of its name, and of several took the shortest."""
    pages = sorted(files.pages_in(folder / "chapters"), key=lambda page: -len(page.name))
    named = {found[1]: page for page in pages if (found := _CHAPTER.fullmatch(page.stem))}
    return {unit: text for unit, page in named.items() if (text := _read(page)) is not None}


def _writer(origin: Origin) -> Writer:
    if origin in ENGINES:
        return "engine"
    if origin in ("structure", "rename"):
        return "neighbour"
    return "kept" if origin in ("restore", "merge") else "author"


def _spans(text: str | None, hands: tuple[Hand, ...], words: int) -> Hands:
    """Each paragraph's hand holds until the next paragraph begins."""
    starts = [start for start, _ in paragraph_spans(text or "")]
    if not text or len(starts) != len(hands):
        only = hands[0] if len(set(hands)) == 1 else "unknown"
        return ((only, _LONGEST_WORD * words if text is None else len(text)),)
    sizes = [end - start for start, end in zip([0, *starts[1:]], [*starts[1:], len(text)], strict=True)]
    spans: list[tuple[Hand, int]] = []
    for index, size in enumerate(sizes):
        so_far = spans.pop()[1] if spans and spans[-1][0] == hands[index] else 0
        spans.append((hands[index], so_far + size))
    return tuple(spans)


def _critique(old: Mapping[str, Any] | None, text: str, unit: str) -> Critique | None:
    if old is None:
        return None
    with suppress(msgspec.ValidationError):
        bare = msgspec.convert({**old, "findings": ()}, Critique)
        return replace(bare, findings=_findings(old.get("findings", ()), text, unit))
    return None


def _findings(old: Iterable[Mapping[str, Any]], text: str, unit: str) -> tuple[Finding, ...]:
    found = []
    for fields in old:
        with suppress(msgspec.ValidationError):
            finding = msgspec.convert(fields, Finding)
            found.append(replace(finding, anchor=_anchor(str(fields.get("quote", "")), text, unit)))
    return tuple(found)


def _anchor(quote: str, text: str, unit: str) -> Anchor:
    """The quote stays to the letter, since a finding that the author dismissed is known by it."""
    if not quote:
        return Anchor()
    placed = anchor_of(text, quote, unit)
    return placed if placed.quote == quote else Anchor(quote, unit)
