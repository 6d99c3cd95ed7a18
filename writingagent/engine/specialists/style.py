"""The voice gate, and what the writer is told about register, manner and feeling."""

import asyncio

from msgspec.structs import replace

from ...craft.cards import shortfall
from ...craft.compositor import Style, compose, emotion_in, linter_for, voice_for
from ...craft.conventions import Conventions, conventions_of
from ...craft.exemplars import copied
from ...craft.lexicon import lexicon_of
from ...craft.library import Library
from ...craft.lint import Linter, Report
from ...craft.prose import Prose
from ...craft.surgery import operations
from ...craft.voice import Samples, Voice, voice_of
from ...domain.assets import prompt
from ...domain.book import Section, Unit
from ...domain.critique import Check, Finding
from ...text.anchors import anchor_at
from ...text.counting import count_tokens
from ...text.language import base_code
from ...text.paragraphs import joined
from ...text.quotes import normalised
from ...text.tags import tagged
from ..draft.briefing import blueprint
from ..draft.desk import Desk
from .base import Specialist

_OPENING_UNITS = 3
_MOST_PATCHED = 12
_ALWAYS_SHOWN = ("rhythm", "dialogue", "specificity")


class Stylist(Specialist):
    _composed: tuple[object, Style] | None = None

    @property
    def style(self) -> Style:
        home = self.context.home
        plan = self.project.plan
        settings = self.context.settings
        basis = plan, settings.register, settings.field, settings.persona, settings.emotion, Library(home)
        if not self._composed or self._composed[0] != basis:
            self._composed = basis, compose(plan, settings, home)
        return self._composed[1]

    @property
    def language(self) -> str:
        return base_code(self.project.plan.language or "en")

    @property
    def conventions(self) -> Conventions:
        standing = [instruction.text for instruction in self.project.instructions if not instruction.unit]
        return conventions_of(self.project.plan, standing)

    @property
    def voice(self) -> Voice | None:
        return voice_for(self.style, self.project, self.context.home)

    def linter(self, unit: Unit) -> Linter:
        return linter_for(self.style, self.project, unit, self.context.home)

    async def begin(self) -> None:
        for conflict in self.style.dropped:
            self.context.notice(conflict, "warn")
        if voice := await asyncio.to_thread(self._studied):
            if lack := shortfall(voice.words):
                self.context.notice(f"The writer is shown your samples, but {lack}. `voice add` takes more.")
        elif not self.project.demo and Samples(self.context.home).all():
            why = "a persona is set" if self.style.persona else "none is of this language and kind of prose"
            self.context.notice(f"Your voice samples are not used, since {why}.")

    def planning(self) -> list[Section]:
        field = self.style.field
        return [Section(f"Structure: {field.id}", field.guidance, "the field")] if field else []

    def standing(self) -> list[Section]:
        style = self.style
        voice = self.voice
        english = self.language == "en"
        conventions = self.conventions
        register, persona = style.register, style.persona
        avoided = lexicon_of(Library(self.context.home)).to_avoid(self.project.plan.fiction, style.allowed)
        avoid = prompt("craft_avoid", habits=conventions.spelled("; ".join(avoided))) if english else ""
        sections = [Section(f"Register: {register.id}", joined([register.guidance, avoid]), "the register")]
        if rule := conventions.rule:
            sections.append(Section("Spelling and quotation marks", rule, "the brief"))
        if persona:
            example = self._shown([conventions.applied(persona.exemplar)]) if english else ""
            manner = joined([prompt("craft_persona", manner=persona.guidance), example])
            sections.append(Section(f"Manner: {persona.id}", manner, "the persona"))
        elif voice and voice.card and voice.card.portrait:
            sections.append(Section("The author's voice", voice.card.portrait, "the voice card"))
        elif self._imported():
            sections.append(Section("The author's voice", prompt("craft_continuing"), "the imported text"))
        elif not voice and register.exemplar and english:
            example = self._shown([conventions.applied(register.exemplar)])
            sections.append(Section("The standard to meet", example, "the register"))
        if self.context.settings.rubric:
            sections.append(Section("How a draft is judged", prompt("review_anchors"), "the rubric"))
        return sections

    async def briefing(self, unit: Unit, room: int) -> list[Section]:
        style, sections = self.style, []
        own = unit.emotion and self.project.plan.fiction and emotion_in(Library(self.context.home), unit.emotion)
        if (emotion := style.emotion or own) and emotion.suits(style.register):
            denied = "; ".join(map(_readable, emotion.deny)) if self.language == "en" else ""
            cue = f"{emotion.guidance} Never write: {denied}." if denied else emotion.guidance
            sections.append(Section(f"Writing {emotion.id}", self.conventions.spelled(cue), "the emotion"))
        passages = self._passages(unit)
        while passages and count_tokens(joined([*map(str, sections), self._shown(passages)])) > room:
            passages.pop()
        if passages:
            sections.append(
                Section("The author's own prose", self._shown(passages), "your samples nearest this blueprint")
            )
        return sections

    def check(self, desk: Desk, text: str) -> list[Check]:
        settings, linter = self.context.settings, self.linter(desk.unit)
        report = linter.report(Prose(text))
        theirs = desk.paragraphs_by(text, "author", "imported", "assisted", "edited")
        mending = operations(report, linter) if settings.craft_passes else []
        findings = [f for f in mending if not any(f.quote in p or p in f.quote for p in theirs)]
        findings += _whole_text_faults(report, mended=any(finding.blocking for finding in findings))
        findings += self._departures(text, report.prose, theirs)
        binds = settings.voice_gate == "strict" or (settings.voice_gate == "once" and not desk.progress.revisions)
        if not binds or self.project.demo:
            findings = [replace(finding, blocking=False) for finding in findings]
        elif theirs:
            findings = [finding if finding.quote else replace(finding, blocking=False) for finding in findings]
        findings += self._copies(desk, text, theirs)
        evidence = [str(m) for m in report.measures if m.fault or m.name in _ALWAYS_SHOWN] + self._drift(desk, report)
        return [Check("voice", tuple(findings), self._note(report), "; ".join(evidence), _merit(report, findings))]

    def _departures(self, text: str, prose: Prose, theirs: list[str]) -> list[Finding]:
        """Return where the engine's words leave the brief's spelling or quotation marks."""
        spared = [(start, start + len(p)) for p in theirs if (start := text.find(p)) >= 0]
        marks = [m for m in self.conventions.departures(prose) if not any(a <= m.start < b for a, b in spared)]
        findings = []
        for rule in ("spelling", "quotation-marks"):
            broken = [mark for mark in marks if mark.rule == rule]
            if len(broken) > _MOST_PATCHED:
                problem = f"It leaves the brief in {len(broken)} places. {broken[0].note}"
                findings.append(Finding("voice", problem, fix=self.conventions.rule, structural=True, rule=rule))
            else:
                findings += [Finding("voice", m.note, anchor_at(text, (m.start, m.end)), rule=rule) for m in broken]
        return findings

    def _imported(self) -> bool:
        opening = (self.project.history(unit).versions[:1] for unit in self.project.units[:_OPENING_UNITS])
        return any(version.by == "imported" for first in opening for version in first)

    def _studied(self) -> Voice | None:
        """Do the slow reading of the samples ahead, off the event loop."""
        if voice := self.voice:
            _ = voice.passages, voice.own_tells
        return voice

    def _passages(self, unit: Unit) -> list[str]:
        voice = self.voice
        return (
            voice.passages.nearest(blueprint(unit, self.project.plan), self.context.settings.exemplars) if voice else []
        )

    def _shown(self, passages: list[str]) -> str:
        examples = [tagged("example", passage) for passage in passages if passage]
        return joined([prompt("craft_examples"), *examples]) if examples else ""

    def _copies(self, desk: Desk, text: str, theirs: list[str]) -> list[Finding]:
        """What the chapter already had is no copy, since a sample may have been taken from it."""
        style, chapter = self.style, self.project.manuscript.chapter(desk.unit)
        shown = [*self._passages(desk.unit), self.conventions.applied((style.persona or style.register).exemplar)]
        had = normalised(joined([chapter.text if chapter else "", *theirs, self.project.plan.body]))
        problem = "This copies an example that was shown only for its manner."
        fix = "Say it afresh, or cut it."
        return [
            Finding("voice", problem, anchor_at(text, span), fix, rule="copied")
            for span in copied(text, shown)
            if normalised(text[slice(*span)]) not in had
        ]

    def _drift(self, desk: Desk, report: Report) -> list[str]:
        """With no card of the author's, a draft is compared with how its own book began."""
        if report.likeness or desk.unit.number <= _OPENING_UNITS:
            return []
        opening = tuple(self.project.manuscript.text(unit) for unit in self.project.units[:_OPENING_UNITS])
        voice = voice_of(opening, self.language)
        if shortfall(voice.words) or not voice.card or (found := voice.card.compare(report.prose)).passed is not False:
            return []
        return [
            f"the voice has drifted from that of the opening {self.project.plan.noun}s",
            *map(str, found.habits[:3]),
        ]

    def _note(self, report: Report) -> str:
        tells = report.tells
        likeness = report.likeness
        voice = self.voice
        notes = []
        if tells:
            notes.append(f"tells {tells.score:.0f}" + ("" if tells.passed else f", over the mark of {tells.limit:.0f}"))
        if likeness and likeness.passed is not None:
            standing = "" if likeness.passed else "under the "
            notes.append(f"voice {likeness.score:.3f}, {standing}pass mark {likeness.pass_mark:.3f}")
        elif voice:
            notes.append(f"voice not gated: {likeness.why if likeness else shortfall(voice.words)}")
        return "; ".join(notes) or "tells are checked in English only"


def _whole_text_faults(report: Report, *, mended: bool) -> list[Finding]:
    tells, likeness, found = report.tells, report.likeness, []
    if tells and not tells.passed and not mended:
        problem = f"The tell score is {tells.score:.0f}, and the mark is {tells.limit:.0f}."
        found.append(Finding("voice", problem, fix=" ".join(part.note for part in tells.parts[:3]), rule="tell-score"))
    if likeness and likeness.passed is False:
        problem = (
            f"It does not sound like the author: {likeness.score:.3f}, with a pass mark of {likeness.pass_mark:.3f}."
        )
        habits = f" Most marked first, you {'; '.join(map(str, likeness.habits))}." if likeness.habits else ""
        found.append(
            Finding(
                "voice",
                problem,
                fix=f"Recast up to a dozen sentences, those least like the author's.{habits}",
                rule="voice-card",
            )
        )
    return found


def _merit(report: Report, findings: list[Finding]) -> float:
    """A hundredth of likeness weighs as much as five points of tells, and a copied passage outweighs both."""
    likeness = report.likeness.score if report.likeness else 0
    tells = report.tells.score if report.tells else 0
    return 5 * likeness - tells / 100 - 10 * any(finding.rule == "copied" for finding in findings)


def _readable(phrase: str) -> str:
    """Return the first reading of a lexicon phrase."""
    words = (slot.partition("|")[0].rstrip("~?") for slot in phrase.split())
    return " ".join({"POSS": "her", "PRON": "she"}.get(word, word) for word in words)
