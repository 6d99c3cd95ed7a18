"""The critic's word on a draft: each gate, the scores, the findings, and the trend across attempts."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from writingagent.domain.critique import Critique, Finding, Version
from writingagent.domain.views import Action, Item, counted

from .blocks import item_row
from .keys import bindings
from .layout import BLANK, Row, heading, paragraph, plain, spread
from .messages import Jumped, Requested
from .sheet import Sheet

_ATTEMPTS = 6


def verdict(critique: Critique | None) -> tuple[str, str]:
    """Return the verdict in words, and its tone. Anything that blocks is never called approved."""
    if critique is None:
        return "", "muted"
    if critique.blocking:
        return f"✗ {counted(len(critique.blocking), 'blocking finding')}", "bad"
    return ("✓ approved", "good") if critique.verdict == "approve" else ("! yours to decide", "warn")


def dots(filled: int) -> Text:
    return Text.assemble(("●" * filled, "accent"), ("○" * (5 - filled), "muted"))


class Scorecard(Sheet):
    BINDINGS = bindings("scorecard")
    SCOPE = "scorecard"

    def __init__(self) -> None:
        super().__init__()
        self.border_title = "Critic"

    def judge(self, unit: int, version: Version | None, history: Sequence[Version], reason: str = "") -> None:
        """Show a version's critique. With the `reason` for a question, the findings come first."""
        self.border_title = f"Critic on {unit}" if unit else "Critic"
        if not (critique := version and version.critique):
            told = (
                "This text has not been reviewed."
                if version
                else "Gates and scores show here once a draft is reviewed."
            )
            groups = [[paragraph(plain(told, "muted"))], list(_trend(history))]
        else:
            top = [paragraph(plain(*verdict(critique)), plain(reason or critique.decision, "warn"))]
            marks = [list(_gates(critique)), list(_scores(critique))]
            findings = list(_findings(unit, critique))
            groups = [top, findings, *marks] if reason else [top, *marks, findings]
            groups.append(list(_trend(history)))
        self.show([row for group in groups if group for row in (*group, BLANK)][:-1], keep=True)

    def on_sheet_chosen(self, event: Sheet.Chosen) -> None:
        event.stop()
        if event.value:
            self.post_message(Jumped(event.value.unit, event.value.target))

    def action_mend(self) -> None:
        if self.value:
            self.post_message(Requested(self.value.actions[0]))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "mend" or bool(self.value)


def _line(left: Text, right: Text) -> Row:
    return Row(lambda width: [spread(left, right, width)])


def _gates(critique: Critique) -> Iterator[Row]:
    for gate, passed in critique.gates.items():
        name = Text.assemble(("✓ ", "good") if passed else ("✗ ", "bad"), gate)
        note = plain(critique.notes.get(gate, ""), "muted")
        yield Row(
            lambda width, name=name, note=note: (
                [spread(name, note, width)]
                if name.cell_len + note.cell_len < width
                else [name, *paragraph(note, lead="  ").lay(width)]
            )
        )


def _scores(critique: Critique) -> Iterator[Row]:
    for name, score in critique.scores.items():
        yield _line(plain(name), dots(score) + f"  {score}/5")
    yield _line(plain("confidence"), dots(round(critique.confidence * 5)) + f"{critique.confidence:5.0%}")


def _findings(unit: int, critique: Critique) -> Iterator[Row]:
    def row(finding: Finding, number: str) -> Row:
        detail = (
            f"Contradicts: {finding.contradicts}" if finding.contradicts else "",
            "" if finding.verified else "Unverified: the quote is not in the text.",
            "" if finding.quote else "About the whole text, or something missing.",
        )
        instruction = " ".join(filter(None, (str(finding), finding.fix, finding.anchor.which)))
        mend = Action("Mend", "revise", {"chapter": unit, "instruction": instruction})
        tone = "bad" if finding.blocking else "warn"
        item = Item(
            number + finding.problem,
            " ".join(filter(None, detail)),
            unit,
            finding.quote,
            tone,
            (mend,),
            anchor=finding.anchor,
        )
        return item_row(item, place=False)

    if critique.blocking:
        yield heading("Findings")
        yield from (row(finding, f"{n}. ") for n, finding in enumerate(critique.blocking, 1))
    if nits := [finding for finding in critique.findings if not finding.blocking]:
        yield heading("Nits")
        yield from (row(finding, "") for finding in nits)


def _trend(history: Sequence[Version]) -> Iterator[Row]:
    judged = [(version.number, version.critique) for version in history if version.critique][-_ATTEMPTS:]
    if len(judged) > 1:
        yield heading("Attempts")
        for number, critique in judged:
            blocks = len(critique.blocking)
            left = Text.assemble((f"v{number:<3}", "muted"), (f"✗ {blocks}", "bad") if blocks else ("✓", "good"))
            name, score = critique.deciding
            yield _line(left, plain(f"{name} ", "muted") + dots(score))
