import pytest

from writingagent.craft.conventions import Conventions, conventions_of
from writingagent.craft.prose import Prose
from writingagent.craft.registers import register_for
from writingagent.domain.book import Plan
from writingagent.domain.settings import Settings


@pytest.mark.parametrize(
    ("genre", "topic", "tone", "register"),
    [
        ("comic mystery", "A fete.", "", "comic-fiction"),
        ("literary fiction", "A five-chapter comic mystery, set at a fete.", "", "comic-fiction"),
        ("mystery", "A fete.", "Warm and funny, and dry.", "comic-fiction"),
        ("literary fiction", "A trial.", "Dry, vain, exact and funny, with grief held under.", "literary-fiction"),
        ("village tale", "A cosy mystery about a fete.", "", "genre-fiction"),
        ("mystery", "A fete.", "Grave, with one comic witness.", "genre-fiction"),
        ("mystery", "A fete.", "Bleak and never funny.", "genre-fiction"),
        ("literary fiction", "A comedy club closes.", "", "literary-fiction"),
        ("comic picture book", "A goat.", "", "children"),
    ],
)
def test_the_register_follows_the_brief(genre, topic, tone, register):
    plan = Plan(genre=genre, body=f"## Topic\n\n{topic}\n\n## Tone\n\n{tone}")
    assert register_for(plan, Settings()).id == register


@pytest.mark.parametrize(
    ("language", "brief", "spelling", "quotes"),
    [
        ("en", "British spelling and single quotation marks.", "British", "single"),
        ("en-GB", "American English, not British spelling. No single quotes.", "American", ""),
        ("en-GB", "Single quotes, and double quotes within them.", "British", "single"),
        ("en", "- British spelling or American spelling? Answer: US spelling", "American", ""),
        ("en", "A British spy, single again.", "", ""),
        ("fr", "Single quotes.", "", ""),
    ],
)
def test_conventions_are_read_from_the_brief(language, brief, spelling, quotes):
    plan = Plan(language=language, body=f"## The author's brief\n\n{brief}")
    assert conventions_of(plan) == Conventions(spelling, quotes)


def test_names_quotations_within_speech_and_apostrophes_are_no_departure():
    text = "‘He said “go,” at Pearl Harbor,’ said the boys’ aunt.\n\nShe tires of it. “It’s gray,” he said."
    marks = Conventions("British", "single").departures(Prose(text))
    assert [text[mark.start : mark.end] for mark in marks] == ["gray", "“It’s gray,”"]


async def test_the_example_obeys_the_brief_and_a_draft_that_does_not_is_patched(writer, host):
    writer.set(drafts=1, table_read="off")
    host.once("draft", lambda asked: host.answers.prose(asked).replace('"', "'") + " The sea was grey.")
    host.once("patch", {"edits": [{"find": "grey", "replace": "gray"}]})
    await writer.write(chapters=1, words=60, requirements="American spelling, single quotes.")
    sent = host.calls("draft")[0].text
    assert "had labeled the keys" in sent and "‘That was there when I bought the place,’" in sent
    assert writer.text(1).endswith("The sea was gray.")
