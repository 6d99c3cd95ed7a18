"""Outside edits land at seeded moments of a run: while a call is in flight, as a real author's would."""

import random
import threading
from contextlib import suppress

import pytest

from writingagent.brain import files
from writingagent.brain.home import Home
from writingagent.domain.errors import Conflict

CHAPTERS = 6


def save(path, change):
    """Save as an editor does, which knows nothing of the engine's locks."""
    files.update(path, change)


def meddle(project, dice, words):
    """Make one edit that bears on the next draft, and return the file and whether it is a chapter."""
    chapters = [chapter.path for _, chapter in project.manuscript.chapters()]
    kind = dice.choice(["plan", "outline", "page", *["chapter"] * 3 * bool(chapters)])
    if kind == "chapter":
        path = dice.choice(chapters)
        save(
            path,
            lambda text: dice.choice(
                [f"{words}\n\n{text}", f"{text}\n{words}\n", text.replace(". ", f". {words} ", 1)]
            ),
        )
    elif kind == "outline":
        save(path := project.folder / "outline.md", lambda text: text.replace("- purpose: ", f"- purpose: {words} "))
    elif kind == "page":
        pages = [*files.pages_in(project.folder / "canon" / "characters"), project.folder / "canon" / "world_rules.md"]
        save(path := dice.choice(pages), lambda text: f"{text}\n- {words}\n")
    else:
        save(path := project.folder / "plan.md", lambda text: f"{text}\n{words}\n")
    return path, kind == "chapter"


@pytest.mark.parametrize("seed", range(4))
async def test_no_outside_edit_is_lost_and_each_reaches_the_next_prompt_and_export(writer, host, tmp_path, seed):
    host.answers.flawed = (2, 4, 5)
    await writer.write(CHAPTERS, command="new")
    project, dice, edits, turn = (
        Home(writer.environment).open(writer.project.id),
        random.Random(seed),
        [],
        threading.Lock(),
    )

    def meddling(asked):
        with turn:
            if len(edits) < 6 and asked.unit < CHAPTERS - 1 and dice.random() < 0.35:
                words = f"Mara Quill kept the token numbered {len(edits)}z."
                path, is_chapter = meddle(project, dice, words)
                edits.append((words, path, is_chapter, {call.unit for call in host.calls("draft")}))

    host.always("*", meddling)
    status = await writer.do("run", autonomous=True)
    assert [unit.state for unit in status.units] == ["committed"] * CHAPTERS
    await writer.do("export", formats="md", output=tmp_path / "book.md")
    assert len(edits) >= 2
    for words, path, is_chapter, begun in edits:
        assert words in files.read(path)
        assert not is_chapter or words in files.read(tmp_path / "book.md")
        # One more draft may have been on its way to the host when the file was saved.
        for asked in host.calls("draft", max(begun, default=0) + 2)[:1]:
            assert words in asked.text


async def test_an_edit_to_a_page_or_an_old_chapter_is_in_the_very_next_prompt(writer, host):
    await writer.write(5, command="new")
    writer.set(drafts=1, approve_each=True)
    writer.answers(outline=["accept"], escalation=["approve"] * 3 + ["stop"])
    await writer.do("run", manual=True)
    project, before = writer.project, len(host.asked)
    save(project.manuscript.path(project.unit(1)), lambda text: f"The well ran dry.\n\n{text}")
    save(project.folder / "canon" / "characters" / "jonas-reed.md", lambda text: f"{text}\nHe cannot swim.\n")
    await writer.do("revise", chapter=3, instruction="Tighten it.")
    assert "The well ran dry." in host.asked[before].text
    assert "He cannot swim." in host.asked[before].text


@pytest.mark.parametrize("clashing", [False, True])
async def test_an_edit_made_while_the_engine_revises_the_same_chapter_is_merged_or_put_to_the_author(
    writer, host, clashing
):
    project = writer.book("The gull cried.\n\nThe tide rose.", by="engine")
    mine = ("gull", "tern") if clashing else ("tide", "moon")

    def patch(_):
        save(project.manuscript.path(project.unit(1)), lambda text: text.replace(*mine))
        return {"edits": [{"find": "cried", "replace": "wheeled"}]}

    host.once("patch", patch)
    with suppress(Conflict):
        await writer.do("revise", chapter=1, instruction="Quieter.")
    assert writer.text(1) == (
        "The tern cried.\n\nThe tide rose." if clashing else "The gull wheeled.\n\nThe moon rose."
    )
    assert len(project.reviews.waiting()) == clashing
