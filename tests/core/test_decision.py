import pytest

from writingagent.brain.episodes import Progress
from writingagent.domain.critique import Critique, Finding, Version
from writingagent.domain.settings import Settings
from writingagent.engine.run.decision import Accept, Escalate, Mend, Redraft, decide

SLIP, FLAT = Finding("continuity", "A slip."), Finding("substance", "It is flat.")


def judged(number, *findings, hand="engine"):
    critique = Critique(findings, confidence=0.9)
    return Version(number, "", "draft", hand, "", "", 1, ((hand, 5),), number, critique=critique)


@pytest.mark.parametrize(
    ("tried", "revisions", "autonomous", "decision"),
    [
        ([judged(1)], 0, False, Accept),
        ([judged(1, SLIP)], 0, True, Mend),
        ([judged(1, FLAT)], 0, True, Redraft),
        ([judged(1, SLIP)], 9, False, Escalate),
        ([judged(1, SLIP, hand="edited")], 0, False, Escalate),
        ([judged(1, SLIP, hand="edited")], 0, True, Accept),
    ],
)
def test_what_is_done_with_a_judged_draft(tried, revisions, autonomous, decision):
    progress = Progress(drafts=[1], current=1, revisions=revisions)
    assert isinstance(decide(tried, progress, Settings(autonomous=autonomous, drafts="auto")), decision)


def test_out_of_revisions_the_best_draft_is_taken_unless_the_last_is_the_authors():
    progress, settings = Progress(drafts=[1], current=2, revisions=9), Settings(autonomous=True)
    assert decide([judged(2, SLIP, FLAT), judged(1, SLIP)], progress, settings) == Accept(1)
    assert decide([judged(2, SLIP, FLAT, hand="edited"), judged(1, SLIP)], progress, settings) == Accept(2)
