"""What the writer, the critic and the reviser are shown."""

from itertools import pairwise

import pytest

from bench.standin.answers import FLAW, MENDED, filler
from tests.canon.records import fact, reads
from writingagent.domain.book import Section
from writingagent.engine.draft.allowance import size_of, standing_within
from writingagent.engine.draft.memory import first_verbatim
from writingagent.hosts.bodies import body_for
from writingagent.hosts.catalog import catalog
from writingagent.hosts.notebook import Learnt
from writingagent.hosts.protocol import Message, Request

CALM = "\n\n".join(filler(300, "calm"))
OWNED = "Mara Quill owned twelve goats."
TO_NINE = {"edits": [{"find": "twelve goats", "replace": "nine goats"}]}


async def test_draft_review_and_patch_share_the_outline_and_the_whole_book_so_far(writer, host):
    host.answers.flawed = (3,)
    writer.set(drafts=1)
    await writer.write(4, words=400)
    draft, review, patch = (host.calls(step, 3)[0] for step in ("draft", "review", "patch"))
    prefix = draft.text.partition("Your task:")[0]
    assert all(part in prefix for part in (writer.text(1), writer.text(2), "4. Day 4", "Not yet to be told"))
    assert all(call.text.startswith(prefix) and "response_format" not in call.body for call in (review, patch))
    assert host.calls("draft", 4)[0].text.startswith(prefix[: prefix.index(writer.text(2))] + writer.text(2))
    assert "only these places have changed" in host.calls("review", 3)[1].text


def test_old_chapters_are_dropped_several_at_a_time():
    starts = [first_verbatim(dict.fromkeys(range(n), "word " * 2000), lambda _: 22_000) for n in range(1, 41)]
    assert all(1 <= n - start <= 8 for n, start in enumerate(starts, 1))
    assert {later - earlier for earlier, later in pairwise(starts)} == {0, 4}


def test_a_long_standing_section_is_cut_for_a_small_window_and_a_short_one_is_not():
    sections = [Section("Bible", "lore " * 4000), Section("Voice", "Plain.")]
    assert standing_within(sections, 30_000, 0) == sections
    cut = standing_within(sections, 4000, 0)
    assert (cut[1], size_of(cut) < 2500) == (sections[1], True)


async def test_a_schema_is_enforced_once_a_reply_fails_to_parse(writer, host):
    writer.book(f"{CALM}\n\n{OWNED}", by="engine")
    host.once("patch", "I would change the number.", TO_NINE)
    await writer.do("revise", chapter=1, instruction="Nine goats.")
    assert ["response_format" in call.body for call in host.calls("patch")] == [False, True]
    assert "nine goats" in writer.text(1)


async def test_a_small_window_has_its_schema_enforced(writer, host):
    host.window = 12_000
    writer.book(OWNED, by="engine")
    await writer.do("revise", chapter=1, instruction="Nine goats.")
    assert "response_format" in host.calls("patch")[0].body


def test_each_shared_part_is_a_block_and_the_last_three_are_marked(writer):
    messages = Message("system", ("Rules",)), Message("user", ("One", "Two", "Three", "Canon", "", "Task"), 4)
    body = body_for(Request("any", messages, 100), catalog(writer.home).hosts["openrouter"], Learnt(), {})
    blocks = body["messages"][1]["content"]
    assert ["cache_control" in block for block in blocks] == [False, True, True, True, False]
    assert "".join(block["text"] for block in blocks) == messages[1].text


async def test_a_misquoted_edit_does_not_discard_the_others(writer, host):
    writer.book(f"{OWNED}\n\nThe gate was green.", by="engine")
    wrong, right = (
        {"find": words, "replace": "The gate was red."} for words in ("A green gate.", "The gate was green.")
    )
    host.once("patch", {"edits": [*TO_NINE["edits"], wrong]}, {"edits": [right]})
    await writer.do("revise", chapter=1, instruction="Nine goats, and a red gate.")
    assert writer.text(1) == "Mara Quill owned nine goats.\n\nThe gate was red."


async def test_a_revision_sees_what_is_later_and_is_read_into_canon_when_it_lands(writer, host):
    sold, nine = "Mara Quill sold all twelve goats.", OWNED.replace("twelve", "nine")
    reads(host, *(fact("Mara Quill", line, "possession") for line in (OWNED, sold, nine)))
    writer.book(f"{CALM}\n\n{OWNED}", "Calm.", sold, by="engine")
    await writer.do("sync")
    host.once("patch", TO_NINE)
    await writer.do("revise", chapter=1, instruction="Nine goats.")
    for call in (host.calls("patch")[0], host.calls("review")[0]):
        assert "What LATER chapters tell" in call.text
        assert f"{sold} (chapter 3)" in call.text.partition("Canon from LATER")[2]
        assert f"Chapter 3:\n- {sold}" in call.text.partition("Sentences from LATER")[2]
    assert all(part.text in host.calls("patch")[0].text for part in (await writer.do("shown", chapter=1)).sections)
    assert nine in host.calls("extract")[-1].text
    assert (await writer.do("sync")).read == ()


async def test_a_change_of_character_is_a_rewrite_with_the_whole_memory(writer, host):
    writer.book("The first tide.", "The second tide.", f"{CALM}\n\n{FLAW}", by="engine")
    host.once("patch", {"needs_rewrite": True, "edits": [{"find": FLAW, "replace": "She scowled."}]})
    await writer.do("revise", chapter=3, instruction="Make her crueller.")
    asked = host.calls("rewrite")[0].text
    assert ("The text of chapter 1" in asked, "in earnest" in asked, "smallest edits" in asked) == (True, True, False)
    assert MENDED in writer.text(3)


@pytest.mark.parametrize("mended", [True, False])
async def test_a_revision_that_fails_its_gate_is_patched_or_waits(writer, host, mended):
    writer.book(f"{CALM}\n\n{OWNED}", by="engine")
    host.once("patch", {"edits": [{"find": OWNED, "replace": FLAW}]})
    host.always("patch", None if mended else {"edits": []})
    result = await writer.do("revise", chapter=1, instruction="Speak of the tide.")
    assert writer.text(1).endswith(MENDED if mended else OWNED)
    assert (result.exit_status, len(writer.project.reviews.waiting())) == ((0, 0) if mended else (3, 1))
    if not mended:
        assert not host.calls("extract")
        await writer.do("review", accept=True)
        assert FLAW in host.calls("extract")[0].text
