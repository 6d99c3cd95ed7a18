import pytest

from tests.craft.samples import CASES, PLAIN, saved, stately
from writingagent.craft.cards import Card
from writingagent.craft.exemplars import Passages, copied
from writingagent.craft.prose import Prose
from writingagent.domain.errors import BadInput

OFF_VOICE = "\n\n".join(CASES[f"sound-{name}"] for name in ("ferry", "piano", "orchard", "night-shift"))


async def teach(writer, tmp_path, words=6500, **options):
    return await writer.do("voice add", files=[saved(tmp_path / "mine.txt", stately(words))], **options)


def test_a_card_passes_its_author_and_says_what_a_stranger_does_differently():
    card = Card([stately(6500)])
    own, other = (card.compare(Prose(text)) for text in (stately(1000, seed=5), PLAIN))
    assert (own.passed, other.passed) == (True, False)
    assert other.excess == pytest.approx(other.baseline - other.score, abs=0.001) and other.excess > own.excess
    assert "over-use “a”" in " ".join(map(str, other.habits)) and not own.habits


def test_a_card_works_in_a_language_with_no_shipped_statistics():
    own, other = (
        "他走进院子，看见门开着，便坐下了。天色已晚，谁也没有来。",
        "我们必须认真研究这个问题！因为经济发展需要改革！",
    )
    card = Card([own * 300], "zh")
    assert [card.compare(Prose(text * 30)).passed for text in (own, other)] == [True, False]


async def test_too_little_text_is_said_and_not_gated(writer, host, tmp_path):
    writer.set(drafts=1)
    assert "too few" in (await teach(writer, tmp_path, 2500)).cards[0].shortfall
    host.always("draft", OFF_VOICE)
    await writer.write(chapters=1, words=450)
    critique = writer.project.manuscript.current(writer.project.unit(1)).critique
    assert not critique.blocking and "not gated" in critique.notes["voice"]
    assert any("too few" in event.sentence() for event in writer.events)


@pytest.mark.parametrize(
    ("gate", "patches", "left"), [("once", 1, []), ("strict", 2, ["voice-card"]), ("advise", 0, [])]
)
async def test_an_off_voice_draft_goes_to_the_reviser_with_the_ranked_list(writer, host, tmp_path, gate, patches, left):
    await teach(writer, tmp_path)
    writer.set(drafts=1, voice_gate=gate)
    host.always("draft", OFF_VOICE)
    host.once("patch", {"edits": [{"find": "He made her hold it.", "replace": "She was to hold it."}]})
    host.once("patch", {"edits": [{"find": "I dialled.", "replace": "I rang."}]})
    host.always("review", {"blocking": []})
    status = await writer.write(chapters=1, words=450)
    assert len(host.calls("patch")) == patches
    assert all("you over-use" in call.text or "you under-use" in call.text for call in host.calls("patch"))
    assert [finding.rule for finding in status.units[0].unresolved] == left


async def test_the_writer_sees_the_authors_passages_verbatim_and_may_not_copy_them(writer, host, tmp_path):
    await writer.do("voice add", files=[saved(tmp_path / "mine.md", PLAIN)], register="literary-fiction")
    writer.set(drafts=1, max_revisions=0, exemplars=5)

    def shown(asked):
        return [piece.partition("\n</example>")[0] for piece in asked.text.split("<example>\n")[1:]]

    host.always("draft", lambda asked: f"{host.usual(asked)}\n\n{' '.join(shown(asked)[0].split()[:14])}")
    status = await writer.write(chapters=1)
    passages = shown(host.calls("draft")[0])
    assert len(passages) == 5 and all(passage in PLAIN for passage in passages)
    assert [finding.rule for finding in status.units[0].unresolved] == ["copied"]


def test_passages_are_relevant_but_not_all_alike():
    ferry = CASES["sound-ferry"]
    texts = [ferry, ferry.replace("Tomas", "Luis"), CASES["sound-piano"], CASES["sound-dragon"], CASES["sound-post"]]
    first, second = Passages(texts).nearest("A brass bell comes by ferry from Vigo to the yard; a dragon sneezes", 2)
    assert "brass bell" in first and "dragon" in second


def test_a_copy_is_found_whatever_its_punctuation_but_a_common_phrase_is_not():
    source = "She had been saying it to the bathroom mirror since Tuesday, to no effect."
    text = "Well. SHE had been saying it — to the bathroom mirror — since Tuesday! She had been saying it."
    assert [text[a:b] for a, b in copied(text, [source])] == [text[6 : text.index("!")]]


async def test_each_register_has_its_own_card_and_essays_do_not_bind_a_novel(writer, host, tmp_path):
    await teach(writer, tmp_path, register="academic")
    shown = await writer.do(
        "voice add", files=[saved(tmp_path / "work.md", CASES["sound-minutes"])], register="business"
    )
    assert [(card.register, card.words > shown.cards[0].words) for card in shown.cards] == [
        ("academic", False),
        ("business", True),
    ]
    await writer.write(chapters=1)
    assert "scarcely be persuaded" not in host.calls("draft")[0].text
    assert any("samples are not used" in event.sentence() for event in writer.events)


async def test_samples_are_added_once_and_removed_to_the_trash(writer, tmp_path):
    await teach(writer, tmp_path, 200)
    [sample] = (await teach(writer, tmp_path, 200)).samples
    with pytest.raises(BadInput, match="nothing was added"):
        await writer.do("voice add", files=[saved(tmp_path / "a.md", PLAIN), saved(tmp_path / "b.md", "")])
    await writer.do("voice remove", name=sample.name)
    assert not (await writer.do("voice")).samples
    assert [p.read_text(encoding="utf-8").strip() for p in (writer.home.user_folder / "trash").rglob("*.md")] == [
        stately(200)
    ]


async def test_a_praised_passage_becomes_a_sample_and_its_chapter_is_no_copy_of_it(writer, host):
    text = CASES["sound-piano"]
    writer.book(text, by="engine")
    await writer.do("praise", passage=text[:300])
    with pytest.raises(BadInput, match="not in the text"):
        await writer.do("praise", chapter=1, passage="Words from elsewhere.")
    host.once("patch", {"edits": [{"find": "I dialled.", "replace": "I rang."}]})
    await writer.do("revise", chapter=1, instruction="Plainer.")
    assert f"<example>\n{text[:300].strip()}" in host.calls("patch")[0].text
    assert not writer.project.manuscript.current(writer.project.unit(1)).critique.blocking


async def test_drift_names_the_chapter_in_another_voice_and_tells_the_critic(writer, host):
    writer.book(*(stately(2000, seed) for seed in range(4)), PLAIN, by="engine")
    assert [found.unit for found in (await writer.do("voice drift")).units if found.drifts] == [5]
    host.once("patch", {"edits": [{"find": "I dialled.", "replace": "I rang."}]})
    await writer.do("revise", chapter=5, instruction="Plainer.")
    assert "has drifted" in host.calls("review")[0].text
