import pytest

from tests.craft.samples import CASES, saved
from writingagent.domain.errors import BadInput

GOOD = CASES["sound-queue"]


async def test_the_scorer_picks_the_best_draft_and_one_critic_judges_it_by_the_rubric(writer, host, tmp_path):
    host.once("draft", CASES["tells-remote-work"], GOOD, CASES["tells-council"], CASES["tells-post"])
    status = await writer.do("draft", spark="Queues inform", words=110, drafts=4, output=tmp_path / "essay.md")
    [review] = host.calls("review")
    assert (status.phase, writer.text(1), review.drafts) == ("done", GOOD, [GOOD])
    assert {"hook", "non_obvious", "structure", "ending"} <= review.schema["properties"].keys()
    assert "key to the toilet" in review.text and "second sofa" in (tmp_path / "essay.md").read_text(encoding="utf-8")


async def test_one_weak_criterion_gets_one_targeted_revision_and_then_the_authors_call(writer, host):
    author = writer.answers(escalation=["approve"])
    host.always("draft", GOOD)
    host.always("review", {"hook": 5, "non_obvious": 5, "structure": 5, "ending": 2})
    host.always("patch", {"edits": [{"find": "They have ordered a second sofa.", "replace": "I post less."}]})
    await writer.do("draft", spark="Queues inform", words=110)
    [patch] = host.calls("patch")
    assert "Where: They have ordered a second sofa." in patch.text and writer.text(1).endswith("I post less.")
    assert [question.kind for question in author.questions].count("escalation") == 1


async def test_a_draft_that_passes_still_waits_for_the_author(writer, host):
    writer.answers()
    status = await writer.do("draft", spark="Tools", register="short-post")
    assert (status.exit_status, [r.kind for r in status.reviews]) == (3, ["approval"])
    assert [call.words for call in host.calls("draft")] == [150] * 3 and "hashtags" in host.calls("draft")[0].text


async def test_the_grounding_gate_holds_too(writer, host):
    host.always("draft", CASES["grounding-statistic"])
    status = await writer.do("draft", spark="Office plants", words=70)
    assert [finding.gate for finding in status.units[0].unresolved] == ["grounding"]


async def test_a_spark_can_be_an_outline_in_a_file(writer, host, tmp_path):
    path = saved(tmp_path / "my notes.md", "# Sofas\n\n- The queue\n- The ticket\n", encoding="utf-16")
    status = await writer.do("draft", spark=str(path), words=100)
    assert (status.title, writer.project.unit(1).beats) == ("Sofas", ("The queue", "The ticket"))
    assert len((await writer.do("sources")).sources) == 1


async def test_a_spark_too_short_to_show_its_language_gets_no_english_checks(writer, host):
    host.always("draft", CASES["mechanics-language"])
    await writer.do("draft", spark="Pain mouillé", words=60)
    assert "English only" in writer.project.manuscript.current(writer.project.unit(1)).critique.notes["voice"]


async def test_a_model_names_the_language_of_a_short_spark_before_any_draft(writer, host):
    host.always("language", {"language": "fr"})
    await writer.do("draft", spark="Pain mouillé", words=60)
    sent = host.calls("draft")[0].text
    assert writer.project.plan.language == "fr"
    assert "in French" in sent and "delve" not in sent


async def test_a_fiction_register_is_not_given_the_rules_of_an_argument(writer, host):
    await writer.do("draft", spark="A bell", words=100, register="genre-fiction")
    assert "Scenes, not reports" in host.calls("draft")[0].text and "arguable" not in host.calls("draft")[0].text


async def test_bad_input_makes_no_project(writer):
    for arguments in ({"spark": "missing.md"}, {"spark": " "}, {"spark": "A", "drafts": 2}, {"spark": "A", "words": 0}):
        with pytest.raises(BadInput):
            await writer.do("draft", **arguments)
    assert not writer.home.project_ids()
