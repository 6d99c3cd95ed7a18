import pytest

from writingagent.domain.critique import STORY_SCORES, Critique


def critique(writer, number=1):
    return writer.project.manuscript.current(writer.project.unit(number)).critique


@pytest.mark.parametrize(
    ("mode", "names"), [("book", STORY_SCORES), ("article", ("insight", "clarity", "structure", "evidence"))]
)
async def test_a_story_and_an_argument_are_scored_on_their_own_terms(writer, host, mode, names):
    await writer.write(chapters=1, words=60, mode=mode)
    assert tuple(critique(writer).scores) == names
    assert ("planted paragraphs" in host.calls("review")[0].text) == (mode == "book")
    assert bool(host.calls("check")) == bool(host.calls("tableread")) == (mode == "book")


async def test_one_weak_score_sends_a_story_back_with_the_critics_reason(writer, host):
    writer.set(drafts=1, table_read="off")
    host.once("review", {"pace": {"note": "The inquest is told twice.", "score": 2}, "voice": 5})
    await writer.write(chapters=1, words=60)
    assert "Pace is 2 of 5, and 3 is needed. The inquest is told twice." in host.calls("rewrite")[0].text


def test_stories_are_ranked_from_their_lowest_score_up():
    def scored(*scores):
        return Critique(scores=dict(zip(STORY_SCORES, scores, strict=True)))

    assert scored(5, 5, 2, 5, 5).rank < scored(3, 3, 3, 3, 3).rank < scored(3, 3, 4, 3, 3).rank
    assert scored(5, 5, 2, 5, 5).deciding == ("pace", 2)


async def test_advice_reaches_later_writers_once_and_a_passing_slip_does_not(writer, host):
    writer.set(drafts=1, table_read="off")
    nits = [{"note": "The joke is explained.", "advice": "Let a joke stand."}, {"note": "A comma is astray."}]
    host.always("review", {"nits": nits})
    await writer.write(chapters=4, words=60)
    first, *_, last = (asked.text for asked in host.calls("draft"))
    assert (first.count("Let a joke stand."), last.count("Let a joke stand.")) == (0, 1)
    assert "comma is astray" not in last


@pytest.mark.parametrize(
    ("mode", "setting", "promoted"), [("book", "auto", False), ("book", "true", True), ("article", "auto", True)]
)
async def test_a_story_is_promoted_only_if_that_is_asked(writer, mode, setting, promoted):
    writer.set(auto_promote=setting, table_read="off")
    await writer.write(chapters=1, words=60, mode=mode)
    folder = writer.project.folder
    assert (folder / "promo").exists() == (folder / "reports" / "seo.md").exists() == promoted
