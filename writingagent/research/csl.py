"""APA, MLA and Chicago, from their Citation Style Language files."""

import re
from collections import defaultdict
from collections.abc import Sequence
from string import ascii_lowercase
from types import SimpleNamespace
from typing import Any

from citeproc import Citation, CitationItem, CitationStylesBibliography, CitationStylesStyle
from citeproc.formatter import plain
from citeproc.source.json import CiteProcJSON

from ..domain.assets import asset
from .escaping import autolink, literal
from .marks import Mark
from .sources import Source

# Italics are marked with a private character, so that everything else can be escaped afterwards.
_ITALIC = "\ue000"
_FORMATTER: Any = SimpleNamespace(**vars(plain) | {"Italic": lambda text: f"{_ITALIC}{text}{_ITALIC}"})
_BODY = re.compile(
    r"\b(?:of|for|and|the|inc|ltd|university|institute|organi[sz]ation|agency|office|department|council|society|"
    r"association|commission|bureau|bank|cent(?:er|re)|foundation|authority|trust|board|group|team|staff|news)\b",
    re.I,
)


def formatted(style: str, sources: Sequence[Source], marks: Sequence[Mark]) -> tuple[list[str], list[str]]:
    """Return each mark as it reads in the text, and the bibliography. Both are markdown."""
    sheet = CitationStylesStyle(str(asset("citations", f"{style}.csl")), validate=False)
    # citeproc-py ignores initialize="false", and would cut the given names that MLA and Chicago print in full.
    for element in sheet.root.xpath("//*[@initialize-with]") if style != "apa" else ():
        del element.attrib["initialize-with"]
    references = _references(sources)
    # It also takes every citation to be ambiguous, and would add a title to each.
    if len(set(map(_authors, references))) == len(references):
        for element in sheet.root.xpath("//*[@disambiguate='true']"):
            del element[:]
    book = CitationStylesBibliography(sheet, CiteProcJSON(references), _FORMATTER)
    citations = [
        Citation([CitationItem(name, **({"suffix": f", {at}"} if at else {})) for name, at in mark.cites])
        for mark in marks
    ]
    for citation in citations:
        book.register(citation)
    book.sort()
    shown = [_markdown(str(book.cite(citation, None))) for citation in citations]
    return shown, [_markdown(str(entry)) for entry in book.bibliography()]


def _markdown(text: str) -> str:
    pieces = re.split(r"(https?://\S*[^\s.])", text)
    escaped = (autolink(p) if n % 2 else literal(f"x{p}x")[1:-1] for n, p in enumerate(pieces))
    return "".join(escaped).replace(_ITALIC, "*")


def _references(sources: Sequence[Source]) -> list[dict[str, Any]]:
    references = [_reference(source) for source in sorted(sources, key=lambda source: source.title.casefold())]
    # citeproc-py does not tell apart one author's works of one year, so their letters are given here.
    alike = defaultdict(list)
    for reference in references:
        alike[_authors(reference), reference.get("issued", {}).get("date-parts", [[0]])[0][0]].append(reference)
    for group in alike.values():
        for index, reference in enumerate(group if len(group) > 1 else ()):
            reference["year-suffix"] = ascii_lowercase[index % 26] * (1 + index // 26)
    return references


def _authors(reference: dict[str, Any]) -> tuple[str, ...]:
    return tuple(name.get("family") or name["literal"] for name in reference["author"])


def _reference(source: Source) -> dict[str, Any]:
    """With no author, the site stands in, or else the title: citeproc-py's own substitute prints the title twice."""
    names = [_name(name.strip()) for name in source.author.split(";") if name.strip()]
    site = source.site or source.host
    fields = {
        "id": source.id,
        "type": "webpage" if source.url else "book",
        "author": names or [{"literal": site or source.title}],
        "title": source.title if names or site else "",
        "container-title": site if names else "",
        "URL": source.url,
        "issued": _date(source.date),
        "accessed": _date(source.accessed) if source.url else None,
    }
    return {key: value for key, value in fields.items() if value}


def _name(name: str) -> dict[str, str]:
    family, comma, given = name.partition(",")
    if not comma:
        given, _, family = name.rpartition(" ")
    if _BODY.search(name) or not given.strip() or not family.strip() or len(name.split()) > 4:
        return {"literal": name}
    return {"family": family.strip(), "given": given.strip()}


def _date(date: str) -> dict[str, Any] | None:
    found = re.search(r"([12]\d{3})(?:-(0[1-9]|1[0-2])(?:-(0[1-9]|[12]\d|3[01]))?)?", date)
    return {"date-parts": [[int(part) for part in found.groups() if part]]} if found else None
