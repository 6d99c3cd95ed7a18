"""Citations at export: marks become numbers or names, and whatever cannot be traced is reported."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, get_args

from msgspec import Struct

from ..brain.project import Project
from ..domain.errors import BadInput
from ..domain.views import counted
from .claims import Claim, Verdicts, claims_in
from .escaping import autolink, literal
from .marks import Mark, bare_numbers, marks_in, replaced
from .ranking import citation_counts, influence
from .sources import Library, Source

Style = Literal["numeric", "apa", "mla", "chicago", "ap", "influence", "none"]


class Cited(Struct, frozen=True):
    """`texts` and `bibliography` are markdown. `problems` are plain sentences that the author must be shown."""

    texts: tuple[str, ...]
    bibliography: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()


def cite(project: Project, texts: Iterable[str], style: str = "numeric") -> Cited:
    """Resolve the marks of a whole piece, given in reading order. Code is left as it is."""
    if style not in get_args(Style):
        raise BadInput(f"There is no citation style called {style}. Use one of: {', '.join(get_args(Style))}.")
    texts = tuple(texts)
    loose = [] if project.plan.fiction else [text[a:b] for text in texts for a, b in bare_numbers(text)]
    problems = [f"{mark} looks like a citation, but leads to no source." for mark in dict.fromkeys(loose)]
    if not (counts := citation_counts(texts)):
        return Cited(texts, (), tuple(problems))
    library = Library(project).all()
    problems += [problem for name in counts if (problem := _fault(name, library.get(name)))]
    # In a story with no sources, the likelier reading is someone's handle.
    if project.plan.fiction and not library:
        return Cited(texts, (), tuple(problems))
    sources = {name: library[name] for name in counts if name in library and library[name].text}
    scores = influence(project, sources, counts) if style == "influence" else {}
    marks = [marks_in(text) for text in texts]
    known = [Mark(m.start, m.end, tuple(c for c in m.cites if c[0] in sources)) for found in marks for m in found]
    shown, bibliography = _styled(
        style, [sources[name] for name in scores or sources], [mark for mark in known if mark.cites], scores
    )
    rendered = iter(shown)

    def resolved(mark: Mark) -> str:
        lost = [name for name in mark.ids if name not in sources]
        gap = literal(f"[no source: {', '.join(lost)}]") if lost and style != "none" else ""
        return " ".join(filter(None, (next(rendered) if len(lost) < len(mark.ids) else "", gap)))

    done = [replaced(text, [(m, resolved(m)) for m in found]) for text, found in zip(texts, marks, strict=True)]
    problems += _unproven(project, texts, library)
    if bibliography and (bare := [f"[@{n}]" for n, s in sources.items() if not (s.author or s.site or s.url)]):
        problems.append(
            f"The bibliography has no author for {', '.join(bare)}. "
            "Fill in the author, title and date on the source's page, which `sources show` names."
        )
    return Cited(tuple(done), tuple(bibliography), tuple(problems))


def source_words(project: Project, text: str, offset: int) -> str:
    """Return, as plain text, what the source says for the citation at this offset. Nothing, if none is there."""
    mark = next((mark for mark in marks_in(text) if mark.start <= offset <= mark.end), None)
    if not mark:
        return ""
    library = Library(project)
    sources = library.all()
    claim = next((c for c in reversed(claims_in(text)) if c.start <= mark.start), Claim(""))
    verdict, lines = Verdicts(project).on(claim, sources), []
    for name in mark.ids:
        if name not in sources or not sources[name].text:
            lines.append(_fault(name, sources.get(name)))
        elif verdict and (quotes := [f"“{s.quote}”" for s in verdict.support if s.source == name]):
            lines.append(f"{sources[name].label}: {' '.join(quotes)}")
        else:
            state = (verdict.problem or "It gave no support.") if verdict else "This sentence has not been checked."
            nearest = [f"Nearest passage: “{passage.text}”" for passage in library.passages(claim.bare, 1, [name])]
            lines.append(" ".join([f"{sources[name].label}: {state}", *nearest]))
    return "\n".join(lines)


def _styled(
    style: str, sources: Sequence[Source], marks: Sequence[Mark], scores: Mapping[str, int]
) -> tuple[list[str], list[str]]:
    if style == "none" or not marks:
        return [""] * len(marks), []
    if style in ("apa", "mla", "chicago"):
        from .csl import formatted

        return formatted(style, sources, marks)
    if style == "ap":
        names = {
            source.id: source.author.split(";")[0] or source.site or source.host or source.title for source in sources
        }
        shown = [f"(according to {literal(' and '.join(dict.fromkeys(names[n] for n in m.ids)))})" for m in marks]
        return shown, [_entry(source) for source in sorted(sources, key=lambda source: names[source.id].casefold())]
    numbers = {source.id: number for number, source in enumerate(sources, 1)}
    shown = []
    for mark in marks:
        cites = sorted((numbers[name], at) for name, at in mark.cites)
        between = "; " if any(at for _, at in cites) else ", "
        shown.append(literal(f"[{between.join(f'{n}, {at}' if at else str(n) for n, at in cites)}]"))
    return shown, [
        f"\\[{numbers[s.id]}\\] {_entry(s)}" + (f" Influence: {scores[s.id]}." if scores else "") for s in sources
    ]


def _entry(source: Source) -> str:
    title = f"*{literal(source.title)}*"
    parts = [literal(source.author), title, literal(source.site or source.host), literal(source.date)]
    sentences = [part if re.search(r"[.?!]\*?$", part) else f"{part}." for part in parts if part]
    return " ".join(sentences + ([autolink(source.url)] if source.url else []))


def _fault(name: str, source: Source | None) -> str:
    if source is None:
        return f"[@{name}] is cited, but there is no such source. Add it with `sources add`, or remove the citation."
    if not source.text:
        return f"[@{name}] is cited, but was never read: its page in sources/ has no text."
    if source.read == "snippet":
        return f"[@{name}] is cited, but only a search snippet of it was read. `sources add {source.url}` reads it all."
    return ""


def _unproven(project: Project, texts: Sequence[str], sources: Mapping[str, Source]) -> list[str]:
    record = Verdicts(project)
    claims = [c for text in texts if "[@" in text for c in claims_in(text) if sources.keys() & c.ids]
    verdicts = [record.on(claim, sources) for claim in claims]
    unchecked = verdicts.count(None)
    failed = sum(bool(verdict and verdict.problem) for verdict in verdicts)
    found = {
        f"Not checked against the source: {counted(unchecked, 'cited claim')}. `verify` does that.": unchecked,
        f"Not supported by the source: {counted(failed, 'cited claim')}. `evidence` shows which.": failed,
    }
    return [problem for problem, count in found.items() if count]
