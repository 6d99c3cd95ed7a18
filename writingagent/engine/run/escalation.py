"""When the engine needs the author, and what each answer does."""

from msgspec.structs import replace

from ...brain.episodes import Progress
from ...brain.project import Project
from ...brain.saves import save
from ...domain.book import Unit, named
from ...domain.critique import Critique, Finding, Review, ReviewKind
from ...domain.errors import BadInput
from ...domain.questions import Answer, Choice, Question
from ...domain.views import Fields, Item, Items, Note, View

FIX = "Mend the critic's findings."


def open_review(project: Project, unit: Unit, kind: ReviewKind, reason: str, version: int) -> Review:
    if same := [r for r in project.reviews.waiting(unit.id) if (r.kind, r.version) == (kind, version)]:
        return same[0]
    critique = project.history(unit)[version].critique or Critique()
    findings = [f"{n}. **{f.gate}**: {f} {f.fix}".rstrip() for n, f in enumerate(critique.blocking, 1)]
    lines = [
        f"# {unit.number}. {unit.title}",
        reason,
        f"The draft is [[versions/{unit.id}/{version:04}]].",
        "\n".join(findings),
    ]
    with project.writing():
        review = project.reviews.new(kind, reason, (unit.id,), version)
        project.reviews.open(review, "\n\n".join(filter(None, lines)))
    return review


def critique_blocks(unit: Unit, critique: Critique) -> tuple[Fields | Items, ...]:
    """Describe a critique for any front end. Blocking findings come first, numbered as `dismiss` knows them."""
    gates = [
        (gate, f"{'passed' if ok else 'failed'}, {critique.notes.get(gate, '')}".strip(", "))
        for gate, ok in critique.gates.items()
    ]
    scores = ", ".join(f"{name} {score} of 5" for name, score in critique.scores.items())
    blocks: list[Fields | Items] = [
        Fields((*gates, ("scores", scores or "none"), ("confidence", f"{critique.confidence:.0%}")))
    ]
    for heading, blocking in (("Blocking findings", True), ("Nits", False)):
        if found := tuple(finding_item(unit, f) for f in critique.findings if f.blocking == blocking):
            blocks.append(Items(found, heading))
    return tuple(blocks)


def finding_item(unit: Unit, finding: Finding) -> Item:
    detail = [
        f"It contradicts: {finding.contradicts}" if finding.contradicts else "",
        f"Suggested: {finding.fix}" if finding.fix else "",
        "" if finding.verified else "The quote is unverified: it was not found in the text.",
        "" if finding.quote else "This is about the whole text or something missing, so it has no quote.",
    ]
    return Item(
        finding.problem,
        " ".join(filter(None, detail)),
        unit.number,
        finding.quote,
        "bad" if finding.blocking else "warn",
        anchor=finding.anchor,
    )


def question(project: Project, review: Review) -> Question:
    unit = project.unit(review.unit)
    history = project.history(unit)
    critique = history[review.version].critique or Critique()
    found = bool(critique.blocking)
    choices = [
        Choice("fix", "Fix the findings", "f") if found else None,
        Choice("instruct", "Give an instruction", "i", asks="What should change?"),
        Choice("approve", "Approve as it is", "a"),
        Choice("dismiss", "Dismiss a finding", "d", asks="Which finding? Give its number.") if found else None,
        Choice("edit", "Edit it myself", "e", asks="Edit the draft.", prefill=history.text(review.version), long=True),
        Choice("autonomous", "Go autonomous", "g"),
        Choice("stop", "Stop for now", "s"),
    ]
    view = View(
        named(project.plan.noun.capitalize(), unit.number, unit.title),
        (Note(review.reason, "warn" if found else ""), *critique_blocks(unit, critique)),
    )
    return Question(
        text="What should happen?",
        choices=tuple(filter(None, choices)),
        default="stop",
        kind="escalation",
        view=view,
        unit=unit.number,
        versions=(review.version,),
    )


def decide(project: Project, review: Review, answer: Answer) -> None:
    """Record the answer in the unit's progress, from which the episode carries on, now or at the next run."""
    unit = project.unit(review.unit)
    history, text = project.history(unit), answer.text.strip()
    if answer.choice in ("instruct", "edit") and not text:
        raise BadInput("The answer was empty, so the review is still open.")
    with project.writing():
        if answer.choice == "edit":
            save(project, unit.id, text, base=history.text(review.version))
        progress = project.progress(unit) or Progress(
            len(history.versions), drafts=[review.version], current=review.version
        )
        if answer.choice == "instruct":
            project.instruct(text, unit.id)
        if answer.choice in ("fix", "instruct"):
            progress.orders = text or FIX
            progress.revisions = 0
            progress.reviewed = []
            progress.take += 1
        elif answer.choice == "approve":
            progress.accepted = True
        elif answer.choice == "autonomous":
            project.store_settings({"autonomous": True})
        elif answer.choice == "dismiss":
            critique = history[review.version].critique or Critique()
            if not (text.isdecimal() and 1 <= int(text) <= len(critique.blocking)):
                numbers = ", ".join(str(n) for n in range(1, len(critique.blocking) + 1)) or "none"
                raise BadInput(f"{text} is not a blocking finding, and a nit needs no answer. Blocking: {numbers}.")
            finding = critique.blocking[int(text) - 1]
            progress.dismissed.append(finding.identity)
            history.judge(
                review.version, replace(critique, findings=tuple(f for f in critique.findings if f != finding))
            )
            text = str(finding)
        project.save_progress(unit, progress)
        project.reviews.close(review, answer.choice, "" if answer.choice == "edit" else text)
