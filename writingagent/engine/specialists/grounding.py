"""The grounding gate, for nonfiction: every specific claim must lead to words in a source."""

import asyncio
import re
from collections.abc import Mapping

from ...brain.requests import redo_request
from ...domain.critique import Check, Finding
from ...domain.views import counted
from ...research.claims import Claim, Verdict, claims_in
from ...research.escaping import inert
from ...research.inventions import is_scene, needs_source
from ...research.marks import bare_numbers, marks_in
from ...research.sources import Library, Source
from ...research.specifics import numbers_missing, quotations_in, quotations_missing
from ...text.anchors import anchor_at
from ...text.code import without_code
from ...text.terms import keywords
from ..context import Context
from ..draft.claims import mark_for, verdicts_on, verdicts_on_uncited
from ..draft.desk import Desk
from .base import Specialist

_REFERENCES = re.compile(r"^(?:#+ |\*\*)?(?:references|bibliography|works cited|sources)[:* ]*$", re.I | re.M)
_SOFTEN = "Make the point without that specific, or cut the sentence."


class Grounding(Specialist):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._early: dict[str, dict[str, asyncio.Task[list[Check]]]] = {}

    def drafted(self, desk: Desk) -> None:
        """Check two rival drafts while the critic picks one, so that the winner need not wait for its verdicts."""
        if len(desk.progress.drafts) == 2 and self.context.settings.cost_mode != "budget":
            texts = map(desk.history.text, desk.progress.drafts)
            self._early[desk.unit.id] = {text: self.context.beside(self._verified(desk, text)) for text in texts}

    def check(self, desk: Desk, text: str) -> list[Check]:
        sources = Library(self.project).all()
        lost = [m for m in marks_in(text) if not all(name in sources and sources[name].text for name in m.ids)]
        if self.project.plan.fiction and not (lost and sources):
            return []
        claims = claims_in(text)
        loose = [] if self.project.plan.fiction else bare_numbers(text)
        findings = []
        for start, end in sorted([*((mark.start, mark.end) for mark in lost), *loose]):
            anchor = anchor_at(text, next((c.span for c in reversed(claims) if c.start <= start), (start, end)))
            fix = f"Cite a source that was given, if one says this. Otherwise remove the mark. {_SOFTEN}"
            findings.append(Finding("grounding", f"{text[start:end]} leads to no source that was read.", anchor, fix))
        own = desk.paragraphs_by(text, "author", "imported")
        for heading in _REFERENCES.finditer(without_code(text)):
            if not any(heading[0] in paragraph for paragraph in own):
                problem = "The draft lists references of its own, which nobody has read."
                fix = "Delete the heading and the list under it."
                findings.append(Finding("grounding", problem, anchor_at(text, heading.span()), fix))
        if not self.project.plan.fiction and not self._can_verify(sources):
            findings += [
                _invention(text, claim, kind, own) for claim, kind in self._specific(desk, text, claims).items()
            ]
        return [Check("grounding", tuple(findings), "" if sources else "no sources")]

    async def verify(self, desk: Desk, text: str) -> list[Check]:
        if early := self._early.pop(desk.unit.id, {}).get(text):
            await early
        # Verdicts are kept, so this asks only about what has changed meanwhile.
        return await self._verified(desk, text)

    async def _verified(self, desk: Desk, text: str) -> list[Check]:
        context = self.context
        unit = desk.unit.id
        library = Library(self.project)
        if self.project.plan.fiction or not self._can_verify(sources := library.all()):
            return []
        claims = claims_in(text)
        cited = [claim for claim in claims if claim.ids and all(name in sources for name in claim.ids)]
        specific = self._specific(desk, text, claims)
        rest = [claim for claim in claims if not claim.ids and claim not in specific and len(keywords(claim.text)) > 3]
        thorough = sources and context.settings.cost_mode != "budget"
        verdicts, others = await context.together(
            verdicts_on(context, [*cited, *specific], unit),
            verdicts_on_uncited(context, rest if thorough else [], unit),
        )
        sources = library.all()
        own = desk.paragraphs_by(text, "author", "imported")
        findings = []
        for claim, verdict in verdicts.items():
            if verdict is None:
                problem = "The verifier gave no usable answer on this claim, so it is unchecked."
                findings.append(
                    Finding(
                        "grounding", problem, anchor_at(text, claim.span), "`verify` tries again.", rule="unchecked"
                    )
                )
            elif not claim.ids and not verdict.instead:
                findings.append(_invention(text, claim, specific[claim], own))
            elif verdict.problem:
                findings.append(_unsupported(text, claim, verdict, _blocks(claim, sources, own)))
        findings += [_unsupported(text, claim, v, False) for claim, v in others.items() if v and v.problem]
        sound = sum(bool(verdict and verdict.support) for verdict in verdicts.values())
        return [Check("grounding", tuple(findings), f"{sound} of {counted(len(verdicts), 'claim')} supported")]

    async def finish(self) -> None:
        """Check whatever was edited since it was checked, and say what still fails."""
        texts = [chapter.text for _, chapter in self.project.manuscript.chapters() if "[@" in chapter.text]
        sources = Library(self.project).all() if texts and not self.project.plan.fiction else {}
        cited = [c for text in texts for c in claims_in(text) if c.ids and all(name in sources for name in c.ids)]
        verdicts = await verdicts_on(self.context, cited, search=False) if cited else {}
        if failed := sum(not verdict or bool(verdict.problem) for verdict in verdicts.values()):
            self.context.notice(f"No support was found for {counted(failed, 'cited claim')}. See `evidence`.", "warn")

    def _can_verify(self, sources: Mapping[str, Source]) -> bool:
        return bool(sources) or self.context.research.depth != "off"

    def _specific(self, desk: Desk, text: str, claims: list[Claim]) -> dict[Claim, str]:
        """Return the uncited statistics, studies and quotations, except those that the author asked for."""
        scene, found = is_scene(text), {}
        for claim, after in zip(claims, [*claims[1:], None], strict=False):
            kind = "" if claim.ids else needs_source(claim.bare, scene=scene, lead=claim.lead)
            # A study is often named a sentence before its mark.
            cited_next = (
                kind == "study" and after and after.ids and not re.search(r"\d|\n", text[claim.start : after.start])
            )
            if kind and not cited_next and not self._given(desk, claim, kind):
                found[claim] = kind
        return found

    def _given(self, desk: Desk, claim: Claim, kind: str) -> bool:
        plan = self.project.plan
        requests = desk.request, redo_request(self.project, desk.unit)
        notes = [desk.unit.notes, *requests, *(i.text for i in self.project.instructions)]
        words = "\n".join([plan.section("Topic"), plan.section("The author's brief"), *notes])
        if kind == "quotation":
            return bool(quotations_in(claim.bare)) and not quotations_missing(claim.bare, [words])
        return bool(re.search(r"\d", claim.bare)) and not numbers_missing(claim.bare, words)


def _blocks(claim: Claim, sources: Mapping[str, Source], own: list[str]) -> bool:
    """A snippet may simply lack the words. What the author wrote without a source is theirs to vouch for."""
    if not claim.ids:
        return not any(claim.text in paragraph for paragraph in own)
    return all(name in sources and sources[name].read == "full" for name in claim.ids)


def _invention(text: str, claim: Claim, kind: str, own: list[str]) -> Finding:
    blocking = _blocks(claim, {}, own)
    problem = f"No source gives this {kind}" + (", so it is likely to be invented." if blocking else ".")
    return Finding("grounding", problem, anchor_at(text, claim.span), _SOFTEN, blocking=blocking)


def _unsupported(text: str, claim: Claim, verdict: Verdict, blocking: bool) -> Finding:
    problem = inert(verdict.problem) + (" Only a snippet of the source was read." if claim.ids and not blocking else "")
    if verdict.instead:
        fix = f"Cite {mark_for(verdict.instead)} for it{' instead' if claim.ids else ''}, and keep the wording."
    elif verdict.nearest:
        fix = (
            f"Say no more than the source does, or cut it. The source: <source>{inert(verdict.nearest.quote)}</source>"
        )
    else:
        fix = _SOFTEN + (" Either way, remove the citation." if claim.ids else "")
    if not claim.ids and not verdict.instead:
        problem = "None of the sources supports this statement of fact."
    return Finding("grounding", problem, anchor_at(text, claim.span), fix, blocking=blocking)
