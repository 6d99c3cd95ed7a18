import pytest

from tests.craft.samples import saved, stately
from writingagent.craft.golden import cases
from writingagent.craft.library import Library
from writingagent.domain.errors import Damaged

GOLDEN = cases(Library())


def by_gate(result):
    return {tally.gate: tally for tally in result.gates}


async def test_the_computed_gates_get_every_golden_case_right(writer, host, tmp_path):
    await writer.do("voice add", files=[saved(tmp_path / "mine.md", stately(6500))])
    result = await writer.do("evals", computed=True)
    assert result.cases >= 30 and len(result.gates) == 4 and not host.asked
    assert all(g.faulty >= 3 and g.sound and not g.missed and not g.false_alarms for g in result.gates)


async def test_a_rubber_stamp_and_a_sharp_judge_are_told_apart(writer, host):
    stamp = by_gate(await writer.do("evals"))
    assert (stamp["continuity"].caught, stamp["continuity"].faulty, stamp["substance"].caught) == (0, 8, 0)
    assert not any("continuity-" in call.text for call in host.calls("review"))

    def sharp(asked):
        case = next(case for case in GOLDEN if case.text == asked.drafts[0])
        assert case.before in asked.text
        # It cries wolf on one sound case, and on one faulty case it blames the wrong words.
        quote = case.text[-20:] if case.id in ("sound-ferry", "continuity-rule") else case.planted
        finding = {"gate": "continuity", "quote": quote, "problem": "It clashes."}
        return {"blocking": [finding] * bool(quote and case.before)}

    host.always("review", sharp)
    writer.session.overrides = {"model": "fast"}
    result = await writer.do("evals")
    tally = by_gate(result)["continuity"]
    assert (result.judge, tally.caught, tally.missed, tally.false_alarms) == (
        "fast",
        7,
        ("continuity-rule",),
        ("sound-ferry",),
    )
    assert not writer.home.project_ids()


async def test_an_author_adds_a_case(writer):
    path = saved(writer.home.user_folder / "craft/golden/mine.md", "---\nfails: [tells]\n---\n## Text\nShe left.")
    assert by_gate(await writer.do("evals", computed=True))["tells"].missed == ("mine",)
    saved(path, "---\nplanted: He left\n---\n## Text\nShe went.")
    with pytest.raises(Damaged, match="planted"):
        await writer.do("evals", computed=True)
