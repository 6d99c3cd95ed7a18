"""The one test of whose words are whose, and `authorship/`, which keeps the answer where git holds it."""

from collections import defaultdict
from pathlib import Path

import msgspec
from msgspec import Struct

from ..domain.anchors import Span
from ..domain.critique import Hands, Version
from ..domain.fingerprints import digest
from ..text.hands import Written, by_paragraph
from ..text.paragraphs import paragraphs
from . import files
from .history import Lender


class _Line(Struct, frozen=True, omit_defaults=True):
    """A paragraph's digest and hands, or else the unit's models. One to a line, so that git can merge them."""

    paragraph: str = ""
    hands: Hands = ()
    models: tuple[str, ...] = ()


def is_authors(version: Version, span: Span | None = None, *, locked: bool = False) -> bool:
    """Whether any of a version's words, or of those in the span, are other than the engine's to change."""
    if locked:
        return True
    start, end = span or (0, sum(size for _, size in version.spans))
    at = 0
    for hand, size in version.spans:
        if hand != "engine" and size and at < end and start < at + size:
            return True
        at += size
    return False


def write_record(path: Path, version: Version, text: str) -> None:
    files.write(path, record_of(text, version.spans, version.models), durable=False)


def record_of(text: str, spans: Hands, models: tuple[str, ...]) -> bytes:
    lines = [_Line(models=models)]
    lines += [_Line(digest(text[start:end]), hands) for (start, end), hands in by_paragraph(text, spans)]
    return msgspec.json.Encoder().encode_lines(lines)


def recorded(path: Path, text: str, known: str) -> Lender | None:
    """Return what a unit's record says of the paragraphs of a text, leaving out those that the known text has."""
    lines = list(files.records(path, _Line))
    hands = defaultdict[str, list[Hands]](list)
    for line in lines:
        hands[line.paragraph].append(line.hands)
    old, found, spans = set(paragraphs(known)), [], []
    for paragraph in paragraphs(text):
        if paragraph not in old and (listed := hands.get(digest(paragraph))):
            own = listed.pop(0) if len(listed) > 1 else listed[0]
            if own and sum(size for _, size in own) == len(paragraph):
                found.append(paragraph)
                spans += [*own, (own[-1][0], 2)]
    models = tuple(model for line in lines for model in line.models)
    return Lender(Written("\n\n".join(found), tuple(spans), named=True), models) if found else None


def is_all_authors(path: Path) -> bool:
    """Whether a unit's record shows no word that a model may have written."""
    return all(hand in ("author", "imported") for line in files.records(path, _Line) for hand, _ in line.hands)
