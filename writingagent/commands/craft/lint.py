"""Checking prose with no model: tells, voice and craft metrics."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from msgspec import Struct, to_builtins
from msgspec.structs import replace

from ...domain.anchors import Anchor, Quoting
from ...domain.book import Unit
from ...domain.errors import BadInput
from ...domain.views import Bars, Block, Fields, Item, Items, Note, Result, View, counted, with_quotes
from ..session import Session
from ..table import AnyChapter, command
from .styles import NONE, RegisterOption
from .voice import standard

if TYPE_CHECKING:
    from ...craft.layers import Register
    from ...craft.lint import Linter
    from ...craft.metrics import Measure
    from ...craft.prose import Prose
    from ...craft.voice import Voice

_MOST_SHOWN = 40
_MOST_CHARACTERS = 20_000_000


class Spot(Struct, Quoting, frozen=True):
    """`start` and `end` count characters of the text as read, and `line` counts its lines from 1."""

    rule: str
    anchor: Anchor
    note: str
    line: int
    start: int
    end: int


class Linted(Struct, frozen=True):
    """`tell_passed` is the tell gate's word. A score that does not apply is None, and `notes` says why."""

    path: str
    tell_score: float | None
    voice_score: float | None
    findings: tuple[Spot, ...]
    tell_passed: bool | None
    tell_limit: float | None
    tell_parts: tuple[Any, ...]
    voice: Any
    metrics: tuple[Any, ...]
    register: str
    language: str
    words: int
    notes: tuple[str, ...]
    unit: int = 0

    def blocks(self) -> list[Block]:
        voice = self.voice
        pairs = [("Register", self.register), ("Words", f"{self.words:,}")]
        if self.tell_score is not None:
            verdict = "within" if self.tell_passed else "over"
            pairs.append(("Tell score", f"{self.tell_score:.0f} of 100, {verdict} the mark of {self.tell_limit:.0f}"))
        if voice:
            verdict = {True: "passes", False: "fails", None: "not gated"}[voice.passed]
            pairs.append(
                (
                    "Voice",
                    f"{voice.score:.3f}, {verdict}; {standard(voice.baseline, voice.pass_mark)}",
                )
            )
        pairs += [(measure.name.capitalize(), _unlabelled(measure)) for measure in self.metrics]
        blocks: list[Block] = [Fields(tuple(pairs), self.path), *map(Note, self.notes)]
        if parts := [part for part in self.tell_parts if part.points >= 0.1]:
            bars = (
                (p.name, p.points, f"+{p.points:.1f}, {counted(p.count, 'place') if p.count else p.note}")
                for p in parts
            )
            blocks.append(Bars(tuple(bars), "What raises the tell score"))
        if voice and voice.habits:
            blocks.append(Items(tuple(Item(f"You {habit}.") for habit in voice.habits), "Against your voice"))
        weight = {part.name: part.points for part in self.tell_parts}
        worst = sorted(self.findings, key=lambda spot: -weight.get(spot.rule, -1))[:_MOST_SHOWN]
        if spots := sorted(worst, key=lambda spot: spot.start):
            items = (
                Item(f"Line {s.line}, {s.rule}: {s.note}", "", self.unit, s.quote, "warn", anchor=s.anchor)
                for s in spots
            )
            more = (
                f": the {len(spots)} that matter most, of {len(self.findings):,} (--json has all)"
                if len(spots) < len(self.findings)
                else ""
            )
            blocks.append(Items(tuple(items), f"Findings{more}"))
        return blocks


class Lint(Result, frozen=True):
    files: tuple[Linted, ...]

    def data(self) -> Any:
        return with_quotes(to_builtins(self.files))

    def view(self) -> View:
        caution = Note("The tell score is an aid to style. It cannot say who wrote something.")
        return View("Lint", (*(block for file in self.files for block in file.blocks()), caution))


@command("Craft")
def lint(
    session: Session,
    files: Annotated[Sequence[Path], "Files or folders. Default: the project's chapters."] = (),
    *,
    voice: Annotated[Path | None, "A folder of samples to score against. Default: your own."] = None,
    register: RegisterOption = "",
    chapter: AnyChapter = None,
) -> Lint:
    """Score prose for machine-sounding tells, for your voice and for craft. Needs no model."""
    from ...craft.layers import Register
    from ...craft.lexicon import lexicon_of
    from ...craft.library import Library
    from ...craft.lint import Linter
    from ...craft.prose import Prose
    from ...craft.registers import default_register
    from ...craft.voice import Samples, expanded, voice_in

    if files and chapter:
        raise BadInput("Give files or --chapter, not both.")
    library, given = Library(session.home), voice_in(voice) if voice else None
    named = register or session.overrides.get("register")
    chosen = library.get(Register, named) if named and named != NONE else None
    if not files:
        return Lint(tuple(_chapters(session, chapter, chosen, given)))
    own, found = cache(Samples(session.home).voice), []
    usual = [chosen or default_register(library, story) for story in (False, True)]
    for path in expanded(files):
        prose = Prose(_text_of(path))
        kind, language = usual[prose.is_story], prose.language
        found.append(_linted(path, prose, Linter(kind, lexicon_of(library), language, given or own(language, kind))))
    return Lint(tuple(found))


def _chapters(
    session: Session, chapter: int | None, register: "Register | None", voice: "Voice | None"
) -> Iterator[Linted]:
    from ...craft.compositor import compose, linter_for
    from ...craft.prose import Prose

    if not session.has_project:
        raise BadInput("Give the files to lint, or `import` a manuscript first.")
    project = session.project
    style = compose(project.plan, session.settings, session.home)
    style = replace(style, register=register or style.register)
    texts = {unit: project.manuscript.text(unit) for unit in ([project.unit(chapter)] if chapter else project.units)}
    if not any(texts.values()):
        raise BadInput("There is no text there yet. `run` writes it.")
    for unit, text in texts.items():
        if text:
            linter = linter_for(style, project, unit, session.home)
            yield _linted(
                project.manuscript.path(unit), Prose(text), replace(linter, voice=voice or linter.voice), unit
            )


def _unlabelled(measure: "Measure") -> str:
    """Return "42" for "passives 42", which stands beside its name."""
    return str(measure).replace("clichés", "cliches").removeprefix(f"{measure.name} ")


def _text_of(path: Path) -> str:
    """Markdown and plain text are taken as they stand, so that line numbers are the file's own."""
    from ...documents import read_document
    from ...text.decoding import read_text

    as_typed = path.suffix.lower() in (".md", ".markdown", ".txt") and path.is_file()
    text = read_text(path) if as_typed else read_document(path).markdown
    if len(text) > _MOST_CHARACTERS:
        raise BadInput(f"{path} has over {_MOST_CHARACTERS:,} characters. Split it into smaller files.")
    return text


def _linted(path: Path, prose: "Prose", linter: "Linter", unit: Unit | None = None) -> Linted:
    from ...text.anchors import anchors_at

    report, text = linter.report(prose), prose.text
    tells = report.tells
    likeness = report.likeness
    spots = []
    line = 1
    counted_to = 0
    spans = [(mark.start, mark.end) for mark in report.marks]
    # Nothing can be followed into a file from outside the book, which may be far longer than a chapter.
    anchors = anchors_at(text, spans, unit.id) if unit else (Anchor(text[start:end]) for start, end in spans)
    for mark, anchor in zip(report.marks, anchors, strict=True):
        line, counted_to = line + text.count("\n", counted_to, mark.start), mark.start
        spots.append(Spot(mark.rule, anchor, mark.note, line, mark.start, mark.end))
    notes = [] if tells else ["Tells and most craft metrics are for English, so they are off here."]
    if likeness and likeness.why:
        notes.append(f"The voice is not gated: {likeness.why}.")
    elif not likeness:
        words = linter.voice.words if linter.voice else 0
        notes.append(f"A voice score needs about 2,000 words of like samples, and there are {words:,}. See `voice`.")
    return Linted(
        path=str(path),
        tell_score=tells and tells.score,
        voice_score=likeness and likeness.score,
        findings=tuple(spots),
        tell_passed=tells and tells.passed,
        tell_limit=tells and tells.limit,
        tell_parts=tells.parts if tells else (),
        voice=likeness,
        metrics=report.measures,
        register=linter.register.id,
        language=linter.language,
        words=prose.words,
        notes=tuple(notes),
        unit=unit.number if unit else 0,
    )
