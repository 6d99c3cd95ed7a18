import re

import pytest
from msgspec.structs import replace

from tests.canon.records import fact, reads, statements
from tests.support import typed
from writingagent.canon.clashes import in_draft, name_slips
from writingagent.canon.store import Canon
from writingagent.domain.events import Noticed

GREY, GREEN = "Mara Quill had grey eyes.", "Mara Quill had green eyes."
ONLY, BROTHER, DEAD = "Mara Quill was an only child.", "Mara Quill had a brother.", "Tom Ash drowned."
FACTS = *(fact("Mara Quill", line) for line in (GREY, GREEN, ONLY, BROTHER)), fact("Tom Ash", DEAD, "status")


def judges(host, verdict, *words, shown_by=None):
    def answer(asked):
        pairs = re.findall(r"^(\d+)\. (.*\n.*)", asked.text, re.M)
        numbers = [int(number) for number, pair in pairs if all(word in pair for word in words)]
        check = {"verdict": verdict, "reason": "So it reads.", "shown_by": shown_by}
        return {"checks": [check | {"pair": number} for number in numbers]}

    host.always("compare", answer)


async def read(writer, host, *texts, facts=FACTS, by="author", **lists):
    reads(host, *facts, **lists)
    writer.book(*texts, by=by)
    await writer.do("sync")


async def test_code_finds_two_values_and_a_dead_man_acting_with_both_quotes(writer, host):
    await read(writer, host, f"{GREY} {DEAD}", f"{GREEN} It was late. Tom nodded.")
    found = (await writer.do("contradictions")).contradictions
    assert [(c.first.unit, c.first.quote, c.second.unit, c.second.quote) for c in found] == [
        (1, GREY, 2, GREEN), (1, DEAD, 2, "Tom nodded."),
    ]  # fmt: skip
    assert not host.calls("compare")
    assert GREEN in (writer.project.folder / "reports" / "continuity.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("draft", "faults"),
    [
        ("Mara’s blue eyes narrowed.", 1), ("Mara's eyes were brown.", 1), ("Tom Ash quietly opened it.", 1),
        ("Mara's gray eyes narrowed.", 0), ("Mara's eyes were red with salt.", 0), ("Mara saw his blue eyes.", 0),
        ("She remembered it. Tom smiled.", 0), ("“Tom said so,” she told him.", 0), ("Tom's sister smiled.", 0),
    ],
)  # fmt: skip
async def test_a_draft_is_checked_against_canon_without_false_alarms(writer, host, draft, faults):
    await read(writer, host, f"{GREY} {DEAD}")
    assert len(list(in_draft(Canon(writer.project), 1, draft))) == faults
    assert not list(in_draft(Canon(writer.project), 0, draft))


async def test_a_near_miss_of_a_name_is_noticed(writer, host):
    await read(writer, host, GREY)
    assert list(name_slips(Canon(writer.project).entities(), "Then Marra met the Quills in March.")) == [
        ("Marra", "Mara")
    ]


async def test_a_draft_that_goes_against_canon_is_patched_before_it_commits(writer, host):
    await writer.write(2, command="new")
    await writer.do("canon add", name="Mara Quill", statement="Eyes: grey")
    writer.set(drafts=1)
    host.once("draft", lambda asked: f"{host.usual(asked)} {GREEN}")
    host.always("patch", {"edits": [{"find": GREEN, "replace": GREY}]})
    await writer.do("run", autonomous=True)
    assert GREY in writer.text(1)
    assert "Eyes: grey" in host.calls("patch")[0].text


async def test_only_facts_that_could_clash_are_compared_and_each_pair_once(writer, host):
    lamp, cart = fact("Mara Quill", "Mara Quill bought a lamp.", "event"), fact("Tom Ash", "Tom Ash had a cart.")
    await read(writer, host, ONLY, f"{BROTHER} {lamp['quote']} {cart['quote']}", "Calm.", facts=(*FACTS, lamp, cart))
    judges(host, "contradiction", "only child", "brother")
    for _ in range(2):
        (clash,) = (await writer.do("consolidate")).contradictions
        assert (clash.first.quote, clash.second.quote) == (ONLY, BROTHER)
    (asked,) = host.calls("compare")
    assert "lamp" not in asked.text and "cart" not in asked.text
    sister = "Mara Quill wrote to her sister."
    reads(host, *FACTS, fact("Mara Quill", sister))
    typed(writer.project, writer.project.unit(3), f"{GREY} {sister}")
    await writer.do("sync")
    await writer.do("consolidate")
    pairs = re.findall(r"^\d+\. .*\n.*", host.calls("compare")[1].text, re.M)
    assert [(sister in pair, GREY in pair) for pair in pairs] == [(True, False)] * 2


@pytest.mark.parametrize(("verdict", "left"), [("duplicate", ONLY), ("change", BROTHER)])
async def test_a_repeat_is_shown_once_and_a_change_ends_the_earlier_fact(writer, host, verdict, left):
    await read(writer, host, ONLY, BROTHER)
    judges(host, verdict, shown_by="had a brother")
    before = Canon(writer.project).fingerprint(2)
    await writer.do("consolidate")
    assert (await statements(writer), await statements(writer, as_of=1)) == ([left], [ONLY])
    assert Canon(writer.project).fingerprint(2) == before


async def test_a_canon_larger_than_the_window_is_checked_in_batches(writer, host):
    lines = [
        [f"Mara Quill was known in port {n}x{k} for a long and well told story." for k in range(8)] for n in range(8)
    ]
    host.window = 3000
    facts = [fact("Mara Quill", line, topic="past") for some in lines for line in some]
    await read(writer, host, *map(" ".join, lines), facts=facts)
    await writer.do("consolidate")
    asked = host.calls("compare")
    assert len(asked) > 3 and all(call.answered for call in asked)
    assert all(any(line in call.text for call in asked) for some in lines for line in some)


@pytest.mark.parametrize(("by", "first", "second"), [("engine", GREY, GREY), ("author", GREY, GREEN)])
async def test_unattended_repair_patches_only_the_engines_own_text(writer, host, by, first, second):
    await read(writer, host, GREY, GREEN, by=by)
    host.always("patch", {"edits": [{"find": "green", "replace": "grey"}]})
    found = await writer.do("consolidate", repair=True)
    assert (writer.text(1), writer.text(2), len(found.contradictions)) == (first, second, by == "author")


async def test_the_author_says_which_side_is_right_and_accepts_the_diff(writer, host):
    await read(writer, host, GREY, GREEN)
    host.always("patch", {"edits": [{"find": "grey", "replace": "green"}]})
    author = writer.answers(plain=["second"], diff=["accept"])
    assert (await writer.do("consolidate")).contradictions == ()
    assert (writer.text(1), writer.text(2)) == (GREEN, GREEN)
    assert [item.quote for item in author.questions[0].view.blocks[0].items] == [GREY, GREEN]


async def test_both_sides_may_stand_and_a_line_of_the_authors_may_be_the_wrong_one(writer, host):
    await read(writer, host, GREY, GREEN)
    await writer.do("resolve", contradiction=(await writer.do("contradictions")).contradictions[0].id, right="both")
    assert not (await writer.do("contradictions")).contradictions
    await writer.do("canon add", name="Mara", statement="Has blue eyes.")
    await writer.do("resolve", contradiction=(await writer.do("contradictions")).contradictions[0].id, right="second")
    assert await statements(writer) == [GREY, GREEN]
    assert not (await writer.do("contradictions")).contradictions


@pytest.mark.parametrize(("every", "checks"), [(2, 2), (0, 1)])
async def test_a_run_consolidates_on_its_cadence_and_before_the_end(writer, host, every, checks):
    thread = {
        "name": "The clock",
        "step": "setup",
        "statement": "Why does it strike?",
        "quote": "Then the clock struck",
    }
    host.always(
        "extract",
        lambda asked: {"facts": [fact("Town", re.findall(r"e\d+x time", asked.text)[-1])], "threads": [thread]},
    )
    writer.set(consolidate_every=every, drafts=1)
    await writer.write(4)
    assert len(host.calls("compare")) == checks
    assert any("1 thread with no payoff" in event.text for event in writer.events if isinstance(event, Noticed))


async def test_a_flashback_that_the_outline_plans_is_no_contradiction(writer, host):
    await read(writer, host, DEAD, "Tom nodded.")
    writer.project.change_outline(lambda units: [units[0], replace(units[1], cast=("Tom",))])
    assert not (await writer.do("contradictions")).contradictions


async def test_an_autonomous_run_mends_a_contradiction_and_reads_the_mended_text(writer, host):
    reads(host, *FACTS)
    judges(host, "contradiction", "only child", "brother")
    host.always("draft", lambda asked: f"{host.usual(asked)} {(ONLY, BROTHER)[asked.unit - 1]}")
    host.always("patch", {"edits": [{"find": "a brother", "replace": "a cousin"}]})
    await writer.write(2)
    assert "Mara Quill had a cousin." in writer.text(2)
    assert (await statements(writer), Canon(writer.project).unread()) == ([ONLY], [])


async def test_a_fact_on_another_page_is_compared_if_it_links_here(writer, host):
    brother = fact("Tom Ash", "Tom Ash was Mara's brother.", "relationship")
    await read(writer, host, ONLY, "Calm.", facts=(*FACTS, brother))
    typed(writer.project, writer.project.unit(2), brother["quote"])
    await writer.do("sync")
    judges(host, "contradiction", "only child", "brother")
    assert len((await writer.do("consolidate")).contradictions) == 1
