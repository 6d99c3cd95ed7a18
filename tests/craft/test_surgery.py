import pytest

from bench.standin.answers import FLAW, MENDED
from tests.craft.samples import CASES, SLOP
from writingagent.craft.layers import Register
from writingagent.craft.lexicon import lexicon_of
from writingagent.craft.library import Library
from writingagent.craft.lint import Linter
from writingagent.craft.surgery import Surgeon
from writingagent.domain.anchors import Anchor
from writingagent.domain.critique import Finding

FLAGGED = 'It is worth noting that Ames sold 40 of the three hundred `v2` pumps as "seconds" [@ames].'
MENDED_WELL = 'Ames sold 40 of the three hundred `v2` pumps as "seconds" [@ames].'
FILLER = "Needless to say, nobody came."
TEXT = f"The yard shut in May. {FLAGGED} {FILLER} The gate rusted."


def permits(find, replacement, *others):
    findings = [Finding("voice", "Filler.", Anchor(quote), rule="tells") for quote in (FLAGGED, FILLER)]
    linter = Linter(Library().get(Register, "nonfiction"), lexicon_of(Library()))
    return Surgeon(TEXT, [*findings, *others], linter).permits(find, replacement)


def edits(*pairs):
    return {"edits": [{"find": find, "replace": replacement} for find, replacement in pairs]}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("40", "50"), ("three hundred ", ""), ("Ames", "He"), (" [@ames]", ""), ("`v2`", "`v3`"),
        ("seconds", "rejects"),
        ("pumps", "pumps in 1990"), ("Ames", "It is worth noting that Ames"), ("pumps", "seamless pumps"),
    ],
)  # fmt: skip
def test_an_edit_that_loses_a_fact_or_keeps_the_fault_is_refused(old, new):
    assert permits(FLAGGED, MENDED_WELL)
    assert not permits(FLAGGED, MENDED_WELL.replace(old, new))


def test_filler_may_be_deleted_but_only_flagged_sentences_change():
    assert permits(FILLER, "")
    assert permits(f"{FILLER} The gate rusted.", "Nobody came. The gate rusted.")
    assert not permits(f"{FILLER} The gate rusted.", "Nobody came. The gate fell.")
    assert not permits("The gate rusted.", "The gate fell.")
    assert permits(
        "The gate rusted.", "The gate fell.", Finding("continuity", "It is wooden.", Anchor("The gate rusted."))
    )


async def test_a_draft_full_of_tells_is_patched_once_and_never_drafted_again(writer, host):
    host.once("draft", None, None, SLOP)
    host.once("patch", edits(("And for now, that was enough.", ""), ("The letter lay waiting.", "A tapestry hung.")))
    await writer.write(chapters=3, words=120)
    assert (len(host.calls("draft", 2)), len(host.calls("patch"))) == (1, 1)
    assert writer.text(2) == SLOP.removesuffix(" And for now, that was enough.")
    assert "over the mark" in writer.project.manuscript.current(writer.project.unit(2)).critique.notes["voice"]


async def test_a_patch_that_mends_nothing_is_not_paid_for_again_or_put_to_the_author(writer, host):
    writer.set(drafts=1)
    host.once("draft", SLOP)
    await writer.write(command="new", chapters=1, words=120)
    status = await writer.do("run")
    assert (status.phase, len(host.calls("patch")), writer.text(1)) == ("done", 1, SLOP)


@pytest.mark.parametrize("passes", [True, False])
async def test_a_stray_tell_rides_along_with_the_critics_patch(writer, host, passes):
    writer.set(drafts=1, craft_passes=passes)
    host.once("draft", f"{CASES['sound-ferry']}\n\n{FILLER} {FLAW}", f"{CASES['sound-piano']} {FILLER}")
    await writer.write(chapters=2, words=130)
    [patch] = host.calls("patch")
    assert (f"Where: {FILLER}" in patch.text) == passes and MENDED in writer.text(1)


@pytest.mark.parametrize(
    ("sentence", "mended", "mode"),
    [("The {} was opened by the clerk on duty.", "The clerk on duty opened the {}.", "article"),
     ("She noticed that the {} had come loose.", "The {} had come loose.", "book")],
)  # fmt: skip
async def test_passives_and_filter_verbs_have_passes_of_their_own(writer, host, sentence, mended, mode):
    things = ("door", "gate", "lid", "hatch", "till", "box", "drawer", "window", "trunk", "safe", "case", "bag", "tin")
    writer.set(drafts=1)
    host.once("draft", " ".join(map(sentence.format, things)))
    host.once("patch", edits((sentence.format("door"), mended.format("door"))))
    await writer.write(chapters=1, words=100, mode=mode)
    assert writer.text(1).startswith(mended.format("door"))


async def test_the_authors_own_sentences_are_never_flagged(writer, host):
    writer.book(f"{SLOP}\n\n{FLAW}")
    await writer.do("revise", chapter=1, instruction="Mend the tide.")
    revised = writer.project.history(writer.project.unit(1)).versions[-1]
    assert [(f.rule, f.blocking) for f in revised.critique.findings if f.gate == "voice"] == [("tell-score", False)]
    assert len(host.calls("patch")) == 1


async def test_the_critic_is_given_the_metrics(writer, host):
    await writer.write(chapters=1)
    assert "varying by" in host.calls("review")[0].text.rpartition("</draft>")[2]
