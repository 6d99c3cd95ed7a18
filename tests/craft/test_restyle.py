import pytest

from bench.standin import Raw
from writingagent.domain.errors import BadInput, Paused

TEXTS = "She paid Tomas 40 crowns for the boat.", "The boat sank at the mooring that night."


def revoiced(asked):
    return asked.drafts[-1].replace("boat", "vessel")


def on_disk(project):
    return {p: p.read_bytes() for name in ("chapters", "versions") for p in (project.folder / name).rglob("*.*")}


async def test_a_piece_is_revoiced_into_a_copy(writer, host):
    original = writer.book(*TEXTS)
    before = on_disk(original)
    host.always("rewrite", revoiced)
    result = await writer.do("restyle", persona="wildean")
    assert (result.id, result.original, result.restyled) == (writer.project.id, original.id, 2)
    assert [writer.text(1), writer.text(2)] == [text.replace("boat", "vessel") for text in TEXTS]
    assert on_disk(original) == before and "persona" not in original.own_settings
    assert all("Lord Amory" in call.text for call in host.calls("rewrite")) and len(host.calls("review")) == 2


async def test_a_chapter_that_loses_a_name_or_number_is_tried_again_then_left(writer, host):
    writer.book(*TEXTS)
    host.always("rewrite", lambda asked: revoiced(asked).replace("Tomas 40", "him some"))
    result = await writer.do("restyle", register="genre-fiction")
    assert list(result.left) == [1] and writer.text(1) == TEXTS[0] and "vessel" in writer.text(2)
    assert "40, Tomas" in host.calls("rewrite", 1)[1].text


async def test_an_interrupted_restyle_finishes_the_same_copy_without_paying_twice(writer, host):
    writer.set(fallback_model="off")
    writer.book(*TEXTS)
    refusal = Raw(status=402, body={"error": {"message": "Insufficient credits"}})
    host.always("rewrite", lambda asked: refusal if asked.unit == 2 else revoiced(asked))
    with pytest.raises(Paused, match="`restyle` again"):
        await writer.do("restyle", persona="wildean")
    host.always("rewrite", revoiced)
    assert (await writer.do("restyle")).restyled == 2
    assert (len(writer.home.project_ids()), len(host.calls("rewrite", 1)), len(host.calls("review", 1))) == (2, 1, 1)


async def test_a_request_that_cannot_be_met_makes_no_copy(writer):
    writer.book(*TEXTS)
    for arguments, cause in (
        ({}, "Say what voice"),
        ({"persona": "punchy-copywriter"}, "dropped"),
        ({"mine": True}, "samples"),
    ):
        with pytest.raises(BadInput, match=cause):
            await writer.do("restyle", **arguments)
    assert len(writer.home.project_ids()) == 1
