"""What the author has taught reaches the prompts and the gates, and each unit's outcome goes back into it."""

import asyncio
import random
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path

from msgspec.structs import replace

from ...brain import files
from ...brain.profile import profile_facts
from ...domain.assets import prompt
from ...domain.book import Section, Unit
from ...domain.critique import Check, Finding, Review
from ...domain.errors import Paused
from ...domain.questions import Answer
from ...hosts.calls import Call
from ...learning.preferences import WATCH, Preferences
from ...learning.rules import Rule, breaks, enforced, rules_in
from ...learning.skills import Library, Skill
from ...learning.trust import Duel, Use, add_to_record, read_record, reconcile
from ...text.anchors import anchor_at
from ...text.counting import count_tokens
from ...text.paragraphs import joined, paragraph_spans, sentence_spans
from ...text.tags import tagged
from ..draft.briefing import blueprint
from ..draft.desk import Desk
from ..draft.first_drafts import Pick, write_draft
from ..lessons import learn
from ..status import first_critique
from .base import Specialist

_MOST_WATCHED = 6
_MOST_BREACHES = 8


class Lessons(Specialist):
    @cached_property
    def _library(self) -> Library:
        return Library(self.context.home, self.context.embedder)

    @cached_property
    def _errands(self) -> list[asyncio.Task[None]]:
        return []

    @cached_property
    def _studying(self) -> asyncio.Lock:
        return asyncio.Lock()

    async def begin(self) -> None:
        await asyncio.to_thread(lambda: self._library)

    def planning(self) -> list[Section]:
        house = [skill for skill in self._skills() if skill.about.origin == "house"]
        return [
            *self.standing(),
            *(Section(f"House style: {skill.name}", skill.body, "your own skill") for skill in house),
        ]

    def standing(self) -> list[Section]:
        if self.project.demo:
            return []
        found = {
            "About the author": profile_facts(self.context.home)["notes"],
            "The author's standing preferences": "\n".join(f"- {line}" for line in self._preferences()),
        }
        return [Section(heading, text, "your profile and preferences") for heading, text in found.items() if text]

    async def briefing(self, unit: Unit, room: int) -> list[Section]:
        if self.project.demo:
            return []
        sections, used = [], []
        for skill in self._library.retrieve(self.project.plan, unit, self.context.settings.max_skills):
            section = Section(
                skill.heading,
                f"{skill.description}\n{skill.body}",
                f"a {skill.about.status} skill ({skill.about.origin})",
            )
            if (room := room - count_tokens(str(section))) >= 0:
                sections.append(section)
                used.append(skill.name)
        if not self.project.history(unit).versions:
            files.save(self._used_path(unit), used)
        return sections

    def tidy(self, fresh: list[str]) -> list[str]:
        rules = self._rules()
        return [enforced(paragraph, rules) for paragraph in fresh]

    def check(self, desk: Desk, text: str) -> list[Check]:
        findings = [
            Finding(
                "mechanics",
                f"It breaks your rule: {rule.statement}",
                anchor_at(text, (first + start, first + end)),
                "Say it another way.",
                rule="preference",
            )
            for rule in self._rules("" if desk.passage else desk.request)
            for first, last in paragraph_spans(text)
            if breaks(block := text[first:last], rule)
            for start, end in sentence_spans(block)
            if breaks(block[start:end], rule)
        ]
        watched = [] if self.project.demo else Preferences(self.context.home).pages().get(WATCH, [])
        learned = [skill.about.watch for skill in self._skills() if skill.about.watch]
        watched = [*watched, *learned[: max(0, _MOST_WATCHED - len(watched))]]
        weight = prompt("watch_blocks" if self.context.settings.watch_blocking else "watch_advises")
        checks = [Check("mechanics", tuple(findings[:_MOST_BREACHES]), "your rules")] if findings else []
        return checks + ([Check("substance", evidence="\n  - ".join([weight, *watched]))] if watched else [])

    def drafted(self, desk: Desk) -> None:
        undecided = [skill for skill in self._used(desk.unit) if skill.undecided]
        if self.context.settings.skill_duels and undecided and desk.history[desk.progress.drafts[0]].origin == "draft":
            record = read_record(self.context.home)
            self._errands.append(
                self.context.beside(self._duel(desk, min(undecided, key=lambda s: record.tally(s).duels)))
            )

    def answered(self, unit: Unit, review: Review, answer: Answer) -> None:
        self._errands.append(self.context.beside(self._study()))

    async def committed(self, unit: Unit) -> None:
        critique = first_critique(self.project, unit)
        if critique and critique.scores and not self.project.demo and self.context.settings.learn:
            failed = tuple(
                {name: None for finding in critique.blocking for name in (finding.gate, finding.rule) if name}
            )
            used = self._used(unit)
            add_to_record(
                self.context.home,
                Use(self._key(unit), tuple(s.name for s in used), failed, critique.verdict == "approve"),
            )
            self._reconcile(used)

    async def finish(self) -> None:
        await asyncio.gather(*self._errands, self._study())

    async def _study(self) -> None:
        async with self._studying:
            await learn(self.context)

    async def _duel(self, desk: Desk, skill: Skill) -> None:
        """Draft once more with nothing changed but the skill, and ask a judge who is not told which is which."""
        context, unit, plan = self.context, desk.unit, self.project.plan
        with_it = desk.history.text(desk.progress.drafts[0])
        rival = Desk(context, unit, replace(desk.progress, revisions=0), keeps=False, without=skill.heading)
        with suppress(Paused):
            written = await write_draft(rival, 0)
            rival.keep(written, f"drafted without the skill {skill.name}, to test it")
            texts = random.Random(with_it).sample([with_it, written.text], 2)
            shown = joined([tagged("draft", text, n) for n, text in enumerate(texts, 1)])
            call = Call(
                "critic",
                "duel",
                prompt("duel", noun=plan.noun),
                (blueprint(unit, plan), shown),
                unit=unit.id,
                temperature=0,
            )
            if (winner := (await context.models.structured(call, Pick)).winner) in (1, 2):
                add_to_record(context.home, Duel(self._key(unit), skill.name, texts[winner - 1] == with_it))
                self._reconcile([known for known in self._library.skills() if known.name == skill.name])

    def _reconcile(self, skills: list[Skill]) -> None:
        for skill in reconcile(self._library, read_record(self.context.home), self.context.settings, skills):
            if skill.about.origin != "starter":
                self.context.notice(f"The skill {skill.name} is now {skill.about.status}. {skill.about.why}")

    def _skills(self) -> list[Skill]:
        return [] if self.project.demo else self._library.in_force(self.project.plan)

    def _preferences(self) -> list[str]:
        return (
            []
            if self.project.demo
            else Preferences(self.context.home).in_force(self.project.plan, self.context.embedder)
        )

    def _rules(self, request: str = "") -> tuple[Rule, ...]:
        brief = self.project.plan.section("The author's brief").splitlines()
        standing = (instruction.text for instruction in self.project.instructions)
        return _rules_in((*brief, *standing, *self._preferences(), *request.splitlines()))

    def _used(self, unit: Unit) -> list[Skill]:
        names = files.load(self._used_path(unit), list[str]) or []
        return [skill for skill in self._library.skills() if skill.name in names]

    def _used_path(self, unit: Unit) -> Path:
        return self.project.run_folder / "skills" / f"{unit.id}.json"

    def _key(self, unit: Unit) -> str:
        return f"{self.project.id}/{unit.id}"


@lru_cache(maxsize=8)
def _rules_in(lines: tuple[str, ...]) -> tuple[Rule, ...]:
    return tuple(rules_in(lines))
