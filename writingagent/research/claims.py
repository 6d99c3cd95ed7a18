"""The sentences of a unit as claims, and the record of what each was found to rest on."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from pathlib import Path

from msgspec import Struct

from ..brain import files
from ..brain.project import Project
from ..domain.fingerprints import digest
from ..text.code import without_code
from ..text.paragraphs import sentence_spans
from ..text.quotes import locate, normalised
from .marks import marks_in, without_marks
from .sources import Source

_BLOCK = re.compile(r"(?:^ {0,3}>.*\n?)+|^[ \t]*\S.*(?:\n(?![ \t]*(?:[-*+>|#]|\d+[.)] ))[ \t]*\S.*)*", re.M)
_ABBREVIATION = re.compile(r"(?:\b[A-Z]|\b(?:al|Prof|vs|No|pp?|e\.g|i\.e|approx))\.$")


class Claim(Struct, frozen=True):
    """A sentence, or a whole quotation of several. `text` is exactly as it stands, from `start`.

    `lead` is the end of the sentence before, which says what "it" means or who is being quoted.
    """

    text: str
    ids: tuple[str, ...] = ()
    start: int = 0
    lead: str = ""

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.start + len(self.text)

    @property
    def bare(self) -> str:
        return normalised(without_marks(self.text))

    @property
    def key(self) -> str:
        cited = ", ".join(f"'{name}'" for name in sorted(self.ids))
        return digest(self.bare, f"[{cited}]")


class Support(Struct, frozen=True):
    """Words that code has found in a source."""

    source: str
    quote: str


class Verdict(Struct, frozen=True):
    """With no `problem`, the claim stands or needs no support. `instead` is from sources that it does not cite."""

    key: str
    basis: str
    support: tuple[Support, ...] = ()
    problem: str = ""
    nearest: Support | None = None
    instead: tuple[Support, ...] = ()


def claims_in(text: str) -> list[Claim]:
    """Split prose into sentences, each with the sources that it cites. Code and figures are passed over."""
    marks, letters = marks_in(text), list(without_code(text))
    for mark in marks:
        letters[mark.start : mark.end] = " " * (mark.end - mark.start)
    prose, spans = "".join(letters), list[tuple[int, int]]()
    for block in _BLOCK.finditer(prose):
        if block[0].lstrip().startswith(">"):
            spans.append((block.start(), block.start() + len(block[0].rstrip())))
        elif not block[0].startswith("!["):
            spans += [(block.start() + start, block.start() + end) for start, end in _sentences(block[0])]
    starts, claims = [mark.start for mark in marks], []
    for index, (start, end) in enumerate(spans):
        # A mark belongs to the sentence before it, even when it follows the full stop.
        until = spans[index + 1][0] if index + 1 < len(spans) else len(text)
        own = marks[bisect_left(starts, start) if index else 0 : bisect_left(starts, until)]
        start, end = (min(start, own[0].start), max(end, own[-1].end)) if own else (start, end)
        ids = tuple(dict.fromkeys(name for mark in own for name in mark.ids))
        lead = normalised(prose[slice(*spans[index - 1])][-200:]) if index else ""
        claims.append(Claim(text[start:end], ids, start, lead))
    return claims


def _sentences(paragraph: str) -> list[tuple[int, int]]:
    spans, quoting, runs_on = list[tuple[int, int]](), 0, False
    for start, end in sentence_spans(paragraph):
        spans.append((spans.pop()[0] if runs_on else start, end))
        piece = paragraph[start:end]
        quoting += sum(map(piece.count, '"“”„«»'))
        runs_on = quoting % 2 == 1 or bool(_ABBREVIATION.search(piece[-8:]))
    return spans


def basis_of(claim: Claim, sources: Mapping[str, Source]) -> str:
    """Fingerprint the text that a verdict rests on. For a claim that cites nothing, that is the author's sources."""
    names = claim.ids or [name for name, source in sources.items() if source.origin == "own"]
    return digest(*(sources[name].digest if name in sources else "" for name in sorted(names)))


class Verdicts:
    """`sources/claims.jsonl`. A verdict holds wherever its sentence stands, until that or its evidence changes."""

    def __init__(self, project: Project) -> None:
        self._project, self._path = project, project.folder / "sources" / "claims.jsonl"

    def on(self, claim: Claim, sources: Mapping[str, Source]) -> Verdict | None:
        verdict = self._project.parsed.get(self._path, _read).get(claim.key)
        if not verdict or not all(found.source in sources for found in (*verdict.support, *verdict.instead)):
            return None
        if verdict.basis == basis_of(claim, sources):
            return verdict
        stands = verdict.support and all(locate(sources[found.source].text, found.quote) for found in verdict.support)
        return verdict if stands else None

    def record(self, verdicts: Iterable[Verdict]) -> None:
        for verdict in verdicts:
            files.append(self._path, verdict)


def _read(path: Path) -> dict[str, Verdict]:
    return {verdict.key: verdict for verdict in files.records(path, Verdict)}
