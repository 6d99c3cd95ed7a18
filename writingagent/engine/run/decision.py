"""What is to be done with a draft that has been judged. Nothing here reads or writes anything."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from ...brain.authorship import is_authors
from ...brain.episodes import Progress
from ...domain.critique import Critique, Finding, ReviewKind, Version
from ...domain.settings import Settings
from ...domain.views import counted


class Redraft(Struct, frozen=True):
    """Write a second draft to compete with this one."""


class Mend(Struct, frozen=True):
    """Patch the draft for the critic's findings."""


class Escalate(Struct, frozen=True):
    kind: ReviewKind
    reason: str


class Accept(Struct, frozen=True):
    """`critique` is to be filed with the version, if it has gained a finding."""

    version: int
    critique: Critique | None = None


def decide(
    tried: Sequence[Version], progress: Progress, settings: Settings, *, question: str = "", room: bool = True
) -> Redraft | Mend | Escalate | Accept:
    """`tried` are the judged versions, the one in hand first.

    `question` is one that the controller has for the author, and `room` says that a window can hold two drafts.
    """
    version, manual = tried[0], not settings.autonomous
    critique = version.critique or Critique()
    if question and manual:
        return Escalate("decision", f"A decision is yours to make: {question}")
    engines = not is_authors(version)
    mendable = engines and any(finding.rule != "unchecked" for finding in critique.blocking)
    if mendable and room and _needs_another_draft(critique, progress, settings):
        return Redraft()
    if manual and (trouble := _trouble(critique, progress, settings)):
        return Escalate(*trouble)
    if mendable and progress.revisions < settings.max_revisions:
        return Mend()
    if manual and critique.blocking:
        return Escalate("cap", "The critic has findings on text of yours, which is not changed unasked.")
    best = max(tried, key=lambda v: (v.critique or Critique()).rank) if engines and critique.blocking else version
    return Accept(best.number, _with_doubt(best.critique, settings))


def _needs_another_draft(critique: Critique, progress: Progress, settings: Settings) -> bool:
    first = len(progress.drafts) == 1 and progress.current == progress.drafts[0] and not progress.widened
    # What code has pinned to a sentence is patched; it is no reason to start again.
    weak = any(f.gate in ("substance", "voice") and not (f.rule and f.quote) for f in critique.blocking)
    allowed = settings.drafts == "auto" and not progress.revisions and progress.target <= settings.longest_reply
    return first and weak and allowed


def _with_doubt(critique: Critique | None, settings: Settings) -> Critique | None:
    if not critique or not critique.scores or critique.confidence >= settings.min_confidence:
        return None
    doubt = f"The critic was unsure of its verdict (confidence {critique.confidence:.0%})."
    unsure = Finding("substance", doubt, blocking=False, rule="confidence")
    return replace(critique, findings=tuple(dict.fromkeys((*critique.findings, unsure))))


def _trouble(critique: Critique, progress: Progress, settings: Settings) -> tuple[ReviewKind, str] | None:
    """Return why the author should be asked about this draft in manual mode, if they should."""
    blocking = critique.blocking
    if critique.decision:
        return "decision", f"A decision is yours to make: {critique.decision}"
    if critique.confidence < settings.min_confidence:
        return "confidence", f"The critic is unsure of its verdict (confidence {critique.confidence:.0%})."
    if settings.escalate_on_contradiction and any(f.gate == "continuity" and f.contradicts for f in blocking):
        return "contradiction", "The draft contradicts what the book has established."
    if blocking and progress.revisions >= settings.max_revisions:
        if all(finding.rule == "insight" for finding in blocking):
            return "insight", f"The draft is sound, but it scores too low for {critique.deciding[0]}."
        return (
            "cap",
            f"After {counted(progress.revisions, 'revision')}, it has {counted(len(blocking), 'blocking finding')}.",
        )
    if not blocking and settings.approve_each:
        return "approval", "It passed its gates and waits for your approval."
    return None
