"""Settings whose effect no other test shows."""

import pytest

from bench.standin.answers import FLAW, MENDED, filler
from writingagent.engine.draft.cards.tree import cards_of
from writingagent.learning.skills import Library


@pytest.fixture(autouse=True)
def one_draft(writer):
    writer.set(drafts=1)


@pytest.mark.parametrize(("least", "left"), [(4, []), (5, ["insight"])])
async def test_min_insight_is_the_pass_mark(writer, least, left):
    writer.set(min_insight=least, max_revisions=0)
    assert [f.rule for f in (await writer.write(chapters=1, words=60)).units[0].unresolved] == left


@pytest.mark.parametrize(("asks", "phase"), [(True, "review"), (False, "done")])
async def test_a_contradiction_is_put_to_the_author_only_if_they_want_that(writer, host, asks, phase):
    writer.set(escalate_on_contradiction=asks)
    host.answers.flawed = {1}
    await writer.write(command="new", chapters=1, words=60)
    assert (await writer.do("run")).phase == phase


@pytest.mark.parametrize("depth", [1, 2])
async def test_card_depth_bounds_the_tree(writer, host, depth):
    writer.set(planning="recursive", atomic_words=50, card_depth=depth)
    host.always("card", {"atomic": False, "children": [{"goal": "One half."}, {"goal": "The other half."}]})
    await writer.write(chapters=1, words=800)
    assert max(card.depth for card in cards_of(writer.project, writer.project.unit(1))) == depth


async def test_context_tokens_is_the_room_for_canon(writer, host):
    writer.book(*[f"Mara Quill kept the lamp marked k{n}x." for n in range(30)], FLAW, by="engine")
    await writer.do("sync")
    for tokens in (300, 2000):
        writer.set(context_tokens=tokens)
        await writer.do("revise", chapter=31, instruction=f"Cut {tokens} commas.")
    small, large = (len(call.text) for call in host.calls("patch"))
    assert large - small > 500


@pytest.mark.parametrize(("ranking", "shown"), [("critic", 2), ("scorer", 1)])
async def test_ranking_decides_who_picks_among_drafts(writer, host, ranking, shown):
    writer.set(drafts=2, ranking=ranking)
    await writer.write(chapters=1, words=60)
    assert len(host.calls("review")[0].drafts) == shown


@pytest.mark.parametrize(("rubric", "left"), [(False, []), (True, ["hook"])])
async def test_the_rubric_adds_criteria_that_block(writer, host, rubric, left):
    writer.set(rubric=rubric, max_revisions=0)
    host.always("review", {"hook": 1})
    assert [f.rule for f in (await writer.write(chapters=1, words=60)).units[0].unresolved] == left


@pytest.mark.parametrize(("likeness", "retired"), [(0.5, 1), (0.95, 0)])
async def test_skill_likeness_decides_what_is_a_duplicate(writer, host, likeness, retired):
    writer.set(skill_likeness=likeness)
    writer.book("Text.")
    for last in ("quarrels", "arguments"):
        lesson = {"name": "cold", "when": "Mid scene.", "technique": f"Cut apologies, shrugs and sighs from {last}."}
        host.once("learn", {"lessons": [lesson]})
        await writer.do("steer", note=f"Colder {last}.")
        await writer.do("learn")
    assert sum(skill.about.status == "retired" for skill in Library(writer.home).skills()) == retired


async def test_the_models_in_the_settings_take_their_roles(writer, host):
    del writer.environment["WRITINGAGENT_MODEL"], writer.environment["WRITINGAGENT_FAST_MODEL"]
    writer.set(model="fast", fast_model="strong")
    await writer.write(chapters=1, words=60)
    assert [host.calls(step)[0].body["model"] for step in ("draft", "extract")] == ["fast", "strong"]


@pytest.mark.parametrize(("wanted", "reads", "mended"), [("off", 0, False), ("report", 1, False), ("revise", 1, True)])
async def test_a_finished_piece_gets_the_table_read_that_is_set_once(writer, host, wanted, reads, mended):
    writer.set(table_read=wanted)
    host.once("draft", "\n\n".join([*filler(60, 1), FLAW]))
    host.once("review", {"blocking": [], "verdict": "approve"})
    reaction = {"kind": "doubted", "unit": 1, "quote": FLAW, "note": "It did.", "fix": "Let the tide in."}
    host.always("tableread", {"reactions": [reaction]})
    await writer.write(chapters=1, words=60)
    await writer.do("edit", chapter=1, after=0, text="It was noon.")
    await writer.do("run")
    assert (len(host.calls("tableread")), MENDED in writer.text(1)) == (reads, mended)
