"""Changing something earlier is safe: memory, prompts and exports follow, and nothing else moves."""

from msgspec.structs import replace

from bench.standin.answers import FLAW, MENDED, fact, filler
from tests.support import typed
from writingagent.domain.errors import Paused
from writingagent.domain.questions import Absent


async def remembered(writer):
    return [known.statement for known in (await writer.do("memory")).facts]


async def written(writer, chapters):
    writer.set(drafts=1)
    writer.session.yes = True
    return await writer.write(chapters=chapters, words=100)


async def test_a_hand_edit_reaches_memory(writer):
    await written(writer, 1)
    path = writer.project.manuscript.path(writer.project.unit(1))
    path.write_text(path.read_text("utf-8").replace(fact(1), "Mara Quill kept a parrot."), "utf-8")
    await writer.do("sync")
    assert await remembered(writer) == ["Mara Quill kept a parrot."]


async def test_redoing_the_first_chapter_knows_nothing_of_deleted_ones(writer, host):
    await written(writer, 3)
    for number in (3, 2):
        await writer.do("chapter delete", chapter=number)
    await writer.do("chapter redo", chapter=1)
    start = len(host.asked)
    await writer.do("run")
    assert await remembered(writer) == [fact(1)]
    assert host.asked[start:] and not any("k2x" in call.text or "k3x" in call.text for call in host.asked[start:])


async def test_dropping_the_later_chapters_returns_memory_to_where_it_was(writer):
    await written(writer, 4)
    await writer.do("rewind", to=2, drop=True)
    assert await remembered(writer) == [fact(1), fact(2)]
    assert len((await writer.do("run")).units) == 2


async def test_an_edit_of_the_outline_in_mid_run_governs_the_draft_that_is_kept(writer, host):
    def edit(_):
        writer.project.change_outline(lambda units: [units[0], replace(units[1], purpose="The mill burns.")])

    host.once("review", edit)
    await written(writer, 2)
    assert "Purpose: The mill burns." in host.calls("draft", 2)[-1].text


async def test_a_style_note_rewrites_nothing_that_is_finished(writer, host):
    await written(writer, 2)
    texts, start = [writer.text(1), writer.text(2)], len(host.asked)
    await writer.do("steer", note="Make it colder. No exclamation marks.")
    await writer.do("run")
    assert [writer.text(1), writer.text(2)] == texts
    assert {call.step for call in host.asked[start:]} <= {"learn"}


async def test_a_chapter_drafted_while_the_author_fixed_the_one_before_is_drafted_again(writer, host):
    def edit(_):
        typed(writer.project, writer.project.unit(1), "\n\n".join([*filler(100, 1), "The mill burned."]))

    host.once("draft", None, edit)
    await written(writer, 2)
    assert "The mill burned." in host.calls("draft", 2)[-1].text and "The mill burned." in writer.text(1)


async def test_an_accepted_revision_reaches_the_export(writer, tmp_path):
    writer.book(f"She waited. {FLAW}")
    writer.answers(diff=["accept"])
    await writer.do("revise", chapter=1, instruction="Mend the tide.")
    await writer.do("export", formats=["txt"], output=tmp_path / "book.txt")
    assert MENDED in (tmp_path / "book.txt").read_text("utf-8")


async def test_walking_away_from_two_drafts_pays_for_neither_again(writer, host):
    class Leaving(Absent):
        present = True

        async def ask(self, question):
            raise Paused(question.kind)

    await writer.write(command="new", chapters=1, words=100)
    writer.session.author = Leaving()
    assert (await writer.do("run")).paused == "drafts"
    writer.answers(drafts=["2"])
    assert (await writer.do("run")).phase == "done" and len(host.calls("draft")) == 2


async def test_a_changed_setting_reaches_the_open_book(writer, host):
    await writer.write(command="new", chapters=1, words=100)
    await writer.do("config", key="drafts", value="3")
    await writer.do("run")
    assert len(host.calls("draft")) == 3
