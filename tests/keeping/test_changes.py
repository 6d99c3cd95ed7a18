"""A change lands whole or waits, takes only its own edits to the text as it stands, and is one undo."""

import os
import shutil
import textwrap

import pytest

from bench.standin import Raw
from bench.standin.answers import filler
from tests.keeping.killing import killed_at
from tests.support import hands, typed
from writingagent.brain import files
from writingagent.brain.home import Home
from writingagent.brain.sitting import Page, Sitting
from writingagent.canon.store import Canon
from writingagent.domain.errors import BadInput
from writingagent.domain.events import Noticed
from writingagent.domain.questions import Answer

LETTER = ["She opened the letter.", "“No.”", "He asked her again.", "“No.”", "She burned the house.", "He went to sea."]


def chapter(number, paragraphs=4):
    lines = (f"Mara walked the quay for time {number}{n} and counted boat c{number}p{n}." for n in range(paragraphs))
    return "\n\n".join(lines)


def patch(host, *pairs):
    host.once("patch", {"edits": [{"find": old, "replace": new} for old, new in pairs]})


def path(writer, number):
    return writer.project.manuscript.path(writer.project.unit(number))


def told(writer):
    return " ".join(event.text for event in writer.events if isinstance(event, Noticed))


def whole(writer):
    return [(unit.title, text.text) for unit, text in writer.project.manuscript.chapters()]


@pytest.fixture
def book(writer):
    writer.set(max_revisions=0)
    writer.book(*map(chapter, (1, 2, 3, 4)), by="imported")
    return writer


@pytest.mark.parametrize(
    "edit",
    [
        ("She burned the house.\n\nHe went to sea.", "He went to sea.\n\nShe burned the house."),
        ("He asked her again.\n\n“No.”", "He asked her again."),
        ("He went to sea.", "He went to sea.\n\nNone of it had happened."),
        ("She opened the letter.", "It was Monday.\n\nShe opened the letter."),
        ("He went to sea.", "He went to sea. It was cold."),
    ],
)
async def test_the_authors_words_are_not_moved_dropped_or_given_neighbours_unasked(writer, host, edit):
    writer.book(text := "\n\n".join(LETTER), by="imported")
    patch(host, edit)
    assert (await writer.do("revise", chapter=1, instruction="Tighten it.")).exit_status == 3
    assert writer.text(1) == text
    await writer.do("review", accept=True)
    assert writer.text(1) == text.replace(*edit)


async def test_the_engines_own_paragraph_beside_the_authors_is_changed_unasked(writer, host):
    project = writer.book(chapter(1), by="engine")
    typed(project, project.unit(1), chapter(1) + "\n\nMy own last line.")
    patch(host, ("c1p3", "seven"))
    assert (await writer.do("revise", chapter=1, instruction="Count.")).changed


async def test_a_locked_chapter_of_the_engines_changes_only_by_an_accepted_edit(writer, host):
    writer.book(chapter(1), by="engine")
    await writer.do("chapter lock", chapter=1)
    patch(host, ("c1p3", "seven"))
    assert (await writer.do("revise", chapter=1, instruction="Count.")).exit_status == 3
    assert writer.text(1) == chapter(1)


@pytest.mark.parametrize("hand", ["edited", "assisted"])
async def test_words_that_both_have_had_a_hand_in_are_the_authors(writer, host, hand):
    project = writer.book("The tide came in over the flats at dusk.", by="engine" if hand == "edited" else "author")
    typed(
        project,
        project.unit(1),
        "The tide came in over the flats at dawn.",
        by="author" if hand == "edited" else "engine",
    )
    assert {hand for hand, _ in project.manuscript.current(project.unit(1)).spans} == {hand}
    patch(host, ("flats", "marsh"))
    assert (await writer.do("revise", chapter=1, instruction="A marsh.")).exit_status == 3
    assert "flats" in writer.text(1)


async def test_a_draft_that_the_model_never_finished_is_not_passed_as_done(writer, host):
    host.always("draft", lambda asked: Raw("\n\n".join(filler(60, len(host.asked))) + " And then she", "length"))
    writer.set(max_revisions=0, drafts="1")
    status = await writer.write(chapters=1, words=50)
    assert "unfinished" in [finding.rule for finding in status.units[0].unresolved]


async def test_a_save_made_at_the_last_moment_is_not_written_over(book, monkeypatch):
    target, real = path(book, 2), os.fsync

    def saving_meanwhile(descriptor):
        if any("seven" in spare.read_text() for spare in target.parent.glob(".*.tmp")):
            monkeypatch.setattr(os, "fsync", real)
            target.write_text(chapter(2) + "\n\nTyped at that very moment.\n")
        real(descriptor)

    monkeypatch.setattr(os, "fsync", saving_meanwhile)
    await book.do("edit", chapter=2, find="c2p1", text="seven")
    await book.do("status")
    assert book.text(2) == chapter(2).replace("c2p1", "seven") + "\n\nTyped at that very moment."


async def test_the_second_copy_of_a_sentence_is_the_one_revised(writer, host):
    writer.book("\n\n".join(LETTER), by="engine")
    with pytest.raises(BadInput, match="stands 2 times"):
        await writer.do("revise", chapter=1, instruction="Relent.", passage="“No.”")
    patch(host, ("“No.”", "“Yes.”"))
    await writer.do("revise", chapter=1, instruction="Relent.", passage="“No.”", occurrence=2)
    assert writer.text(1).split("\n\n")[1:4:2] == ["“No.”", "“Yes.”"]


async def test_two_edits_in_one_paragraph_are_decided_apart_and_an_undecided_one_waits(book, host):
    patch(host, ("walked the quay for time 10", "paced the quay for time 10"), ("c1p0", "seven"), ("c1p2", "nine"))
    book.answers(diff=[Answer("some", "2", later=(3,))])
    await book.do("revise", chapter=1, instruction="Vary it.")
    assert book.text(1) == chapter(1).replace("c1p0", "seven")
    await book.do("review", accept=True)
    assert book.text(1) == chapter(1).replace("c1p0", "seven").replace("c1p2", "nine")
    await book.do("undo")
    assert book.text(1) == chapter(1)


async def test_a_waiting_change_follows_its_words_into_another_chapter(book, host):
    patch(host, ("c1p3", "seven"))
    await book.do("revise", chapter=1, instruction="Count.")
    await book.do("chapter split", chapter=1, at="3")
    await book.do("edit", chapter=2, find="time 13", text="the last time")
    await book.do("review", chapter=2, accept=True)
    assert book.text(2).endswith("for the last time and counted boat seven.")


async def test_an_edit_that_clashes_is_asked_about_again_and_the_rest_lands(book, host):
    patch(host, ("c1p0", "seven"), ("c1p2", "nine"))
    await book.do("revise", chapter=1, instruction="Count.")
    await book.do("edit", chapter=1, find="c1p0", text="mine")
    again = await book.do("review", accept=True)
    assert book.text(1) == chapter(1).replace("c1p0", "mine").replace("c1p2", "nine")
    assert [hunk.text for hunk in again.shown.blocks[-1].edits] == ["seven"]


async def test_undoing_a_split_keeps_what_was_cut_and_changed_since(book):
    await book.do("edit", chapter=1, after=2, text="* * *")
    split = await book.do("chapter split", chapter=1, at="4")
    await book.do("edit", chapter=2, paragraph=2, text="")
    await book.do("edit", chapter=1, find="c1p0", text="seven")
    await book.do("undo", step=split.step)
    first, second, third, _ = chapter(1).replace("c1p0", "seven").split("\n\n")
    assert book.text(1).split("\n\n") == [first, second, "* * *", third]


async def test_undoing_a_merge_gives_each_half_what_was_typed_in_it(book):
    await book.do("chapter merge", chapter=2)
    path(book, 2).write_text(book.text(2).replace("c2p1", "seven").replace("c3p0", "nine"))
    await book.do("undo")
    assert [book.text(2), book.text(3)] == [chapter(2).replace("c2p1", "seven"), chapter(3).replace("c3p0", "nine")]


async def test_an_undo_leaves_words_changed_since_and_asks(book):
    await book.do("edit", chapter=1, find="c1p0", text="seven")
    path(book, 1).write_text(book.text(1).replace("seven", "nine"))
    assert "review" in (await book.do("undo")).message and "nine" in book.text(1)
    await book.do("review", accept=True)
    assert book.text(1) == chapter(1)


@pytest.mark.parametrize(
    ("command", "arguments"),
    [
        ("chapter merge", {}),
        ("chapter split", {"at": "3"}),
        ("edit", {"find": "c2p1", "text": "seven"}),
        ("edit", {"after": 1, "text": "A paragraph that the other editor never saw."}),
    ],
)
async def test_a_stale_editor_adds_only_its_own_edits_however_often_it_saves(book, command, arguments):
    file, buffer = path(book, 2), book.text(2)
    await book.do(command, chapter=2, **arguments)
    wanted = whole(book)
    for old, new in (("c2p3", "eleven"), ("c2p0", "twelve")):
        file.write_text(buffer := buffer.replace(old, new))
        await book.do("status")
        wanted = [(title, text.replace(old, new)) for title, text in wanted]
        assert whole(book) == wanted
    assert "older text" in told(book) and not book.project.reviews.waiting()


async def test_a_stale_save_of_a_chapter_that_was_merged_away_reaches_its_words(book):
    file, buffer = path(book, 3), book.text(3)
    await book.do("chapter merge", chapter=2)
    file.write_text(buffer.replace("c3p1", "seven"))
    await book.do("status")
    assert "seven" in book.text(2) and "c3p1" not in book.text(2) and not file.exists()


async def test_going_back_by_hand_is_not_taken_for_a_stale_save(book, git):
    await book.do("edit", chapter=2, find="c2p1", text="seven")
    path(book, 2).write_text(chapter(2))
    await book.do("status")
    assert book.text(2) == chapter(2) and "restore --chapter 2 --v 2" in told(book)
    before = whole(book)
    git("init")
    git("add", "--", "*/chapters/*", "*/outline.md")
    await book.do("chapter merge", chapter=3)
    git("checkout", ".")
    await book.do("status")
    assert whole(book) == before


async def test_the_apps_editor_saves_into_both_halves_of_a_chapter_split_meanwhile(book):
    sitting = Sitting(book.project, Page("u001"))
    await book.do("chapter split", chapter=1, at="3")
    sitting.save(chapter(1).replace("c1p0", "seven").replace("c1p3", "nine"))
    sitting.close()
    assert f"{book.text(1)}\n\n{book.text(2)}" == chapter(1).replace("c1p0", "seven").replace("c1p3", "nine")


@pytest.mark.parametrize(
    ("command", "arguments"),
    [
        ("chapter merge", {"chapter": 2}),
        ("chapter split", {"chapter": 2, "at": "3"}),
        ("chapter delete", {"chapter": 2, "including_mine": True}),
        ("edit", {"chapter": 2, "after": 1, "text": "Once only."}),
        ("undo", {}),
    ],
)
async def test_a_command_killed_at_any_write_and_given_again_is_done_once(book, tmp_path, command, arguments):
    summary = Canon(book.project).summary_path(book.project.unit(2))
    files.write(summary, "My own summary.\n")
    for _ in range(2):
        await book.do("chapter move", chapter=4, to=3)
    shutil.copytree(tmp_path / "home", tmp_path / "clean")
    with killed_at(book, 1000) as writes:
        await book.do(command, **arguments)
    wanted = whole(book)
    for nth in range(1, len(writes) + 1, 2):
        shutil.rmtree(tmp_path / "home")
        shutil.copytree(tmp_path / "clean", tmp_path / "home")
        with killed_at(book, nth):
            await book.do(command, **arguments)
            continue
        await book.do(command, **arguments)
        assert whole(book) == wanted, nth
        assert "My own summary." in summary.read_text()


async def test_a_merge_cut_short_loses_no_chapter_to_an_edit_made_before_the_next_command(book):
    file, pending = path(book, 2), book.project.folder / "versions" / "steps" / "pending.json"
    for nth in range(1, 20):
        if not pending.exists():
            with killed_at(book, nth):
                await book.do("chapter merge", chapter=2)
    file.write_text(chapter(2) + "\n\nA new closing line.\n")
    await book.do("status")
    assert book.text(2).split("\n\n* * *\n\n") == [chapter(2) + "\n\nA new closing line.", chapter(3)]
    assert "cut short" in told(book)


async def test_an_edit_to_the_file_of_a_waiting_draft_is_kept_and_nothing_is_paid_again(writer, host):
    writer.set(approve_each=True)
    await writer.write(chapters=1, command="new")
    await writer.do("run")
    project, drafts = writer.project, len(host.calls("draft"))
    file = project.history("u001").path(project.manuscript.current(project.unit(1)).number)
    file.write_text(file.read_text() + "\nAn hour of my own work.\n")
    await writer.do("run", autonomous=True)
    assert writer.text(1).endswith("An hour of my own work.") and len(host.calls("draft")) == drafts
    assert set(hands(project, 1)[:-1]) == {"engine"} and hands(project, 1)[-1] == "author"


async def test_authorship_follows_a_cut_and_paste_and_a_partial_restore(writer):
    project = writer.book(chapter(1), chapter(2), by="engine")
    mine = "My grandmother kept bees behind the customs house."
    await writer.do("edit", chapter=1, after=1, text=mine)
    await writer.do("edit", chapter=1, find="c1p3", text="seven")
    await writer.do("edit", chapter=1, paragraph=2, text="")
    await writer.do("restore", chapter=1, v=2, hunks="1")
    assert hands(project, 1) == ("engine", "author", "engine", "engine", "edited")
    first, *rest = writer.text(2).split("\n\n")
    path(writer, 2).write_text("\n\n".join(rest))
    path(writer, 1).write_text(f"{first}\n\nA chapter of quite other words, which I typed myself.")
    await writer.do("status")
    assert hands(project, 1) == ("engine", "author")


async def test_authorship_survives_a_clone_and_what_it_cannot_know_is_unknown(writer, git, tmp_path):
    await writer.write(chapters=2)
    before = await writer.do("authorship")
    clone = tmp_path / "laptop" / "brain" / "users" / "default"
    git("clone", writer.home.user_folder, clone, folder=tmp_path)
    file = next(clone.glob("projects/*/chapters/u002*"))
    file.write_text(file.read_text() + "\nNobody can say who wrote these eight words.\n")
    writer.session.home = Home(writer.environment | {"WRITINGAGENT_HOME": str(tmp_path / "laptop")})
    after = await writer.do("authorship")
    assert (after.words, after.models) == (before.words | {"unknown": 8}, before.models)
    assert "unknown origin" in after.declaration


@pytest.mark.parametrize("order", [(1, 2, 3), (1, 3, 2), (2, 1, 3), (3, 1, 2), (2, 3, 1)])
async def test_cuts_undone_in_any_order_stand_in_their_old_order(writer, order):
    writer.book(chapter(1, 5))
    for _ in order:
        await writer.do("edit", chapter=1, paragraph=2, text="")
    for step in order:
        await writer.do("undo", step=step)
    assert writer.text(1) == chapter(1, 5)


async def test_a_paragraph_that_is_cut_a_second_time_stays_cut(book):
    await book.do("edit", chapter=1, after=2, text="A paragraph that I come to regret.")
    for _ in range(2):
        path(book, 1).write_text(wanted := chapter(1).replace("c1p0", "seven"))
        await book.do("status")
    assert book.text(1) == wanted


async def test_undoing_a_merge_keeps_what_a_stale_editor_added_and_the_link_that_it_was(book, tmp_path):
    link, real = path(book, 3), tmp_path / "three.md"
    link.rename(real)
    link.symlink_to(real)
    await book.do("chapter merge", chapter=2)
    path(book, 2).write_text(chapter(2) + "\n\nNew words tonight.")
    await book.do("edit", chapter=2, find="c3p0", text="seven")
    await book.do("undo", step=1)
    assert book.text(2).endswith("New words tonight.") and link.is_symlink() and "seven" in real.read_text()


@pytest.mark.parametrize(("command", "arguments"), [("chapter merge", {}), ("chapter split", {"at": "3"})])
async def test_no_restore_drops_or_doubles_a_chapter(book, command, arguments):
    await book.do(command, chapter=1, **arguments)
    with pytest.raises(BadInput, match="Take back that step first"):
        await book.do("restore", chapter=1, v=1)


async def test_curling_quotes_and_wrapping_lines_leave_the_engines_words_its_own(writer):
    project = writer.book(text := "\n\n".join(filler(200, 1)) + " It's the keeper's.", by="engine")
    blocks = (textwrap.fill(block, 50) for block in text.replace("'", "’").replace('"', "“").split("\n\n"))
    path(writer, 1).write_text("\n\n".join(blocks))
    assert set(hands(project, 1)) == {"engine"}
