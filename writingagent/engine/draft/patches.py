"""Revision: by exact patch where the faults are local, and by rewrite only where they are not."""

from collections.abc import Sequence

from msgspec.structs import replace
from pydantic import BaseModel

from ...brain.journal import add_up
from ...craft.compositor import compose, linter_for
from ...craft.surgery import PASSES, STYLE_RULES, Surgeon
from ...domain.anchors import Anchor
from ...domain.assets import prompt
from ...domain.critique import Finding
from ...domain.errors import BadInput, Unreadable
from ...domain.events import DraftScored
from ...hosts.models import Written
from ...hosts.replies import upto
from ...text.anchors import aimed, find
from ...text.counting import count_words
from ...text.paragraphs import joined
from ...text.quotes import apply_edits
from ...text.tags import tagged
from .desk import Desk, LookUp
from .prose import extended, write

_FOR_FAULTS = 0.15


class _Edit(BaseModel):
    find: str = upto(1500)
    replace: str = upto(1900)


class Patch(BaseModel):
    edits: list[_Edit] = upto(16)
    needs_rewrite: bool = False


async def revise(
    desk: Desk, findings: Sequence[Finding], orders: str = "", passage: Anchor | None = None, *, done: bool = False
) -> int:
    """Revise the draft in hand and return the new version, or the same one if nothing changed.

    `orders` is the author's instruction, which with `done` is carried out already and only has to be kept to. With a
    `passage`, nothing outside it can change.
    """
    base = desk.progress.current
    text = desk.text
    noun = desk.project.plan.noun
    desk.context.began("revising", desk.unit.number)
    local = bool(passage) or not any(finding.structural for finding in findings)
    mending = [*findings, *(_in_passing(desk) if local and not orders else ())]
    standing = f"Keep to this, which is already done: {orders}" if done else orders
    notes = joined([f"The author's instruction, which comes first: {standing}" if orders else "", *map(_note, mending)])
    why = f"on your instruction: {orders}" if orders else "for the critic's findings"
    origin = "revision" if orders else "patch"
    if local:
        home, project = desk.context.home, desk.project
        linter = linter_for(compose(project.plan, desk.context.settings, home), project, desk.unit, home)
        surgeon = Surgeon(text, mending, linter, instructed=bool(orders))
        surgical = prompt("patch_surgical") if any(finding.rule in PASSES for finding in mending) else ""
        anchors = [] if orders else [finding.anchor for finding in mending if finding.quote]
        # A rewrite that this turns out to need gets the whole memory.
        desk.briefer.narrow = desk.revising and not desk.rewritten
        faults = joined([passage.quote if passage else "", *(finding.quote for finding in mending)])
        free = bool(orders) and not passage and not done
        looked_up = LookUp(joined([orders, text])) if free else LookUp(joined([orders, faults]), _FOR_FAULTS)
        asked = joined([notes, surgical, prompt("patch_instructed") if free else ""])
        patched = await _patched(desk, text, asked, passage, surgeon, anchors, looked_up)
        if patched and patched.text != text:
            return desk.keep(
                patched, f"patched {why}", origin, parent=base, patch=not orders, instruction=orders
            ).number
        if not orders:
            _let_style_stand(desk)
        # Rewriting costs a whole draft, which a point of style that code raised does not justify.
        if passage or (patched and orders) or (not orders and all(finding.rule for finding in findings)):
            return base
    desk.briefer.narrow = False
    desk.rewritten = True
    manner = prompt("rewrite_instructed" if orders and not done else "rewrite_faults")
    task = prompt("rewrite", noun=noun, notes=notes, manner=manner)
    parts = tagged("draft", text), LookUp(joined([orders, text])), task
    written = await write(desk, "rewrite", *parts, words=desk.progress.target or count_words(text))
    written = written if orders else await extended(desk, written, 0)
    if written.text == text:
        return base
    return desk.keep(written, f"rewritten {why}", origin, parent=base, instruction=orders).number


async def _patched(
    desk: Desk,
    text: str,
    notes: str,
    passage: Anchor | None,
    surgeon: Surgeon,
    anchors: Sequence[Anchor],
    looked_up: LookUp,
) -> Written | None:
    """Return the patched text, or None if the change cannot be made by exact edits. `anchors` are the faults."""
    span = find(passage, text) if passage else (0, len(text))
    if span is None:
        raise BadInput("That passage is not in the text any more. Select it again.")
    before = text[: span[0]]
    part = text[span[0] : span[1]]
    after = text[span[1] :]
    scope = "Change nothing outside this passage:\n" + tagged("passage", part) if passage else ""
    if passage and passage.which:
        scope += f"\n{passage.which}"
    task = prompt("patch", notes=joined([notes, scope]))
    again = ""
    usd = 0.0
    partly = None
    made: list[tuple[str, str]] = []
    for variant in range(3):
        try:
            patch, written = await desk.ask(
                lambda call: desk.context.models.priced(call, Patch),
                "editor",
                "patch",
                tagged("draft", text),
                looked_up,
                task,
                again,
                limit=4000,
                variant=variant,
                temperature=0.4,
            )
        except Unreadable:
            return partly
        if patch.needs_rewrite and not partly and (not patch.edits or (surgeon.instructed and not passage)):
            return None
        usd = add_up(usd, written.usd)
        edits = [
            (e.find, e.replace)
            for e in patch.edits
            if surgeon.permits(e.find, e.replace)
            and all(s.allows(desk, e.find, e.replace) for s in desk.context.specialists)
        ]
        # An edit that was placed stands, unless the model now has other words for the same passage.
        edits = list((dict(made) | dict(edits)).items()) if made else edits
        changed, refused = apply_edits(part, edits, None if passage else lambda words: aimed(text, words, anchors))
        patched = replace(written, text=before + changed + after, usd=usd)
        if not refused:
            return patched
        made = [edit for edit in edits if edit not in refused]
        partly = patched if changed != part else partly
        again = prompt("patch_again", refused="\n".join(f"- {words}" for words, _ in refused))
    if partly:
        desk.context.notice(f"Part of a patch to {desk.project.name_of(desk.unit)} matched no text and was left out.")
    return partly


def _in_passing(desk: Desk) -> list[Finding]:
    """Nits and flagged sentences that would not justify a patch of their own, but are cheap to mend in one."""
    critique = desk.history[desk.progress.current].critique
    found = critique.findings if critique and not desk.project.demo else ()
    return [f for f in found if not f.blocking and (f.rule in PASSES or (not f.rule and f.quote and f.verified))]


def _let_style_stand(desk: Desk) -> None:
    """The voice gate has had its one revision, though nothing came of it. What it found is now only advice."""
    number = desk.progress.current
    if (critique := desk.history[number].critique) and desk.context.settings.voice_gate == "once":
        findings = tuple(replace(f, blocking=False) if f.rule in STYLE_RULES else f for f in critique.findings)
        if findings != critique.findings:
            desk.history.judge(number, critique := replace(critique, findings=findings))
            desk.context.emit(DraftScored(desk.unit.number, number, critique, desk.project.plan.noun))


def _note(finding: Finding) -> str:
    lines = {
        "Fault" if finding.blocking else "A smaller point": finding.problem,
        "Where": finding.quote,
        "Which copy": finding.anchor.which,
        "It contradicts": finding.contradicts,
        "Suggested": finding.fix,
    }
    return "\n".join(f"{name}: {value}" for name, value in lines.items() if value)
