import json

from bench.standin import Raw
from bench.standin.answers import FLAW, MENDED, ending, fact, filler
from tests.support import hands, typed
from writingagent.domain.questions import Answer


def finding(quote="", **more):
    return {"gate": "continuity", "quote": quote, "problem": "It is wrong.", "contradicts": "", "fix": ""} | more


async def test_a_topic_becomes_a_file_with_its_flaw_patched(writer, host, tmp_path):
    host.answers.flawed = {2}
    status = await writer.write(output=tmp_path / "book.md")
    book = (tmp_path / "book.md").read_text(encoding="utf-8")
    assert status.phase == "done"
    assert [book.count(ending(n)) for n in (1, 2, 3)] == [1, 1, 1]
    assert MENDED in book and FLAW not in book
    assert [len(host.calls("draft", n)) for n in (1, 2, 3)] == [2, 1, 2]
    assert [f.statement for f in (await writer.do("memory", as_of=2)).facts] == [fact(1), fact(2)]


async def test_the_brief_binds_every_writer_and_critic_call(writer, host):
    await writer.write(requirements="No boats sink.")
    assert all("No boats sink." in call.text for call in host.calls("draft") + host.calls("review"))


async def test_the_next_unit_is_drafted_beside_the_review_and_judged_with_its_edits(writer, host):
    host.answers.flawed = {2}
    await writer.write(chapters=4)
    assert FLAW in host.calls("draft", 3)[0].text
    assert len(host.calls("draft", 3)) == 1
    assert MENDED in host.calls("review", 3)[0].text


async def test_a_rewrite_has_the_next_unit_drafted_again(writer, host):
    writer.set(drafts=1)
    host.once("review", {"blocking": [finding(structural=True)]})
    host.once("rewrite", "\n\n".join([*filler(300, 1), "A wholly new close."]))
    await writer.write(chapters=2)
    assert "A wholly new close." in host.calls("draft", 2)[-1].text


async def test_an_escalation_survives_a_restart_and_its_instruction_stays_in_force(writer, host):
    host.answers.flawed = {1}
    writer.set(drafts=1, escalate_on_contradiction=False, max_revisions=0)
    await writer.write(command="new", chapters=2)
    paused = await writer.do("run")
    assert (paused.exit_status, [r.kind for r in paused.reviews], host.calls("draft", 2)) == (3, ["cap"], [])
    reviewed = writer.text(1)
    assert writer.cli("review", "--chapter", 1, "--instruction", "Make it colder.").returncode == 0
    assert (await writer.do("run")).phase == "done"
    assert host.calls("patch")[0].drafts == [reviewed]
    assert all("Make it colder." in call.text for call in [*host.calls("patch"), *host.calls("review")[1:]])


async def test_each_trigger_escalates(writer, host):
    writer.set(drafts=1, max_revisions=0)
    replies = {
        "confidence": {"confidence": 0.2},
        "insight": {"surprise": 1},
        "decision": {"verdict": "escalate", "decision": "May she die?"},
        "contradiction": {"blocking": [finding(contradicts="She lives.")]},
    }
    for kind, reply in replies.items():
        await writer.write(command="new", chapters=1)
        host.once("review", reply)
        assert [review.kind for review in (await writer.do("run")).reviews] == [kind]


async def test_autonomous_commits_the_best_attempt_and_lists_what_is_left(writer, host):
    writer.set(drafts=1, max_revisions=1)
    host.answers.flawed = {1}
    host.once("review", None, {"blocking": [finding(MENDED), finding(ending(1))]})
    status = await writer.write(chapters=1)
    assert FLAW in writer.text(1)
    assert [f.quote for f in status.units[0].unresolved] == [FLAW]


async def test_a_dismissed_finding_stays_dismissed(writer, host):
    host.answers.flawed = {1}
    await writer.write(command="new", chapters=1)
    writer.answers(escalation=[Answer("dismiss", "1")])
    assert (await writer.do("run")).phase == "done"
    assert FLAW in writer.text(1)


async def test_a_quote_that_is_not_found_is_asked_for_again_then_kept_unverified(writer, host):
    writer.set(drafts=1, max_revisions=0)
    host.once("review", {"blocking": [finding("Words that are not there.")]})
    status = await writer.write(chapters=1)
    assert len(host.calls("requote")) == 1
    assert [f.verified for f in status.units[0].unresolved] == [False]


async def test_a_section_that_does_not_advance_the_thesis_or_answer_the_objection_is_blocked(writer, host):
    writer.set(drafts=1, max_revisions=0)
    host.always("review", {"advances_purpose": False, "engages_counterargument": False})
    status = await writer.write(mode="article")
    assert [[f.rule for f in u.unresolved] for u in status.units] == [
        ["thesis"],
        ["thesis", "counterargument"],
        ["thesis"],
    ]


async def test_a_short_draft_is_extended_and_a_wordy_model_still_lands_on_length(writer, host):
    writer.set(drafts=1)
    host.once("draft", "\n\n".join(filler(200, 1)))
    host.always("draft", lambda asked: "\n\n".join(filler(asked.words * 1.3, asked.unit)))
    status = await writer.write(chapters=8, words=800)
    assert status.units[0].words > 700
    assert abs(status.words - 6400) < 640


async def test_a_cut_off_outline_keeps_what_came(writer, host):
    def half(asked):
        whole = host.usual(asked)
        return Raw(whole[: whole.index("Day 3")], finish="length")

    host.once("outline", half)
    status = await writer.write(command="new", chapters=4)
    assert [unit.title for unit in status.units] == ["Day 1", "Day 2", "Day 3", "Day 4"]
    assert "3 to 4" in host.calls("outline")[1].text


async def test_the_outline_gate_regenerates_with_guidance(writer, host):
    writer.answers(outline=[Answer("guide", "Start at sea."), "regenerate"])
    await writer.write(command="new")
    assert ["Start at sea." in call.text for call in host.calls("outline")] == [False, True, True]


async def test_a_failed_check_never_costs_the_draft(writer, host):
    writer.set(drafts=1)
    host.always("review", "I would rather talk about it.")
    status = await writer.write(chapters=1)
    assert ending(1) in writer.text(1)
    assert [f.rule for f in status.units[0].unresolved] == ["unchecked"]


async def test_the_authors_words_change_only_through_an_accepted_diff(writer, host):
    writer.book(f"She waited. {FLAW}")
    writer.session.yes = True
    result = await writer.do("revise", chapter=1, instruction="Mend the tide.")
    assert (result.exit_status, writer.text(1)) == (3, f"She waited. {FLAW}")
    await writer.do("review", accept=True)
    assert writer.text(1) == f"She waited. {MENDED}"
    assert hands(writer.project, 1) == ("assisted",)


async def test_a_revision_that_changes_nothing_says_so(writer):
    writer.book("She waited.")
    done = writer.cli("revise", "--chapter", 1, "--instruction", "Tidy it.", "--json")
    assert (done.returncode, json.loads(done.stdout)["changed"]) == (0, False)


async def test_a_repeated_title_makes_a_new_project(writer):
    first = await writer.write(chapters=1)
    text = writer.text(1)
    second = await writer.write(command="new", chapters=1)
    await writer.do("use", id=first.id)
    assert first.id != second.id and writer.text(1) == text


async def test_a_refused_revision_takes_its_instruction_with_it(writer):
    writer.book(FLAW)
    writer.answers(diff=["reject"])
    await writer.do("revise", chapter=1, instruction="Mend the tide.")
    assert (writer.text(1), writer.project.instructions) == (FLAW, ())


async def test_a_deleted_file_that_held_the_authors_words_is_not_written_over(writer, host):
    project = writer.book("Mine.", "Mine too.")
    project.manuscript.path(project.unit(1)).unlink()
    assert "restore --chapter 1 --v 1" in (await writer.do("run", autonomous=True)).paused
    await writer.do("restore", chapter=1, v=1)
    assert (writer.text(1), host.calls("draft")) == ("Mine.", [])


async def test_the_kind_of_piece_follows_the_topic_unless_it_is_set(writer, host):
    host.always("directions", {"nonfiction": True})
    await writer.write(command="new")
    assert writer.project.plan.section("Counterargument") and not writer.project.plan.fiction
    writer.set(kind="fiction")
    await writer.write(command="new", mode="article")
    assert writer.project.plan.fiction


async def test_manual_mode_can_hold_every_unit_and_go_autonomous_mid_run(writer, host):
    writer.set(approve_each=True, drafts=2)
    await writer.write(command="new")
    author = writer.answers(drafts=["2"], escalation=["approve", "autonomous"])
    assert (await writer.do("run")).phase == "done"
    assert [question.unit for question in author.questions if question.kind == "escalation"] == [1, 2]
    assert writer.project.history(writer.project.unit(1)).head.number == 2


async def test_autonomous_mode_reports_a_verdict_that_the_critic_was_unsure_of(writer, host):
    writer.set(min_confidence=0.95)
    assert [f.rule for f in (await writer.write(chapters=1)).units[0].unresolved] == ["confidence"]


async def test_a_diff_accepted_after_an_edit_of_its_paragraph_keeps_the_edit(writer):
    project = writer.book(f"She waited. {FLAW}")
    await writer.do("revise", chapter=1, instruction="Mend the tide.")
    typed(project, project.unit(1), f"She waited long. {FLAW}")
    await writer.do("review", accept=True)
    assert (writer.text(1), project.reviews.waiting()) == (f"She waited long. {MENDED}", [])
